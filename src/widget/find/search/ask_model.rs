//! Brings a model's advice into a search. It can raise a candidate, but never one that ranking rules out.

use super::{Search, identity};
use crate::widget::find::rank::{self, RULED_OUT, SURE, ranked};
use crate::widget::find::{Element, PageSurvey};
use tokio::time::Instant;

/// Above anything that ranking gives.
const ADVISED: f64 = SURE * 10.0;
/// A field that scores lower shows signs of belonging to another form.
const LEAST_FIELD: f64 = -4.0;

impl Search<'_, '_> {
    pub(super) fn launcher_score(&self, control: &Element, survey: &PageSurvey) -> f64 {
        let score = rank::launcher(control, survey, self.launcher_context()).total();
        if score > RULED_OUT && self.is_advised(control, survey) { ADVISED } else { score }
    }

    pub(super) fn composer_score(&self, field: &Element, survey: &PageSurvey) -> f64 {
        let score = rank::composer(field, survey, self.composer_context()).total();
        if score >= LEAST_FIELD && !field.posts && self.is_advised(field, survey) { ADVISED } else { score }
    }

    pub(super) fn is_advised(&self, element: &Element, survey: &PageSurvey) -> bool {
        self.model_finder.as_ref().is_some_and(|model_finder| model_finder.has_chosen(element, survey))
    }

    /// Whether there is now something new to try.
    pub(super) async fn ask_model(&mut self, survey: &PageSurvey) -> bool {
        let (for_control, for_field) = (self.launcher_context(), self.composer_context());
        let is_untried = |control: &&Element| {
            !for_control.by_selector
                && (self.presses.is_empty() || for_control.is_new(control.id))
                && !self.tries.contains_key(&identity(control))
        };
        let controls = ranked(survey.clickables.iter().filter(is_untried), |control| {
            rank::launcher(control, survey, for_control).total()
        });
        let fields = ranked(
            survey
                .fields
                .iter()
                .filter(|field| !for_field.by_selector && !field.posts && !self.public_fields.contains_key(&field.id)),
            |field| rank::composer(field, survey, for_field).total(),
        );
        let fields = fields.into_iter().filter(|(score, _)| *score >= LEAST_FIELD);
        let candidates: Vec<_> = fields
            .chain(controls.into_iter().filter(|(score, _)| *score > RULED_OUT))
            .map(|(_, element)| element)
            .collect();
        let pressed: Vec<_> = self.presses.iter().map(|press| press.description.as_str()).collect();
        let Some(model_finder) =
            self.model_finder.as_mut().filter(|model_finder| model_finder.may_ask() && !candidates.is_empty())
        else {
            return false;
        };
        let has_choice = model_finder.ask(self.page, survey, &candidates, &pressed).await.unwrap_or_else(|why| {
            self.obstacles.setup_log.warn(format!("The model could not help to find the chat. {why}"));
            self.has_model_failed = true;
            false
        });
        if has_choice {
            (self.started, self.changed_at) = (Instant::now(), Instant::now());
        }
        has_choice
    }

    /// A chat has been reached, so the advice that was followed is good.
    pub(super) fn confirm_advice(&mut self, composer: Option<&Element>, survey: &PageSurvey) {
        let Some(model_finder) = &mut self.model_finder else { return };
        let field = composer.and_then(|field| model_finder.note_use(field, survey));
        if field.is_some() {
            self.obstacles.setup_log.note("The model chose the input.");
        }
        model_finder.confirm(self.presses.iter_mut().filter_map(|press| press.advice.take()).chain(field).collect());
    }
}
