//! Works out the verdicts of the checks from their items, and that of the run from the checks.

use crate::case::Importance;
use crate::result::{self, CheckResult, Comparison, Item, PassRate, RunResult, percent};
use crate::verdict::{Fault, ItemVerdict, Verdict};

/// A check's verdict, and a line that explains it.
pub struct Summary {
    pub verdict: Verdict,
    pub fault: Option<Fault>,
    pub detail: String,
}

impl Summary {
    /// A check is as good as its worst item, whose reason explains it. None for no items.
    pub fn of_worst(items: &[Item]) -> Option<Self> {
        Self::of_worst_among(items.iter())
    }

    fn of_worst_among<'a>(items: impl Iterator<Item = &'a Item>) -> Option<Self> {
        let worst = items.min_by_key(|item| (item.counted_verdict(), item.worst().fault))?;
        let fault = worst.worst().fault.filter(|_| !worst.is_known_failure());
        Some(Self { verdict: worst.counted_verdict().into(), fault, detail: worst.worst().reason.clone() })
    }
}

/// The verdict of the worst item, with a line such as "3 of 4 probes passed, 1 failed."
pub fn count(items: &[Item], noun: &str) -> Option<Summary> {
    let count = |verdict| items.iter().filter(|item| item.verdict() == verdict && !item.is_known_failure()).count();
    let mut detail = format!("{} of {} {noun} passed", count(ItemVerdict::Pass), items.len());
    for (number, word) in [
        (count(ItemVerdict::Fail), "failed"),
        (count(ItemVerdict::Partial), "partial"),
        (count(ItemVerdict::Blocked), "blocked"),
        (count(ItemVerdict::NotRun), "not run"),
        (items.iter().filter(|item| item.is_known_failure()).count(), "known to fail"),
    ] {
        if number > 0 {
            detail += &format!(", {number} {word}");
        }
    }
    detail += ".";
    if let unstable @ 1.. = items.iter().filter(|item| item.is_unstable()).count() {
        detail += &format!(" Unstable: {unstable}.");
    }
    Some(Summary { detail, ..Summary::of_worst(items)? })
}

/// Forgives the bot's failures that are not critical, if enough of the other items pass. Known failures are left out.
fn with_pass_rate(summary: Summary, items: &[Item], required: f64) -> Summary {
    let rate = PassRate::new(items, required);
    let has_critical = items.iter().any(|item| item.is_failure() && item.policy.severity == Importance::Critical);
    let verb = if rate.is_reached() { "reaches" } else { "is below" };
    let ending = if rate.is_reached() && has_critical { ", but a critical question failed" } else { "" };
    let detail = format!(
        "{} The pass rate of {} {verb} the required {}{ending}.",
        summary.detail,
        percent(rate.reached),
        percent(required)
    );
    match Summary::of_worst_among(items.iter().filter(|item| !rate.forgives(item))) {
        _ if rate.is_out_of_reach => Summary { verdict: Verdict::Failed, fault: Some(Fault::Bot), detail },
        Some(rest) => Summary { detail, ..rest },
        None => Summary { verdict: Verdict::Passed, fault: None, detail },
    }
}

pub fn tally_check(id: &str, found: &mut CheckResult) {
    let summary = match super::find(id) {
        // A check never stays NOT_RUN with an item that fell short.
        Some(check) => (check.tally)(&mut found.items).or_else(|| {
            Summary::of_worst(&found.items).filter(|worst| found.verdict == Verdict::NotRun && worst.fault.is_some())
        }),
        None => Summary::of_worst(&found.items),
    };
    if let Some(mut summary) = summary {
        if let Some(required) = found.required_pass_rate {
            summary = with_pass_rate(summary, &found.items, required);
        }
        (found.verdict, found.fault, found.detail) = (summary.verdict, summary.fault, summary.detail);
    }
}

pub fn tally_run(result: &mut RunResult) {
    (result.overall_verdict, result.fault) =
        result::overall(result.stopped.as_ref(), result.checks.values(), &result.findings);
    if result.comparison.as_ref().is_some_and(Comparison::fails) && result.overall_verdict != Verdict::Blocked {
        (result.overall_verdict, result.fault) = (Verdict::Failed, Some(Fault::Bot));
    }
}

pub fn tally_all(result: &mut RunResult) {
    result.checks.iter_mut().for_each(|(id, found)| tally_check(id, found));
    tally_run(result);
}
