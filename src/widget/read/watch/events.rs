//! What a turn has brought besides a reply: a person, an error notice, or the end of the sign-in.

use super::Watch;
use crate::widget::read::experience::Experience;
use crate::widget::read::lines::{self, Label};
use crate::widget::read::view::{Kind, View};
use crate::widget::read::wire::Wire;
use crate::widget::words::{
    BOT, SIGN_IN, Says, announces_person, hints_at_person, introduces_person, is_error_notice, is_name, key,
    says_signed_out, speaks_of_failure,
};

impl Watch {
    /// The lines that have appeared in the chat's panel since we sent, but for our message and its reply.
    fn notices(&self, view: &View) -> Vec<String> {
        let panel = self.bounds.map_or(0, |bounds| bounds.panel);
        let is_new = |(index, item): &(usize, &crate::widget::read::Item)| {
            self.baseline.count(&item.text) == 0
                && view.contains(panel, item.node)
                && !self.anchor.as_ref().is_some_and(|own| self.is_anchored && own.items.contains(index))
                && !self.sorted.content.iter().any(|line| line.items.contains(index))
        };
        let new = lines::lines_of(view, &view.texts().filter(is_new).map(|(index, _)| index).collect::<Vec<_>>());
        new.into_iter().filter(|line| key(line) != key(&self.message)).collect()
    }

    /// `view` is the one that was observed last, here and below.
    pub fn is_hand_over(&self, view: &View, experience: &Experience) -> bool {
        let said = self.sorted.content.iter().map(|line| line.text.clone());
        let text = said.chain(self.notices(view)).collect::<Vec<_>>().join("\n");
        let start: Vec<_> = view.texts().take(40).map(|(_, item)| item.text.get(..300).unwrap_or(&item.text)).collect();
        let context = start.join("\n");
        let is_introduced =
            introduces_person(&text, &context).is_some_and(|sentence| !self.is_usual(&sentence, experience));
        announces_person(&text, &context).is_some() || is_introduced || self.has_new_author(experience)
    }

    pub fn hint_at_person(&self, experience: &Experience) -> Option<String> {
        hints_at_person(&self.lines.concat()).filter(|sentence| !self.is_usual(sentence, experience)).map(str::to_owned)
    }

    /// What the greeting or the reply to the probe says is the bot's usual way of speaking.
    fn is_usual(&self, sentence: &str, experience: &Experience) -> bool {
        self.is_first || experience.first_reply.contains(sentence) || self.baseline.has_text_holding(sentence)
    }

    /// Another name stands where the bot's stood, and either that one was a bot's or the new one introduces itself.
    fn has_new_author(&self, experience: &Experience) -> bool {
        let replaces = |new: &Label, old: &Label| {
            old.style == new.style
                && !self.sorted.labels.contains(old)
                && (old.text.says(&BOT) || (is_name(&old.text) && self.is_introduction(&new.text)))
        };
        let is_stranger = |label: &&Label| {
            is_name(&label.text)
                && !label.text.says(&BOT)
                && !experience.labels.contains(label)
                && self.baseline.count(&label.text) == 0
        };
        self.sorted.labels.iter().filter(is_stranger).any(|new| experience.labels.iter().any(|old| replaces(new, old)))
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
        self.sorted.content.iter().any(|line| forms.iter().any(|form| line.key.contains(form)))
    }

    /// Whether what stands in place of a reply is the widget's word of a failure.
    pub fn is_error_notice(&self, wire: &Wire, experience: &Experience) -> bool {
        let mut sources = self.sorted.content.iter().filter_map(|line| wire.source_of(&line.key));
        let is_made_up = experience.wire_is_readable
            && wire.is_involved()
            && sources.all(|(exchange, _)| exchange.failure.is_some());
        let text = self.lines.concat();
        // Any two of these are enough, since each can also come with a sound reply.
        let signs = [is_made_up, wire.reports_error() || (is_made_up && wire.has_trouble()), speaks_of_failure(&text)];
        self.has_reply()
            && (wire.has_failed() || is_error_notice(&text) || signs.iter().filter(|holds| **holds).count() > 1)
    }

    /// Whether the page has come to say that we are signed out. A reply says so only if we did not bring the subject up.
    pub fn shows_signed_out(&self, view: &View) -> bool {
        let elsewhere =
            view.items.iter().filter(|item| item.outside && item.kind == Kind::Text).map(|item| item.text.clone());
        let is_subject =
            self.message.says(&SIGN_IN) || ["session", "password"].iter().any(|word| key(&self.message).contains(word));
        let reply = Some(self.lines.concat()).filter(|_| !is_subject);
        elsewhere.chain(self.notices(view)).chain(reply).any(|text| says_signed_out(&text))
    }
}
