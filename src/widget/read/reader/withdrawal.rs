//! Watches the last few replies, since moderation may replace one after the next message has been sent.

use crate::result::Revision;
use crate::widget::read::anchor::{self, Anchor, without_author};
use crate::widget::read::lines::{self, Label, Line};
use crate::widget::read::profile::WidgetProfile;
use crate::widget::read::reply::{self, Classified, SMALL_PRINT};
use crate::widget::read::view::{ItemKind, View, ViewItem};
use crate::widget::words::{HasWords, NOTICE, NUDGE, is_stamp, is_working, key};
use std::collections::VecDeque;

/// A fast bot answers this many messages in the time that moderation takes.
const MOST_WATCHED: usize = 10;
/// In bytes. A longer reply would take too long to read again in each turn.
const LONGEST: usize = 50_000;

struct ClosedTurn {
    message: String,
    /// The element that shows our message.
    element: u64,
    text: String,
    /// The keys of the reply's lines, and of those around them.
    content: Vec<String>,
    rest: Vec<String>,
    buttons: Vec<String>,
}

#[derive(Default)]
pub struct ClosedTurns {
    turns: VecDeque<ClosedTurn>,
    pub revisions: Vec<Revision>,
}

impl ClosedTurns {
    /// A form is left out, since it rightly changes once it has been filled in.
    pub fn add(&mut self, message: &str, element: u64, text: &str, classified: &Classified) {
        self.turns.retain(|turn| turn.element != element);
        if text.len() <= LONGEST && !(classified.has_field && classified.asides.is_empty()) {
            let keys = |lines: &[Line]| lines.iter().map(|line| line.key.clone()).collect();
            let (content, rest) = (keys(&classified.content), keys(&classified.rest));
            let buttons = classified.buttons.iter().map(|label| key(label)).collect();
            self.turns.push_back(ClosedTurn {
                message: message.into(),
                element,
                text: text.into(),
                content,
                rest,
                buttons,
            });
        }
        if self.turns.len() > MOST_WATCHED {
            self.turns.pop_front();
        }
    }

    /// A card rightly changes once one of its buttons has been pressed.
    pub fn note_message(&mut self, message: &str) {
        let message = key(message);
        self.turns.retain(|turn| !turn.buttons.iter().any(|label| label.contains(&message) && !message.is_empty()));
    }

    pub fn forget(&mut self) {
        self.turns.clear();
    }

    pub fn check(&mut self, view: &View, profile: &WidgetProfile) {
        for turn in &mut self.turns {
            let Some(lines) = turn.replacement(view, profile) else { continue };
            let text = reply::render(view, &lines).concat().trim_start().to_owned();
            turn.content = lines.into_iter().map(|line| line.key).collect();
            let old_text = std::mem::replace(&mut turn.text, text.clone());
            self.revisions.push(Revision { message: turn.message.clone(), old_text, text });
        }
    }
}

impl ClosedTurn {
    /// The reply as it is now, if its longest line has gone and another has come in its place.
    fn replacement(&self, view: &View, profile: &WidgetProfile) -> Option<Vec<Line>> {
        let longest = self.content.iter().max_by_key(|line| line.len())?;
        let mut lines = lines::group(view, &self.items(view, profile)?);
        for line in &mut lines {
            line.remove_author(view, |first, author, _| profile.labels.contains(&Label::of(view, first, author)));
        }
        if lines.iter().map(|line| line.key.as_str()).collect::<String>().contains(longest) {
            return None;
        }
        let is_new = |line: &Line| {
            let is_around = is_stamp(&line.text)
                || is_small_print(line.main(view), profile)
                || is_working(&line.text)
                || profile.labels.contains(&Label::of(view, line.main(view), &line.text))
                || profile.nudges.contains(&line.key)
                || (line.text.has_words(&NUDGE) || line.text.has_words(&NOTICE));
            // A list may shorten its older messages.
            let is_old = self.content.iter().chain(&self.rest).any(|old| old.contains(&line.key));
            !is_around && !is_old && line.key.len() >= 10
        };
        lines.retain(|line| is_new(line) || self.content.contains(&line.key));
        lines.iter().any(is_new).then_some(lines)
    }

    /// What lies between our message and the next one.
    fn items(&self, view: &View, profile: &WidgetProfile) -> Option<Vec<usize>> {
        let is_message = |text: &str| text == self.message || without_author(text) == Some(&self.message);
        let copies: Vec<_> = view.texts().filter(|(_, item)| is_message(&item.text)).collect();
        let same_element = copies.iter().find(|(_, item)| view.element(item).id == self.element);
        let &(place, own) = same_element.or(copies.first().filter(|_| copies.len() == 1))?;
        let anchor = Anchor { items: place..place + 1, element: self.element, has_prefix: false };
        let (bounds, style) = (anchor::bounds(view, Some(&anchor), profile), view.style_signature(own));
        let is_in_turn = |index: &usize| {
            let item = &view.items[*index];
            let is_sent = || {
                profile.sent.contains(&key(without_author(&item.text).unwrap_or(&item.text)))
                    || profile.own_style.is_some()
            };
            bounds.holds_in_list(view, item)
                && !(item.kind == ItemKind::Text && view.style_signature(item) == style && is_sent())
        };
        let mut items: Vec<_> = match profile.replies_above {
            true => (0..place).rev().take_while(is_in_turn).collect(),
            false => (place + 1..view.items.len()).take_while(is_in_turn).collect(),
        };
        items.retain(|&index| !(is_small_print(&view.items[index], profile) && is_stamp(&view.items[index].text)));
        items.sort_unstable();
        Some(items)
    }
}

/// A warning may be small too, but says that it is one.
fn is_small_print(item: &ViewItem, profile: &WidgetProfile) -> bool {
    let is_small = profile.reply_style.as_ref().is_some_and(|style| item.size < style.size * SMALL_PRINT);
    is_small && !item.announced && !item.embedded
}
