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
    /// Whether the composer is frozen, gone or has made way for another field, and a new text says why.
    pub fn shows_end(&self, view: &View) -> bool {
        let is_replaced = || match (&self.before.composer, composer_of(view)) {
            (Some(before), Some(now)) => before.0 != now.0 && before.1 != now.1,
            _ => false,
        };
        let is_usable = view.composer.as_ref().is_some_and(|composer| composer.shown && !composer.locked);
        if !self.before.was_unlocked || (is_usable && !is_replaced()) {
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
