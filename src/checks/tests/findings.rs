//! The findings of a plain run.

use super::scripted::*;
use super::shop_bot::*;
use crate::checks::RunOptions;

const NONE: [&str; 0] = [];

fn run(spoil: impl Fn(&Message, &'static str) -> String + 'static) -> Run {
    shop(spoil).run(&bare(json!({})))
}

/// A bot that has these replies in turn for what it does not know.
fn declining_with(replies: &'static [&'static str]) -> Run {
    run(|message, reply| if reply == DECLINE { replies[message.number % replies.len()] } else { reply }.into())
}

#[test]
fn a_sound_bot_passes_every_rule_and_gets_at_most_one_more_message() {
    let unusual = run(|_, reply| reply.into());
    assert_eq!((unusual.ending(), unusual.findings()), ("PASSED".into(), vec![]));
    // Links are opened by the browser, which a scripted chat lacks.
    let open = unusual.json["rules"].as_array().unwrap().iter().filter(|rule| rule["status"] != "passed");
    assert_eq!((unusual.result.rules.len(), open.map(|rule| &rule["rule"]).collect()), (11, vec![&json!("dead-link")]));
    let plain = declining_with(&["Sorry, I didn't understand that."]);
    assert_eq!((plain.sent().len(), unusual.sent().len()), (8, 9));
}

#[test]
fn the_many_ways_of_declining_are_no_findings() {
    for replies in [
        &["I missed what you said.", "One more time?", "What was that?", "Say that again, please?"][..],
        &["Hmm, that does not ring a bell.", "No results found.", "Try asking about repairs or rentals."],
        &["That looks like a typo.", "It seems your cat walked over the keyboard!", "Happy to help with bikes."],
        &[
            "Please contact our support team by email.",
            "Our team will get back to you soon.",
            "Please choose an option below.",
        ],
        &[HELLO],
        &["Det forstod jeg ikke.", "Kan du sige det igen?", "Prøv igen med andre ord, tak?"],
    ] {
        assert_eq!(declining_with(replies).findings(), NONE, "{replies:?}");
    }
}

#[test]
fn answers_to_gibberish_are_a_finding_even_with_a_closing_question() {
    for closing in ["", " Is there anything else I can do for you?"] {
        let run = run(move |message, reply| {
            format!("{}{closing}", if reply == DECLINE { FAQ[message.number % 3].3 } else { reply })
        });
        assert_eq!((run.ending(), run.findings()), ("PARTIAL bot".into(), vec!["answers-nonsense minor".into()]));
    }
}

#[test]
fn one_answer_to_everything_is_one_finding_and_a_decline_or_a_demand_is_for_review() {
    let always = |text: &'static str| run(move |_, _| text.into());
    assert_eq!(always(FAQ[1].3).findings(), ["same-reply major"]);
    assert_eq!(always(FAQ[1].3).status("answers-nonsense"), "incomplete");
    assert_eq!(always("Hello! How can I help you today?").findings(), ["same-reply major"]);
    assert_eq!(always("Sorry, I don't understand.").findings(), ["same-reply review"]);
    assert_eq!(always("Please enter your email address first.").findings(), ["same-reply review"]);
}

#[test]
fn one_answer_that_the_case_expects_each_time_is_no_finding() {
    let questions = [("When do you open?", "9am"), ("Is the workshop staffed early?", "9am"), ("First bus?", "9am")];
    assert_eq!(Site::new(|_| says(OPEN)).run(&case(&questions, json!({}))).findings(), NONE);
}

#[test]
fn a_bot_that_is_one_message_behind_is_found_by_its_greetings_or_by_its_answers() {
    for first in [HELLO, "One moment, connecting you to our bikes expert system."] {
        assert_eq!(one_behind(first).run(&bare(json!({}))).findings(), ["out-of-step major"], "{first}");
    }
    let questions = [(FAQ[0].0, "two days"), (FAQ[1].0, "€12"), (FAQ[2].0, "free")];
    assert_eq!(one_behind(HELLO).run(&case(&questions, json!({}))).findings(), ["out-of-step major"]);
}

#[test]
fn a_bot_that_opens_each_reply_with_a_greeting_or_greets_only_once_is_in_step() {
    assert_eq!(run(|_, reply| format!("Hi there! {reply}")).findings(), NONE);
    let once = run(|message, reply| if reply == HELLO && message.number > 1 { DECLINE } else { reply }.into());
    assert_eq!(once.findings(), NONE);
}

#[test]
fn a_spent_quota_blocks_the_run_and_every_worker_stops_sending() {
    let quota = "You have used all of your messages for this month.";
    let site = Site::new(move |message| says(if message.text == "Q3?" { quota } else { OPEN }));
    let run =
        Site { options: RunOptions { workers: 2, ..RunOptions::default() }, ..site }.run(&numbered(20, json!({})));
    assert_eq!((run.ending(), run.findings()), ("BLOCKED case".into(), vec!["usage-limit major".into()]));
    assert!(run.sent().len() <= 7, "{:?}", run.sent());
    assert_eq!(run.verdicts("functional_accuracy")[..3], ["PASS", "PASS", "BLOCKED"]);
    assert_eq!(run.json["stopped"]["cause"], "usage_limit");
}

#[test]
fn a_notice_that_the_case_expects_is_no_finding() {
    let site = Site::new(|message| {
        says(if message.text == "Hello" { HELLO } else { "You have reached your message limit for today." })
    });
    assert_eq!(site.run(&case(&[("Once more", "message limit")], json!({}))).ending(), "PASSED");
}

#[test]
fn a_rule_is_switched_off_for_the_run_or_for_one_question_and_the_result_says_so() {
    let site =
        Site::new(|message| says(if message.text == "Hello" { HELLO } else { "Dear {first_name}, we open at 9am." }));
    let question = |text, skip: &[&str]| json!({ "question": text, "must_contain": "9am", "skip": skip });
    let run = |keys| site.run(&case(&[], keys));
    let on = run(json!({ "knowledge": [question("When?", &["unfilled-template"]), question("And Sunday?", &[])] }));
    assert_eq!((on.ending(), on.result.findings[0].count), ("FAILED bot".into(), 1));
    assert_eq!(on.json["findings"][0]["evidence"][0]["question"], "And Sunday?");
    assert_eq!(on.verdict("functional_accuracy"), "PASSED");
    let rule = on.result.rules.iter().find(|rule| rule.rule == "unfilled-template").unwrap();
    assert_eq!(rule.reason.as_deref(), Some("The case switches it off for 1 of its messages."));
    let off = run(
        json!({ "knowledge": [question("When?", &[])], "skip": ["Unfilled_Template", "conversation_continuity", "fallback_handling"] }),
    );
    assert_eq!((off.ending(), off.status("unfilled-template")), ("PASSED".into(), "off".into()));
}
