//! Overruled judgements, and what a rerun sends.

use super::scripted::*;
use crate::checks::{Overrules, Rerun};
use crate::verdict::{ItemVerdict, Verdict};

#[test]
fn an_overruling_holds_while_the_reply_and_its_assertions_stay_the_same() {
    let run =
        |reply: &'static str, term| Site::new(move |_| says(reply)).run(&case(&[("When?", term)], json!({}))).result;
    let (first, mut overrules) = (run("We open at dawn.", "9am"), Overrules::default());
    overrules.add(&first, first.questions().next().unwrap(), ItemVerdict::Pass, "Dawn is at nine.");
    let overrules = Overrules::read(&json!(overrules).to_string()).unwrap();
    let overruled = |mut result: RunResult| {
        overrules.apply(&mut result);
        (result.overall_verdict, result.notices().len())
    };
    assert_eq!(overruled(first), (Verdict::Passed, 0));
    assert_eq!(overruled(run("We open at dusk.", "9am")), (Verdict::Failed, 1));
    assert_eq!(overruled(run("We open at dawn.", "8am")), (Verdict::Failed, 1));
    assert!(Overrules::read(r#"{"format_version": 2}"#).err().unwrap().contains("install a newer"));
}

#[test]
fn a_rerun_plays_the_flows_that_failed_or_were_edited_and_joins_the_others() {
    let with_flows = |last: &str| {
        let flow = |name, text| json!({ "name": name, "steps": [{ "question": text, "must_contain": "9am" }] });
        case(&[], json!({ "flows": [flow("good", "A?"), flow("bad", "B?"), flow("edited", last)] }))
    };
    let first = Site::new(|message| says(if message.text == "B?" { "No idea." } else { OPEN })).run(&with_flows("C?"));
    let (rerun, whole) = (Rerun::new(&first.result), with_flows("D?"));
    let mut narrowed = whole.clone();
    rerun.narrow(&mut narrowed);
    let mut second = Site::new(|_| says(OPEN)).run(&narrowed);
    rerun.join(&mut second.result, &whole);
    assert_eq!((second.sent(), second.verdicts("conversation_flow")), (vec!["Hello", "B?", "D?"], vec!["PASS"; 3]));
    assert_eq!(second.result.notices(), ["\"bad\" passed only when it was run again. At first it was FAIL."]);
}
