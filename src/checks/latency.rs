//! `response_latency`: how long each reply took, from sending to its last text.

use super::transcript::{Purpose, Transcript, outcome};
use crate::case::Case;
use crate::result::{CategoryResult, Fault, ItemVerdict, Latency, Probe, Turn, Verdict, seconds};

fn turns(transcript: &Transcript) -> impl Iterator<Item = (Purpose, &str, &Turn)> {
    transcript.entries().filter(|(purpose, ..)| !matches!(purpose, Purpose::Blank(_)))
}

/// When each finished reply had its first and its last text.
pub fn timings(transcript: &Transcript) -> Vec<(u64, u64)> {
    let replies = turns(transcript).filter(|(.., turn)| turn.is_answered()).map(|(.., turn)| &turn.reply);
    replies.map(|reply| (reply.first_text_ms, reply.duration_ms)).collect()
}

pub fn assess(case: &Case, transcript: &Transcript) -> CategoryResult {
    let limit_ms = case.limits.latency.as_millis().try_into().unwrap_or(u64::MAX);
    let slow = turns(transcript)
        .filter(|(.., turn)| (turn.is_finished() || turn.is_timed_out()) && turn.reply.duration_ms > limit_ms);
    let probe_results: Vec<_> = slow
        .map(|(_, text, turn)| {
            let took = if turn.is_timed_out() { "Not finished after" } else { "Took" };
            let reason = format!("{took} {}; the limit is {}.", seconds(turn.reply.duration_ms), seconds(limit_ms));
            Probe::new(text, outcome(turn.reply.clone(), ItemVerdict::Fail, reason))
        })
        .collect();
    match timings(transcript) {
        timings if timings.is_empty() && probe_results.is_empty() => super::not_run("There was no reply to time."),
        timings => sum_up(limit_ms, &timings, probe_results),
    }
}

/// `probe_results` are the replies that were too slow.
pub fn sum_up(limit_ms: u64, timings: &[(u64, u64)], probe_results: Vec<Probe>) -> CategoryResult {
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
    let category = match probe_results.len() {
        0 => CategoryResult::new(Verdict::Passed, None, figures),
        slow => CategoryResult::new(
            Verdict::Failed,
            Some(Fault::Bot),
            format!("{slow} over the limit of {}. {figures}", seconds(limit_ms)),
        ),
    };
    CategoryResult { probe_results, latency: Some(latency), ..category }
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
