//! Scores what is on the page by how much it is like a chat's launcher, composer or send control.

mod composer;
mod launcher;
mod send;
#[cfg(test)]
mod tests;

pub use composer::{composer, message_area_of};
pub use launcher::{launcher, launcher_ignoring_risk};
pub use send::{send_control, send_controls};

use super::hint::Hint;
use super::score::{Score, features};
use super::survey::{Element, PageSurvey};
use std::collections::HashSet;

/// The score of what must never be pressed or typed in.
pub const RULED_OUT: f64 = -1000.0;
/// A composer or launcher with this score is taken without waiting for a better one.
pub const SURE: f64 = 6.0;
/// Below this, a control is not worth pressing and a field is not safe to submit.
pub const PLAUSIBLE: f64 = 3.0;

features! {
    SELECTED = 100.0, "the case's selector matches it";
}

/// What is known about the chat besides how it looks.
#[derive(Clone, Copy, Default)]
pub struct SearchContext<'a> {
    pub hint: Option<&'a Hint>,
    /// A selector is given, so nothing else will do.
    pub by_selector: bool,
    /// What was in view before our presses; anything else is their effect.
    pub before: Option<&'a HashSet<u64>>,
    /// The case or the pressed control says that a chat is here.
    pub expected: bool,
}

impl SearchContext<'_> {
    pub fn is_new(&self, id: u64) -> bool {
        self.before.is_some_and(|before| !before.contains(&id))
    }
}

/// The elements with their scores, best first.
pub fn ranked<'a>(
    elements: impl IntoIterator<Item = &'a Element>,
    score: impl Fn(&Element) -> f64,
) -> Vec<(f64, &'a Element)> {
    let mut ranked: Vec<_> = elements.into_iter().map(|element| (score(element), element)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked
}

/// The best composer on a page on which a chat is known to be open.
pub fn best_composer(survey: &PageSurvey, by_selector: bool) -> Option<&Element> {
    let context = SearchContext { by_selector, expected: true, ..SearchContext::default() };
    let best = ranked(&survey.fields, |field| composer(field, survey, context).total()).into_iter().next();
    let (_, field) = best.filter(|(score, _)| *score >= PLAUSIBLE)?;
    tracing::debug!("The best input has the score {}", composer(field, survey, context));
    Some(field)
}

/// The score of an element when the case gives a selector for this role, in which case nothing else counts.
fn by_selector(element: &Element, role: &str) -> Score {
    Score::of([(&SELECTED, element.matches_selector(role))])
}
