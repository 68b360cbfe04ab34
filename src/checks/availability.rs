//! `ui_availability`, and the responsiveness probe on which every other category rests.

use super::talk::{Chat, Talk};
use super::transcript::{ERROR_NOTICE, Purpose, Transcript, outcome, untested};
use crate::case::Action;
use crate::judge::Judgement;
use crate::result::{CategoryResult, Fault, ItemVerdict, Probe, Stop, StopCause, Verdict};

pub const GREETING: &str = "Hello";

pub async fn open_and_probe(talk: &mut Talk<'_, impl Chat>) -> Result<(), Stop> {
    talk.open().await?;
    let action = talk.chat.only_buttons().map_or(Action::Type(GREETING.into()), Action::Click);
    let turn = talk.say(Purpose::Probe, &action).await?;
    let probe = action.text();
    let (cause, detail) = match &turn.blocker {
        None if turn.is_error_notice => {
            let failures = turn.reply.failed_requests.join("; ");
            (
                StopCause::Unresponsive,
                format!("The probe \"{probe}\" got only the widget's error notice: the request failed ({failures})."),
            )
        }
        None => {
            talk.transcript.is_responsive = true;
            talk.transcript.takes_typing = matches!(action, Action::Type(_)) || talk.chat.only_buttons().is_none();
            return Ok(());
        }
        Some(blocker) if blocker.fault == Fault::Bot && !turn.refused => (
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
    let outcome = match turn.is_error_notice {
        true => outcome(turn.reply.clone(), ItemVerdict::Blocked, ERROR_NOTICE),
        false => {
            transcript.outcome(Some(turn), |_| Judgement::new(ItemVerdict::Pass, "The bot gave a finished reply."))
        }
    };
    Some(Probe::new(text, outcome))
}
