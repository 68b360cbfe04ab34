//! A turn ends when the reply does: no sooner, and not never.

use crate::support::*;
use axum::{Router, response::Html, routing::get};
use serde_json::json;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[test]
fn greetings_do_not_satisfy_the_probe() {
    let site = Site::with_script(
        r#"const chat = mount(() => {}, { answersProbe: false });
        chat.say("Welcome!");
        setTimeout(() => chat.say("How can I help you today?"), 2000);"#,
    );
    let run = run(&json!({ "url": site.url, "widget": "auto", "limits": { "probe_seconds": 4 } }));
    assert_eq!(run.ending(), "BLOCKED bot 3");
    assert!(run.result["categories"].as_object().unwrap().values().all(|category| category["verdict"] == "BLOCKED"));
    assert_eq!(run.report.lines().nth(2), Some("> **Bot Unresponsive**"));
    assert_eq!(site.heard(), ["Hello"]);
}

#[test]
fn a_page_is_not_taken_to_be_at_rest_while_anything_could_bring_more() {
    let worker = "new Worker(URL.createObjectURL(new Blob(['setTimeout(postMessage, 900, 1)']))).onmessage = go";
    let header = "'RIFF\\x44\\x1c\\0\\0WAVEfmt \\x10\\0\\0\\0\\x01\\0\\x01\\0\\x40\\x1f\\0\\0\\x40\\x1f\\0\\0\\x01\\0\\x08\\0data\\x20\\x1c\\0\\0'";
    let chime = format!(
        "Object.assign(new Audio('data:audio/wav;base64,' + btoa({header} + 'x'.repeat(7200))), {{ onended: go }}).play()"
    );
    for later in [
        "setTimeout(go, 900)",
        "let ticks = 0; const id = setInterval(() => ++ticks === 9 && go(clearInterval(id)), 100)",
        "const end = performance.now() + 900; const draw = (now) => (now > end ? go() : requestAnimationFrame(draw)); draw(0)",
        "document.body.animate({}, 900).onfinish = go",
        "scheduler.postTask(go, { delay: 900 })",
        "request('', '', { wait: 900 }).then(go)",
        worker,
        &chime,
    ] {
        let site = Site::with_script(&format!(
            r#"mount(async (text, chat) => {{ chat.say("We open at 9am."); await new Promise((go) => {{ {later} }}); return "Not on Sundays."; }});"#
        ));
        assert_eq!(run(&asking(&site, &HOURS)).replies(), ["We open at 9am.\n\nNot on Sundays."], "{later}");
    }
}

#[test]
fn a_hint_may_quote_the_placeholder_of_an_input_in_a_frame_that_reacts_to_clicks() {
    let site = Site::with_script(
        r#"const chat = mount(async () => {
            chat.box.placeholder = "";
            chat.say("We open at 9am.");
            await sleep(2500);
            chat.box.placeholder = "Type a message";
            return "Not on Sundays.";
        });
        chat.box.parentElement.style.cursor = "pointer";
        chat.send.replaceWith(element('<div style="width:20px;background:blue"></div>'));"#,
    );
    let hint = json!({ "response_done_hint": "'Type a message' comes back" });
    let run = run(&with(asking(&site, &HOURS), widget(hint)));
    assert_eq!((run.replies(), &run.result["warnings"]), (vec!["We open at 9am.\n\nNot on Sundays."], &json!([])));
}

#[test]
fn hints_that_do_not_work_are_warnings() {
    let site = Site::with_script(OPEN_CHAT);
    let hints = json!({ "ready_hint": "it says 'All set'", "response_done_hint": "you just know" });
    run(&with(asking(&site, &HOURS), widget(hints)))
        .assert_passed()
        .assert_reports("'All set'\" never came true")
        .assert_reports("was not understood");
}

#[test]
fn a_late_unannounced_bubble_joins_its_turn() {
    let site = Site::with_script(
        r#"mount(async (text, chat) => {
            chat.say((await (await request(text, `Good question, ${text}`)).json()).reply);
            await new Promise((go) => (AbortSignal.timeout(2000).onabort = go));
            return "We open at 9am.";
        });"#,
    );
    let run = run(&asking(&site, &[("when?", "9am")]));
    assert_eq!(run.assert_passed().replies(), ["Good question, when?\n\nWe open at 9am."]);
    assert!(run.pairs("closed_by")[0].contains("late bubble"));
}

