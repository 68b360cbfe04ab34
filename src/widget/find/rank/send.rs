//! Scores the controls around a field by how much each is like the one that sends its text.

use super::ranked;
use crate::widget::find::score::{Score, features};
use crate::widget::find::survey::{Element, PageSurvey};
use crate::widget::words::{HasWords, NOT_SEND, SEND, risk_of};

/// A control must score more than this to be pressed.
const LEAST_SCORE: f64 = 1.0;

features! {
    NEAR_FIELD = 2.0, "it is near the field";
    OFF_CENTRE = 1.0, "it is towards an end of the field";
    TO_THE_RIGHT = 1.0, "the right end is more common than the left";
    DISTANCE = -1.0, "each 100 pixels from the field count against it";
    SAYS_SEND = 4.0, "its label or markup says that it sends";
    SUBMITS = 2.0, "it submits the field's form";
    DISABLED = -0.5, "it is disabled";
    LABEL_NAMES_TOOL = -12.0, "its label names another tool, such as attaching a file";
    MARKUP_NAMES_TOOL = -2.0, "its id or classes name another tool";
    HARMFUL = -12.0, "its label says that it may change something or call a person";
    SEVERAL_WORDS = -2.5, "it has several words, as a suggested question does";
}

/// The controls that may send the field's text, likeliest first.
pub fn send_controls<'a>(field: &Element, survey: &'a PageSurvey) -> Vec<&'a Element> {
    if survey.clickables.iter().any(|control| control.matches_selector("send")) {
        return survey.clickables.iter().filter(|control| control.matches_selector("send")).collect();
    }
    let is_near = |control: &&Element| {
        let is_own = control.form.is_none() || control.form == field.form;
        let is_same_layer = control.document == field.document && control.overlay == field.overlay;
        is_own
            && is_same_layer
            && control.href.is_none()
            && control.rect.distance(field.rect) < 140.0
            && control.rect.bottom() > field.rect.y
    };
    let ranked = ranked(survey.clickables.iter().filter(is_near), |control| send_control(control, field).total());
    ranked.into_iter().filter(|(score, _)| *score > LEAST_SCORE).map(|(_, control)| control).collect()
}

pub fn send_control(control: &Element, field: &Element) -> Score {
    let wording = control.wording();
    let is_send = wording.has_words(&SEND) || control.words.has_words(&SEND);
    let from_centre = (control.rect.centre().0 - field.rect.centre().0) / field.rect.width.max(1.0);
    Score::of([(&NEAR_FIELD, true)])
        .times(&OFF_CENTRE, from_centre.abs().min(1.0))
        .times(&TO_THE_RIGHT, from_centre.clamp(-0.2, 0.2))
        .times(&DISTANCE, control.rect.distance(field.rect) / 100.0)
        .and([
            (&SAYS_SEND, is_send),
            (&SUBMITS, control.submits),
            (&DISABLED, control.disabled),
            (&LABEL_NAMES_TOOL, wording.has_words(&NOT_SEND) && !wording.has_words(&SEND)),
            (&MARKUP_NAMES_TOOL, control.words.has_words(&NOT_SEND) && !is_send),
            (&HARMFUL, risk_of(control.label()).is_some() && !is_send && !control.submits),
            (&SEVERAL_WORDS, !is_send && control.text.split_whitespace().count() > 1),
        ])
}
