//! `run --record`, and the pages behind the recordings in `tests/data/recordings`, which unit tests replay with no browser.
//!
//! `cargo test --test e2e recordings:: -- --ignored` records them again.

use crate::false_passes::{BY_TIMER, with_late_bubble};
use crate::faults::{HALF_A_REPLY, misbehaving};
use crate::support::*;
use serde_json::{Value, json};

const THREE_QUESTIONS: [(&str, &str); 3] = [("First?", "9am"), ("Second?", "9am"), ("Third?", "9am")];

fn record(name: &str, script: &str, questions: &[(&str, &str)], changes: Value) {
    record_with(name, script, questions, changes, &[]);
}

fn record_with(name: &str, script: &str, questions: &[(&str, &str)], changes: Value, flags: &[&str]) {
    let elsewhere = "<h1>Our shops</h1><p>They open at 9am.</p>".into();
    let site = Site::with_pages(&[("/", page("", script)), ("/elsewhere", elsewhere)]);
    let case = with(asking(&site, questions), changes);
    let run = Tester::new().run_case_with(&case, &[&["--record", "recording.jsonl"], flags].concat());
    std::fs::write(format!("{PROJECT}/tests/data/recordings/{name}.jsonl"), run.file("recording.jsonl")).unwrap();
}

#[test]
fn a_recording_has_the_conversation_but_no_secret_and_replaces_no_input() {
    const PASSWORD: &str = "planted-7391";
    let site = Site::behind_sign_in(&format!(
        r#"mount(async (text) => (await (await request(text, "We open at 9am, {PASSWORD}.")).json()).reply);"#
    ));
    let case = with(asking(&site, &HOURS), json!({ "credentials": { "username": "qa@example.com" } }));
    let record = |file| Tester::new().env("CHATBOT_TEST_PASSWORD", PASSWORD).run_case_with(&case, &["--record", file]);
    let recording = record("seen.jsonl").assert_passed().text("seen.jsonl");
    assert!(recording.starts_with(r#"{"format_version":1"#) && !recording.contains("planted"));
    assert_holds(&recording, &[HOURS[0].0, "We open at 9am, [redacted]."]);
    assert_holds(&record("case.json").stderr, &["--record would write over"]);
}

#[test]
#[ignore = "it writes recordings"]
fn record_replies() {
    record(
        "empty-bubble",
        r#"mount(async (text, chat) => {
            const bubble = chat.say("");
            await sleep(800);
            for (const word of "Open 9am to 5pm Monday".match(/\s*\S+/g)) bubble.textContent += await sleep(60).then(() => word);
        });"#,
        &[("When are you open?", "Monday"); 20],
        json!({}),
    );
    record(
        "several-bubbles",
        r#"mount(async (text, chat) => {
            const [count, place] = text.match(/\d/g).map(Number);
            for (let at = 1; at <= count; at += 1) chat.say(await sleep(300).then(() => (at === place ? "It is 9am." : "Well then.")));
        });"#,
        &["1 1", "2 1", "2 2", "3 1", "3 2", "3 3"].map(|order| (order, "9am")),
        json!({}),
    );
    record("repeated-reply", r#"mount(() => "Sorry, I did not get that.");"#, &[("zzqx", "Sorry"); 2], json!({}));
    record(
        "sender-name",
        r#"mount(async (text, chat) => {
            await (await request(text, { name: "Shop assistant", body: btoa("We open at 9am.") })).json();
            chat.add(element("<div><div>Shop assistant</div><p style='background:#eee'>We open at 9am.</p></div>"));
        }, { answersProbe: false });"#,
        &HOURS,
        json!({}),
    );
}

