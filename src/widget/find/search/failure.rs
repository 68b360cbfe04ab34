//! Says why a search reached no chat.

use super::Search;
use crate::result::{Stop, StopCause};
use crate::widget::find::caution::risk_of_pressing;
use crate::widget::find::rank::{self, PLAUSIBLE, SearchContext, ranked};
use crate::widget::find::{Element, PageSurvey, before_chat, explain};
use crate::widget::words::{CHAT, HasWords, Risk, SEARCH, START_CHAT};
use std::collections::BTreeSet;

const MOST_NOTES: usize = 10;

impl Search<'_, '_> {
    /// The form that our presses brought up, if it belongs to a chat.
    pub(super) fn form_in(&self, survey: &PageSurvey) -> Option<Stop> {
        let context = self.composer_context();
        let is_asked = |field: &&Element| {
            let is_at_chat = field.caption.has_words(&CHAT) || field.heading.has_words(&CHAT);
            let is_ours = if self.presses.is_empty() {
                is_at_chat && field.caption.has_words(&START_CHAT)
            } else {
                context.is_new(field.id) && (is_at_chat || context.expected)
            };
            is_ours && !field.disabled && field.kind != "search" && !field.wording().has_words(&SEARCH)
        };
        let fields: Vec<_> = survey.fields.iter().filter(is_asked).collect();
        (!fields.is_empty()).then(|| explain::blocking_form(&fields))
    }

    pub(super) fn missed_step(&self, survey: &PageSurvey) -> Option<Stop> {
        let step = self.steps.first().filter(|_| self.composer_context().expected)?;
        let context = self.composer_context();
        let offered = survey
            .fields
            .iter()
            .chain(&survey.clickables)
            .filter(|element| self.presses.is_empty() || context.is_new(element.id));
        let detail = format!(
            "The `before_chat` step {} could not be done. In view were: {}.",
            before_chat::describe(step),
            explain::list(offered, survey)
        );
        Some(Stop::new(StopCause::Case, detail))
    }

    pub(super) fn unusable_composer(&self, field: &Element, survey: &PageSurvey) -> Stop {
        let detail = format!(
            "The chat opened, but its input, {}, stayed disabled or covered.",
            explain::describe(field, survey)
        );
        explain::bot_wall(survey)
            .or_else(|| self.missed_step(survey))
            .unwrap_or_else(|| Stop::new(StopCause::Unavailable, detail))
    }

    pub(super) fn failure(&mut self, survey: &PageSurvey) -> Stop {
        let known = explain::bot_wall(survey)
            .or_else(|| self.missed_step(survey))
            .or(self.form.take())
            .or_else(|| self.form_in(survey));
        if let Some(stop) = known.or_else(|| explain::sign_in_wall(survey)) {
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
        self.presses.clear();
        let context = SearchContext { by_selector: false, ..self.launcher_context() };
        let controls = ranked(&survey.clickables, |control| rank::launcher(control, survey, context).total());
        let mut evidence =
            vec![format!("Looked for a launcher: {launcher}."), format!("Looked for an input: {input}.")];
        evidence.append(&mut self.failed);
        evidence.dedup();
        evidence.push(format!(
            "Best candidates for a launcher: {}.",
            explain::list(controls.iter().map(|(_, control)| *control), survey)
        ));
        evidence.push(format!("Fields seen, none of them a chat's: {}.", explain::list(survey.fields.iter(), survey)));
        let mut skipped_as_unsafe = self.skipped_as_unsafe(survey);
        if skipped_as_unsafe.is_empty() {
            let cause = if self.has_model_failed { StopCause::Model } else { StopCause::Unavailable };
            return Stop { evidence, ..Stop::new(cause, "No chat was found on the page.") };
        }
        skipped_as_unsafe.append(&mut evidence);
        let detail = "No chat was found that is safe to use. If one of the things below is the chat, confirm it in a case file: \
            quote a button's whole label in `widget.trigger_hint`, or a field's in `widget.ready_hint`, or name it in `widget.selectors`.";
        Stop { evidence: skipped_as_unsafe, ..Stop::new(StopCause::Unconfirmed, detail) }
    }

    /// What might have been the chat, had it been safe to try.
    fn skipped_as_unsafe(&self, survey: &PageSurvey) -> Vec<String> {
        let context = self.launcher_context();
        let withheld = survey.clickables.iter().filter(|_| !context.by_selector).filter_map(|control| {
            let risk = risk_of_pressing(control, survey, context.hint)?;
            let is_candidate = rank::launcher_ignoring_risk(control, survey, context).total() >= PLAUSIBLE
                && (risk != Risk::Consequence || control.wording().has_words(&CHAT));
            let reason = match risk {
                Risk::Consequence => "it may buy, delete or change something",
                Risk::Person => "it may call a person",
                Risk::Unknown => "it may do more than open a chat",
            };
            is_candidate.then(|| format!("Did not press {}: {reason}.", explain::describe(control, survey)))
        });
        let notes: BTreeSet<_> = self.public_fields.values().cloned().chain(withheld).collect();
        notes.into_iter().take(MOST_NOTES).collect()
    }
}
