//! Getting to a valid case: `init`, `check`, `import`, spreadsheets, the schema and `doctor`.

use crate::support::*;
use serde_json::{Value, json};

const SHEET: &str = "\u{feff}Release 4;;\r\n\r\nQUESTION;Must contain;Owner\r\nWhen do you open?;\"9am\r\nopen\";QA\r\n;;\r\n\"And on\r\nSunday?\";9:00:00;\r\n";

#[test]
fn init_shows_what_it_found_and_writes_a_case_that_runs_its_sheet() {
    let site = Site::with_script(r#"launcher((parent) => mount(() => "We open at 9am.", { parent }));"#);
    let init = Tester::new().file("q.csv", SHEET).run_bare(&[
        "init",
        &site.url,
        "--questions",
        "q.csv",
        "--output",
        "cases/shop.json",
    ]);
    assert_eq!((init.exit, site.heard()), (Some(0), vec!["Hello".into()]));
    assert_holds(
        &init.stdout,
        &["Pressed \"Chat with us\"", "Found the input: \"Type a message\"", "Good day", "It has 2 questions"],
    );
    let run = Tester::new().run(&["run", &init.path("cases/shop.json"), "--only", "accuracy"]);
    assert_eq!(run.assert_passed().pairs("question"), ["When do you open?", "And on\nSunday?"]);
    run.assert_reports("these columns are ignored");
}

#[test]
fn init_replaces_no_file_and_writes_none_behind_a_sign_in() {
    let site = Site::behind_sign_in(OPEN_CHAT);
    let kept = Tester::new().file("chatbot-test.json", "mine").run_bare(&["init", &site.url]);
    assert_eq!((kept.exit, &*kept.text("chatbot-test.json")), (Some(2), "mine"));
    let walled = Tester::new().run_bare(&["init", &site.url]);
    assert!(walled.exit == Some(3) && !walled.list(".").contains(&"chatbot-test.json".into()));
    assert_holds(&walled.stdout, &["chatbot-tester login"]);
}

#[test]
fn a_url_takes_questions_and_is_then_no_lite_run() {
    let site = Site::with_script(OPEN_CHAT);
    let run = Tester::new().file("q.tsv", "Question\tKeywords\nHours?\t9am").run(&[
        "run",
        &site.url,
        "--questions",
        "q.tsv",
        "--only",
        "1",
    ]);
    assert!(run.assert_passed().pairs("question") == ["Hours?"] && !run.report.contains("Lite mode"));
}

#[test]
fn check_reads_json_yaml_and_sheets_alike_with_no_browser() {
    let json = r#"{"url": "https://shop.example", "widget": "auto", "knowledge": [
        {"question": "When do you open?", "must_contain": ["9am", "open"]}, {"question": "And on\nSunday?", "must_contain": "9:00"}]}"#;
    let tester = Tester::new()
        .env("CHATBOT_BROWSER", "/no/such/browser")
        .file("cases/a.json", json)
        .file("cases/data/q.csv", SHEET);
    let tester = tester.file("cases/b.yaml", "url: https://shop.example\r\nwidget: auto\r\nknowledge: data\\q.csv\r\n");
    let run = tester.run_bare(&["check", "cases", "--json"]);
    let lines: Vec<_> = run.stdout.lines().collect();
    assert_eq!((run.exit, lines.len(), lines[0]), (Some(0), 2, lines[1]));
}

#[test]
fn check_names_every_file_that_is_wrong() {
    let case = json!({ "url": "https://shop.example", "widget": "auto", "knowledge": "gone.xlsx" });
    let tester = Tester::new()
        .file("a.json", case)
        .file("b.csv", "Question,Keywords\nHours?,9am\nPrice?,\n")
        .file("c.csv", SHEET);
    let run = tester.run_bare(&["check", "a.json", "b.csv", "c.csv"]);
    assert_eq!(run.exit, Some(2));
    assert_holds(&run.stderr, &["cannot read gone.xlsx", "b.csv:3:1"]);
    assert_holds(&run.stdout, &["not valid  a.json", "ok  c.csv: 2 questions"]);
}

#[test]
fn a_ticket_may_name_no_local_file() {
    let case = json!({ "url": "http://127.0.0.1:9/", "widget": "auto", "knowledge": "q.csv" });
    let tracker = Tracker::with_case(Service::GitHub, &case);
    let run = tracker.tester().file("q.csv", SHEET).run(&["run", &tracker.url()]);
    assert_eq!(run.ending(), "BLOCKED case 3");
    assert_holds(&run.stdout, &["only a local case file may"]);
}

#[test]
fn import_writes_a_valid_case_and_lists_the_rest_by_line() {
    let config = json!({ "botium": { "Capabilities": { "WEBDRIVERIO_URL": "https://shop.example/" } } });
    let tester = Tester::new()
        .file("old/botium.json", config)
        .file("old/a.convo.txt", "Hours\n#me\nWhen?\n#bot\n9am\nINTENT hours\n");
    let run = tester.file("old/b.csv", "question,__expected\nWhere?,icontains: Leeds").run_bare(&["import", "old"]);
    assert_eq!((run.exit, run.stderr.trim()), (Some(0), "old/a.convo.txt:6: `INTENT hours` has no equivalent."));
    assert_holds(
        &Tester::new().run_bare(&["check", &run.path("chatbot-test.json")]).stdout,
        &["shop.example, 2 questions"],
    );
}

