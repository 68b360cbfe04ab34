//! An error notice is no answer, and a person in the chat is noticed.

use super::*;
use crate::reply::HandOver;
use crate::result::TurnOutcome;

#[track_caller]
fn assert_only_the_probe_is_answered(name: &str) {
    let outcomes: Vec<_> = recording(name).replay().turns.into_iter().map(|turn| turn.outcome).collect();
    assert_eq!(outcomes, [TurnOutcome::Answered, TurnOutcome::ErrorNotice, TurnOutcome::ErrorNotice]);
}

fn hand_overs(name: &str) -> Vec<HandOver> {
    turns(name).iter().map(|turn| turn.reply.hand_over).collect()
}

#[test]
fn unknown_words_after_a_failed_request_are_an_error_notice_though_another_request_works() {
    assert_only_the_probe_is_answered("error-status");
}

#[test]
fn unknown_words_after_a_response_that_holds_an_error_are_an_error_notice() {
    assert_only_the_probe_is_answered("error-in-body");
}

#[test]
fn the_words_alone_can_make_an_error_notice() {
    assert_only_the_probe_is_answered("error-in-words");
}

#[test]
fn a_person_may_be_announced_beside_the_reply() {
    assert_eq!(hand_overs("queue-notice"), [HandOver::No, HandOver::Certain]);
}

#[test]
fn a_person_may_be_announced_only_by_a_new_name() {
    assert_eq!(hand_overs("new-author"), [HandOver::No, HandOver::Certain]);
}

#[test]
fn a_bot_that_introduces_itself_in_each_conversation_is_no_person() {
    let answers = answers("bot-introduces-itself");
    assert_eq!(answers.last().unwrap(), "I'm Emma from the support team. We open at 9am.");
    assert_eq!(hand_overs("bot-introduces-itself"), vec![HandOver::No; answers.len()]);
}
