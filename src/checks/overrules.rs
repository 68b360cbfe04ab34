//! A person's verdict on one reply, which stands in for the judge's as long as the reply stays the same.

use super::tally::tally_all;
use crate::assertion::Expectation;
use crate::result::{Item, Overruled, RunResult};
use crate::verdict::{Fault, ItemVerdict};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

const FORMAT_VERSION: u32 = 1;

/// The file that `overrule` writes.
#[derive(Serialize, Deserialize)]
pub struct Overrules {
    format_version: u32,
    overrules: Vec<Overrule>,
}

#[derive(Serialize, Deserialize)]
struct Overrule {
    chatbot_name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    flow: Option<String>,
    question: String,
    expected: Expectation,
    response: String,
    verdict: ItemVerdict,
    reason: String,
}

impl Default for Overrules {
    fn default() -> Self {
        Self { format_version: FORMAT_VERSION, overrules: Vec::new() }
    }
}

impl Overrules {
    /// The error ends a sentence that names the file.
    pub fn read(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Head {
            format_version: u32,
        }
        let damaged = |error| format!("{error}; mend it, or delete the file");
        match serde_json::from_str::<Head>(text).map_err(damaged)?.format_version {
            FORMAT_VERSION => serde_json::from_str(text).map_err(damaged),
            newer => Err(format!("it has format_version {newer}; install a newer chatbot-tester")),
        }
    }

    /// Overrules the item's worst reply, and replaces what was said of that reply before.
    pub fn add(&mut self, result: &RunResult, item: &Item, verdict: ItemVerdict, reason: &str) {
        let new = Overrule {
            chatbot_name: result.chatbot_name.clone(),
            flow: item.flow().map(Into::into),
            question: item.as_written().into(),
            expected: item.expect.clone(),
            response: item.worst().reply.text.clone(),
            verdict,
            reason: reason.into(),
        };
        self.overrules.retain(|old| old.subject() != new.subject() || old.response != new.response);
        self.overrules.push(new);
    }

    /// The result must be redacted, as the one was that the overrules were made from.
    pub fn apply(&self, result: &mut RunResult) {
        let mut by_subject = HashMap::<_, Vec<_>>::new();
        self.overrules.iter().for_each(|overrule| by_subject.entry(overrule.subject()).or_default().push(overrule));
        let (name, mut is_changed, mut lapsed) = (result.chatbot_name.clone(), false, Vec::new());
        for item in result.items_mut().filter(|item| item.kind != crate::result::ItemKind::SlowReply) {
            let (flow, question, expect) =
                (item.flow().map(String::from), item.as_written().to_owned(), item.expect.clone());
            let Some(own) = by_subject.get(&(&*name, flow.as_deref(), &*question)) else { continue };
            for attempt in item.attempts_mut().iter_mut().filter(|attempt| attempt.judge.is_some()) {
                let is_same = |one: &&&Overrule| {
                    one.expected == expect && one.response.split_whitespace().eq(attempt.reply.text.split_whitespace())
                };
                match own.iter().find(is_same) {
                    Some(overrule) if overrule.verdict != attempt.verdict => {
                        let reason = std::mem::replace(&mut attempt.reason, format!("Overruled: {}", overrule.reason));
                        attempt.overruled = Some(Overruled { was: attempt.verdict, reason });
                        attempt.fault = (overrule.verdict != ItemVerdict::Pass).then_some(Fault::Bot);
                        (attempt.verdict, is_changed) = (overrule.verdict, true);
                    }
                    None if attempt.verdict != own[0].verdict => lapsed.push(question.clone()),
                    _ => {}
                }
            }
        }
        lapsed.dedup();
        let note = |question| {
            format!(
                "The overruling of \"{question}\" no longer holds, because its reply or its assertions have changed."
            )
        };
        result.judge_notes.extend(lapsed.iter().map(note));
        if is_changed {
            tally_all(result);
        }
    }
}

impl Overrule {
    fn subject(&self) -> (&str, Option<&str>, &str) {
        (&self.chatbot_name, self.flow.as_deref(), &self.question)
    }
}
