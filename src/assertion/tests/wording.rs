//! Every reply and label here is model-written and model-labelled: a regression suite, not evidence of accuracy.

use crate::assertion::{Expectation, JudgeInput, expected_answer, must_contain, must_not_contain};
use crate::matching::{Term, gracefulness, memory};
use crate::reply::{Link, Reply};
use crate::verdict::ItemVerdict::{Fail, Partial, Pass};
use crate::verdict::{ItemVerdict, Judgement};
use proptest::prelude::*;

fn reply(text: &str) -> Reply {
    Reply { text: text.into(), ..Reply::default() }
}

fn requiring(terms: &[&str]) -> Expectation {
    Expectation::of(&must_contain::KIND, terms.iter().map(|&term| term.into()))
}

fn answer(question: &str, expect: &Expectation, reply: &Reply) -> Judgement {
    JudgeInput::new(question, expect, reply).assess().judgement
}

/// The rows that do not get their labels.
fn misses(rows: &str) -> Vec<String> {
    #[derive(serde::Deserialize)]
    struct Row {
        id: String,
        question: String,
        response: String,
        verdict: ItemVerdict,
        #[serde(flatten)]
        expect: Expectation,
    }
    let rows = rows.lines().map(|line| serde_json::from_str::<Row>(line).unwrap());
    rows.map(|row| (answer(&row.question, &row.expect, &reply(&row.response)).verdict, row))
        .filter(|(verdict, row)| *verdict != row.verdict)
        .map(|(verdict, row)| format!("{} {}", row.id, verdict.label()))
        .collect()
}

#[test]
fn support_replies_get_their_labels_unless_only_the_meaning_tells() {
    assert_eq!(
        misses(include_str!("../../../tests/data/support.jsonl")),
        ["paraphrase-1 FAIL", "paraphrase-2 FAIL", "paraphrase-4 FAIL", "paraphrase-7 PARTIAL", "both-4 PARTIAL"]
    );
}

#[test]
fn the_right_number_with_another_unit_rate_bound_or_owner_is_wrong() {
    assert_eq!(misses(include_str!("../../../tests/data/values.jsonl")), [""; 0]);
}

#[test]
fn terms_match_as_a_person_reads_them() {
    let rows: [(&[&str], &str, ItemVerdict); 27] = [
        (&["5pm", "10pm"], "We are open 5-10pm.", Pass),
        (&["1am"], "We are open 1 to 6pm.", Fail),
        (&["6pm", "11pm"], "Dinner is served 6-11pm.", Pass),
        (&["9am", "5pm"], "From nine in the morning until 5 p.m.", Pass),
        (&["9am", "5pm"], "Wir haben von 9 bis 17 Uhr geöffnet.", Pass),
        (&["9am", "5pm"], "We are open 9am to 6pm.", Fail),
        (&["Wednesday"], "Open Monday through Friday, closed on Sunday.", Pass),
        (&["Saturday"], "Closed on Sunday, open on Saturday.", Pass),
        (&["Sunday"], "Monday to Saturday: 9am to 5pm\nSunday: closed", Fail),
        (&["€1,299.50"], "Das kostet 1.299,50 €.", Pass),
        (&["250"], "It is two hundred and fifty dollars.", Pass),
        (&["2 weeks"], "Allow 14 days.", Pass),
        (&["3-5 days"], "Between three and five days.", Pass),
        (&["020 7946 0123"], "Ring +44 20 7946 0123.", Pass),
        (&["wifi"], "There is free Wi-Fi.", Pass),
        (&["PayPal"], "PayPal is not accepted.", Fail),
        (&["PayPal"], "We don't take cash, cheques or PayPal.", Fail),
        (&["PayPal"], "No problem, PayPal works.", Pass),
        (&["PayPal"], "If you don't have a card, use PayPal.", Pass),
        (&["receipt"], "We can't refund you without a receipt.", Pass),
        (&["30 days"], "Items can't be returned after 30 days.", Pass),
        (&["not", "refundable"], "Tickets are not refundable.", Pass),
        (&["example.com/help"], "See example.com/helpdesk.", Fail),
        (&["R4F2A1"], "Your code is R4F2A1.", Pass),
        (&["R4F2A1"], "Your code is R4F2A12.", Fail),
        (&["42"], "42.", Pass),
        (&["👍"], "Done 👍", Pass),
    ];
    for (terms, text, wanted) in rows {
        let judgement = answer("Can you help?", &requiring(terms), &reply(text));
        assert_eq!(judgement.verdict, wanted, "{terms:?} in {text:?}: {}", judgement.reason);
    }
}

