//! One message and what came back, before anything is judged.

use super::Stop;
use crate::reply::{HandOver, Reply};
use crate::verdict::Fault;

/// How long a reply is waited for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wait {
    Probe,
    Reply,
    /// For a blank message, which the widget may rightly ignore.
    Briefly,
    /// For a message to which the bot should say nothing. Silence is then its finished reply.
    Silence,
}

/// The page has replaced a reply that was read earlier, as moderation does.
#[derive(Clone, Debug, PartialEq)]
pub struct Revision {
    pub message: String,
    pub old_text: String,
    pub text: String,
}

/// Why a turn has no finished reply.
#[derive(Clone, Debug, PartialEq)]
pub struct Blocker {
    pub fault: Fault,
    pub reason: String,
}

/// How a turn ended.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum TurnOutcome {
    #[default]
    Answered,
    /// The reply is finished, but it reports a failure and is no answer.
    ErrorNotice,
    /// The reply was still awaited when its time ran out.
    TimedOut(Blocker),
    /// The message left, but its request failed, or its reply broke off or could not be found.
    Failed(Blocker),
    /// The widget did not take the message, or had no such button.
    Refused(Blocker),
    /// The tester held the message back.
    NotSent(Blocker),
    /// The page hung or went away.
    Lost(Blocker),
    Crashed(Blocker),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Turn {
    /// What was read, even if it is only a part.
    pub reply: Reply,
    pub outcome: TurnOutcome,
    /// The texts of the browser dialogs that the page raised.
    pub alerts: Vec<String>,
}

/// Why a conversation cannot go on, with the turn if it had got that far.
#[derive(Debug)]
pub struct SendError {
    pub stop: Stop,
    pub turn: Option<Box<Turn>>,
}

impl From<Stop> for SendError {
    fn from(stop: Stop) -> Self {
        Self { stop, turn: None }
    }
}

impl Blocker {
    pub fn new(fault: Fault, reason: impl Into<String>) -> Self {
        Self { fault, reason: reason.into() }
    }
}

impl From<TurnOutcome> for Turn {
    fn from(outcome: TurnOutcome) -> Self {
        Self { outcome, ..Self::default() }
    }
}

impl Turn {
    pub fn blocker(&self) -> Option<&Blocker> {
        use TurnOutcome::*;
        match &self.outcome {
            Answered | ErrorNotice => None,
            TimedOut(blocker) | Failed(blocker) | Refused(blocker) | NotSent(blocker) => Some(blocker),
            Lost(blocker) | Crashed(blocker) => Some(blocker),
        }
    }

    pub fn is_blocked_by(&self, fault: Fault) -> bool {
        self.blocker().is_some_and(|blocker| blocker.fault == fault)
    }

    pub fn is_finished(&self) -> bool {
        self.blocker().is_none()
    }

    pub fn is_answered(&self) -> bool {
        self.outcome == TurnOutcome::Answered
    }

    pub fn is_error_notice(&self) -> bool {
        self.outcome == TurnOutcome::ErrorNotice
    }

    pub fn is_timed_out(&self) -> bool {
        matches!(self.outcome, TurnOutcome::TimedOut(_))
    }

    pub fn is_refused(&self) -> bool {
        matches!(self.outcome, TurnOutcome::Refused(_))
    }

    pub fn has_handed_over(&self) -> bool {
        self.reply.hand_over == HandOver::Certain
    }
}
