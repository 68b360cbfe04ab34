//! No run costs the user a file, a screenshot, a case or another suite's progress, and none passes on old replies.

use crate::support::*;
use serde_json::{Value, json};
use std::os::unix::fs::symlink;
use std::path::Path;

const PROGRESS: &str = "chatbot-test-progress.jsonl";

/// Runs in a folder that outlasts the run.
fn run_in(home: &Tester, args: &[&str]) -> Run {
    let mut tester = Tester::new();
    tester.command.current_dir(home.path());
    tester.run_bare(args)
}

fn read(home: &Tester, file: &str) -> String {
    std::fs::read_to_string(home.path().join(file)).unwrap_or_default()
}

fn sample() -> Value {
    serde_json::from_slice(&std::fs::read(format!("{PROJECT}/tests/data/released/result-v1.json")).unwrap()).unwrap()
}

#[test]
fn an_output_replaces_no_input_and_no_other_output_by_any_spelling() {
    let state = std::fs::read_to_string(format!("{PROJECT}/tests/data/released/sign-in-v1.json")).unwrap();
    let files = [
        ("cases/a.json", with(lacking_password(), json!({ "knowledge": "../sheet.csv" })).to_string()),
        ("sheet.csv", "Question,Must contain\nWhen?,9am\n".into()),
        ("state.json", state),
        ("saved.json", sample().to_string()),
    ];
    let home = files.iter().fold(Tester::new(), |home, (name, content)| home.file(name, content));
    symlink("cases", home.path().join("linked")).unwrap();
    symlink("new.xml", home.path().join("pointer")).unwrap();
    std::fs::hard_link(home.path().join("sheet.csv"), home.path().join("twin.csv")).unwrap();
    for call in [
        "run cases --json ./cases/a.json",
        "run cases/a.json --html linked/a.json",
        "run cases --junit absent/../cases/a.json",
        "run cases --markdown twin.csv",
        "run http://127.0.0.1:9/ --questions sheet.csv --json sheet.csv",
        "run cases --state state.json --json state.json",
        "run cases --baseline saved.json --html saved.json",
        "run cases --baseline saved.json --json saved.json --only 1",
        "run cases --junit new.xml --html pointer",
        "run cases --json chatbot-test-report.md",
        "run cases --json chatbot-test-progress.jsonl",
        "report saved.json --html saved.json",
        "judge saved.json --judge rules --json saved.json",
        "merge saved.json --json saved.json",
        "init http://127.0.0.1:9/ --questions sheet.csv --output sheet.csv --force",
        "import sheet.csv --url http://127.0.0.1:9/ --output sheet.csv --force",
        "dev http://127.0.0.1:9/ --replay saved.json --save saved.json",
    ] {
        let run = run_in(&home, &call.split(' ').collect::<Vec<_>>());
        assert!(run.exit == Some(2) && run.stderr.contains("would write over"), "{call}");
        assert!(files.iter().all(|(name, content)| read(&home, name) == *content), "{call}");
    }
    let piped = run_in(&home, &["report", "saved.json", "--junit", "/dev/stdout", "--json", "/dev/stdout"]);
    assert_holds(&piped.stdout, &["<testsuites", "\"format_version\""]);
}

#[test]
fn a_baseline_that_a_blocked_run_renews_is_kept_beside_it() {
    let before = with(sample(), json!({ "run_id": "monday" })).to_string();
    let run =
        Tester::new().file("result.json", &before).run_case_with(&lacking_password(), &["--baseline", "result.json"]);
    assert_eq!((run.ending(), run.text("result.monday.json")), ("BLOCKED case 3".into(), before));
}

fn pictured(home: &Tester, result: &str) -> Vec<u8> {
    let saved: Value = serde_json::from_str(&read(home, result)).unwrap();
    let file = Path::new(result).with_file_name(saved["stopped"]["screenshot"].as_str().unwrap());
    std::fs::read(home.path().join(file)).unwrap()
}

