//! A conversation or an MCP session becomes a test that is red with the bug and green without it.

use crate::mcp::text;
use crate::support::*;
use serde_json::{Value, json};
use std::path::Path;

/// A list whose count is one too high, or with `fixed` a right one that also has a new button.
fn todos(fixed: bool) -> App {
    let (extra, surplus) = if fixed { ("<button>Sort</button>", 0) } else { ("", 1) };
    let row = |title| format!("<li>{title} <button onclick='this.parentNode.remove(); count()'>Delete</button></li>");
    let body = format!("{extra}<ul>{}{}</ul><p id=left></p>", row("Milk"), row("Tea"));
    App::new(
        &body,
        &format!("window.count = () => (left.textContent = document.querySelectorAll('li').length + {surplus});"),
    )
}

const CHECK: &str =
    "expect(document.querySelector('li').innerText.startsWith('Milk') && left.textContent === '1', 'one is left');";

fn scripts_in(saved: &str) -> Vec<String> {
    let saved: Value = serde_json::from_str(saved).unwrap();
    saved["entries"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|entry| Some(entry["script"].as_str()?.trim().into()))
        .collect()
}

#[test]
fn saving_drops_exploration_and_what_was_withdrawn_and_says_that_the_test_is_red() {
    let model = Model::new(Wire::OpenAi, |call| {
        Say::Text(match call.number {
            0 => host("return await getConsoleLogs();"),
            1 => host("expect((await readText()).includes('Jam'), 'there is jam');"),
            2 => host("expect.withdraw('there is jam', 'I guessed'); return await takeSnapshot();"),
            3 => host(&format!("await click('{}'); {CHECK}", call.found(r#"Tea"\n *button "Delete" (@\w+)"#))),
            _ => REPORT.into(),
        })
    });
    let run = todos(false).start(model.tester(), &["--save", "saved.json"]).finish();
    let (saved, calls) = (run.text("saved.json"), model.calls());
    assert_eq!((run.exit, scripts_in(&saved).len(), run.scripts("status").len()), (Some(1), 2, 4));
    assert_holds(&run.stdout, &["WITHDRAWN  Step 2: there is jam (I guessed)", "Expectations that held: 0 of 1."]);
    assert_holds(&run.stderr, &["It is red now. Step 2 expected: one is left"]);
    assert_holds(calls[2].newest(), &["Steps left: 6 of 8. Failures so far: 1."]);
    assert_holds(calls[3].newest(), &["Steps left: 5 of 8. Failures so far: 0."]);

    let replay = |app: App| {
        let args = ["dev", &app.site.url, "--replay", "saved.json", "--junit", "out.xml"];
        let run = app.configure(Tester::new()).file("saved.json", &saved).run(&args);
        (run.exit, run.text("out.xml"))
    };
    let [(red, failed), (green, passed)] = [false, true].map(todos).map(replay);
    assert_eq!((red, green), (Some(1), Some(0)));
    assert_holds(&failed, &["name=\"Step 2: one is left\"", "failures=\"1\""]);
    assert_holds(&passed, &["name=\"Step 2: one is left\"", "failures=\"0\""]);
    referee("junit", &[], &failed).unwrap();
}

#[test]
fn an_uncaught_error_fails_a_run_whose_expectations_hold_unless_another_site_threw_it() {
    let tracker = Site::with_routes(axum::Router::new().route(
        "/t.js",
        axum::routing::get("addEventListener('click', () => { window.isTracked = true; null.seen; });"),
    ));
    let body = format!(
        "<script src={}t.js></script><button onclick='null.total'>Pay</button><button>Wait</button>",
        tracker.url.replace("127.0.0.1", "tracker.test")
    );
    let run = |target| {
        let model = Model::saying(&[host(&format!("await click('{target}'); expect(window.isTracked, 'clicked');"))]);
        let tester = model.tester().browser_flags("'--host-resolver-rules=MAP tracker.test 127.0.0.1'");
        App::new(&body, "").start(tester, &[]).finish()
    };
    let failed = run("Pay");
    assert_eq!((failed.exit, run("Wait").exit), (Some(1), Some(0)));
    assert_holds(&failed.stdout, &["FAILED  Step 1 met an error in the page: Uncaught TypeError", "'total'"]);
}

#[test]
fn an_error_while_the_app_loads_counts_for_the_first_step() {
    let run = App::new("", "null.start;").run(&[host("expect(true, 'it is there');")], &[]);
    assert_holds(&run.stdout, &["FAILED  Step 1 met an error in the page", "'start'"]);
}

#[test]
fn a_step_that_speaks_up_only_when_the_app_is_broken_is_kept() {
    let guard = "if ((await readText()).includes('Oops')) expect(false, 'no banner');";
    let run = App::new("", "").run(&[host(guard), host("expect(true, 'it is there');")], &["--save", "a.json"]);
    assert_eq!(App::new("Oops", "").replay(&run.text("a.json")).exit, Some(1));
}

#[test]
fn saving_says_when_a_test_that_passed_depends_on_what_the_server_has_stored() {
    let visits = std::sync::Arc::new(std::sync::atomic::AtomicUsize::new(0));
    let count = async move || visits.fetch_add(1, std::sync::atomic::Ordering::SeqCst).to_string();
    let app = App::with_routes("", "", axum::Router::new().route("/next", axum::routing::get(count)));
    let run = app.run(
        &[host("expect((await (await fetch('/next')).text()) === '0', 'it is the first');")],
        &["--save", "a.json"],
    );
    assert_holds(&run.stderr, &["It is red now although it passed at first"]);
}

#[test]
fn an_mcp_session_is_saved_and_replays_red_with_the_bug_and_green_without() {
    let (app, workspace) = (todos(false), tempfile::tempdir().unwrap());
    std::fs::write(workspace.path().join("chatbot-tester.toml"), "[dev]\nstatusUrl = '/status'").unwrap();
    let save = json!(["save_session", { "file": "tests/todos.json" }]);
    let calls = json!([
        save,
        ["get_console_logs", {}],
        ["take_snapshot", {}],
        ["click", { "target": "Delete" }],
        ["click", { "target": r#"{{Tea"\n *button "Delete" (@\w+)}}"# }],
        ["run_app_script", { "script": "expect(!(await page.read()).includes('Tea'), 'the row is gone');" }],
        ["run_host_script", { "script": CHECK }],
        save,
        ["read_text", { "target": "#left" }],
    ]);
    let flags = [&app.site.url, "--workspace", workspace.path().to_str().unwrap()];
    let answers = crate::mcp::session(|tester| tester, &flags, calls);
    assert_holds(text(&answers[0]), &["checks nothing"]);
    assert_holds(text(&answers[7]), &["It is red now. Step 4 expected: one is left"]);
    assert_eq!(text(&answers[8]), "2", "the replay has disturbed the page in use");
    let saved = std::fs::read_to_string(Path::join(workspace.path(), "tests/todos.json")).unwrap();
    assert_eq!([false, true].map(|fixed| todos(fixed).replay(&saved).exit), [Some(1), Some(0)]);
}
