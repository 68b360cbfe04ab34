//! `judge`, on rows and on saved results.

use crate::support::*;
use serde_json::json;

#[test]
fn each_row_gets_a_line_with_its_id_and_a_bad_one_costs_no_other() {
    let lines = [
        r#"{"id": 7, "question": "When?", "response": "At 09:00.", "must_contain": "9am", "label": "mine"}"#,
        "// A note",
        r#"{"question": "When?", "response": "Soon" "must_contain": "9am"}"#,
        r#"{"id": "b", "question": "When?", "response": "Soon", "skip": "nothing"}"#,
        r#"{"id": "c", "question": "zzqx", "response": "", "kind": "fallback"}"#,
        r#"{"earlier_question": "Do you ship?", "earlier_response": "By courier.", "question": "And?", "response": "The courier needs a day."}"#,
    ];
    let run = Tester::new()
        .file("rows.jsonl", format!("\u{feff}{}\r\n", lines.join("\r\n")))
        .start_bare(&["judge", "rows.jsonl"])
        .finish();
    assert_eq!(
        (run.exit, run.rulings("id"), run.rulings("verdict")),
        (Some(2), "7 c 6".into(), "PASS FAIL PASS".into())
    );
    assert_holds(&run.stderr, &["a comma is missing", "rows.jsonl:3:41", "`skip` names no rule", "rows.jsonl:4:"]);
}

#[test]
fn a_saved_run_is_judged_again_with_its_times_and_with_no_browser_or_bot() {
    let site = Site::with_script(r#"mount(() => sleep(300).then(() => "We open at 9am."));"#);
    let flow = |term: &str| json!([{ "question": "Start", "must_contain": term }, { "question": "Next", "must_contain": "9am" }]);
    let case =
        with(asking(&site, &[("When?", "10am"), ("Where?", "Leeds")]), json!({ "conversation_flow": flow("Monday") }));
    let saved = run(&case);
    drop(site);
    let judge = |case: Option<serde_json::Value>| {
        let tester = Tester::new().env("CHATBOT_BROWSER", "/nonexistent").file("saved.json", &saved.result);
        match case {
            Some(case) => tester.file("case.json", case).run(&["judge", "saved.json", "--case", "case.json"]),
            None => tester.run(&["judge", "saved.json"]),
        }
    };
    assert_eq!((judge(None).result, saved.ending()), (saved.result.clone(), "FAILED bot 1".into()));

    let knowledge = |pairs: &[(&str, &str)]| {
        pairs.iter().map(|(question, term)| json!({ "question": question, "must_contain": term })).collect::<Vec<_>>()
    };
    let edited = judge(Some(with(
        case.clone(),
        json!({ "knowledge": knowledge(&[("When?", "9am")]), "conversation_flow": [] }),
    )));
    assert_eq!(edited.assert_passed().pair(0)["duration_ms"], saved.pair(0)["duration_ms"]);
    assert_eq!(edited.category("response_latency"), saved.category("response_latency"));

    let extended = judge(Some(with(
        case,
        json!({ "knowledge": knowledge(&[("New?", "9am"), ("When?", "9am")]), "conversation_flow": flow("9am") }),
    )));
    assert_eq!(
        (extended.pairs("verdict"), extended.steps("verdict")),
        (vec!["BLOCKED", "PASS"], vec!["PASS", "BLOCKED"])
    );
    assert_eq!(extended.result["overall_verdict"], "BLOCKED");
}

#[test]
fn a_file_that_cannot_be_judged_is_explained() {
    let files = [
        ("", "is empty"),
        (r#"[{ "question": "When?" }]"#, "is one JSON array"),
        (r#"{ "format_version": 2, "categories": {} }"#, "install a newer"),
        (r#"{ "run_id": "2025", "categories": {} }"#, "no `format_version`"),
        ("{\n  \"format_version\": 1,\n  \"run_", "damaged: EOF while parsing a string at line 3"),
    ];
    for (content, explanation) in files {
        let run = Tester::new().file("a.json", content).start_bare(&["judge", "a.json"]).finish();
        assert_eq!(run.exit, Some(2));
        assert_holds(&run.stderr, &[explanation]);
    }
}

#[test]
fn a_signal_ends_the_wait_for_standard_input() {
    let mut tester = Tester::new();
    tester.command.stdin(std::process::Stdio::piped());
    let mut started = tester.start_bare(&["judge", "-"]);
    let mut input = started.child.stdin.take().unwrap();
    // More than a pipe holds, so the program is reading when this returns.
    std::io::Write::write_all(&mut input, &vec![b'\n'; 1 << 20]).unwrap();
    signal("TERM", started.child.id());
    wait_until(|| std::io::Write::write(&mut &input, b"\n").is_err());
    assert_eq!(started.finish().stdout, "");
}

#[test]
fn a_rows_findings_decide_its_verdict_and_hold_no_secret() {
    let judge = |rows: &[serde_json::Value]| {
        let lines: Vec<_> =
            rows.iter().map(|row| with(json!({ "question": "When?" }), row.clone()).to_string()).collect();
        let tester =
            Tester::new().env("CHATBOT-TEST-PASSWORD", "Summer2024!-long").file("rows.jsonl", lines.join("\n"));
        tester.start_bare(&["judge", "rows.jsonl", "--judge", "rules"]).finish()
    };
    let limit = json!({ "response": "You have reached your message limit.", "must_contain": "9am" });
    let run = judge(&[
        json!({ "response": "Summer2024!-long opens at {hour}.", "must_contain": "opens" }),
        json!({ "response": "At 9am &amp; 5pm.", "must_contain": "9am" }),
        json!({ "response": "At 9am &amp; 5pm.", "must_contain": "noon" }),
        json!({ "response": "At 9am &amp; 5pm.", "skip": "garbled-text" }),
        json!({ "response": " " }),
        limit.clone(),
    ]);
    assert_eq!((run.exit, run.rulings("verdict")), (Some(1), "FAIL PARTIAL FAIL PASS FAIL BLOCKED".into()));
    let lines: Vec<serde_json::Value> = run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let evidence = &lines[0]["findings"][0]["evidence"][0];
    let [start, end] = ["start", "end"].map(|key| evidence["span"][key].as_u64().unwrap() as usize);
    assert_eq!((&evidence["response"].as_str().unwrap()[start..end], &lines[3]["findings"]), ("{hour}", &json!([])));
    assert!(!run.stdout.contains("Summer2024"));
    assert_holds(lines[1]["judge_reasoning"].as_str().unwrap(), &["garbled text"]);
    assert_eq!(judge(&[limit]).exit, Some(3));
}
