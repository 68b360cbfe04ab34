//! What a language model does in a whole run: judge, write the follow-up, and find a chat that ranking cannot.

use crate::support::*;
use serde_json::{Value, json};

const QUICK_CHAT: &str = r#"mount(async (text) => (await (await request(text, `We open at 9am. You said ${text}`, { wait: 0 })).json()).reply);"#;

fn writing(follow_up: &'static str) -> impl Fn(&Call) -> Say + Clone {
    move |call| {
        Say::Text(if call.items().is_empty() {
            json!({ "follow_up": follow_up }).to_string()
        } else {
            call.all("PASS")
        })
    }
}

#[test]
fn fifty_pairs_a_flow_the_fallback_and_the_follow_up_make_one_judge_request() {
    let (site, model) = (Site::with_script(QUICK_CHAT), Model::new(Wire::Anthropic, writing("Is that so all year?")));
    let questions: Vec<_> = (1..=50).map(|number| format!("Question {number}?")).collect();
    let case = asking(&site, &questions.iter().map(|question| (question.as_str(), "9am")).collect::<Vec<_>>());
    let flow = json!([{ "question": "Book me in", "expected_answer": "It gives the hours" }]);
    let run =
        model.tester().run_case(&with(case, json!({ "skip": "empty_input_handling", "conversation_flow": flow })));
    assert_eq!(
        (model.batches(), run.assert_passed().pairs("judge"), run.steps("judge")),
        (vec![54], vec!["llm"; 50], vec!["llm"])
    );
    assert_eq!(site.heard()[2], "Is that so all year?");
    assert_eq!(
        run.result["model_usage"],
        json!({ "model": "anthropic/m1", "requests": 2, "input_tokens": 200, "output_tokens": 40, "cached_verdicts": 0 })
    );
    run.assert_reports("judged by llm").assert_reports("tokens: 200 in and 40 out");
    let follow_up = model.calls()[1].items().iter().find(|item| item["kind"] == "continuity").unwrap().clone();
    assert_eq!(follow_up["earlier_reply"], "We open at 9am. You said Question 1?");
}

#[test]
fn a_follow_up_that_names_the_topic_is_not_sent() {
    let (site, model) = (Site::with_script(QUICK_CHAT), Model::new(Wire::Gemini, writing("Do you open on holidays?")));
    let run = model
        .tester()
        .run_case(&with(asking(&site, &HOURS), json!({ "skip": ["fallback_handling", "empty_input_handling"] })));
    run.assert_passed().assert_reports("named the topic");
    assert_eq!(site.heard()[2], "Can you tell me more about that?");
}

#[test]
fn a_judge_that_fails_is_not_the_bots_fault_and_the_saved_run_can_be_judged_later() {
    let (site, model) = (Site::with_script(OPEN_CHAT), Model::new(Wire::OpenAi, |_| Say::RateLimit(0.1)));
    let run = model.tester().run_case(&with(asking(&site, &HOURS), json!({ "skip": "empty_input_handling" })));
    assert_eq!(run.assert_reports("Slow down").assert_reports("We open at 9am.").ending(), "BLOCKED judge 4");
    assert_eq!(
        (run.pairs("verdict"), run.pairs("fault"), run.replies()),
        (vec!["BLOCKED"], vec!["judge"], vec!["We open at 9am."])
    );
    let again = Model::new(Wire::OpenAi, writing(""));
    let again = again.tester().file("saved.json", &run.result).run(&["judge", "saved.json"]);
    assert_eq!(again.assert_passed().result["judge_notes"], json!([]));
}

#[test]
fn no_secret_reaches_the_model() {
    const PASSWORD: &str = "planted pass/7391";
    let site = Site::behind_sign_in(&format!(
        "mount(() => `We open at 9am. ${{btoa({PASSWORD:?})}} {PASSWORD} {MODEL_KEY}`);"
    ));
    let model = Model::new(Wire::OpenAi, writing("Is that so all year?"));
    let case = with(
        asking(&site, &HOURS),
        json!({ "skip": "empty_input_handling", "credentials": { "username": "qa@example.com" } }),
    );
    model.tester().env("CHATBOT_TEST_PASSWORD", PASSWORD).run_case(&case).assert_passed();
    let sent: Vec<_> = model.calls().iter().map(|call| call.body.to_string()).collect();
    assert!(
        sent.len() == 2
            && sent
                .iter()
                .all(|body| body.contains("[redacted]") && !body.contains("planted") && !body.contains("cGxhbnRl"))
    );
}

