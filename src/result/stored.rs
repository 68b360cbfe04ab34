//! The checks and their items in the shape of the stored format, which `docs/result.md` describes.

use super::{Attempt, CheckResult, Checks, Item, ItemKind, Latency};
use crate::assertion::{EarlierTurn, Expectation, graceful, must_contain, remembers};
use crate::case::Policy;
use crate::verdict::{Fault, ItemVerdict, Verdict};
use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The checks of the first release, in their order. The format treats some of them specially.
const FIRST_CHECKS: [&str; 7] =
    [AVAILABILITY, ACCURACY, FALLBACK, LATENCY, CONTINUITY, "conversation_flow", "empty_input_handling"];
const AVAILABILITY: &str = "ui_availability";
pub const ACCURACY: &str = "functional_accuracy";
const FALLBACK: &str = "fallback_handling";
pub const LATENCY: &str = "response_latency";
pub const GOALS: &str = "user_goals";
pub const CONTINUITY: &str = "conversation_continuity";

#[derive(Serialize, Deserialize)]
struct StoredChecks {
    responsiveness_probe: Option<StoredProbe>,
    categories: IndexMap<String, StoredCheck>,
}

#[derive(Serialize, Deserialize)]
struct StoredCheck {
    verdict: Verdict,
    fault: Option<Fault>,
    detail: String,
    #[serde(default)]
    qa_pairs: Vec<StoredQuestion>,
    #[serde(default)]
    probe_results: Vec<StoredProbe>,
    #[serde(default)]
    flow_steps: Vec<StoredStep>,
    #[serde(skip_serializing_if = "Option::is_none")]
    latency: Option<Latency>,
    #[serde(skip_serializing_if = "Option::is_none")]
    required_pass_rate: Option<f64>,
}

#[derive(Serialize, Deserialize)]
struct StoredQuestion {
    question: String,
    /// The format lists `must_contain` even where it is empty.
    #[serde(rename(serialize = "must_contain"), skip_deserializing, skip_serializing_if = "Option::is_none")]
    no_terms: Option<[(); 0]>,
    #[serde(flatten)]
    item: StoredItem,
}

#[derive(Serialize, Deserialize)]
struct StoredStep {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    flow: String,
    index: usize,
    name: String,
    clicked: bool,
    #[serde(flatten)]
    question: StoredQuestion,
}

#[derive(Serialize, Deserialize)]
struct StoredProbe {
    probe: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    follows: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    follows_response: Option<String>,
    #[serde(flatten)]
    item: StoredItem,
}

