//! Works out the verdicts of the checks from their items, and that of the run from the checks.

use crate::result::{self, CheckResult, Item, RunResult};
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
        let worst = items.iter().map(Item::worst).min_by_key(|attempt| (attempt.verdict, attempt.fault))?;
        Some(Self { verdict: worst.verdict.into(), fault: worst.fault, detail: worst.reason.clone() })
    }
}

/// The verdict of the worst item, with a line such as "3 of 4 probes passed, 1 failed."
pub fn count(items: &[Item], noun: &str) -> Option<Summary> {
    let count = |verdict| items.iter().filter(|item| item.verdict() == verdict).count();
    let mut detail = format!("{} of {} {noun} passed", count(ItemVerdict::Pass), items.len());
    for (verdict, word) in [
        (ItemVerdict::Fail, "failed"),
        (ItemVerdict::Partial, "partial"),
        (ItemVerdict::Blocked, "blocked"),
        (ItemVerdict::NotRun, "not run"),
    ] {
        if count(verdict) > 0 {
            detail += &format!(", {} {word}", count(verdict));
        }
    }
    detail += ".";
    if let unstable @ 1.. = items.iter().filter(|item| item.is_unstable()).count() {
        detail += &format!(" Unstable: {unstable}.");
    }
    Some(Summary { detail, ..Summary::of_worst(items)? })
}

pub fn tally_check(id: &str, found: &mut CheckResult) {
    let summary = match super::find(id) {
        // A check never stays NOT_RUN with an item that fell short.
        Some(check) => (check.tally)(&mut found.items).or_else(|| {
            Summary::of_worst(&found.items).filter(|worst| found.verdict == Verdict::NotRun && worst.fault.is_some())
        }),
        None => Summary::of_worst(&found.items),
    };
    if let Some(summary) = summary {
        (found.verdict, found.fault, found.detail) = (summary.verdict, summary.fault, summary.detail);
    }
}

pub fn tally_run(result: &mut RunResult) {
    (result.overall_verdict, result.fault) =
        result::overall(result.stopped.as_ref(), result.checks.values(), &result.findings);
}
