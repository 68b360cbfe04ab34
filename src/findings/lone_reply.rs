//! Applies the rules to a reply that is part of no dialogue, such as a row of `judge`.

use super::{Detect, Exchange, RULES};
use crate::result::{Finding, Severity};
use crate::verdict::{ItemVerdict, Judgement};

/// The findings of every rule that needs only one reply, whatever its scope. The gravest is first.
pub fn examine_reply(exchange: &Exchange) -> Vec<Finding> {
    let found = RULES.iter().filter(|rule| !exchange.skipped.contains(&rule.id)).filter_map(|rule| {
        let Detect::Reply(detect) = rule.detect else { return None };
        let evidence = vec![exchange.evidence(detect(exchange)?)];
        let (message, advice) = (rule.message.into(), rule.advice.into());
        Some(Finding { rule: rule.id.into(), severity: rule.severity, message, advice, count: 1, evidence })
    });
    let mut findings: Vec<_> = found.collect();
    findings.sort_by_key(|finding| finding.severity);
    findings
}

/// The best verdict that a reply with these findings can get.
pub fn judgement_of_reply(findings: &[Finding]) -> Judgement {
    let counted: Vec<_> = findings.iter().filter(|finding| finding.severity != Severity::Review).collect();
    let verdict = match counted.iter().map(|finding| finding.severity).min() {
        None => return Judgement::new(ItemVerdict::Pass, "Shows no defect."),
        _ if counted.iter().any(|finding| finding.rule == "usage-limit") => ItemVerdict::Blocked,
        Some(Severity::Major) => ItemVerdict::Fail,
        Some(_) => ItemVerdict::Partial,
    };
    Judgement::new(verdict, counted.iter().map(|finding| &*finding.message).collect::<Vec<_>>().join(" "))
}
