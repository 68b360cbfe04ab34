//! The LLM judge. The rules keep the last word on what words alone can prove.

mod batch;
mod follow_up;

pub use follow_up::write_follow_up;

use super::rules::{self, Finding};
use super::{Judgement, Kind, Matter, RULES, Ruling, Rulings};
use crate::llm::Model;
use crate::net::Notify;
use crate::result::ItemVerdict;
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};

const NAME: &str = "llm";
const INSTRUCTIONS: &str = include_str!("instructions.txt");

pub async fn rule(model: &Model, matters: &[Matter<'_>], notify: Notify<'_>) -> Rulings {
    let (mut known, mut seen, mut unknown) = (HashMap::new(), HashSet::new(), Vec::new());
    let mut docket = Vec::new();
    for matter in matters {
        let (finding, data) = (rules::examine(matter), item(matter));
        let key = (!finding.is_final).then(|| model.key(INSTRUCTIONS, &data));
        if let Some(key) = key.clone().filter(|key| seen.insert(key.clone())) {
            match model.cache.get(&key) {
                Some(judgement) => drop(known.insert(key, judgement)),
                None => unknown.push(batch::Item { key, data }),
            }
        }
        docket.push((finding, key));
    }
    model.usage().cached_verdicts += known.len() as u64;
    let trouble = batch::ask(model, &unknown, &mut known, notify).await;
    let ruling = |(finding, key): (Finding, Option<String>)| match key.map(|key| known.get(&key)) {
        None => Ruling { judgement: finding.judgement, judge: RULES },
        Some(Some(judgement)) => held_to(finding, judgement),
        Some(None) => {
            Ruling { judgement: Judgement::new(ItemVerdict::Blocked, "The model gave no verdict."), judge: NAME }
        }
    };
    let rulings = docket.into_iter().map(ruling).collect();
    let notes = trouble.map(|why| {
        format!("Some replies were not judged. {why} `chatbot-tester judge` can judge the saved result again.")
    });
    Rulings { judge: NAME, rulings, notes: notes.into_iter().collect() }
}

fn held_to(finding: Finding, judgement: &Judgement) -> Ruling {
    match finding.ceiling.filter(|ceiling| ceiling.verdict < judgement.verdict) {
        Some(ceiling) => {
            let reason =
                format!("{} The model said {}: {}", ceiling.reason, judgement.verdict.label(), judgement.reason);
            Ruling { judgement: Judgement { reason, ..ceiling }, judge: RULES }
        }
        None => Ruling { judgement: judgement.clone(), judge: NAME },
    }
}

/// All that the model is told of a matter, and nothing that changes between runs, such as its time.
fn item(matter: &Matter) -> Value {
    let mut item = match matter.kind {
        Kind::Answer(expect) => {
            json!({ "kind": "answer", "must_contain": expect.must_contain, "expected_answer": expect.expected_answer })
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
    item
}
