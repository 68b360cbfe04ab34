//! Whether a page could still do anything by itself. If it could not, there is no use in waiting for more.

use super::chat::millis;
use super::read::{Millis, PendingTimer};
use crate::browser::{Frame, Page};
use serde::Deserialize;
use serde_json::Value;
use std::time::Duration;
use tokio::time::Instant;

/// What a page must be opened with for this to be known.
pub const SCRIPT: &str = include_str!("timers.js");
/// A page may act on a key or a click this long before we take the message to have left.
const SENDING: Duration = Duration::from_millis(300);
const MOST_FRAMES: usize = 12;

#[derive(Debug, Deserialize)]
struct Timer {
    due_in: Millis,
    age: Millis,
    #[serde(default)]
    repeats: bool,
    /// How long ago it last fired, if it repeats.
    last_tick: Option<Millis>,
    /// The delay with which it was set, if it fires once and scrolling did not bring it about.
    #[serde(default)]
    delay: Millis,
    #[serde(default)]
    origin: u32,
}

#[derive(Clone, Copy)]
pub struct Pause {
    /// How long nothing has changed.
    pub spent: Millis,
    /// How much longer we would wait.
    pub left: Millis,
    /// When the message left, if one has. A repeating timer that is younger was started on its account.
    pub sent_at: Option<Instant>,
    pub tickers: Tickers,
}

/// When a repeating timer that is older than the message is known not to be the bot.
#[derive(Clone, Copy, PartialEq)]
pub enum Tickers {
    AfterTickInPause,
    AfterAnyTick,
    /// Something else shows that nothing is waiting for one.
    AtOnce,
}

impl Timer {
    /// A clock or a carousel that has ticked since, and brought nothing, is not the bot.
    fn could_act(&self, pause: Pause) -> bool {
        let is_old = pause.sent_at.is_none_or(|sent_at| self.age > millis(sent_at.elapsed() + SENDING));
        let is_idle_ticker = match pause.tickers {
            Tickers::AfterTickInPause => self.last_tick.is_some_and(|ago| ago < pause.spent),
            Tickers::AfterAnyTick => self.last_tick.is_some(),
            Tickers::AtOnce => self.repeats,
        };
        self.due_in <= pause.left && !(is_old && is_idle_ticker)
    }
}

/// True only if no connection is open, and no timer or animation of any frame could act in the rest of the pause.
pub async fn is_at_rest(page: &Page, pause: Pause) -> bool {
    let quiet = || page.network_idle_time().map(millis);
    let Some(offline) = quiet() else { return false };
    // A tick that led to an answer was a poll.
    has_nothing_scheduled(page, Pause { spent: pause.spent.min(offline), ..pause }).await
        && quiet().is_some_and(|still| still >= offline)
}

/// The same whatever connections are open.
pub async fn has_nothing_scheduled(page: &Page, pause: Pause) -> bool {
    let Some(frames) = page.frames().ok().filter(|frames| frames.len() <= MOST_FRAMES) else { return false };
    for frame in frames {
        match frame.call::<Option<Vec<Timer>>>("scheduled", Value::Null).await {
            Ok(Some(timers)) if !timers.iter().any(|timer| timer.could_act(pause)) => {}
            timers => {
                tracing::trace!(?timers, "not at rest");
                return false;
            }
        }
    }
    true
}

/// The timers that have been set since a message was sent, and will fire once. None if they are not known.
pub async fn set_since(frame: &Frame, sent_at: Instant) -> Option<Vec<PendingTimer>> {
    let timers = frame.call::<Option<Vec<Timer>>>("scheduled", Value::Null).await.ok()??;
    let is_new = |timer: &Timer| timer.delay > 0 && timer.age <= millis(sent_at.elapsed() + SENDING);
    let pending = |Timer { delay, due_in, origin, .. }| PendingTimer { delay, due_in, origin };
    Some(timers.into_iter().filter(is_new).map(pending).collect())
}

#[test]
fn only_a_timer_that_is_due_too_late_or_has_ticked_in_vain_is_harmless() {
    let acts = |due_in, age, last_tick| {
        Timer { due_in, age, repeats: false, last_tick, delay: 0, origin: 0 }.could_act(Pause {
            spent: 300,
            left: 1000,
            sent_at: Some(Instant::now() - Duration::from_secs(2)),
            tickers: Tickers::AfterTickInPause,
        })
    };
    assert!(acts(1000, 900_000, None) && !acts(1001, 0, None));
    assert!(acts(100, 900_000, Some(600)) && !acts(600, 900_000, Some(100)));
    assert!(acts(600, 2010, Some(100)));
}
