//! Real mouse and keyboard input, which pages cannot tell from a person's.

use super::{Page, Result};
use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub enum Key {
    Enter,
    ShiftEnter,
    Escape,
    Backspace,
    End,
    SelectAll,
    Character(char),
}

const CONTROL: u8 = 2;
const META: u8 = 4;
const SHIFT: u8 = 8;

impl Key {
    fn event(self) -> Value {
        let named = |key: &str, code: u32| json!({ "key": key, "code": key, "windowsVirtualKeyCode": code });
        let with = |mut event: Value, field: &str, value: Value| {
            event[field] = value;
            event
        };
        match self {
            // Without its text, Enter does not submit a form.
            Self::Enter => with(named("Enter", 13), "text", "\r".into()),
            Self::ShiftEnter => with(Self::Enter.event(), "modifiers", SHIFT.into()),
            Self::Escape => named("Escape", 27),
            Self::Backspace => named("Backspace", 8),
            Self::End => named("End", 35),
            Self::SelectAll => json!({
                "key": "a",
                "code": "KeyA",
                "windowsVirtualKeyCode": 65,
                "modifiers": if cfg!(target_os = "macos") { META } else { CONTROL },
                "commands": ["selectAll"],
            }),
            Self::Character(character) => {
                let has_key = character.is_ascii_alphanumeric() || character == ' ';
                let code = if has_key { character.to_ascii_uppercase() as u32 } else { 0 };
                json!({ "key": character, "text": character, "windowsVirtualKeyCode": code })
            }
        }
    }
}

impl Page {
    /// Clicks at a point of the window's viewport.
    pub async fn click(&self, x: f64, y: f64) -> Result<()> {
        for (kind, button, held) in
            [("mouseMoved", "none", 0), ("mousePressed", "left", 1), ("mouseReleased", "left", 0)]
        {
            let event = json!({ "type": kind, "x": x, "y": y, "button": button, "buttons": held, "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", event).await?;
        }
        Ok(())
    }

    pub async fn press(&self, key: Key) -> Result<()> {
        let mut event = key.event();
        event["type"] = if event.get("text").is_some() { "keyDown" } else { "rawKeyDown" }.into();
        self.call("Input.dispatchKeyEvent", event.clone()).await?;
        event["type"] = "keyUp".into();
        event["commands"] = json!([]);
        self.call("Input.dispatchKeyEvent", event).await.map(drop)
    }

    /// Enters text at the caret in one step, with input events but no key events.
    pub async fn insert_text(&self, text: &str) -> Result<()> {
        self.call("Input.insertText", json!({ "text": text })).await.map(drop)
    }
}
