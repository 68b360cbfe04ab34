//! The reply is all that the bot said, and nothing else.

use crate::support::*;
use serde_json::json;

#[test]
fn a_reasoning_panel_a_time_and_a_copy_button_are_not_the_reply() {
    let site = Site::with_script(
        r#"mount((text, chat) => {
            chat.say("").innerHTML = `<details><summary>Thought for 2 s</summary>Perhaps Sunday.</details><p>We open at 9am.</p>`
                + `<span hidden>Sunday</span><span style="font-family:'Material Icons'">thumb_up</span><small>10:42</small> <button>Copy</button>`;
        });"#,
    );
    let run = run(&asking(&site, &[("When?", "9am"), ("Which day?", "Sunday")]));
    assert_eq!(run.replies(), ["We open at 9am."; 2]);
    assert_eq!(run.pairs("verdict"), ["PASS", "FAIL"]);
}

#[test]
fn replies_that_sound_like_placeholders_or_errors_are_kept() {
    let replies = ["Use the signin page", "Loading takes 2 days", "Plans start at 500 dollars"];
    let site = Site::with_script(&format!("let turn = 0; mount(() => {replies:?}[turn++ % 3]);"));
    let case = asking(&site, &[("Where?", "signin"), ("How long?", "2 days"), ("How much?", "$500")]);
    let run = run(&with(
        case,
        json!({ "skip": ["conversation_continuity", "empty_input_handling"], "fallback_probes": ["a", "b", "c"] }),
    ));
    assert_eq!(run.assert_passed().replies(), replies);
    assert_eq!(run.items("fallback_handling", "probe_results", "actual_response"), replies);
}

#[test]
fn cards_lists_and_tables_are_text_and_links_and_buttons_have_fields_of_their_own() {
    let site = Site::with_script(
        r#"mount((text, chat) => {
            chat.say("").innerHTML = `<p>See <a href="https://example.com/plans">our plans</a>:</p><ol><li>Pick</li><li>Pay <s>$9</s> $5</li></ol>`
                + `<table><tr><td>Mon</td><td>09:00</td></tr></table>`;
            chat.add(element(`<div style="border:1px solid;margin:6px"><h4>Team plan</h4><div style="font-size:12px">$40 a month</div></div>`));
            chat.offer("Compare", "Not now");
        });"#,
    );
    let run = run(&asking(&site, &[("Plans?", "example.com/plans")]));
    assert_eq!(
        run.assert_passed().replies(),
        ["See our plans:\n\n1. Pick\n2. Pay ~~$9~~ $5\n\nMon | 09:00\n\nTeam plan\n\n$40 a month"]
    );
    assert_eq!(run.pair(0)["links"], json!([{ "text": "our plans", "url": "https://example.com/plans" }]));
    assert_eq!(run.pair(0)["quick_replies"], json!(["Compare", "Not now"]));
}

#[test]
fn a_chat_that_reloads_the_page_for_every_message_is_read() {
    let site = Site::with_script(
        r#"const asked = JSON.parse(sessionStorage.asked ?? "[]");
        const chat = mount(() => {});
        for (const text of asked) {
            chat.add(element(`<p style="text-align:right">${text}</p>`));
            chat.say(`Answer number ${asked.indexOf(text)}.`);
        }
        chat.submit = (text) => location.reload((sessionStorage.asked = JSON.stringify([...asked, text])));"#,
    );
    assert_eq!(
        run(&asking(&site, &[("First?", "1"), ("Second?", "2")])).assert_passed().replies(),
        ["Answer number 1.", "Answer number 2."]
    );
}

#[test]
fn messages_may_be_in_another_frame_than_the_composer() {
    let outer = page(
        r#"<iframe src="/log" style="width:400px;height:400px;display:block"></iframe><textarea placeholder="Ask the assistant" cols="45"></textarea>"#,
        r#"const box = document.querySelector("textarea");
        box.onkeydown = (event) => event.key === "Enter" && (event.preventDefault(), frames[0].postMessage(box.value), (box.value = ""));"#,
    );
    let log = page(
        "",
        r#"const chat = mount(() => "We open at 9am."); chat.box.parentNode.remove(); onmessage = ({ data }) => chat.submit(data);"#,
    );
    let site = Site::with_pages(&[("/", outer), ("/log", log)]);
    assert_eq!(run(&asking(&site, &HOURS)).assert_passed().replies(), ["We open at 9am."]);
}

#[test]
fn a_reply_that_came_but_cannot_be_read_is_the_testers_fault() {
    let site = Site::with_script(
        r#"mount(async (text) => void (await (await request(text, "We open at 9am on all weekdays.")).text()));"#,
    );
    let run = run(&with(asking(&site, &HOURS), json!({ "limits": { "reply_seconds": 3 } })));
    assert_eq!(run.ending(), "BLOCKED tester 4");
    assert!(run.file(run.pair(0)["screenshot"].as_str().unwrap()).starts_with(b"\x89PNG"));
}

#[test]
fn bubbles_that_react_to_clicks_are_still_text() {
    let style = "<style>.d, .e { cursor: pointer }</style>";
    let site = Site::with_pages(&[(
        "/",
        page(style, r#"mount((text, chat) => { chat.say("We open at 9am."); chat.offer("Thanks"); });"#),
    )]);
    let run = run(&asking(&site, &HOURS));
    assert_eq!(run.assert_passed().replies(), ["We open at 9am."]);
    assert_eq!(run.pair(0)["quick_replies"], json!(["Thanks"]));
}

#[test]
fn an_input_that_is_drawn_anew_under_each_reply_does_not_hide_it() {
    let site = Site::with_script(
        r#"const list = document.body.appendChild(element('<div style="width:400px;height:500px;overflow:auto"></div>'));
        function ask(words) {
            const chunk = list.appendChild(element(`<div class="k"><p style="background:#eee">${words}</p>
                <form><input placeholder="Type your answer" size="40"><button>Send</button></form></div>`));
            chunk.querySelector("form").onsubmit = async ({ target }) => {
                const text = target[0].value;
                target.replaceWith(element(`<p style="background:#cde">${text}</p>`));
                ask((await (await request(text, `That is answer ${list.children.length}.`)).json()).reply);
            };
        }
        ask("Ask me anything.");"#,
    );
    let run = run(&asking(&site, &[("First?", "2"), ("Second?", "3")]));
    assert_eq!(run.assert_passed().replies(), ["That is answer 2.", "That is answer 3."]);
}
