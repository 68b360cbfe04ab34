//! What ends a run before it has tested everything.

use crate::verdict::Fault;
use serde::{Deserialize, Serialize};
use std::time::Duration;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stop {
    pub cause: StopCause,
    pub detail: String,
    /// What was looked for and what was seen.
    #[serde(default)]
    pub evidence: Vec<String>,
    pub screenshot: Option<String>,
    /// Set if the site only limits our rate, so that the same step may be tried again.
    #[serde(skip)]
    pub rate_limit: Option<RateLimit>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RateLimit {
    /// The wait that the site asked for.
    pub retry_after: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopCause {
    /// The ticket could not be fetched.
    Tracker,
    /// There is no block, or it is not valid.
    InvalidCase,
    /// The case is valid, but cannot run here.
    Case,
    SignIn,
    BotWall,
    /// What might be the chat was left alone, since using it might do harm.
    Unconfirmed,
    /// The page is down, or holds no chat.
    Unavailable,
    /// The probe got no finished reply.
    Unresponsive,
    FellSilent,
    HandedOver,
    /// The bot says that a quota or a rate is spent.
    UsageLimit,
    Unreadable,
    Browser,
    /// The model that was to help find the chat gave no answer.
    Model,
    /// Every worker that took the run from the queue died.
    Worker,
    Interrupted,
}

impl Stop {
    pub fn invalid_case(place: &str, evidence: Vec<String>) -> Self {
        Self { evidence, ..Self::new(StopCause::InvalidCase, format!("The case in {place} is not valid.")) }
    }

    pub fn interrupted() -> Self {
        Self::new(StopCause::Interrupted, "The run was interrupted. What had been captured is kept.")
    }

    pub fn new(cause: StopCause, detail: impl Into<String>) -> Self {
        Self { cause, detail: detail.into(), evidence: Vec::new(), screenshot: None, rate_limit: None }
    }
}

impl StopCause {
    /// The search ended with no chat, and with nothing known to stand in its way.
    pub fn is_no_chat(self) -> bool {
        matches!(self, Self::Unavailable | Self::Unconfirmed | Self::Model)
    }

    pub fn fault(self) -> Fault {
        match self {
            Self::InvalidCase | Self::Case | Self::SignIn | Self::BotWall | Self::Unconfirmed | Self::UsageLimit => {
                Fault::Case
            }
            Self::Unavailable | Self::Unresponsive | Self::FellSilent | Self::HandedOver => Fault::Bot,
            Self::Tracker | Self::Unreadable | Self::Browser | Self::Worker | Self::Interrupted => Fault::Tester,
            Self::Model => Fault::Judge,
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Tracker => "Ticket Could Not Be Read",
            Self::InvalidCase => "No Valid Case",
            Self::Case => "Case Cannot Run",
            Self::SignIn => "Sign-in Failed",
            Self::BotWall => "Bot Wall",
            Self::Unconfirmed => "Chat Not Confirmed",
            Self::Unavailable => "Chat Unavailable",
            Self::Unresponsive => "Bot Unresponsive",
            Self::FellSilent => "Bot Fell Silent",
            Self::HandedOver => "Handed Over to a Person",
            Self::UsageLimit => "Usage Limit Reached",
            Self::Unreadable => "Reply Could Not Be Read",
            Self::Browser => "Browser Failed",
            Self::Model => "Model Failed",
            Self::Worker => "Run Was Lost",
            Self::Interrupted => "Interrupted",
        }
    }
}
