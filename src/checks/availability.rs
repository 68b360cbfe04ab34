//! `ui_availability`, and the responsiveness probe on which every other category rests.

use super::talk::{Chat, Talk};
use super::transcript::{Purpose, Transcript, error_notice, outcome, untested};
use crate::case::{Action, Category};
use crate::judge::Judgement;
use crate::result::{CategoryResult, Fault, ItemVerdict, Probe, Stop, StopCause, Verdict};

pub const GREETING: &str = "Hello";

pub async fn open_and_probe(talk: &mut Talk<'_, impl Chat>) -> Result<(), Stop> {
    talk.open().await?;
    let action = match talk.chat.has_only_buttons().then(|| talk.chat.harmless_button()) {
        None => Action::Type(GREETING.into()),
        Some(Some(label)) => Action::Click(label),
        // The flow says what may be pressed, and its first step shows as well whether the bot answers.
        Some(None) if !talk.case.flow.is_empty() && talk.wants(Category::ConversationFlow) => {
            talk.transcript.is_responsive = true;
            return Ok(());
        }
        Some(None) => {
            let detail = "The bot takes no typing, and none of its buttons is plainly harmless, so none was pressed. Name those to press as `click` steps in `conversation_flow`.";
            return Err(Stop::new(StopCause::Unconfirmed, detail));
        }
    };
    let turn = talk.say(Purpose::Probe, &action).await?;
    let probe = action.text();
    let (cause, detail) = match turn.blocker() {
        None if turn.is_error_notice() => {
            (StopCause::Unresponsive, format!("The probe \"{probe}\" got no reply. {}", error_notice(&turn.reply)))
        }
        None => {
            talk.transcript.is_responsive = true;
            talk.transcript.takes_typing = matches!(action, Action::Type(_)) || !talk.chat.has_only_buttons();
            return Ok(());
        }
        Some(blocker) if blocker.fault == Fault::Bot && !turn.is_refused() => (
            StopCause::Unresponsive,
            format!("The probe \"{probe}\" got no finished reply, so nothing else was tested. {}", blocker.reason),
        ),
        Some(blocker) if blocker.fault == Fault::Bot => (StopCause::Unavailable, blocker.reason.clone()),
        Some(blocker) if blocker.fault == Fault::Case => (StopCause::Case, blocker.reason.clone()),
        Some(blocker) => (StopCause::Unreadable, blocker.reason.clone()),
    };
    Err(Stop::new(cause, detail))
}

pub fn assess(transcript: &Transcript) -> CategoryResult {
    let input = if transcript.takes_typing { "its input took text" } else { "its buttons were live" };
    CategoryResult::new(Verdict::Passed, None, format!("The page loaded, the chat opened and {input}."))
}

pub fn assess_failure(stop: &Stop) -> CategoryResult {
    match stop.cause {
        StopCause::Unavailable => CategoryResult::new(Verdict::Failed, Some(Fault::Bot), &stop.detail),
        _ => untested(stop),
    }
}

pub fn probe(transcript: &Transcript) -> Option<Probe> {
    let (_, text, turn) = transcript.entries().find(|(purpose, ..)| *purpose == Purpose::Probe)?;
    let outcome = match turn.is_error_notice() {
        true => outcome(turn.reply.clone(), ItemVerdict::Blocked, error_notice(&turn.reply)),
        false => {
            transcript.outcome(Some(turn), |_| Judgement::new(ItemVerdict::Pass, "The bot gave a finished reply."))
        }
    };
    Some(Probe::new(text, outcome))
}
