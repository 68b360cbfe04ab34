//! Cuts a report to the size of a comment. Findings and failures are the last to go.

use super::entry::Gravity;
use super::item_block::{self, ItemBlock, Medium, Shape};
use super::markdown::{self, BETWEEN_RUNS};
use super::{badge, saved_location};
use crate::result::RunResult;
use serde_json::Value;

/// The lengths to which replies are cut, one after another, before anything is left out.
const REPLY_LENGTHS: [usize; 3] = [8000, 2000, 600];
const LONGEST_LIST: usize = 12;
const MOST_CASE_ROWS: usize = 50;
const MOST_OPEN: usize = 10;
/// For the note on what was cut, and the headings of sections.
const RESERVE: usize = 800;

pub fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

/// The report, and whether it is whole.
pub fn within(results: &[RunResult], medium: Medium, room: usize) -> (String, bool) {
    let whole = |results: &[RunResult]| {
        let runs = results.iter().map(|result| markdown::run(result, &item_block::list(result), medium));
        markdown::overview(results.len(), results).into_iter().chain(runs).collect::<Vec<_>>().join(BETWEEN_RUNS)
    };
    let text = whole(results);
    if length(&text) <= room {
        return (text, true);
    }
    let mut results = results.to_vec();
    for longest in REPLY_LENGTHS {
        results = results.iter().map(|result| clipped(result, longest)).collect();
        let text = whole(&results) + &note(medium, "Long texts are shortened.");
        if length(&text) <= room {
            return (text, false);
        }
    }
    let medium = Medium { is_cut: true, ..medium };
    results.sort_by_key(|result| result.overall_verdict.rank());
    results.iter_mut().for_each(|result| drop_evidence(result, medium, room / 2));
    let text = failures_only(&results, medium, room);
    let verdict = results.first().map(|worst| badge(worst.overall_verdict)).unwrap_or_default();
    let least = || format!("**Overall verdict: {verdict}**\n{}", note(medium, "All details are left out."));
    (if length(&text) <= room { text } else { least() }, false)
}

fn note(medium: Medium, what: &str) -> String {
    format!(
        "\n> **This report is cut to fit a comment.** {what} The whole of it was saved {}.\n",
        saved_location(medium.is_served)
    )
}

/// Every finding keeps its name and advice, and the mildest lose their evidence first.
fn drop_evidence(result: &mut RunResult, medium: Medium, room: usize) {
    result.findings.sort_by_key(|finding| finding.severity);
    for index in (0..result.findings.len()).rev() {
        if length(&markdown::run(result, &[], medium)) <= room {
            break;
        }
        result.findings[index].evidence.clear();
    }
}

/// `results` has the worst first.
fn failures_only(results: &[RunResult], medium: Medium, room: usize) -> String {
    let overview = markdown::overview(results.len(), results.iter().take(MOST_CASE_ROWS));
    let mut spent = overview.as_deref().map_or(0, length) + RESERVE;
    let mut runs: Vec<(&RunResult, Vec<ItemBlock>)> = Vec::new();
    for result in results {
        let frame = length(&markdown::run(result, &[], medium)) + RESERVE / 2;
        if !runs.is_empty() && spent + frame > room / 2 {
            break;
        }
        spent += frame;
        let mut items = item_block::list(result);
        items.sort_by_key(|block| block.gravity);
        runs.push((result, items));
    }
    let mut items: Vec<_> = runs.iter_mut().flat_map(|(_, items)| items).collect();
    items.sort_by_key(|block| block.gravity);
    let (passes, others) = choose_shapes(&mut items, medium, room.saturating_sub(spent));
    let findings = runs.iter().flat_map(|(result, _)| &result.findings);
    let left_out = [
        (passes, "passing items"),
        (others, "other items"),
        (findings.filter(|finding| finding.evidence.is_empty()).count(), "the evidence of findings"),
        (results.len() - runs.len(), "whole cases"),
    ];
    let left_out: Vec<_> =
        left_out.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{what}: {count}")).collect();
    let left_out = if left_out.is_empty() { String::new() } else { format!(" Left out are {}.", left_out.join("; ")) };
    let runs = runs.iter().map(|(result, items)| markdown::run(result, items, medium));
    overview.into_iter().chain(runs).collect::<Vec<_>>().join(BETWEEN_RUNS)
        + &note(medium, &format!("Failures come first.{left_out}"))
}

