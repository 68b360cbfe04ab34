//! Leaves a chat by keys: closes one that lies over the page, and tabs out of any other.

use super::comes_true;
use super::focus::{facts_of, is_trapped_at, tab_to};
use crate::browser::{Key, Result};
use crate::result::Observation;
use crate::widget::chat::Chat;
use crate::widget::find::{Element, PageSurvey};
use crate::widget::words::{CLOSE_CHAT, HasWords, risk_of};
use std::time::Duration;

const CLOSING_LIMIT: Duration = Duration::from_millis(1200);
const MOST_CONTROLS: usize = 3;
/// How far to the side of the composer the chat's own controls may be.
const PANEL_REACH: f64 = 160.0;
const TRAPPED: &str = "The focus cannot leave the chat by Tab, Shift+Tab or Escape.";

impl Chat {
    /// What keeps a keyboard from getting back to the page.
    pub async fn leave_by_keys(&self) -> Result<Option<Observation>> {
        if !self.goes_by_keys {
            return Ok(Some(Observation::Unknown("Nothing was typed by keys, so the chat was not closed.".into())));
        }
        let (page, composer) = (&self.page, &self.composer.target);
        let survey = self.survey().await?;
        let Some(field) = survey.fields.iter().find(|field| field.id == composer.id) else {
            return Ok(Some(Observation::Unknown("The chat showed no message box, so it was not closed.".into())));
        };
        let lies_over_page = field.floats && self.route.opens_within(&survey);
        composer.focus(page).await?;
        if !lies_over_page {
            return Ok(self.is_trap().await?.then(|| Observation::Defect(TRAPPED.into())));
        }
        page.press(Key::Escape).await?;
        if self.closes().await? {
            return Ok(None);
        }
        let controls: Vec<_> = self.close_controls(field, &survey).map(|control| survey.target(control)).collect();
        for control in &controls {
            for key in [Key::Enter, Key::Space] {
                if !tab_to(page, control).await? {
                    break;
                }
                page.press(key).await?;
                if self.closes().await? {
                    return Ok(None);
                }
            }
        }
        for control in &controls {
            let is_in_composite = facts_of(control).await?.is_in_composite;
            if !is_in_composite && control.click(page).await? && self.closes().await? {
                let detail = "A click closes the chat, but neither Escape nor a key on its close control does.";
                return Ok(Some(Observation::Defect(detail.into())));
            }
        }
        Ok(Some(match self.is_trap().await? {
            true => Observation::Doubt(format!("{TRAPPED} No control was found that closes it.")),
            false => Observation::Unknown("Escape does not close the chat, and no control was found that does.".into()),
        }))
    }

    /// An editor may keep the Tab key to itself until Escape is pressed.
    async fn is_trap(&self) -> Result<bool> {
        if !is_trapped_at(&self.page, &self.composer.target).await? {
            return Ok(false);
        }
        self.page.press(Key::Escape).await?;
        Ok(!self.closes().await? && is_trapped_at(&self.page, &self.composer.target).await?)
    }

    async fn closes(&self) -> Result<bool> {
        let is_gone = async || Ok(self.survey().await?.fields.iter().all(|field| field.id != self.composer.target.id));
        comes_true(&self.page, CLOSING_LIMIT, is_gone).await
    }

    /// The controls that came with the chat and say that they close it, and then the launcher, which often does too.
    fn close_controls<'s>(&self, field: &Element, survey: &'s PageSurvey) -> impl Iterator<Item = &'s Element> {
        let says_close = |control: &&Element| {
            let is_the_chats = control.floats
                && !self.route.before.contains(&control.id)
                && control.rect.shared_width(field.rect) > -PANEL_REACH;
            is_the_chats && control.href.is_none() && closes_chat(control)
        };
        let is_launcher = |control: &&Element| {
            let is_in_its_place = |launcher: &Element| {
                let is_outside = control.overlay != field.overlay || control.rect.y > field.rect.bottom();
                launcher.floats && control.rect == launcher.rect && is_outside && risk_of(control.label()).is_none()
            };
            self.route.launchers.first().is_some_and(|launcher| launcher.id == control.id || is_in_its_place(launcher))
        };
        let mut controls: Vec<_> = survey.clickables.iter().filter(says_close).take(MOST_CONTROLS).collect();
        controls.extend(survey.clickables.iter().filter(|control| !says_close(control)).find(is_launcher));
        controls.into_iter()
    }
}

/// By its label or, if it has none, by its markup.
fn closes_chat(control: &Element) -> bool {
    match control.label() {
        "" => control.words.has_words(&CLOSE_CHAT),
        label => {
            let labels = [&control.text, &control.name];
            labels.iter().any(|label| label.has_words(&CLOSE_CHAT)) && !is_errand(label)
        }
    }
}

fn is_errand(label: &str) -> bool {
    label.split_whitespace().count() > 5 || label.has_words(&crate::language::any().labels.not_a_dialog)
}

#[test]
fn only_a_control_that_puts_the_chat_away_counts_as_closing_it() {
    let closes = |text: &str, name: &str, words: &str| {
        closes_chat(&Element { text: text.into(), name: name.into(), words: words.into(), ..Element::default() })
    };
    assert!(closes("Close chat", "", "") && closes("×", "", "") && closes("Chat schließen", "", ""));
    assert!(closes("", "Minimise", "") && closes("", "", "header close icon"));
    for answer in ["Skip", "No, thanks", "Close my account", "End chat", "When do you close the shop today?"] {
        assert!(!closes(answer, "", "close"), "{answer}");
    }
    assert!(!closes("", "", "icon x small"));
}
