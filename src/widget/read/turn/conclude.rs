//! Makes the result of a turn that is over, and says whose fault it is if it ended badly.

use super::TurnReader;
use crate::reply::{HandOver, Reply};
use crate::result::{Blocker, Turn, TurnOutcome, Wait};
use crate::verdict::Fault;
use crate::widget::read::busy_sign::SignKind;
use crate::widget::read::end_detector::{Millis, TurnEnd};
use crate::widget::read::network::NetworkLog;
use crate::widget::read::profile::WidgetProfile;
use crate::widget::words::{HOLDING, HasWords, ends_sentence};

impl TurnReader {
    /// Whether only its open request keeps a reply that reads as complete from being finished.
    pub fn is_held_by_request_alone(&self, end: &TurnEnd) -> bool {
        let text = self.text.last_line();
        *end == TurnEnd::Unfinished(vec![SignKind::MessageRequest]) && ends_sentence(text) && !text.has_words(&HOLDING)
    }

    /// The page was loaded again while the bot was at work, and the rest never came.
    fn was_cut_by_reload(&self) -> bool {
        self.reloads.interrupted_text.as_ref() == Some(&self.text.content)
    }

    /// The reply stops in mid-sentence, where its connection was cut.
    fn has_broken_off(&self, profile: &WidgetProfile) -> bool {
        self.delivery.is_connection_cut
            && !self.is_first
            && !profile.drops_connection
            && !ends_sentence(self.text.last_line())
    }

    pub fn conclude(
        &self,
        at: Millis,
        end: TurnEnd,
        wait: Wait,
        hand_over: HandOver,
        network: &NetworkLog,
        profile: &WidgetProfile,
    ) -> Turn {
        if let Some(traits) = self.classified.main_traits {
            tracing::debug!("The main line of the reply has {traits}");
        }
        let mut turn = Turn { reply: Reply { hand_over, ..self.reply() }, ..Turn::default() };
        turn.reply.failed_requests = network.failures();
        let is_over = matches!(end, TurnEnd::Finished(_) | TurnEnd::ChatLeft | TurnEnd::Lost);
        let is_lost = end == TurnEnd::Lost;
        match self.closing_reason(at, end, wait, &turn, network, profile) {
            Ok(reason) => {
                turn.reply.closed_by = reason;
                if self.is_error_notice(network, profile) {
                    turn.outcome = TurnOutcome::ErrorNotice;
                }
            }
            Err(blocker) if is_lost => turn = TurnOutcome::Lost(blocker).into(),
            Err(blocker) => {
                let is_timed_out = blocker.fault == Fault::Bot && !is_over && turn.reply.failed_requests.is_empty();
                turn.reply.duration_ms = if is_timed_out { at } else { 0 };
                turn.reply.closed_by = "it was given up".into();
                turn.outcome = if is_timed_out { TurnOutcome::TimedOut(blocker) } else { TurnOutcome::Failed(blocker) };
            }
        }
        turn
    }

    /// Why the reply counts as complete, or else why it does not.
    fn closing_reason(
        &self,
        at: Millis,
        end: TurnEnd,
        wait: Wait,
        turn: &Turn,
        network: &NetworkLog,
        profile: &WidgetProfile,
    ) -> Result<String, Blocker> {
        // A widget may rightly show nothing of what the server says about a blank message.
        let was_answered = wait != Wait::Briefly && network.has_prose();
        let is_at_work = |sign: &SignKind| matches!(sign, SignKind::MessageRequest | SignKind::TypingIndicator);
        let waited = at / 1000;
        let (fault, reason) = match end {
            TurnEnd::Lost => (Fault::Tester, "The chat left the page before its reply was complete.".into()),
            _ if self.was_cut_by_reload() => {
                (Fault::Tester, "The page was loaded anew in the middle of the reply.".into())
            }
            TurnEnd::Finished(_) | TurnEnd::ChatLeft if self.has_broken_off(profile) => {
                (Fault::Bot, "The reply broke off: its connection was cut.".into())
            }
            TurnEnd::Finished(reason) => return Ok(reason),
            TurnEnd::ChatLeft => return Ok("the chat left the page, with no sign of more to come".into()),
            _ if turn.has_handed_over() => return Ok("the bot handed over to a person".into()),
            _ if self.delivery.is_blank && !self.has_reply() => return Ok("the bot sent an empty message".into()),
            TurnEnd::Silent(_) if wait == Wait::Silence && !network.has_failed() => {
                return Ok(format!("nothing came for {waited} s"));
            }
            TurnEnd::DeadEnd | TurnEnd::Silent(_) if self.has_ended && !network.has_failed() => {
                (Fault::Tester, "The chat ended its session before it replied.".into())
            }
            TurnEnd::DeadEnd => {
                (Fault::Bot, format!("No reply: the request failed ({}).", turn.reply.failures().join("; ")))
            }
            TurnEnd::Unfinished(signs) => {
                (Fault::Bot, format!("The reply was not finished after {waited} s.{}", still_there(&signs)))
            }
            TurnEnd::Silent(signs) if was_answered && !signs.iter().any(is_at_work) => {
                let advice = "Name its element in `widget.selectors.reply`.";
                (Fault::Tester, format!("A reply came over the network, but was not found on the page. {advice}"))
            }
            TurnEnd::Silent(signs) => (Fault::Bot, format!("No reply came within {waited} s.{}", still_there(&signs))),
        };
        Err(Blocker::new(fault, reason))
    }
}

fn still_there(signs: &[SignKind]) -> String {
    let descriptions: Vec<_> = signs.iter().map(|sign| sign.description()).collect();
    if signs.is_empty() { String::new() } else { format!(" Still there: {}.", descriptions.join(", ")) }
}
