//! What each category makes of a bot that is at fault.

use crate::support::*;
use serde_json::json;

fn empty_input(script: &str) -> Run {
    let site = Site::with_script(&format!(
        r#"const chat = mount((text) => (text.trim() ? "Fine." : "Please type something.")); {script}"#
    ));
    run(
        &json!({ "url": site.url, "widget": "auto", "skip": ["fallback_handling", "conversation_continuity"], "limits": { "probe_seconds": 4 } }),
    )
}

#[test]
fn a_polite_answer_to_an_empty_message_passes() {
    let run = empty_input("chat.accepts = () => true;");
    assert_eq!(
        run.assert_passed().items("empty_input_handling", "probe_results", "actual_response")[..2],
        ["Please type something."; 2]
    );
}

#[test]
fn a_raw_error_after_an_empty_message_fails() {
    let run = empty_input(r#"chat.accepts = (text) => text.trim() || !chat.say("TypeError: text is undefined");"#);
    assert_eq!([&run.category("empty_input_handling")["verdict"], &run.result["overall_verdict"]], ["FAILED"; 2]);
}

#[test]
fn an_input_that_dies_of_an_empty_message_fails() {
    for death in ["chat.box.disabled = true", "chat.accepts = () => false"] {
        let run = empty_input(&format!("chat.accepts = (text) => text.trim() || void ({death});"));
        assert_eq!(
            [&run.category("empty_input_handling")["verdict"], &run.result["fault"]],
            ["FAILED", "bot"],
            "{death}"
        );
    }
}

#[test]
fn an_empty_reply_to_gibberish_fails() {
    let site = Site::with_script(r#"mount(async (text) => (await (await request(text, "")).json()).reply);"#);
    let run = run(&with(
        asking(&site, &[]),
        json!({ "skip": ["conversation_continuity", "empty_input_handling"], "fallback_probes": "zzqx" }),
    ));
    assert_eq!(run.items("fallback_handling", "probe_results", "judge_reasoning"), ["The reply is empty."]);
}

#[test]
fn a_conversation_that_the_site_brings_back_is_a_warning() {
    let visits = std::sync::Arc::new(std::sync::Mutex::new(""));
    let serve = async move || {
        let history = std::mem::replace(&mut *visits.lock().unwrap(), r#".say("When do you open?")"#);
        axum::response::Html(page("", &format!(r#"mount(() => "We open at 9am."){history};"#)))
    };
    let site = Site::with_routes(axum::Router::new().route("/", axum::routing::get(serve)));
    let flow = json!({ "conversation_flow": [{ "question": "And now?", "must_contain": "9am" }] });
    run(&with(asking(&site, &HOURS), flow)).assert_passed().assert_reports("brought the earlier conversation back");
}

#[test]
fn an_answer_to_a_blank_message_may_be_drawn_late_or_never() {
    for (drawing, shown) in [("sleep(2500).then(() => reply)", "Please type a question first."), ("null", "")] {
        let site = Site::with_script(&format!(
            r#"const chat = mount(async (text) => {{
                const {{ reply }} = await (await request(text, "Please type a question first.")).json();
                return {drawing};
            }});
            chat.accepts = Boolean;"#
        ));
        let skip = ["fallback_handling", "conversation_continuity"];
        let run = run(&with(asking(&site, &[]), json!({ "skip": skip, "limits": { "probe_seconds": 6 } })));
        assert_eq!(run.assert_passed().items("empty_input_handling", "probe_results", "actual_response")[1], shown);
    }
}
