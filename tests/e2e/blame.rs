//! The bot is not blamed for a rate limit, for our network or for our browser.

use crate::support::*;
use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse};
use axum::routing::{get, post};
use serde_json::json;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// A chat whose bot is at this address, which is a template of JavaScript.
fn calling(address: &str) -> String {
    let script = format!(
        r#"mount(async (text) => {{
            const response = await fetch(`{address}`, {{ method: "POST", body: text }}).catch(() => null);
            return response?.ok ? response.text() : "Voi ei.";
        }}, {{ answersProbe: false }});"#
    );
    page("", &script)
}

/// Turns away the requests with these numbers, and notes when each came. The first is for the page.
fn limiting(refused: fn(usize) -> bool) -> (Site, Arc<Mutex<Vec<Instant>>>) {
    let times = Arc::new(Mutex::new(Vec::new()));
    let noted = times.clone();
    let gate = move |answer: String| {
        let noted = noted.clone();
        async move || {
            let mut times = noted.lock().unwrap();
            times.push(Instant::now());
            let refusal = (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "3")]).into_response();
            if refused(times.len()) { refusal } else { Html(answer).into_response() }
        }
    };
    let routes =
        Router::new().route("/", get(gate(calling("/bot")))).route("/bot", post(gate("We open at 9am.".into())));
    (Site::with_routes(routes), times)
}

#[test]
fn a_rate_limit_is_waited_out_as_the_site_asks() {
    let (site, times) = limiting(|number| matches!(number, 1 | 4));
    assert_eq!(run(&asking(&site, &HOURS)).assert_passed().replies(), ["We open at 9am."]);
    let times = times.lock().unwrap();
    assert_eq!(times.len(), 5);
    assert!((times[1] - times[0]).min(times[4] - times[3]) >= Duration::from_secs(3));
}

