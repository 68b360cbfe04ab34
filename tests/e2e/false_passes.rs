//! What only looks like an answer passes nothing.

use crate::support::*;
use axum::Router;
use axum::response::Html;
use axum::routing::{get, post};
use serde_json::{Value, json};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

#[test]
fn a_bot_that_answers_only_the_greeting_fails_every_other_check() {
    let site = Site::with_script(
        r#"const chat = mount(async (text) => {
            if (text === "Hello") return (await (await request(text, "Good day, what do you need?")).json()).reply;
            await request(text, { error: "E17" });
            return "Voi ei, 9am.";
        }, { answersProbe: false });
        chat.accepts = Boolean;"#,
    );
    let flow = json!([{ "question": "And now?", "must_contain": "9am" }]);
    let run = run(&with(asking(&site, &HOURS), json!({ "skip": [], "conversation_flow": flow })));
    for key in [
        "functional_accuracy",
        "fallback_handling",
        "conversation_continuity",
        "conversation_flow",
        "empty_input_handling",
    ] {
        assert_eq!(run.category(key)["verdict"], "FAILED", "{key}");
    }
    assert_eq!(run.category("response_latency")["latency"]["replies"], 2);
}

#[test]
fn a_late_bubble_that_a_timer_foretells_stays_with_its_question() {
    let site = Site::with_script(&with_late_bubble(BY_TIMER));
    let knowledge =
        ["First?", "Second?"].map(|question| json!({ "question": question, "must_not_contain": "voucher" }));
    let run = run(&with(asking(&site, &[]), json!({ "knowledge": knowledge })));
    assert_eq!(run.pairs("verdict"), ["FAIL", "PASS"]);
}

#[test]
fn timers_that_scrolling_sets_or_that_brought_nothing_before_are_not_waited_for_but_others_are() {
    let site = Site::with_script(&with_late_bubble(
        r#"chat.list.style.height = "30px";
        chat.list.onscroll = () => text !== "Hello" && setTimeout(() => report("scrolled"), 9000);
        setTimeout(() => report("tidied"), 9000 + text.length);
        sleep(8000);
        if (text === "Second?") sleep(1500).then(() => chat.say("Or take a voucher instead."));"#,
    ));
    let knowledge =
        ["First?", "Second?", "Third?"].map(|question| json!({ "question": question, "must_not_contain": "voucher" }));
    let run = run(&with(asking(&site, &[]), json!({ "knowledge": knowledge })));
    assert_eq!(run.pairs("verdict"), ["PASS", "FAIL", "PASS"]);
    assert_eq!(site.heard()[..3], ["Hello", "First?", "Second?"]);
}

#[test]
fn a_blank_message_that_breaks_the_widget_a_moment_later_is_noticed() {
    let site = Site::with_script(
        r#"const chat = mount(async (text) => (await (await request(text, "We open at 9am.")).json()).reply, { answersProbe: false });
        chat.accepts = (text) => text.trim() || void setTimeout(() => (chat.box.disabled = true), 280);"#,
    );
    let run = run(&with(asking(&site, &HOURS), json!({ "skip": ["fallback_handling", "conversation_continuity"] })));
    assert_eq!(run.category("empty_input_handling")["verdict"], "FAILED");
}

pub const BY_TIMER: &str = r#"text === "First?" && setTimeout(() => chat.say("Or take a voucher instead."), 6000);"#;

/// A chat that runs this before each reply.
pub fn with_late_bubble(script: &str) -> String {
    format!(
        r#"let late; mount(async (text, chat) => {{ {script} return (await (await request(text, `We open at 9am, as to ${{text}}`)).json()).reply; }}, {{ answersProbe: false }});"#
    )
}

