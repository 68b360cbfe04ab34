use super::scripted::*;
use crate::reply::{FailedRequest, Reply};
use std::cell::Cell;

const ACCURACY: &str = "functional_accuracy";

#[test]
fn a_greeting_with_no_reply_ends_the_run_and_says_whose_fault_it_is() {
    let blocker = |fault| Blocker::new(fault, "It went wrong.");
    let notice = Turn { outcome: TurnOutcome::ErrorNotice, ..says("Oops.") };
    let failed_requests = vec![FailedRequest { description: "POST /chat: HTTP 500".into(), status: Some(500) }];
    for (turn, cause, ending) in [
        (timed_out(), StopCause::Unresponsive, "BLOCKED bot"),
        (notice.clone(), StopCause::Unresponsive, "FAILED bot"),
        (Turn { reply: Reply { failed_requests, ..notice.reply }, ..notice }, StopCause::Unresponsive, "BLOCKED bot"),
        (TurnOutcome::Refused(blocker(Fault::Bot)).into(), StopCause::Unavailable, "FAILED bot"),
        (TurnOutcome::Refused(blocker(Fault::Case)).into(), StopCause::Case, "BLOCKED case"),
        (TurnOutcome::Lost(blocker(Fault::Tester)).into(), StopCause::Unreadable, "BLOCKED tester"),
    ] {
        let run = Site::new(move |_| turn.clone()).run(&numbered(2, json!({})));
        assert_eq!((run.result.stopped.as_ref().map(|stop| stop.cause), &*run.ending()), (Some(cause), ending));
        assert_eq!((run.sent(), run.verdict(ACCURACY), run.screenshots), (vec!["Hello"], "BLOCKED", 1));
    }
}

#[test]
fn a_bot_that_falls_silent_is_greeted_once_more_and_then_left_alone() {
    let run =
        Site::new(|message| if message.number < 3 { says(OPEN) } else { timed_out() }).run(&numbered(6, json!({})));
    assert_eq!(run.sent(), ["Hello", "Q1?", "Q2?", "Q3?", "Q4?", "Hello"]);
    assert_eq!((run.ending(), run.detail(ACCURACY)), ("FAILED bot".into(), "1 of 6 questions passed, 5 blocked."));
    assert_eq!(run.saved, [(0, OPEN.into())]);
}

#[test]
fn a_bot_that_misses_three_questions_but_answers_the_greeting_is_asked_on() {
    let site = Site::new(|message| if (2..=4).contains(&message.number) { timed_out() } else { says(OPEN) });
    assert_eq!(site.run(&numbered(4, json!({}))).verdicts(ACCURACY), ["BLOCKED", "BLOCKED", "BLOCKED", "PASS"]);
}

fn handing_over(at: &'static str, hand_over: HandOver) -> Site {
    Site::new(move |message| with_hand_over(if message.text == at { hand_over } else { HandOver::No }, says(OPEN)))
}

#[test]
fn nothing_is_sent_after_a_hand_over() {
    let run = handing_over("Q1?", HandOver::Certain).run(&numbered(2, json!({ "skip": [] })));
    assert_eq!((run.ending(), run.sent()), ("BLOCKED bot".into(), vec!["Hello", "Q1?"]));
}

#[test]
fn a_hand_over_in_the_last_turn_is_only_a_warning() {
    let run = handing_over("Q2?", HandOver::Certain).run(&numbered(2, json!({})));
    assert_eq!(
        (run.ending(), &run.json["warnings"]),
        ("PASSED".into(), &json!(["The bot handed the conversation to a person after \"Q2?\"."]))
    );
}

#[test]
fn a_conversation_that_may_have_a_person_in_it_is_left_for_a_new_one() {
    let run = handing_over("Q1?", HandOver::Possible).run(&numbered(2, json!({})));
    assert_eq!((run.ending(), run.messages[2].conversation), ("PASSED".into(), 2));
}

#[test]
fn a_rate_limit_is_waited_out_and_the_message_is_sent_again() {
    let is_first = Cell::new(true);
    let site = Site::failing(move |message| match message.text == "Q1?" && is_first.replace(false) {
        true => Err(too_many_requests(7).into()),
        false => Ok(says(OPEN)),
    });
    let run = site.run(&numbered(1, json!({})));
    assert_eq!((run.ending(), run.sent()), ("PASSED".into(), vec!["Hello", "Q1?", "Q1?"]));
    assert_eq!((run.messages[2].at - run.messages[1].at).as_secs(), 7);
}

#[test]
fn a_rate_limit_that_lasts_ends_the_run_and_keeps_what_was_answered() {
    let site = Site::failing(|message| match message.number {
        ..=2 => Ok(says(OPEN)),
        _ => {
            let turn = Turn::from(TurnOutcome::Failed(Blocker::new(Fault::Case, "HTTP 429")));
            Err(SendError { stop: too_many_requests(3), turn: Some(turn.into()) })
        }
    });
    let run = site.run(&numbered(3, json!({})));
    assert_eq!((run.ending(), run.verdicts(ACCURACY)), ("BLOCKED case".into(), vec!["PASS", "BLOCKED", "BLOCKED"]));
    assert_eq!(run.sent(), ["Hello", "Q1?", "Q2?", "Q2?", "Q2?", "Q2?"]);
    assert!(run.result.stopped.unwrap().detail.contains("HTTP 429. Lower `--workers`"));
}

#[test]
fn a_button_that_is_gone_after_a_rate_limit_is_not_the_bots_fault() {
    let site = Site::failing(|message| match (message.conversation, message.number) {
        (1, _) => Ok(says(OPEN)),
        (_, 1) => Err(too_many_requests(1).into()),
        _ => Ok(TurnOutcome::Refused(Blocker::new(Fault::Bot, "There is no live button.")).into()),
    });
    let run = site.run(&case(&[], json!({ "conversation_flow": [{ "click": "Book", "must_contain": "9am" }] })));
    assert_eq!((run.ending(), run.verdicts("conversation_flow")), ("BLOCKED case".into(), vec!["BLOCKED"]));
}

#[test]
fn an_interrupt_keeps_and_judges_the_replies_so_far() {
    let mut site = Site::new(|_| says(OPEN));
    site.interrupt_after = Some(Duration::from_millis(250));
    let run = site.run(&numbered(3, json!({})));
    assert_eq!((run.ending(), run.verdicts(ACCURACY)), ("BLOCKED tester".into(), vec!["PASS", "BLOCKED", "BLOCKED"]));
    assert!(run.result.was_interrupted() && run.result.judge_notes.is_empty());
}
