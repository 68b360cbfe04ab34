//! Brings a model's advice into a search. It can raise a candidate, but never one that ranking rules out.

use super::{Search, identity};
use crate::widget::find::rank::{self, RULED_OUT, SURE, ranked};
use crate::widget::find::{Element, Scene};
use tokio::time::Instant;

/// Above anything that ranking gives.
const ADVISED: f64 = SURE * 10.0;
/// A field that scores lower shows signs of belonging to another form.
const LEAST_FIELD: f64 = -4.0;

impl Search<'_, '_> {
    pub(super) fn launcher_score(&self, control: &Element, scene: &Scene) -> f64 {
        let score = rank::launcher(control, scene, self.launcher_clues());
        if score > RULED_OUT && self.is_advised(control, scene) { ADVISED } else { score }
    }

    pub(super) fn composer_score(&self, field: &Element, scene: &Scene) -> f64 {
        let score = rank::composer(field, scene, self.composer_clues());
        if score >= LEAST_FIELD && !field.posts && self.is_advised(field, scene) { ADVISED } else { score }
    }

    pub(super) fn is_advised(&self, element: &Element, scene: &Scene) -> bool {
        self.adviser.as_ref().is_some_and(|adviser| adviser.favours(element, scene))
    }

    /// Whether there is now something new to try.
    pub(super) async fn consult(&mut self, scene: &Scene) -> bool {
        let (for_control, for_field) = (self.launcher_clues(), self.composer_clues());
        let is_untried = |control: &&Element| {
            !for_control.by_selector
                && (self.trail.is_empty() || for_control.is_new(control.id))
                && !self.tries.contains_key(&identity(control))
        };
        let controls =
            ranked(scene.pressables.iter().filter(is_untried), |control| rank::launcher(control, scene, for_control));
        let fields = ranked(
            scene
                .fields
                .iter()
                .filter(|field| !for_field.by_selector && !field.posts && !self.doubted.contains_key(&field.id)),
            |field| rank::composer(field, scene, for_field),
        );
        let fields = fields.into_iter().filter(|(score, _)| *score >= LEAST_FIELD);
        let candidates: Vec<_> = fields
            .chain(controls.into_iter().filter(|(score, _)| *score > RULED_OUT))
            .map(|(_, element)| element)
            .collect();
        let pressed: Vec<_> = self.trail.iter().map(|press| press.description.as_str()).collect();
        let Some(adviser) = self.adviser.as_mut().filter(|adviser| adviser.may_ask() && !candidates.is_empty()) else {
            return false;
        };
        let has_choice = adviser.ask(self.page, scene, &candidates, &pressed).await.unwrap_or_else(|why| {
            self.obstacles.journal.warn(format!("The model could not help to find the chat. {why}"));
            self.has_model_failed = true;
            false
        });
        if has_choice {
            (self.started, self.changed_at) = (Instant::now(), Instant::now());
        }
        has_choice
    }

    /// A chat has been reached, so the advice that was followed is good.
    pub(super) fn confirm_advice(&mut self, composer: Option<&Element>, scene: &Scene) {
        let Some(adviser) = &mut self.adviser else { return };
        let field = composer.and_then(|field| adviser.note_use(field, scene));
        if field.is_some() {
            self.obstacles.journal.note("The model chose the input.");
        }
        adviser.confirm(self.trail.iter_mut().filter_map(|press| press.advice.take()).chain(field).collect());
    }
}
