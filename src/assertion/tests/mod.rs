mod kinds;
mod wording;

use super::*;
use crate::reply::Reply;
use crate::verdict::ItemVerdict::{self, Fail, Partial, Pass};
use serde_json::{Value, json};

fn assess(expect: &Value, text: &str) -> (Assessment, Reply) {
    let (expect, reply) =
        (serde_json::from_value(expect.clone()).unwrap(), Reply { text: text.into(), ..Reply::default() });
    (JudgeInput::new("When do you open?", &expect, &reply).assess(), reply)
}

#[test]
fn the_assertions_on_a_reply_give_one_verdict() {
    let both = json!({ "must_contain": ["9am"], "expected_answer": "Our bakery serves breakfast." });
    let guarded = json!({ "must_contain": ["9am"], "must_not_contain": ["closed"] });
    let guard = json!({ "must_not_contain": ["closed"] });
    let rows: [(&Value, &str, ItemVerdict, bool, &str); 7] = [
        (&both, "At 9am.", Partial, false, "States \"9am\". Does not give the expected answer."),
        (&both, "Soon.", Fail, false, "Missing \"9am\". Does not give the expected answer."),
        (&guarded, "At 9am.", Pass, false, "States \"9am\"."),
        (&guarded, "At 9am, but closed today.", Fail, true, "Contains the forbidden term \"closed\"."),
        (&guard, "Soon.", Pass, false, "Contains no forbidden term."),
        (&guard, " ", Fail, true, "The reply has no text."),
        (&guard, "TypeError: x", Fail, true, "Shows a raw error: \"TypeError:\"."),
    ];
    for (expect, text, verdict, is_final, reason) in rows {
        let (found, _) = assess(expect, text);
        assert_eq!((found.judgement.verdict, found.is_final, &*found.judgement.reason), (verdict, is_final, reason));
    }
}

#[test]
fn each_assertion_keeps_its_own_outcome_and_the_places_of_its_terms() {
    let expect = json!({ "must_not_contain": ["scones"], "must_contain": ["5pm", "Leeds"] });
    let (found, reply) = assess(&expect, "Café scones at 17:00.");
    let stored = json!([
        {
            "assertion": "must_contain", "verdict": "PARTIAL", "reason": "States \"5pm\". Missing \"Leeds\".",
            "marks": [
                { "term": "5pm", "status": "matched", "span": { "start": 16, "end": 21 } },
                { "term": "Leeds", "status": "missing" },
            ],
        },
        {
            "assertion": "must_not_contain", "verdict": "FAIL", "reason": "Contains the forbidden term \"scones\".",
            "marks": [{ "term": "scones", "status": "forbidden", "span": { "start": 6, "end": 12 } }],
        },
    ]);
    assert_eq!(json!(found.into_results(&reply)), stored);
}

#[test]
fn an_expectation_is_read_as_it_was_written_and_other_keys_are_passed_over() {
    let written = json!({ "must_contain": ["a", ["b", "c"]], "expected_answer": ["d", "e"], "graceful": true });
    let mut with_others = written.clone();
    (with_others["question"], with_others["must_not_contain"]) = (json!({ "x": 1 }), json!([]));
    assert_eq!(json!(serde_json::from_value::<Expectation>(with_others).unwrap()), written);
}

#[test]
fn no_two_kinds_share_a_key_or_a_title() {
    let names: std::collections::BTreeSet<_> = KINDS.iter().flat_map(|kind| [kind.key, kind.title]).collect();
    assert_eq!(names.len(), KINDS.len() * 2);
}
