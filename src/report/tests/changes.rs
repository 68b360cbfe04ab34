//! Changed replies in every format.

use super::*;
use crate::report::comment::{self, Dialect, Layout};
use crate::report::{digest, fit};
use crate::result::Comparison;

/// In each of its replies the price has changed, and a button is gone.
fn changed(count: usize, text: &str, fails_on_change: bool) -> RunResult {
    let (before, now) = (format!("{text} It is £4 now."), format!("{text} It is £9 now."));
    let steps =
        (0..count).map(|at| step(&format!("buy-{at}"), 0, asked("Price?", "PASS", json!({ "actual_response": now }))));
    let mut result = tallied(json!({ "conversation_flow": { "flow_steps": steps.collect::<Value>() } }));
    let change = json!({
        "category": "conversation_flow", "question": "Price?", "before_response": before, "now_response": now,
        "differences": [{ "kind": "value", "old": "It is £4 now.", "new": "It is £9 now." }, { "kind": "button", "old": format!("Buy{text}") }],
    });
    let changed = vec![serde_json::from_value(change).unwrap(); count];
    result.comparison = Some(Comparison { changed, fails_on_change, ..Comparison::default() });
    checks::tally_run(&mut result);
    result
}

#[test]
fn every_format_names_a_changed_reply_with_its_flow_and_marks_the_difference() {
    let result = changed(2, "", false);
    let [terminal, markdown, html, junit] = in_each_format(&result);
    let name = "Flow \"buy-1\", step 1. Price? (a value has changed, a button is gone)";
    assert_in_order(&terminal, &[name, "Before: It is [-£4-] now.", "Now:    It is {+£9+} now.", "Before: [-Buy-]"]);
    assert_in_order(&markdown, &[name, "| Before | Now |", "**£4**", "Button:  **Buy**", "|", "**£9**"]);
    assert_in_order(&html, &["buy-1", "<del>£4</del>", "<del><bdi>Buy</bdi></del>", "<ins>£9</ins>"]);
    assert_in_order(&junit, &["buy-1: Price?", "[-£4-] now.; Button: [-Buy-]", "{+£9+}"]);
    assert_eq!(
        digest(&[result, asking([asked("A?", "FAIL", json!({}))])]),
        "2 cases: 1 FAILED, 1 PASSED. 2 changed replies."
    );
}

#[test]
fn a_change_is_a_failure_only_when_it_is_a_gate_and_every_format_then_says_so() {
    assert_eq!(junit_tests(&as_junit(&changed(1, "", false), false)), ["buy-0: Price?: passed"]);
    let gate = changed(1, "", true);
    assert_eq!(junit_tests(&as_junit(&gate, true)), ["buy-0: Price?: failure"]);
    for text in in_each_format(&gate) {
        assert_in_order(&text, &["Under --fail-on-change, the run fails because of 1 changed reply."]);
    }
}

#[test]
fn a_gate_does_not_pass_for_the_only_reason_of_a_failure() {
    let mut result = changed(1, "", true);
    result.checks.extend(asking([asked("Hours?", "FAIL", json!({}))]).checks);
    let page = html::render(&[result], &[]).unwrap();
    assert_in_order(
        &page,
        &["FAILED because of: Functional accuracy.", "the run also fails because of 1 changed reply."],
    );
}

#[test]
fn both_replies_stay_text_and_within_their_cells() {
    let [terminal, markdown, html, _] = in_each_format(&changed(1, &format!("{HOSTILE} | ** \\"), false));
    let changes = &markdown[..markdown.find("## Categories").unwrap()];
    assert_is_inert(changes);
    let starts = |tag: Tag| {
        Parser::new_ext(changes, Options::ENABLE_TABLES).filter(|event| *event == Event::Start(tag.clone())).count()
    };
    assert_eq!((starts(Tag::TableCell), changes.matches("£9").count()), (4, 1));
    assert!(!terminal.contains("##vso[") && !terminal.contains('\u{1b}') && !html.contains("<img"));
}

#[test]
fn a_comment_names_every_change_that_fits_and_counts_the_rest() {
    let post = |count| {
        let layout = Layout { dialect: Dialect::GitHub, longest: 65_000, is_served: false };
        comment::report(&[changed(count, "", false)], layout)
    };
    let few = post(40);
    assert!(few.is_whole && few.text.matches("| Before | Now |").count() == 40);
    let many = post(2000);
    assert!(!many.is_whole && fit::length(&many.text) <= 65_000);
    assert_in_order(&many.text, &["2000 changed", "buy-29", "and 1970 more", "| Before | Now |"]);
}
