//! The reply is all that the bot said, and nothing else.

use super::*;

#[test]
fn a_bubble_that_starts_empty_is_read_whole_twenty_times_in_twenty() {
    assert_eq!(answers("empty-bubble"), ["Open 9am to 5pm Monday"; 20]);
}

#[test]
fn every_one_of_several_bubbles_is_read() {
    let reply = |(count, place)| {
        let bubbles: Vec<_> = (1..=count).map(|at| if at == place { "It is 9am." } else { "Well then." }).collect();
        bubbles.join("\n\n")
    };
    assert_eq!(answers("several-bubbles"), [(1, 1), (2, 1), (2, 2), (3, 1), (3, 2), (3, 3)].map(reply));
}

#[test]
fn a_reply_that_repeats_an_earlier_one_is_read_again() {
    assert_eq!(answers("repeated-reply"), ["Sorry, I did not get that."; 2]);
}

#[test]
fn a_senders_name_is_not_the_reply_when_only_the_name_is_recognised_in_the_traffic() {
    assert_eq!(answers("sender-name"), ["We open at 9am."]);
}

#[test]
fn a_late_unannounced_bubble_joins_its_turn_and_makes_later_turns_wait() {
    let turns = turns("late-bubble");
    let wanted =
        ["when?", "and then?", "really?"].map(|question| format!("Good question, {question}\n\nWe open at 9am."));
    assert_eq!(texts(&turns), wanted);
    assert!(turns[0].reply.closed_by.contains("late bubble") && !turns[1].reply.closed_by.contains("late bubble"));
}

#[track_caller]
fn assert_only_the_first_reply_offers_a_voucher(name: &str) {
    assert_eq!(
        answers(name),
        ["We open at 9am, as to First?\n\nOr take a voucher instead.", "We open at 9am, as to Second?"]
    );
}

#[test]
fn a_late_bubble_that_a_timer_foretells_stays_with_its_question() {
    assert_only_the_first_reply_offers_a_voucher("late-by-timer");
}

#[test]
fn a_bubble_that_came_with_one_reply_and_is_drawn_during_the_next_stays_with_its_question() {
    assert_only_the_first_reply_offers_a_voucher("late-by-traffic");
}
