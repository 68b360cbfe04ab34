//! What a run found, in the shape that `--json` stores.

mod comparison;
mod identity;
mod item;
mod pair;
mod saved;
mod screenshot;
mod shard;
mod stop;
mod turn;
mod usage;
mod verdict;

pub use comparison::Comparison;
pub use identity::{Variant, plain_address, source_name};
pub use item::Item;
pub use pair::{QaPair, Repeat};
pub use saved::read_saved;
pub use screenshot::Screenshot;
pub use shard::Shard;
pub use stop::{RateLimit, Stop, StopCause};
pub use turn::{Blocker, HandOver, Link, Reply, SendError, Turn, TurnOutcome, Wait};
pub use usage::ModelUsage;
pub use verdict::{Fault, ItemVerdict, Verdict, overall};

use crate::case::{Action, Category, Expectation, FlowStep};
use crate::secret::Redactor;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Version 1 is described in `docs/result.md`. Adding a field does not change the version.
pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunResult {
    pub format_version: u32,
    pub run_id: String,
    pub chatbot_name: String,
    pub chatbot_url: String,
    pub entry_type: EntryType,
    pub entry_id: String,
    pub platform: Platform,
    pub overall_verdict: Verdict,
    pub fault: Option<Fault>,
    /// What ended the run before it had tested everything.
    pub stopped: Option<Stop>,
    /// What has changed since the baseline, if there is one.
    pub comparison: Option<Comparison>,
    /// Set when this is only a part, for `merge`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// `--only` picked what was run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub selected: bool,
    /// When the case finished, if `--resume` took it from an earlier run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resumed_from: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<Variant>,
    pub duration_ms: u64,
    pub judge: String,
    /// What a reader must know about how the verdicts came about.
    #[serde(default)]
    pub judge_notes: Vec<String>,
    pub model_usage: Option<ModelUsage>,
    /// What was done to reach the chat, such as signing in and answering a consent dialog.
    pub setup: Vec<String>,
    pub warnings: Vec<String>,
    pub responsiveness_probe: Option<Probe>,
    pub categories: BTreeMap<Category, CategoryResult>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EntryType {
    Issue,
    /// A work item.
    Wi,
    Url,
    File,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Platform {
    GitHub,
    AzureDevOps,
    #[serde(rename = "DirectURL")]
    DirectUrl,
    File,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CategoryResult {
    pub verdict: Verdict,
    pub fault: Option<Fault>,
    pub detail: String,
    #[serde(default)]
    pub qa_pairs: Vec<QaPair>,
    #[serde(default)]
    pub probe_results: Vec<Probe>,
    #[serde(default)]
    pub flow_steps: Vec<Step>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latency: Option<Latency>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Probe {
    pub probe: String,
    /// The question that a follow-up refers back to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub follows: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub follows_response: Option<String>,
    #[serde(flatten)]
    pub outcome: Outcome,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub index: usize,
    pub name: String,
    /// The typed message, or the label of the pressed button.
    pub question: String,
    pub clicked: bool,
    #[serde(flatten)]
    pub expect: Expectation,
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// One reply and what was made of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    #[serde(flatten)]
    pub reply: Reply,
    pub verdict: ItemVerdict,
    pub fault: Option<Fault>,
    /// Absent when there was no reply to judge.
    pub judge: Option<String>,
    pub judge_reasoning: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Latency {
    pub replies: usize,
    pub limit_ms: u64,
    pub median_first_text_ms: u64,
    pub median_ms: u64,
    pub p95_ms: u64,
    pub max_ms: u64,
}

/// Milliseconds as people read them.
pub fn seconds(milliseconds: u64) -> String {
    match milliseconds {
        ..1000 => format!("{milliseconds} ms"),
        _ if milliseconds.is_multiple_of(1000) => format!("{} s", milliseconds / 1000),
        _ => format!("{:.1} s", milliseconds as f64 / 1000.0),
    }
}

impl EntryType {
    pub fn platform(self) -> Platform {
        match self {
            Self::Issue => Platform::GitHub,
            Self::Wi => Platform::AzureDevOps,
            Self::Url => Platform::DirectUrl,
            Self::File => Platform::File,
        }
    }

    /// Whether people other than the one who runs the test may have written the case.
    pub fn is_ticket(self) -> bool {
        matches!(self, Self::Issue | Self::Wi)
    }
}

impl Outcome {
    /// False for a message that was not sent, and for our own failures.
    pub fn tells_of_the_bot(&self) -> bool {
        match self.verdict {
            ItemVerdict::NotRun => false,
            ItemVerdict::Blocked => self.fault == Some(Fault::Bot) && !self.reply.closed_by.is_empty(),
            _ => true,
        }
    }
}

impl Probe {
    pub fn new(probe: &str, outcome: Outcome) -> Self {
        Self { probe: probe.into(), follows: None, follows_response: None, outcome }
    }
}

impl Step {
    pub fn new(index: usize, step: &FlowStep, outcome: Outcome) -> Self {
        let (name, question, expect) = (step.name.clone(), step.action.text().into(), step.expect.clone());
        Self { index, name, question, clicked: matches!(step.action, Action::Click(_)), expect, outcome }
    }
}

impl CategoryResult {
    pub fn new(verdict: Verdict, fault: Option<Fault>, detail: impl Into<String>) -> Self {
        let (qa_pairs, probe_results, flow_steps) = Default::default();
        Self { verdict, fault, detail: detail.into(), qa_pairs, probe_results, flow_steps, latency: None }
    }
}

impl RunResult {
    /// False when no case could be read, so that this is the result of no chatbot.
    pub fn has_case(&self) -> bool {
        !self.stopped.as_ref().is_some_and(|stop| matches!(stop.cause, StopCause::Tracker | StopCause::InvalidCase))
    }

    /// Only a URL was given, with no questions.
    pub fn is_lite(&self) -> bool {
        let accuracy = self.categories.get(&Category::FunctionalAccuracy);
        self.entry_type == EntryType::Url && accuracy.is_none_or(|found| found.verdict == Verdict::NotRun)
    }

    /// Whether it ran to its end, and neither the tester nor the judge left anything undone.
    pub fn is_complete(&self) -> bool {
        let mut outcomes = self.items().flat_map(|item| item.attempts());
        self.stopped.is_none() && outcomes.all(|outcome| !matches!(outcome.fault, Some(Fault::Tester | Fault::Judge)))
    }

    pub fn is_part(&self) -> bool {
        self.selected || self.shard.is_some()
    }

    /// Says what `--resume` took from an earlier run, if anything.
    pub fn resumption(&self) -> Option<String> {
        let pairs = || self.categories.values().flat_map(|found| &found.qa_pairs);
        let times: Vec<_> = pairs().filter_map(|pair| pair.resumed_from.as_ref()).collect();
        let (kept, all, oldest) = (times.len(), pairs().count(), times.into_iter().chain(&self.resumed_from).min()?);
        let what = match &self.resumed_from {
            Some(_) if kept == all => {
                return Some(format!("Resumed: this case was not run now. Its result is from {oldest}."));
            }
            Some(_) => " Nor were the probes and the flow.",
            None => "",
        };
        Some(format!("Resumed: {kept} of {all} questions were not asked now; the oldest reply is from {oldest}.{what}"))
    }

    pub fn was_interrupted(&self) -> bool {
        self.stopped.as_ref().is_some_and(|stop| stop.cause == StopCause::Interrupted)
    }

    /// The same result with no secret in any text that came from the case, the page or the bot.
    pub fn redacted(&self, redactor: &Redactor) -> serde_json::Result<Self> {
        const OWN_WORDS: &[&str] = &[
            "resumed_from",
            "variant",
            "suite",
            "run_id",
            "entry_type",
            "platform",
            "overall_verdict",
            "verdict",
            "fault",
            "cause",
            "judge",
            "screenshot",
            "category",
            "before",
            "now",
        ];
        let mut value = serde_json::to_value(self)?;
        redactor.redact_json(&mut value, OWN_WORDS);
        serde_json::from_value(value)
    }
}
