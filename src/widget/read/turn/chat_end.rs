//! Notices that the chat has ended the conversation, or wants it rated before it goes on.

use super::TurnReader;
use crate::widget::read::signs::fingerprint;
use crate::widget::read::view::{ItemKind, View, ViewItem};
use crate::widget::words::{CHAT_ENDED, HasWords, ends_sentence};

/// In bytes.
const LONGEST_NOTICE: usize = 240;

pub fn composer_of(view: &View) -> Option<(u64, String)> {
    let node = view.composer_node()?;
    let field = view.items.iter().find(|item| item.kind == ItemKind::Field && item.node == node)?;
    Some((view.nodes[node].id, field.name.clone()))
}

impl TurnReader {
    /// Whether a composer that stays frozen after the turn has a new notice or button beside it, in whatever words.
    pub fn shows_reason_for_freeze(&self, view: &View) -> bool {
        let is_new = |item: &ViewItem| {
            item.may_be_notice()
                && !item.outside
                && item.text != self.message
                && !self.before.idle.contains(&fingerprint(view, item))
                && !self.classified.buttons.contains(&item.text)
                && !self.is_drawn_like_reply(view, item)
        };
        self.before.was_unlocked && !view.takes_typing() && self.has_reply() && view.items.iter().any(is_new)
    }

    fn is_drawn_like_reply(&self, view: &View, item: &ViewItem) -> bool {
        item.kind == ItemKind::Text && self.classified.reply_style.as_ref().is_some_and(|style| style.holds(view, item))
    }

    /// Whether the composer is frozen, gone or has made way for another field, and a new text says why.
    pub fn shows_end(&self, view: &View) -> bool {
        let is_replaced = || match (&self.before.composer, composer_of(view)) {
            (Some(before), Some(now)) => before.0 != now.0 && before.1 != now.1,
            _ => false,
        };
        if !self.before.was_unlocked || (view.takes_typing() && !is_replaced()) {
            return false;
        }
        let says_so = |item: &ViewItem| {
            let text = if item.text.is_empty() { &item.name } else { &item.text };
            let line = self.classified.content.iter().position(|line| line.text.contains(text));
            // A reply may speak of such things while the composer is locked for it.
            let is_last_word =
                |line| line > 0 && line + 1 == self.classified.content.len() && ends_sentence(text) && text.len() < 100;
            text.len() <= LONGEST_NOTICE
                && *text != self.message
                && !self.before.idle.contains(&fingerprint(view, item))
                && line.is_none_or(is_last_word)
                && text.has_words(&CHAT_ENDED)
        };
        view.items.iter().rev().take(200).any(says_so)
    }
}
