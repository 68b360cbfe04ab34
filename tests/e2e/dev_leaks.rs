//! Saved sign-ins and tokens in addresses reach no model, no MCP client and no saved conversation.

use crate::mcp::session;
use crate::support::*;
use axum::Router;
use axum::routing::get;
use serde_json::json;

const COOKIE: &str = "m4Tq8vXz1Lr6Kd39";
const TOKENS: [&str; 4] = ["Zp4Kx9Lm2Qw7Rt5Yb", "Hn3Vb8Cs1Df6Gj4Wk", "Ty7Ue2Io9Pa5Sd1Fq", "Xc6Vn1Bm8Qa3Ws7Ez"];

fn state() -> String {
    json!({ "cookies": [{ "name": "visit", "value": COOKIE, "domain": "shop.test", "path": "/" }], "origins": [] })
        .to_string()
}

fn with_sign_ins(tester: Tester) -> Tester {
    let jar = format!("{}shop.test\tFALSE\t/\tFALSE\t0\tvisit\t{COOKIE}\n", "# padding\n".repeat(2000));
    let tester = tester.file("README.md", state()).file("fixtures/anna", state()).file("notes/jar.txt", jar);
    std::os::unix::fs::symlink("fixtures/anna", tester.path().join("alias.js")).unwrap();
    tester.file("notes/plain.txt", "visit is our cookie").file("a.log", format!("session {COOKIE} began\n"))
}

fn assert_lacks(text: &str, secrets: &[&str]) {
    for secret in secrets {
        assert!(!text.contains(secret), "{secret} is in {text}");
    }
}

#[test]
fn a_model_gets_a_saved_sign_in_neither_from_the_workspace_nor_from_the_server() {
    let routes = Router::new().route("/fixtures/anna", get(state())).route("/assets/copy", get(state()));
    let app = App::with_routes("", "", routes).set("serverLogFile = 'a.log'\nsources = ['alias.js']");
    let scripts = [
        "const { files, errors } = await readWorkspaceFiles(['fixtures/anna', 'alias.js', 'notes/jar.txt'], { offset: 19990 });\n\
         return [files, errors.map((one) => one.error), (await searchWorkspace('visit')).lines];",
        "return [...await (await fetch('/fixtures/anna?raw')).text()].join(' ');",
        "return [await (await fetch('/assets/copy')).json(), await getNetworkLog(), await getDevSessionBootstrap()];",
        "await listWorkspaceDir('..')",
    ];
    let model = Model::saying(&scripts.map(host));
    let run = app.start(with_sign_ins(model.tester()), &[]).finish();
    let refusals = ["not readable: it holds a saved sign-in"; 3];
    assert_eq!(run.returned(0), json!([[], refusals, ["notes/plain.txt:1: visit is our cookie"]]));
    assert_holds(run.scripts("text")[1], &["The result is withheld"]);
    assert_eq!(run.returned(2)[0]["cookies"][0]["value"], "[redacted]");
    assert_holds(run.scripts("text")[3], &["leads out of the workspace"]);
    assert_lacks(&format!("{}{}{}", model.calls()[3].body, run.result, run.stderr), &[COOKIE]);
}

#[test]
fn a_sign_in_that_is_saved_after_the_start_is_hidden_when_the_page_opens_it() {
    let workspace = tempfile::tempdir().unwrap();
    let file = workspace.path().join("late.json");
    let save = async move || std::fs::write(file, state()).map(|()| state()).unwrap();
    let app = App::with_routes("", "", Router::new().route("/late.json", get(save)));
    let flags = [&app.site.url, "--workspace", workspace.path().to_str().unwrap(), "--settings", "chatbot-tester.toml"];
    let answers = session(
        |tester| app.configure(tester),
        &flags,
        json!([["navigate", { "path": "/late.json" }], ["read_text", {}]]),
    );
    assert_holds(&answers[1].to_string(), &["shop.test", "[redacted]"]);
    assert_lacks(&answers.to_string(), &[COOKIE]);
}

fn app_with_tokens() -> (App, String, String) {
    let [own, logged, requested, served] = TOKENS;
    let body = format!("<a href='/invite?t={requested}'>Invite</a>");
    let script = format!("console.error('lost wss://a.test/live?k={logged}'); fetch('/api?access_token={requested}');");
    let app = App::new(&body, &script).set("serverLogFile = 'a.log'\ndefaultAttachScreenshot = true");
    let url = format!("{}?page=2&pass={own}", app.site.url);
    (app, url, format!("GET /hook?signature={served} 200\n"))
}

const EVERYTHING: &str = "expect(false, location.href); return [new URLSearchParams(location.search).get('pass'), \
    document.links[0], await inspectRuntime(), await getServerStatus(), await getConsoleLogs(), await getNetworkLog(), await getServerLogs()];";
const REDACTED: [&str; 4] =
    ["?page=2&pass=[redacted]", "live?k=[redacted]", "api?access_token=[redacted]", "hook?signature=[redacted]"];

#[test]
fn tokens_in_addresses_reach_neither_the_model_nor_the_saved_conversation() {
    let ((app, url, log), model) =
        (app_with_tokens(), Model::saying(&[EVERYTHING, "throw new Error(location.href)"].map(host)));
    let run = app.configure(model.tester()).file("a.log", log).run(&["dev", &url, "--prompt", "Look."]);
    for text in [model.calls()[2].body.to_string(), run.result.to_string()] {
        assert_holds(&text, &REDACTED);
        assert_lacks(&text, &TOKENS);
    }
    assert_lacks(&(run.stdout + &run.stderr), &TOKENS);
}

#[test]
fn an_mcp_client_gets_no_token_and_no_saved_sign_in() {
    let (app, url, log) = app_with_tokens();
    let calls = json!([
        ["read_workspace_files", { "paths": ["fixtures/anna"] }],
        ["test_chatbot", { "file": "fixtures/anna" }],
        ["search_workspace", { "text": "visit" }],
        ["run_host_script", { "script": EVERYTHING }],
        ["get_network_log", {}],
        ["navigate", {}],
        ["open_app", { "url": url }],
    ]);
    let answers = session(|tester| with_sign_ins(app.configure(tester)).file("a.log", &log), &[&url], calls);
    for refused in [&answers[0], &answers[1]] {
        assert_holds(&refused.to_string(), &["it holds a saved sign-in"]);
    }
    assert_holds(&answers.to_string(), &[&REDACTED[..], &["visit is our cookie"]].concat());
    assert_lacks(&answers.to_string(), &[&TOKENS[..], &[COOKIE]].concat());
}
