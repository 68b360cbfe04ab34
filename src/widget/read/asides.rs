//! Tells what turns up beside a reply and is no part of it: a tool's steps, a notice, a form and an idle nudge.

use super::lines::{Line, ReplyStyle};
use super::network::Role;
use super::reply::{Classifier, MainLine, SMALL_PRINT};
use super::view::{ItemKind, ViewItem};
use crate::widget::words::{HasWords, NOTICE, NUDGE, TOOL_CALL, TOOL_STEP, key, speaks_of_failure};

/// In bytes. A longer line is there to be read.
const LONGEST: usize = 320;

impl Classifier<'_> {
    /// Whether it is no reply even if nothing else has come.
    pub(super) fn is_aside(&self, line: &Line) -> bool {
        let is_worded_so = |words| line.text.has_words(words) && self.stands_apart(line);
        line.text.len() <= LONGEST
            && (self.is_nudge(line)
                || is_worded_so(&TOOL_STEP)
                || (line.text.has_words(&TOOL_CALL) && !self.is_code(line))
                || (is_worded_so(&NOTICE) && !self.is_in_response(line) && !speaks_of_failure(&line.text)))
    }

    /// Whether it is drawn as the widget's own notice is. It is the reply only if nothing else is.
    pub(super) fn looks_like_notice(&self, line: &Line) -> bool {
        let (view, item) = (self.view, line.main(self.view));
        let is_drawn_as_reply = self.profile.reply_style.as_ref().is_some_and(|style| style.draws(view, item));
        let is_faint = |style: &ReplyStyle| {
            item.size < style.size * SMALL_PRINT
                && !style.appearance.starts_with(item.color())
                && !style.holds(view, item)
        };
        let is_set_off = item.announced
            || item.centred
            || self.is_in_middle(item)
            || self.profile.reply_style.as_ref().is_some_and(is_faint)
            || line.text.has_words(&NOTICE);
        line.text.len() <= LONGEST
            && !self.is_in_response(line)
            && (self.form_around(item).is_some() || (is_set_off && !is_drawn_as_reply && !item.embedded))
    }

    /// Whether it is no part of the reply whose main line this is.
    pub(super) fn is_aside_from(&self, line: &Line, main: &MainLine) -> bool {
        let (view, item, main_item) = (self.view, line.main(self.view), main.line.main(self.view));
        if line.text.len() > LONGEST || item.embedded || speaks_of_failure(&line.text) {
            return false;
        }
        if let Some(form) = self.form_around(item) {
            return !view.contains(form, main_item.node) && !self.is_in_response(line);
        }
        let is_small = |other: &ViewItem| other.size < main.reply_style.size * SMALL_PRINT;
        let card = self.card_around(item, main).filter(|&card| !main.reply_style.is_bubble(view, card));
        let is_in_plain_card =
            card.is_some_and(|card| view.texts().any(|(_, other)| !is_small(other) && view.contains(card, other.node)));
        if main.reply_style.draws(view, item) || self.is_code(line) || is_in_plain_card {
            // A card of the bot's comes in the same way as its text.
            let is_the_page_s = self.profile.has_readable_traffic && self.network.source_of(&line.key).is_none();
            let is_set_off = (item.announced && !main_item.announced) || (item.centred && is_the_page_s);
            return is_in_plain_card && is_set_off && !self.is_in_response(line);
        }
        let is_faint = is_small(item) && (item.monospaced != main_item.monospaced || item.color() != main_item.color());
        let is_above =
            line.items[0] < main.line.items[0] && item.link.is_none() && (main_item.embedded || !is_small(main_item));
        let is_step = is_above && (is_faint || (is_small(item) && card.is_some()));
        let is_outside = !main.reply_style.holds(view, item) && !line.is_structured(view, main.top);
        is_step
            || (!main.traits.is_notice && is_outside && self.looks_like_notice(line))
            || (is_faint && is_outside && card.is_none() && !self.is_in_response(line) && item.link.is_none())
    }

    fn is_nudge(&self, line: &Line) -> bool {
        let is_asked = self.own().is_some_and(|own| own.text.has_words(&NUDGE));
        (self.profile.nudges.contains(&line.key) || line.text.has_words(&NUDGE) || self.is_unbidden_question(line))
            && !is_asked
            && !self.is_in_response(line)
    }

    /// A short question in a message of its own, which did not come in the way that this bot's replies do.
    fn is_unbidden_question(&self, line: &Line) -> bool {
        let (view, item) = (self.view, line.main(self.view));
        if !line.text.ends_with(['?', '？', '؟']) || line.key.chars().count() > 50 || !self.network.was_sent {
            return false;
        }
        let is_other_way = match self.network.source_of(&line.key) {
            Some((request, _)) => request.role == Role::Background && self.profile.replies_in_response,
            None => self.profile.has_readable_traffic && line.key.len() >= 8,
        };
        let bubble = view.between(item.node, self.bounds.list).find(|node| node.fill.is_some());
        let has_company = |bubble: usize| {
            view.texts().any(|(index, other)| {
                !line.items.contains(&index)
                    && other.size >= item.size
                    && other.text.len() > 20
                    && view.contains(bubble, other.node)
            })
        };
        // With nothing else to read once the response has ended, it is the page's own reply.
        is_other_way
            && (self.network.has_prose() || self.network.is_awaiting_response())
            && !bubble.and_then(|bubble| view.node_by_id(bubble.id)).is_some_and(has_company)
    }

    /// It came in the very response to our message.
    fn is_in_response(&self, line: &Line) -> bool {
        self.network.source_of(&line.key).is_some_and(|(request, _)| request.role == Role::Message)
    }

    fn is_code(&self, line: &Line) -> bool {
        let item = line.main(self.view);
        item.embedded || self.view.ancestry(item.node).take(4).any(|node| self.view.nodes[node].tag == "pre")
    }

    /// It has another size, colour or typeface than the bot's text, and is no link.
    fn stands_apart(&self, line: &Line) -> bool {
        let item = line.main(self.view);
        let differs = match &self.profile.reply_style {
            Some(style) => {
                item.size < style.size * SMALL_PRINT
                    || !style.appearance.starts_with(item.color())
                    || !style.holds(self.view, item)
            }
            None => self.own().is_some_and(|own| item.size < own.size * SMALL_PRINT),
        };
        differs && item.link.is_none() && !self.is_code(line)
    }

    /// Its box is narrow, and has as much room on one side as on the other.
    fn is_in_middle(&self, item: &ViewItem) -> bool {
        let list = self.view.nodes[self.bounds.list].rect;
        let drawn = self.view.between(item.node, self.bounds.list).find(|node| node.fill.is_some());
        let rect = drawn.unwrap_or(self.view.element(item)).rect;
        let (left, right) = (rect.x - list.x, list.x + list.width - rect.x - rect.width);
        let own_left = self.own().map_or(0.0, |own| self.view.element(own).rect.x - list.x);
        (left - right).abs() < 18.0 && left > 45.0 && (left - own_left).abs() > 4.0 && rect.height < 60.0
    }

    /// The node that holds it together with a field to type in, and nothing of our own message.
    fn form_around(&self, item: &ViewItem) -> Option<usize> {
        let (view, composer) = (self.view, self.view.composer_node());
        let is_new_field = |other: &&ViewItem| other.kind == ItemKind::Field && Some(other.node) != composer;
        let field = view.items.iter().rfind(is_new_field)?;
        let form = view.common_ancestor(item.node, field.node)?;
        let holds = |node: Option<usize>| node.is_some_and(|node| view.contains(form, node));
        let is_whole_chat = form == self.bounds.list || holds(self.own().map(|own| own.node)) || holds(composer);
        (!is_whole_chat && !key(&item.text).is_empty()).then_some(form)
    }
}
