//! JUnit XML for CI: a suite for each case, and a test for each message, each category that has none, and each rule.

use super::quote::Quote;
use super::{Format, findings, not_sent_now, title, whose_fault};
use crate::checks;
use crate::result::{Evidence, Item, RuleResult, RuleStatus, RunResult, Severity};
use crate::verdict::{Fault, Verdict};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use regex::Regex;
use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::Duration;

const LONGEST_QUOTE: usize = 2000;

pub static FORMAT: Format = Format {
    flag: "--junit",
    help: "Write the result as JUnit XML, which CI systems can show",
    title: "JUnit",
    render: |input| Ok(report(input.results, input.allow_partial).to_string()?),
};

fn report(results: &[RunResult], allow_partial: bool) -> Report {
    let mut report = Report::new("chatbot-tester");
    report.add_test_suites(results.iter().map(|result| suite(result, allow_partial)));
    report
}

/// Without what XML cannot hold, and the lines that make some CI systems attach a file.
fn safe(text: &str) -> String {
    static UNFIT: LazyLock<Regex> = crate::pattern!(r"[\u{fffe}\u{ffff}]");
    UNFIT.replace_all(&super::for_terminal(text), "\u{fffd}").replace("[[ATTACHMENT|", "[[ ATTACHMENT|")
}

