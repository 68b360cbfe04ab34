//! Notices early that a widget has dropped a blank message.

use super::send::SEND_LIMIT;
use super::{Chat, millis};
use crate::widget::read::Millis;
use crate::widget::timers::{self, Pause, Tickers, has_nothing_scheduled, is_at_rest};
use std::time::Duration;

/// In a page at rest, a blank message that has had no effect for this long will have none.
const AT_REST: Millis = 40;

impl Chat {
    /// Whether the rest of this wait for any effect can be skipped, after one more look.
    pub(super) async fn ignores_blank(&self, limit: Duration) -> bool {
        self.stays_still_after_blank(self.turn_time(), millis(limit)).await
    }

    pub(super) async fn stop_waiting_if_blank_is_ignored(&mut self) {
        let (turn, limit) = (self.reader.turn(), millis(SEND_LIMIT));
        if turn.end_detector.has_not_begun() {
            if self.stays_still_after_blank(self.turn_time(), limit).await {
                self.reader.change_limits(|limits| limits.start = 0);
            }
        } else if !self.reader.network().has_turn_traffic() && !turn.has_reply() {
            // A widget may look busy for a moment over a blank message that it then drops.
            let still = turn.end_detector.time_without_signs(self.turn_time());
            if still > limit || self.stays_still_after_blank(still, limit).await {
                self.reader.change_limits(|limits| limits.finish = 0);
            }
        }
    }

    async fn stays_still_after_blank(&self, spent: Millis, limit: Millis) -> bool {
        let (left, network) = (limit.saturating_sub(spent), self.reader.network());
        let pause = |tickers| Pause { spent, left, sent_at: Some(self.sent_at), tickers };
        if spent < AT_REST {
            false
        } else if network.has_turn_traffic() || network.has_sent_frame {
            is_at_rest(&self.page, pause(Tickers::AfterTickInPause)).await
        } else if self.reader.profile().has_readable_traffic {
            // The bot is behind a network and has not been told. Only a timer that the blank has set could do more.
            let timers = timers::set_since(&self.composer.target.frame, self.sent_at).await;
            timers.is_some_and(|timers| {
                timers.iter().all(|timer| timer.due_in > left || self.reader.is_idle_timer(timer))
            })
        } else {
            has_nothing_scheduled(&self.page, pause(Tickers::AtOnce)).await
        }
    }
}