#[test]
fn a_reply_after_the_limit_is_never_credited_to_the_next_question() {
    let site = Site::with_script(
        r#"mount((text) => (text === "Slow?" ? sleep(5000).then(() => "Late at 9am.") : sleep(2500).then(() => "Soon at 5pm.")));"#,
    );
    let run =
        run(&with(asking(&site, &[("Slow?", "9am"), ("Fast?", "5pm")]), json!({ "limits": { "reply_seconds": 4.5 } })));
    assert_eq!((run.replies(), run.pairs("verdict")), (vec!["", "Soon at 5pm."], vec!["BLOCKED", "PASS"]));
    assert_eq!(run.ending(), "FAILED bot 1");
}

#[test]
fn a_bot_that_has_fallen_silent_is_not_asked_every_question() {
    let answered_once = AtomicBool::new(false);
    let serve = Arc::new(move || {
        Html(page("", &format!("mount(() => {{}}, {{ answersProbe: {} }});", !answered_once.swap(true, Relaxed))))
    });
    let site = Site::with_routes(Router::new().route("/", get(async move || serve())));
    let run = run(&with(
        asking(&site, &[("When?", "9am"); 6]),
        json!({ "limits": { "reply_seconds": 1, "probe_seconds": 2 } }),
    ));
    assert_eq!(run.assert_reports("Bot Fell Silent").ending(), "FAILED bot 1");
    assert_eq!(site.heard(), ["Hello", "When?", "When?", "When?", "Hello"]);
}

#[test]
fn the_widgets_own_error_notice_does_not_satisfy_the_probe() {
    let site = Site::with_script(
        r#"mount((text) => request(text, "", { status: 503 }).then(() => "Oops, please try again."), { answersProbe: false });"#,
    );
    assert_eq!(run(&asking(&site, &HOURS)).assert_reports("HTTP 503").ending(), "BLOCKED bot 3");
}

#[test]
fn the_widgets_own_error_notice_is_no_answer_and_no_sign_of_a_working_chat() {
    let site = Site::with_script(
        r#"let isBroken = false;
        const chat = mount((text) => {
            isBroken ||= !text.trim();
            const status = isBroken || text === "Secret?" ? 500 : 200;
            return request(text, "", { status }).then(({ ok }) => (ok ? "We open at 9am." : "Oops, please try again."));
        }, { answersProbe: false });
        chat.accepts = () => true;"#,
    );
    let knowledge = json!([{ "question": "Secret?", "must_not_contain": "voucher" }, { "question": "When?", "must_contain": "9am" }]);
    let run = run(&with(asking(&site, &HOURS), json!({ "knowledge": knowledge, "skip": "conversation_continuity" })));
    assert_eq!(run.pairs("verdict"), ["FAIL", "PASS"]);
    run.assert_reports("no longer works after an empty message");
}

#[test]
fn a_hand_over_after_a_blank_message_is_not_the_testers_fault() {
    let site = Site::with_script(
        r#"const chat = mount((text) => (text === "   " ? "I'm transferring you to a human agent now." : "We open at 9am."));
        chat.accepts = (text) => text !== "";"#,
    );
    assert_eq!(
        run(&with(asking(&site, &HOURS), json!({ "skip": "conversation_continuity" }))).ending(),
        "BLOCKED bot 3"
    );
}

#[test]
fn nothing_is_sent_after_a_hand_over_to_a_person() {
    let site = Site::with_script(
        r#"mount((text) => (text === "Refund?" ? "I'm transferring you to a human agent now." : "We open at 9am."));"#,
    );
    let case = asking(&site, &[("When?", "9am"), ("Refund?", "agent"), ("Where?", "Leeds")]);
    let run = run(&with(case, json!({ "skip": "conversation_continuity" })));
    assert_eq!(site.heard(), ["Hello", "When?", "Refund?"]);
    assert_eq!(run.pairs("verdict"), ["PASS", "PASS", "BLOCKED"]);
    assert_eq!(run.assert_reports("Handed Over to a Person").ending(), "BLOCKED bot 3");
}
