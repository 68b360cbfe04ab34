use super::scripted::*;

const CHECK: &str = "empty_input_handling";

/// The check's verdict and detail for a bot that ends a blank message's turn like this.
fn after_blank(turn: Turn) -> String {
    let site = Site::new(move |message| if message.text.trim().is_empty() { turn.clone() } else { says("Fine.") });
    let run = site.run(&case_with(CHECK, &[], json!({})));
    format!("{} {}", run.verdict(CHECK), run.detail(CHECK))
}

fn with_request(mut turn: Turn, status: u16) -> Turn {
    turn.reply
        .failed_requests
        .push(crate::reply::FailedRequest { description: "POST /chat".into(), status: Some(status) });
    turn
}

#[test]
fn a_blank_message_may_be_answered_refused_ignored_or_rejected_as_invalid() {
    let notice = Turn { outcome: TurnOutcome::ErrorNotice, ..says("Could not send.") };
    let refused = TurnOutcome::Refused(Blocker::new(Fault::Tester, "It did not leave."));
    for turn in [says("Please type something."), refused.into(), timed_out(), with_request(notice, 422)] {
        assert_eq!(after_blank(turn), "PASSED An empty and a blank message did no harm, and the chat still answered.");
    }
}

#[test]
fn a_blank_message_may_break_nothing() {
    let (by_bot, by_tester) = (Blocker::new(Fault::Bot, "No."), Blocker::new(Fault::Tester, "The reply was lost."));
    for (turn, wanted) in [
        (says("TypeError: text is undefined"), "FAILED Shows a raw error"),
        (Turn { alerts: vec!["Uncaught exception".into()], ..timed_out() }, "FAILED Shows a raw error"),
        (TurnOutcome::Crashed(by_tester.clone()).into(), "FAILED The page crashed."),
        (
            with_request(TurnOutcome::Failed(by_bot.clone()).into(), 500),
            "FAILED The empty message made its request fail",
        ),
        (Turn { outcome: TurnOutcome::ErrorNotice, ..says("Oops.") }, "FAILED This is an error notice"),
        (TurnOutcome::Refused(by_bot).into(), "FAILED The input is dead"),
        (TurnOutcome::Lost(by_tester).into(), "BLOCKED The reply was lost."),
    ] {
        let found = after_blank(turn);
        assert!(found.starts_with(wanted), "{found}");
    }
}

#[test]
fn a_chat_that_stops_taking_messages_after_a_blank_one_is_at_fault() {
    let refused = || TurnOutcome::Refused(Blocker::new(Fault::Tester, "It did not leave.")).into();
    let run = Site::new(move |message| if message.number == 1 { says("Fine.") } else { refused() }).run(&case_with(
        CHECK,
        &[],
        json!({}),
    ));
    assert_eq!(
        (run.ending(), run.detail(CHECK)),
        ("FAILED bot".into(), "The chat no longer works after an empty message.")
    );
}
