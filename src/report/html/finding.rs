//! The findings with their evidence, and what the rules and an audit have covered.

use super::{Run, Screenshots};
use crate::report::quote::{Quote, shortened};
use crate::report::{findings, title};
use crate::result::{Evidence, Excerpt, Finding};
use serde_json::{Value, json};

const LONGEST_QUOTE: usize = 900;

/// The anchor of a rule's finding in the report on this run.
pub fn anchor(run: &Run, rule: &str) -> String {
    format!("finding-{}-{}", run.number, crate::case::slug(rule))
}

pub fn template_data(run: &Run, finding: &Finding) -> Value {
    json!({
        "id": anchor(run, &finding.rule),
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "advice": finding.advice,
        "frequency": findings::frequency(finding),
        "evidence": findings::distinct_evidence(finding).map(|one| evidence(one, run.images)).collect::<Value>(),
    })
}

fn evidence(evidence: &Evidence, images: &Screenshots) -> Value {
    let question = |text: &str| if text.trim().is_empty() { title(text) } else { shortened(text, LONGEST_QUOTE / 3) };
    json!({
        "detail": evidence.detail,
        "question": evidence.question.as_deref().map(question),
        "reply": Quote::of(evidence, LONGEST_QUOTE),
        "source": evidence.source.as_ref().map(source),
        "picture": images.data_url(findings::picture(evidence)),
    })
}

fn source(source: &Excerpt) -> Value {
    json!({
        "title": (!source.title.trim().is_empty()).then(|| title(&source.title)),
        "text": shortened(&source.text, LONGEST_QUOTE),
        "place": source.url,
        "link": link(&source.url),
    })
}

/// Any other kind of address could run a script or open a local file.
fn link(address: &str) -> Option<String> {
    url::Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https")).map(String::from)
}

pub fn coverage(run: &Run) -> Value {
    let result = run.result;
    let mut rules: Vec<_> = result.rules.iter().collect();
    rules.sort_by_key(|rule| rule.status);
    let rows = rules.into_iter().map(|rule| {
        let finding = result.findings.iter().find(|finding| finding.rule == rule.rule);
        json!({
            "rule": rule.rule,
            "status": rule.status,
            "outcome": findings::status_words(rule.status),
            "reason": rule.reason,
            "finding": finding.map(|one| json!({ "id": anchor(run, &one.rule), "severity": one.severity, "message": one.message })),
        })
    });
    json!({
        "audit": result.audit.iter().flat_map(findings::coverage).collect::<Value>(),
        "pages": result.audit.iter().flat_map(|audit| &audit.pages).filter_map(|page| link(page)).collect::<Value>(),
        "tally": findings::rules_tally(&result.rules),
        "notes": findings::rule_notes(&result.rules),
        "rules": rows.collect::<Value>(),
    })
}
