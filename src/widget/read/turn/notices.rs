//! What a turn has brought besides a reply: a person, an error notice, or the end of the sign-in.

use super::TurnReader;
use crate::widget::read::lines::{self, Label};
use crate::widget::read::network::NetworkLog;
use crate::widget::read::profile::WidgetProfile;
use crate::widget::read::view::{ItemKind, View, ViewItem};
use crate::widget::words::{
    BOT, HasWords, SIGN_IN, announces_person, hints_at_person, introduces_person, is_error_notice, is_name, key,
    says_signed_out, speaks_of_failure,
};

impl TurnReader {
    /// The lines that have appeared in the chat's panel since we sent, but for our message and its reply.
    pub fn notices(&self, view: &View) -> Vec<String> {
        let panel = self.position.bounds.map_or(0, |bounds| bounds.panel);
        let is_new = |(index, item): &(usize, &ViewItem)| {
            self.before.baseline.count(&item.text) == 0
                && view.contains(panel, item.node)
                && !self.position.anchor().is_some_and(|own| own.items.contains(index))
                && !self.classified.content.iter().any(|line| line.items.contains(index))
        };
        let new = lines::lines_of(view, &view.texts().filter(is_new).map(|(index, _)| index).collect::<Vec<_>>());
        new.into_iter().filter(|line| key(line) != key(&self.message)).collect()
    }

    /// `view` is the one that was observed last, here and below.
    pub fn is_hand_over(&self, view: &View, notices: &[String], profile: &WidgetProfile) -> bool {
        let reply_lines = self.classified.content.iter().map(|line| line.text.clone());
        let text = reply_lines.chain(notices.iter().cloned()).collect::<Vec<_>>().join("\n");
        let start: Vec<_> = view.texts().take(40).map(|(_, item)| item.text.get(..300).unwrap_or(&item.text)).collect();
        let context = start.join("\n");
        let is_introduced =
            introduces_person(&text, &context).is_some_and(|sentence| !self.is_usual(&sentence, profile));
        announces_person(&text, &context).is_some() || is_introduced || self.has_new_author(profile)
    }

    pub fn hint_at_person(&self, profile: &WidgetProfile) -> Option<String> {
        hints_at_person(&self.text.lines.concat())
            .filter(|sentence| !self.is_usual(sentence, profile))
            .map(str::to_owned)
    }

    /// What the greeting or the reply to the probe says is the bot's usual way of speaking.
    fn is_usual(&self, sentence: &str, profile: &WidgetProfile) -> bool {
        self.is_first || profile.first_reply.contains(sentence) || self.before.baseline.has_text_holding(sentence)
    }

    /// Another name has taken the place of the bot's, and either that one was a bot's or the new one introduces itself.
    fn has_new_author(&self, profile: &WidgetProfile) -> bool {
        let replaces = |new: &Label, old: &Label| {
            old.style == new.style
                && !self.classified.labels.contains(old)
                && (old.text.has_words(&BOT) || (is_name(&old.text) && self.is_introduction(&new.text)))
        };
        let is_new_name = |label: &&Label| {
            is_name(&label.text)
                && !label.text.has_words(&BOT)
                && !profile.labels.contains(label)
                && self.before.baseline.count(&label.text) == 0
        };
        self.classified.labels.iter().filter(is_new_name).any(|new| profile.labels.iter().any(|old| replaces(new, old)))
    }

    fn is_introduction(&self, name: &str) -> bool {
        let name = key(name.split(' ').next().unwrap_or_default());
        let forms = [
            format!("im{name}"),
            format!("iam{name}"),
            format!("thisis{name}"),
            format!("nameis{name}"),
            format!("{name}here"),
        ];
        self.classified.content.iter().any(|line| forms.iter().any(|form| line.key.contains(form)))
    }

    /// Whether the text is the widget's notice of a failure, and not a reply.
    pub fn is_error_notice(&self, network: &NetworkLog, profile: &WidgetProfile) -> bool {
        let mut sources = self.classified.content.iter().filter_map(|line| network.source_of(&line.key));
        let is_written_by_page = profile.has_readable_traffic
            && network.has_turn_traffic()
            && sources.all(|(request, _)| request.failure.is_some());
        let text = self.text.lines.concat();
        // Any two of these are enough, since each can also come with a sound reply.
        let signs = [
            is_written_by_page,
            network.reports_error() || (is_written_by_page && network.has_related_failure()),
            speaks_of_failure(&text),
        ];
        self.has_reply()
            && (network.has_failed() || is_error_notice(&text) || signs.iter().filter(|holds| **holds).count() > 1)
    }

    /// Whether the page has come to say that we are signed out. A reply says so only if we did not bring the subject up.
    pub fn shows_signed_out(&self, view: &View, notices: &[String]) -> bool {
        let elsewhere =
            view.items.iter().filter(|item| item.outside && item.kind == ItemKind::Text).map(|item| item.text.clone());
        let is_subject = self.message.has_words(&SIGN_IN)
            || crate::language::any().sign_in.subjects.iter().any(|word| key(&self.message).contains(word));
        let reply = Some(self.text.lines.concat()).filter(|_| !is_subject);
        elsewhere.chain(notices.iter().cloned()).chain(reply).any(|text| says_signed_out(&text))
    }
}
