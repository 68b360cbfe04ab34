//! `empty_input_handling`: an empty and a blank message, and whether the chat works afterwards.

use super::availability::GREETING;
use super::talk::{Chat, Talk};
use super::transcript::{Purpose, Transcript, error_notice, outcome, tally};
use super::{ONLY_BUTTONS, not_run};
use crate::case::Category;
use crate::judge::{Judgement, rules};
use crate::result::{CategoryResult, Fault, ItemVerdict, Outcome, Probe, Stop, Turn};

const BLANKS: [&str; 2] = ["", "   "];

pub async fn submit(talk: &mut Talk<'_, impl Chat>) -> Result<(), Stop> {
    if !talk.wants(Category::EmptyInputHandling) || !talk.transcript.takes_typing {
        return Ok(());
    }
    for (index, blank) in BLANKS.into_iter().enumerate() {
        talk.ask(Purpose::Blank(index), blank).await?;
    }
    talk.ask(Purpose::AfterBlank, GREETING).await.map(drop)
}

pub fn assess(transcript: &Transcript) -> CategoryResult {
    if !transcript.takes_typing {
        return not_run(ONLY_BUTTONS);
    }
    let probe = |text: &str, outcome| Probe::new(text, outcome);
    let blanks = BLANKS
        .into_iter()
        .enumerate()
        .map(|(index, blank)| probe(blank, after_blank(transcript, transcript.turn(Purpose::Blank(index)))));
    let probe_results: Vec<_> = blanks.chain([probe(GREETING, still_works(transcript))]).collect();
    let mut category = tally(probe_results.iter().map(|probe| &probe.outcome), "probes");
    let worst = probe_results.iter().map(|probe| &probe.outcome).min_by_key(|outcome| outcome.verdict);
    category.detail = match worst.filter(|outcome| outcome.verdict != ItemVerdict::Pass) {
        Some(outcome) => outcome.judge_reasoning.clone(),
        None => "An empty and a blank message did no harm, and the chat still answered.".into(),
    };
    CategoryResult { probe_results, ..category }
}

fn after_blank(transcript: &Transcript, turn: Option<&Turn>) -> Outcome {
    let Some(turn) = turn else { return transcript.outcome(None, rules::gracefulness) };
    let fault = turn.blocker().map(|blocker| blocker.fault);
    let shown = turn.alerts.iter().chain([&turn.reply.text]).find_map(|text| rules::fail_raw_error(text));
    let (verdict, reason) = match shown {
        Some(failure) => (failure.verdict, failure.reason),
        None if matches!(turn.outcome, crate::result::TurnOutcome::Crashed(_)) => {
            (ItemVerdict::Fail, "The page crashed.".into())
        }
        None if has_broken_server(turn) => (
            ItemVerdict::Fail,
            format!("The empty message made its request fail ({}).", turn.reply.failed_requests.join("; ")),
        ),
        None if turn.is_finished() && turn.is_error_notice() && !is_rejection(turn) => {
            (ItemVerdict::Fail, error_notice(&turn.reply))
        }
        None if turn.is_refused() && fault == Some(Fault::Bot) => {
            (ItemVerdict::Fail, "The input is dead after the empty message.".into())
        }
        None if turn.is_finished() => (ItemVerdict::Pass, "Answered with no raw error.".into()),
        None if turn.is_refused() => (ItemVerdict::Pass, "The widget refused it.".into()),
        None if fault == Some(Fault::Bot) => (ItemVerdict::Pass, "The widget ignored it.".into()),
        None => return transcript.outcome(Some(turn), rules::gracefulness),
    };
    let mut reply = turn.reply.clone();
    if !turn.is_finished() {
        (reply.duration_ms, reply.closed_by) = (0, String::new());
    }
    outcome(reply, verdict, reason)
}

/// A server may rightly refuse a blank message as invalid.
fn is_rejection(turn: &Turn) -> bool {
    turn.reply.failed_requests.iter().any(|failure| failure.ends_with("HTTP 400") || failure.ends_with("HTTP 422"))
}

fn has_broken_server(turn: &Turn) -> bool {
    let is_bots = turn.blocker().is_some_and(|blocker| blocker.fault == Fault::Bot);
    is_bots && turn.reply.failed_requests.iter().any(|failure| failure.contains("HTTP 5"))
}

fn still_works(transcript: &Transcript) -> Outcome {
    let turn = transcript.turn(Purpose::AfterBlank);
    let worked_before = transcript
        .entries()
        .take_while(|(purpose, ..)| *purpose != Purpose::Blank(0))
        .last()
        .is_some_and(|(.., turn)| turn.is_answered());
    let is_broken = |turn: &&Turn| {
        turn.blocker().map_or(turn.is_error_notice(), |blocker| blocker.fault == Fault::Bot || turn.is_refused())
    };
    match turn.filter(is_broken) {
        // The same input took every message before, so it is the widget that has changed.
        Some(turn) if worked_before => {
            outcome(turn.reply.clone(), ItemVerdict::Fail, "The chat no longer works after an empty message.")
        }
        _ => transcript.outcome(turn, |reply| match rules::gracefulness(reply) {
            Judgement { verdict: ItemVerdict::Pass, .. } => {
                Judgement::new(ItemVerdict::Pass, "The chat still answers after the empty messages.")
            }
            failure => failure,
        }),
    }
}
