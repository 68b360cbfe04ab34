//! Presses and types as a person does, and checks that it had the effect.

use super::geometry::Rect;
use super::words::single_spaced;
use crate::browser::{Error, Frame, Key, Page, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::time::Duration;
use tokio::time::sleep;

/// Longer texts are not worth typing key by key.
const MOST_KEYSTROKES: usize = 500;

/// An element in a frame.
#[derive(Clone, PartialEq)]
pub struct Target {
    pub frame: Frame,
    pub id: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FieldState {
    pub id: u64,
    #[serde(rename = "box")]
    pub rect: Rect,
    pub panel: u64,
    pub value: String,
    pub locked: bool,
    pub shown: bool,
    /// It says that its list of suggestions is open.
    #[serde(default)]
    pub suggests: bool,
    pub single_line: bool,
    pub most_characters: Option<usize>,
}

#[derive(Serialize, Deserialize)]
struct Point {
    x: f64,
    y: f64,
    covered: bool,
}

impl Target {
    pub async fn state(&self) -> Result<FieldState> {
        self.frame.call::<Option<_>>("inspect", json!(self.id)).await?.ok_or(Error::Gone)
    }

    /// Whether a click would reach the element, with nothing in any frame lying over it.
    pub async fn is_exposed(&self) -> Result<bool> {
        Ok(self.exposed_point().await?.is_some())
    }

    /// False when something lies over the element, in which case nothing is clicked.
    pub async fn click(&self, page: &Page) -> Result<bool> {
        let Some((x, y)) = self.exposed_point().await? else { return Ok(false) };
        page.click(x, y).await.map(|()| true)
    }

    /// Where in the window the mouse reaches the element. None when something lies over it.
    pub async fn exposed_point(&self) -> Result<Option<(f64, f64)>> {
        self.click_point().await.map(|point| (!point.covered).then_some((point.x, point.y)))
    }

    /// The same whether or not something lies over it.
    pub async fn point(&self) -> Result<(f64, f64)> {
        self.click_point().await.map(|point| (point.x, point.y))
    }

    pub async fn has_focus(&self) -> Result<bool> {
        self.frame.call("hasFocus", json!({ "id": self.id, "take": false })).await
    }

    pub async fn focus(&self, page: &Page) -> Result<bool> {
        let take_focus = async || self.frame.call::<bool>("hasFocus", json!({ "id": self.id, "take": true })).await;
        Ok(self.has_focus().await? || (self.click(page).await? && take_focus().await?))
    }

    /// Replaces the field's content, and tells whether it then reads as `text`.
    pub async fn fill(&self, page: &Page, text: &str) -> Result<bool> {
        for key_by_key in [false, true] {
            if !self.focus(page).await? || (key_by_key && text.len() > MOST_KEYSTROKES) {
                return Ok(false);
            }
            if !self.state().await?.value.trim_end_matches('\n').is_empty() || key_by_key {
                page.press(Key::SelectAll).await?;
                // An editor with a model of its own learns of the selection a moment later.
                sleep(Duration::from_millis(30)).await;
                page.press(Key::Backspace).await?;
            }
            if key_by_key {
                for character in text.chars() {
                    page.press(if character == '\n' { Key::ShiftEnter } else { Key::Character(character) }).await?;
                }
            } else if !text.is_empty() {
                page.insert_text(text).await?;
                // Some widgets enable their send control only on a key event.
                page.press(Key::End).await?;
            }
            if self.comes_to_read(text).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn comes_to_read(&self, text: &str) -> Result<bool> {
        for _ in 0..10 {
            if single_spaced(&self.state().await?.value) == single_spaced(text) {
                return Ok(true);
            }
            sleep(Duration::from_millis(40)).await;
        }
        Ok(false)
    }

    async fn click_point(&self) -> Result<Point> {
        let mut point: Point = self.frame.call::<Option<_>>("clickPoint", json!(self.id)).await?.ok_or(Error::Gone)?;
        let mut frame = self.frame.clone();
        while let Some(parent) = frame.parent() {
            point = frame.call_on_owner("throughFrame", json!(point)).await?;
            frame = parent;
        }
        Ok(point)
    }
}
