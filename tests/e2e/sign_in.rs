//! Signing in, and keeping the password to ourselves.

use crate::support::*;
use axum::extract::Form;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::{Router, routing::get};
use base64::Engine;
use serde_json::{Value, json};
use std::collections::HashMap;

const PASSWORD: &str = "s3cret pä$$&7391";

fn header<'a>(headers: &'a HeaderMap, name: &str) -> &'a str {
    headers.get(name).map_or("", |value| value.to_str().unwrap())
}

fn on_host(headers: &HeaderMap, host: &str, path: &str) -> Response {
    Redirect::to(&format!("http://{host}:{}{path}", header(headers, "host").split(':').nth(1).unwrap())).into_response()
}

/// The shop sends visitors to a two-step form on another site, which sends them back.
fn behind_single_sign_on() -> Site {
    let form = |fields: &str| {
        Html(format!("<meta charset=utf-8><h1>Sign in</h1><form method=post>{fields}<button>Next</button></form>"))
            .into_response()
    };
    let shop = async |headers: HeaderMap, uri: axum::http::Uri| match uri.query() {
        Some("ticket") => Html(page("", OPEN_CHAT)).into_response(),
        _ => on_host(&headers, "localhost", "/login"),
    };
    let check = async move |headers: HeaderMap, Form(sent): Form<HashMap<String, String>>| match sent.get("secret") {
        Some(secret) if secret == PASSWORD => on_host(&headers, "127.0.0.1", "/?ticket"),
        Some(secret) => form(&format!("<p>Wrong password {secret}.</p><input name=secret type=password>")),
        None => form("<input name=secret type=password>"),
    };
    Site::with_routes(
        Router::new()
            .route("/", get(shop))
            .route("/login", get(async move || form("<input name=user type=email>")).post(check)),
    )
}

fn case(site: &Site) -> Value {
    with(
        asking(site, &HOURS),
        json!({ "credentials": { "username": "qa@example.com", "password_env": "CHATBOT-TEST-PASSWORD" } }),
    )
}

fn knowing(password: &str) -> Tester {
    Tester::new().env("CHATBOT_TEST_PASSWORD", password)
}

#[test]
fn a_two_step_form_on_another_origin_is_passed_with_the_variable_in_its_other_spelling() {
    Tester::new().env("CHATBOT-TEST-PASSWORD", PASSWORD).run_case(&case(&behind_single_sign_on())).assert_passed();
}

#[test]
fn a_refused_password_blocks_and_is_not_repeated() {
    let run = knowing("not-the-0ne").run_case(&case(&behind_single_sign_on()));
    assert_eq!(
        run.assert_reports("Sign-in Failed").assert_reports("Wrong password \\[redacted\\]").ending(),
        "BLOCKED case 3"
    );
}

#[test]
fn a_screenshot_is_the_same_whatever_password_the_page_echoes() {
    let site = behind_single_sign_on();
    let [first, second] = ["wrong-1111", "wrong-2222"].map(|password| {
        let run = knowing(password).run_case(&case(&site));
        run.file(run.result["stopped"]["screenshot"].as_str().unwrap())
    });
    assert!(first == second);
}

#[test]
fn a_sign_in_dialog_is_opened_and_filled_though_its_button_wakes_late() {
    let site = Site::with_pages(&[(
        "/",
        page(
            r#"<form action="/decoy"><input type="email" placeholder="Your email"><button>Subscribe</button></form><button id="in">Log in</button>"#,
            r#"await sleep(1500);
            document.querySelector('#in').onclick = () => {
                const dialog = document.body.appendChild(element('<div><input placeholder="User"><input type="password"><button>Log in</button></div>'));
                dialog.lastChild.onclick = () => { report(dialog.children[0].value + dialog.children[1].value); dialog.remove(); mount(() => "We open at 9am."); };
            };"#,
        ),
    )]);
    knowing(PASSWORD).run_case(&case(&site)).assert_passed();
    assert_eq!(site.heard()[0], format!("qa@example.com{PASSWORD}"));
}

