//! Tries the widget as visitors with other needs would: by keyboard, with a screen reader and on a phone.

pub mod announcement;
mod clipping;
mod closing;
mod focus;
pub mod keyboard;
pub mod markup;
pub mod screen;

use super::chat::millis;
use super::timers::{Pause, Tickers, is_at_rest};
use crate::browser::{Page, Result};
use std::time::Duration;
use tokio::time::{Instant, sleep};

const POLL: Duration = Duration::from_millis(40);
const LEAST_WAIT: Duration = Duration::from_millis(200);

/// Whether something is so within the limit. The wait ends early in a page that can do nothing more by itself.
async fn comes_true(page: &Page, limit: Duration, mut is_so: impl AsyncFnMut() -> Result<bool>) -> Result<bool> {
    let started = Instant::now();
    loop {
        let spent = started.elapsed();
        let left = millis(limit.saturating_sub(spent));
        let pause = Pause { spent: millis(spent), left, sent_at: None, tickers: Tickers::AfterTickInPause };
        let is_last = spent > limit || (spent > LEAST_WAIT && is_at_rest(page, pause).await);
        let is_so = is_so().await?;
        if is_so || is_last {
            return Ok(is_so);
        }
        sleep(POLL).await;
    }
}
