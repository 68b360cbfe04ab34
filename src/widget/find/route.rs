//! The way by which a search got to the chat, which an audit takes again by keyboard and on a phone.

use super::survey::{Element, PageSurvey};
use crate::result::Observation;
use std::collections::HashSet;

#[derive(Clone, Default)]
pub struct Route {
    /// The controls that were pressed, in their order.
    pub launchers: Vec<Element>,
    pub composer: Option<Element>,
    /// What was in view before the first press.
    pub before: HashSet<u64>,
    /// What stood in the way of the keys, if the launchers were to be pressed by them.
    pub observations: Vec<Observation>,
}

impl Route {
    /// Whether a launcher was pressed, and the page that it was on is still the one in view.
    pub fn opens_within(&self, survey: &PageSurvey) -> bool {
        survey.documents.first().is_some_and(|main| self.before.contains(&main.root))
    }
}
