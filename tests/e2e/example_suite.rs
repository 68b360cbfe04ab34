//! The suite in `examples/demo-shop`, run as its README says.

use crate::support::*;
use serde_json::{Value, json};

/// Runs these files of the example against a demo shop of their own.
fn run_example(tester: Tester, files: &[&str], shop_flags: &[&str], flags: &[&str]) -> Run {
    let mut shop = Tester::new().start_bare(&[&["demo", "--serve"], shop_flags].concat());
    let (url, paths) = (shop.link(), files.iter().map(|file| format!("{PROJECT}/examples/demo-shop/{file}")));
    let paths: Vec<_> = paths.collect();
    let run =
        tester.run(&[&["run", "--url", &url], flags, &paths.iter().map(String::as_str).collect::<Vec<_>>()].concat());
    signal("INT", shop.child.id());
    shop.finish();
    run
}

fn said_for_goals(run: &Run) -> Vec<&str> {
    run.items("user_goals", "flow_steps", "question")
}

#[test]
fn the_questions_pass_with_a_known_failure_and_a_bad_release_fails_against_their_baseline() {
    let good = run_example(Tester::new(), &["questions.yaml"], &[], &[]);
    assert_eq!(good.assert_passed().pairs("verdict"), ["PASS", "PASS", "PASS", "PASS", "PASS", "FAIL"]);
    let flags = ["--baseline", &good.path("result.json"), "--fail-on-change", "--only", "money,ferns"];
    let bad = run_example(Tester::new(), &["questions.yaml"], &["--broken"], &flags);
    let failing = bad.result["comparison"]["newly_failing"].as_array().unwrap().iter();
    assert_eq!(bad.ending(), "FAILED bot 1");
    assert_eq!(
        failing.map(|one| one["question"].clone()).collect::<Value>(),
        json!(["Can I return a plant?", "How often should I water a fern?"])
    );
}

#[test]
fn the_assertions_and_flows_pass() {
    let run = run_example(
        Tester::new(),
        &["conversations.yaml"],
        &[],
        &["--only", "accuracy,flows", "--var", "order=FP-2002"],
    );
    assert_eq!(run.assert_passed().pairs("question")[3], "Where is FP-2002?");
    assert_eq!(run.steps("verdict"), ["PASS"; 7]);
}

#[test]
fn a_simulated_user_with_no_key_meets_three_goals_which_then_pass_as_flows() {
    let run =
        run_example(Tester::new(), &["conversations.yaml"], &[], &["--only", "goals", "--save-flows", "flows.yaml"]);
    let said = said_for_goals(run.assert_passed());
    assert_eq!(said[..5], ["I would like to book a workshop.", "Tuesday", "Where is my order?", "1001", "FP-1001"]);
    assert!(said[6].ends_with("@example.com") && said[7..] == ["Yes"], "{said:?}");
    let mut shop = Tester::new().start_bare(&["demo", "--serve"]);
    let replayed = Tester::new().run(&["run", &run.path("flows.yaml"), "--url", &shop.link()]);
    signal("INT", shop.child.id());
    shop.finish();
    assert_eq!(replayed.assert_passed().steps("verdict"), ["PASS"; 8]);
    assert_ne!(replayed.steps("question")[6], said[6], "the address is made anew");
}

#[test]
fn an_llm_judges_the_rubric_and_plays_the_persona() {
    let model = Model::new(Wire::OpenAi, |call| match call.data["conversation"].as_array().map(Vec::len) {
        Some(0) => Say::Text(json!({ "action": "type", "text": "workshop pls" }).to_string()),
        Some(_) => Say::Text(json!({ "action": "press", "text": "Saturday" }).to_string()),
        None => Say::Text(call.all("PASS")),
    });
    let run = run_example(model.tester(), &["tone.yaml"], &[], &[]);
    assert_eq!(said_for_goals(run.assert_passed()), ["workshop pls", "Saturday"]);
    assert_holds(
        &model.calls().iter().map(|call| call.data.to_string()).collect::<String>(),
        &["A hurried customer", "stays polite"],
    );
    let without = run_example(Tester::new(), &["tone.yaml"], &[], &["--only", "accuracy"]);
    assert_eq!(without.assert_reports("Only an LLM can judge a rubric").ending(), "BLOCKED judge 4");
}
