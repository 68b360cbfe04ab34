//! Clears consent dialogs and other things that lie over the page.

use super::survey::{Element, Overlay, PageSurvey};
use crate::browser::{Page, Result};
use crate::widget::words::{ACCEPT, CLOSE, CONSENT, HasWords, REJECT, RISKY, is_dismissal, risk_of};
use crate::widget::{Filmstrip, SetupLog, unless_gone};
use std::collections::HashMap;

const MOST_TRIES: u8 = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Consent {
    #[default]
    Reject,
    /// For a chat that loads only with consent.
    Accept,
}

#[derive(Default)]
pub struct Obstacles {
    pub consent: Consent,
    /// Whether a dialog was refused that could have been accepted.
    pub has_refused: bool,
    pub setup_log: SetupLog,
    pub filmstrip: Filmstrip,
    presses: HashMap<u64, u8>,
}

impl Obstacles {
    pub fn new(consent: Consent) -> Self {
        Self { consent, ..Self::default() }
    }

    /// Answers a consent dialog if one is in view, and tells whether it did.
    pub async fn answer_consent(&mut self, page: &Page, survey: &PageSurvey) -> Result<bool> {
        let mut dialogs: Vec<_> = survey.overlays.iter().filter(|overlay| overlay.text.has_words(&CONSENT)).collect();
        // The innermost, since a fixed frame around the whole page holds the dialog's words too.
        dialogs.sort_by_key(|overlay| overlay.text.len());
        let banners = dialogs
            .into_iter()
            .filter(|overlay| !holds_composer(overlay, survey))
            .map(|overlay| controls(overlay, survey));
        for controls in banners.chain([in_page_banner(survey).await?]) {
            let find = |fits: fn(&str) -> bool| controls.iter().copied().find(|control| fits(control.label()));
            let reject = find(|label| label.has_words(&REJECT) && !label.has_words(&RISKY));
            let accept =
                find(|label| label.has_words(&ACCEPT) && !label.has_words(&REJECT) && risk_of(label).is_none());
            let choices = match self.consent {
                Consent::Reject => [reject, accept],
                Consent::Accept => [accept, reject],
            };
            let Some(choice) = choices.into_iter().flatten().next() else { continue };
            if self.press(page, survey, choice, "the consent dialog").await? {
                self.has_refused |= self.consent == Consent::Reject && reject.is_some() && accept.is_some();
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Closes whatever lies over `hidden`, and tells whether anything was pressed.
    pub async fn uncover(&mut self, page: &Page, survey: &PageSurvey, hidden: &Element) -> Result<bool> {
        if self.answer_consent(page, survey).await? {
            return Ok(true);
        }
        let covers = |overlay: &&Overlay| {
            overlay.rect.distance(hidden.rect) == 0.0 && !hidden.is_inside(overlay.id) && overlay.id != hidden.id
        };
        let is_covered = survey.overlays.iter().any(|overlay| covers(&overlay));
        // A dialog is often beside its backdrop rather than in it.
        for overlay in survey.overlays.iter().filter(|overlay| is_covered && !hidden.is_inside(overlay.id)) {
            let controls = controls(overlay, survey);
            let close = controls.iter().find(|control| {
                is_dismissal(control.label()) || (control.text.is_empty() && control.words.has_words(&CLOSE))
            });
            if let Some(close) = close
                && self.press(page, survey, close, "a dialog that lay over the page").await?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn press(&mut self, page: &Page, survey: &PageSurvey, control: &Element, place: &str) -> Result<bool> {
        let tries = self.presses.entry(control.id).or_default();
        if *tries >= MOST_TRIES {
            return Ok(false);
        }
        *tries += 1;
        self.filmstrip.add(page, None, &format!("About to press \"{}\" in {place}.", control.label())).await;
        let is_pressed = unless_gone(survey.target(control).click(page).await)? == Some(true);
        if is_pressed {
            self.setup_log.note(format!("Pressed \"{}\" in {place}.", control.label()));
        }
        Ok(is_pressed)
    }
}

fn controls<'a>(overlay: &Overlay, survey: &'a PageSurvey) -> Vec<&'a Element> {
    let is_button =
        |control: &&Element| control.is_inside(overlay.id) && !control.disabled && control.label().chars().count() < 50;
    survey.clickables.iter().filter(is_button).filter(|control| control.href.is_none()).collect()
}

/// A chat that talks of cookies is not a consent dialog.
fn holds_composer(overlay: &Overlay, survey: &PageSurvey) -> bool {
    survey.fields.iter().any(|field| field.takes_text() && field.is_inside(overlay.id))
}

/// A banner in the flow of the page is known by an accepting and a refusing button side by side, under words of consent.
async fn in_page_banner(survey: &PageSurvey) -> Result<Vec<&Element>> {
    let is_plain = |control: &&Element| !control.floats && control.href.is_none() && control.text.len() < 40;
    let controls: Vec<_> = survey
        .clickables
        .iter()
        .filter(is_plain)
        .filter(|control| survey.documents[control.document].text.has_words(&CONSENT))
        .collect();
    for reject in controls.iter().filter(|control| control.text.has_words(&REJECT)) {
        let is_partner = |other: &&&Element| {
            other.text.has_words(&ACCEPT) && !other.text.has_words(&REJECT) && other.rect.distance(reject.rect) < 60.0
        };
        if let Some(accept) = controls.iter().find(is_partner) {
            let caption = survey.target(reject).frame.call::<String>("captionAround", reject.id.into()).await;
            if unless_gone(caption)?.is_some_and(|caption| caption.has_words(&CONSENT)) {
                return Ok(vec![reject, accept]);
            }
        }
    }
    Ok(Vec::new())
}
