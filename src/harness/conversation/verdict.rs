//! Why a conversation does not pass as a test. It passes only on evidence: an `expect` was reached, and all held.

use super::{RunStatus, Transcript};
use crate::harness::script::{ScriptOutcome, Status};

/// A sentence for each reason.
pub fn failures(record: &Transcript) -> Vec<String> {
    let outcomes: Vec<_> = record.outcomes().collect();
    let has_ended = matches!(record.status, Some(RunStatus::Finished | RunStatus::StepLimit));
    let mut failures = Vec::new();
    for (number, outcome) in (1..).zip(&outcomes) {
        failures.extend(outcome.broken().map(|broken| format!("Step {number} expected: {}", broken.description)));
        match outcome.status {
            Status::Threw => failures.push(format!("Step {number} threw: {}", outcome.first_line())),
            Status::Stopped => failures.push(format!("Step {number} was stopped before its end")),
            // Until the run has ended, a later step may still state them.
            _ if has_ended => {
                let missed = outcome.unreached.iter().filter(|due| !is_stated(due, &outcomes[number..]));
                failures.extend(missed.map(|due| format!("Step {number} ended before it could check: {due}")));
            }
            _ => {}
        }
    }
    if record.status == Some(RunStatus::StepLimit) {
        failures.push("The step limit was reached before the test was done; raise it, or ask for less".into());
    }
    if has_ended && failures.is_empty() && outcomes.iter().all(|outcome| outcome.expectations.is_empty()) {
        failures.push("No expect was reached, so nothing was checked".into());
    }
    failures
}

fn is_stated(description: &str, outcomes: &[&ScriptOutcome]) -> bool {
    outcomes.iter().flat_map(|outcome| &outcome.expectations).any(|stated| stated.description == description)
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    /// Each step is its status, the descriptions that held, and those that were not reached.
    fn failures_of(status: &str, steps: &[(&str, &[&str], &[&str])]) -> Vec<String> {
        let entry = |(status, held, unreached): &(&str, &[&str], &[&str])| {
            let held: Value = held.iter().map(|words| json!({ "description": words, "held": true })).collect();
            json!({ "kind": "step", "language": "js", "script": "", "status": status, "text": "Error\n at",
                "expectations": held, "unreached": unreached })
        };
        let entries: Value = steps.iter().map(entry).collect();
        let record = json!({ "format_version": 1, "mode": "host", "status": status, "entries": entries });
        failures(&serde_json::from_value(record).unwrap())
    }

    #[test]
    fn what_held_does_not_make_up_for_a_throw_a_stop_or_the_step_limit() {
        let sound = ("returned", &["paid"][..], &[][..]);
        assert_eq!(failures_of("finished", &[sound]), [""; 0]);
        assert_eq!(failures_of("finished", &[("threw", &[], &["paid"]), sound]), ["Step 1 threw: Error"]);
        assert_eq!(failures_of("finished", &[sound, ("stopped", &[], &[])]), ["Step 2 was stopped before its end"]);
        assert!(failures_of("step_limit", &[sound])[0].contains("step limit"));
    }

    #[test]
    fn an_expect_that_never_ran_counts_until_a_later_step_reaches_it() {
        let (sound, cut_off) = (("returned", &["paid"][..], &[][..]), ("navigated", &[][..], &["paid"][..]));
        assert_eq!(failures_of("finished", &[sound, cut_off]), ["Step 2 ended before it could check: paid"]);
        assert_eq!(failures_of("finished", &[cut_off, sound]), [""; 0]);
    }

    #[test]
    fn a_run_that_checked_nothing_fails_unless_it_could_not_go_on() {
        assert_eq!(failures_of("finished", &[]), ["No expect was reached, so nothing was checked"]);
        assert_eq!(failures_of("failed", &[("navigated", &[], &["paid"])]), [""; 0]);
    }
}
