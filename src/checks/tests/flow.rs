use super::scripted::*;

const FLOW: &str = "conversation_flow";

fn steps(steps: &[(&str, &str)]) -> Value {
    json!({ FLOW: steps.iter().map(|(text, term)| json!({ "question": text, "must_contain": term })).collect::<Value>() })
}

#[test]
fn a_flow_starts_afresh_and_stops_at_a_missing_term() {
    let site = Site::new(|message| says(&format!("This is turn {}.", message.number)));
    let run = site.run(&case(&[("Which?", "turn 2")], steps(&[("a?", "turn 1"), ("b?", "refund"), ("c?", "turn 3")])));
    assert_eq!(run.verdicts(FLOW), ["PASS", "FAIL", "NOT_RUN"]);
    assert_eq!(run.sent(), ["Hello", "Which?", "a?", "b?"]);
}

#[test]
fn a_missing_button_fails_its_step_but_one_that_we_cannot_press_only_blocks_it() {
    for (fault, wanted) in [(Fault::Bot, "FAILED bot"), (Fault::Tester, "BLOCKED tester")] {
        let refused = move || TurnOutcome::Refused(Blocker::new(fault, "Not pressed.")).into();
        let site = Site::new(move |message| if message.text == "Book" { refused() } else { says(OPEN) });
        assert_eq!(
            site.run(&case(&[], json!({ FLOW: [{ "click": "Book", "must_contain": "9am" }] }))).ending(),
            wanted
        );
    }
}

#[test]
fn a_flow_goes_on_in_a_bot_that_has_no_harmless_button_to_greet_it_with() {
    let mut site = Site::new(|_| says(OPEN));
    site.only_buttons = Some(&[]);
    let run = site.run(&case(&[], json!({ FLOW: [{ "click": "Order", "must_contain": "9am" }] })));
    assert_eq!(
        (run.ending(), run.sent(), &run.json["responsiveness_probe"]),
        ("PASSED".into(), vec!["Order"], &Value::Null)
    );
}

#[test]
fn each_flow_has_its_own_conversation_and_its_own_captured_values() {
    let flow = |name, first| {
        let capture = json!({ "question": first, "capture": { "ticket": "ticket is (\\S+)" } });
        json!({ "name": name, "steps": [capture, { "question": "And ${ticket}?", "must_match": "^${ticket} " }] })
    };
    let bot = |message: &Message| match &*message.text {
        "Open one" => says("Your ticket is T+1 now."),
        "And T+1?" => says("T+1 is open."),
        _ => says("Good day."),
    };
    let run = Site::new(bot).run(&case(&[], json!({ "flows": [flow("a", "Open one"), flow("b", "Open none")] })));
    let sent: Vec<_> = run.messages.iter().map(|message| (message.conversation, &*message.text)).collect();
    assert_eq!(sent[1..], [(2, "Open one"), (2, "And T+1?"), (3, "Open none")]);
    assert_eq!(run.verdicts("conversation_flow"), ["PASS", "PASS", "FAIL", "NOT_RUN"]);
}
