//! Keeps a late bubble with the turn that it belongs to.

use super::{Chat, OpenTurn, POLL, millis};
use crate::browser::Result;
use crate::result::{HandOver, Reply, Turn};
use crate::widget::read::Millis;
use crate::widget::timers;
use crate::widget::words::key;
use std::time::Duration;
use tokio::time::{Instant, sleep};

/// A longer timer is more likely a reminder for an idle visitor, unless words are waiting to be shown.
const LONGEST_TIMER: Millis = 10_000;
const LONGEST_TIMER_WITH_WORDS: Millis = 30_000;
/// A page whose timers have brought nothing this often uses them for something else.
const MOST_VAIN_WAITS: usize = 2;
const MOST_IDLE_TIMERS: usize = 200;
/// The time in which a page draws what its timer has brought.
const DRAWING: Millis = 150;

/// A timer that is being waited for: its delay, and the reply as it was before.
pub struct AwaitedTimer(Millis, String);

impl Chat {
    /// Whether a turn that seems to be over must wait for a timer that the page set in it.
    pub(super) async fn awaits_timer(&mut self, open: &mut OpenTurn) -> bool {
        let (text, experience) = (open.watch.reply().text, &mut self.experience);
        if let Some(AwaitedTimer(delay, _)) = open.awaited.take().filter(|AwaitedTimer(_, before)| *before == text) {
            experience.idle_timers.insert(delay);
            experience.vain_waits += 1;
        }
        if experience.vain_waits >= MOST_VAIN_WAITS {
            return false;
        }
        let pending = timers::set_since(&self.composer.log_frame, open.sent_at).await;
        let has_words = open.watch.has_unshown_words();
        // A bot behind a network would have sent the words. So the probe's timers are those that any message sets.
        if experience.turns == 0 && self.wire.is_involved() && !has_words {
            experience.idle_timers.extend(pending.iter().map(|(delay, _)| delay).take(MOST_IDLE_TIMERS));
        }
        let (now, longest) =
            (millis(open.sent_at.elapsed()), if has_words { LONGEST_TIMER_WITH_WORDS } else { LONGEST_TIMER });
        let is_worth_waiting = |(delay, left): &(Millis, Millis)| {
            *delay <= longest
                && !experience.idle_timers.contains(delay)
                && now + left + DRAWING < open.watch.clock.patience.finish
        };
        let Some((delay, left)) = pending.into_iter().find(is_worth_waiting) else { return false };
        tracing::debug!(delay, left, "waiting for a timer");
        (open.watch.timer_due_at, open.awaited) = (now + left + DRAWING, Some(AwaitedTimer(delay, text)));
        true
    }

    /// Adds to the turn before what came for it over the network, and was drawn only in this one.
    pub(super) fn return_late_text(&self, open: &OpenTurn, earlier: &mut Turn) {
        let late = open.watch.late_text(&self.composer.view);
        if !late.is_empty() && !key(&earlier.reply.text).contains(&key(&late)) {
            earlier.reply.text += &late;
            earlier.reply.closed_by += "; a late bubble was added";
        }
    }

    /// Watches the last turn for a further `linger`, and adds to it whatever has come since it closed.
    pub async fn catch_up(&mut self, mut turn: Option<&mut Turn>, linger: Duration) -> Result<()> {
        let Some(mut open) = self.last.take_if(|open| open.is_finished) else { return Ok(()) };
        let (before, until) = (open.watch.reply().text, Instant::now() + linger);
        open.watch.clock.patience.finish = millis(open.sent_at.elapsed() + linger + self.case.limits.reply);
        while self.look().await? {
            let is_over = self.observe(&mut open).is_some();
            let now = open.watch.reply();
            // A widget that redraws or clears itself has not taken its reply back.
            let has_grown = now.text != before && key(&now.text).starts_with(&key(&before));
            if is_over
                && has_grown
                && let Some(turn) = turn.as_deref_mut()
            {
                let closed_by = format!("{}; a late bubble was added", turn.reply.closed_by);
                let Reply { text, duration_ms, links, quick_replies, .. } = now.clone();
                turn.reply = Reply { text, duration_ms, links, quick_replies, closed_by, ..turn.reply.clone() };
                self.experience.longest_lull = open.watch.clock.longest_lull;
                break;
            }
            if (is_over || !(has_grown || open.watch.clock.is_held())) && Instant::now() >= until {
                break;
            }
            sleep(POLL).await;
        }
        if let Some(turn) = turn.filter(|_| self.composer.view.version != open.read_version)
            && open.watch.is_hand_over(&self.composer.view, &self.experience)
        {
            turn.hand_over = HandOver::Certain;
        }
        open.read_version = self.composer.view.version;
        self.last = Some(open);
        Ok(())
    }
}
