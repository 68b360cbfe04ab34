//! What a run's policy has made of it, for the top of a report. Nothing is escaped yet.

use super::entry::{Entry, Gravity};
use super::title;
use crate::result::{CheckResult, PassRate, RunResult, percent};

/// A title, and for each of its messages the name and what is to be said of it.
pub type List = (&'static str, Vec<(String, String)>);

pub fn pass_rate(result: &RunResult) -> Option<PassRate> {
    result.checks.values().find_map(CheckResult::pass_rate)
}

pub fn pass_rate_sentence(rate: PassRate) -> String {
    let verb = if rate.is_reached() { "reaches" } else { "is below" };
    format!("The pass rate of {} {verb} the required {}.", percent(rate.reached), percent(rate.required))
}

pub fn critical_failures(entries: &[Entry]) -> List {
    let critical = entries.iter().filter(|entry| entry.gravity == Gravity::Critical);
    ("Critical failures", critical.map(|entry| (entry.name(), title(&entry.item.worst().reason))).collect())
}

pub fn known_failures(entries: &[Entry]) -> List {
    let known = entries.iter().filter(|entry| entry.gravity == Gravity::Known);
    let row = |entry: &Entry| Some((entry.name(), title(entry.item.policy.known_failure.as_ref()?)));
    ("Known failures", known.filter_map(row).collect())
}

pub fn overruled(entries: &[Entry]) -> List {
    let row = |entry: &Entry| {
        let attempt = entry.overruled()?;
        let (was, is) = (attempt.overruled.as_ref()?.was.label(), attempt.verdict.label());
        Some((entry.name(), format!("{was} → {is}. {}", title(attempt.reason.trim_start_matches("Overruled: ")))))
    };
    ("Overruled", entries.iter().filter_map(row).collect())
}

pub fn lists(entries: &[Entry]) -> [List; 3] {
    [critical_failures, known_failures, overruled].map(|list| list(entries))
}
