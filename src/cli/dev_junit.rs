//! JUnit XML for a conversation of `dev`: a test for each expectation, and one for each other reason to fail.

use crate::harness::conversation::{Check, CheckKind, RunStatus, Transcript, TranscriptEntry};
use crate::report::junit::safe;
use indexmap::IndexMap;
use quick_junit::{NonSuccessKind, Report, SerializeError, TestCase, TestCaseStatus, TestSuite};

pub fn report(record: &Transcript, name: &str) -> Result<String, SerializeError> {
    let failed = |kind, message: &str, detail: &str| {
        let mut status = TestCaseStatus::non_success(kind);
        status.set_message(safe(message)).set_description(safe(detail));
        status
    };
    let (checks, outcomes): (_, Vec<_>) = (record.checks(), record.outcomes().collect());
    let detail = |check: &Check| outcomes[check.step - 1].to_text();
    // A loop may state one expectation many times. A test keeps its name from run to run, so that CI can follow it.
    let mut tests = IndexMap::<String, TestCaseStatus>::new();
    for check in &checks {
        let name = match check.kind {
            CheckKind::Held | CheckKind::Broken | CheckKind::Unreached => {
                format!("Step {}: {}", check.step, check.text)
            }
            CheckKind::Threw | CheckKind::Stopped => format!("Step {} runs to its end", check.step),
            CheckKind::Uncaught => format!("Step {} causes no error in the page", check.step),
        };
        if let Some(failure) = check.failure() {
            tests.insert(name, failed(NonSuccessKind::Failure, &failure, &detail(check)));
        } else if let Some(reason) = &check.withdrawn_because {
            tests
                .entry(name)
                .or_insert_with(TestCaseStatus::skipped)
                .set_message(safe(&format!("Withdrawn: {reason}")));
        } else {
            tests.entry(name).or_insert_with(TestCaseStatus::success);
        }
    }
    let told: Vec<_> = checks.iter().filter_map(Check::failure).collect();
    let others: Vec<_> = record.failures.iter().filter(|failure| !told.contains(failure)).map(String::as_str).collect();
    let last_notice = record.entries.iter().rev().find_map(|entry| match entry {
        TranscriptEntry::Notice { text } => Some(text.as_str()),
        _ => None,
    });
    let whole = match (record.status.is_some_and(RunStatus::is_complete), others.first()) {
        (true, None) => TestCaseStatus::success(),
        (true, Some(first)) => failed(NonSuccessKind::Failure, first, &others.join("\n")),
        _ => failed(NonSuccessKind::Error, "The run could not go on.", last_notice.unwrap_or_default()),
    };
    let mut suite = TestSuite::new(safe(name));
    for (test, status) in tests.into_iter().chain([("The test is complete".into(), whole)]) {
        let mut case = TestCase::new(safe(&test), status);
        case.set_classname(safe(name));
        suite.add_test_case(case);
    }
    let mut report = Report::new("chatbot-tester");
    report.add_test_suite(suite).to_string()
}