#[test]
fn a_name_that_does_not_resolve_is_named_whether_it_is_the_pages_the_widgets_or_the_bots() {
    let loader = page(r#"<button>Shop</button><script src="http://gone.test/widget.js"></script>"#, "");
    let site = Site::with_pages(&[("/widget", loader), ("/bot", calling("http://gone.test/bot"))]);
    for url in ["http://gone.test/".into(), format!("{}widget", site.url), format!("{}bot", site.url)] {
        // The rule answers inside the browser, so no name server is asked.
        let tester = Tester::new().browser_flags("--no-proxy-server '--host-resolver-rules=MAP gone.test ~NOTFOUND'");
        assert_eq!(
            tester.run(&["run", &url]).assert_reports("could not be resolved").ending(),
            "BLOCKED case 3",
            "{url}"
        );
    }
}

#[test]
fn a_proxy_that_dies_during_the_run_is_named() {
    // A server that answers every address is a proxy too.
    let hold = post(async |text: String| if text == "Hello" { "Good day." } else { std::future::pending().await });
    let chat = calling("/bot").replace("const response", "report(text); const response");
    let proxy = Site::with_routes(Router::new().route("/", get(Html(chat))).route("/bot", hold));
    let started =
        Tester::new().file("case.json", asking(&proxy, &HOURS)).start(&["run", "case.json", "--proxy", &proxy.url]);
    wait_until(|| proxy.heard().len() == 2);
    drop(proxy);
    assert_eq!(started.finish().assert_reports("The proxy did not").ending(), "BLOCKED case 3");
}

#[test]
fn a_public_page_reaches_a_private_bot_only_when_that_is_allowed() {
    let bot = Site::with_routes(
        Router::new().route("/bot", post(([("access-control-allow-origin", "*")], "We open at 9am."))),
    );
    let site = Site::with_pages(&[("/", calling(&format!("{}bot", bot.url)))]);
    let as_public =
        format!("--ip-address-space-overrides={}=public", site.url["http://".len()..].trim_end_matches('/'));
    let run = |flags| Tester::new().browser_flags(&as_public).run_case_with(&asking(&site, &HOURS), flags);
    assert_eq!(run(&[]).assert_reports("--allow-local-network").ending(), "BLOCKED case 3");
    run(&["--allow-local-network"]).assert_passed();
}

#[test]
fn the_browser_does_not_call_itself_headless_and_keeps_its_client_hints() {
    let serve = async |headers: HeaderMap| {
        let sent = format!("{:?} {:?}", headers["user-agent"], headers["sec-ch-ua"]).replace(['"', '\\'], "");
        Html(page(
            "",
            &format!("mount(() => `{sent} ${{navigator.userAgent}} ${{navigator.userAgentData.brands[0].brand}}`);"),
        ))
    };
    let site = Site::with_routes(Router::new().route("/", get(serve)));
    let run = run(&asking(&site, &[("Who?", "Chromium")]));
    assert!(!run.assert_passed().replies()[0].contains("Headless"));
}

#[test]
fn a_widget_in_a_cross_site_frame_has_its_cookies_and_its_saved_storage() {
    let host = r#"document.body.append(element(`<iframe src="http://localhost:${location.port}/chat" width=420 height=420></iframe>`));"#;
    let chat = r#"document.cookie = "kept=yes; SameSite=None; Secure"; mount(() => `9am ${document.cookie} ${localStorage.user}`);"#;
    let site = Site::with_pages(&[("/", page("", host)), ("/chat", page("", chat))]);
    let origin = site.url.trim_end_matches('/');
    let storage = json!({ "origin": origin.replace("127.0.0.1", "localhost"), "localStorage": [{ "name": "user", "value": "ada" }] });
    // As Playwright saves it, and as `login` does.
    for storage in [storage.clone(), with(storage, json!({ "topLevelOrigin": origin }))] {
        let tester = Tester::new().file("state.json", json!({ "cookies": [], "origins": [storage] }));
        assert_eq!(
            tester.run_case_with(&asking(&site, &HOURS), &["--state", "state.json"]).replies(),
            ["9am kept=yes ada"]
        );
    }
}

#[test]
fn a_long_temporary_path_is_no_obstacle_and_missing_fonts_are_named() {
    let (site, tester) = (Site::with_script(OPEN_CHAT), Tester::new());
    let long = tester.path().join("t".repeat(80));
    std::fs::create_dir(&long).unwrap();
    tester.env("TMPDIR", &long).run_case(&asking(&site, &HOURS)).assert_passed();

    let tester = Tester::new().file("fonts.conf", "<fontconfig/>");
    let settings = tester.path().join("fonts.conf");
    let run = tester.env("FONTCONFIG_FILE", settings).run_case(&asking(&site, &HOURS));
    assert_eq!(run.assert_reports("found no font").ending(), "BLOCKED tester 4");
}

#[test]
fn a_message_that_got_through_is_not_sent_again_when_its_reply_is_limited() {
    let site = Site::with_script(
        r#"mount(async (text) => {
            await request(text, "");
            await request("", "", { status: 429 });
        });"#,
    );
    let run = run(&with(asking(&site, &HOURS), json!({ "limits": { "reply_seconds": 3 } })));
    assert_eq!((run.ending(), site.heard().len()), ("BLOCKED case 3".into(), 2));
}

#[test]
fn a_gate_that_refuses_a_socket_for_lack_of_the_extra_headers_is_named() {
    let script =
        r#"new WebSocket(`ws://${location.host}/socket`); mount(() => "Connection lost.", { answersProbe: false });"#;
    let site = Site::with_routes(
        Router::new().route("/", get(Html(page("", script)))).route("/socket", get(StatusCode::FORBIDDEN)),
    );
    let run = Tester::new().run_case_with(&asking(&site, &HOURS), &["--header", "X-Gate: open"]);
    assert_eq!(run.assert_reports("extra headers on sockets").ending(), "BLOCKED case 3");
}
