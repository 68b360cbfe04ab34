//! Says why a search reached no chat.

use super::Search;
use crate::result::{Stop, StopCause};
use crate::widget::find::caution::risk_of_pressing;
use crate::widget::find::rank::{self, Clues, PLAUSIBLE, ranked};
use crate::widget::find::{Element, Scene, before_chat, explain};
use crate::widget::words::{CHAT, Risk, SEARCH, START_CHAT, Says};
use std::collections::BTreeSet;

const MOST_NOTES: usize = 10;

impl Search<'_, '_> {
    /// The form that our presses brought up, if it belongs to a chat.
    pub(super) fn form_in(&self, scene: &Scene) -> Option<Stop> {
        let clues = self.composer_clues();
        let is_asked = |field: &&Element| {
            let is_at_chat = field.caption.says(&CHAT) || field.heading.says(&CHAT);
            let is_ours = if self.trail.is_empty() {
                is_at_chat && field.caption.says(&START_CHAT)
            } else {
                clues.is_new(field.id) && (is_at_chat || clues.expected)
            };
            is_ours && !field.disabled && field.kind != "search" && !field.wording().says(&SEARCH)
        };
        let fields: Vec<_> = scene.fields.iter().filter(is_asked).collect();
        (!fields.is_empty()).then(|| explain::blocking_form(&fields))
    }

    pub(super) fn missed_step(&self, scene: &Scene) -> Option<Stop> {
        let step = self.steps.first().filter(|_| self.composer_clues().expected)?;
        let clues = self.composer_clues();
        let offered = scene
            .fields
            .iter()
            .chain(&scene.pressables)
            .filter(|element| self.trail.is_empty() || clues.is_new(element.id));
        let detail = format!(
            "The `before_chat` step {} could not be done. In view were: {}.",
            before_chat::describe(step),
            explain::list(offered, scene)
        );
        Some(Stop::new(StopCause::Case, detail))
    }

    pub(super) fn dead_composer(&self, field: &Element, scene: &Scene) -> Stop {
        let detail =
            format!("The chat opened, but its input, {}, stayed disabled or covered.", explain::describe(field, scene));
        explain::bot_wall(scene)
            .or_else(|| self.missed_step(scene))
            .unwrap_or_else(|| Stop::new(StopCause::Unavailable, detail))
    }

    pub(super) fn failure(&mut self, scene: &Scene) -> Stop {
        let known = explain::bot_wall(scene)
            .or_else(|| self.missed_step(scene))
            .or(self.form.take())
            .or_else(|| self.form_in(scene));
        if let Some(stop) = known.or_else(|| explain::sign_in_wall(scene)) {
            return stop;
        }
        let selectors = &self.widget.selectors;
        let hints: Vec<_> = self.widget.trigger_hints.iter().map(|hint| format!("\"{hint}\"")).collect();
        let launcher = selectors
            .trigger
            .clone()
            .or((!hints.is_empty()).then(|| hints.join(", then ")))
            .unwrap_or("anything like a chat button".into());
        let input = selectors
            .input
            .clone()
            .or(self.widget.ready_hint.as_ref().map(|hint| format!("\"{hint}\"")))
            .unwrap_or("anything like a message box".into());
        self.trail.clear();
        let clues = Clues { by_selector: false, ..self.launcher_clues() };
        let controls = ranked(&scene.pressables, |control| rank::launcher(control, scene, clues));
        let mut evidence =
            vec![format!("Looked for a launcher: {launcher}."), format!("Looked for an input: {input}.")];
        evidence.append(&mut self.failed);
        evidence.dedup();
        evidence.push(format!(
            "Best candidates for a launcher: {}.",
            explain::list(controls.iter().map(|(_, control)| *control), scene)
        ));
        evidence.push(format!("Fields seen, none of them a chat's: {}.", explain::list(scene.fields.iter(), scene)));
        let mut left_alone = self.left_alone(scene);
        if left_alone.is_empty() {
            let cause = if self.has_model_failed { StopCause::Model } else { StopCause::Unavailable };
            return Stop { evidence, ..Stop::new(cause, "No chat was found on the page.") };
        }
        left_alone.append(&mut evidence);
        let detail = "No chat was found that is safe to use. If one of the things below is the chat, confirm it in a case file: \
            quote a button's whole label in `widget.trigger_hint`, or a field's in `widget.ready_hint`, or name it in `widget.selectors`.";
        Stop { evidence: left_alone, ..Stop::new(StopCause::Unconfirmed, detail) }
    }

    /// What might have been the chat, had it been safe to try.
    fn left_alone(&self, scene: &Scene) -> Vec<String> {
        let clues = self.launcher_clues();
        let withheld = scene.pressables.iter().filter(|_| !clues.by_selector).filter_map(|control| {
            let risk = risk_of_pressing(control, scene, clues.hint)?;
            let is_candidate = rank::likeness_to_launcher(control, scene, clues) >= PLAUSIBLE
                && (risk != Risk::Consequence || control.wording().says(&CHAT));
            let reason = match risk {
                Risk::Consequence => "it may buy, delete or change something",
                Risk::Person => "it may call a person",
                Risk::Unknown => "it may do more than open a chat",
            };
            is_candidate.then(|| format!("Did not press {}: {reason}.", explain::describe(control, scene)))
        });
        let notes: BTreeSet<_> = self.doubted.values().cloned().chain(withheld).collect();
        notes.into_iter().take(MOST_NOTES).collect()
    }
}
