//! Keeps a turn open for a timer that the page set in it, since that may bring another bubble.

use super::{ChatReader, TurnProgress};
use crate::result::Wait;
use crate::widget::read::end_detector::{Millis, TurnEnd};
use crate::widget::read::profile::remember;
use crate::widget::read::recording::RecordedEvent;
use serde::{Deserialize, Serialize};

/// A longer timer is more likely a reminder for an idle visitor, unless words are waiting to be shown.
const LONGEST_TIMER: Millis = 10_000;
const LONGEST_TIMER_WITH_WORDS: Millis = 30_000;
/// A page whose timers have brought nothing this often uses them for something else.
const MOST_WASTED_WAITS: usize = 2;
const MOST_IDLE_TIMERS: usize = 200;
/// The time in which a page draws what its timer has brought.
const DRAWING: Millis = 150;

/// A timer that was set after the message was sent, and will fire once.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct PendingTimer {
    pub delay: Millis,
    pub due_in: Millis,
    /// A hash of the code that it runs or that set it, or 0 if that is not known.
    #[serde(default)]
    pub origin: u32,
}

pub struct AwaitedTimer {
    timer: PendingTimer,
    text_before: String,
}

impl ChatReader {
    /// Accepts the end of the turn, unless the page's timers must be checked first.
    pub(super) fn propose_end(&mut self, end: TurnEnd) -> TurnProgress {
        if !matches!(end, TurnEnd::Finished(_)) || self.state.wait == Wait::Briefly || self.network.has_failed() {
            return TurnProgress::Ended(end);
        }
        if let Some(AwaitedTimer { timer, text_before }) = self.state.awaited_timer.take()
            && text_before == self.turn.reply().text
        {
            self.note_idle_timer(timer);
            self.profile.wasted_timer_waits += usize::from(timer.delay > DRAWING);
        }
        if self.profile.wasted_timer_waits >= MOST_WASTED_WAITS {
            return TurnProgress::Ended(end);
        }
        self.state.pending_end = Some(end);
        TurnProgress::NeedsTimers
    }

    /// Takes the timers that are pending in the probe's long pause. Later turns end before they fire.
    pub fn note_probe_timers(&mut self, at: Millis, timers: &[PendingTimer]) {
        self.log.add(|| RecordedEvent::ProbeTimers { at, timers: timers.into() });
        self.keep_probe_timers(timers);
    }

    fn keep_probe_timers(&mut self, timers: &[PendingTimer]) {
        let (text, known) = (self.turn.reply().text, &mut self.state.probe_timers);
        for &timer in timers {
            let is_same = |known: &AwaitedTimer| (known.timer.delay, known.timer.origin) == (timer.delay, timer.origin);
            if known.len() < MOST_IDLE_TIMERS && !known.iter().any(is_same) {
                known.push(AwaitedTimer { timer, text_before: text.clone() });
            }
        }
    }

    /// A bot behind a network would have sent the words. So the probe's timers are those that any message sets.
    pub(super) fn learn_idle_timers(&mut self) {
        let text = self.turn.reply().text;
        for AwaitedTimer { timer, text_before } in std::mem::take(&mut self.state.probe_timers) {
            if self.network.has_turn_traffic() && text_before == text {
                self.note_idle_timer(timer);
            }
        }
    }

    fn note_idle_timer(&mut self, timer: PendingTimer) {
        remember(&mut self.profile.idle_timer_delays, [timer.delay]);
        remember(&mut self.profile.idle_timer_origins, Some(timer.origin).filter(|origin| *origin != 0));
    }

    /// Whether such a timer has fired before and brought no text.
    pub fn is_idle_timer(&self, timer: &PendingTimer) -> bool {
        let has_shown_all = self.profile.has_readable_traffic && !self.turn.has_unshown_words();
        self.profile.idle_timer_delays.contains(&timer.delay)
            || (has_shown_all && self.profile.idle_timer_origins.contains(&timer.origin))
    }

    /// Answers `TurnProgress::NeedsTimers`.
    pub fn check_timers(&mut self, at: Millis, timers: &[PendingTimer]) -> TurnProgress {
        self.log.add(|| RecordedEvent::Timers { at, timers: timers.into() });
        let (end, has_words) = (self.state.pending_end.take(), self.turn.has_unshown_words());
        let is_probe = self.profile.turns == 0 && self.network.has_turn_traffic() && !has_words;
        if is_probe {
            self.keep_probe_timers(timers);
        }
        let longest = if has_words { LONGEST_TIMER_WITH_WORDS } else { LONGEST_TIMER };
        let drawn_at = |timer: &PendingTimer| at + timer.due_in + DRAWING.min(timer.delay);
        let is_worth_waiting = |timer: &&PendingTimer| {
            !is_probe
                && timer.delay <= longest
                && !self.is_idle_timer(timer)
                && drawn_at(timer) < self.turn.end_detector.limits.finish
        };
        let Some(&timer) = timers.iter().find(is_worth_waiting) else {
            return end.map_or(TurnProgress::Waiting, TurnProgress::Ended);
        };
        tracing::debug!(?timer, "waiting for a timer");
        self.turn.timer_due_at = drawn_at(&timer);
        self.state.awaited_timer = Some(AwaitedTimer { timer, text_before: self.turn.reply().text });
        TurnProgress::Waiting
    }
}
