//! One message and what came back, before anything is judged.

use super::Fault;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    #[serde(rename = "actual_response")]
    pub text: String,
    /// From sending to the last change of the text.
    pub duration_ms: u64,
    pub first_text_ms: u64,
    pub links: Vec<Link>,
    pub quick_replies: Vec<String>,
    /// Why the turn was taken to be over.
    pub closed_by: String,
    pub failed_requests: Vec<String>,
    pub console_errors: Vec<String>,
    pub screenshot: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub text: String,
    pub url: String,
}

/// How long a reply is waited for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wait {
    Probe,
    Reply,
    /// For a blank message, which the widget may rightly ignore.
    Briefly,
}

/// Why a turn has no finished reply.
#[derive(Clone, Debug, PartialEq)]
pub struct Blocker {
    pub fault: Fault,
    pub reason: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Turn {
    /// What was read, even if it is only a part.
    pub reply: Reply,
    pub blocker: Option<Blocker>,
    /// The reply was still awaited when its time ran out.
    pub timed_out: bool,
    /// The text reports a failure, and is no answer.
    pub is_error_notice: bool,
    pub crashed: bool,
    /// The texts of the browser dialogs that the page raised.
    pub alerts: Vec<String>,
    /// The widget did not take the message, or had no such button.
    pub refused: bool,
    /// The bot passed the conversation to a person.
    pub handed_over: bool,
    /// It may have done so, in words that are not plain.
    pub may_have_handed_over: bool,
}

impl Turn {
    pub fn blocked(fault: Fault, reason: impl Into<String>) -> Self {
        Self { blocker: Some(Blocker { fault, reason: reason.into() }), ..Self::default() }
    }

    pub fn is_finished(&self) -> bool {
        self.blocker.is_none()
    }

    pub fn is_answered(&self) -> bool {
        self.is_finished() && !self.is_error_notice
    }
}
