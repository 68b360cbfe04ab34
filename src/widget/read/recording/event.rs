//! The format of a recording: JSON Lines, with a header first and then one event on each line.

use super::view_change::ViewChange;
use crate::browser::{Channel, Traffic};
use crate::reply::HandOver;
use crate::reply::Link;
use crate::result::{Turn, TurnOutcome, Wait};
use crate::widget::read::end_detector::{Millis, TurnLimits};
use crate::widget::read::reader::{PendingTimer, ReaderSettings};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// 1: the first format.
pub const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct Header {
    pub format_version: u32,
    /// The version of the program that made the recording.
    #[serde(default)]
    pub tester_version: String,
    /// Says so if the recording stops before the run did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub truncated: Option<String>,
}

/// A call to the `ChatReader`, or what it concluded. Times are milliseconds since the last message was sent.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RecordedEvent {
    /// All events up to the next of these belong to one worker of one case.
    Session(ReaderSettings),
    Conversation {},
    SelfChanging(Vec<u64>),
    Traffic(#[serde(with = "TrafficFormat")] Traffic),
    /// The events after this one see the changed view.
    View(Box<ViewChange>),
    Idle {},
    Message {
        text: String,
        #[serde(with = "WaitFormat")]
        wait: Wait,
        limits: TurnLimits,
    },
    Limits(TurnLimits),
    /// When the page was read, each time with the view's `age_ms`, or with none if it could not be read.
    Looks {
        stage: TurnStage,
        times: Vec<(Millis, Option<Millis>)>,
    },
    AtRest {},
    Timers {
        at: Millis,
        timers: Vec<PendingTimer>,
    },
    ProbeTimers {
        at: Millis,
        timers: Vec<PendingTimer>,
    },
    Concluded(Conclusion),
    CatchUp {
        finish: Millis,
    },
    CaughtUp {},
    /// Replaces the last conclusion, after a late bubble or a late hand-over.
    Revised(Conclusion),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TurnStage {
    Sending,
    Following,
    CatchUp,
}

/// What the reader made of a turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conclusion {
    pub text: String,
    pub links: Vec<Link>,
    pub buttons: Vec<String>,
    pub outcome: String,
    pub hand_over: String,
    /// Why the turn was closed or given up.
    pub reason: String,
}

impl From<&Turn> for Conclusion {
    fn from(turn: &Turn) -> Self {
        let outcome = match turn.outcome {
            TurnOutcome::Answered => "answered",
            TurnOutcome::ErrorNotice => "error_notice",
            TurnOutcome::TimedOut(_) => "timed_out",
            TurnOutcome::Lost(_) => "lost",
            _ => "failed",
        };
        let hand_over = match turn.reply.hand_over {
            HandOver::No => "no",
            HandOver::Possible => "possible",
            HandOver::Certain => "certain",
        };
        Self {
            text: turn.reply.text.clone(),
            links: turn.reply.links().cloned().collect(),
            buttons: turn.reply.buttons().cloned().collect(),
            outcome: outcome.into(),
            hand_over: hand_over.into(),
            reason: turn.blocker().map_or(&turn.reply.closed_by, |blocker| &blocker.reason).clone(),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Wait", rename_all = "snake_case")]
enum WaitFormat {
    Probe,
    Reply,
    Briefly,
    Silence,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Channel", rename_all = "snake_case")]
enum ChannelFormat {
    Request,
    EventStream,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Traffic", rename_all = "snake_case")]
enum TrafficFormat {
    Started {
        id: String,
        #[serde(with = "ChannelFormat")]
        channel: Channel,
        method: String,
        url: String,
        body: String,
    },
    Answered {
        id: String,
        status: u16,
        retry_after: Option<Duration>,
    },
    Received {
        id: String,
        #[serde(with = "as_text")]
        data: Vec<u8>,
    },
    Ended {
        id: String,
        error: Option<String>,
    },
    SocketSent {
        #[serde(with = "as_text")]
        data: Vec<u8>,
    },
    SocketReceived {
        id: String,
        #[serde(with = "as_text")]
        data: Vec<u8>,
    },
}

/// The reader sees bodies only as text, and an encoding such as base64 would hide secrets from redaction.
mod as_text {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(data: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&String::from_utf8_lossy(data))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        String::deserialize(deserializer).map(String::into_bytes)
    }
}
