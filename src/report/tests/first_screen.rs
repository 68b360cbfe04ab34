//! The top of the HTML report, its chart and its links.

use super::*;
use crate::result::{Comparison, Stop, StopCause};
use std::collections::HashSet;

fn named(name: &str, result: RunResult) -> RunResult {
    RunResult { chatbot_name: name.into(), run_id: "2026-06-18T10-32-00Z".into(), ..result }
}

/// Without the style, and without the details of each case.
fn top(results: &[RunResult]) -> String {
    let page = html::render(results, &[]).unwrap();
    page[page.find("<main>").unwrap()..page.find("</article>").unwrap()].into()
}

fn failing() -> RunResult {
    asking([
        asked("Typo?", "FAIL", json!({ "severity": "minor" })),
        asked("Gifts?", "FAIL", json!({ "known_failure": "Ticket 12" })),
        asked("Price?", "FAIL", json!({})),
    ])
}

#[test]
fn one_verdict_covers_all_cases_and_the_gravest_failure_is_first_with_its_reply() {
    let critical = asking([asked("Dose?", "FAIL", json!({ "severity": "critical" }))]);
    let passing = asking([asked("Hours?", "PASS", json!({}))]);
    let top = top(&[named("help", passing), named("shop", failing()), named("pharmacy", critical)]);
    let order = ["FAILED</span> 1 of 3 cases passed", "18 June 2026 at 10:32 UTC", "1 of 5", "What fell short (3)"];
    assert_in_order(&top, &order);
    assert_in_order(
        &top,
        &["pharmacy", "On Dose?", "On Price?", "On Typo?", "Known failures (1)", "On Gifts?", "Ticket 12"],
    );
    assert!(!top.contains("<details"));
}

#[test]
fn a_pass_says_what_was_left_out_or_that_nothing_was() {
    let whole = asking([asked("Hours?", "PASS", json!({}))]);
    assert_in_order(&top(&[whole]), &["PASSED", "1 of 1", "Nothing was skipped"]);
    let unsent = step("buy", 1, asked("Pay", "NOT_RUN", json!({ "closed_by": "", "actual_response": "" })));
    let mut part = tallied(json!({
        "fallback_handling": { "verdict": "NOT_RUN", "detail": checks::SKIPPED },
        "conversation_flow": { "flow_steps": [step("buy", 0, asked("Cart", "FAIL", json!({}))), unsent] },
    }));
    part.left_out = Some("Only smoke was run.".into());
    assert_in_order(
        &top(&[part.clone()]),
        &["Left out", "Only smoke was run.", "Not sent: 1 of the case", "Skipped: Fallback handling."],
    );
    in_each_format(&part)
        .iter()
        .for_each(|text| assert_in_order(text, &["Only smoke was run.", "Not sent: 1 of the case"]));
}

#[test]
fn a_reply_over_the_limit_has_no_green_bar_and_the_legend_says_why() {
    let latency = json!({ "replies": 2, "limit_ms": 1000, "median_first_text_ms": 1, "median_ms": 200, "p95_ms": 1500, "max_ms": 1500 });
    let result = tallied(json!({
        "functional_accuracy": { "qa_pairs": [asked("Quick?", "PASS", json!({})), asked("Slow?", "PASS", json!({ "duration_ms": 1500 }))] },
        "response_latency": { "verdict": "FAILED", "fault": "bot", "detail": "1 over the limit.", "latency": latency },
    }));
    let page = html::render(&[result], &[]).unwrap();
    assert_in_order(
        &page,
        &["What fell short (1)", "1 over the limit.", "<rect class=\"PASS\"", "<rect class=\"SLOW\"", "Slow?"],
    );
    assert_in_order(
        &page,
        &["class=\"legend\"", "Passed", "Over the time limit", "The limit of 1 s<", "1.5 s, over the limit"],
    );
}

#[test]
fn every_link_within_the_page_has_exactly_one_target() {
    let released: RunResult =
        serde_json::from_str(include_str!("../../../tests/data/released/result-v1.json")).unwrap();
    let stopped = RunResult { stopped: Some(Stop::new(StopCause::InvalidCase, "No URL.")), ..RunResult::example() };
    let baseline = asking(["Price?", "Old?"].map(|question| asked(question, "PASS", json!({}))));
    let compared = RunResult { comparison: Some(Comparison::new(&failing(), &baseline)), ..failing() };
    let all = [released, stopped, compared];
    for results in all.chunks(1).chain([&all[..]]) {
        let page = html::render(results, &[]).unwrap();
        let found = |pattern| {
            Regex::new(pattern).unwrap().captures_iter(&page).map(|one| one[1].to_owned()).collect::<Vec<_>>()
        };
        let (ids, links) = (found(r#" id="([^"]*)""#), found(r##"href="#([^"]*)""##));
        assert_eq!(ids.iter().collect::<HashSet<_>>().len(), ids.len());
        assert_eq!(links.iter().find(|link| !ids.contains(link)), None);
        assert_eq!(links.is_empty(), results.iter().all(|result| !result.has_case()) && results.len() == 1);
    }
}
