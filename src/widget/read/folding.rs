//! Finds the control that shows the rest of a reply which the widget has cut short.

use super::lines::Line;
use super::network::NetworkLog;
use super::view::{View, ViewItem};
use crate::widget::words::{HasWords, READ_LESS, READ_MORE, TOOL, ends_sentence, risk_of};

/// "Read more" and "Show less", when they lead to no other page.
pub fn is_fold_control(item: &ViewItem) -> bool {
    item.is_pressable()
        && item.text.len() < 60
        && !item.leaves_page
        && (item.text.has_words(&READ_MORE) || item.text.has_words(&READ_LESS))
}

/// The element to press. A button with the same words that sends a message, or opens a card's page, is left alone.
pub fn unfolding_control(view: &View, fresh: &[usize], content: &[Line], network: &NetworkLog) -> Option<u64> {
    let unfolds = |&&index: &&usize| {
        let item = &view.items[index];
        if !item.is_pressable() || item.leaves_page || item.disabled || item.text.is_empty() {
            return false;
        }
        let Some(line) = content.iter().rfind(|line| line.items[0] < index) else { return false };
        let Some(around) = view.common_ancestor(item.node, line.main(view).node) else { return false };
        let is_in_bubble = view.between(line.main(view).node, around).all(|node| node.fill.is_none());
        let is_cut = line.text.ends_with('…') || line.text.ends_with("...");
        let is_plain = view.element(item).fill.is_none();
        if !item.text.has_words(&READ_MORE) {
            // In another language, it is the one plain control right after a long text that has more to it.
            let is_next = line.items.last() == Some(&(index - 1));
            let is_harmless = !is_fold_control(item) && !item.text.has_words(&TOOL) && risk_of(&item.text).is_none();
            let came_longer = || {
                let rest = network.source_of(&line.key).and_then(|(_, field)| field.key.split_once(&line.key));
                content.last().is_some_and(|last| last.items == line.items)
                    && rest.is_some_and(|(_, rest)| rest.len() > 40)
            };
            return (is_cut || item.collapsed || came_longer())
                && is_in_bubble
                && is_plain
                && is_next
                && line.text.len() > 100
                && is_harmless;
        }
        item.collapsed || is_cut || (is_in_bubble && !line.is_short() && (is_plain || !ends_sentence(&line.text)))
    };
    fresh.iter().find(unfolds).map(|&index| view.element(&view.items[index]).id)
}
