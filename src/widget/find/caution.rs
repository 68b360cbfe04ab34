//! Keeps the search from pressing what may do more than open a chat.

use super::hint::Hint;
use super::rank::PLAUSIBLE;
use super::survey::{Element, PageSurvey};
use crate::widget::words::{HasWords, RISKY, Risk, only_opens_chat, risk_of};

/// Why the control must not be pressed unless the case says so.
pub fn risk_of_pressing(control: &Element, survey: &PageSurvey, hint: Option<&Hint>) -> Option<Risk> {
    let labels = [control.text.as_str(), &control.name];
    if hint.is_some_and(|hint| labels.iter().any(|label| hint.quotes_all_of(label))) {
        return None;
    }
    let is_unlabelled_action = control.wording().is_empty()
        && (control.words.has_words(&RISKY) || control.words.split(' ').any(is_destructive));
    if control.toggles || is_unlabelled_action {
        return Some(Risk::Consequence);
    }
    if let Some(risk) = labels.into_iter().find_map(risk_of) {
        return Some(risk);
    }
    let title = survey.documents.first().map_or("", |main| &main.title);
    let is_described = hint.is_some_and(|hint| hint.fit(control, survey.viewport()).total() >= PLAUSIBLE);
    // A page can say by its markup, or by a link, that nothing is changed.
    let only_shows = control.expands || control.href.is_some() || floats_alone(control, survey);
    let label = if control.text.contains(char::is_alphabetic) { &control.text } else { &control.name };
    (!is_described && !only_shows && !only_opens_chat(label, title)).then_some(Risk::Unknown)
}

/// Of the words in an icon's classes, those that cannot be about its looks or its state.
fn is_destructive(word: &str) -> bool {
    ["trash", "archive", "disable", "deactivate", "discard"].iter().any(|known| word.eq_ignore_ascii_case(known))
}

/// It hovers over the page as a launcher does, and is no part of a bar, a menu or a dialog.
fn floats_alone(control: &Element, survey: &PageSurvey) -> bool {
    let layer = control.overlay.unwrap_or(survey.documents[control.document].root);
    let is_neighbour = |other: &&Element| {
        other.is_inside(layer) && other.rect.distance(control.rect) > 0.0 && other.text.contains(char::is_alphabetic)
    };
    let is_small = |rect: crate::widget::geometry::Rect| rect.width < 450.0 && rect.height < 200.0;
    let has_own_layer = survey.overlays.iter().all(|overlay| overlay.id != layer || is_small(overlay.rect));
    let is_icon = !control.text.contains(char::is_alphabetic);
    control.floats && (has_own_layer || is_icon) && survey.clickables.iter().filter(is_neighbour).count() <= 1
}
