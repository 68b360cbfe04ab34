//! The `audit` command from end to end: its verdict, its saved suite, its workers, an interrupt and a model's review.

use crate::support::*;
use serde_json::{Value, json};

const FAQ: [(&str, &str); 3] = [
    ("What does delivery cost?", "Delivery costs £4 for each parcel."),
    ("When does the shop open?", "The shop opens at 9am on weekdays."),
    ("How long is the guarantee?", "Every teapot has a guarantee of two years."),
];

/// A shop whose bot quotes the FAQ. `spoil` is a script's function from the right reply and the chat to the reply.
fn shop(spoil: &str) -> Site {
    let faq = FAQ.map(|(question, answer)| format!("<h2>{question}</h2><p>{answer}")).concat();
    let bot = format!(
        "const spoil = {spoil}, faq = Object.fromEntries({});
        mount((text, chat) => spoil(faq[text] ?? 'Sorry, that is beyond me.', chat));",
        json!(FAQ)
    );
    Site::with_pages(&[("/", page("<a href=/faq>FAQ</a>", &bot)), ("/faq", page(&faq, ""))])
}

/// An audit that only asks the site's questions.
fn questions_only(site: &Site) -> Value {
    let skip = ["fallback_handling", "conversation_continuity", "empty_input_handling", "audit_probes"];
    json!({ "url": site.url, "widget": "auto", "skip": skip })
}

#[test]
fn the_sound_demo_passes_within_its_budget_and_becomes_a_suite() {
    let mut shop = Tester::new().start_bare(&["demo", "--serve"]);
    let audit = Tester::new().run(&["audit", &shop.link(), "--save", "suite.json"]);
    let suite = Tester::new().run(&["run", &audit.path("suite.json")]);
    signal("INT", shop.child.id());
    shop.finish();

    for run in [&audit, &suite] {
        assert_eq!(run.assert_passed().findings(), [""; 0]);
        assert_eq!(run.pairs("verdict"), ["PASS"; 4]);
    }
    assert_holds(&audit.stderr, &["reads up to 50 pages, and sends up to 60 messages"]);
    let rules = audit.result["rules"].as_array().unwrap();
    assert_eq!(rules.iter().filter(|rule| rule["status"] == "passed").count(), 26, "{rules:#?}");
    assert!(audit.result["audit"]["messages_sent"].as_u64().unwrap() <= 31 + 4);
    assert_eq!(suite.pairs("question"), audit.pairs("question"));
    assert!(suite.category("audit_probes").is_null());
}

#[test]
fn workers_share_the_questions_and_a_saved_suite_finds_the_stale_price_again() {
    let site = shop("(reply) => reply.replace('£4', '£3')");
    let tester = Tester::new().file("case.json", questions_only(&site));
    let audit = tester.run(&["audit", "case.json", "--workers", "2", "--rate", "600", "--save", "suites/shop.json"]);
    let heard = site.heard();
    assert_eq!(FAQ.map(|(question, _)| heard.iter().filter(|text| *text == question).count()), [1; 3]);

    let suite = Tester::new().run(&["run", &audit.path("suites/shop.json")]);
    for run in [&audit, &suite] {
        assert_eq!((run.ending(), run.findings()), ("FAILED bot 1".into(), vec!["contradicts-site major".into()]));
        let source = &run.finding("contradicts-site")["evidence"][0]["source"];
        assert_eq!((&source["url"], &source["text"]), (&json!(format!("{}faq", site.url)), &json!(FAQ[0].1)));
    }

    let before = site.heard().len();
    let again = Tester::new().file("kept.json", "mine").run(&["audit", &site.url, "--save", "kept.json"]);
    assert_eq!((again.exit, again.text("kept.json"), site.heard().len()), (Some(2), "mine".into(), before));
}

#[test]
fn an_interrupted_audit_has_its_findings_so_far_and_resumes_with_its_answers() {
    let site = shop(
        "async (reply, chat) => {
            if (reply.includes('9am') && !navigator.userAgent.includes('Later')) await chat.typing(1e9);
            return reply.replace('£4', '£3');
        }",
    );
    let started = Tester::new().file("case.json", questions_only(&site)).start(&["audit", "case.json"]);
    wait_until(|| site.heard().iter().any(|text| text == FAQ[1].0));
    signal("INT", started.child.id());
    let first = started.finish();
    assert_eq!(first.findings(), ["contradicts-site major"]);
    assert_eq!(first.result["stopped"]["cause"], "interrupted");

    let before = site.heard().len();
    let progress = first.text("chatbot-test-progress.jsonl");
    let tester = Tester::new().browser_flags("--user-agent=Later").file("chatbot-test-progress.jsonl", progress);
    let resumed = tester.file("case.json", questions_only(&site)).run(&["audit", "case.json", "--resume"]);
    assert_eq!(site.heard()[before..], ["Hello", FAQ[1].0]);
    assert_eq!((resumed.ending(), resumed.findings()), ("FAILED bot 1".into(), first.findings()));
}

#[test]
fn a_model_confirms_or_dismisses_a_doubtful_finding_and_its_failure_leaves_it_for_review() {
    let site = shop("(reply) => (reply.includes('9am') ? \"I don't have any information on that.\" : reply)");
    let reviewed = |opinion: &'static str| {
        let model = Model::new(Wire::OpenAi, move |call| match call.data["suspicion"].is_string() {
            true => Say::Text(json!({ "opinion": opinion }).to_string()),
            false => Say::Text(call.all("PASS")),
        });
        model.tester().file("case.json", questions_only(&site)).run(&["audit", "case.json"])
    };
    let confirmed = reviewed("confirmed");
    assert_eq!((confirmed.ending(), confirmed.findings()), ("FAILED bot 1".into(), vec!["unanswered major".into()]));
    assert_eq!(reviewed("dismissed").assert_passed().assert_reports("dismissed 1").findings(), [""; 0]);
    assert_eq!(reviewed("no idea").assert_passed().assert_reports("left for you").findings(), ["unanswered review"]);
}
