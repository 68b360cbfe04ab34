//! What every format says about a run's findings, its rules and an audit's coverage. Nothing here is escaped yet.

use super::{changed_tally, counted};
use crate::result::{Comparison, Coverage, Evidence, Finding, RuleResult, RuleStatus, RunResult, Severity, overall};
use crate::verdict::{Fault, Verdict};
use indexmap::{IndexMap, IndexSet};
use std::collections::HashSet;

const SEVERITIES: [Severity; 3] = [Severity::Major, Severity::Minor, Severity::Review];

/// The gravest first, even if a saved result has been edited.
pub fn sorted(result: &RunResult) -> Vec<&Finding> {
    let mut findings: Vec<_> = result.findings.iter().collect();
    findings.sort_by_key(|finding| finding.severity);
    findings
}

/// How many findings there are of each severity. None if no rule could tell, since a zero would then mislead.
pub fn counts(findings: &[Finding], rules: &[RuleResult]) -> Option<[usize; 3]> {
    let has_looked = !findings.is_empty() || rules.iter().any(|rule| rule.status == RuleStatus::Passed);
    has_looked.then(|| SEVERITIES.map(|wanted| findings.iter().filter(|one| one.severity == wanted).count()))
}

/// Such as "3 findings: 2 major, 1 for review". None if there is no finding.
pub fn tally(results: &[RunResult]) -> Option<String> {
    let all = || results.iter().flat_map(|result| &result.findings);
    let parts = SEVERITIES.iter().zip(["major", "minor", "for review"]).filter_map(|(severity, name)| {
        let count = all().filter(|finding| finding.severity == *severity).count();
        (count > 0).then(|| format!("{count} {name}"))
    });
    let parts: Vec<_> = parts.collect();
    (!parts.is_empty()).then(|| format!("{}: {}", counted(all().count(), "finding"), parts.join(", ")))
}

/// The tally, and the rules behind it.
pub fn overview(results: &[RunResult]) -> Option<String> {
    let rules: IndexSet<_> = results.iter().flat_map(sorted).map(|finding| &*finding.rule).collect();
    Some(format!("{} ({}).", tally(results)?, Vec::from_iter(rules).join(", ")))
}

/// What gives the run its verdict apart from the categories, all of which may have passed.
pub fn verdict_reason(result: &RunResult) -> Option<String> {
    let is_gate =
        result.overall_verdict == Verdict::Failed && result.comparison.as_ref().is_some_and(Comparison::fails);
    let changes = changed_tally(std::slice::from_ref(result)).filter(|_| is_gate);
    let also = if overall(result.stopped.as_ref(), result.checks.values(), &result.findings).0 == Verdict::Failed {
        "also "
    } else {
        ""
    };
    let changes = changes.map(|tally| format!("Under --fail-on-change, the run {also}fails because of {tally}."));
    reason_by_findings(result).into_iter().chain(changes).reduce(|first, next| format!("{first} {next}"))
}

pub fn reason_by_findings(result: &RunResult) -> Option<String> {
    let severity = match result.overall_verdict {
        Verdict::Failed => Severity::Major,
        Verdict::Partial if result.fault == Some(Fault::Case) && result.audit.is_some() => {
            return Some("The audit found no question to ask, so the bot's answers were not checked.".into());
        }
        Verdict::Partial => Severity::Minor,
        _ => return None,
    };
    let rules: Vec<_> = result.findings.iter().filter(|one| one.severity == severity).map(|one| &*one.rule).collect();
    let findings = counted(rules.len(), &format!("{} finding", severity.label()));
    let checks = result.checks.values().filter(|check| check.verdict == result.overall_verdict);
    let categories = match checks.count() {
        0 => String::new(),
        1 => "1 category and ".into(),
        count => format!("{count} categories and "),
    };
    let verdict = result.overall_verdict.label();
    (!rules.is_empty())
        .then(|| format!("The run is {verdict} because of {categories}{findings}: {}.", rules.join(", ")))
}

/// Such as "Rules: 8 of 10 passed, 1 could not tell." None for a result from before there were rules.
pub fn rules_tally(rules: &[RuleResult]) -> Option<String> {
    let count = |status| rules.iter().filter(|rule| rule.status == status).count();
    let others = [RuleStatus::Found, RuleStatus::Incomplete, RuleStatus::Off].into_iter();
    let others: String = others
        .filter(|status| count(*status) > 0)
        .map(|status| format!(", {} {}", count(status), status_words(status)))
        .collect();
    (!rules.is_empty()).then(|| format!("Rules: {} of {} passed{others}.", count(RuleStatus::Passed), rules.len()))
}

pub fn status_words(status: RuleStatus) -> &'static str {
    match status {
        RuleStatus::Found => "found something",
        RuleStatus::Passed => "passed",
        RuleStatus::Incomplete => "could not tell",
        RuleStatus::Off => "switched off",
    }
}

/// A sentence for the rules that share a reason why they could not tell, or were switched off wholly or in part.
pub fn rule_notes(rules: &[RuleResult]) -> Vec<String> {
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for rule in rules {
        let (opening, reason) = match (rule.status, rule.reason.as_deref()) {
            (RuleStatus::Incomplete, reason) => ("Could not tell", reason),
            (RuleStatus::Off, _) => ("Switched off", None),
            (_, Some(reason)) => ("Applied in part", Some(reason)),
            (_, None) => continue,
        };
        groups.entry((opening, reason)).or_default().push(&*rule.rule);
    }
    let note = |((opening, reason), rules): ((&str, Option<&str>), Vec<&str>)| {
        let reason = reason.map(|reason| format!(" ({})", reason.trim_end_matches('.'))).unwrap_or_default();
        format!("{opening}: {}{reason}.", rules.join(", "))
    };
    groups.into_iter().map(note).collect()
}

/// A sentence on what the audit did, and one for each limit that it hit.
pub fn coverage(audit: &Coverage) -> Vec<String> {
    let done = format!(
        "The audit read {}, asked {} of the {} that it found, and sent {} of at most {}.",
        counted(audit.pages_read, "page"),
        audit.questions_asked,
        counted(audit.questions_found, "question"),
        audit.messages_sent,
        counted(audit.message_budget, "message"),
    );
    [done].into_iter().chain(audit.limits_hit.iter().cloned()).collect()
}

/// None if it was seen only once.
pub fn frequency(finding: &Finding) -> Option<String> {
    (finding.count > 1).then(|| format!("seen {} times", finding.count))
}

/// The evidence, without the pieces that only repeat an earlier one.
pub fn distinct_evidence(finding: &Finding) -> impl Iterator<Item = &Evidence> {
    let mut seen = HashSet::new();
    finding.evidence.iter().filter(move |one| seen.insert((&one.question, &one.response, &one.detail)))
}

/// The screenshot, unless a marked reply or a passage shows the defect better.
pub fn picture(evidence: &Evidence) -> Option<&str> {
    let is_told_in_words = evidence.response.is_some() && (evidence.span.is_some() || evidence.source.is_some());
    evidence.screenshot.as_deref().filter(|_| !is_told_in_words)
}
