use super::scripted::*;
use std::collections::BTreeSet;

fn site(workers: usize) -> Site {
    let mut site = Site::new(|message| says(&format!("Open at 9am for {}", message.text)));
    site.options.workers = workers;
    site
}

fn conversations(run: &Run, start: char) -> BTreeSet<usize> {
    run.messages.iter().filter(|message| message.text.starts_with(start)).map(|message| message.conversation).collect()
}

#[test]
fn a_worker_that_the_site_turns_away_costs_no_question() {
    let mut site = site(2);
    site.on_open = |number| if number == 1 { Ok(()) } else { Err(too_many_requests(1)) };
    let run = site.run(&numbered(3, json!({})));
    assert!(run.ending() == "PASSED" && run.result.warnings[0].starts_with("A worker dropped out"));
}

#[test]
fn the_first_worker_too_may_be_turned_away_once_it_only_asks_questions() {
    let mut site = site(2);
    // The third conversation is the first worker's new one.
    site.on_open = |number| if number == 3 { Err(Stop::new(StopCause::Unavailable, "Busy.")) } else { Ok(()) };
    site.options.fresh = true;
    let run = site.run(&numbered(2, json!({})));
    assert_eq!((run.ending(), run.result.warnings.len(), conversations(&run, 'Q').len()), ("PASSED".into(), 0, 2));
}

#[test]
fn workers_that_would_share_one_conversation_leave_everything_to_the_first() {
    let mut site = site(3);
    site.is_shared = true;
    let run = site.run(&numbered(4, json!({})));
    assert_eq!((run.ending(), conversations(&run, 'Q').len()), ("PASSED".into(), 1));
    assert!(run.result.warnings[0].contains("one worker asked everything"));
}

#[test]
fn a_hand_over_in_one_conversation_stops_them_all() {
    let mut site = site(3);
    site.bot = Box::new(|message| {
        Ok(with_hand_over(if message.text == "Q2?" { HandOver::Certain } else { HandOver::No }, says(OPEN)))
    });
    let run = site.run(&numbered(30, json!({})));
    assert_eq!(run.result.stopped.as_ref().map(|stop| stop.cause), Some(StopCause::HandedOver));
    assert!(run.messages.len() < 10, "{:?}", run.sent());
}

#[test]
fn the_rate_holds_over_all_workers_and_is_not_counted_as_the_bots_time() {
    let mut site = site(2);
    site.options.spacing = Duration::from_secs(5);
    let run = site.run(&numbered(3, json!({ "limits": { "latency_seconds": 4.5 } })));
    assert_eq!((run.ending(), run.messages.len()), ("PASSED".into(), 5));
    assert!(run.messages.windows(2).all(|pair| pair[1].at - pair[0].at >= Duration::from_secs(5)));
}

proptest::proptest! {
    #![proptest_config(crate::seeded(40))]
    #[test]
    fn every_question_is_asked_once_a_round_and_keeps_its_own_reply(
        (questions, workers, repeat, fresh) in (1..12_usize, 1..5_usize, 1..4_usize, proptest::bool::ANY),
        turned_away in 0..3_usize,
    ) {
        let mut site = site(workers);
        (site.options.repeat, site.options.fresh) = (repeat, fresh);
        let failing: [fn(usize) -> _; 2] = [
            |number| if number == 2 { Err(too_many_requests(1)) } else { Ok(()) },
            |number| if matches!(number, 3 | 5) { Err(too_many_requests(1)) } else { Ok(()) },
        ];
        site.on_open = failing.get(turned_away).copied().unwrap_or(site.on_open);
        let flow = json!([{ "question": "F1?", "must_contain": "9am" }, { "question": "F2?", "must_contain": "9am" }]);
        let run = site.run(&numbered(questions, json!({ "conversation_flow": flow })));
        proptest::prop_assert_eq!(run.ending(), "PASSED");
        proptest::prop_assert_eq!(run.sent().iter().filter(|text| text.starts_with('Q')).count(), questions * repeat);
        for item in run.result.questions() {
            let own = item.attempts().iter().filter(|attempt| attempt.reply.text.ends_with(&format!(" {}", item.message)));
            proptest::prop_assert_eq!(own.count(), repeat);
        }
        let of_flow = conversations(&run, 'F');
        proptest::prop_assert!(of_flow.len() == 1 && of_flow.is_disjoint(&conversations(&run, 'Q')));
    }
}