#[test]
#[ignore = "it writes recordings"]
fn record_ends_of_turns() {
    record(
        "typing-indicator",
        r#"mount(async (text, chat) => { chat.say("One moment."); await chat.typing(4000); return "We open at 9am."; });"#,
        &HOURS,
        json!({}),
    );
    record(
        "placeholder",
        r#"mount(async (text, chat) => { const bubble = chat.say("Thinking…"); await sleep(6000); bubble.textContent = "We open at 9am."; });"#,
        &HOURS,
        json!({}),
    );
    record(
        "lasting-placeholder",
        r#"mount(() => "Thinking…", { answersProbe: false });"#,
        &HOURS,
        json!({ "limits": { "probe_seconds": 3 } }),
    );
    record("instant-reply", r#"mount(() => sleep(10).then(() => "We open at 9am."));"#, &HOURS, json!({}));
    record(
        "note-at-the-end",
        r#"mount(async (text, chat) => {
    chat.say("Here is what I know.");
    if (text !== "Hello") chat.say(await new Promise((go) => (AbortSignal.timeout(5000).onabort = () => go("We open at 9am."))));
    chat.add(element('<small style="display:block">That is all</small>'));
}, { answersProbe: false });"#,
        &[("When?", "know")],
        widget(json!({ "response_done_hint": "'That is all' appears under the answer" })),
    );
    record("wrong-hint", OPEN_CHAT, &HOURS, widget(json!({ "response_done_hint": "'Finished' is shown" })));
    record(
        "late-bubble",
        r#"mount(async (text, chat) => {
            chat.say((await (await request(text, `Good question, ${text}`)).json()).reply);
            await new Promise((go) => (AbortSignal.timeout(2000).onabort = go));
            return "We open at 9am.";
        });"#,
        &[("when?", "9am"), ("and then?", "good question"), ("really?", "good question")],
        json!({}),
    );
    record(
        "failed-request",
        r#"mount(async (text) => {
            const response = await request(text, "We open at 9am.", { status: text === "Second?" ? 503 : 200 });
            if (response.ok) return (await response.json()).reply;
        });"#,
        &THREE_QUESTIONS,
        json!({}),
    );
}

#[test]
#[ignore = "it writes recordings"]
fn record_interrupted_replies() {
    let interrupted = |action: &str| misbehaving(&format!("{HALF_A_REPLY} {action};"));
    let restoring = interrupted("sessionStorage.list = chat.list.innerHTML; location.reload()")
        .replace("});", "}).list.innerHTML = sessionStorage.list ?? '';");
    let endless = r#"const bubble = chat.say("We open at 9am"); setInterval(() => bubble.append(" and on"), 100);"#;
    for (name, script) in [
        ("page-reloads", interrupted("location.reload()")),
        ("page-leaves", interrupted("location.href = '/elsewhere'")),
        ("chat-removed", interrupted("chat.panel.remove()")),
        ("reload-restores-half", restoring),
        ("endless-reply", misbehaving(endless)),
    ] {
        record(name, &script, &QUESTIONS, json!({ "limits": { "reply_seconds": 8 } }));
    }
}

#[test]
#[ignore = "it writes recordings"]
fn record_notices_and_late_bubbles() {
    for (name, failure) in [
        (
            "error-status",
            r#"fetch("/decoy", { method: "POST", body: text }); await request(text, "", { status: 500 }); return "Voi ei, 9am.";"#,
        ),
        ("error-in-body", r#"await request(text, { error: "E17" }); return "Voi ei, 9am.";"#),
        ("error-in-words", r#"return "Something went wrong. Please try again.";"#),
    ] {
        let script = format!(
            r#"mount(async (text) => {{
                if (text === "Hello") return (await (await request(text, "Good day, what do you need?")).json()).reply;
                {failure}
            }}, {{ answersProbe: false }});"#
        );
        record(name, &script, &THREE_QUESTIONS[..2], json!({}));
    }
    let by_traffic = r#"const { reply } = await (await request(text, text === "First?" ? { late: "Or take a voucher instead." } : "")).json();
        if (text === "Second?") await sleep(300, chat.say(late));
        late = reply.late;"#;
    for (name, script) in [("late-by-timer", BY_TIMER), ("late-by-traffic", by_traffic)] {
        record(name, &with_late_bubble(script), &THREE_QUESTIONS[..2], json!({}));
    }
}

#[test]
#[ignore = "it writes recordings"]
fn record_hand_overs() {
    for (name, action) in [
        (
            "queue-notice",
            r#"chat.status.innerHTML = "<small>Your place in the queue: 2</small>"; say("Shop bot", "We open at 9am.")"#,
        ),
        ("new-author", r#"say("Omar", "We open at 9am.")"#),
    ] {
        let script = format!(
            r#"const say = (name, text) => void chat.add(element(`<div class=r><div class=n style="font-size:11px">${{name}}</div><div class=d style="background:#eee">${{text}}</div></div>`));
            const chat = mount((text) => {{ if (text === "Second?") {{ {action} }} else say("Shop bot", "We open at 9am."); }}, {{ answersProbe: false }});"#
        );
        record(name, &script, &THREE_QUESTIONS, json!({}));
    }
    let introducing = r#"let turns = 0; mount(() => `${turns++ ? "" : "I'm Emma from the support team. "}We open at 9am.`, { answersProbe: false });"#;
    record_with("bot-introduces-itself", introducing, &[HOURS[0]; 2], json!({}), &["--fresh"]);
}
