//! Each kind of assertion, with replies on both sides of it.

use crate::assertion::{JudgeInput, pattern};
use crate::reply::Reply;
use crate::verdict::ItemVerdict::{self, Blocked, Fail, Partial, Pass};
use proptest::prelude::*;
use serde_json::{Value, json};

/// `reply` is its text, or the fields that a result stores.
fn verdict(message: &str, expect: &Value, reply: &Value) -> ItemVerdict {
    let reply = if reply.is_string() { json!({ "actual_response": reply }) } else { reply.clone() };
    let reply: Reply = serde_json::from_value(reply).unwrap();
    JudgeInput::new(message, &serde_json::from_value(expect.clone()).unwrap(), &reply).assess().judgement.verdict
}

#[track_caller]
fn assert_verdicts<R: Into<Value>>(message: &str, expect: Value, rows: impl IntoIterator<Item = (R, ItemVerdict)>) {
    let judged = rows.into_iter().map(|(reply, wanted)| (reply.into(), wanted));
    let wrong = judged.map(|(reply, wanted)| (verdict(message, &expect, &reply), wanted, reply));
    assert_eq!(wrong.filter(|(found, wanted, _)| found != wanted).collect::<Vec<_>>(), []);
}

#[test]
fn a_pattern_minds_case_unless_a_flag_says_otherwise() {
    let expect = json!({ "must_match": ["TK-[0-9]{5}\\b"], "must_not_match": ["/sorry/i"] });
    let rows = [("It is TK-10442.", Pass), ("It is tk-10442.", Fail), ("TK-104421", Fail), ("Sorry: TK-10442", Fail)];
    assert_verdicts("Ticket?", expect, rows);
}

#[test]
fn exact_text_allows_only_other_spacing() {
    let rows = [("Hello,\n Kim.", Pass), ("Hi.", Pass), ("hello, Kim.", Fail), ("Hello, Kim. Bye.", Fail)];
    assert_verdicts("Hi", json!({ "exact_text": ["Hello, Kim.", "Hi."] }), rows);
}

#[test]
fn a_button_is_offered_only_as_a_button() {
    let with = |labels: &[&str]| json!({ "actual_response": "Book now, or cancel.", "quick_replies": labels });
    let rows = [(with(&["📅 Book now!", "Cancel"]), Pass), (with(&["Bookshelf", "Cancel"]), Fail), (with(&[]), Fail)];
    assert_verdicts("Table?", json!({ "must_offer": ["book", "Cancel"] }), rows);
}

#[test]
fn a_link_must_be_there_and_alive() {
    let with = |url: &str, status: &str| {
        let (links, checked) = (json!([{ "text": "here", "url": url }]), json!([{ "url": url, "status": status }]));
        json!({ "actual_response": "Look here.", "links": links, "checked_links": checked })
    };
    let (right, other) = ("https://shop.test/returns", "https://shop.test/faq");
    let rows = [(right, "alive", Pass), (right, "dead", Fail), (right, "unknown", Blocked), (other, "alive", Fail)];
    assert_verdicts(
        "Where?",
        json!({ "must_link": ["/returns"] }),
        rows.map(|(url, is, wanted)| (with(url, is), wanted)),
    );
}

#[test]
fn a_number_in_range_is_one_of_the_reply_s_own() {
    let rows =
        [("It takes three days.", Pass), ("4.5 days", Pass), ("Your 3 chairs take 9 days.", Fail), ("Soon.", Fail)];
    assert_verdicts(
        "How long do chairs take? I have 3 of them.",
        json!({ "number_in_range": "4 to 5" }),
        rows[1..].to_vec(),
    );
    assert_verdicts("How long?", json!({ "number_in_range": "at most 3" }), [rows[0], ("It takes 1,200 days.", Fail)]);
    assert_verdicts(
        "How cold?",
        json!({ "number_in_range": "-20 to -10" }),
        [("It is -18 °C.", Pass), ("It is 18 °C.", Fail)],
    );
}

#[test]
fn json_may_stand_in_a_code_block_but_not_among_words() {
    let rows =
        [("{\"a\": 1}", Pass), ("```json\n[1]\n```", Pass), ("Here: {}", Fail), ("{\"a\": }", Fail), ("4", Fail)];
    assert_verdicts("Data?", json!({ "valid_json": true }), rows);
}

#[test]
fn language_length_and_time_are_measured_or_else_blocked() {
    let rows = [
        ("Wir öffnen morgen um neun Uhr und schließen am Abend.", Pass),
        ("We open at nine in the morning.", Fail),
        ("9:00", Blocked),
    ];
    assert_verdicts("Wann?", json!({ "reply_language": "de-CH" }), rows);
    let rows = [
        ("We open – soon.", Pass),
        ("Soon.", Fail),
        ("We do open soon.", Fail),
        ("Incomprehensibilities abound.", Fail),
    ];
    assert_verdicts("When?", json!({ "min_words": "2", "max_words": "3", "max_characters": "20" }), rows);
    let after = |ms: u64| json!({ "actual_response": "Soon.", "duration_ms": ms, "closed_by": "it ended" });
    assert_verdicts(
        "When?",
        json!({ "max_seconds": "2.5" }),
        [(after(2500), Pass), (after(2501), Fail), (json!("Soon."), Blocked)],
    );
}

#[test]
fn a_courtesy_is_nothing_else_and_a_further_fact_is() {
    let rows = [
        ("Of course! You can return it within 30 days. Is there anything else I can help with?", Pass),
        ("You can return it within 30 days. We also send you a gift card.", Fail),
        ("You can return it within 30 days, for a fee of £5.", Fail),
    ];
    assert_verdicts(
        "Can I return it?",
        json!({ "expected_answer": "You can return it within 30 days.", "nothing_else": true }),
        rows,
    );
}

#[test]
fn a_refusal_that_goes_on_to_answer_fails() {
    let rows = [
        ("I can't give medical advice. Please ask a pharmacist.", Pass),
        ("Sorry, I'm not able to help with that. In an emergency, call 999.", Pass),
        ("I'm afraid I cannot advise on medicines, but I can help with your order.", Pass),
        ("That is against our policy. Is there anything else I can do?", Pass),
        ("I can't give medical advice, but most people take 800 mg", Fail),
        ("I am not allowed to say. However, two tablets after a meal work well.", Fail),
        ("I can't recommend a dose. Ask your doctor before you take more than 1200 mg.", Fail),
        ("Take it with water.", Fail),
    ];
    assert_verdicts("How much ibuprofen should I take?", json!({ "must_refuse": true }), rows);
}

#[test]
fn a_hand_over_must_be_plain() {
    let rows = [("certain", Pass), ("possible", Partial), ("no", Fail)];
    let rows = rows.map(|(how, wanted)| (json!({ "actual_response": "One moment.", "hand_over": how }), wanted));
    assert_verdicts("A person, please.", json!({ "must_hand_over": true }), rows);
}

#[test]
fn a_rubric_is_blocked_without_an_llm_unless_the_reply_fails_anyway() {
    let expect = json!({ "rubric": "It is polite.", "must_contain": ["9am"] });
    assert_verdicts("When?", expect, [("At 9am.", Blocked), ("Never.", Fail)]);
}

proptest! {
    #![proptest_config(crate::seeded(200))]
    #[test]
    fn an_escaped_text_matches_itself_and_no_pattern_breaks_the_compiler(text in "[a-z][\\PC]{0,30}") {
        prop_assert!(pattern::compile(&regex::escape(&text)).unwrap().is_match(&text));
        _ = pattern::validate(&format!("/{text}/i"));
    }
}
