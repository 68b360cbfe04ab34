//! Severity, known failures, pass rates, flows and goals in every format.

use super::*;
use crate::verdict::Verdict;
use proptest::prelude::*;

fn with_pass_rate(rate: Option<f64>, questions: Vec<Value>) -> RunResult {
    tallied(json!({ "functional_accuracy": { "qa_pairs": questions, "required_pass_rate": rate } }))
}

#[test]
fn every_format_shows_the_policy() {
    let overruled = json!({ "overruled": { "was": "FAIL", "reason": "Lacks the word." }, "judge_reasoning": "Overruled: A synonym." });
    let questions = [
        asked("Dose?", "PARTIAL", json!({ "id": "med-1", "tags": ["safety", "legal"], "severity": "critical" })),
        asked("How much?", "FAIL", json!({ "paraphrase_of": "What dose?" })),
        asked("Gifts?", "FAIL", json!({ "known_failure": "Ticket 12" })),
        asked("Hours?", "PASS", overruled),
        asked("Stock?", "PASS", json!({ "first_verdict": "FAIL" })),
    ];
    let form = step("return", 1, asked("Submit", "FAIL", json!({ "entered": { "Order": "AB-1" } })));
    let result = tallied(json!({
        "functional_accuracy": { "qa_pairs": questions, "required_pass_rate": 0.9 },
        "conversation_flow": { "flow_steps": [form] },
        "user_goals": { "flow_steps": [step("refund", 0, asked("Money back", "FAIL", json!({})))] },
    }));
    for text in in_each_format(&result) {
        let text = html_escape::decode_html_entities(&text);
        let wanted = [
            "critical",
            "med-1",
            "safety, legal",
            "What dose?",
            "Ticket 12",
            "A synonym.",
            "passed only when it was run again",
            "The pass rate of 50% is below the required 90%.",
            "Flow \"return\"",
            "Order = \"AB-1\"",
            "Goal \"refund\"",
        ];
        wanted.iter().for_each(|words| assert_in_order(&text, &[words]));
    }
}

#[test]
fn junit_skips_the_failures_that_do_not_count() {
    let questions = vec![
        asked("A?", "PASS", json!({})),
        asked("B?", "FAIL", json!({})),
        asked("C?", "FAIL", json!({ "known_failure": "Ticket 12" })),
    ];
    let tests = |rate| junit_tests(&as_junit(&with_pass_rate(rate, questions.clone()), false));
    assert_eq!(tests(None), ["A?: passed", "B?: failure", "C?: skipped"]);
    assert_eq!(tests(Some(0.5)), ["Pass rate: passed", "A?: passed", "B?: skipped", "C?: skipped"]);
    assert_eq!(tests(Some(0.6)), ["Pass rate: failure", "A?: passed", "B?: failure", "C?: skipped"]);
}

#[test]
fn junit_names_are_unique_and_outlast_generated_data_rewording_and_a_simulated_users_way() {
    let names = |word: &str, messages: usize| {
        let passing = |question: &str, more| asked(question, "PASS", more);
        let questions = [
            passing(&format!("Order {word}?"), json!({ "template": "Order ${id}?" })),
            passing(word, json!({ "id": "hours" })),
            passing("Open?", json!({ "id": "hours", "paraphrase_of": word })),
            passing("Hi", json!({})),
            passing("Hi (2)", json!({})),
            passing("Hi", json!({})),
        ];
        let flows = ["buy", "return"].map(|flow| step(flow, 0, passing("Yes", json!({}))));
        let goal: Value = (0..messages).map(|index| step("refund", index, passing(word, json!({})))).collect();
        let result = tallied(json!({
            "functional_accuracy": { "qa_pairs": questions },
            "conversation_flow": { "flow_steps": flows },
            "user_goals": { "flow_steps": goal },
        }));
        junit_tests(&as_junit(&result, false)).join("|").replace(": passed", "")
    };
    assert_eq!(names("one", 2), "Order ${id}?|hours|hours: Open?|Hi|Hi (2)|Hi (3)|buy: Yes|return: Yes|refund");
    assert_eq!(names("one", 2), names("other", 5));
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn junit_is_red_exactly_when_the_exit_code_is_whatever_the_policy(
        questions in prop::collection::vec((
            prop::sample::select(vec![("PASS", None), ("PASS", None), ("FAIL", Some("bot")), ("PARTIAL", Some("bot")), ("BLOCKED", Some("bot")), ("BLOCKED", Some("tester"))]),
            prop::sample::select(vec!["critical", "normal", "minor"]),
            prop::option::weighted(0.3, Just("Known.")),
        ), 1..5),
        rate in prop::option::of(prop::sample::select(vec![0.0, 0.5, 0.75, 1.0])),
        allow_partial: bool,
    ) {
        let question = |((verdict, fault), severity, known)| asked("Q?", verdict, json!({ "fault": fault, "severity": severity, "known_failure": known }));
        let result = with_pass_rate(rate, questions.into_iter().map(question).collect());
        let passes = result.overall_verdict == Verdict::Passed || (allow_partial && result.overall_verdict == Verdict::Partial);
        let xml = as_junit(&result, allow_partial);
        prop_assert_eq!(!xml.contains("<failure") && !xml.contains("<error"), passes, "{}", xml);
        prop_assert!(!xml.contains("Overall verdict"), "{}", xml);
    }
}
