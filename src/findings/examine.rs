//! Applies the rules to a dialogue.

use super::{Detect, Dialogue, Outcome, RULES, Rule};
use crate::result::{Evidence, Finding, RuleResult, RuleStatus, Severity};

const MOST_EVIDENCE: usize = 10;

#[derive(Default)]
pub struct Examination {
    /// The gravest is first.
    pub findings: Vec<Finding>,
    pub rules: Vec<RuleResult>,
}

pub fn examine(dialogue: &Dialogue) -> Examination {
    let mut examination = Examination::default();
    for rule in RULES.iter().filter(|rule| rule.scope <= dialogue.scope) {
        let (status, reason) = match apply(rule, dialogue) {
            Outcome::Passed => (RuleStatus::Passed, None),
            Outcome::Incomplete(reason) => (RuleStatus::Incomplete, Some(reason)),
            Outcome::Found(evidence) => {
                examination.findings.push(finding(rule, rule.severity, evidence));
                (RuleStatus::Found, None)
            }
            Outcome::Doubtful(evidence) => {
                examination.findings.push(finding(rule, Severity::Review, evidence));
                (RuleStatus::Found, None)
            }
        };
        examination.rules.push(RuleResult { rule: rule.id.into(), status, reason });
    }
    examination.findings.sort_by_key(|finding| finding.severity);
    examination
}

fn apply(rule: &Rule, dialogue: &Dialogue) -> Outcome {
    match rule.detect {
        Detect::Reply(detect) => {
            let finished = dialogue.exchanges.iter().filter(|exchange| exchange.turn.is_finished());
            Outcome::of(finished.filter_map(|exchange| Some(exchange.evidence(detect(exchange)?))))
        }
        Detect::Dialogue(detect) => detect(dialogue),
        Detect::Observed => match dialogue.observed.iter().find(|(observed, _)| *observed == rule) {
            Some((_, outcome)) => outcome.clone(),
            None => Outcome::incomplete("The run did not get this far."),
        },
    }
}

fn finding(rule: &Rule, severity: Severity, mut evidence: Vec<Evidence>) -> Finding {
    let count = evidence.len();
    evidence.truncate(MOST_EVIDENCE);
    Finding {
        rule: rule.id.into(),
        severity,
        message: rule.message.into(),
        advice: rule.advice.into(),
        count,
        evidence,
    }
}