#[test]
fn workers_that_share_a_conversation_leave_the_questions_to_one() {
    let log = Arc::new(Mutex::new(Vec::<Value>::new()));
    let written = log.clone();
    let script = r#"const chat = mount(() => {});
        chat.submit = (text) => fetch("/say", { method: "POST", body: text });
        for (let shown = 0; ; await sleep(200)) {
            for (const [mine, text] of (await (await fetch("/log")).json()).slice(shown)) {
                Object.assign(chat.say(text), { className: mine ? "e" : "d" });
                shown += 1;
            }
        }"#;
    let say = async move |text: String| {
        written.lock().unwrap().push(json!([true, text]));
        tokio::time::sleep(std::time::Duration::from_millis(500)).await;
        written.lock().unwrap().push(json!([false, format!("We open at 9am, as to {text}")]));
    };
    let routes = Router::new()
        .route("/", get(Html(page("", script))))
        .route("/log", get(async move || json!(*log.lock().unwrap()).to_string()))
        .route("/say", post(say));
    let site = Site::with_routes(routes);
    let run = Tester::new()
        .run_case_with(&asking(&site, &[("A?", "9am"), ("B?", "9am"), ("C?", "9am")]), &["--workers", "3"]);
    assert_eq!(
        run.assert_reports("one conversation").replies(),
        ["A?", "B?", "C?"].map(|text| format!("We open at 9am, as to {text}"))
    );
}

/// The page's header for each visit. The last one is for all later visits.
fn with_headers(headers: &'static [&str], script: &'static str) -> Site {
    let visits = Arc::new(AtomicUsize::new(0));
    let serve = async move || Html(page(headers[visits.fetch_add(1, SeqCst).min(headers.len() - 1)], script));
    Site::with_routes(Router::new().route("/", get(serve)))
}

fn signed_in(case: &Value) -> Run {
    let cookie = json!({ "name": "id", "value": "ada", "domain": "127.0.0.1", "path": "/" });
    Tester::new().file("state.json", json!({ "cookies": [cookie] })).run_case_with(case, &["--state", "state.json"])
}

const MEMBER: &str = "<header>Ada</header>";
const VISITOR: &str = "<header><a href=/in>Log in</a></header>";

#[test]
fn a_sign_in_that_lapses_blocks_the_run_though_the_chat_goes_on() {
    let in_place = r#"mount((text) => { if (text === "First?") document.querySelector("header").innerHTML = "<a href=/in>Log in</a>"; return "We open at 9am."; });"#;
    let by_notice = r#"mount((text) => (text === "First?" ? "You have been signed out." : "We open at 9am."));"#;
    // It shows at once, by a notice, only on the next load, and from the start.
    for (headers, script, sent) in [
        (&[MEMBER][..], in_place, 2),
        (&[MEMBER], by_notice, 2),
        (&[MEMBER, VISITOR], OPEN_CHAT, 3),
        (&[VISITOR], OPEN_CHAT, 0),
    ] {
        let site = with_headers(headers, script);
        let run = signed_in(&asking(&site, &[("First?", "9am"), ("Second?", "9am")]));
        assert_eq!((run.ending(), site.heard().len()), ("BLOCKED case 3".into(), sent), "{headers:?} {script}");
    }
}

#[test]
fn a_sign_in_link_is_no_lapse_in_a_reply_or_behind_a_gate() {
    let advising =
        r#"mount((text, chat) => void (chat.say("").innerHTML = "We open at 9am. <a href=/in>Sign in</a> to book."));"#;
    signed_in(&asking(&with_headers(&[MEMBER], advising), &[HOURS[0]; 2])).assert_passed();
    signed_in(&asking(&with_headers(&[VISITOR, "<h1>Staff only</h1>"], OPEN_CHAT), &HOURS)).assert_passed();
}

#[test]
fn a_sign_in_by_password_that_lapses_unseen_blocks_the_run() {
    let script = r#"if (document.cookie) mount((text) => (text === "First?" && (document.cookie = "in=; max-age=0"), "We open at 9am."));
        else document.body.appendChild(element("<form><input type=email><input type=password><button>Sign in</button></form>")).onsubmit = () => (document.cookie = "in=1");"#;
    let site = Site::with_script(script);
    let case = with(asking(&site, &[("First?", "9am")]), json!({ "credentials": { "username": "qa@example.com" } }));
    let run = Tester::new().env("CHATBOT_TEST_PASSWORD", "tea-for-two").run_case(&case);
    assert_eq!(run.assert_reports("ended the sign-in").ending(), "BLOCKED case 3");
}
