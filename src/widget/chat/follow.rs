//! Watches a turn until it is over, and says whose fault it is if it ends badly.

use super::send::SEND_LIMIT;
use super::{Chat, OpenTurn, POLL, millis};
use crate::browser::{Error, Result};
use crate::result::{Blocker, Fault, HandOver, Turn, TurnOutcome, Wait};
use crate::widget::read::{CARRIER, Ending, INDICATOR};
use crate::widget::timers::{Pause, is_at_rest};
use crate::widget::unless_gone;
use std::time::Duration;
use tokio::time::{Instant, sleep};

/// How long the chat's frame may be missing before the turn is lost.
const GONE_LIMIT: Duration = Duration::from_secs(15);
const LEFT_LIMIT: Duration = Duration::from_secs(3);
/// A look takes in twice this much text, which leaves room for one more reply of the greatest length.
const CROWDED: usize = 1_000_000;
const SWEEP: Duration = Duration::from_millis(1200);

impl Chat {
    pub(super) async fn follow(&mut self, mut open: OpenTurn, wait: Wait, earlier: Option<&mut Turn>) -> Result<Turn> {
        let (mut seen_at, mut swept_at) = (Instant::now(), Instant::now());
        let mut ending = loop {
            let looked_at = Instant::now();
            if self.look().await? && !open.watch.is_lost_in(&self.composer.view, &self.experience) {
                seen_at = Instant::now();
                if let Some(class) = open.watch.pressable_bubble(&self.composer.view).filter(|_| wait == Wait::Probe) {
                    let class = class.to_owned();
                    self.composer.read_as_text(class);
                }
                if let Some(ending) = self.ending(&mut open, wait).await {
                    break ending;
                }
            } else if seen_at.elapsed() > LEFT_LIMIT && open.watch.has_reply() && !open.watch.clock.is_held() {
                // A bot may well end its reply by leading to another page.
                self.is_spent = true;
                return Ok(self.conclude(
                    &open,
                    Ending::Finished("the chat left the page, with no sign of more to come".into()),
                    wait,
                ));
            } else if seen_at.elapsed() > GONE_LIMIT.min(self.case.limits.reply) {
                return Err(Error::Gone);
            }
            if let Some((spent, left)) = open.watch.clock.precaution()
                && is_at_rest(&self.page, Pause { spent, left, sent_at: Some(open.sent_at), is_ignored: false }).await
            {
                open.watch.clock.note_rest();
                if self.composer.look_afresh(&self.page).await?
                    && !open.watch.is_lost_in(&self.composer.view, &self.experience)
                    && let Some(ending) = self.ending(&mut open, wait).await
                {
                    break ending;
                }
            }
            if wait == Wait::Briefly && open.watch.clock.has_not_begun() && self.ignores_blank(&open, SEND_LIMIT).await
            {
                open.watch.clock.patience.start = 0;
            }
            if wait == Wait::Briefly && self.has_only_flickered(&open) {
                open.watch.clock.patience.finish = 0;
            }
            // Reading a large page must leave the page time to draw it.
            let rest = POLL.max(looked_at.elapsed().min(POLL * 8));
            if !open.watch.has_reply() && swept_at.elapsed() > SWEEP {
                self.widen_view(&open).await?;
                swept_at = Instant::now();
            }
            sleep(open.watch.clock.least_left.map_or(rest, |left| rest.min(Duration::from_millis(left)))).await;
        };
        if wait == Wait::Probe && open.watch.is_held_by_request_alone(&ending) {
            self.obstacles.journal.warn(
                "The widget never closes the request that brings a reply, so the ends of replies rest on other signs.",
            );
            ending = Ending::Finished("only the request was still open at the time limit".into());
        }
        tracing::debug!(?ending, "turn over, in this view:\n{}", self.composer.view.outline());
        let mut turn = self.conclude(&open, ending, wait);
        if let Some(sentence) = open.watch.hint_at_person(&self.experience).filter(|_| !turn.has_handed_over()) {
            self.obstacles.journal.note(format!(
                "Began a new conversation for the next question, in case this called a person: \"{sentence}\""
            ));
            turn.hand_over = HandOver::Possible;
        }
        if let Some(earlier) = earlier {
            self.return_late_text(&open, earlier);
        }
        self.shows_signed_out = open.watch.shows_signed_out(&self.composer.view);
        // How a notice is drawn says nothing of how the bot's words are.
        if turn.is_answered() || (turn.is_finished() && self.experience.turns > 0) {
            open.watch.teach(&self.composer.view, &mut self.experience);
            if let Some(scope) = open.watch.scope(&self.composer.view) {
                self.composer.confine(scope, self.experience.newest_first);
            }
        }
        self.last =
            Some(OpenTurn { is_finished: turn.is_finished(), read_version: self.composer.view.version, ..open });
        self.heard += turn.reply.text.len();
        if self.heard >= CROWDED
            && self.composer.view.texts().map(|(_, item)| item.text.len()).sum::<usize>() >= CROWDED
        {
            self.obstacles
                .journal
                .warn("The replies filled more than 1 MB of the page, so a new conversation was started.");
            self.is_spent = true;
        }
        Ok(turn)
    }

