//! The test of one message, or of all the messages of a goal.

use super::{names, safe, status};
use crate::report::changed_reply::{self, Change};
use crate::report::entry::{self, Entry, Gravity, labelled};
use crate::report::not_sent_now;
use crate::result::{Attempt, Comparison, RunResult};
use crate::verdict::{Fault, Verdict};
use quick_junit::TestCase;
use std::collections::HashMap;
use std::time::Duration;

/// Each message comes with its change, if its reply has one. A failure that does not fail the run is skipped.
pub fn test(
    unit: &[(Entry, Option<&Change>)],
    result: &RunResult,
    templates: &HashMap<&str, &str>,
    allow_partial: bool,
) -> Option<TestCase> {
    let (entry, _) = unit.iter().rev().min_by_key(|(entry, _)| entry.gravity)?;
    let (item, worst) = (entry.item, entry.item.worst());
    let reason = item.repeat().map(|repeat| format!("{repeat}. ")).unwrap_or_default() + &worst.reason;
    let is_gate = result.comparison.as_ref().is_some_and(Comparison::fails) && entry.gravity > Gravity::Blocked;
    let (verdict, fault, reason) = match (entry.gravity, unit.iter().find_map(|(_, change)| *change)) {
        (_, Some(change)) if is_gate => (Verdict::Failed, Some(Fault::Bot), change_lines(change)),
        (Gravity::Known, _) => {
            let known = item.policy.known_failure.as_deref().unwrap_or_default();
            (Verdict::NotRun, None, format!("Known failure: {known}"))
        }
        (Gravity::Forgiven, _) => (Verdict::NotRun, None, format!("It fell short, within the pass rate. {reason}")),
        _ => (item.counted_verdict().into(), worst.fault, reason),
    };
    let mut test =
        TestCase::new(safe(&names::of_entry(entry, templates)), status(verdict, fault, &reason, allow_partial));
    let id = item.policy.id.iter().map(|id| ("id", &**id));
    let tags = item.policy.tags.iter().map(|tag| ("tag", &**tag));
    let severity = item.is_from_case().then(|| ("severity", item.policy.severity.label()));
    for (name, value) in id.chain(tags).chain(severity) {
        test.add_property((name, &*safe(value)));
    }
    test.set_system_out(safe(&unit.iter().map(|(entry, change)| output(entry, *change, result)).collect::<String>()));
    let time = unit.iter().map(|(entry, _)| entry.item.worst().reply.duration_ms).fold(0, u64::saturating_add);
    test.set_time(Duration::from_millis(time));
    Some(test)
}

fn output(entry: &Entry, change: Option<&Change>, result: &RunResult) -> String {
    let item = entry.item;
    let opening = result.sent_earlier(item).map(not_sent_now).into_iter().chain(entry.conversation());
    let lines = opening.chain([format!("Message: {}", item.message)]).chain(labelled(entry.facts()));
    let lines = lines.chain(item.attempts().iter().flat_map(attempt_lines)).chain(change.map(change_lines));
    lines.map(|line| line + "\n").collect()
}

fn attempt_lines(attempt: &Attempt) -> Vec<String> {
    let reply = &attempt.reply;
    let judged = [format!("Reply: {}", reply.text), format!("{}: {}", attempt.verdict.label(), attempt.reason)];
    let troubles = reply.failures().into_iter().map(String::from).chain(reply.console_errors.iter().cloned());
    judged.into_iter().chain(labelled(entry::attempt_facts(attempt))).chain(troubles).collect()
}

fn change_lines(change: &Change) -> String {
    let [before, now] = changed_reply::as_text(changed_reply::sides(change.reply));
    format!("Changed since the baseline: {}.\nBefore: {before}\nNow: {now}", change.reply.summary())
}
