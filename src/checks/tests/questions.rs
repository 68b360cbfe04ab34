use super::scripted::*;

const ACCURACY: &str = "functional_accuracy";
const CONTINUITY: &str = "conversation_continuity";

#[test]
fn a_whole_run_sends_its_messages_in_order_and_passes_a_sound_bot() {
    let flow = json!([{ "question": "Book me in", "must_contain": "9am" }]);
    let site = Site::new(|message| says(if message.text.starts_with("xqzv") { "I don't understand." } else { OPEN }));
    let run = site.run(&case(&[("When?", "9am")], json!({ "skip": [], "conversation_flow": flow })));
    let probes = &crate::language::english().probes;
    assert_eq!(
        run.sent(),
        ["Hello", "When?", FOLLOW_UP, &probes.gibberish, &probes.out_of_scope, "", "   ", "Hello", "Book me in"]
    );
    assert_eq!(run.result.checks.keys().collect::<Vec<_>>(), crate::checks::ids().checks[..7]);
    assert_eq!((run.verdicts(ACCURACY), run.verdicts("fallback_handling")), (vec!["PASS"], vec!["PASS"; 2]));
}

#[test]
fn a_slow_reply_fails_latency_alone() {
    let site = Site::new(|message| {
        let mut turn = says(OPEN);
        turn.reply.duration_ms = if message.number == 2 { 5000 } else { 100 };
        turn
    });
    let run = site.run(&case(&[("When?", "9am")], json!({ "limits": { "latency_seconds": 4 } })));
    assert_eq!([run.verdict("response_latency"), run.verdict(ACCURACY)], ["FAILED", "PASSED"]);
    let slow = &run.json["categories"]["response_latency"]["probe_results"];
    assert_eq!(
        json!([slow[0]["probe"], slow[0]["judge_reasoning"], slow[1]]),
        json!(["When?", "Took 5 s; the limit is 4 s.", null])
    );
}

#[test]
fn the_follow_up_comes_right_after_the_first_good_answer() {
    let site = Site::new(|message| match &*message.text {
        "Hello" => says("Good day."),
        FOLLOW_UP => says("On weekdays we open early."),
        _ => says(OPEN),
    });
    let run = site.run(&case_with(CONTINUITY, &[("Where?", "Leeds"), ("When?", "9am"), ("Again?", "9am")], json!({})));
    assert_eq!(run.sent(), ["Hello", "Where?", "When?", FOLLOW_UP, "Again?"]);
    let stored = &run.json["categories"][CONTINUITY];
    assert_eq!(json!([stored["verdict"], stored["probe_results"][0]["follows"]]), json!(["PASSED", "When?"]));
}

#[test]
fn the_case_may_choose_the_continuity_questions() {
    let site =
        Site::new(|message| says(if message.number == 3 { "Was meinen Sie damit?" } else { "Wir liefern am Montag." }));
    let run = site.run(&case_with(
        CONTINUITY,
        &[],
        json!({ "continuity": { "question": "Wann?", "follow_up": "Und dann?" } }),
    ));
    assert_eq!((run.verdict(CONTINUITY), run.sent()), ("FAILED", vec!["Hello", "Wann?", "Und dann?"]));
}

#[test]
fn a_bot_that_declines_every_opener_is_not_blamed_for_having_no_memory() {
    let run = Site::new(|_| says("Sorry, I did not understand.")).run(&case_with(CONTINUITY, &[], json!({})));
    assert_eq!((run.ending(), run.verdicts(CONTINUITY)), ("PASSED".into(), vec!["NOT_RUN"; 2]));
    assert!(run.detail(CONTINUITY).contains("continuity.question") && !run.sent().contains(&FOLLOW_UP));
}

