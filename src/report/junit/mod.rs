//! JUnit XML for CI: a suite for each case, and a test for each message, each goal, each category that has none, and each rule.

mod messages;
mod names;

use super::quote::Quote;
use super::{Format, changed_reply, entry, findings, left_out, policy, title, whose_fault};
use crate::checks;
use crate::result::{CheckResult, Evidence, RuleResult, RuleStatus, RunResult, Severity};
use crate::verdict::{Fault, Verdict};
use names::Names;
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
    let mut names = Names::default();
    report.add_test_suites(results.iter().map(|result| suite(result, allow_partial, &mut names)));
    report
}

/// Without what XML cannot hold, and the lines that make some CI systems attach a file.
pub fn safe(text: &str) -> String {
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

fn suite(result: &RunResult, allow_partial: bool, names: &mut Names) -> TestSuite {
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
        .chain(left_out::all(result))
        .chain(result.comparison.iter().map(ToString::to_string))
        .chain(changes)
        .chain(result.stopped.iter().map(|stop| stop.detail.clone()))
        .chain(findings::verdict_reason(result))
        .chain(result.audit.iter().flat_map(findings::coverage));
    suite.set_system_out(safe(&opening.chain(result.notices()).collect::<Vec<_>>().join("\n")));
    if let Some(comparison) = &result.comparison {
        suite.add_property(("baseline", &*safe(&comparison.to_string())));
    }
    let mut add = |suite: &mut TestSuite, class: String, mut test: TestCase| {
        let class = safe(&class);
        test.name = names.unique(&class, test.name.as_str()).into();
        test.set_classname(class);
        suite.add_test_case(test);
    };
    let entries = entry::list(result);
    let (changes, templates) = (changed_reply::list(result, &entries), names::templates(result));
    let by_place: HashMap<_, _> = changes.iter().filter_map(|change| Some((change.place?, change))).collect();
    let placed: Vec<_> =
        entries.iter().enumerate().map(|(place, entry)| (*entry, by_place.get(&place).copied())).collect();
    for (id, found) in &result.checks {
        let own: Vec<_> = placed.iter().filter(|(entry, _)| entry.check == id).copied().collect();
        // A simulated user may take another way in each run, so its goal is the test.
        let units = own.chunk_by(|(one, _), (next, _)| one.is_goal() && one.item.flow() == next.item.flow());
        let tests = units.filter_map(|unit| messages::test(unit, result, &templates, allow_partial));
        for test in category_test(id, found, allow_partial).into_iter().chain(tests) {
            add(&mut suite, format!("{}.{id}", result.chatbot_name), test);
        }
    }
    for rule in &result.rules {
        add(&mut suite, format!("{}.findings", result.chatbot_name), rule_test(rule, result, allow_partial));
    }
    // The file must not be green when the exit code is not.
    if suite.failures + suite.errors == 0 {
        let stop = result.stopped.as_ref().map(|stop| stop.detail.clone());
        let reason = stop.or(findings::verdict_reason(result)).unwrap_or_default();
        let status = status(result.overall_verdict, result.fault, &reason, allow_partial);
        if matches!(status, TestCaseStatus::NonSuccess { .. }) {
            add(&mut suite, result.chatbot_name.clone(), TestCase::new("Overall verdict", status));
        }
    }
    suite
}

/// The pass rate if one is required, and else the category itself unless its messages explain its verdict.
fn category_test(id: &str, found: &CheckResult, allow_partial: bool) -> Option<TestCase> {
    let Some(rate) = found.pass_rate() else {
        let is_told = found.items.iter().any(|item| Verdict::from(item.counted_verdict()) == found.verdict);
        let status = status(found.verdict, found.fault, &found.detail, allow_partial);
        return (!is_told).then(|| TestCase::new(safe(checks::title(id)), status));
    };
    let verdict = match rate {
        _ if rate.is_reached() => Verdict::Passed,
        _ if rate.is_out_of_reach => Verdict::Failed,
        _ => Verdict::NotRun,
    };
    let sentence = policy::pass_rate_sentence(rate);
    let mut test = TestCase::new("Pass rate", status(verdict, None, &sentence, allow_partial));
    test.set_system_out(sentence);
    Some(test)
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
