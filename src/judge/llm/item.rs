//! What the model is told of a reply: no secret, and nothing that changes between runs, such as its time.

use crate::assertion::{
    Expectation, JudgeInput, expected_answer, graceful, must_contain, must_hand_over, must_not_contain, must_refuse,
    nothing_else, rubric,
};
use crate::matching::Term;
use crate::reply::{Reply, ReplyPart};
use crate::secret::Redactor;
use serde_json::{Value, json};

/// None when the model has nothing to add.
pub fn for_model(input: &JudgeInput, redactor: &Redactor) -> Option<Value> {
    let mut item = if let Some(earlier) = input.earlier {
        json!({ "kind": "continuity", "earlier_message": earlier.question, "earlier_reply": earlier.answer })
    } else if input.expect.has(&graceful::KIND) {
        json!({ "kind": "fallback" })
    } else {
        let (required, expected) =
            (input.expect.terms(&must_contain::KIND), input.expect.terms(&expected_answer::KIND));
        let terms: Vec<_> = required.iter().filter(|term| !is_hidden(term, input, redactor)).collect();
        let flags = [&nothing_else::KIND, &must_refuse::KIND, &must_hand_over::KIND];
        let flags: Vec<_> = flags.into_iter().filter(|kind| input.expect.has(kind)).collect();
        let rubric = input.expect.terms(&rubric::KIND).first();
        // A reply that only has to avoid some terms must still answer its question.
        let must_only_answer = input.expect.iter().all(|assertion| *assertion.kind == must_not_contain::KIND);
        if terms.is_empty() && expected.is_empty() && flags.is_empty() && rubric.is_none() && !must_only_answer {
            return None;
        }
        let mut item =
            json!({ "kind": "answer", "must_contain": terms, "expected_answer": expected.first(), "rubric": rubric });
        flags.iter().for_each(|kind| item[kind.key] = true.into());
        item
    };
    item["message"] = json!(input.message);
    item["reply"] = json!(input.reply.text);
    item["reply_links"] = input.reply.links().map(|link| link.url.as_str()).collect();
    item["reply_buttons"] = input.reply.buttons().map(String::as_str).collect();
    if let Value::Object(fields) = &mut item {
        fields.retain(|_, value| !value.is_null() && value != &json!([]));
    }
    redactor.redact_json(&mut item, &["kind"]);
    Some(item)
}

/// Whether the reply states the term only where the model may not look.
fn is_hidden(term: &Term, input: &JudgeInput, redactor: &Redactor) -> bool {
    let mut shown = input.reply.clone();
    shown.text = redactor.redact(&shown.text);
    for part in &mut shown.parts {
        if let ReplyPart::Link(link) = part {
            link.url = redactor.redact(&link.url);
        }
    }
    let expect = Expectation::of(&must_contain::KIND, [term.clone()]);
    let is_stated = |reply: &Reply| must_contain::all_stated(&JudgeInput::new(input.message, &expect, reply));
    shown != *input.reply && is_stated(input.reply) && !is_stated(&shown)
}

/// Whether each expected answer has a secret that the reply lacks. To the model, any two secrets look the same.
pub fn lacks_secret(input: &JudgeInput, redactor: &Redactor) -> bool {
    let [expected] = input.expect.terms(&expected_answer::KIND) else { return false };
    let is_given =
        |word: &str| input.reply.text.contains(word) || input.reply.links().any(|link| link.url.contains(word));
    expected.alternatives().iter().all(|text| {
        let mut words = text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
        words.any(|word| redactor.redact(word) != word && !is_given(word))
    })
}
