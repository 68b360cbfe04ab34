//! What the model is told of a reply: no secret, and nothing that changes between runs, such as its time.

use crate::assertion::{Expectation, JudgeInput, expected_answer, graceful, must_contain};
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
        if terms.is_empty() && !required.is_empty() && expected.is_empty() {
            return None;
        }
        json!({ "kind": "answer", "must_contain": terms, "expected_answer": expected.first() })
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
