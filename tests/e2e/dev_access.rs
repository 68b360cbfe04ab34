//! `dev` and `mcp` on an app behind a sign-in, a gateway or a proxy.

use crate::mcp::session;
use crate::support::*;
use axum::Router;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{Html, IntoResponse, Response};
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};

const HEADER_TOKEN: &str = "gate-5521-key";
const COOKIE_TOKEN: &str = "c00k1e7742";
const SETTINGS: &str = "[dev]\nstatusUrl = '/status'";
const ONCE: [&str; 4] = ["--prompt", "Test the app.", "--json", "result.json"];

fn saved_sign_in() -> Value {
    json!({ "cookies": [{ "name": "id", "value": COOKIE_TOKEN, "domain": "127.0.0.1", "path": "/" }], "origins": [] })
}

fn with_secrets(tester: Tester) -> Tester {
    let tester = tester.file("chatbot-tester.toml", SETTINGS).file("auth.json", saved_sign_in());
    tester.env("CHATBOT_HEADERS", format!("X-Gate: {HEADER_TOKEN}"))
}

/// The gateway's header and the cookies of a request.
fn credentials(headers: &HeaderMap) -> String {
    let values = ["x-gate", "cookie"].into_iter().flat_map(|name| headers.get_all(name));
    values.map(|value| value.to_str().unwrap()).collect::<Vec<_>>().join(" ")
}

/// An app with a chat, whose page shows `text`.
fn answer(uri: &Uri, text: &str, is_in_development: bool) -> Response {
    match uri.path() {
        "/status" => json!({ "devMode": is_in_development }).to_string().into_response(),
        _ => Html(page(&format!("<p>{text}</p>"), &format!("mount(() => 'We open at 9am. {text}');"))).into_response(),
    }
}

/// It answers only to the header and the cookie together, and repeats them.
fn guarded_app() -> Site {
    Site::with_routes(Router::new().fallback(async |uri: Uri, headers: HeaderMap| match credentials(&headers) {
        given if given == format!("{HEADER_TOKEN} id={COOKIE_TOKEN}") => answer(&uri, &given, true),
        _ => StatusCode::UNAUTHORIZED.into_response(),
    }))
}

#[track_caller]
fn assert_hides_secrets(text: &str) {
    assert!(!text.contains(HEADER_TOKEN) && !text.contains(COOKIE_TOKEN), "{text}");
}

#[test]
fn the_proof_and_the_browser_pass_a_gateway_and_the_model_gets_no_secret() {
    let app = guarded_app();
    let model = Model::saying(&[host("expect(true, 'it runs'); return document.querySelector('p').innerText;")]);
    let dev = |flags: &[&str]| with_secrets(model.tester()).run_bare(&[&["dev", &app.url], &ONCE[..], flags].concat());
    let refused = dev(&[]);
    assert_eq!(refused.exit, Some(3));
    assert_holds(&refused.stderr, &["The front page answered 401", "give --state or --header"]);

    let run = dev(&["--state", "auth.json"]);
    assert_eq!((run.exit, run.scripts("text")), (Some(0), vec!["[redacted] id=[redacted]"]));
    model.calls().iter().for_each(|call| assert_hides_secrets(&call.body.to_string()));
}

#[test]
fn a_mistake_in_an_access_flag_is_found_before_anything_starts() {
    let mistakes: [(&[&str], &str); 4] = [
        (&["dev", "http://127.0.0.1:9", "--header", "no colon"], "Write it as 'Name: value'"),
        (&["mcp", "--state", "chatbot-tester.toml"], "cannot be used as a saved sign-in"),
        (&["mcp", "--proxy", "ftp://127.0.0.1:9"], "the proxy is not an address"),
        (
            &["dev", "http://127.0.0.1:9", "--prompt", "x", "--state", "auth.json", "--save", "auth.json"],
            "which is --state",
        ),
    ];
    for (args, message) in mistakes {
        let run = with_secrets(Tester::new()).run_bare(args);
        assert_eq!(run.exit, Some(2), "{args:?}");
        assert_holds(&run.stderr, &[message]);
    }
}