#[test]
fn a_later_run_leaves_the_screenshots_of_an_earlier_result() {
    let down = async |uri: axum::http::Uri| (axum::http::StatusCode::SERVICE_UNAVAILABLE, format!("Closed on {uri}"));
    let (site, home) = (Site::with_routes(axum::Router::new().fallback(down)), Tester::new());
    let pictures = ["monday", "tuesday"].map(|day| {
        run_in(&home, &["run", &format!("{}{day}", site.url), "--json", day]);
        pictured(&home, day)
    });
    assert!(pictures[0] != pictures[1] && pictured(&home, "monday") == pictures[0]);
}

#[test]
fn a_saved_result_that_is_written_elsewhere_takes_no_other_results_screenshot() {
    let stop = json!({ "cause": "unavailable", "detail": "No chat.", "screenshot": "chatbot-test-shop-1.png" });
    let home = ["a", "b"].iter().fold(Tester::new(), |home, folder| {
        home.file(&format!("{folder}/result.json"), with(sample(), json!({ "stopped": stop })))
            .file(&format!("{folder}/chatbot-test-shop-1.png"), folder)
    });
    assert_eq!(run_in(&home, &["report", "a/result.json", "--json", "b/copy.json"]).exit, Some(0));
    assert_eq!([pictured(&home, "b/result.json"), pictured(&home, "b/copy.json")], [b"b", b"a"]);
}

#[test]
fn a_linked_folder_is_read_once_and_a_broken_link_is_named() {
    let named = |name: &str| with(lacking_password(), json!({ "name": name }));
    let home = Tester::new().file("cases/a.json", named("near")).file("team/b.json", named("far"));
    for (link, target) in [("cases/team", "../team"), ("team/back", "../cases"), ("cases/lost", "nowhere")] {
        symlink(target, home.path().join(link)).unwrap();
    }
    let run = run_in(&home, &["check", "cases"]);
    assert_eq!((run.exit, run.stdout.lines().count()), (Some(0), 2));
    assert!(run.stdout.contains("cases/team/b.json: far") && run.stderr.contains("Passing over cases/lost"));
    symlink("nowhere", home.path().join("cases/lost.json")).unwrap();
    assert_eq!(run_in(&home, &["check", "cases"]).exit, Some(2));
}

#[test]
fn a_selection_that_leaves_nothing_to_run_is_an_error() {
    let case = |skip: &[&str]| json!({ "url": "http://127.0.0.1:9/", "widget": "auto", "skip": skip, "knowledge": [{ "question": "When?", "must_contain": "9am" }] });
    let all_but_flow = [
        "functional_accuracy",
        "ui_availability",
        "fallback_handling",
        "response_latency",
        "conversation_continuity",
        "empty_input_handling",
    ];
    for (skipped, flags) in
        [(1, &["--only", "1"][..]), (1, &["--only", "when"]), (1, &["--questions", "a.csv"]), (6, &[])]
    {
        let tester = Tester::new().file("a.csv", "Question,Must contain\nWhere?,Leeds\n");
        let run = tester.run_case_with(&case(&all_but_flow[..skipped]), flags);
        assert!(run.exit == Some(2) && (run.stderr + &run.stdout).contains("nothing"), "{flags:?}");
    }
}

/// Two cases, of which the second has no page, so that the first stays in the progress file.
fn unfinished(site: &Site, changes: Value) -> Value {
    let blocked = json!({ "url": format!("{}absent", site.url), "widget": "auto", "name": "blocked" });
    json!([with(asking(site, &HOURS), changes), blocked])
}

