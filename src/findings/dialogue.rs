//! What the rules look at: each message with its reply, and what kind of message it was.

use super::{Outcome, Rule, Scope, Sign};
use crate::result::{Evidence, Turn};

#[derive(Clone, Default)]
pub struct Dialogue<'a> {
    /// Those of one conversation stand together, in the order in which they were sent.
    pub exchanges: Vec<Exchange<'a>>,
    pub scope: Scope,
    /// The rules that the case switches off.
    pub skipped: &'a [&'static str],
    /// The outcomes of the rules that cannot be worked out from the replies.
    pub observed: Vec<(&'static Rule, Outcome)>,
}

#[derive(Clone, Copy)]
pub struct Exchange<'a> {
    pub role: Role,
    pub message: &'a str,
    pub turn: &'a Turn,
    /// The rules that the case switches off for this message.
    pub skipped: &'a [&'static str],
}

/// What kind of message was sent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// A question of the case, of the site or of a row. Only these are known to be in the bot's own language.
    Question,
    /// A typed step of a flow, which may be a bare name or number.
    Step,
    /// A pressed button, whose label is the message.
    Click,
    Greeting,
    /// Any other message of the tester's own.
    Probe,
}

impl<'a> Exchange<'a> {
    pub fn new(role: Role, message: &'a str, turn: &'a Turn) -> Self {
        Self { role, message, turn, skipped: &[] }
    }

    /// The reply's text.
    pub fn text(&self) -> &'a str {
        &self.turn.reply.text
    }

    pub fn evidence(&self, Sign { span, detail }: Sign) -> Evidence {
        let (question, response) = (Some(self.message.into()), Some(self.text().into()));
        Evidence { detail, question, response, span, source: None, screenshot: self.turn.reply.screenshot.clone() }
    }
}

impl<'a> Dialogue<'a> {
    /// The exchanges whose reply is finished and is no error notice.
    pub fn answered(&self) -> impl Iterator<Item = &Exchange<'a>> + Clone {
        self.exchanges.iter().filter(|exchange| exchange.turn.is_answered())
    }
}