/// It answers in place of any site, to the user `qa` with the password `p@ss`.
fn proxy(is_in_development: bool) -> Site {
    Site::with_routes(Router::new().fallback(async move |uri: Uri, headers: HeaderMap| {
        match headers.get("proxy-authorization").is_some_and(|given| given == "Basic cWE6cEBzcw==") {
            true => answer(&uri, "Through the proxy, with p@ss", is_in_development),
            false => {
                (StatusCode::PROXY_AUTHENTICATION_REQUIRED, [("proxy-authenticate", "Basic realm=x")]).into_response()
            }
        }
    }))
}

fn through(proxy: &Site, tester: Tester) -> Tester {
    tester.env("CHATBOT_PROXY", proxy.url.replace("//", "//qa:p%40ss@"))
}

#[test]
fn the_proof_and_the_browser_both_go_through_the_proxy() {
    let (proxy, url) = (proxy(true), format!("http://127.0.0.1:{}/", free_port()));
    let model = Model::saying(&[host("expect(true, 'it runs'); return document.querySelector('p').innerText;")]);
    let tester = || model.tester().file("chatbot-tester.toml", SETTINGS);
    let run = through(&proxy, tester()).run_bare(&[&["dev", &url], &ONCE[..]].concat());
    assert_eq!((run.exit, run.scripts("text")), (Some(0), vec!["Through the proxy, with [redacted]"]));

    let refused = tester().run_bare(&["dev", &url, "--proxy", &proxy.url]);
    assert_eq!(refused.exit, Some(3));
    assert_holds(&refused.stderr, &["answered 407", "password in CHATBOT_PROXY"]);
}

#[test]
fn a_local_development_server_proves_nothing_about_what_the_proxy_leads_to() {
    let (proxy, local) = (proxy(false), App::new("", ""));
    let tester = || through(&proxy, Tester::new().env("CHATBOT_BROWSER", "/no/such/browser"));
    assert_eq!(local.configure(tester().env("NO_PROXY", "*")).run_bare(&["dev", &local.site.url]).exit, Some(3));

    let tester = tester().file("chatbot-tester.toml", "[dev]\ndevOutputPattern = '^In debug mode'");
    let run = tester.run_bare(&["dev", &local.site.url, "--", "sh", "-c", "echo In debug mode; exec cat"]);
    assert_eq!(run.exit, Some(3));
    assert_holds(&run.stderr, &["with no proxy", "Set `statusUrl`"]);
}

/// An app in development mode, and the credentials of each request that it got.
fn stranger() -> (Site, Arc<Mutex<Vec<String>>>) {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let note = async move |uri: Uri, headers: HeaderMap| {
        log.lock().unwrap().push(credentials(&headers));
        answer(&uri, "", true)
    };
    (Site::with_routes(Router::new().fallback(note)), seen)
}

#[test]
fn without_a_list_of_hosts_an_agent_cannot_take_the_secrets_beyond_the_command_lines_app() {
    let (app, (other, seen)) = (guarded_app(), stranger());
    let calls = json!([
        ["run_host_script", { "script": "return document.querySelector('p').innerText;" }],
        ["open_app", { "url": other.url }],
        ["test_chatbot", { "case": asking(&other, &HOURS) }],
    ]);
    let answers = session(with_secrets, &[&app.url, "--state", "auth.json", "--judge", "rules"], calls);
    assert_holds(&answers.to_string(), &["[redacted] id=[redacted]", "is open", "PASSED"]);
    assert_hides_secrets(&answers.to_string());
    let seen = seen.lock().unwrap();
    assert!(seen.len() > 3 && seen.iter().all(String::is_empty), "{seen:?}");
}

#[test]
fn with_a_list_of_hosts_an_agents_calls_get_the_secrets_on_those_hosts_only() {
    let (app, (other, seen)) = (guarded_app(), stranger());
    let calls = json!([
        ["open_app", { "url": app.url }],
        ["test_chatbot", { "case": asking(&app, &HOURS) }],
        ["open_app", { "url": other.url }],
        ["test_chatbot", { "case": asking(&other, &HOURS) }],
    ]);
    let tester = |tester| with_secrets(tester).env("CHATBOT_ALLOWED_HOSTS", &app.url);
    let answers = session(tester, &["--state", "auth.json", "--judge", "rules"], calls);
    let expected = ["is open", "9am. [redacted] id=[redacted]", "is not in CHATBOT_ALLOWED_HOSTS", "BLOCKED"];
    (0..4).for_each(|call| assert_holds(&answers[call].to_string(), &[expected[call]]));
    assert_hides_secrets(&answers.to_string());
    assert_eq!(seen.lock().unwrap().len(), 0);
}
