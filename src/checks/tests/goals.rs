//! How code ends a simulated user's conversation, and whose fault that is.

use super::scripted::*;

/// The bot's replies are counted from the goal's first message.
fn pursue(bot: impl Fn(usize) -> Turn + 'static) -> Run {
    let goal =
        json!({ "goal": "Book a table.", "facts": { "day": "Monday" }, "must_contain": "booked", "max_messages": 5 });
    Site::new(move |message| if message.text == "Hello" { says("Hi.") } else { bot(message.number) })
        .run(&case(&[], json!({ "goals": [goal] })))
}

#[test]
fn the_conversation_ends_when_the_goal_is_met() {
    let run = pursue(|number| says(if number == 1 { "Which day?" } else { "It is booked. Which day next?" }));
    assert_eq!((run.ending(), run.sent()), ("PASSED".into(), vec!["Hello", "Book a table.", "Monday"]));
}

#[test]
fn a_loop_a_dead_end_and_silence_are_the_bot_s_fault() {
    let looping = pursue(|_| says("Which day?"));
    assert_eq!((looping.ending(), looping.sent().len()), ("FAILED bot".into(), 5));
    assert_eq!(pursue(|_| says("We sell bikes.")).ending(), "FAILED bot");
    assert_eq!(pursue(|_| timed_out()).result.fault, Some(Fault::Bot));
}

#[test]
fn a_missing_fact_and_the_limit_are_not_the_bot_s_fault() {
    assert_eq!(pursue(|_| says("What is your membership code?")).ending(), "BLOCKED case");
    let endless = pursue(|number| says(&format!("Step {number}. Which day?")));
    assert_eq!((endless.ending(), endless.sent().len()), ("BLOCKED case".into(), 6));
}

#[test]
fn nothing_is_sent_to_a_person() {
    let run = pursue(|_| with_hand_over(HandOver::Certain, says("Kim has joined. Which day?")));
    assert_eq!((run.sent().len(), run.verdicts("user_goals")), (2, vec!["FAIL"]));
}
