//! Why a conversation does not pass as a test. It passes only on evidence: an `expect` was reached, and all held.

use super::{RunStatus, Transcript};
use crate::harness::script::{ScriptOutcome, Status, Withdrawal};

/// So many bytes of an error's first line, or else two thirds of it, tell it from other errors.
const SUFFICIENT_QUOTE: usize = 50;

/// Something in a step that bears on the verdict.
pub struct Check {
    /// Counted from 1.
    pub step: usize,
    pub kind: CheckKind,
    /// The description of an `expect`, or the first line of an error.
    pub text: String,
    /// Why a later step took it back.
    pub withdrawn_because: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CheckKind {
    Held,
    Broken,
    Unreached,
    Threw,
    Uncaught,
    Stopped,
}

impl Check {
    /// None if it is no reason to fail.
    pub fn failure(&self) -> Option<String> {
        let Self { step, text, .. } = self;
        Some(match self.kind {
            _ if self.withdrawn_because.is_some() => return None,
            CheckKind::Held => return None,
            CheckKind::Broken => format!("Step {step} expected: {text}"),
            CheckKind::Unreached => format!("Step {step} ended before it could check: {text}"),
            CheckKind::Threw => format!("Step {step} threw: {text}"),
            CheckKind::Uncaught => format!("Step {step} met an error in the page: {text}"),
            CheckKind::Stopped => format!("Step {step} was stopped before its end"),
        })
    }

    pub fn is_expectation(&self) -> bool {
        matches!(self.kind, CheckKind::Held | CheckKind::Broken) && self.withdrawn_because.is_none()
    }
}

fn has_ended(record: &Transcript) -> bool {
    record.status.is_some_and(RunStatus::is_complete)
}

pub fn checks(record: &Transcript) -> Vec<Check> {
    let (outcomes, mut checks): (Vec<_>, _) = (record.outcomes().collect(), Vec::new());
    for (step, outcome) in (1..).zip(&outcomes) {
        let later = &outcomes[step..];
        let check = |kind, text: &str| {
            let is_error = matches!(kind, CheckKind::Threw | CheckKind::Uncaught);
            let is_meant = |one: &&Withdrawal| match kind {
                _ if is_error => is_quoted(text, &one.description),
                CheckKind::Stopped => false,
                _ => one.description == text,
            };
            // Of several steps that state the same words, a withdrawal means the last.
            let restated = later.iter().position(|outcome| !is_error && is_stated(text, &[outcome]));
            let mut withdrawals =
                later.iter().take(restated.map_or(usize::MAX, |at| at + 1)).flat_map(|outcome| &outcome.withdrawals);
            Check {
                step,
                kind,
                text: text.into(),
                withdrawn_because: withdrawals.find(is_meant).map(|one| one.reason.clone()),
            }
        };
        let kind_of = |held| if held { CheckKind::Held } else { CheckKind::Broken };
        checks.extend(outcome.expectations.iter().map(|one| check(kind_of(one.held), &one.description)));
        let ending = match outcome.status {
            Status::Threw => Some(check(CheckKind::Threw, outcome.first_line())),
            Status::Stopped => Some(check(CheckKind::Stopped, "")),
            _ => None,
        };
        // Until the run has ended, a later step may still state them. A step that fails for its end has said enough.
        let is_due = has_ended(record) && ending.as_ref().is_none_or(|ending| ending.failure().is_none());
        let missed = outcome.unreached.iter().filter(|due| is_due && !is_stated(due, later));
        checks.extend(ending.into_iter().chain(missed.map(|due| check(CheckKind::Unreached, due))));
        checks.extend(
            outcome.uncaught.iter().map(|error| check(CheckKind::Uncaught, error.lines().next().unwrap_or_default())),
        );
    }
    checks
}

/// A sentence for each reason.
pub fn failures(record: &Transcript) -> Vec<String> {
    let checks = checks(record);
    let mut failures: Vec<_> = checks.iter().filter_map(Check::failure).collect();
    if record.status == Some(RunStatus::StepLimit) {
        failures.push("The step limit was reached before the test was done; raise it, or ask for less".into());
    }
    if has_ended(record) && failures.is_empty() && !checks.iter().any(Check::is_expectation) {
        failures.push("No expect was reached, so nothing was checked".into());
    }
    failures
}

fn is_quoted(error: &str, quote: &str) -> bool {
    quote.len() >= SUFFICIENT_QUOTE.min(error.len() * 2 / 3) && error.contains(quote)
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
    fn a_withdrawal_takes_back_only_what_earlier_steps_stated_and_is_no_evidence() {
        let step = |held: Value, uncaught: Value, withdrawn: &[&str]| {
            let withdrawals: Value =
                withdrawn.iter().map(|words| json!({ "description": words, "reason": "a slip" })).collect();
            let expectations: Value =
                held.as_bool().map(|held| json!({ "description": "paid", "held": held })).into_iter().collect();
            json!({ "kind": "step", "language": "js", "script": "", "status": "returned", "text": "",
                "expectations": expectations, "uncaught": uncaught, "withdrawals": withdrawals })
        };
        let verdict = |entries: Value| {
            let record = json!({ "format_version": 1, "mode": "host", "status": "finished", "entries": entries });
            failures(&serde_json::from_value(record).unwrap()).join("; ")
        };
        let wrong = step(json!(false), json!([]), &[]);
        assert_eq!(verdict(json!([wrong, step(json!(true), json!([]), &["paid"])])), "");
        assert_eq!(verdict(json!([wrong, step(json!(false), json!([]), &["paid"])])), "Step 2 expected: paid");
        assert!(verdict(json!([wrong, step(json!(null), json!([]), &["paid"])])).starts_with("No expect was reached"));
        assert_eq!(verdict(json!([wrong, wrong, step(json!(null), json!([]), &["paid"])])), "Step 1 expected: paid");
        let crashed = step(json!(true), json!(["Uncaught TypeError: x is null\n at a"]), &[]);
        let after = |words| verdict(json!([crashed, step(json!(null), json!([]), &[words])]));
        assert_eq!([after("Uncaught TypeError").is_empty(), after("TypeError: x is null").is_empty()], [false, true]);
    }

    #[test]
    fn a_run_that_checked_nothing_fails_unless_it_could_not_go_on() {
        assert_eq!(failures_of("finished", &[]), ["No expect was reached, so nothing was checked"]);
        assert_eq!(failures_of("failed", &[("navigated", &[], &["paid"])]), [""; 0]);
    }
}
