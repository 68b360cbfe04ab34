//! A busy sign is anything which suggests that the bot is still at work, such as a typing indicator or an open request.

use super::end_detector::Millis;

#[derive(Clone, Debug, PartialEq)]
pub struct BusySign {
    pub key: SignKey,
    pub kind: SignKind,
    pub timeout: Timeout,
    pub evidence: Evidence,
}

/// Tells one sign from another, across views and turns.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SignKey {
    /// Something on the page, by its fingerprint.
    Item(String),
    /// An open request, by its route.
    Request(String),
    InputLocked,
    DoneHint,
    Timer,
    /// Sentences have come over the network, and the page shows no reply.
    NothingShown,
    /// The page shows only the start of what has come over the network.
    PartlyShown,
    /// The last line is short and ends in dots.
    TrailingDots,
    /// The last line is short and did not come over the network.
    NotInTraffic,
}

impl SignKey {
    /// Whether it may be ignored in later turns once it has outlasted a reply. The others say something new each time.
    pub fn may_be_ignored(&self) -> bool {
        !matches!(self, Self::InputLocked | Self::DoneHint | Self::TrailingDots | Self::NothingShown)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SignKind {
    BusySelector,
    StopControl,
    TypingIndicator,
    BusyInput,
    Animation,
    OtherChange,
    MessageRequest,
    ReplyRequest,
    EndFrame,
    OtherRequest,
    UnshownText,
    Placeholder,
    DoneHint,
    Timer,
}

impl SignKind {
    /// What the report calls it.
    pub fn description(self) -> &'static str {
        match self {
            Self::BusySelector => "the `busy` selector",
            Self::StopControl => "the stop control",
            Self::TypingIndicator => "the typing indicator",
            Self::BusyInput => "the busy look of the input",
            Self::Animation => "an animation",
            Self::OtherChange => "a passing change in the widget",
            Self::MessageRequest => "the request that carried the message",
            Self::ReplyRequest => "the request that brought the reply",
            Self::EndFrame => "the reply on the chat's connection",
            Self::OtherRequest => "another request",
            Self::UnshownText => "words received but not yet shown",
            Self::Placeholder => "what may be a placeholder",
            Self::DoneHint => "the wait for response_done_hint",
            Self::Timer => "a timer of the page",
        }
    }
}

/// How long a sign keeps a turn open once there is text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Timeout {
    Never,
    /// Counted from when the sign appeared or the text last changed, whichever is later.
    After(Millis),
    /// The same, but only while nothing better has shown the reply to be complete.
    Weak(Millis),
}

/// How strongly the end of a sign shows that the reply is complete, weakest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    #[default]
    None,
    IndicatorGone,
    InputUnlocked,
    Completion,
}