    async fn ending(&mut self, open: &mut OpenTurn, wait: Wait) -> Option<Ending> {
        let ending = self.observe(open)?;
        let may_go_on = matches!(ending, Ending::Finished(_)) && wait != Wait::Briefly && !self.wire.has_failed();
        (!may_go_on || !self.awaits_timer(open).await).then_some(ending)
    }

    /// A widget may look busy for a moment over a blank message that it then drops.
    fn has_only_flickered(&self, open: &OpenTurn) -> bool {
        let is_taken = self.wire.is_involved() || open.watch.has_reply();
        !is_taken && open.watch.clock.time_without_signs(millis(open.sent_at.elapsed())) > millis(SEND_LIMIT)
    }

    /// The reply may be where we cannot yet see: in a new closed shadow root, or in a frame beside the composer's.
    async fn widen_view(&mut self, open: &OpenTurn) -> Result<()> {
        unless_gone(self.composer.log_frame.hand_over_closed_roots("adoptRoot").await)?;
        if open.watch.has_anchor() || self.experience.turns > 0 {
            return Ok(());
        }
        for frame in self.page.frames()?.into_iter().filter(|frame| *frame != self.composer.log_frame) {
            if let Ok(Some(view)) = self.composer.view_of(&frame, None).await
                && open.watch.shows_message(&view, &self.experience)
            {
                self.composer.log_frame = frame;
                return self.composer.look_afresh(&self.page).await.map(drop);
            }
        }
        Ok(())
    }

    fn conclude(&self, open: &OpenTurn, ending: Ending, wait: Wait) -> Turn {
        // A widget may rightly show nothing of what the server says about a blank message.
        let was_answered = wait != Wait::Briefly && self.wire.has_prose();
        let handed_over = open.watch.is_hand_over(&self.composer.view, &self.experience);
        let hand_over = if handed_over { HandOver::Certain } else { HandOver::No };
        let mut turn = Turn { reply: open.watch.reply(), hand_over, ..Turn::default() };
        turn.reply.failed_requests = self.wire.failures();
        if open.watch.is_error_notice(&self.wire, &self.experience) {
            turn.outcome = TurnOutcome::ErrorNotice;
        }
        let (waited, is_over) = (open.sent_at.elapsed().as_secs(), matches!(ending, Ending::Finished(_)));
        let signs = |names: &[&str]| {
            if names.is_empty() { String::new() } else { format!(" Still there: {}.", names.join(", ")) }
        };
        let (fault, reason) = match ending {
            _ if open.watch.was_cut_by_reload() => (Fault::Tester, "The page was loaded anew in the middle of the reply.".into()),
            Ending::Finished(_) if open.watch.has_broken_off(&self.experience) => (Fault::Bot, "The reply broke off: its connection was cut.".into()),
            Ending::Finished(reason) => {
                turn.reply.closed_by = reason;
                return turn;
            }
            _ if handed_over || (open.watch.is_blank() && !open.watch.has_reply()) => {
                turn.reply.closed_by = if handed_over { "the bot handed over to a person" } else { "the bot sent an empty message" }.into();
                return turn;
            }
            Ending::DeadEnd => (Fault::Bot, format!("No reply: the request failed ({}).", turn.reply.failed_requests.join("; "))),
            Ending::Unfinished(names) => (Fault::Bot, format!("The reply was not finished after {waited} s.{}", signs(&names))),
            Ending::Silent(names) if was_answered && !names.contains(&CARRIER) && !names.contains(&INDICATOR) => {
                (Fault::Tester, "A reply came over the network, but was not found on the page. Name its element in `widget.selectors.reply`.".into())
            }
            Ending::Silent(names) => (Fault::Bot, format!("No reply came within {waited} s.{}", signs(&names))),
        };
        let timed_out = fault == Fault::Bot && !is_over && turn.reply.failed_requests.is_empty();
        turn.reply.duration_ms = if timed_out { millis(open.sent_at.elapsed()) } else { 0 };
        turn.reply.closed_by = "it was given up".into();
        let outcome = if timed_out { TurnOutcome::TimedOut } else { TurnOutcome::Failed };
        Turn { outcome: outcome(Blocker { fault, reason }), ..turn }
    }
}
