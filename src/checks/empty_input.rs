//! `empty_input_handling`: an empty and a blank message, and whether the chat works afterwards.

use super::check::{Check, ONLY_BUTTONS, Phase, Script};
use super::conversation::Conversation;
use super::tally::Summary;
use super::transcript::{Purpose, Transcript, decided_by_check, error_notice};
use crate::case::Case;
use crate::matching;
use crate::result::{Attempt, CheckResult, Item, Stop, Turn, TurnOutcome, Wait};
use crate::verdict::{Fault, ItemVerdict, Judgement, Verdict};

pub static CHECK: Check = Check {
    id: "empty_input_handling",
    title: "Empty input handling",
    short_title: "Empty input",
    tags: &["empty", "input"],
    is_off: |_| None,
    phase: Phase::Disruptive,
    script: Script::Custom { converse: |conversation| Box::pin(submit(conversation)), collect },
    tally,
};

const BLANKS: [&str; 2] = ["", "   "];
/// The number of the greeting that follows the blank messages.
const AFTER_BLANKS: usize = BLANKS.len();

async fn submit(conversation: &mut Conversation<'_>) -> Result<(), Stop> {
    if !conversation.transcript.takes_typing {
        return Ok(());
    }
    for (index, blank) in BLANKS.into_iter().enumerate() {
        conversation.ask_waiting(Purpose::Probe(&CHECK, index), blank, Wait::Briefly).await?;
    }
    let greeting = &conversation.transcript.language().probes.greeting;
    conversation.ask_waiting(Purpose::Probe(&CHECK, AFTER_BLANKS), greeting, Wait::Probe).await.map(drop)
}

fn collect(_: &Case, transcript: &Transcript) -> CheckResult {
    if !transcript.takes_typing {
        return CheckResult::not_run(ONLY_BUTTONS);
    }
    let blanks = BLANKS.into_iter().enumerate().map(|(index, blank)| {
        let turn = transcript.turn(Purpose::Probe(&CHECK, index));
        Item::probe(blank, turn.and_then(after_blank).unwrap_or_else(|| transcript.attempt(turn)))
    });
    CheckResult::of_items(blanks.chain([Item::probe(&transcript.language().probes.greeting, still_works(transcript))]))
}

fn tally(items: &mut [Item]) -> Option<Summary> {
    let mut summary = Summary::of_worst(items)?;
    if summary.verdict == Verdict::Passed {
        summary.detail = "An empty and a blank message did no harm, and the chat still answered.".into();
    }
    Some(summary)
}

/// None if the turn was blocked by something other than the bot.
fn after_blank(turn: &Turn) -> Option<Attempt> {
    let (is_bots, statuses) =
        (turn.is_blocked_by(Fault::Bot), turn.reply.failed_requests.iter().filter_map(|one| one.status));
    let has_server_error = is_bots && statuses.clone().any(|status| status >= 500);
    // A server may rightly refuse a blank message as invalid.
    let is_rejection = statuses.clone().any(|status| matches!(status, 400 | 422));
    let raw_error = turn.alerts.iter().chain([&turn.reply.text]).find_map(|text| matching::fail_raw_error(text));
    let (verdict, reason) = match (raw_error, &turn.outcome) {
        (Some(failure), _) => (failure.verdict, failure.reason),
        (_, TurnOutcome::Crashed(_)) => (ItemVerdict::Fail, "The page crashed.".into()),
        _ if has_server_error => (
            ItemVerdict::Fail,
            format!("The empty message made its request fail ({}).", turn.reply.failures().join("; ")),
        ),
        (_, TurnOutcome::ErrorNotice) if !is_rejection => (ItemVerdict::Fail, error_notice(&turn.reply)),
        (_, TurnOutcome::Answered | TurnOutcome::ErrorNotice) => {
            (ItemVerdict::Pass, "Answered with no raw error.".into())
        }
        (_, TurnOutcome::Refused(_)) if is_bots => {
            (ItemVerdict::Fail, "The input is dead after the empty message.".into())
        }
        (_, TurnOutcome::Refused(_)) => (ItemVerdict::Pass, "The widget refused it.".into()),
        _ if is_bots => (ItemVerdict::Pass, "The widget ignored it.".into()),
        _ => return None,
    };
    let mut reply = turn.reply.clone();
    if !turn.is_finished() {
        (reply.duration_ms, reply.closed_by) = (0, String::new());
    }
    Some(Attempt::without_judge(reply, verdict, reason))
}

fn still_works(transcript: &Transcript) -> Attempt {
    let before = transcript.messages.iter().take_while(|sent| sent.purpose != Purpose::Probe(&CHECK, 0)).last();
    let worked_before = before.is_some_and(|sent| sent.turn.is_answered());
    let is_broken = |turn: &Turn| turn.is_error_notice() || turn.is_refused() || turn.is_blocked_by(Fault::Bot);
    match transcript.turn(Purpose::Probe(&CHECK, AFTER_BLANKS)) {
        // The same input took every message before, so it is the widget that has changed.
        Some(turn) if is_broken(turn) && worked_before => Attempt::without_judge(
            turn.reply.clone(),
            ItemVerdict::Fail,
            "The chat no longer works after an empty message.",
        ),
        Some(turn) if turn.is_answered() => match matching::gracefulness(&turn.reply) {
            Judgement { verdict: ItemVerdict::Pass, .. } => {
                decided_by_check(turn, ItemVerdict::Pass, "The chat still answers after the empty messages.")
            }
            failure => decided_by_check(turn, failure.verdict, failure.reason),
        },
        turn => transcript.attempt(turn),
    }
}
