//! The text of a reply as it grows, and when it changed.

use crate::widget::read::end_detector::Millis;
use crate::widget::read::lines::Label;
use crate::widget::read::network::NetworkLog;
use crate::widget::read::profile::remember;
use crate::widget::read::reply::Classified;
use crate::widget::read::view::View;
use crate::widget::words::key;
use std::collections::HashSet;

const LONGEST_REPLY: usize = 1_000_000;

#[derive(Default)]
pub struct ReplyText {
    pub lines: Vec<String>,
    /// Lines that the list has dropped since we read them.
    dropped: Vec<String>,
    /// All of the reply without its line breaks, to tell whether it has changed.
    pub content: String,
    /// The short texts that were seen at any time and did not come over the network. They may be placeholders.
    pub short_texts: HashSet<Label>,
    pub first_at: Option<Millis>,
    pub changed_at: Option<Millis>,
    pub read_at: Millis,
    /// The key of the reply before its last change, and since when it had been so.
    pub earlier: Option<(String, Millis)>,
}

impl ReplyText {
    pub fn note_short_texts(&mut self, view: &View, classified: &Classified, network: &NetworkLog) {
        let lines = classified.content.iter().chain(&classified.rest);
        let short = lines.filter(|line| line.is_short() && network.source_of(&line.key).is_none());
        remember(&mut self.short_texts, short.map(|line| Label::of(view, line.main(view), &line.text)));
    }

    /// Once our message has left the list, the start of the reply may have gone with it.
    pub fn set_lines(&mut self, lines: Vec<String>, has_message_left_list: bool) {
        if has_message_left_list {
            let kept = lines.first().and_then(|first| self.lines.iter().position(|line| line.trim() == first.trim()));
            self.dropped.extend(self.lines.drain(..kept.unwrap_or_default()));
        } else {
            self.dropped.clear();
        }
        self.lines = lines;
    }

    /// Notes when the reply changed, if it has. `without_text` stands for a reply that has no lines.
    pub fn note_time(&mut self, at: Millis, view: &View, without_text: Option<String>) {
        let content: String = self.dropped.iter().chain(&self.lines).map(|line| line.trim()).collect();
        let content = without_text.filter(|_| content.is_empty()).unwrap_or(content);
        if content != self.content {
            let changed_at = at.saturating_sub(view.age_ms).max(self.read_at);
            let goes_on = self.first_at.is_some() && key(&content).starts_with(&key(&self.content));
            self.earlier = self.changed_at.filter(|_| goes_on).map(|at| (key(&self.content), at));
            self.changed_at = (!content.is_empty()).then_some(changed_at);
            self.first_at = if goes_on { self.first_at } else { self.changed_at };
        }
        (self.content, self.read_at) = (content, at);
    }

    pub fn last_line(&self) -> &str {
        self.lines.last().map_or("", String::as_str)
    }

    pub fn whole(&self) -> String {
        let joined: String = self.dropped.iter().chain(&self.lines).map(String::as_str).collect();
        match joined.trim_start_matches('\n') {
            text if text.len() > LONGEST_REPLY => {
                format!("{} [cut at 1 MB]", &text[..text.floor_char_boundary(LONGEST_REPLY)])
            }
            text => text.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_reply_is_cut_between_two_characters_and_marked() {
        let mut text = ReplyText::default();
        text.set_lines(vec!["\n\nWe open at 9am.".into(), "é".repeat(LONGEST_REPLY)], false);
        let whole = text.whole();
        assert!(whole.starts_with("We open") && whole.ends_with("é [cut at 1 MB]") && whole.len() < 1_000_100);
    }

    #[test]
    fn lines_that_leave_the_list_with_our_message_are_kept() {
        let mut text = ReplyText::default();
        text.set_lines(vec!["\nOne.".into(), "\nTwo.".into()], false);
        text.set_lines(vec!["\nTwo.".into(), "\nThree.".into()], true);
        assert_eq!(text.whole(), "One.\nTwo.\nThree.");
    }
}