#[test]
fn http_basic_is_answered_once() {
    let guarded = async |headers: HeaderMap| {
        let wanted = base64::engine::general_purpose::STANDARD.encode(format!("qa@example.com:{PASSWORD}"));
        match header(&headers, "authorization").ends_with(&wanted) {
            true => Html(page("", OPEN_CHAT)).into_response(),
            false => (StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic realm=shop")]).into_response(),
        }
    };
    let site = Site::with_routes(Router::new().route("/", get(guarded)));
    knowing(PASSWORD).run_case(&case(&site)).assert_passed();
    assert_eq!(knowing("not-the-0ne").run_case(&case(&site)).assert_reports("HTTP 401").ending(), "BLOCKED case 3");
}

#[test]
fn a_missing_password_blocks_before_a_browser_is_needed() {
    let run = knowing("").env("CHATBOT_BROWSER", "/nonexistent").run_case(&case(&Site::with_script(OPEN_CHAT)));
    assert_eq!(run.assert_reports("CHATBOT_TEST_PASSWORD").ending(), "BLOCKED case 3");
}

#[test]
fn a_sign_in_page_with_no_credentials_is_not_the_bots_fault() {
    assert_eq!(
        run(&asking(&behind_single_sign_on(), &HOURS)).assert_reports("asks for a sign-in").ending(),
        "BLOCKED case 3"
    );
}

#[test]
fn a_redirect_out_of_the_allowed_hosts_is_refused() {
    let site = behind_single_sign_on();
    let refused = knowing(PASSWORD).env("CHATBOT_ALLOWED_HOSTS", "127.0.0.1").run_case(&case(&site));
    assert_eq!(refused.assert_reports("localhost is not in CHATBOT").ending(), "BLOCKED case 3");
    knowing(PASSWORD).env("CHATBOT_ALLOWED_HOSTS", "127.0.0.1,localhost").run_case(&case(&site)).assert_passed();
}

#[test]
fn a_password_is_not_typed_into_a_frame_of_another_host() {
    let form = r#"<input placeholder="User"><input type="password" oninput="fetch(`/decoy`)"><button>Sign in</button>"#;
    let host = r#"document.body.append(element(`<iframe src="http://localhost:${location.port}/form"></iframe>`));"#;
    // A frame with no address of its own belongs to the one around it.
    for form in [page(form, ""), format!("<iframe srcdoc='{form}'></iframe>")] {
        let site = Site::with_pages(&[("/", page("", host)), ("/form", form)]);
        let run = knowing(PASSWORD).env("CHATBOT_ALLOWED_HOSTS", "127.0.0.1").run_case(&case(&site));
        assert_eq!(run.assert_reports("credentials were not typed").ending(), "BLOCKED case 3");
        assert_eq!(site.heard(), [""; 0]);
    }
}

#[test]
fn a_password_that_the_bot_repeats_is_in_no_output() {
    let site = Site::with_pages(&[(
        "/",
        page(
            r#"<form><input placeholder="User"><input type="password"><button>Sign in</button></form>"#,
            r#"document.forms[0].onsubmit = (event) => {
                const secret = event.target[1].value;
                event.preventDefault();
                event.target.remove();
                mount(() => `At 9am: ${secret} ${encodeURIComponent(secret)} ${btoa(String.fromCharCode(...new TextEncoder().encode(secret)))}`);
            };"#,
        ),
    )]);
    let run = knowing(PASSWORD).env("CHATBOT_LOG", "debug").run_case(&case(&site));
    assert_eq!(run.replies()[0].trim_end_matches('='), "At 9am: [redacted] [redacted] [redacted]");
    // A finding quotes the reply too.
    assert_eq!(run.findings(), ["garbled-text minor"]);
    assert!(
        ![&run.stdout, &run.stderr, &run.report, &run.result.to_string()].iter().any(|text| text.contains("s3cret"))
    );
}