/// A few failures are shown whole, then as many as possible are named, then more are shown whole.
/// Gives the numbers of passing and of other items that are left out.
fn choose_shapes(items: &mut [&mut ItemBlock], medium: Medium, room: usize) -> (usize, usize) {
    let cost = |block: &ItemBlock| match block.shape {
        Shape::Open | Shape::Folded => length(&block.render(medium)) + 2,
        Shape::Line => length(&block.line()) + 1,
        Shape::Omitted => 0,
    };
    items.iter_mut().for_each(|block| block.shape = Shape::Omitted);
    let failures = items.iter().take_while(|block| block.gravity < Gravity::Known).count();
    let mut spent = 0;
    let mut widen = |from: Shape, to: Shape, most: usize, room: usize| {
        for block in items[..failures].iter_mut().filter(|block| block.shape == from).take(most) {
            let before = cost(block);
            block.shape = to;
            let after = spent - before + cost(block);
            if after > room {
                block.shape = from;
                break;
            }
            spent = after;
        }
    };
    widen(Shape::Omitted, Shape::Open, MOST_OPEN, room / 2);
    widen(Shape::Omitted, Shape::Line, usize::MAX, room);
    widen(Shape::Line, Shape::Folded, usize::MAX, room);
    let omitted = items.iter().filter(|block| block.shape == Shape::Omitted);
    let passes = omitted.clone().filter(|block| block.gravity == Gravity::Pass).count();
    (passes, omitted.count() - passes)
}

/// The result with every text and list of texts shortened.
fn clipped(result: &RunResult, longest_reply: usize) -> RunResult {
    let mut result = result.rewritten(|value| clip(value, "", longest_reply)).unwrap_or_else(|_| result.clone());
    if longest_reply < REPLY_LENGTHS[0] {
        result.findings.iter_mut().for_each(|finding| finding.evidence.truncate(1));
    }
    result
}

fn clip(value: &mut Value, key: &str, longest_reply: usize) {
    match value {
        // A finding shows only the text around its span, which must stay where it is.
        Value::String(text) if key != "response" => {
            let longest = if ["actual_response", "before_response", "now_response"].contains(&key) {
                longest_reply
            } else {
                longest_reply / 2
            };
            if let Some((at, _)) = text.char_indices().nth(longest) {
                text.replace_range(at.., " […]");
            }
        }
        Value::Array(items) => {
            if ![
                "qa_pairs",
                "probe_results",
                "flow_steps",
                "attempts",
                "newly_failing",
                "newly_fixed",
                "unstable",
                "slower",
                "gone",
                "changed",
                "new",
                "findings",
                "rules",
            ]
            .contains(&key)
            {
                items.truncate(LONGEST_LIST);
            }
            items.iter_mut().for_each(|item| clip(item, "", longest_reply));
        }
        Value::Object(fields) => fields.iter_mut().for_each(|(key, field)| clip(field, key, longest_reply)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::super::comment::{Dialect, Layout, report};
    use super::*;
    use proptest::prelude::*;
    use serde_json::json;

    /// A run whose first `passing` questions pass, and whose other `failing` ones fail.
    fn result(passing: usize, failing: usize, text: &str) -> RunResult {
        let pair = |index: usize| {
            let verdict = if index < passing { "PASS" } else { "FAIL" };
            json!({ "question": format!("Q{index}."), "must_contain": [text], "actual_response": text, "closed_by": "x", "verdict": verdict, "judge_reasoning": text })
        };
        let pairs: Vec<_> = (0..passing + failing).map(pair).collect();
        let verdict = if failing > 0 { "FAILED" } else { "PASSED" };
        serde_json::from_value(json!({
            "format_version": 1, "run_id": "r", "chatbot_name": text, "chatbot_url": text, "entry_type": "issue", "entry_id": "1",
            "platform": "GitHub", "overall_verdict": verdict, "duration_ms": 1, "judge": "rules", "setup": [], "warnings": [text],
            "categories": { "functional_accuracy": { "verdict": verdict, "detail": text, "qa_pairs": pairs } },
        }))
        .unwrap()
    }

    #[test]
    fn five_hundred_failures_are_all_named_on_every_tracker() {
        for dialect in [Dialect::GitHub, Dialect::Azure, Dialect::Html] {
            let text = report(
                &[result(0, 500, "Missing \"Leeds\", and much else.")],
                Layout { dialect, longest: 65_000, is_served: false },
            )
            .text;
            assert!((0..500).all(|index| text.contains(&format!("FAIL: Q{index}."))), "{dialect:?}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(12))]

        #[test]
        fn any_report_fits_and_keeps_its_first_failure(
            (passing, failing, passing_cases) in (0..60_usize, 1..60_usize, 0..4_usize),
            (unit, repeats) in ("[a<&`😀\n]{1,3}", 1..1500_usize),
            dialect in prop::sample::select(vec![Dialect::GitHub, Dialect::Azure, Dialect::Html]),
        ) {
            let text = unit.repeat(repeats);
            let results = [vec![result(3, 0, &text); passing_cases], vec![result(passing, failing, &text)]].concat();
            let text = report(&results, Layout { dialect, longest: 65_000, is_served: false }).text;
            prop_assert!(length(&text) <= 65_000);
            let first_failure = format!("FAIL: Q{passing}.");
            prop_assert!(text.contains(&first_failure));
            prop_assert_eq!(text.matches("<details").count(), text.matches("</details>").count());
        }
    }
}
