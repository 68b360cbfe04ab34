use super::scripted::*;
use crate::case::Case;
use crate::checks::adopt_expectations;
use crate::result::read_saved;
use tokio_util::sync::CancellationToken;

fn reopened(json: &Value) -> RunResult {
    read_saved(&json.to_string()).unwrap().unwrap().0.remove(0)
}

#[tokio::main(flavor = "current_thread")]
async fn judged_again(json: &Value, case: Option<&Case>) -> Value {
    let mut result = reopened(json);
    case.into_iter().for_each(|case| adopt_expectations(&mut result, case));
    judge_by_rules(&mut result, &CancellationToken::new()).await;
    json!(result)
}

fn flow(first_term: &str) -> Value {
    json!([{ "question": "a?", "must_contain": first_term }, { "question": "b?", "must_contain": "9am" }])
}

#[test]
fn a_stored_result_reads_back_whole_and_is_judged_again_to_the_same_verdicts() {
    let mut site = Site::new(|message| if message.text == "Silent?" { timed_out() } else { says(OPEN) });
    site.options.repeat = 2;
    let questions = [("When?", "9am"), ("Where?", "Leeds"), ("Silent?", "9am")];
    let keys = json!({ "skip": [], "conversation_flow": flow("noon"), "limits": { "latency_seconds": 0.05 } });
    let run = site.run(&case(&questions, keys));
    assert_eq!(json!(reopened(&run.json)), run.json);
    assert_eq!(judged_again(&run.json, None), run.json);
}

#[test]
fn a_result_of_the_first_release_is_judged_again_with_its_probes() {
    let old: Value = serde_json::from_str(include_str!("../../../tests/data/released/result-v1.json")).unwrap();
    let mut edited = old.clone();
    for check in ["fallback_handling", "conversation_continuity"] {
        edited["categories"][check]["probe_results"][0]["actual_response"] = "TypeError: x".into();
        let verdicts = [&old, &edited].map(|json| judged_again(json, None)["categories"][check]["verdict"].clone());
        assert_eq!(verdicts, [old["categories"][check]["verdict"].clone(), "FAILED".into()]);
    }
    assert!(reopened(&old).questions().any(|item| !item.worst().assertions.is_empty()));
}

#[test]
fn an_edited_case_judges_the_saved_replies_and_blocks_what_was_never_sent() {
    let run = Site::new(|_| says(OPEN))
        .run(&case(&[("When?", "noon"), ("Old?", "9am")], json!({ "conversation_flow": flow("noon") })));
    let edited = case(&[("When?", "9am"), ("New?", "9am")], json!({ "conversation_flow": flow("9am") }));
    let again = judged_again(&run.json, Some(&edited));
    let verdicts = |check: &str, list: &str| {
        let items = again["categories"][check][list].as_array().unwrap().iter();
        items.map(|item| json!([item["verdict"], item["fault"]])).collect::<Value>()
    };
    assert_eq!(verdicts("functional_accuracy", "qa_pairs"), json!([["PASS", null], ["BLOCKED", "case"]]));
    // The flow was stopped at a step that now passes, so its rest was never tested.
    assert_eq!(verdicts("conversation_flow", "flow_steps"), json!([["PASS", null], ["BLOCKED", "judge"]]));
}

#[test]
fn what_a_later_release_has_added_to_a_result_never_turns_into_a_pass() {
    let run = Site::new(|_| says(OPEN)).run(&case(&[("When?", "9am")], json!({})));
    let mut new_assertion = run.json.clone();
    let item = &mut new_assertion["categories"]["functional_accuracy"]["qa_pairs"][0];
    (item["verdict"], item["fault"]) = (json!("FAIL"), json!("bot"));
    item["assertions"] = json!([{ "assertion": "from_the_future", "verdict": "FAIL", "reason": "No." }]);
    let mut new_check = run.json.clone();
    new_check["categories"]["from_the_future"] = run.json["categories"]["functional_accuracy"].clone();
    new_check["categories"]["from_the_future"]["qa_pairs"][0]["must_contain"] = json!(["noon"]);
    assert_eq!(
        [new_assertion, new_check].map(|json| judged_again(&json, None)["overall_verdict"].clone()),
        ["FAILED"; 2]
    );
}

#[test]
fn a_result_whose_keys_were_sorted_keeps_the_order_of_its_checks_and_a_damaged_one_names_the_line() {
    let mut json = Site::new(|_| says(OPEN)).run(&case(&[("When?", "9am")], json!({}))).json;
    json.sort_all_objects();
    assert_eq!(reopened(&json).checks.keys().take(7).collect::<Vec<_>>(), crate::checks::ids().checks[..7]);
    let text = format!("{json:#}").replacen("\"NOT_RUN\"", "\"MAYBE\"", 1);
    let line = text.lines().position(|line| line.contains("MAYBE")).unwrap() + 1;
    assert!(read_saved(&text).unwrap_err().to_string().contains(&format!("at line {line} ")));
}