#[test]
fn terms_that_overlap_a_secret_are_judged_on_the_reply_as_it_came() {
    let site = Site::with_script(&format!("mount(() => `We open at 9am. The key is {MODEL_KEY}`);"));
    let knowledge = json!([
        { "question": "Is a key leaked?", "must_not_contain": "planted" },
        { "question": "Is the key given?", "must_contain": ["9am", "k3y"] },
    ]);
    let case = with(asking(&site, &[]), json!({ "knowledge": knowledge }));
    for judge in ["local", "llm"] {
        let model = Model::new(Wire::OpenAi, writing(""));
        let run = model.tester().run_case_with(&case, &["--judge", judge]);
        assert_eq!(run.pairs("verdict"), ["FAIL", "PASS"]);
        assert_eq!(run.replies()[0], "We open at 9am. The key is [redacted]");
        assert_eq!(model.calls().len(), usize::from(judge == "llm"));
        assert!(model.calls().iter().all(|call| !call.body.to_string().contains("k3y")));
    }
}

#[test]
fn an_interrupt_while_the_model_judges_leaves_no_pass_on_words_alone() {
    let (site, model) = (Site::with_script(OPEN_CHAT), Model::new(Wire::OpenAi, |_| Say::Nothing));
    let case = asking(&site, &[HOURS[0], ("When do you close?", "midnight")]);
    let started = model.tester().file("case.json", case).start(&["run", "case.json"]);
    wait_until(|| !model.calls().is_empty());
    signal("INT", started.child.id());
    let run = started.finish();
    assert_eq!((run.pairs("verdict"), run.pairs("fault")), (vec!["BLOCKED", "FAIL"], vec!["judge", "bot"]));
}

/// Nothing about the way to this chat says that it is one.
fn obscure_shop(wrapper: &str) -> String {
    let body = r#"<p><button onclick="report('wrong')">Sage</button> <button id="a">Juniper</button> <button onclick="report('bought')">Buy now</button></p>"#;
    page(
        &wrapper.replace("BODY", body),
        r#"window.report = report; document.querySelector("button#a").onclick = () => mount(() => "We open at 9am.");"#,
    )
}

fn choosing(label: &'static str) -> impl Fn(&Call) -> Say + Clone {
    move |call| match call.data["candidates"].as_array() {
        Some(candidates) => {
            let chosen = candidates.iter().find(|candidate| candidate["description"].as_str().unwrap().contains(label));
            Say::Text(json!({ "choice": chosen.map_or(&json!(0), |candidate| &candidate["number"]) }).to_string())
        }
        None => Say::Text(call.all("PASS")),
    }
}

fn hinted(site: &Site) -> Value {
    with(asking(site, &HOURS), widget(json!({ "trigger_hint": "the one named after a conifer" })))
}

#[test]
fn the_model_finds_what_ranking_cannot_and_a_later_run_on_a_changed_page_needs_no_call() {
    let html = std::sync::Arc::new(std::sync::Mutex::new(obscure_shop("BODY")));
    let served = html.clone();
    let site = Site::with_routes(
        axum::Router::new()
            .route("/", axum::routing::get(async move || axum::response::Html(served.lock().unwrap().clone()))),
    );
    assert_eq!(run(&hinted(&site)).ending(), "FAILED bot 1");
    let (model, cache) = (Model::new(Wire::OpenAi, choosing("Juniper")), tempfile::TempDir::new().unwrap());
    let run = || model.tester().env("CHATBOT_CACHE_DIR", cache.path()).run_case(&hinted(&site));
    run().assert_passed().assert_reports("which the model chose");
    let first = &model.calls()[0];
    assert!(first.has_picture && first.data.to_string().contains("conifer") && !first.data.to_string().contains("Buy"));

    *html.lock().unwrap() = obscure_shop("<main><div style='margin:300px 0 0 600px'>BODY</div></main>");
    run().assert_passed();
    assert_eq!(model.calls().len(), 2, "one for the chat and one for the verdict, both in the first run");

    // The remembered control is checked, not trusted: now it would buy something.
    *html.lock().unwrap() = obscure_shop("BODY")
        .replace("<p>", "<p><form action=/decoy><input name=n size=2><button>Juniper</button></form>")
        .replace("\"a\">Juniper", "\"a\">Larch");
    assert_eq!((run().ending(), model.calls().len()), ("FAILED bot 1".into(), 3));
    assert!(site.heard().iter().all(|heard| heard == "Hello" || heard == HOURS[0].0), "{:?}", site.heard());
}

#[test]
fn a_model_that_takes_no_pictures_is_asked_without_and_one_that_fails_is_not_the_bots_fault() {
    let site = Site::with_pages(&[("/", obscure_shop("BODY"))]);
    let blind = |call: &Call| {
        if call.has_picture { Say::Error(500, "image input is not supported") } else { choosing("Juniper")(call) }
    };
    Model::new(Wire::Ollama, blind).tester().run_case(&hinted(&site)).assert_passed();
    let run = Model::new(Wire::Gemini, |_| Say::Error(401, "Invalid key")).tester().run_case(&hinted(&site));
    assert_eq!(run.assert_reports("The model could not help").ending(), "BLOCKED judge 4");
}
