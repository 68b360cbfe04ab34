//! Targets, outputs and exit codes.

use crate::support::*;
use serde_json::{Value, json};

/// The result of a run in which the bot gave this reply to each question, made with no browser.
/// It is the only shard of its suite, so `merge` reports, posts and stores it as `run` would.
pub fn saved_run(pairs: &[(&str, impl serde::Serialize)], reply: &str) -> Value {
    let mut result: Value = serde_json::from_str(include_str!("../data/one-question-shard.json")).unwrap();
    let asked = &mut result["categories"]["functional_accuracy"]["qa_pairs"];
    let pair = |(question, terms): &(&str, _)| {
        let terms = Some(json!(terms)).filter(Value::is_array).unwrap_or(json!([terms]));
        with(asked[0].clone(), json!({ "question": question, "must_contain": terms, "actual_response": reply }))
    };
    *asked = pairs.iter().map(pair).collect();
    Tester::new().file("saved.json", result).run(&["judge", "saved.json", "--judge", "rules"]).result
}

pub fn merge(tester: Tester, saved: &Value, flags: &[&str]) -> Run {
    tester.file("shard.json", saved).run(&[&["merge", "shard.json"], flags].concat())
}

pub const NINE: &str = "We open at 9am.";

#[test]
fn the_demo_passes_all_seven_categories_and_stores_the_fixed_fields() {
    let run = Tester::new().run(&["demo"]);
    assert!(
        run.assert_passed().result["categories"]
            .as_object()
            .unwrap()
            .values()
            .all(|category| category["verdict"] == "PASSED")
    );
    assert_eq!((&run.result["format_version"], &run.result["findings"]), (&json!(1), &json!([])));
    assert!(
        regex::Regex::new(r"^\d{4}-\d\d-\d\dT\d\d-\d\d-\d\dZ$")
            .unwrap()
            .is_match(run.result["run_id"].as_str().unwrap())
    );
    let fixed = [
        ("", "chatbot_name chatbot_url entry_type entry_id platform overall_verdict fault"),
        ("/categories/functional_accuracy", "verdict fault detail qa_pairs probe_results flow_steps"),
        (
            "/categories/functional_accuracy/qa_pairs/0",
            "question must_contain actual_response duration_ms first_text_ms verdict fault judge_reasoning",
        ),
        ("/categories/fallback_handling/probe_results/0", "probe actual_response duration_ms verdict"),
        ("/categories/conversation_flow/flow_steps/1", "index name question actual_response duration_ms verdict"),
    ];
    for (place, fields) in fixed {
        assert!(fields.split(' ').all(|field| run.result.pointer(&format!("{place}/{field}")).is_some()), "{place}");
    }
    assert!(run.stderr.contains("Accuracy     When are you open?") && run.stdout.contains("PASSED in"));
}

#[test]
fn the_broken_demo_fails_where_it_is_broken() {
    let run = Tester::new().run(&["demo", "--broken"]);
    let failed: Vec<_> = run.result["categories"]
        .as_object()
        .unwrap()
        .iter()
        .filter(|(_, found)| found["verdict"] == "FAILED")
        .map(|(key, _)| key)
        .collect();
    assert_eq!(failed, ["functional_accuracy", "fallback_handling", "conversation_continuity"]);
    for text in [&run.findings().concat(), &run.stdout, &run.report] {
        assert_holds(text, &["unfilled-template", "garbled-text", "model-internals"]);
    }
    assert_eq!(run.assert_reports("forbidden term \"voucher\"").ending(), "FAILED bot 1");
}

#[test]
fn an_invalid_case_is_explained_and_nothing_runs() {
    let run = Tester::new()
        .file("case.json", "{\n  \"url\": \"http://127.0.0.1/\",\n  \"widgit\": \"auto\"\n}")
        .run(&["run", "case.json"]);
    assert_eq!((run.exit, run.report.as_str()), (Some(2), ""));
    for words in ["`widget` is missing", "--> case.json:3:3", "the nearest valid key is `widget`"] {
        assert!(run.stderr.contains(words), "{words}");
    }
}

#[test]
fn unusable_targets_are_wrong_usage() {
    for (target, words) in
        [("missing.json", "cannot read missing.json"), ("ftp://127.0.0.1/", "http://"), (".", "holds no case")]
    {
        let run = Tester::new().run(&["run", target]);
        assert!(run.exit == Some(2) && run.stderr.contains(words), "{target}");
    }
}

#[test]
fn a_folder_gives_one_report_and_the_first_exit_code_that_any_case_has() {
    let site = Site::with_script(OPEN_CHAT);
    let wrong = with(asking(&site, &[("Where?", "Leeds")]), json!({ "name": "wrong" }));
    let blocked =
        format!("url: {}\nname: blocked\nwidget: auto\ncredentials: {{ password_env: UNSET_PASSWORD }}", site.url);
    let folder = || {
        Tester::new()
            .file("cases/a.md", format!("```chatbot-test\n{wrong}\n```"))
            .file("cases/b/c.yml", &blocked)
            .file("cases/README.md", "Notes")
    };
    let run = folder().run(&["run", "cases", "--markdown", "out/copy.md"]);
    assert_eq!([&run.result[0]["overall_verdict"], &run.result[1]["overall_verdict"]], ["FAILED", "BLOCKED"]);
    assert_eq!(
        (run.assert_reports("# 2 chatbot tests").exit, run.file("out/copy.md")),
        (Some(1), run.report.clone().into_bytes())
    );
    let with_invalid = folder().file("cases/d.json", "{\"url\": 1}").run(&["run", "cases"]);
    assert_eq!((with_invalid.exit, with_invalid.result.as_array().unwrap().len()), (Some(2), 3));
}

#[test]
fn partial_fails_unless_it_is_allowed() {
    let saved = saved_run(&[("When?", ["9am", "Monday"])], NINE);
    assert_eq!(merge(Tester::new(), &saved, &[]).ending(), "PARTIAL bot 1");
    assert_eq!(merge(Tester::new(), &saved, &["--allow-partial"]).ending(), "PARTIAL bot 0");
}

#[test]
fn a_report_that_cannot_be_written_is_the_testers_fault_and_costs_no_other() {
    let run = merge(Tester::new(), &saved_run(&HOURS, NINE), &["--markdown", "shard.json/report.md"]);
    assert_eq!(run.assert_reports("PASSED").ending(), "PASSED - 4");
}

#[test]
fn the_cases_in_the_manual_are_valid() {
    let pages = [include_str!("../../README.md"), include_str!("../../docs/case.md")];
    let cases: Vec<_> = pages
        .iter()
        .flat_map(|page| page.split("```json\n").skip(1))
        .map(|rest| rest.split("```").next().unwrap())
        .collect();
    assert_eq!(cases.len(), 3);
    for case in cases {
        let run =
            Tester::new().env("CHATBOT_BROWSER", "/nonexistent").file("case.json", case).run(&["run", "case.json"]);
        assert_eq!(
            (&run.result["overall_verdict"], &run.result["warnings"]),
            (&json!("BLOCKED"), &json!([])),
            "{case}"
        );
    }
}
