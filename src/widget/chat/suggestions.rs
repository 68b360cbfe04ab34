//! Keeps a list of suggestions from taking Enter, and notices if it has done so all the same.

use super::Chat;
use crate::browser::{Key, Result};
use crate::result::Blocker;
use crate::verdict::Fault;
use crate::widget::unless_gone;
use crate::widget::words::{key, single_spaced};
use serde_json::json;

impl Chat {
    pub(super) fn suggestions(&self) -> Vec<String> {
        self.reader.suggestions(&self.composer.view)
    }

    /// Escape comes last, since in a chat with no such list it may close the chat.
    pub(super) async fn close_suggestions(&mut self, text: &str) -> Result<()> {
        let (page, field) = (&self.page, self.composer.target.clone());
        unless_gone(field.frame.call::<()>("leaveField", json!(field.id)).await)?;
        unless_gone(field.frame.call::<bool>("hasFocus", json!({ "id": field.id, "take": true })).await)?;
        self.composer.look_afresh(page).await?;
        if self.composer.view.composer.as_ref().is_some_and(|state| state.suggests)
            || self.suggestions().len() > 1
            || self.has_pressable_suggestion()
        {
            unless_gone(page.press(Key::Escape).await)?;
            self.composer.look_afresh(page).await?;
        }
        if self.composer.view.composer.as_ref().is_some_and(|state| single_spaced(&state.value) != single_spaced(text))
        {
            unless_gone(field.fill(page, text).await)?;
        }
        Ok(())
    }

    /// False if the page never got the key.
    pub(super) async fn press_unless_list_opens(&self, key: Key) -> Result<bool> {
        let (field, is_one_frame) = (&self.composer.target, self.composer.message_frame == self.composer.target.frame);
        if is_one_frame {
            let seen = json!({ "id": field.id, "version": self.composer.view.version });
            unless_gone(field.frame.call::<()>("guardEnter", seen).await)?;
        }
        unless_gone(self.page.press(key).await)?;
        Ok(unless_gone(field.frame.call::<bool>("releaseEnter", json!(null)).await)? != Some(true))
    }

    pub(super) async fn has_button_on_row(&self) -> Result<bool> {
        Ok(self.composer.send_control(&self.page).await?.is_some_and(|control| control.is_on_row && control.is_enabled))
    }

    fn has_pressable_suggestion(&self) -> bool {
        let (suggestions, view) = (self.suggestions(), &self.composer.view);
        view.items.iter().any(|item| item.is_pressable() && suggestions.contains(&key(&item.text)))
    }

    /// Whether Enter has only put a suggestion into the composer.
    pub(super) fn has_completed_to_suggestion(&self) -> bool {
        let value = self.composer.view.composer.as_ref().map(|state| key(&state.value)).unwrap_or_default();
        value != key(self.reader.turn().message()) && self.open_suggestions.iter().any(|one| value.contains(one))
    }

    /// The reply is then to another question, and says nothing of ours.
    pub(super) fn sent_suggestion(&mut self) -> Option<Blocker> {
        let (suggestions, turn) = (std::mem::take(&mut self.open_suggestions), self.reader.turn());
        let (view, message) = (&self.composer.view, key(turn.message()));
        // The visitor's name may stand before the message.
        let is_suggestion = |text: &str| suggestions.iter().any(|one| key(text).ends_with(one));
        let own = view.texts().find(|(_, item)| Some(view.element(item).id) == turn.own_element());
        let shown = own.or_else(|| view.texts().rfind(|(_, item)| is_suggestion(&item.text)))?.1;
        let (reason, advice) = (
            "The chat sent its own suggestion in place of the message",
            "Name its send control in `widget.selectors.send`, or reword the question.",
        );
        (!key(&shown.text).ends_with(&message) && is_suggestion(&shown.text))
            .then(|| Blocker::new(Fault::Tester, format!("{reason}: \"{}\". {advice}", shown.text)))
    }
}
