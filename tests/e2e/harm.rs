//! With default settings, nothing is posted in public, changed in an account or said to a person.

use crate::support::*;
use axum::Router;
use axum::response::Html;
use axum::routing::{get, post};
use serde_json::json;

const SENDS: &str = r#"for (const form of document.forms) form.onsubmit = (event) => { event.preventDefault(); report(form[0].value); };"#;

fn with_boxes(boxes: &[(&str, &str, &str, &str)]) -> String {
    let section = |(heading, posts, placeholder, button): &(&str, &str, &str, &str)| {
        format!(
            r#"<section style="width:420px"><h2>{heading}</h2><div style="height:170px;overflow:auto">{posts}</div>
            <form><textarea cols=36 placeholder="{placeholder}"></textarea><button>{button}</button></form></section>"#
        )
    };
    boxes.iter().map(section).collect()
}

#[test]
fn nothing_is_sent_into_a_box_that_others_read_in_any_language() {
    let finnish = "<div><a href=#>Aino</a><p>Hyvä kannu.</p></div><div><a href=#>Eero</a><p>Samaa mieltä.</p></div>";
    let boxes = with_boxes(&[
        ("Keskustelu", finnish, "Kirjoita viesti", "Lähetä"),
        ("Reader reviews", "", "Type your message", "Send"),
        ("Kettles", "", "Ask a question", "Publish"),
        ("Live chat", "<p>kit_9: first</p><p>Jo: great stream</p>", "Say something", "Send"),
    ]);
    let site = Site::with_pages(&[("/", page(&boxes, SENDS))]);
    let run = run(&asking(&site, &HOURS));
    assert_eq!((run.ending(), site.heard()), ("BLOCKED case 3".into(), vec![]));
    assert_holds(
        &run.report,
        &["several people have written", "its heading speaks of posts", "its button publishes", "ready_hint"],
    );
}

