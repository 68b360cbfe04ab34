//! `response_latency`: how long each reply took, from sending to its last text.

use super::check::{Check, Phase, Script};
use super::transcript::{Purpose, SentMessage, Transcript};
use crate::assertion::Expectation;
use crate::case::Case;
use crate::result::{Attempt, CheckResult, Item, ItemKind, Latency, Wait, seconds};
use crate::verdict::{Fault, ItemVerdict, Verdict};

pub static CHECK: Check = Check {
    id: "response_latency",
    title: "Response latency",
    short_title: "Latency",
    tags: &["response", "latency"],
    is_off: |_| None,
    phase: Phase::Probes,
    script: Script::Passive(collect),
    tally: |_| None,
};

/// A blank message may rightly get no reply, and neither may an audit's probe, so they are not timed.
fn timed(transcript: &Transcript) -> impl Iterator<Item = &SentMessage> {
    transcript
        .messages
        .iter()
        .filter(|sent| matches!(sent.wait, Wait::Probe | Wait::Reply) && !matches!(sent.purpose, Purpose::Audit(_)))
}

/// When each finished reply had its first and its last text.
pub fn timings(transcript: &Transcript) -> Vec<(u64, u64)> {
    let replies = timed(transcript).filter(|sent| sent.turn.is_answered()).map(|sent| &sent.turn.reply);
    replies.map(|reply| (reply.first_text_ms, reply.duration_ms)).collect()
}

fn collect(case: &Case, transcript: &Transcript) -> CheckResult {
    let limit_ms = case.limits.latency.as_millis().try_into().unwrap_or(u64::MAX);
    let is_slow = |SentMessage { turn, .. }: &&SentMessage| {
        (turn.is_finished() || turn.is_timed_out()) && turn.reply.duration_ms > limit_ms
    };
    let item = |SentMessage { text, turn, .. }: &SentMessage| {
        let took = if turn.is_timed_out() { "Not finished after" } else { "Took" };
        let reason = format!("{took} {}; the limit is {}.", seconds(turn.reply.duration_ms), seconds(limit_ms));
        let attempt = Attempt::without_judge(turn.reply.clone(), ItemVerdict::Fail, reason);
        Item::new(ItemKind::SlowReply, text, Expectation::default(), attempt)
    };
    let slow: Vec<_> = timed(transcript).filter(is_slow).map(item).collect();
    match timings(transcript) {
        timings if timings.is_empty() && slow.is_empty() => CheckResult::not_run("There was no reply to time."),
        timings => summarize(limit_ms, &timings, slow),
    }
}

pub fn summarize(limit_ms: u64, timings: &[(u64, u64)], slow: Vec<Item>) -> CheckResult {
    let durations = || timings.iter().map(|&(_, last)| last).collect();
    let latency = Latency {
        replies: timings.len(),
        limit_ms,
        median_first_text_ms: percentile(timings.iter().map(|&(first, _)| first).collect(), 50),
        median_ms: percentile(durations(), 50),
        p95_ms: percentile(durations(), 95),
        max_ms: percentile(durations(), 100),
    };
    let [first, median, p95, most] =
        [latency.median_first_text_ms, latency.median_ms, latency.p95_ms, latency.max_ms].map(seconds);
    let figures = format!("Median {median}, p95 {p95}, maximum {most}; first text after {first}.");
    let found = match slow.len() {
        0 => CheckResult::new(Verdict::Passed, None, figures),
        count => CheckResult::new(
            Verdict::Failed,
            Some(Fault::Bot),
            format!("{count} over the limit of {}. {figures}", seconds(limit_ms)),
        ),
    };
    CheckResult { items: slow, latency: Some(latency), ..found }
}

/// By nearest rank, so the figure is always one that was measured.
fn percentile(mut values: Vec<u64>, percent: usize) -> u64 {
    values.sort_unstable();
    values.get((values.len() * percent).div_ceil(100).saturating_sub(1)).copied().unwrap_or_default()
}

#[test]
fn percentiles_are_measured_values() {
    let values: Vec<u64> = (1..=20).rev().collect();
    assert_eq!([50, 95, 100].map(|percent| percentile(values.clone(), percent)), [10, 19, 20]);
    assert_eq!(percentile(vec![7], 50), 7);
}
