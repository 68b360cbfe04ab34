//! JUnit XML for CI: a suite for each case, and a test for each message and for each category that has none.

use super::{Format, not_sent_now, title, whose_fault};
use crate::checks;
use crate::result::{Item, RunResult};
use crate::verdict::{Fault, Verdict};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use regex::Regex;
use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::Duration;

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
        .chain(result.stopped.iter().map(|stop| stop.detail.clone()));
    suite.set_system_out(safe(
        &opening.chain(result.judge_notes.clone()).chain(result.warnings.clone()).collect::<Vec<_>>().join("\n"),
    ));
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
    suite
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
