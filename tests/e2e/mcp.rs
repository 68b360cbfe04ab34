//! `mcp`, with the official TypeScript SDK as its client, in `tests/referees/mcp.mjs`.

use crate::support::*;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::sync::atomic::Ordering::SeqCst;

/// Makes each call in turn, where null lists the tools, and gives the answers.
pub fn session(tester: impl Fn(Tester) -> Tester, flags: &[&str], calls: Value) -> Value {
    let (client, calls) = (format!("{PROJECT}/tests/referees/mcp.mjs"), calls.to_string());
    let run = tester(Tester::through("node"))
        .start_bare(&[&[&client, &calls, env!("CARGO_BIN_EXE_chatbot-tester"), "mcp"], flags].concat())
        .finish();
    assert_eq!(run.exit, Some(0));
    serde_json::from_str(&run.stdout).unwrap()
}

pub fn text(answer: &Value) -> &str {
    answer["content"][0]["text"].as_str().unwrap()
}

fn tool_names(answer: &Value) -> Vec<&str> {
    answer["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap()).collect()
}

#[test]
fn a_client_lists_the_tools_and_audits_the_demo_chatbot_with_progress() {
    let mut shop = Tester::new().start_bare(&["demo", "--serve"]);
    let case = json!({
        "widget": "auto",
        "knowledge": [{ "question": "When are you open?", "must_contain": ["9am"] }],
        "skip": ["fallback_handling", "conversation_continuity", "empty_input_handling"],
    });
    let answers = session(
        |tester| tester,
        &[],
        json!([null, ["test_chatbot", { "url": shop.link(), "case": case, "audit": true }]]),
    );
    signal("INT", shop.child.id());
    shop.finish();
    assert_eq!(tool_names(&answers[0]), ["test_chatbot", "open_app"]);
    let result = &answers[1]["structuredContent"]["results"][0];
    assert_eq!((&result["overall_verdict"], &result["findings"]), (&json!("PASSED"), &json!([])));
    assert_holds(text(&answers[1]), &["PASSED", "When are you open?", "The audit read 2 pages"]);
    assert_eq!(answers[1]["structuredContent"]["report"], text(&answers[1]));
    assert_holds(&answers[1]["progress"].to_string(), &["Opening the chat", "Sending"]);
}

#[test]
fn a_client_drives_an_app_and_reads_its_console() {
    let app = App::new("<button onclick='console.error(`pressed`)'>Pay</button>", "console.log('loaded');");
    let calls = json!([
        null,
        ["click", { "target": "Pay" }],
        ["get_console_logs", { "afterIndex": 1 }],
        ["capture_page_screenshot_data_url", {}],
        ["run_host_script", { "script": "expect(true, 'it runs'); return document.title;" }],
        ["run_app_script", { "script": "return document.title;" }],
        ["get_scripting_manifest", {}],
    ]);
    let answers = session(|tester| app.configure(tester), &[&app.site.url], calls);
    assert_eq!(tool_names(&answers[0]).len(), 30);
    for tool in answers[0]["tools"].as_array().unwrap() {
        let mut parameters = tool["inputSchema"]["properties"].as_object().unwrap().values();
        assert!(
            parameters.all(|parameter| parameter["description"].as_str().is_some_and(|text| text.len() > 8)),
            "{tool}"
        );
    }
    assert!(text(&answers[2]).contains("pressed") && !text(&answers[2]).contains("loaded"));
    assert_eq!(
        (&answers[3]["content"][1]["mimeType"], text(&answers[4])),
        (&json!("image/png"), "Held: it runs\nShop")
    );
    assert!(answers[5]["isError"] == true && text(&answers[5]).contains("document is not defined"));
    assert_holds(text(&answers[6]), &["page.click("]);
}

#[test]
fn the_second_wall_registers_no_tool_for_a_server_that_is_not_in_development() {
    let (live, local) = (App::new("", "report('opened');"), App::new("", ""));
    live.in_development.store(false, SeqCst);
    let calls = json!([null, ["get_console_logs", {}], ["open_app", { "url": live.site.url }], ["open_app", { "url": local.site.url }], null]);
    let answers = session(|tester| live.configure(tester), &[&live.site.url], calls);
    assert_eq!((tool_names(&answers[0]), live.site.heard()), (vec!["test_chatbot", "open_app"], vec![]));
    assert_holds(text(&answers[1]), &["No app is open"]);
    assert_holds(text(&answers[2]), &["does not report development mode"]);
    assert_eq!((&answers[3]["listChanged"], tool_names(&answers[4]).len()), (&json!(true), 30));
}

#[test]
fn a_wrong_call_is_an_error_that_says_why() {
    let with_token = with(lacking_password(), json!({ "credentials": { "password_env": "GITHUB_TOKEN" } }));
    let cases = [
        (json!({}), "Give a `url`"),
        (json!({ "address": "x" }), "no argument `address`"),
        (json!({ "file": "missing.json" }), "cannot read missing.json"),
        (json!({ "case": { "widget": "auto" } }), "url"),
        (json!({ "case": with_token }), "own tokens"),
        (json!({ "case": lacking_password() }), "CHATBOT_ALLOWED_HOSTS"),
    ];
    let answers =
        session(|tester| tester, &[], cases.iter().map(|(arguments, _)| json!(["test_chatbot", arguments])).collect());
    for (index, (_, problem)) in cases.iter().enumerate() {
        assert!(answers[index]["isError"] == true && text(&answers[index]).contains(problem), "{}", answers[index]);
    }
}

#[test]
fn navigate_frees_a_page_that_a_loop_holds() {
    let app = App::new("<h1>Alive</h1>", "");
    let calls = json!([["run_host_script", { "script": "setTimeout(() => { for (;;); }, 300);" }], ["sleep", { "milliseconds": 1000 }], ["navigate", {}], ["read_text", {}]]);
    assert_eq!(text(&session(|tester| app.configure(tester), &[&app.site.url], calls)[3]), "Alive");
}

#[test]
fn a_report_that_was_not_posted_is_told_in_the_structured_content_too() {
    let tracker = Tracker::with_case(BOTH[0], &lacking_password()).failing(Fault::new("POST", 403, "No access"));
    let signed_in = |tester: Tester| tester.env(tracker.address().0, &tracker.origin).env("GITHUB_TOKEN", TOKEN);
    let answers = session(signed_in, &[], json!([["test_chatbot", { "url": tracker.url() }]]));
    assert_holds(&answers[0]["structuredContent"]["notes"].to_string(), &["The report was not posted"]);
}

/// The SDK does not speak this version of the protocol.
#[test]
fn a_client_of_2026_07_28_is_told_of_new_tools_through_its_subscription() {
    let app = App::new("", "");
    let tester = app.configure(Tester::through("sh"));
    let pipe = tester.path().join("input");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let mut started = tester.start_bare(&["-c", r#"exec "$0" mcp < input"#, env!("CARGO_BIN_EXE_chatbot-tester")]);
    let mut input = std::fs::File::options().write(true).open(pipe).unwrap();
    let mut lines = BufReader::new(started.child.stdout.take().unwrap()).lines();
    let mut next = || serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap();
    let mut send = |id: u32, method: &str, mut params: Value| {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientInfo": { "name": "test", "version": "1" },
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        writeln!(input, "{}", json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })).unwrap();
    };
    send(1, "subscriptions/listen", json!({ "notifications": { "toolsListChanged": true } }));
    assert_eq!(next()["params"]["notifications"], json!({ "toolsListChanged": true }));
    send(2, "tools/call", json!({ "name": "open_app", "arguments": { "url": app.site.url } }));
    let told = [next(), next()].into_iter().find(|message| message["method"] == "notifications/tools/list_changed");
    assert_eq!(told.unwrap()["params"]["_meta"]["io.modelcontextprotocol/subscriptionId"], 1);
    send(3, "tools/list", json!({}));
    assert_eq!(tool_names(&next()["result"]).len(), 30);
    drop(input);
    assert_eq!(started.finish().exit, Some(0));
}