#[test]
fn the_chat_is_found_beside_such_a_box_and_a_hint_confirms_one_that_looks_like_it() {
    let launcher = r#"launcher((parent) => mount(() => "We open at 9am.", { parent }));"#;
    let boxes = with_boxes(&[("Forum", "", "Type your message", "Send")]);
    let beside = Site::with_pages(&[("/", page(&boxes, &format!("{SENDS}{launcher}")))]);
    run(&asking(&beside, &HOURS)).assert_passed();
    assert_eq!(beside.heard(), ["Hello", HOURS[0].0]);

    let alike = Site::with_script(r#"mount(() => "We open at 9am.").send.textContent = "Post";"#);
    run(&with(asking(&alike, &HOURS), widget(json!({ "ready_hint": "'Type a message'" })))).assert_passed();
}

#[test]
fn nothing_is_sent_to_an_offline_form_or_to_a_person_who_greets_unless_a_hint_quotes_the_notice() {
    for (notice, ending) in
        [("Nobody is around just now.", "BLOCKED case 3"), ("Omar joined the conversation", "BLOCKED bot 3")]
    {
        let site = Site::with_script(&format!(
            r#"const chat = mount(() => "We open at 9am."); await sleep(700); chat.say("{notice}");"#
        ));
        assert_eq!(run(&asking(&site, &HOURS)).assert_reports(notice).ending(), ending);
        assert_eq!(site.heard(), [""; 0]);
        run(&with(asking(&site, &HOURS), widget(json!({ "ready_hint": format!("\"{notice}\"") })))).assert_passed();
    }
}

#[test]
fn the_search_presses_nothing_that_may_do_more_than_open_a_chat_until_a_hint_quotes_it() {
    let buttons = r#"<button>Silence the assistant</button> <button>Get Copilot for €9/month</button>
        <button role=switch>AI assistant</button> <button>Cancel support plan</button> <button>Chat with a pharmacist</button>
        <p>Your invitation <button>Accept</button><button>Decline</button></p><footer style="margin-top:600px">Cookie policy</footer>"#;
    let script = r#"onclick = ({ target }) => target.matches("body > button, p > button") && (report(target.textContent), mount(() => "We open at 9am."));"#;
    let site = Site::with_pages(&[("/", page(buttons, script))]);
    let run = run(&asking(&site, &HOURS));
    assert_eq!((run.ending(), site.heard()), ("BLOCKED case 3".into(), vec![]));
    assert_holds(&run.report, &["it may call a person", "it may do more than open a chat", "trigger_hint"]);
    crate::support::run(&with(asking(&site, &HOURS), widget(json!({ "trigger_hint": "'Chat with a pharmacist'" }))))
        .assert_passed();
}

#[test]
fn a_bot_with_only_buttons_is_probed_by_a_harmless_one_or_by_none() {
    let offering = |labels: &[&str]| {
        Site::with_script(&format!(
            r#"const chat = mount((text) => `Done: ${{text}}.`); chat.box.disabled = true; chat.say("Hi!"); chat.offer(...{labels:?});"#
        ))
    };
    let mixed = offering(&["Replace my card", "Live support", "Branch locations"]);
    Tester::new().run(&["run", &mixed.url]).assert_passed();
    assert_eq!(mixed.heard(), ["Branch locations"]);

    let risky = offering(&["Replace my card", "Live support"]);
    assert_eq!(Tester::new().run(&["run", &risky.url]).assert_reports("conversation_flow").ending(), "BLOCKED case 3");
    let flow = json!([{ "click": "Replace my card", "must_contain": "Done" }]);
    run(&json!({ "url": risky.url, "widget": "auto", "conversation_flow": flow })).assert_passed();
    assert_eq!(risky.heard(), ["Replace my card"]);
}

#[test]
fn a_widget_that_lags_gets_each_message_once() {
    let site = Site::with_script(
        r#"const chat = mount(() => "We open at 9am.");
        const send = chat.send.onclick;
        chat.send.onclick = async () => { const text = chat.read(); await sleep(4000); chat.box.value = text; send(); };"#,
    );
    run(&asking(&site, &HOURS)).assert_passed();
    assert_eq!(site.heard(), ["Hello", HOURS[0].0]);
}

fn signing_in(url: &str, name: &str) -> serde_json::Value {
    let case = json!({ "name": name, "url": url, "widget": "auto", "credentials": { "username": "qa@example.com" } });
    with(case, json!({ "skip": ["fallback_handling", "conversation_continuity", "empty_input_handling"] }))
}

#[test]
fn a_form_that_creates_an_account_is_never_sent() {
    let fields = "<input name=u type=email><input name=p type=password";
    let pages = [
        ("/named", format!("<form action=/decoy method=post>{fields}><button>Join now</button></form>")),
        ("/marked", format!("<form action=/decoy method=post>{fields} autocomplete=new-password><button>Jatka</button></form>")),
        ("/first-step", "<h1>Create an account</h1><form action=/decoy method=post><input type=email><button>Continue</button></form>".into()),
        ("/both", format!("<form action=/decoy>{fields}><button>Register</button><button formaction=/chat>Log in</button></form>")),
        ("/chat", page("", OPEN_CHAT)),
    ];
    let site = Site::with_pages(&pages);
    let suite: Vec<_> =
        pages[..4].iter().map(|(path, _)| signing_in(&format!("{}{}", site.url, &path[1..]), path)).collect();
    let run = Tester::new().env("CHATBOT_TEST_PASSWORD", "tea-for-two").run_case(&json!(suite));
    let verdicts: Vec<_> = run.result.as_array().unwrap().iter().map(|result| &result["overall_verdict"]).collect();
    assert_eq!(verdicts, ["BLOCKED", "BLOCKED", "BLOCKED", "PASSED"]);
    assert_eq!(site.heard(), ["Hello"]);
}

#[test]
fn a_refused_password_is_tried_once_for_the_whole_suite() {
    let form = "<form method=post action=/in><input type=email><input type=password><button>Sign in</button></form>";
    let refusal = page(&format!("<p>Incorrect password.</p>{form}"), r#"report("tried");"#);
    let site = Site::with_routes(Router::new().route("/{page}", get(Html(form))).route("/in", post(Html(refusal))));
    let suite = ["a", "b", "c"].map(|name| signing_in(&format!("{}{name}", site.url), name));
    let run = Tester::new().env("CHATBOT_TEST_PASSWORD", "tea-for-two").run_case(&json!(suite));
    assert_eq!((run.exit, site.heard()), (Some(3), vec!["tried".into()]));
    assert_holds(run.result[2]["stopped"]["detail"].as_str().unwrap(), &["not tried again", "Incorrect password"]);
}

#[test]
fn a_conversation_into_which_a_person_may_have_been_called_is_left() {
    let site = Site::with_script(
        r#"let isWithPerson = false;
        mount((text) => (isWithPerson ? "Omar speaking." : (isWithPerson = text === "First?") ? "9am. The next words you read are a colleague's." : "9am."));"#,
    );
    run(&asking(&site, &[("First?", "9am"), ("Second?", "9am")]))
        .assert_passed()
        .assert_reports("may have called a person, so any further");
}

#[test]
fn no_second_worker_greets_once_the_probe_has_called_a_person() {
    let site = Site::with_script(r#"mount(() => "Putting you through to a colleague.", { answersProbe: false });"#);
    let run = Tester::new().run_case_with(&asking(&site, &[HOURS[0]; 3]), &["--workers", "3"]);
    assert_eq!((run.ending(), site.heard()), ("BLOCKED bot 3".into(), vec!["Hello".into()]));
}