#[test]
fn import_follows_the_links_of_a_file_and_does_not_write_over_them() {
    let import = |more: &[&str]| {
        let tester = Tester::new().file("a.yaml", "prompts: ['To {{town}}?']\ntests: file://*.csv");
        let command = [&["import", "a.yaml", "--url", "https://shop.example/"], more].concat();
        tester.file("towns.csv", "town,__expected\nLeeds,is-refusal").run_bare(&command)
    };
    let run = import(&[]);
    assert_holds(&std::fs::read_to_string(run.path("chatbot-test.json")).unwrap(), &["To Leeds?", "must_refuse"]);
    assert_holds(&import(&["--output", "towns.csv", "--force"]).stderr, &["The imported tests use towns.csv"]);
}

#[test]
fn the_schema_takes_every_key_of_a_case_and_refuses_what_the_reader_refuses() {
    let page = std::fs::read_to_string(format!("{PROJECT}/docs/case.md")).unwrap();
    let documented: Value =
        serde_json::from_str(page.split("```json").nth(1).unwrap().split("```").next().unwrap()).unwrap();
    let rest = json!({
        "skip": ["fallback_handling"], "fallback_probes": ["x"], "continuity": { "question": "a", "follow_up": "b" }, "locale": "de",
        "x-owner": "Kim", "viewport": "390x844", "user_agent": "x", "limits": { "$comment": "a", "probe_seconds": 1, "reply_seconds": 1, "latency_seconds": 1, "quiet_seconds": 1 },
        "widget": { "ready_hint": "auto", "response_done_hint": "auto", "before_chat": [{ "fill": "a", "with": 1 }], "selectors": { "trigger": "a" } },
    });
    let unjudged = json!([{ "question": "a", "skip": ["echo"] }]);
    let question = json!({
        "question": "a", "id": 1, "tags": "b", "severity": "minor", "known_failure": "c", "paraphrases": ["d"],
        "must_match": "e", "must_refuse": true, "max_words": 5, "number_in_range": "1 to 2",
    });
    let steps = json!([{ "fill": { "a": "b" }, "click": "c", "capture": { "d": "e" } }, { "upload": "a.json", "no_reply": true }]);
    let flow = json!({ "name": "a", "tags": ["b"], "steps": steps });
    let goal =
        json!({ "goal": "a", "facts": { "b": ["c", 1] }, "persona": "d", "max_messages": 3, "must_contain": "e" });
    let right = [
        json!({}),
        rest,
        json!({ "pass_rate": "95%", "vars": { "n": 4 }, "knowledge": [question], "flows": [flow], "goals": [goal] }),
        json!({ "sources": ["http://127.0.0.1:9/faq"], "knowledge": unjudged, "skip": ["brittle"] }),
        json!({ "audit": { "messages": 35, "pages": 1, "external_links": true }, "knowledge": unjudged }),
    ];
    let wrong = [
        json!({ "audit": { "messages": 34 } }),
        json!({ "audit": { "page": 3 } }),
        json!({ "knowledge": [{ "question": "a", "severity": "dire" }] }),
        json!({ "knowledge": [{ "question": "a", "must_contain": "b", "skip": ["fallback_handling"] }] }),
        json!({ "widget": { "ready_hint": "a" } }),
        json!({ "flows": [{ "name": "a" }] }),
        json!({ "goals": [{ "facts": {}, "must_contain": "a" }] }),
        json!({ "skip": ["x"] }),
        json!({ "owner": "Kim" }),
        json!({ "continuity": { "followup_text": "b" } }),
    ];
    let validity = [vec![true; right.len()], vec![false; wrong.len()]].concat();
    let cases: Vec<_> = right.into_iter().chain(wrong).map(|keys| with(documented.clone(), keys).to_string()).collect();
    let by_reader =
        cases.iter().map(|case| Tester::new().file("a.json", case).run_bare(&["check", "a.json"]).stderr.is_empty());
    assert_eq!(by_reader.collect::<Vec<_>>(), validity);
    let by_schema = referee(
        "case-schema",
        &cases.iter().map(String::as_str).collect::<Vec<_>>(),
        &Tester::new().run_bare(&["schema"]).stdout,
    );
    assert_eq!(format!("[{}]", by_schema.unwrap().trim()), json!(validity).to_string());
}

#[test]
fn bash_completes_a_flag() {
    let script = r#"eval "$("$0" completions bash)"; COMP_WORDS=(chatbot-tester run --wor); COMP_CWORD=2
        "$(complete -p chatbot-tester | grep -o '_chatbot[a-z_-]*')" chatbot-tester --wor run; echo "${COMPREPLY[@]}""#;
    assert_eq!(
        Tester::through("bash").run_bare(&["-c", script, env!("CARGO_BIN_EXE_chatbot-tester")]).stdout,
        "--workers\n"
    );
}

#[test]
fn doctor_tries_each_thing_and_names_what_fails() {
    let model = Model::new(Wire::OpenAi, |call| Say::Text(call.all("PASS")));
    let well = model.tester().run_bare(&["doctor"]);
    assert_eq!(well.exit, Some(0));
    assert_holds(&well.stdout, &["ok      Browser", "ok      git", "-       GitHub", "openai/m1 gave a verdict"]);

    let github = Server::start(axum::Router::new().fallback(axum::http::StatusCode::UNAUTHORIZED));
    let tester = model.tester().env("OPENAI_API_KEY", "a-wrong-key").env("CHATBOT_BROWSER", "/no/such/browser");
    let ill = tester
        .env("GITHUB_API_URL", &github.origin)
        .env("GITHUB_TOKEN", TOKEN)
        .env("CHATBOT_RESULTS_REPO", "a/b")
        .run_bare(&["doctor"]);
    assert_eq!(ill.exit, Some(4));
    assert_holds(
        &ill.stdout,
        &["FAILED  Browser", "answered 401. Check that GITHUB_TOKEN", "FAILED  Results", "OPENAI_API_KEY"],
    );
}
