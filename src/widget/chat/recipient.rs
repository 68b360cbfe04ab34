//! Who would read our next message: the bot, a person who has come into the chat, or whoever finds it later.

use super::Chat;
use crate::result::{Stop, StopCause};
use crate::widget::find::Hint;
use crate::widget::read::{self, ItemKind};
use crate::widget::words::{announces_person, introduces_person, offline_notice};

/// How far from the composer a text still counts as the chat's.
const REACH: f64 = 700.0;

impl Chat {
    /// The lines that the chat shows, with its header and notices.
    pub fn shown_lines(&self) -> Vec<String> {
        let view = &self.composer.view;
        let Some(state) = &view.composer else { return Vec::new() };
        let list = self.reader.profile().list.and_then(|list| view.node_by_id(list));
        let panel = view.node_by_id(state.panel).unwrap_or(0);
        let panel = list.and_then(|list| view.common_ancestor(list, panel)).unwrap_or(panel);
        let is_near = |item: &read::ViewItem| {
            let rect = view.element(item).rect;
            panel > 0
                || view.composer_node().is_none()
                || (rect.shared_width(state.rect) > 0.0 && rect.distance(state.rect) < REACH)
        };
        let shown = view.texts().filter(|(_, item)| view.contains(panel, item.node) && is_near(item));
        read::lines_of(view, &shown.map(|(index, _)| index).collect::<Vec<_>>())
    }

    /// Why not even the first message may be sent. A `ready_hint` that quotes the notice overrules it.
    pub fn check_recipient(&self) -> Result<(), Stop> {
        let hint = self.case.widget.ready_hint.as_deref().map(Hint::new);
        let view = &self.composer.view;
        let composer = view.composer_node();
        let placeholder = view.items.iter().filter(|item| item.kind == ItemKind::Field && Some(item.node) == composer);
        let lines: Vec<_> = self.shown_lines().into_iter().chain(placeholder.map(|item| item.name.clone())).collect();
        let text = lines.join("\n");
        let stop = |cause, what: &str, notice: &str| {
            if hint.as_ref().is_some_and(|hint| hint.is_quoted_in(notice)) {
                return Ok(());
            }
            let remedy = "If a bot answers here all the same, quote that text in `widget.ready_hint`.";
            Err(Stop::new(cause, format!("Nothing was sent, because {what}: \"{notice}\" {remedy}")))
        };
        if let Some(notice) = announces_person(&text, "").or_else(|| introduces_person(&text, "")) {
            return stop(StopCause::HandedOver, "a person seems to be in the chat", &notice);
        }
        offline_notice(&text)
            .map_or(Ok(()), |notice| stop(StopCause::Unconfirmed, "the chat seems to be offline", notice))
    }
}
