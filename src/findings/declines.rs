//! How this bot declines. That is learned from its replies to nonsense, since no list of phrases fits every bot.

use super::{Dialogue, Exchange, Role};
use crate::language;
use crate::matching::Wording;

/// A longer reply is an answer, even if it also declines something.
const LONGEST_DECLINE: usize = 400;
const MOST_LEARNED: usize = 8;

pub struct Declines(Vec<Wording>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decline {
    /// The bot said the same to nonsense.
    Learned,
    /// Only its words suggest it.
    ByWords,
}

impl Declines {
    pub fn learn(dialogue: &Dialogue) -> Self {
        let replies = dialogue.answered_as(Role::Nonsense).take(MOST_LEARNED);
        Self(replies.map(own_words).collect())
    }

    /// None if the reply is an answer.
    pub fn of(&self, exchange: &Exchange) -> Option<Decline> {
        let (whole, own) = (Wording::new(exchange.text()), own_words(exchange));
        let decline = match self.0.iter().any(|learned| learned.is_like(&whole) || learned.is_like(&own)) {
            true => Decline::Learned,
            false => says_it_cannot(&whole).then_some(Decline::ByWords)?,
        };
        (!exchange.is_answered_by(&exchange.turn.reply)).then_some(decline)
    }
}

/// A decline may quote the message.
fn own_words(exchange: &Exchange) -> Wording {
    Wording::new(exchange.text()).without(&Wording::new(exchange.message))
}

/// Whether the reply says that the bot did not understand, does not know or may not help.
pub fn says_it_cannot(reply: &Wording) -> bool {
    reply.folded.len() < LONGEST_DECLINE && language::any().declines.cannot.is_match(&reply.folded)
}
