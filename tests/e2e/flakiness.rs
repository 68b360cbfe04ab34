//! `--repeat` and the baseline.

use crate::support::*;
use axum::routing::get;
use serde_json::{Value, json};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

#[test]
fn one_reply_that_is_judged_pass_fail_pass_is_two_of_three_and_unstable() {
    let model = Model::new(Wire::OpenAi, |call| {
        let verdict = ["PASS", "FAIL", "PASS"][call.number];
        Say::Text(json!({ "verdicts": [{ "id": call.items()[0]["id"], "reason": format!("Reason {}", call.number), "verdict": verdict }] }).to_string())
    });
    let site = Site::with_script("let asked = 0; mount(() => (asked++ ? 'As I said.' : 'We open at 9am.'));");
    let run = model.tester().run_case_with(&asking(&site, &HOURS), &["--repeat", "3"]);
    let repeat = &run.pair(0)["repeat"];
    assert_eq!(
        (run.ending(), &repeat["passes"], &repeat["unstable"]),
        ("FAILED bot 1".into(), &json!(2), &json!(true))
    );
    assert!(
        repeat["attempts"].as_array().unwrap().iter().all(|attempt| attempt["actual_response"] == "We open at 9am.")
    );
    assert_holds(
        &run.report,
        &[
            "2 of 3 passed, unstable",
            "Attempt 1: PASS. Reason 0",
            "Attempt 2: FAIL. Reason 1",
            "Attempt 3: PASS. Reason 2",
        ],
    );
}

#[test]
fn a_release_is_held_against_the_last_stored_run_or_a_named_one() {
    let release = Arc::new(AtomicUsize::new(1));
    let shown = release.clone();
    let script = r#"const isNew = (await (await fetch("/release")).text()) === "2";
        mount(async (text, chat) => {
          if (text === "Slower?" && isNew) await chat.typing(4000);
          return text === (isNew ? "Breaks?" : "Mended?") || text === "Never?" ? "I do not know." : "We open at 9am.";
        });"#;
    let routes = axum::Router::new().route("/", get(axum::response::Html(page("", script))));
    let site = Site::with_routes(routes.route("/release", get(async move || shown.load(SeqCst).to_string())));
    let (case, history) = (
        asking(&site, &["Breaks?", "Mended?", "Slower?", "Never?"].map(|question| (question, "9am"))),
        tempfile::tempdir().unwrap(),
    );
    let stored = || Tester::new().run_case_with(&case, &["--results", history.path().to_str().unwrap()]);
    let first = stored();
    release.store(2, SeqCst);
    let second = stored();
    let lists = |run: &Run| {
        ["newly_failing", "newly_fixed", "slower"].map(|list| {
            run.result["comparison"][list]
                .as_array()
                .unwrap()
                .iter()
                .map(|change| change["question"].clone())
                .collect::<Value>()
        })
    };
    assert_eq!(
        (&first.result["comparison"], json!(lists(&second))),
        (&Value::Null, json!([["Breaks?"], ["Mended?"], ["Slower?"]]))
    );
    assert!(
        second.report.find("Newly failing") < second.report.find("| Category |")
            && second.stdout.contains("Newly failing: Breaks? (PASS → FAIL)")
    );

    let backwards =
        Tester::new().run(&["report", &first.path("result.json"), "--baseline", &second.path("result.json")]);
    assert_eq!(json!(lists(&backwards)), json!([["Mended?"], ["Breaks?"], []]));
}

