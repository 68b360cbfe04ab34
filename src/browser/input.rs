//! Real mouse and keyboard input, which pages cannot tell from a person's.

use super::{Page, Result};
use serde_json::{Value, json};
use std::time::Duration;
use tokio::time::sleep;

/// The time in which a frame that is still there confirms an event, unless it is busy.
const CONFIRMATION: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub enum Key {
    Enter,
    ShiftEnter,
    Space,
    Escape,
    Backspace,
    End,
    SelectAll,
    Character(char),
    /// A key with its code, and the modifiers that are held.
    Named(&'static str, u32, u8),
    Shortcut(char, u8),
}

const ALT: u8 = 1;
const CONTROL: u8 = 2;
const META: u8 = 4;
const SHIFT: u8 = 8;

const NAMED: [(&str, u32); 14] = [
    ("Backspace", 8),
    ("Tab", 9),
    ("Enter", 13),
    ("Escape", 27),
    ("PageUp", 33),
    ("PageDown", 34),
    ("End", 35),
    ("Home", 36),
    ("ArrowLeft", 37),
    ("ArrowUp", 38),
    ("ArrowRight", 39),
    ("ArrowDown", 40),
    ("Insert", 45),
    ("Delete", 46),
];

impl std::str::FromStr for Key {
    type Err = String;

    /// Reads `Enter`, `a`, `Shift+Tab` and the like.
    fn from_str(written: &str) -> std::result::Result<Self, String> {
        let (mut name, mut held) = (written, 0);
        while let Some((modifier, rest)) = name.split_once('+').filter(|(_, rest)| !rest.is_empty()) {
            held |= match modifier.to_lowercase().as_str() {
                "alt" | "option" => ALT,
                "control" | "ctrl" => CONTROL,
                "meta" | "cmd" => META,
                "shift" => SHIFT,
                _ => return Err(format!("`{modifier}` is not one of Alt, Control, Meta and Shift")),
            };
            name = rest;
        }
        let character = if name.eq_ignore_ascii_case("space") { Some(' ') } else { name.parse::<char>().ok() };
        match (NAMED.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)), character, held) {
            (Some(("Enter", _)), _, 0) => Ok(Self::Enter),
            (Some(("Enter", _)), _, SHIFT) => Ok(Self::ShiftEnter),
            (Some(&(name, code)), ..) => Ok(Self::Named(name, code, held)),
            (_, Some('a' | 'A'), CONTROL | META) => Ok(Self::SelectAll),
            (_, Some(character), 0) => Ok(Self::Character(character)),
            (_, Some(character), SHIFT) => Ok(Self::Character(character.to_ascii_uppercase())),
            (_, Some(character), _) => Ok(Self::Shortcut(character, held)),
            _ => {
                Err(format!("`{name}` is neither one character nor Space, {}", NAMED.map(|(name, _)| name).join(", ")))
            }
        }
    }
}

impl Key {
    pub const TAB: Self = Self::Named("Tab", 9, 0);
    pub const SHIFT_TAB: Self = Self::Named("Tab", 9, SHIFT);
    pub const CONTROL_ENTER: Self = Self::Named("Enter", 13, CONTROL);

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
            Self::Space => with(Self::Character(' ').event(), "code", "Space".into()),
            Self::Escape => named("Escape", 27),
            Self::Backspace => named("Backspace", 8),
            Self::End => named("End", 35),
            Self::Named(name, code, held) => with(named(name, code), "modifiers", held.into()),
            Self::Shortcut(character, held) => {
                let capital = character.to_ascii_uppercase();
                json!({ "key": character, "code": format!("Key{capital}"), "windowsVirtualKeyCode": capital as u32, "modifiers": held })
            }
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
            self.dispatch("Input.dispatchMouseEvent", event).await?;
        }
        Ok(())
    }

    pub async fn press(&self, key: Key) -> Result<()> {
        let mut event = key.event();
        event["type"] = if event.get("text").is_some() { "keyDown" } else { "rawKeyDown" }.into();
        self.dispatch("Input.dispatchKeyEvent", event.clone()).await?;
        event["type"] = "keyUp".into();
        event["commands"] = json!([]);
        self.dispatch("Input.dispatchKeyEvent", event).await
    }

    /// A frame that the event removes may never confirm that it got it.
    async fn dispatch(&self, method: &str, event: Value) -> Result<()> {
        let before = self.frames()?;
        let frame_has_gone = async {
            loop {
                sleep(CONFIRMATION).await;
                if self.frames().is_ok_and(|now| before.iter().any(|frame| !now.contains(frame))) {
                    break;
                }
            }
        };
        tokio::select! {
            confirmed = self.call(method, event) => confirmed.map(drop),
            () = frame_has_gone => Ok(()),
        }
    }

    /// Enters text at the caret in one step, with input events but no key events.
    pub async fn insert_text(&self, text: &str) -> Result<()> {
        self.call("Input.insertText", json!({ "text": text })).await.map(drop)
    }
}