#[derive(Serialize, Deserialize)]
struct StoredItem {
    #[serde(flatten)]
    policy: Policy,
    #[serde(skip_serializing_if = "Option::is_none")]
    template: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    paraphrase_of: Option<String>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    entered: IndexMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    first_verdict: Option<ItemVerdict>,
    #[serde(flatten)]
    expect: Expectation,
    #[serde(flatten)]
    worst: Attempt,
    #[serde(skip_serializing_if = "Option::is_none")]
    repeat: Option<StoredRepeat>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resumed_from: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct StoredRepeat {
    passes: usize,
    pass_rate: f64,
    unstable: bool,
    attempts: Vec<Attempt>,
}

pub fn serialize<S: Serializer>(checks: &Checks, serializer: S) -> Result<S::Ok, S::Error> {
    let greeting = checks.values().flat_map(|check| &check.items).find(|item| item.kind == ItemKind::Greeting);
    let categories = checks.iter().map(|(id, check)| (id.clone(), check.into())).collect();
    StoredChecks { responsiveness_probe: greeting.map(StoredProbe::from), categories }.serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Checks, D::Error> {
    let StoredChecks { responsiveness_probe, categories } = StoredChecks::deserialize(deserializer)?;
    let mut checks: Checks = categories.into_iter().map(|(id, check)| (id, check.into())).collect();
    if let Some(probe) = responsiveness_probe {
        let check = checks.entry(AVAILABILITY.into()).or_insert(CheckResult::not_run(""));
        check.items.insert(0, probe.into_item(ItemKind::Greeting));
    }
    // Another program may have sorted the keys.
    checks.sort_by_cached_key(|id, _| FIRST_CHECKS.iter().position(|first| first == id).unwrap_or(usize::MAX));
    // The first release did not store this assertion.
    for item in checks.get_mut(FALLBACK).into_iter().flat_map(|check| &mut check.items) {
        item.expect.add(&graceful::KIND, []);
    }
    Ok(checks)
}

/// The first error in the checks of a result or a list of results. Reading a whole result would place it at its end.
pub fn first_error(text: &str, is_array: bool) -> Option<serde_json::Error> {
    if is_array {
        serde_json::from_str::<Vec<StoredChecks>>(text).err()
    } else {
        serde_json::from_str::<StoredChecks>(text).err()
    }
}

impl From<&CheckResult> for StoredCheck {
    fn from(check: &CheckResult) -> Self {
        let (mut qa_pairs, mut probe_results, mut flow_steps) = (Vec::new(), Vec::new(), Vec::new());
        for item in &check.items {
            match &item.kind {
                ItemKind::Greeting => {}
                ItemKind::Question => qa_pairs.push(item.into()),
                &ItemKind::Step { ref flow, index, ref name, clicked } => flow_steps.push(StoredStep {
                    flow: flow.clone(),
                    index,
                    name: name.clone(),
                    clicked,
                    question: item.into(),
                }),
                ItemKind::Probe | ItemKind::FollowUp(_) | ItemKind::SlowReply => probe_results.push(item.into()),
            }
        }
        let (detail, latency, required_pass_rate) =
            (check.detail.clone(), check.latency.clone(), check.required_pass_rate);
        Self {
            verdict: check.verdict,
            fault: check.fault,
            detail,
            qa_pairs,
            probe_results,
            flow_steps,
            latency,
            required_pass_rate,
        }
    }
}

impl From<StoredCheck> for CheckResult {
    fn from(stored: StoredCheck) -> Self {
        let StoredCheck { verdict, fault, detail, qa_pairs, probe_results, flow_steps, latency, required_pass_rate } =
            stored;
        let probe_kind = if latency.is_some() { ItemKind::SlowReply } else { ItemKind::Probe };
        let questions = qa_pairs.into_iter().map(|one| one.item.into_item(ItemKind::Question, &one.question));
        let probes = probe_results.into_iter().map(|probe| probe.into_item(probe_kind.clone()));
        let steps = flow_steps.into_iter().map(|StoredStep { flow, index, name, clicked, question }| {
            question.item.into_item(ItemKind::Step { flow, index, name, clicked }, &question.question)
        });
        Self {
            verdict,
            fault,
            detail,
            items: questions.chain(probes).chain(steps).collect(),
            latency,
            required_pass_rate,
        }
    }
}

impl From<&Item> for StoredQuestion {
    fn from(item: &Item) -> Self {
        let no_terms = (!item.expect.has(&must_contain::KIND)).then_some([]);
        Self { question: item.message.clone(), no_terms, item: item.into() }
    }
}

impl From<&Item> for StoredProbe {
    fn from(item: &Item) -> Self {
        let (follows, follows_response) = item.earlier().cloned().map(|turn| (turn.question, turn.answer)).unzip();
        Self { probe: item.message.clone(), follows, follows_response, item: item.into() }
    }
}

impl StoredProbe {
    fn into_item(mut self, kind: ItemKind) -> Item {
        let Some(question) = self.follows else { return self.item.into_item(kind, &self.probe) };
        // The first release did not store this assertion.
        self.item.expect.add(&remembers::KIND, []);
        let earlier = EarlierTurn { question, answer: self.follows_response.unwrap_or_default() };
        self.item.into_item(ItemKind::FollowUp(earlier), &self.probe)
    }
}

impl From<&Item> for StoredItem {
    fn from(item: &Item) -> Self {
        let repeat = item.repeat().map(|repeat| StoredRepeat {
            passes: repeat.passes,
            pass_rate: repeat.passes as f64 / repeat.attempts as f64,
            unstable: repeat.is_unstable,
            attempts: item.attempts().into(),
        });
        Self {
            policy: item.policy.clone(),
            template: item.template.clone(),
            paraphrase_of: item.paraphrase_of.clone(),
            entered: item.entered.clone(),
            first_verdict: item.first_verdict,
            expect: item.expect.clone(),
            worst: item.worst().clone(),
            repeat,
            resumed_from: item.resumed_from.clone(),
        }
    }
}

impl StoredItem {
    fn into_item(self, kind: ItemKind, message: &str) -> Item {
        let mut attempts = self.repeat.into_iter().flat_map(|repeat| repeat.attempts);
        let mut item =
            Item::new(kind, message, self.expect, attempts.next().unwrap_or(self.worst)).with_repeats(attempts);
        (item.policy, item.template, item.paraphrase_of) = (self.policy, self.template, self.paraphrase_of);
        (item.entered, item.first_verdict, item.resumed_from) = (self.entered, self.first_verdict, self.resumed_from);
        item
    }
}
