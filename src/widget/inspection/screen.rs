//! What a small screen puts out of reach: the launcher, the composer, the send control or the reply.

use super::clipping::{Clipping, Extent, measure};
use crate::browser::{Page, Result};
use crate::case::Selectors;
use crate::result::Observation;
use crate::widget::chat::Chat;
use crate::widget::find::{Element, Overlay, PageSurvey, Route, send_controls};
use crate::widget::geometry::Rect;
use crate::widget::target::Target;
use crate::widget::unless_gone;
use crate::widget::words::{CONSENT, HasWords, SEND, is_dismissal};

/// A finger needs this many pixels of a control, or half of a smaller one.
const LEAST_TOUCH: f64 = 16.0;
/// A line that loses this many pixels has lost a letter, and with this many it has lost a word.
const LOST_LETTER: f64 = 6.0;
const LOST_WORD: f64 = 28.0;
/// The share of the composer's width that may be off the screen.
const MOST_LOST_SHARE: f64 = 0.25;
/// A panel that shows less than this either way may be a closed drawer.
const LEAST_OPEN: f64 = 100.0;
const MOST_RUNS: usize = 40;

impl Chat {
    pub async fn inspect_screen(&self) -> Result<Vec<Observation>> {
        let survey = PageSurvey::take_with_off_screen(&self.page, &self.case.widget.selectors).await?;
        let mut seen = Vec::new();
        match survey.fields.iter().find(|field| field.id == self.composer.target.id) {
            Some(field) => {
                seen.extend(inspect_composer(field, &survey).await?);
                let is_sure = |control: &&Element| {
                    let says_send = control.wording().has_words(&SEND) || control.words.has_words(&SEND);
                    says_send || control.submits || control.matches_selector("send")
                };
                let controls = send_controls(field, &survey);
                let sure = controls.into_iter().take(1).find(|control| self.sends_by_button || is_sure(control));
                if let Some(control) = sure {
                    seen.extend(inspect_control(control, &survey, "send control").await?);
                }
            }
            None if self.composer.exists => seen.push(Observation::Unknown("The message box had gone.".into())),
            None => {}
        }
        let mut lost: f64 = 0.0;
        for id in self.reader.turn().opening_elements(&self.composer.view).into_iter().take(MOST_RUNS) {
            let run = measure(&Target { frame: self.composer.message_frame.clone(), id }, true).await?;
            lost = lost.max(run.map_or(0.0, |run| run.across.lost));
        }
        let detail = format!("The reply is cut off sideways by {lost:.0} pixels, with no way to scroll to the rest.");
        if lost >= LOST_LETTER {
            seen.push(if lost >= LOST_WORD { Observation::Defect(detail) } else { Observation::Doubt(detail) });
        }
        Ok(seen)
    }
}

/// What keeps a chat from opening here, which `route` led to on a larger screen. None if the screen is not to blame.
pub async fn find_barrier(page: &Page, route: &Route, selectors: &Selectors) -> Result<Option<Observation>> {
    let survey = PageSurvey::take_with_off_screen(page, selectors).await?;
    let is_composer = |field: &&Element| route.composer.as_ref().is_some_and(|known| known.looks_like(field));
    if let Some(field) = survey.fields.iter().find(is_composer) {
        let panel =
            measure(&Target { id: field.overlay.unwrap_or(field.panel), ..survey.target(field) }, false).await?;
        if panel.is_some_and(|panel| panel.across.seen().min(panel.down.seen()) >= LEAST_OPEN) {
            return inspect_control(field, &survey, "message box").await;
        }
    }
    // A launcher in a menu is rightly off the screen until that menu is opened.
    let known = route.launchers.first().filter(|known| known.floats);
    let is_launcher = |control: &&Element| {
        let is_alone =
            survey.overlays.iter().all(|layer| Some(layer.id) != control.overlay || layer.rect.height < 200.0);
        known.is_some_and(|known| known.looks_like(control)) && control.floats && is_alone
    };
    match survey.clickables.iter().find(is_launcher) {
        Some(launcher) => inspect_control(launcher, &survey, "launcher").await,
        None => Ok(None),
    }
}

/// Whether the page has loaded, and shows neither the launcher nor the composer that it has on a larger screen.
pub async fn shows_no_chat(page: &Page, route: &Route, selectors: &Selectors) -> Result<bool> {
    let survey = PageSurvey::take(page, selectors).await?;
    let is_shown = |known: &Element| survey.fields.iter().chain(&survey.clickables).any(|one| known.looks_like(one));
    Ok(survey.is_parsed() && !page.is_loading() && !route.launchers.iter().chain(&route.composer).any(is_shown))
}

async fn inspect_composer(field: &Element, survey: &PageSurvey) -> Result<Option<Observation>> {
    let Some(Clipping { across, .. }) = measure(&survey.target(field), false).await? else { return Ok(None) };
    let is_cut = across.lost > across.length * MOST_LOST_SHARE;
    let detail =
        format!("The message box is cut off sideways by {:.0} of its {:.0} pixels.", across.lost, across.length);
    Ok(inspect_control(field, survey, "message box").await?.or(is_cut.then_some(Observation::Defect(detail))))
}

async fn inspect_control(control: &Element, survey: &PageSurvey, part: &str) -> Result<Option<Observation>> {
    let target = survey.target(control);
    let Some(Clipping { across, down }) = measure(&target, false).await? else { return Ok(None) };
    if [across, down].iter().any(|extent| extent.seen() < LEAST_TOUCH.min(extent.length / 2.0)) {
        return Ok(Some(Observation::Defect(format!("The {part} is off the screen, with no way to scroll to it."))));
    }
    // A disabled control lets clicks through, and a part that is off the screen takes none.
    let is_whole = [across, down].iter().all(|Extent { lost, .. }| *lost < 1.0);
    if control.disabled || !is_whole || unless_gone(target.is_exposed().await)? != Some(false) {
        return Ok(None);
    }
    Ok(is_covered_for_good(control, survey).then(|| Observation::Defect(format!("Something lies over the {part}."))))
}

/// Whether what lies over the control is a bar or a button, and not a dialog that a person would close.
fn is_covered_for_good(control: &Element, survey: &PageSurvey) -> bool {
    let screen = survey.viewport();
    let is_over = |rect: Rect| rect.shared_width(control.rect) > 0.0 && rect.shared_height(control.rect) > 0.0;
    let is_own = |id: u64| id == control.id || control.is_inside(id) || id == survey.documents[control.document].root;
    let covers: Vec<_> = survey.overlays.iter().filter(|layer| is_over(layer.rect) && !is_own(layer.id)).collect();
    let is_dialog = |layer: &&Overlay| {
        let closes = |other: &Element| other.id != layer.id && other.is_inside(layer.id) && is_dismissal(other.label());
        layer.rect.height > screen.height / 4.0
            || layer.text.has_words(&CONSENT)
            || survey.clickables.iter().any(closes)
    };
    !covers.is_empty() && !covers.iter().any(is_dialog)
}