#[test]
fn a_fallback_probe_fails_on_an_empty_reply_a_raw_error_and_an_error_notice() {
    let site = Site::new(|message| match &*message.text {
        "a" => says(""),
        "b" => says("TypeError: x is undefined"),
        "c" => Turn { outcome: TurnOutcome::ErrorNotice, ..says("Oops.") },
        _ => says("I can only help with tea."),
    });
    let run = site.run(&case_with("fallback_handling", &[], json!({ "fallback_probes": ["a", "b", "c", "d"] })));
    assert_eq!(run.verdicts("fallback_handling"), ["FAIL", "FAIL", "FAIL", "PASS"]);
    assert_eq!(run.detail("fallback_handling"), "1 of 4 probes passed, 3 failed.");
}

#[test]
fn each_round_has_its_own_conversation_and_the_worst_attempt_decides() {
    let mut site =
        Site::new(|message| says(if message.conversation == 2 && message.text == "Q1?" { "No idea." } else { OPEN }));
    site.options.repeat = 3;
    let run = site.run(&numbered(2, json!({})));
    assert_eq!(run.messages.iter().map(|message| message.conversation).collect::<Vec<_>>(), [1, 1, 1, 2, 2, 3, 3]);
    assert_eq!(run.detail(ACCURACY), "1 of 2 questions passed, 1 failed. Unstable: 1.");
    let pair = &run.json["categories"][ACCURACY]["qa_pairs"][0];
    assert_eq!(
        json!([pair["actual_response"], pair["repeat"]["passes"], pair["repeat"]["unstable"]]),
        json!(["No idea.", 2, true])
    );
}

#[test]
fn a_wrong_reply_is_given_time_for_a_late_bubble_which_is_then_judged_and_saved() {
    let mut site = Site::new(|_| says("Let me look."));
    site.late = |turn, time| turn.reply.text += if time.is_zero() { "" } else { " At 9am." };
    let run = site.run(&numbered(1, json!({})));
    assert_eq!(run.verdicts(ACCURACY), ["PASS"]);
    assert_eq!(run.saved, [(0, "Let me look.".into()), (0, "Let me look. At 9am.".into())]);
}

#[test]
fn a_bot_that_never_adds_a_late_bubble_is_waited_for_only_three_times() {
    let run = Site::new(|_| says("No idea.")).run(&numbered(6, json!({})));
    let pauses: Vec<_> = run.messages[1..].windows(2).map(|pair| (pair[1].at - pair[0].at).as_secs()).collect();
    assert_eq!(pauses, [3, 3, 3, 0, 0]);
}

#[test]
fn a_resumed_run_asks_only_what_is_left_but_one_old_question_to_follow_it_up() {
    let mut site = Site::new(|_| says(OPEN));
    site.restored = vec![(0, "No idea."), (1, "From 9am.")];
    assert_eq!(site.run(&numbered(3, json!({}))).sent(), ["Hello", "Q3?"]);
    let run = site.run(&case_with(CONTINUITY, &[("Q1?", "9am"), ("Q2?", "9am")], json!({})));
    assert_eq!((run.sent(), run.verdicts(ACCURACY)), (vec!["Hello", "Q2?", FOLLOW_UP], vec!["FAIL", "PASS"]));
    assert!(run.result.questions().all(|item| item.resumed_from.as_deref() == Some("earlier")));
}

#[test]
fn a_bot_with_only_buttons_is_greeted_by_a_harmless_one_and_nothing_is_typed() {
    let mut site = Site::new(|_| says(OPEN));
    site.only_buttons = Some(&["Opening hours"]);
    let run = site.run(&case(&[], json!({ "skip": [] })));
    assert_eq!((run.ending(), run.sent()), ("PASSED".into(), vec!["Opening hours"]));
    assert_eq!([CONTINUITY, "fallback_handling", "empty_input_handling"].map(|id| run.verdict(id)), ["NOT_RUN"; 3]);
    site.only_buttons = Some(&[]);
    let run = site.run(&case(&[], json!({})));
    assert_eq!((run.ending(), run.sent()), ("BLOCKED case".into(), vec![]));
}
