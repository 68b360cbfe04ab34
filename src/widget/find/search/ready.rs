//! Decides whether what is in view is a chat that is ready, and safe to write in.

use super::{ChatLocation, SETTLED, Search};
use crate::result::Stop;
use crate::widget::find::rank::{self, PLAUSIBLE, SURE, ranked};
use crate::widget::find::survey::MessageArea;
use crate::widget::find::{Element, PageSurvey, Route, before_chat, explain, signs_of_public_posting};
use crate::widget::target::Target;
use crate::widget::unless_gone;
use crate::widget::words::{CHAT, CLOSE, HasWords, NOT_SEND, SEND};
use std::time::Duration;

const READY_HINT_LIMIT: Duration = Duration::from_secs(8);

impl Search<'_, '_> {
    pub(super) fn composer<'s>(
        &self,
        survey: &'s PageSurvey,
        launcher: Option<(f64, &Element)>,
    ) -> Option<&'s Element> {
        let context = self.composer_context();
        let fields = survey.fields.iter().filter(|field| !self.public_fields.contains_key(&field.id));
        let (score, field) = ranked(fields, |field| self.composer_score(field, survey)).into_iter().next()?;
        let is_described = self.ready.as_ref().is_some_and(|hint| hint.is_quoted_in(&field.wording()))
            || self.is_advised(field, survey);
        let has_message_area = rank::message_area_of(field, survey).is_some();
        // The case names a launcher, so a field that was there all along must prove that it is the open chat.
        let is_rivalled =
            launcher.is_some() && self.launcher_context().hint.is_some() && !is_described && !has_message_area;
        let is_sure = score >= SURE && !is_rivalled;
        let is_last_resort = launcher.is_none() && self.presses.is_empty() && self.quiet() > SETTLED;
        let is_taken = if self.presses.is_empty() {
            is_sure || is_last_resort
        } else {
            context.is_new(field.id) || (is_sure && (has_message_area || is_described || context.by_selector))
        };
        (is_taken && score >= PLAUSIBLE).then_some(field)
    }

    pub(super) async fn accept_composer(
        &mut self,
        field: &Element,
        survey: &PageSurvey,
        waited: Duration,
    ) -> Result<Option<ChatLocation>, Stop> {
        let location = ChatLocation { target: survey.target(field), has_composer: true, route: Route::default() };
        if field.disabled || field.readonly {
            let has_form = survey
                .fields
                .iter()
                .any(|other| other.id != field.id && other.is_inside(field.panel) && other.takes_text());
            let has_choices =
                choices(survey).any(|choice| choice.is_inside(field.panel) && choice.rect.y < field.rect.y);
            return Ok((has_choices && !has_form && self.steps.is_empty() && waited > SETTLED).then_some(location));
        }
        if unless_gone(location.target.is_exposed().await)? != Some(true) {
            self.obstacles.uncover(self.page, survey, field).await?;
            return Ok(None);
        }
        if self.may_be_public(field, survey).await? {
            return Ok(None);
        }
        if let Some(step) = self.steps.first() {
            if waited < SETTLED {
                return Ok(None);
            }
            self.obstacles
                .setup_log
                .warn(format!("The chat was ready without the `before_chat` step {}.", before_chat::describe(step)));
        }
        if let Some(hint) = self.ready.as_ref().filter(|hint| hint.has_quotation()) {
            let texts = survey.documents.iter().map(|document| document.text.clone());
            let overlays = survey.overlays.iter().map(|overlay| overlay.text.clone());
            let controls = survey.fields.iter().chain(&survey.clickables).map(Element::wording);
            if !texts
                .chain(overlays)
                .chain(controls)
                .chain([field.caption.clone()])
                .any(|text| hint.is_quoted_in(&text))
            {
                if waited < READY_HINT_LIMIT {
                    return Ok(None);
                }
                self.obstacles
                    .setup_log
                    .warn(format!("The ready_hint \"{}\" never came true; the input was used anyway.", hint.text));
            }
        }
        Ok(Some(location))
    }

    /// Sets a field aside that may post in public, unless the case names it.
    async fn may_be_public(&mut self, field: &Element, survey: &PageSurvey) -> Result<bool, Stop> {
        let context = self.composer_context();
        if context.by_selector || context.hint.is_some_and(|hint| hint.is_quoted_in(&field.wording())) {
            return Ok(false);
        }
        let Some(reasons) = unless_gone(signs_of_public_posting(field, survey, context.expected).await)? else {
            return Ok(true);
        };
        if !reasons.is_empty() {
            let note = format!(
                "Sent nothing into {}, which may post in public: {}.",
                explain::describe(field, survey),
                reasons.join("; ")
            );
            self.public_fields.insert(field.id, note);
        }
        Ok(!reasons.is_empty())
    }

    /// A chat with no composer at all: an area for messages, with buttons to answer by.
    pub(super) fn buttons_only(&self, survey: &PageSurvey) -> Option<ChatLocation> {
        let context = self.composer_context();
        if !self.steps.is_empty() || self.form_in(survey).is_some() {
            return None;
        }
        let is_chat = |area: &&MessageArea| match self.presses.is_empty() {
            true => {
                area.declared
                    && (context.expected || survey.documents[area.document].text.has_words(&CHAT))
                    && area.rect.height >= 100.0
            }
            false => {
                context.is_new(area.id)
                    && (area.declared || (area.scrolls && self.presses.iter().any(|press| press.is_sure)))
            }
        };
        survey.message_areas.iter().filter(is_chat).find_map(|area| {
            let is_its = |choice: &&Element| {
                choice.document == area.document
                    && choice.rect.distance(area.rect) < 60.0
                    && choice.rect.bottom() > area.rect.y
            };
            let choice =
                choices(survey).filter(is_its).find(|choice| self.presses.is_empty() || context.is_new(choice.id))?;
            Some(ChatLocation {
                target: Target { id: area.id, ..survey.target(choice) },
                has_composer: false,
                route: Route::default(),
            })
        })
    }
}

/// Buttons that could be answers.
fn choices(survey: &PageSurvey) -> impl Iterator<Item = &Element> {
    let is_tool = |control: &Element| [&CLOSE, &NOT_SEND, &SEND].iter().any(|words| control.text.has_words(words));
    survey.clickables.iter().filter(move |control| {
        !control.disabled && control.href.is_none() && control.text.chars().count() > 1 && !is_tool(control)
    })
}
