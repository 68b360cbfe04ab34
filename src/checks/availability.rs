//! `ui_availability`: the chat opens and answers a greeting. Every other check rests on that.

use super::check::{Check, Phase, Script};
use super::conversation::Conversation;
use super::run::SKIPPED;
use super::transcript::{Purpose, SentMessage, Transcript, decided_by_check, error_notice, untested};
use super::{flow, goals};
use crate::assertion::Expectation;
use crate::case::{Action, Case};
use crate::language;
use crate::result::{Attempt, CheckResult, Item, ItemKind, Stop, StopCause, TurnOutcome, Wait};
use crate::verdict::{Fault, ItemVerdict, Verdict};

pub static CHECK: Check = Check {
    id: "ui_availability",
    title: "UI availability",
    short_title: "UI",
    tags: &["availability"],
    is_off: |_| None,
    phase: Phase::Probes,
    // Each worker sends the greeting before anything else, even if this check is skipped.
    script: Script::Passive(collect),
    tally: |_| None,
};

pub async fn open_and_greet(conversation: &mut Conversation<'_>) -> Result<(), Stop> {
    conversation.open().await?;
    if conversation.transcript.lang.is_none() {
        let chosen = conversation.case.locale.as_deref().and_then(language::of_tag);
        conversation.transcript.lang =
            Some(if let Some(lang) = chosen { lang } else { conversation.chat.language().await });
    }
    let action = match conversation.chat.has_only_buttons().then(|| conversation.chat.harmless_button()) {
        None => Action::Type(conversation.transcript.language().probes.greeting.clone()),
        Some(Some(label)) => Action::Click(label),
        // The flow says what may be pressed, and its first step shows as well whether the bot answers.
        Some(None) if [&flow::CHECK, &goals::CHECK].iter().any(|check| check.runs_in(conversation.case)) => {
            conversation.transcript.is_responsive = true;
            return Ok(());
        }
        Some(None) => {
            let detail = "The bot takes no typing, and none of its buttons is plainly harmless, so none was pressed. Name those to press as `click` steps in `conversation_flow`.";
            return Err(Stop::new(StopCause::Unconfirmed, detail));
        }
    };
    let turn = conversation.send(Purpose::Greeting, &action, Wait::Probe).await?;
    let probe = action.text();
    let (cause, detail) = match turn.blocker() {
        None if turn.is_error_notice() => {
            (StopCause::Unresponsive, format!("The probe \"{probe}\" got no reply. {}", error_notice(&turn.reply)))
        }
        None => {
            conversation.transcript.is_responsive = true;
            conversation.transcript.takes_typing =
                matches!(action, Action::Type(_)) || !conversation.chat.has_only_buttons();
            return Ok(());
        }
        Some(blocker) => match blocker.fault {
            Fault::Bot if turn.is_refused() => (StopCause::Unavailable, blocker.reason.clone()),
            Fault::Bot => (
                StopCause::Unresponsive,
                format!("The probe \"{probe}\" got no finished reply, so nothing else was tested. {}", blocker.reason),
            ),
            Fault::Case => (StopCause::Case, blocker.reason.clone()),
            Fault::Tester | Fault::Judge => (StopCause::Unreadable, blocker.reason.clone()),
        },
    };
    Err(Stop::new(cause, detail))
}

fn collect(case: &Case, transcript: &Transcript) -> CheckResult {
    let found = match transcript.stop_before_greeting() {
        Some(stop) if stop.cause == StopCause::Unavailable => {
            CheckResult::new(Verdict::Failed, Some(Fault::Bot), &stop.detail)
        }
        Some(stop) => untested(stop),
        None if CHECK.is_skipped_in(case) => CheckResult::not_run(SKIPPED),
        None => {
            let input = if transcript.takes_typing { "its input took text" } else { "its buttons were live" };
            CheckResult::new(Verdict::Passed, None, format!("The page loaded, the chat opened and {input}."))
        }
    };
    found.with_items(transcript.find(Purpose::Greeting).map(|SentMessage { text, turn, .. }| {
        let attempt = match turn.outcome {
            TurnOutcome::Answered => decided_by_check(turn, ItemVerdict::Pass, "The bot gave a finished reply."),
            TurnOutcome::ErrorNotice => Attempt::blocked(turn.reply.clone(), Fault::Bot, error_notice(&turn.reply)),
            _ => transcript.attempt(Some(turn)),
        };
        Item::new(ItemKind::Greeting, text, Expectation::default(), attempt)
    }))
}