#[test]
fn suites_in_one_folder_keep_their_progress_and_every_report_marks_what_was_resumed() {
    let (site, other) = (Site::with_script(OPEN_CHAT), Site::with_script(OPEN_CHAT));
    let with_token = |token: &str| unfinished(&site, json!({ "url": format!("{}?t={token}", site.url) }));
    let home =
        Tester::new().file("big.json", with_token("h4TnR8mWc2Yd6PfJ")).file("small.json", asking(&other, &HOURS));
    run_in(&home, &["run", "big.json"]);
    assert_eq!(run_in(&home, &["run", "small.json"]).exit, Some(0));
    assert!(!read(&home, PROGRESS).contains("h4TnR8mWc2Yd6PfJ") && !read(&home, PROGRESS).contains(&other.url));
    let home = home.file("big.json", with_token("p1GzK5vXa9Bq3NhL"));
    let run =
        run_in(&home, &["run", "big.json", "--resume", "--json", "a.json", "--html", "a.html", "--junit", "a.xml"]);
    assert_eq!(site.heard(), ["Hello", HOURS[0].0]);
    for text in
        ["a.html", "a.xml", "chatbot-test-report.md"].map(|file| read(&home, file)).into_iter().chain([run.stdout])
    {
        assert_holds(&text, &["this case was not run now"]);
    }
    let results: Value = serde_json::from_str(&read(&home, "a.json")).unwrap();
    assert!(results[0]["resumed_from"].is_string() && results[1]["resumed_from"].is_null());
}

#[test]
fn resume_asks_again_what_is_old_or_was_asked_in_another_way() {
    let site = Site::with_script(OPEN_CHAT);
    let state =
        |user: &str| json!({ "cookies": [{ "name": "user", "value": user, "domain": "127.0.0.1", "path": "/" }] });
    let home = Tester::new()
        .file("ann.json", state("ann"))
        .file("bo.json", state("bo"))
        .file("a.json", unfinished(&site, json!({})));
    run_in(&home, &["run", "a.json", "--state", "ann.json", "--judge", "rules"]);
    let progress = read(&home, PROGRESS);
    let old = regex::Regex::new(r#""at":\d+"#).unwrap().replace_all(&progress, r#""at":1700000000"#).into_owned();
    let stricter = json!({ "knowledge": [{ "question": HOURS[0].0, "must_contain": "noon" }] });
    let (asked, rejudged) = (["Hello", HOURS[0].0], ["Hello"]);
    for (progress, changes, user, judge, heard, verdict) in [
        (&progress, json!({}), "ann.json", "rules", &[][..], "PASSED"),
        (&old, json!({}), "ann.json", "rules", &asked, "PASSED"),
        (&progress, json!({}), "bo.json", "rules", &asked, "PASSED"),
        (&progress, json!({ "locale": "en-GB" }), "ann.json", "rules", &asked, "PASSED"),
        (&progress, json!({}), "ann.json", "local", &rejudged, "PASSED"),
        (&progress, stricter, "ann.json", "rules", &rejudged, "FAILED"),
    ] {
        let before = site.heard().len();
        let tester = Tester::new().file(PROGRESS, progress).file(user, read(&home, user));
        let run = tester
            .file("a.json", unfinished(&site, changes))
            .run(&["run", "a.json", "--resume", "--state", user, "--judge", judge]);
        let is_marked = run.result[0]["categories"]["functional_accuracy"]["qa_pairs"][0]["resumed_from"].is_string();
        assert_eq!(site.heard()[before..], *heard);
        assert_eq!((&run.result[0]["overall_verdict"], is_marked), (&json!(verdict), heard != asked));
    }
}

#[test]
fn progress_outlasts_a_sign_in_that_expired_and_was_renewed() {
    let gate =
        r#"if (document.cookie.includes("renewed")) { document.forms[0].remove(); mount(() => "We open at 9am."); }"#;
    let form = "<form><input type=email><input type=password><button>Sign in</button></form>";
    let (open, guarded) = (Site::with_script(OPEN_CHAT), Site::with_pages(&[("/", page(form, gate))]));
    let state = |id: &str| json!({ "cookies": [{ "name": "id", "value": id, "domain": "127.0.0.1", "path": "/" }] });
    let home = Tester::new().file("a.json", json!([asking(&open, &HOURS), asking(&guarded, &HOURS)]));
    let call = ["run", "a.json", "--state", "state.json", "--resume"];
    let home = home.file("state.json", state("stale"));
    assert_eq!(run_in(&home, &call).exit, Some(3));
    let home = home.file("state.json", state("renewed"));
    assert_eq!((run_in(&home, &call).exit, open.heard().len(), read(&home, PROGRESS)), (Some(0), 2, String::new()));
}
