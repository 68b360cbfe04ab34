//! Turns results into text. One file for each format; none of them writes anything.

pub mod comment;
pub mod csv;
mod escape;
mod finding_block;
pub mod findings;
mod fit;
mod format;
pub mod html;
mod item_block;
pub mod json;
mod junit;
pub mod markdown;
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
    let findings = findings::tally(std::slice::from_ref(result)).map(|tally| format!(" ({tally})"));
    findings.unwrap_or_default() + if result.resumption().is_some() { " (resumed)" } else { "" }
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