fn status(verdict: Verdict, fault: Option<Fault>, reason: &str, allow_partial: bool) -> TestCaseStatus {
    let mut status = match verdict {
        Verdict::Partial if allow_partial => TestCaseStatus::success(),
        Verdict::Passed => TestCaseStatus::success(),
        Verdict::NotRun => TestCaseStatus::skipped(),
        Verdict::Partial | Verdict::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Verdict::Blocked => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    let whose = fault.map(|fault| format!(" ({})", whose_fault(fault))).unwrap_or_default();
    status.set_message(safe(reason)).set_type(verdict.label()).set_description(safe(&format!("{reason}{whose}")));
    status
}

fn suite(result: &RunResult, allow_partial: bool) -> TestSuite {
    let mut suite = TestSuite::new(safe(&result.chatbot_name));
    suite.set_time(Duration::from_millis(result.duration_ms));
    suite.add_property(("url", &*safe(&result.chatbot_url))).add_property(("verdict", result.overall_verdict.label()));
    let changes = result.comparison.iter().flat_map(|comparison| comparison.lists());
    let changes = changes.flat_map(|(list, changes)| {
        changes.into_iter().map(move |(question, what)| format!("{list}: {} ({what})", title(question)))
    });
    let opening = result
        .resumption()
        .into_iter()
        .chain(result.comparison.iter().map(ToString::to_string))
        .chain(changes)
        .chain(result.stopped.iter().map(|stop| stop.detail.clone()))
        .chain(findings::verdict_reason(result))
        .chain(result.audit.iter().flat_map(findings::coverage));
    suite.set_system_out(safe(&opening.chain(result.notices()).collect::<Vec<_>>().join("\n")));
    if let Some(comparison) = &result.comparison {
        suite.add_property(("baseline", &*safe(&comparison.to_string())));
    }
    for (id, found) in &result.checks {
        let items = &found.items;
        let is_told_by_items = items.iter().any(|item| Verdict::from(item.verdict()) == found.verdict);
        let whole = (!is_told_by_items).then(|| {
            TestCase::new(safe(checks::title(id)), status(found.verdict, found.fault, &found.detail, allow_partial))
        });
        // CI systems merge tests of one name.
        let mut counts = HashMap::new();
        let tests = items.iter().map(|item| {
            let count = *counts.entry(title(&item.message)).and_modify(|count| *count += 1).or_insert(1);
            test(
                item,
                result.sent_earlier(item),
                if count > 1 { format!("{} ({count})", title(&item.message)) } else { title(&item.message) },
                allow_partial,
            )
        });
        for mut test in whole.into_iter().chain(tests) {
            test.set_classname(safe(&format!("{}.{}", result.chatbot_name, id)));
            suite.add_test_case(test);
        }
    }
    for rule in &result.rules {
        let mut test = rule_test(rule, result, allow_partial);
        test.set_classname(safe(&format!("{}.findings", result.chatbot_name)));
        suite.add_test_case(test);
    }
    // The file must not be green when the exit code is not.
    if suite.failures + suite.errors == 0 {
        let stop = result.stopped.as_ref().map(|stop| stop.detail.clone());
        let reason = stop.or(findings::verdict_reason(result)).unwrap_or_default();
        let status = status(result.overall_verdict, result.fault, &reason, allow_partial);
        if matches!(status, TestCaseStatus::NonSuccess { .. }) {
            let mut test = TestCase::new("Overall verdict", status);
            test.set_classname(safe(&result.chatbot_name));
            suite.add_test_case(test);
        }
    }
    suite
}

fn rule_test(rule: &RuleResult, result: &RunResult, allow_partial: bool) -> TestCase {
    let Some(finding) = result.findings.iter().find(|finding| finding.rule == rule.rule) else {
        let verdict = if rule.status == RuleStatus::Passed { Verdict::Passed } else { Verdict::NotRun };
        let reason = rule.reason.as_deref().unwrap_or(findings::status_words(rule.status));
        return TestCase::new(safe(&rule.rule), status(verdict, None, reason, allow_partial));
    };
    let verdict = match finding.severity {
        // Such as a spent quota, which keeps the bot from being tested.
        Severity::Major | Severity::Minor if result.overall_verdict == Verdict::Blocked => Verdict::Blocked,
        Severity::Major => Verdict::Failed,
        Severity::Minor => Verdict::Partial,
        Severity::Review => Verdict::Passed,
    };
    let mut test = TestCase::new(safe(&rule.rule), status(verdict, None, &finding.message, allow_partial));
    let evidence: String = finding.evidence.iter().map(evidence_lines).collect();
    let (severity, message, advice) = (finding.severity.label(), &finding.message, &finding.advice);
    test.set_system_out(safe(&format!("Finding ({severity}): {message}\nWhat to do: {advice}\n{evidence}")));
    test
}

fn evidence_lines(evidence: &Evidence) -> String {
    let lines = [
        evidence.question.as_deref().map(|question| format!("Message: {}", title(question))),
        Quote::of(evidence, LONGEST_QUOTE).map(|quote| format!("Reply: {}", quote.text())),
        evidence.source.as_ref().map(|source| format!("Source: {}\n{}", source.text, source.url)),
        Some(format!("Seen: {}", evidence.detail)),
    ];
    format!("\n{}\n", lines.into_iter().flatten().collect::<Vec<_>>().join("\n"))
}

fn test(item: &Item, sent_earlier: Option<&str>, name: String, allow_partial: bool) -> TestCase {
    let worst = item.worst();
    let reason = item.repeat().map(|repeat| format!("{repeat}. ")).unwrap_or_default() + &worst.reason;
    let mut test = TestCase::new(safe(&name), status(worst.verdict.into(), worst.fault, &reason, allow_partial));
    let attempts = item.attempts().iter().map(|attempt| {
        let troubles: String = attempt
            .reply
            .failures()
            .into_iter()
            .chain(attempt.reply.console_errors.iter().map(String::as_str))
            .map(|line| format!("{line}\n"))
            .collect();
        format!("Reply: {}\n{}: {}\n{troubles}", attempt.reply.text, attempt.verdict.label(), attempt.reason)
    });
    let resumed = sent_earlier.map(|time| not_sent_now(time) + "\n").unwrap_or_default();
    test.set_system_out(safe(&format!("{resumed}Message: {}\n{}", item.message, attempts.collect::<String>())));
    test.set_time(Duration::from_millis(worst.reply.duration_ms));
    test
}
