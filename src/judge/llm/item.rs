//! What the model is told of a reply: no secret, and nothing that changes between runs, such as its time.

use crate::case::{Expectation, Term};
use crate::judge::rules::{self, Finding};
use crate::judge::{Kind, Matter};
use crate::result::Reply;
use crate::secret::Redactor;
use serde_json::{Value, json};

/// None when the model has nothing to add to the finding.
pub fn item(matter: &Matter, finding: &Finding, redactor: &Redactor) -> Option<Value> {
    if finding.is_final {
        return None;
    }
    let mut item = match matter.kind {
        Kind::Answer(expect) => {
            let terms: Vec<_> = expect.must_contain.iter().filter(|term| !is_hidden(term, matter, redactor)).collect();
            if terms.is_empty() && !expect.must_contain.is_empty() && expect.expected_answer.is_none() {
                return None;
            }
            json!({ "kind": "answer", "must_contain": terms, "expected_answer": expect.expected_answer })
        }
        Kind::Fallback => json!({ "kind": "fallback" }),
        Kind::Memory { question, answer, .. } => {
            json!({ "kind": "continuity", "earlier_message": question, "earlier_reply": answer })
        }
    };
    item["message"] = json!(matter.message);
    item["reply"] = json!(matter.reply.text);
    item["reply_links"] = matter.reply.links.iter().map(|link| link.url.as_str()).collect();
    item["reply_buttons"] = json!(matter.reply.quick_replies);
    if let Value::Object(fields) = &mut item {
        fields.retain(|_, value| !value.is_null() && value != &json!([]));
    }
    redactor.redact_json(&mut item, &["kind"]);
    Some(item)
}

/// Whether the reply states the term only where the model may not look.
fn is_hidden(term: &Term, matter: &Matter, redactor: &Redactor) -> bool {
    let mut shown = matter.reply.clone();
    shown.text = redactor.redact(&shown.text);
    shown.links.iter_mut().for_each(|link| link.url = redactor.redact(&link.url));
    let is_stated = |reply: &Reply| {
        let expect = Expectation { must_contain: vec![term.clone()], ..Expectation::default() };
        rules::has_required_terms(matter.message, &expect, reply)
    };
    shown != *matter.reply && is_stated(matter.reply) && !is_stated(&shown)
}

/// Whether each expected answer has a secret that the reply lacks. To the model, any two secrets look the same.
pub fn lacks_secret(matter: &Matter, redactor: &Redactor) -> bool {
    let Kind::Answer(Expectation { expected_answer: Some(expected), .. }) = matter.kind else { return false };
    let is_given =
        |word: &str| matter.reply.text.contains(word) || matter.reply.links.iter().any(|link| link.url.contains(word));
    expected.alternatives().iter().all(|text| {
        let mut words = text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
        words.any(|word| redactor.redact(word) != word && !is_given(word))
    })
}
