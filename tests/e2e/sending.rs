//! Each message arrives once, and unchanged.

use crate::support::*;
use serde_json::json;

const AWKWARD: &str = "Is \"a\\b\" fine 😀\nor <not>?";

fn assert_arrives(script: &str, question: &str) {
    let site = Site::with_script(script);
    assert_eq!(run(&asking(&site, &[(question, "9am")])).assert_passed().replies(), ["We open at 9am."]);
    assert_eq!(site.heard(), ["Hello", question]);
}

#[test]
fn quotes_backslashes_emoji_and_line_breaks_arrive_as_one_message() {
    assert_arrives(
        r#"mount(() => "We open at 9am.", { input: '<textarea placeholder="Type a message"></textarea>' });"#,
        AWKWARD,
    );
}

#[test]
fn an_editor_that_undoes_direct_writes_gets_the_exact_text() {
    let script = r#"const chat = mount(() => "We open at 9am.", { input: '<div contenteditable role="textbox" aria-label="Message" style="white-space:pre-wrap;min-height:30px"></div>' });
        let model = "";
        const draw = () => { if (chat.box.textContent !== model) chat.box.textContent = model; getSelection().collapse(chat.box, chat.box.childNodes.length); };
        new MutationObserver(draw).observe(chat.box, { childList: true, characterData: true, subtree: true });
        chat.box.onbeforeinput = (event) => {
            event.preventDefault();
            model = event.inputType.startsWith("delete") ? "" : model + (event.data ?? "\n");
            draw();
        };
        Object.assign(chat, { read: () => model, clear: () => draw((model = "")) });"#;
    assert_arrives(script, AWKWARD);
}

#[test]
fn a_send_button_that_only_the_widgets_own_state_enables_is_used() {
    let script = r#"const chat = mount(() => "We open at 9am.");
        let state = "";
        const update = (text) => { state = chat.box.value = text; chat.send.disabled = !text; };
        chat.box.onkeyup = (event) => event.isTrusted && update(chat.box.value);
        chat.panel.addEventListener("keydown", (event) => event.key === "Enter" && event.stopPropagation(), true);
        Object.assign(chat, { read: () => state, clear: () => update("") });
        update("");"#;
    assert_arrives(script, "When do you open?");
}

#[test]
fn an_alert_does_not_stop_the_run() {
    assert_arrives(r#"alert("Welcome"); mount(() => (confirm("Sure?"), "We open at 9am."));"#, "When do you open?");
}

#[test]
fn a_question_that_the_input_would_cut_is_not_sent() {
    let site = Site::with_script(
        r#"mount(() => "We open at 9am.", { input: '<input placeholder="Type a message" maxlength="10">' });"#,
    );
    let run = run(&asking(&site, &[("When do you open?", "9am"), ("When?", "9am")]));
    assert_eq!(run.assert_reports("takes only 10 characters").ending(), "BLOCKED case 3");
    assert_eq!(site.heard(), ["Hello", "When?"]);
}

/// The input is disabled or absent, and every turn offers a new "Yes" under the dead old one.
fn buttons_only(input_change: &str) -> Site {
    Site::with_script(&format!(
        r#"launcher((parent) => {{
            let turn = 0;
            const chat = mount(async (text, chat) => {{ await chat.typing(300); chat.say(`Step ${{++turn}} after ${{text}}.`); chat.offer("Yes", "No"); }}, {{ parent }});
            {input_change};
            chat.say("Shall we begin?");
            chat.offer("Yes", "Later");
        }});"#
    ))
}

#[test]
fn the_newest_live_button_is_pressed_and_a_missing_one_lists_the_others() {
    let site = buttons_only("chat.box.disabled = true");
    let step = |label: &str, term: &str| json!({ "click": label, "must_contain": term });
    let flow = [step("Yes", "Step 1"), step("yes", "Step 2"), step("Maybe", "x"), step("No", "x")];
    let run = run(&json!({ "url": site.url, "widget": "auto", "conversation_flow": flow }));
    assert_eq!(run.steps("verdict"), ["PASS", "PASS", "FAIL", "NOT_RUN"]);
    assert_eq!(
        run.steps("judge_reasoning")[2],
        "There is no live button \"Maybe\". The live ones are \"Yes\", \"No\"."
    );
    assert_eq!(run.category("fallback_handling")["verdict"], "NOT_RUN");
    assert_eq!(site.heard(), ["Yes"; 3]);
}

#[test]
fn a_chat_with_no_input_at_all_is_probed_by_its_first_button() {
    let site = buttons_only("chat.box.parentNode.remove()");
    let run = run(
        &json!({ "url": site.url, "widget": "auto", "conversation_flow": [{ "click": "Later", "must_contain": "Step 1" }] }),
    );
    assert_eq!(run.assert_passed().steps("actual_response"), ["Step 1 after Later."]);
    assert_eq!(site.heard(), ["Yes", "Later"]);
}

#[test]
fn a_greetings_ticking_age_is_no_sign_that_a_message_has_left() {
    let site = Site::with_script(
        r#"const chat = mount(() => "We open at 9am.");
        chat.box.replaceWith((chat.box = chat.box.cloneNode()));
        Object.assign(chat, { read: () => chat.box.value, clear: () => (chat.box.value = "") });
        chat.say("Tervetuloa!");
        let age = chat.add(element("<small>0 sekuntia sitten</small>"));
        chat.box.oninput = () => setTimeout(() => age.replaceWith((age = element("<small>3 sekuntia sitten</small>"))), 700);"#,
    );
    assert_eq!(run(&asking(&site, &HOURS)).assert_passed().replies(), ["We open at 9am."]);
    assert_eq!(site.heard(), ["Hello", HOURS[0].0]);
}

#[test]
fn a_page_that_freezes_on_enter_still_has_its_reply_read() {
    let site = Site::with_script(
        r#"mount(() => {
            for (const until = Date.now() + 2500; Date.now() < until; );
            return "We open at 9am.";
        });"#,
    );
    assert_eq!(
        run(&with(asking(&site, &HOURS), json!({ "limits": { "reply_seconds": 15 } }))).assert_passed().replies(),
        ["We open at 9am."]
    );
}
