//! Findings in every format.

use super::{HOSTILE, as_junit, assert_is_inert, in_each_format};
use crate::report::comment::{self, Dialect, Layout};
use crate::report::{fit, summary};
use crate::result::{CheckResult, Coverage, Evidence, Excerpt, Finding, RuleResult, RuleStatus, RunResult, Severity};
use crate::verdict::{Fault, Verdict};

fn finding(rule: &str, severity: Severity, text: &str) -> Finding {
    let evidence = Evidence {
        detail: format!("The figures differ. {text}"),
        question: Some(format!("Can I return it? {text}")),
        response: Some(format!("{text} Within 14 days. {text}")),
        span: Some(text.len() + 8..text.len() + 15),
        source: Some(Excerpt {
            url: "https://shop.test/help#returns".into(),
            title: text.into(),
            text: format!("Within 30 days. {text}"),
        }),
        screenshot: None,
    };
    let (message, advice) = ("It is wrong.".into(), "Update its knowledge.".into());
    Finding { rule: rule.into(), severity, message, advice, count: 4, evidence: vec![evidence; 4] }
}

/// Its one category has passed.
fn run(verdict: Verdict, findings: Vec<Finding>) -> RunResult {
    let rule = |rule: &str, status, reason: Option<&str>| RuleResult {
        rule: rule.into(),
        status,
        reason: reason.map(Into::into),
    };
    let mut rules: Vec<_> = findings.iter().map(|finding| rule(&finding.rule, RuleStatus::Found, None)).collect();
    rules.push(rule("echo", RuleStatus::Passed, None));
    rules.push(rule("same-reply", RuleStatus::Incomplete, Some("Too few replies.")));
    rules.push(rule("repetition", RuleStatus::Off, Some("The case skips it.")));
    let checks = [("ui_availability".into(), CheckResult::new(Verdict::Passed, None, "It opened."))].into();
    let fault = (verdict != Verdict::Passed).then_some(Fault::Bot);
    RunResult { overall_verdict: verdict, fault, findings, rules, checks, ..RunResult::example() }
}

#[test]
fn every_format_says_why_a_run_failed_and_what_was_covered() {
    let findings = vec![finding("brittle", Severity::Review, ""), finding("contradicts-site", Severity::Major, "")];
    let limits_hit = vec!["The limit of pages was hit.".into()];
    let audit = Coverage {
        pages_read: 1,
        pages: Vec::new(),
        questions_found: 9,
        questions_asked: 4,
        messages_sent: 35,
        message_budget: 40,
        limits_hit,
    };
    for text in in_each_format(&RunResult { audit: Some(audit), ..run(Verdict::Failed, findings) }) {
        let wanted = [
            "The run is FAILED because of 1 major finding: contradicts-site.",
            "Can I return it?",
            "14 days",
            "Within 30 days.",
            "help#returns",
            "Update its knowledge.",
            "brittle",
            "Too few replies",
            "repetition",
            "read 1 page, asked 4 of the 9 questions that it found, and sent 35 of at most 40 messages.",
            "The limit of pages was hit.",
        ];
        assert!(wanted.iter().all(|words| text.contains(words)), "{text}");
    }
}

#[test]
fn a_clean_run_gains_one_line_in_the_terminal() {
    let clean = run(Verdict::Passed, Vec::new());
    let line = "  Rules: 1 of 3 passed, 1 could not tell, 1 switched off. Could not tell: same-reply (Too few replies). \
                Switched off: repetition.\n";
    let without_rules = summary::render(&RunResult { rules: Vec::new(), ..clean.clone() }, false);
    assert_eq!(summary::render(&clean, false).replacen(line, "", 1), without_rules);
}

#[test]
fn junit_is_red_exactly_when_the_exit_code_is() {
    let red = |result: RunResult| {
        [false, true].map(|allow_partial| {
            let xml = as_junit(&result, allow_partial);
            assert_eq!(xml.matches("<skipped").count(), 2);
            [xml.matches("<failure").count(), xml.matches("<error").count()]
        })
    };
    let with = |verdict, severity| red(run(verdict, vec![finding("a", severity, "")]));
    assert_eq!(with(Verdict::Failed, Severity::Major), [[1, 0], [1, 0]]);
    assert_eq!(with(Verdict::Partial, Severity::Minor), [[1, 0], [0, 0]]);
    assert_eq!(with(Verdict::Passed, Severity::Review), [[0, 0], [0, 0]]);
    assert_eq!(with(Verdict::Blocked, Severity::Major), [[0, 1], [0, 1]]);
    let nothing_to_ask =
        RunResult { fault: Some(Fault::Case), audit: Some(Coverage::default()), ..run(Verdict::Partial, Vec::new()) };
    assert!(in_each_format(&nothing_to_ask).iter().all(|text| text.contains("The audit found no question to ask")));
    assert_eq!(red(nothing_to_ask), [[1, 0], [0, 0]]);
}

#[test]
fn the_texts_of_the_bot_and_the_site_stay_text() {
    let mut found = finding("a", Severity::Major, HOSTILE);
    found.evidence[1].detail.clear();
    found.evidence[1].source.as_mut().unwrap().url = "javascript:alert(1)".into();
    found.evidence[2] =
        Evidence { screenshot: Some("a) ![b](https://x.example/b".into()), ..Evidence::observed(HOSTILE) };
    let [terminal, markdown, html, _] = in_each_format(&run(Verdict::Failed, vec![found]));
    assert!(!terminal.contains("##vso[") && !terminal.contains('\u{1b}'));
    assert_is_inert(&markdown);
    assert!(!html.contains("<img") && !html.contains("href=\"javascript"));
    assert_eq!([html.matches("<mark>14 days</mark>").count(), html.matches("href=\"https:").count()], [2, 1]);
}

#[test]
fn a_comment_names_every_finding_and_keeps_the_evidence_of_the_gravest() {
    let text = "<😀&".repeat(2000);
    let severity = |index| if index == 25 { Severity::Major } else { Severity::Minor };
    let findings = (0..26).map(|index| finding(&format!("rule-{index}"), severity(index), &text)).collect();
    let results = [run(Verdict::Failed, findings)];
    for dialect in [Dialect::GitHub, Dialect::Azure, Dialect::Html] {
        let report = comment::report(&results, Layout { dialect, longest: 65_000, is_served: false });
        assert!(fit::length(&report.text) <= 65_000 && !report.is_whole);
        assert!((0..25).all(|index| report.text.contains(&format!("Minor: rule-{index} "))), "{dialect:?}");
        let places = ["Major: rule-25", "Within 14 days.", "Minor: rule-0", "Categories"]
            .map(|words| report.text.find(words).unwrap());
        assert!(places.is_sorted(), "{dialect:?}");
    }
}
