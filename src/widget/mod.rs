//! Reaches a chat in a page and talks through it, by what a person would see rather than by anyone's markup.

mod attached_chat;
mod blame;
mod chat;
mod composer;
pub mod controls;
mod filmstrip;
mod find;
mod geometry;
mod greeting;
mod inspection;
mod reach_chat;
mod read;
mod screenshot;
mod session;
mod setup_log;
mod signed_in;
mod target;
mod timers;
mod words;

pub use attached_chat::AttachedChat;
pub use chat::millis;
pub use filmstrip::Filmstrip;
pub use find::ModelFinder;
pub use read::Recorder;
pub use screenshot::{ScreenshotKind, capture};
pub use session::{BrowserAccess, ChatSession, Login, USUAL_VIEWPORT};
pub use setup_log::SetupLog;
pub use timers::{Pause, SCRIPT as TIMERS_SCRIPT, Tickers, has_nothing_scheduled, is_at_rest};
pub use words::prepare as prepare_words;
pub use words::{HasWords, Risk, hand_over_in, key, only_informs, risk_of, single_spaced};

use crate::browser;
use crate::result::{Stop, StopCause};

/// What a page must be opened with.
pub const SCRIPT: &str = concat!(
    "(() => { 'use strict'; if (globalThis.agent?.survey) return;\n",
    include_str!("page/dom.js"),
    include_str!("page/appearance.js"),
    include_str!("page/survey.js"),
    include_str!("page/math.js"),
    include_str!("page/code.js"),
    include_str!("page/marks.js"),
    include_str!("page/view.js"),
    include_str!("page/framing.js"),
    include_str!("page/act.js"),
    include_str!("page/enter-guard.js"),
    include_str!("page/inspect.js"),
    include_str!("page/operate.js"),
    include_str!("page/focus.js"),
    include_str!("page/live.js"),
    include_str!("page/clips.js"),
    include_str!("page/storage.js"),
    include_str!("page/agent.js"),
    "})();"
);

impl From<browser::Error> for Stop {
    fn from(error: browser::Error) -> Self {
        match error {
            browser::Error::Launch(advice) => Self::new(StopCause::Browser, advice),
            error => Self::new(StopCause::Browser, format!("The test could not go on: {error}.")),
        }
    }
}

/// Gives `None` if the frame has lost its document, since the next look will find the new one.
fn unless_gone<T>(result: browser::Result<T>) -> browser::Result<Option<T>> {
    match result {
        Err(browser::Error::Gone) => Ok(None),
        result => result.map(Some),
    }
}