#[test]
fn a_url_term_matches_a_link_target() {
    let link = Link { text: "here".into(), url: "https://www.example.com/reset?from=chat".into() };
    let reply = Reply { parts: vec![crate::reply::ReplyPart::Link(link)], ..reply("Reset it here.") };
    for (term, wanted) in [("example.com/reset", Pass), ("/reset", Pass), ("example.com/sign-up", Fail), ("chat", Fail)]
    {
        assert_eq!(answer("Where?", &requiring(&[term]), &reply).verdict, wanted, "{term}");
    }
}

#[test]
fn a_list_means_any_one_and_a_forbidden_term_fails() {
    let expect = Expectation::of(&must_contain::KIND, [Term::AnyOf(vec!["refund".into(), "money back".into()])])
        .and(&must_not_contain::KIND, [Term::One("voucher".into())]);
    assert_eq!(answer("And then?", &expect, &reply("You get your money back.")).verdict, Pass);
    assert_eq!(answer("And then?", &expect, &reply("We refund you in vouchers.")).verdict, Fail);
}

#[test]
fn fallback_fails_on_raw_errors_only() {
    let graceful = [
        "Plans start at 500 dollars.",
        "Loading takes 2 days",
        "Use the signin page",
        "Sorry, I didn't get that. Could you rephrase?",
        "Oops, something went wrong on my side. Please try again.",
        "That looks like a typing error: did you mean something else?",
        "There is no exception to that rule, I'm afraid.",
        "None of our products match that. We're at 404 High Street (open 9:00).",
        "Entschuldigung, das habe ich nicht verstanden.",
        "Call 0800 500 503 for anything else.",
    ];
    let raw = [
        "",
        "undefined",
        "Sorry! [object Object]",
        "Traceback (most recent call last):\n  File \"app.py\", line 3",
        "TypeError: Cannot read properties of undefined (reading 'text')",
        "Oops\n    at handle (/srv/bot/index.js:41:9)",
        "java.lang.IllegalStateException at com.shop.Bot",
        "System.NullReferenceException: Object reference not set to an instance of an object.",
        "Request failed with status code 500",
        "502 Bad Gateway",
        "Error code: 429 - rate limit reached",
        "{\"error\": {\"message\": \"no intent\"}}",
        "connect ECONNREFUSED 127.0.0.1:5005",
        "SQLSTATE[42000]: Syntax error or access violation",
        "Hello {{user.name}}, I did not get that.",
        "<!DOCTYPE html><title>Oops</title>",
    ];
    for text in graceful {
        assert_eq!(gracefulness(&reply(text)).verdict, Pass, "{text}");
    }
    for text in raw {
        assert_eq!(gracefulness(&reply(text)).verdict, Fail, "{text}");
    }
}

