//! Shows the page to the reader again and again until it says that the turn is over.

use super::{Chat, LastTurn, POLL};
use crate::browser::{Error, Result};
use crate::result::{Turn, TurnOutcome, Wait};
use crate::widget::read::{TurnEnd, TurnProgress, TurnReport};
use crate::widget::target::Target;
use crate::widget::timers::{self, Pause, Tickers, is_at_rest};
use crate::widget::unless_gone;
use std::time::Duration;
use tokio::time::{Instant, sleep};

/// A view holds twice this much text, which leaves room for one more reply of the greatest length.
const MOST_PAGE_TEXT: usize = 1_000_000;
/// How often a reply that has not appeared is looked for in other frames and shadow roots.
const WIDENING_INTERVAL: Duration = Duration::from_millis(1200);

impl Chat {
    pub(super) async fn follow(&mut self, wait: Wait, previous: Option<&mut Turn>) -> Result<Turn> {
        let end = self.await_end(wait).await?;
        let report = self.reader.conclude(self.turn_time(), &self.composer.view, end, previous);
        if let TurnOutcome::Lost(_) = report.turn.outcome {
            return Err(Error::Gone);
        }
        if report.has_chat_left {
            self.is_used_up = true;
        } else {
            self.act_on(&report);
        }
        Ok(report.turn)
    }

    async fn await_end(&mut self, wait: Wait) -> Result<TurnEnd> {
        let mut widened_at = Instant::now();
        loop {
            let looked_at = Instant::now();
            let is_read = self.look().await?;
            if is_read && wait == Wait::Probe {
                self.read_clickable_bubbles_as_text();
            }
            if let Some(end) = self.show_view(is_read).await {
                return Ok(end);
            }
            if self.reader.profile().turns == 0 && self.reader.turn().end_detector.optional_wait().is_some() {
                let timers = timers::set_since(&self.composer.message_frame, self.sent_at).await.unwrap_or_default();
                if !timers.is_empty() {
                    self.reader.note_probe_timers(self.turn_time(), &timers);
                }
            }
            let is_drawn = self.reader.turn().is_drawn_as_delivered(self.reader.profile());
            let tickers = if is_drawn { Tickers::AtOnce } else { Tickers::AfterTickInPause };
            if let Some((spent, left)) = self.reader.turn().end_detector.optional_wait()
                && is_at_rest(&self.page, Pause { spent, left, sent_at: Some(self.sent_at), tickers }).await
            {
                self.reader.note_at_rest();
                let is_read = self.composer.look_afresh(&self.page).await?;
                if let Some(end) = self.show_view(is_read).await {
                    return Ok(end);
                }
            }
            if wait == Wait::Briefly {
                self.stop_waiting_if_blank_is_ignored().await;
            }
            // Reading a large page must leave the page time to draw it.
            let pause = POLL.max(looked_at.elapsed().min(POLL * 8));
            if !self.reader.turn().has_reply() && widened_at.elapsed() > WIDENING_INTERVAL {
                self.widen_view().await?;
                widened_at = Instant::now();
            }
            let least_left = self.reader.turn().end_detector.least_left;
            let pause = least_left.map_or(pause, |left| pause.min(Duration::from_millis(left)));
            self.rest(pause, looked_at.elapsed()).await;
        }
    }

    /// Waits for `pause`, but looks again soon after a request has ended or a frame has come.
    async fn rest(&self, pause: Duration, look_time: Duration) {
        let (until, step) = (Instant::now() + pause, Duration::from_millis(3));
        sleep(pause.min(look_time)).await;
        while Instant::now() < until && !self.page.has_news() {
            sleep(step.min(until - Instant::now())).await;
        }
        if self.page.has_news() {
            sleep(step).await;
        }
    }

    async fn show_view(&mut self, is_read: bool) -> Option<TurnEnd> {
        let mut progress = self.reader.follow(self.turn_time(), is_read.then_some(&self.composer.view));
        if let TurnProgress::NeedsTimers = progress {
            let timers = timers::set_since(&self.composer.message_frame, self.sent_at).await.unwrap_or_default();
            progress = self.reader.check_timers(self.turn_time(), &timers);
        }
        if let TurnProgress::NeedsPress(id) = progress {
            // If it cannot be pressed, the reply is what is shown.
            Target { frame: self.composer.message_frame.clone(), id }.click(&self.page).await.ok();
        }
        if let TurnProgress::Ended(end) = progress { Some(end) } else { None }
    }

    fn act_on(&mut self, report: &TurnReport) {
        let setup_log = &mut self.obstacles.setup_log;
        if report.leaves_request_open {
            setup_log.warn(
                "The widget never closes the request that brings a reply, so the ends of replies rest on other signs.",
            );
        }
        if let Some(sentence) = &report.hint_at_person {
            setup_log.note(format!(
                "This reply may have called a person, so any further question was asked in a new conversation: \"{sentence}\""
            ));
        }
        if let Some(scope) = report.scope {
            self.composer.limit_view_to(scope, self.reader.profile().newest_first);
        }
        self.shows_signed_out = report.shows_signed_out;
        self.last_turn = if report.turn.is_finished() { LastTurn::Finished } else { LastTurn::Blocked };
        self.reply_bytes += report.turn.reply.text.len();
        if self.reply_bytes >= MOST_PAGE_TEXT
            && self.composer.view.texts().map(|(_, item)| item.text.len()).sum::<usize>() >= MOST_PAGE_TEXT
        {
            setup_log.warn("The replies filled more than 1 MB of the page, so a new conversation was started.");
            self.is_used_up = true;
        }
    }

    fn read_clickable_bubbles_as_text(&mut self) {
        let (turn, view) = (self.reader.turn(), &self.composer.view);
        if let Some(class) = turn.clickable_bubble(view).filter(|_| !turn.is_lost_in(view, self.reader.profile())) {
            self.composer.read_as_text(class.to_owned());
        }
    }

    /// The reply may be where we cannot yet see: in a new closed shadow root, or in a frame beside the composer's.
    async fn widen_view(&mut self) -> Result<()> {
        unless_gone(self.composer.message_frame.expose_closed_roots("adoptRoot").await)?;
        if self.reader.turn().has_anchor() || self.reader.profile().turns > 0 {
            return Ok(());
        }
        for frame in self.page.frames()?.into_iter().filter(|frame| *frame != self.composer.message_frame) {
            if let Ok(Some(view)) = self.composer.view_of(&frame, None).await
                && self.reader.turn().shows_message(&view, self.reader.profile())
            {
                self.composer.message_frame = frame;
                return self.composer.look_afresh(&self.page).await.map(drop);
            }
        }
        Ok(())
    }
}
