//! Takes a known route again, and presses its launchers by keys.

use super::Search;
use crate::browser::Result;
use crate::result::Observation;
use crate::widget::find::{Element, Route};
use crate::widget::inspection::keyboard;
use crate::widget::target::Target;
use crate::widget::unless_gone;

impl<'a> Search<'a, '_> {
    pub fn by_keys(self, by_keys: Option<&'a Route>) -> Self {
        Self { by_keys, ..self }
    }

    /// Whether the control was pressed, which it is not if something lies over it, and what kept keys from doing so.
    pub(super) async fn activate(&self, control: &Element, target: &Target) -> Result<(bool, Option<Observation>)> {
        let is_known = self.by_keys.is_some_and(|route| route.launchers.iter().any(|known| known.looks_like(control)));
        if !is_known {
            let unknown =
                |_| Observation::Unknown("The launcher was not the same as before, so it was clicked.".into());
            return Ok((unless_gone(target.click(self.page).await)? != Some(false), self.by_keys.map(unknown)));
        }
        if unless_gone(target.is_exposed().await)? == Some(false) {
            return Ok((false, None));
        }
        let pressed = unless_gone(keyboard::press_launcher(self.page, target, &self.widget.selectors).await)?;
        let redrawn = || Some(Observation::Unknown("The launcher was drawn anew while it was tried.".into()));
        Ok((true, pressed.unwrap_or_else(redrawn)))
    }

    pub(super) fn route_to(&self, composer: Option<&Element>) -> Route {
        Route {
            launchers: self.presses.iter().map(|press| press.control.clone()).collect(),
            composer: composer.cloned(),
            before: self.presses.first().map(|press| press.before.clone()).unwrap_or_default(),
            observations: self.presses.iter().filter_map(|press| press.observation.clone()).collect(),
        }
    }
}