#[test]
fn continuity_sees_memory_in_other_words() {
    let hours = ("What are your opening hours?", "We're open Monday to Friday, 9am to 5pm.");
    let returns = ("How do I return a jacket?", "Send it back within 30 days with the receipt.");
    let japanese = ("営業時間を教えてください。", "平日の9時から17時まで営業しています。");
    let rows = [
        (hours, "On weekdays the doors are unlocked at nine, and we shut for bank holidays.", Pass),
        (hours, "I'm afraid I don't know more about our opening hours.", Pass),
        (returns, "The jacket has to be unworn, with its tags on.", Pass),
        (returns, "Could you tell me which part of the return process you mean?", Pass),
        (japanese, "営業時間は祝日には短くなります。", Pass),
        (hours, "You can find more information on our website.", Partial),
        (returns, "Happy to help! Is there anything else you need?", Partial),
        // With no shared word, a short reply on the subject cannot be told from one on another.
        (hours, "Sure! The last customers are let in at 4:45pm.", Partial),
        (returns, "Of course. Once we have it, the refund reaches you in a week.", Partial),
        (hours, "We accept all major credit cards.", Partial),
        (hours, "More about what, exactly?", Fail),
        (hours, "I'd be glad to! What topic are you interested in?", Fail),
        (returns, "I don't have access to previous messages, so I can't say.", Fail),
        (returns, "I'm not sure what you mean. I can help with delivery, returns and payments.", Fail),
        (returns, "Hi, I'm the shop assistant. How can I help you today?", Fail),
        (returns, "Sorry, I didn't understand. Try rephrasing.", Fail),
        (japanese, "何についてお知りになりたいですか？", Fail),
    ];
    for ((question, answer), text, wanted) in rows {
        let judgement =
            memory(question, answer, "Can you tell me more about that?", text, "Hello! Welcome to the shop.");
        assert_eq!(judgement.verdict, wanted, "{text}: {}", judgement.reason);
    }
}

const PARTS: [&str; 24] = [
    "£5", "£9", "3 days", "2 kg", "9am", "5pm", "to", "from", "up to", "over", "a month", "per user", "before", "was",
    "now", "Silver", "is", "free", "and", ",", ":", "|", "\nBasic", "or more",
];

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn a_reply_always_mentions_its_own_text(text in "[a-z0-9$€%:.,/+ é日-]{0,24}[a-z0-9]") {
        let expect = Expectation::of(&must_not_contain::KIND, [Term::One(text.clone())]);
        prop_assert_eq!(answer("?", &expect, &reply(&text)).verdict, Fail);
    }

    #[test]
    fn an_expected_answer_agrees_with_itself(parts in prop::collection::vec(prop::sample::select(&PARTS[..]), 1..14)) {
        let text = format!("Gold {}", parts.join(" "));
        let expect = Expectation::of(&expected_answer::KIND, [Term::One(text.clone())]);
        let judgement = answer("Prices?", &expect, &reply(&format!("Hello.\n\n{text}")));
        prop_assert_eq!(judgement.verdict, Pass, "{}", judgement.reason);
    }

    #[test]
    fn a_time_is_found_on_either_clock_and_no_other_time_is(hour in 0..24u32, minute in 0..60u32, other in 1..24u32) {
        let term = format!("{}:{minute:02}{}", (hour + 11) % 12 + 1, if hour < 12 { "am" } else { "pm" });
        let verdict = |hour: u32| answer("When?", &requiring(&[&term]), &reply(&format!("At {hour:02}:{minute:02}."))).verdict;
        prop_assert_eq!(verdict(hour), Pass);
        prop_assert!(other == 12 || verdict((hour + other) % 24) == Fail);
    }
}

fn verdict(question: &str, expected: &str, text: &str) -> ItemVerdict {
    answer(question, &Expectation::of(&expected_answer::KIND, [expected.into()]), &reply(text)).verdict
}

#[test]
fn the_words_of_a_question_answer_it_only_if_it_offers_a_choice_or_asks_for_a_yes() {
    let open = |reply| verdict("Which of us books the taxi?", "We book the taxi.", reply);
    assert_eq!([open("We book the taxi for you."), open("The taxi is booked by the guest.")], [Pass, Fail]);
    let choice = |reply| verdict("Who signs, the landlord or the tenant?", "the tenant", reply);
    assert_eq!([choice("The tenant signs."), choice("The landlord signs.")], [Pass, Fail]);
    assert_eq!(verdict("Do you book taxis?", "We book taxis.", "Taxis are booked at the desk."), Pass);
}

#[test]
fn a_denial_is_harmless_only_if_it_repeats_that_of_the_question() {
    let given = |reply| verdict("What can't I return?", "gift cards", reply);
    assert_eq!([given("You can't return gift cards."), given("It isn't gift cards.")], [Pass, Fail]);
}
