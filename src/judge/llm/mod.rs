//! The LLM judge. The rules keep the last word on what words alone can prove.

mod batch;
mod follow_up;
mod item;

pub use follow_up::write_follow_up;

use super::rules::{self, Finding};
use super::{Judgement, Matter, RULES, Ruling, Rulings};
use crate::llm::Model;
use crate::net::Notify;
use crate::result::ItemVerdict;
use crate::secret::Redactor;
use std::collections::{HashMap, HashSet};

const NAME: &str = "llm";
const INSTRUCTIONS: &str = include_str!("instructions.txt");

pub async fn rule(model: &Model, matters: &[Matter<'_>], redactor: &Redactor, notify: Notify<'_>) -> Rulings {
    let (mut known, mut seen, mut unknown) = (HashMap::new(), HashSet::new(), Vec::new());
    let mut docket = Vec::new();
    for matter in matters {
        let mut finding = rules::examine(matter);
        if item::lacks_secret(matter, redactor) {
            finding.ceiling = Some(Judgement::new(ItemVerdict::Fail, "Lacks a secret value of the expected answer."));
        }
        let data = item::item(matter, &finding, redactor);
        let key = data.as_ref().map(|data| model.key(INSTRUCTIONS, data));
        if let Some((key, data)) = key.clone().filter(|key| seen.insert(key.clone())).zip(data) {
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
        Some(None) => unanswered(finding),
    };
    let rulings = docket.into_iter().map(ruling).collect();
    let notes = trouble.map(|why| {
        format!("Some replies were not judged. {why} `chatbot-tester judge` can judge the saved result again.")
    });
    Rulings { judge: NAME, rulings, notes: notes.into_iter().collect() }
}

pub fn rule_without_model(matters: &[Matter<'_>]) -> Rulings {
    let rulings = matters.iter().map(|matter| unanswered(rules::examine(matter))).collect();
    Rulings { judge: NAME, rulings, notes: Vec::new() }
}

/// What no answer of the model could have changed stands without one.
fn unanswered(finding: Finding) -> Ruling {
    let failure = finding.ceiling.filter(|ceiling| ceiling.verdict == ItemVerdict::Fail);
    match finding.is_final.then_some(finding.judgement).or(failure) {
        Some(judgement) => Ruling { judgement, judge: RULES },
        None => Ruling { judgement: Judgement::new(ItemVerdict::Blocked, "The model gave no verdict."), judge: NAME },
    }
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
