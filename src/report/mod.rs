//! Turns results into text. One file for each format; none of them writes anything.

mod change_block;
mod changed_reply;
pub mod comment;
pub mod csv;
mod dates;
mod entry;
mod escape;
mod finding_block;
pub mod findings;
mod fit;
mod format;
pub mod html;
mod item_block;
pub mod json;
pub mod junit;
mod left_out;
pub mod markdown;
mod policy;
mod quote;
pub mod summary;
#[cfg(test)]
mod tests;
pub mod trend;

pub use escape::for_terminal;
pub use format::{Format, ReportInput};

use crate::result::{Attempt, RunResult};
use crate::verdict::{Fault, ItemVerdict, Verdict};

/// The formats that a flag can ask for, in the order in which they are written.
pub static FORMATS: &[&Format] = &[&markdown::FORMAT, &json::FORMAT, &junit::FORMAT, &html::FORMAT];

/// Where the Markdown report is written when no comment holds all of it.
pub const FILE: &str = "chatbot-test-report.md";

/// A message as a title: on one line, and recognisable when it is blank.
pub fn title(message: &str) -> String {
    const LONGEST: usize = 110;
    let line = message.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.chars().count() {
        0 if message.is_empty() => "(an empty message)".into(),
        0 => "(a blank message)".into(),
        1..=LONGEST => line,
        _ => line.chars().take(LONGEST).chain(['…']).collect(),
    }
}

/// Cases with no name are told apart by their address.
fn label(result: &RunResult) -> String {
    if result.is_unnamed() { result.chatbot_url.clone() } else { result.chatbot_name.clone() }
}

/// Whether a report shows the reply unfolded.
fn starts_open(attempt: &Attempt) -> bool {
    !matches!(attempt.verdict, ItemVerdict::Pass | ItemVerdict::NotRun) && attempt.was_sent()
}

/// What a list of cases adds to a verdict.
fn remarks(result: &RunResult) -> String {
    let one = std::slice::from_ref(result);
    let resumed = result.resumption().map(|_| "resumed".to_owned());
    let remarks = findings::tally(one).into_iter().chain(changed_tally(one)).chain(resumed);
    remarks.map(|remark| format!(" ({remark})")).collect()
}

/// Such as "2 changed replies". None if there is none.
fn changed_tally(results: &[RunResult]) -> Option<String> {
    match results.iter().flat_map(|result| &result.comparison).map(|found| found.changed.len()).sum() {
        0_usize => None,
        1 => Some("1 changed reply".into()),
        count => Some(format!("{count} changed replies")),
    }
}

/// What a list of runs says beside the worst verdict of these cases.
pub fn digest(results: &[RunResult]) -> String {
    let mut verdicts: Vec<_> = results.iter().map(|result| result.overall_verdict).collect();
    verdicts.sort_by_key(|verdict| verdict.rank());
    let counts: Vec<_> =
        verdicts.chunk_by(PartialEq::eq).map(|same| format!("{} {}", same.len(), same[0].label())).collect();
    let cases = (results.len() > 1).then(|| format!("{} cases: {}.", results.len(), counts.join(", ")));
    let changed = changed_tally(results).map(|tally| tally + ".");
    cases.into_iter().chain(findings::overview(results)).chain(changed).collect::<Vec<_>>().join(" ")
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn not_sent_now(time: &str) -> String {
    format!("Resumed: not sent now. The reply is from {time}.")
}

fn saved_location(is_served: bool) -> String {
    if is_served { "on the server's page of runs".into() } else { format!("as `{FILE}` where the test ran") }
}

fn icon(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Passed => "✅",
        Verdict::Partial => "⚠️",
        Verdict::Failed => "❌",
        Verdict::Blocked => "⛔",
        Verdict::NotRun => "➖",
    }
}

fn badge(verdict: Verdict) -> String {
    format!("{} {}", icon(verdict), verdict.label())
}

fn whose_fault(fault: Fault) -> &'static str {
    match fault {
        Fault::Bot => "the cause is on the bot's side",
        Fault::Case => "the cause is in the case or its environment; this says nothing about the bot",
        Fault::Tester => "the tester could not do its job; this says nothing about the bot",
        Fault::Judge => "the judge could not do its job; this says nothing about the bot",
    }
}
