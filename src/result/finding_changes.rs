//! The findings that have come or gone since an earlier run.

use super::{Finding, RuleStatus, RunResult, Severity};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FindingChanges {
    /// Their rule passed in the baseline, or had a milder finding there.
    pub new: Vec<ChangedFinding>,
    /// Their rule passes now.
    pub gone: Vec<ChangedFinding>,
    /// The findings of one run that the other did not look for.
    pub not_compared: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChangedFinding {
    pub rule: String,
    pub severity: Severity,
}

impl FindingChanges {
    pub fn new(result: &RunResult, baseline: &RunResult) -> Self {
        let mut changes = Self::default();
        let changed = |finding: &Finding| ChangedFinding { rule: finding.rule.clone(), severity: finding.severity };
        for finding in &result.findings {
            match severity_in(baseline, finding) {
                Some(before) => changes.new.extend((finding.severity < before).then(|| changed(finding))),
                None if rules_out(baseline, finding, result) => changes.new.push(changed(finding)),
                None => changes.not_compared += 1,
            }
        }
        for finding in baseline.findings.iter().filter(|finding| severity_in(result, finding).is_none()) {
            if rules_out(result, finding, baseline) {
                changes.gone.push(changed(finding));
            } else {
                changes.not_compared += 1;
            }
        }
        changes
    }

    /// None if there is nothing to say.
    pub fn sentence(&self) -> Option<String> {
        let (new, gone, not_compared) = (self.new.len(), self.gone.len(), self.not_compared);
        (new + gone + not_compared > 0)
            .then(|| format!("Findings: {new} new, {gone} gone, {not_compared} not compared."))
    }
}

fn severity_in(run: &RunResult, finding: &Finding) -> Option<Severity> {
    run.findings.iter().find(|own| own.rule == finding.rule).map(|own| own.severity)
}

/// Whether `run` shows that it is free of a finding of `other`.
fn rules_out(run: &RunResult, finding: &Finding, other: &RunResult) -> bool {
    let has_passed = run.rules.iter().any(|rule| rule.rule == finding.rule && rule.status == RuleStatus::Passed);
    // A rule also passes when the message that provoked the finding is not sent.
    let has_sent_less = run.is_part() || run.stopped.is_some() || (run.audit.is_none() && other.audit.is_some());
    let has_sent = |message: &str| run.items().any(|item| item.message == message && item.worst().was_sent());
    has_passed && (!has_sent_less || finding.evidence.iter().any(|one| one.question.as_deref().is_none_or(has_sent)))
}

#[cfg(test)]
mod tests {
    use super::super::{Comparison, Coverage, Evidence, Item, RuleResult};
    use super::*;

    /// A run with the released sample's questions, in which the one rule came out so.
    fn run(status: RuleStatus, severity: Severity) -> RunResult {
        let mut run: RunResult =
            serde_json::from_str(include_str!("../../tests/data/released/result-v1.json")).unwrap();
        let evidence = vec![Evidence { question: Some("From the site?".into()), ..Evidence::default() }];
        let (rule, message, advice) = ("echo".to_owned(), String::new(), String::new());
        run.rules.push(RuleResult { rule: rule.clone(), status, reason: None });
        run.findings.extend((status == RuleStatus::Found).then_some(Finding {
            rule,
            severity,
            message,
            advice,
            count: 1,
            evidence,
        }));
        run
    }

    fn counts(result: &RunResult, baseline: &RunResult) -> [usize; 3] {
        let changes = FindingChanges::new(result, baseline);
        [changes.new.len(), changes.gone.len(), changes.not_compared]
    }

    #[test]
    fn a_finding_is_new_or_gone_only_against_a_rule_that_passed() {
        let [found, passed, unsure, off] =
            [RuleStatus::Found, RuleStatus::Passed, RuleStatus::Incomplete, RuleStatus::Off]
                .map(|status| run(status, Severity::Major));
        let (doubtful, released) = (run(RuleStatus::Found, Severity::Review), RunResult::example());
        assert_eq!([counts(&found, &passed), counts(&found, &doubtful)], [[1, 0, 0]; 2]);
        assert_eq!(counts(&passed, &found), [0, 1, 0]);
        assert_eq!([counts(&found, &found), counts(&doubtful, &found)], [[0; 3]; 2]);
        for blind in [unsure, off, released] {
            assert_eq!([counts(&found, &blind), counts(&blind, &found)], [[0, 0, 1]; 2]);
        }
    }

    #[test]
    fn a_plain_run_has_neither_lost_nor_mended_what_only_an_audit_asks() {
        let (plain, mut audit) = (run(RuleStatus::Passed, Severity::Major), run(RuleStatus::Found, Severity::Major));
        let reply = plain.questions().next().unwrap().worst().clone();
        let question = Item::new(super::super::ItemKind::Question, "From the site?", Default::default(), reply);
        audit.checks["functional_accuracy"].items.push(question);
        audit.audit = Some(Coverage::default());
        let audit = audit.rewritten(|_| ()).unwrap();
        assert_eq!([counts(&plain, &audit), counts(&audit, &plain)], [[0, 0, 1]; 2]);
        assert!(Comparison::new(&plain, &audit).gone.is_empty());
        assert_eq!(plain.case_messages(), audit.case_messages());
    }
}
