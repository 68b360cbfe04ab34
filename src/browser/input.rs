//! Real mouse and keyboard input, which pages cannot tell from a person's.

use super::{Page, Result};
use serde_json::{Value, json};
use std::time::Duration;
use tokio::time::sleep;

/// The time in which a frame that is still there confirms an event, unless it is busy.
const CONFIRMATION: Duration = Duration::from_secs(2);
/// In pixels.
const DRAG_START: f64 = 6.0;

#[derive(Clone, Copy)]
pub enum Button {
    Left,
    Right,
}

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
        self.click_with((x, y), Button::Left, 1).await
    }

    pub async fn click_with(&self, point: (f64, f64), button: Button, times: u8) -> Result<()> {
        self.hover(point).await?;
        for count in 1..=times {
            self.mouse("mousePressed", point, Some(button), count).await?;
            self.mouse("mouseReleased", point, Some(button), count).await?;
        }
        Ok(())
    }

    pub async fn hover(&self, point: (f64, f64)) -> Result<()> {
        self.mouse("mouseMoved", point, None, 0).await
    }

    /// Presses at `from`, and lets go at the point that `to` gives once the drag has begun.
    pub async fn drag(&self, from: (f64, f64), to: impl Future<Output = Result<(f64, f64)>>) -> Result<()> {
        let move_to = async |point| self.mouse("mouseMoved", point, Some(Button::Left), 0).await;
        self.hover(from).await?;
        self.mouse("mousePressed", from, Some(Button::Left), 1).await?;
        // A page takes a press for a drag only once the mouse has moved, and finding the goal may scroll.
        move_to((from.0 + DRAG_START, from.1 + DRAG_START)).await?;
        let to = to.await;
        let (x, y) = to.clone().unwrap_or(from);
        // The last move is repeated, since the first only enters the goal.
        for share in [0.25, 0.5, 0.75, 1.0, 1.0] {
            move_to((from.0 + (x - from.0) * share, from.1 + (y - from.1) * share)).await?;
        }
        self.mouse("mouseReleased", (x, y), Some(Button::Left), 1).await.and(to.map(drop))
    }

    async fn mouse(&self, kind: &str, (x, y): (f64, f64), button: Option<Button>, count: u8) -> Result<()> {
        let (name, bit) = match button {
            None => ("none", 0),
            Some(Button::Left) => ("left", 1),
            Some(Button::Right) => ("right", 2),
        };
        let held = if kind == "mouseReleased" { 0 } else { bit };
        let event = json!({ "type": kind, "x": x, "y": y, "button": name, "buttons": held, "clickCount": count });
        self.dispatch("Input.dispatchMouseEvent", event).await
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