#[test]
fn chance_and_our_own_failures_are_no_regressions() {
    let result = |pairs: [(&str, &str, bool); 3]| {
        let pair = |(index, (verdict, fault, unstable))| {
            let attempt =
                |verdict| json!({ "verdict": verdict, "fault": fault, "judge_reasoning": "", "closed_by": "x" });
            let attempts = [attempt(verdict), attempt(if unstable { "PASS" } else { verdict })];
            let repeat = json!({ "passes": 1, "pass_rate": 0.5, "unstable": unstable, "attempts": attempts });
            with(attempt(verdict), json!({ "question": format!("Q{index}"), "repeat": repeat }))
        };
        json!({
            "format_version": 1, "run_id": "r", "chatbot_name": "a", "chatbot_url": "", "entry_type": "file", "entry_id": "a", "platform": "File",
            "overall_verdict": "FAILED", "duration_ms": 1, "judge": "rules", "setup": [], "warnings": [],
            "categories": { "functional_accuracy": { "verdict": "FAILED", "detail": "", "qa_pairs": pairs.into_iter().enumerate().map(pair).collect::<Value>() } },
        })
    };
    let tester = Tester::new().file("before.json", result([("PASS", "bot", false); 3]));
    let tester = tester
        .file("now.json", result([("FAIL", "bot", true), ("BLOCKED", "tester", false), ("BLOCKED", "bot", false)]));
    let run = tester.run(&["report", "now.json", "--baseline", "before.json"]);
    assert_holds(
        &run.stdout,
        &["1 newly failing, 1 unstable, 0 newly fixed, 0 slower, 1 not compared", "Newly failing: Q2", "Unstable: Q0"],
    );
}

#[test]
fn unnamed_cases_on_one_host_keep_their_own_baselines_and_histories() {
    let site =
        Site::with_pages(&[("/", page("", OPEN_CHAT)), ("/trade", page("", r#"mount(() => "We open at noon.");"#))]);
    let (retail, history) = (asking(&site, &HOURS), tempfile::tempdir().unwrap());
    let trade = with(retail.clone(), json!({ "url": format!("{}trade", site.url) }));
    let flags = ["--results", history.path().to_str().unwrap()];
    let first = Tester::new().run_case_with(&json!([retail, trade]), &flags);
    let second = Tester::new().run_case_with(&json!([trade, retail]), &flags);
    let named = Tester::new().run(&["report", &second.path("result.json"), "--baseline", &first.path("result.json")]);
    assert!(!first.stdout.contains("Since"));
    for run in [&second, &named] {
        assert_eq!(run.stdout.matches("0 newly failing, 0 unstable, 0 newly fixed").count(), 2);
    }
    let readme = std::fs::read_to_string(history.path().join("README.md")).unwrap();
    assert_holds(&readme, &["| Functional accuracy | 100% | 2/2 |", "| Functional accuracy | 0% | 0/2 |"]);

    let alone = Tester::new().file("alone.json", &second.result[1]);
    let alone = alone.run(&["report", "alone.json", "--baseline", &first.path("result.json")]);
    assert_holds(
        &alone.stdout,
        &[&format!("not in this run: {}trade (was FAILED)\n    Gone: {}", site.url, HOURS[0].0)],
    );
}

#[test]
fn a_question_that_the_case_has_lost_is_named_but_not_one_that_only_was_left_out() {
    let site = Site::with_script(OPEN_CHAT);
    let case = asking(&site, &[HOURS[0], ("Do you deliver?", "courier")]);
    let first = run(&case);
    let flags = ["--baseline", &first.path("result.json"), "--html", "a.html", "--junit", "a.xml"];
    let shorter = Tester::new().run_case_with(&asking(&site, &HOURS), &flags);
    let gone = json!([{ "category": "functional_accuracy", "question": "Do you deliver?", "before": "FAIL" }]);
    assert_eq!(shorter.assert_passed().result["comparison"]["gone"], gone);
    for text in [&shorter.stdout, &shorter.report, &shorter.text("a.html"), &shorter.text("a.xml")] {
        assert_holds(text, &["1 gone", "Do you deliver?", "was FAIL"]);
    }
    let picked = Tester::new().run_case_with(&case, &[&flags[..], &["--only", "1"]].concat());
    let blocked = Tester::new().run_case_with(&lacking_password(), &flags);
    assert_eq!([&picked, &blocked].map(|run| run.result["comparison"]["gone"].clone()), [json!([]), json!([])]);
}
