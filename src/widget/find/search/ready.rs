//! Decides whether what is in view is a chat that is ready, and safe to write in.

use super::{SETTLED, Search, Seat};
use crate::result::Stop;
use crate::widget::find::rank::{self, PLAUSIBLE, SURE, ranked};
use crate::widget::find::scene::Log;
use crate::widget::find::{Element, Scene, before_chat, explain, reasons_to_doubt};
use crate::widget::hand::Target;
use crate::widget::unless_gone;
use crate::widget::words::{CHAT, CLOSE, NOT_SEND, SEND, Says};
use std::time::Duration;

const READY_HINT_PATIENCE: Duration = Duration::from_secs(8);

impl Search<'_, '_> {
    pub(super) fn composer<'s>(&self, scene: &'s Scene, launcher: Option<(f64, &Element)>) -> Option<&'s Element> {
        let clues = self.composer_clues();
        let fields = scene.fields.iter().filter(|field| !self.doubted.contains_key(&field.id));
        let (score, field) = ranked(fields, |field| self.composer_score(field, scene)).into_iter().next()?;
        let is_described = self.ready.as_ref().is_some_and(|hint| hint.is_quoted_in(&field.wording()))
            || self.is_advised(field, scene);
        let has_log = rank::log_of(field, scene).is_some();
        // The case names a launcher, so a field that was there all along must prove that it is the open chat.
        let is_rivalled = launcher.is_some() && self.launcher_clues().hint.is_some() && !is_described && !has_log;
        let is_sure = score >= SURE && !is_rivalled;
        let is_last_resort = launcher.is_none() && self.trail.is_empty() && self.quiet() > SETTLED;
        let is_taken = if self.trail.is_empty() {
            is_sure || is_last_resort
        } else {
            clues.is_new(field.id) || (is_sure && (has_log || is_described || clues.by_selector))
        };
        (is_taken && score >= PLAUSIBLE).then_some(field)
    }

    pub(super) async fn take_seat(
        &mut self,
        field: &Element,
        scene: &Scene,
        waited: Duration,
    ) -> Result<Option<Seat>, Stop> {
        let seat = Seat { target: scene.target(field), has_composer: true };
        if field.disabled || field.readonly {
            let has_form = scene
                .fields
                .iter()
                .any(|other| other.id != field.id && other.is_inside(field.panel) && other.takes_text());
            let has_choices =
                choices(scene).any(|choice| choice.is_inside(field.panel) && choice.rect.y < field.rect.y);
            return Ok((has_choices && !has_form && self.steps.is_empty() && waited > SETTLED).then_some(seat));
        }
        if unless_gone(seat.target.is_exposed().await)? != Some(true) {
            self.obstacles.uncover(self.page, scene, field).await?;
            return Ok(None);
        }
        if self.is_in_doubt(field, scene).await? {
            return Ok(None);
        }
        if let Some(step) = self.steps.first() {
            if waited < SETTLED {
                return Ok(None);
            }
            self.obstacles
                .journal
                .warn(format!("The chat was ready without the `before_chat` step {}.", before_chat::describe(step)));
        }
        if let Some(hint) = self.ready.as_ref().filter(|hint| hint.has_quotation()) {
            let texts = scene.documents.iter().map(|document| document.text.clone());
            let overlays = scene.overlays.iter().map(|overlay| overlay.text.clone());
            let controls = scene.fields.iter().chain(&scene.pressables).map(Element::wording);
            if !texts
                .chain(overlays)
                .chain(controls)
                .chain([field.caption.clone()])
                .any(|text| hint.is_quoted_in(&text))
            {
                if waited < READY_HINT_PATIENCE {
                    return Ok(None);
                }
                self.obstacles
                    .journal
                    .warn(format!("The ready_hint \"{}\" never came true; the input was used anyway.", hint.text));
            }
        }
        Ok(Some(seat))
    }

    /// Sets a field aside that may post in public, unless the case names it.
    async fn is_in_doubt(&mut self, field: &Element, scene: &Scene) -> Result<bool, Stop> {
        let clues = self.composer_clues();
        if clues.by_selector || clues.hint.is_some_and(|hint| hint.is_quoted_in(&field.wording())) {
            return Ok(false);
        }
        let Some(reasons) = unless_gone(reasons_to_doubt(field, scene, clues.expected).await)? else { return Ok(true) };
        if !reasons.is_empty() {
            let note = format!(
                "Sent nothing into {}, which may post in public: {}.",
                explain::describe(field, scene),
                reasons.join("; ")
            );
            self.doubted.insert(field.id, note);
        }
        Ok(!reasons.is_empty())
    }

    /// A chat with no composer at all: an area for messages, with buttons to answer by.
    pub(super) fn buttons_only(&self, scene: &Scene) -> Option<Seat> {
        let clues = self.composer_clues();
        if !self.steps.is_empty() || self.form_in(scene).is_some() {
            return None;
        }
        let is_chat = |log: &&Log| match self.trail.is_empty() {
            true => {
                log.declared
                    && (clues.expected || scene.documents[log.document].text.says(&CHAT))
                    && log.rect.height >= 100.0
            }
            false => {
                clues.is_new(log.id) && (log.declared || (log.scrolls && self.trail.iter().any(|press| press.is_sure)))
            }
        };
        scene.logs.iter().filter(is_chat).find_map(|log| {
            let is_its = |choice: &&Element| {
                choice.document == log.document
                    && choice.rect.distance(log.rect) < 60.0
                    && choice.rect.bottom() > log.rect.y
            };
            let choice =
                choices(scene).filter(is_its).find(|choice| self.trail.is_empty() || clues.is_new(choice.id))?;
            Some(Seat { target: Target { id: log.id, ..scene.target(choice) }, has_composer: false })
        })
    }
}

/// Buttons that could be answers.
fn choices(scene: &Scene) -> impl Iterator<Item = &Element> {
    let is_tool = |control: &Element| [&CLOSE, &NOT_SEND, &SEND].iter().any(|words| control.text.says(words));
    scene.pressables.iter().filter(move |control| {
        !control.disabled && control.href.is_none() && control.text.chars().count() > 1 && !is_tool(control)
    })
}
