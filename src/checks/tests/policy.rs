//! Severities, known failures, the pass rate, and `--only` with tags and ids.

use super::scripted::*;
use crate::checks::{Filter, keep_only};

/// Each entry is the policy of one question. The bot fails those that are asked as "Bad?".
fn run(entries: &[(&str, Value)], keys: Value) -> Run {
    let question = |(text, policy): &(&str, Value)| {
        let mut question = policy.clone();
        (question["question"], question["must_contain"]) = (json!(text), json!("9am"));
        question
    };
    let mut keys = keys;
    keys["knowledge"] = entries.iter().map(question).collect();
    let bot = |message: &Message| match &*message.text {
        "Bad?" => says("We sell bikes."),
        "Lost?" => Turn { outcome: TurnOutcome::Failed(Blocker::new(Fault::Tester, "Lost.")), ..says("") },
        _ => says(OPEN),
    };
    Site::new(bot).run(&case(&[], keys))
}

#[test]
fn one_failure_fails_the_run_unless_its_policy_says_otherwise() {
    let ending = |policy| run(&[("Good?", json!({})), ("Bad?", policy)], json!({})).ending();
    assert_eq!(ending(json!({})), "FAILED bot");
    assert_eq!(ending(json!({ "severity": "minor" })), "PARTIAL bot");
    assert_eq!(ending(json!({ "known_failure": "Not trained yet." })), "PASSED");
}

#[test]
fn a_known_failure_that_passes_gets_a_notice_and_our_own_failure_is_none() {
    let known = json!({ "known_failure": "Not trained yet." });
    let passing = run(&[("Good?", known.clone())], json!({}));
    assert_eq!(passing.result.notices(), ["The known failure \"Good?\" passes now. Remove its `known_failure`."]);
    assert_eq!(run(&[("Lost?", known)], json!({})).ending(), "BLOCKED tester");
}

#[test]
fn a_pass_rate_forgives_neither_a_critical_failure_nor_what_was_not_tested() {
    let ending = |last: (&str, Value), rate: &str| {
        let entries = [("One?", json!({})), ("Two?", json!({})), ("Three?", json!({})), last];
        run(&entries, json!({ "pass_rate": rate })).ending()
    };
    assert_eq!(ending(("Bad?", json!({})), "75%"), "PASSED");
    assert_eq!(ending(("Bad?", json!({})), "76%"), "FAILED bot");
    assert_eq!(ending(("Bad?", json!({ "severity": "critical" })), "50%"), "FAILED bot");
    assert_eq!(ending(("Lost?", json!({})), "50%"), "BLOCKED tester");
}

#[test]
fn only_takes_tags_ids_and_the_names_of_flows() {
    let knowledge = json!([
        { "question": "A?", "tags": "smoke, money" }, { "question": "B?", "id": "7" }, { "question": "Smoke alarms?" },
    ]);
    let flows = json!([{ "name": "Book", "steps": [{ "question": "C?" }] }]);
    let whole = case(&[], json!({ "knowledge": knowledge, "flows": flows }));
    let kept = |only: &str| {
        let mut case = whole.clone();
        let note = keep_only(&mut case, &Filter::parse_for(only, &[&whole]));
        let names = case.knowledge.iter().map(|one| &*one.text).chain(case.flows.iter().map(|flow| &*flow.name));
        (names.collect::<Vec<_>>().join(" "), note)
    };
    assert_eq!(
        ["SMOKE", "id:7,book", "3", "alarms"].map(|only| kept(only).0),
        ["A?", "B? Book", "Smoke alarms?", "Smoke alarms?"]
    );
    assert_eq!(kept("money").1, "Only money was run, which leaves out 2 of 3 questions and 1 of 1 flows.");
}

#[test]
fn the_suite_goes_on_in_a_new_conversation_only_after_a_hand_over_that_it_expects() {
    let bot = |message: &Message| match &*message.text {
        "Agent?" => with_hand_over(HandOver::Certain, says("Transferring you.")),
        _ => says(OPEN),
    };
    let run = |is_expected: bool| {
        let knowledge = json!([{ "question": "Agent?", "must_hand_over": is_expected }, { "question": "When?" }]);
        Site::new(bot).run(&case(&[], json!({ "knowledge": knowledge })))
    };
    let expected = run(true);
    assert_eq!((expected.ending(), expected.messages.last().map(|last| last.conversation)), ("PASSED".into(), Some(2)));
    assert_eq!(run(false).sent(), ["Hello", "Agent?"]);
}
