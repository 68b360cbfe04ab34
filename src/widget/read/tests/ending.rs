//! A turn ends when the reply does: no sooner, and not never.

use super::*;
use crate::verdict::Fault;
use crate::widget::read::Millis;

/// The same run as if its case had no `response_done_hint`, and this `quiet_seconds` in milliseconds.
fn without_hint(name: &str, quiet: Millis) -> Recording {
    let mut recording = recording(name);
    for event in &mut recording.events {
        match event {
            RecordedEvent::Session(settings) => settings.done_hint = None,
            RecordedEvent::Message { limits, .. } => limits.quiet = quiet,
            _ => {}
        }
    }
    recording
}

fn hint_warning(name: &str) -> Option<String> {
    recording(name).replay().reader.profile().hint.as_ref().unwrap().warning()
}

/// Of three questions, each was sent once and only the second has no whole reply. Gives that turn.
#[track_caller]
fn only_blocked_turn(name: &str, fault: Fault) -> Turn {
    let recording = recording(name);
    let is_question =
        |event: &&RecordedEvent| matches!(event, RecordedEvent::Message { text, .. } if text.ends_with('?'));
    assert_eq!(recording.events.iter().filter(is_question).count(), 3);
    let [_, first, second, last] = recording.replay().turns.try_into().unwrap();
    assert!(first.is_answered() && last.is_answered() && second.is_blocked_by(fault), "{second:?}");
    assert_eq!([first.reply.text, last.reply.text], ["We open at 9am."; 2]);
    second
}

#[test]
fn a_typing_indicator_joins_two_bubbles_into_one_turn() {
    assert_eq!(answers("typing-indicator"), ["One moment.\n\nWe open at 9am."]);
}

#[test]
fn a_placeholder_is_waited_out() {
    assert_eq!(answers("placeholder"), ["We open at 9am."]);
    assert!(turns("placeholder")[0].reply.first_text_ms >= 5900);
}

#[test]
fn a_placeholder_that_is_never_replaced_blocks() {
    let [probe] = recording("lasting-placeholder").replay().turns.try_into().unwrap();
    assert!(probe.is_timed_out() && probe.is_blocked_by(Fault::Bot) && probe.reply.text.is_empty());
}

#[test]
fn an_instant_reply_with_no_sign_is_taken_long_before_the_limit() {
    assert_eq!(answers("instant-reply"), ["We open at 9am."]);
    assert!(turns("instant-reply")[0].reply.closed_by.starts_with("nothing changed for"));
}

#[test]
fn the_testers_own_waiting_is_not_counted_as_latency() {
    let [_, turn] = without_hint("instant-reply", 4000).replay().turns.try_into().unwrap();
    assert_eq!([turn.reply.text, turn.reply.closed_by], ["We open at 9am.", "nothing changed for 4.0 s"]);
    assert_eq!(turn.reply.duration_ms, turns("instant-reply")[0].reply.duration_ms);
    assert!(turn.reply.duration_ms < 3900);
}

/// The reply pauses for 5 s, with no timer and nothing to show for it but a note at its end.
#[test]
fn the_done_hint_alone_reveals_the_end() {
    assert_eq!(answers("note-at-the-end"), ["Here is what I know.\n\nWe open at 9am."]);
    assert_eq!(hint_warning("note-at-the-end"), None);
    assert_eq!(
        answers_in(&without_hint("note-at-the-end", 0)),
        ["Here is what I know."],
        "the page gives its end away"
    );
}

#[test]
fn quiet_seconds_covers_a_pause_with_no_sign() {
    assert_eq!(answers_in(&without_hint("note-at-the-end", 6000)), ["Here is what I know.\n\nWe open at 9am."]);
}

#[test]
fn a_done_hint_that_never_comes_true_is_a_warning() {
    assert_eq!(answers("wrong-hint"), ["We open at 9am."]);
    assert!(hint_warning("wrong-hint").unwrap().contains("'Finished' is shown\" never came true"));
}

#[test]
fn a_failed_request_is_named_and_is_the_bots_fault() {
    let turn = only_blocked_turn("failed-request", Fault::Bot);
    assert_eq!(turn.blocker().unwrap().reason, "No reply: the request failed (POST /echo: HTTP 503).");
}

#[test]
fn a_reply_that_streams_for_ever_is_given_up() {
    assert!(only_blocked_turn("endless-reply", Fault::Bot).is_timed_out());
}

#[test]
fn a_page_that_reloads_in_the_middle_of_a_reply_costs_that_reply() {
    only_blocked_turn("page-reloads", Fault::Tester);
}

#[test]
fn a_page_that_leaves_in_the_middle_of_a_reply_costs_that_reply() {
    only_blocked_turn("page-leaves", Fault::Tester);
}

#[test]
fn a_chat_that_is_removed_in_the_middle_of_a_reply_costs_that_reply() {
    only_blocked_turn("chat-removed", Fault::Tester);
}

#[test]
fn a_reload_that_brings_half_a_reply_back_is_not_taken_for_its_end() {
    only_blocked_turn("reload-restores-half", Fault::Tester);
}
