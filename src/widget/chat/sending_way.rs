//! The ways in which a typed message can be made to leave, in the order in which they are tried.

use super::Chat;
use crate::browser::{Key, Result};
use crate::result::Observation;
use crate::widget::composer::SendControl;
use crate::widget::inspection::keyboard::{out_of_reach, tab_to, takes_letter};
use crate::widget::target::Target;
use crate::widget::unless_gone;

#[derive(Clone, Copy)]
pub enum SendingWay {
    InComposer(Key),
    OnButton(Key),
    Click,
}

/// What is left to do once the focus is in place.
pub enum Stroke {
    Key(Key),
    Click(Target),
}

impl Chat {
    pub(super) fn sending_ways(&self, is_blank: bool, avoids_enter: bool) -> Vec<SendingWay> {
        use SendingWay::*;
        let (enter, shortcut) = (InComposer(Key::Enter), InComposer(Key::CONTROL_ENTER));
        let on_button = [OnButton(Key::Enter), OnButton(Key::Space)];
        // A widget may ignore a message for a moment after its last reply, so each way is tried twice.
        let tries = if is_blank { 1 } else { 2 };
        match (self.goes_by_keys, self.sends_by_button || avoids_enter) {
            (false, false) => [enter, Click].repeat(tries),
            (false, true) => [Click, enter].repeat(tries),
            (true, false) => [&[enter, enter][..], &on_button, &[Click]].concat(),
            (true, true) => [&on_button[..], &[enter, shortcut, Click]].concat(),
        }
    }

    /// None if this way is not open.
    pub(super) async fn prepare(&self, way: SendingWay) -> Result<Option<Stroke>> {
        if let SendingWay::InComposer(key) = way {
            let has_focus = unless_gone(self.composer.target.focus(&self.page).await)? == Some(true);
            return Ok(has_focus.then_some(Stroke::Key(key)));
        }
        let control = self.composer.send_control(&self.page).await?;
        let Some(SendControl { target: button, is_enabled: true, .. }) = control else { return Ok(None) };
        let SendingWay::OnButton(key) = way else { return Ok(Some(Stroke::Click(button))) };
        Ok((unless_gone(tab_to(&self.page, &button).await)? == Some(true)).then_some(Stroke::Key(key)))
    }

    pub(super) fn note_sent_by(&mut self, way: SendingWay) {
        if !self.goes_by_keys {
            self.sends_by_button = matches!(way, SendingWay::Click);
        } else if matches!(way, SendingWay::Click) && self.sends_by_button {
            let detail = "Only a click sends a message. No key in the message box or on the send control does.";
            self.route.observations.push(Observation::Defect(detail.into()));
        }
    }

    /// Notes it if the Tab key does not get there, in which case the mouse will.
    pub(super) async fn tab_to_composer(&mut self) -> Result<()> {
        let (page, composer) = (&self.page, &self.composer.target);
        if unless_gone(tab_to(page, composer).await)? == Some(false) {
            self.route.observations.extend(unless_gone(out_of_reach(composer, "message box").await)?);
        }
        // Where not even a letter arrives, we cannot tell a key that the widget ignores from one that it never got.
        self.goes_by_keys = unless_gone(takes_letter(page, composer).await)? != Some(false);
        if !self.goes_by_keys {
            let reason = "The message box took none of our key presses, not even a letter, so sending and closing by keys were not tried. Check that no script cancels every key.";
            self.route.observations.push(Observation::Unknown(reason.into()));
        }
        Ok(())
    }
}
