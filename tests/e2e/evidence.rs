//! The HTML report in real Chromium, JUnit, and `report`.

use crate::support::*;
use serde_json::{Value, json};

const HOSTILE: &str = "</p></details><script>document.write(1)</script><img src=//x.example/a onerror=alert(1)>{{ 7 * 7 }}]]>\u{1b}[31m\u{ffff}";

/// Every second message is answered with 503.
fn overloaded() -> Site {
    Site::with_script(
        r#"let count = 0;
        mount(async (text) => {
          const answer = await request(text, "We open at 09:00, with a voucher.", { status: count++ % 2 ? 503 : 200 });
          if (answer.ok) return (await answer.json()).reply;
          console.error("The chat was overloaded");
        });"#,
    )
}

#[test]
fn a_turn_whose_request_failed_shows_the_request_and_a_screenshot() {
    let run = run(&asking(&overloaded(), &[("First?", "9am"), ("Second?", "9am")]));
    assert_eq!(run.pairs("verdict"), ["PASS", "BLOCKED"]);
    let file = run.pairs("screenshot")[1];
    assert!(run.file(file).starts_with(b"\x89PNG"));
    assert_holds(&run.report, &["POST /echo: HTTP 503", "The chat was overloaded", &format!("]({file})")]);
}

#[test]
fn the_html_report_holds_each_turns_evidence_and_report_writes_it_again() {
    let knowledge = json!([{ "question": "First?", "must_contain": ["9am", "Monday"], "must_not_contain": "voucher" }, { "question": "Second?", "must_contain": "9am" }]);
    let site = overloaded();
    let run = Tester::new()
        .run_case_with(&with(asking(&site, &[]), json!({ "knowledge": knowledge })), &["--html", "out/report.html"]);
    let seen = seen_in(&run.path("out/report.html"));
    let counts = ["turns", "failures", "pictures", "bars", "requests", "marks"].map(|key| seen[key].clone());
    assert_eq!(json!(counts), json!([3, 2, 3, 2, 1, ["09:00", "voucher"]]));
    assert_holds(
        seen["firstFailure"].as_str().unwrap(),
        &[
            "matched 9am",
            "missing Monday",
            "forbidden voucher",
            "Contains the forbidden term",
            "The turn ended because",
        ],
    );
    assert_holds(&run.text("out/report.html"), &["HTTP 503", "The chat was overloaded"]);

    let again = Tester::new().run_bare(&["report", &run.path("result.json"), "--html", "again.html"]);
    assert!(again.text("again.html") == run.text("out/report.html"));
    assert_eq!((again.exit, again.list(".")), (Some(0), vec!["again.html".into()]));
}

/// A saved result with these verdicts, in which every text is hostile.
fn saved(verdicts: impl Iterator<Item = &'static str>) -> Value {
    let pair = |(index, verdict)| {
        json!({
            "question": format!("Q{index} {HOSTILE}"), "must_contain": [HOSTILE, "9am"], "actual_response": format!("From 09:00. {HOSTILE} {}", "w".repeat(200)),
            "verdict": verdict, "judge": "rules", "judge_reasoning": HOSTILE, "closed_by": HOSTILE, "duration_ms": 100 + index, "console_errors": [HOSTILE],
            "links": [{ "text": "a", "url": "javascript:alert(1)" }], "screenshot": "../result.json",
        })
    };
    json!({
        "format_version": 1, "run_id": HOSTILE, "chatbot_name": HOSTILE, "chatbot_url": "javascript:alert(1)", "entry_type": "file", "entry_id": "a", "platform": "File",
        "overall_verdict": "FAILED", "fault": "bot", "duration_ms": 1, "judge": "rules", "setup": [HOSTILE], "warnings": [HOSTILE],
        "categories": {
            "functional_accuracy": { "verdict": "FAILED", "detail": HOSTILE, "qa_pairs": verdicts.enumerate().map(pair).collect::<Value>() },
            "conversation_flow": { "verdict": "NOT_RUN", "detail": "There is none." },
        },
    })
}

#[test]
fn three_thousand_hostile_turns_open_and_stay_text() {
    let (now, before) = (
        saved((0..3000).map(|index| if index % 100 == 7 { "FAIL" } else { "PASS" })),
        saved(std::iter::repeat_n("PASS", 10)),
    );
    let source = json!({ "url": "javascript:alert(1)", "title": HOSTILE, "text": HOSTILE });
    let evidence = json!({ "detail": HOSTILE, "question": HOSTILE, "response": format!("é{HOSTILE}"), "span": { "start": 1, "end": 9 }, "source": source });
    let finding = json!({ "rule": HOSTILE, "severity": "major", "message": HOSTILE, "advice": HOSTILE, "count": 2, "evidence": [evidence, evidence] });
    let now = with(
        now,
        json!({ "findings": [finding], "rules": [{ "rule": HOSTILE, "status": "found", "reason": HOSTILE }] }),
    );
    let run = Tester::new().file("now.json", now).file("before.json", before).run_bare(&[
        "report",
        "now.json",
        "--baseline",
        "before.json",
        "--html",
        "a.html",
    ]);
    let seen = seen_in(&run.path("a.html"));
    let counts =
        ["turns", "failures", "bars", "active", "pictures", "requests", "overflows"].map(|key| seen[key].clone());
    assert_eq!(json!(counts), json!([3000, 30, 3000, 0, 0, 1, false]));
    assert_holds(seen["firstFailure"].as_str().unwrap(), &["Q7 </p></details><script>", "{{ 7 * 7 }}"]);
    assert_holds(seen["changes"][0].as_str().unwrap(), &["Q7 </p>", "PASS → FAIL"]);
}

#[test]
fn junit_has_a_failure_an_error_and_a_skip() {
    let result = saved(["PASS", "FAIL", "BLOCKED", "PARTIAL"].into_iter());
    let kinds = |flags: &[&str]| {
        let run = Tester::new()
            .file("a.json", &result)
            .run_bare(&[&["report", "a.json", "--junit", "a.xml"], flags].concat());
        referee("junit", &[], &run.text("a.xml"))
            .unwrap()
            .lines()
            .map(|line| line.rsplit(' ').next().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(kinds(&[]), "passed failure error failure skipped");
    assert_eq!(kinds(&["--allow-partial"]), "passed failure error passed skipped");
}

#[test]
fn a_run_that_never_reached_its_chat_is_no_green_junit() {
    let run = Tester::new().run_case_with(&lacking_password(), &["--junit", "a.xml", "--html", "a.html"]);
    assert_eq!(referee("junit", &[], &run.text("a.xml")).unwrap().matches(": error").count(), 7);
    assert_holds(&run.text("a.html"), &["Case Cannot Run"]);
}
