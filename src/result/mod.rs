//! What a run found. `stored` gives it the shape that `--json` writes.

mod changed_reply;
mod check;
mod comparison;
mod finding;
mod finding_changes;
mod identity;
mod inspection;
mod item;
mod overall;
mod pairing;
mod pass_rate;
mod rewrite;
mod saved;
mod screenshot;
mod shard;
mod stop;
mod stored;
mod turn;
mod usage;

pub use changed_reply::{ChangedReply, Difference, DifferenceKind};
pub use check::{CheckResult, Latency};
pub use comparison::Comparison;
pub use finding::{Coverage, Evidence, Excerpt, Finding, RuleResult, RuleStatus, Severity};
pub use identity::{Variant, plain_address, source_name};
pub use inspection::{Inspection, Observation, Visitor};
pub use item::{Attempt, Item, ItemKind, Overruled};
pub use overall::overall;
pub use pairing::{Place, comparable, pairs};
pub use pass_rate::{PassRate, percent};
pub use saved::read_saved;
pub use screenshot::{Screenshot, Still};
pub use shard::Shard;
pub use stop::{RateLimit, Stop, StopCause};
pub use turn::{Blocker, Revision, SendError, Turn, TurnOutcome, Wait};
pub use usage::ModelUsage;

use crate::verdict::{Fault, ItemVerdict, Verdict};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// The results of a run's checks by their ids, in the order in which reports show them.
pub type Checks = IndexMap<String, CheckResult>;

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
    /// What of the case `--only` left out, in a sentence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_out: Option<String>,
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
    /// What the browser did, under `--filmstrip`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub filmstrip: Vec<Still>,
    /// The gravest is first.
    #[serde(default)]
    pub findings: Vec<Finding>,
    /// Every rule that the run included, with what came of it.
    #[serde(default)]
    pub rules: Vec<RuleResult>,
    /// Set if the run was an audit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub audit: Option<Coverage>,
    #[serde(flatten, with = "stored")]
    pub checks: Checks,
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

impl RunResult {
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.checks.values().flat_map(|check| &check.items)
    }

    pub fn items_mut(&mut self) -> impl Iterator<Item = &mut Item> {
        self.checks.values_mut().flat_map(|check| &mut check.items)
    }

    pub fn evidence(&self) -> impl Iterator<Item = &Evidence> {
        self.findings.iter().flat_map(|finding| &finding.evidence)
    }

    /// The first message of the run, if it was sent.
    pub fn greeting(&self) -> Option<&Attempt> {
        self.items().find(|item| item.kind == ItemKind::Greeting).map(Item::worst)
    }

    /// The `knowledge` questions.
    pub fn questions(&self) -> impl Iterator<Item = &Item> {
        self.items().filter(|item| item.kind == ItemKind::Question)
    }

    /// When the item was sent, if that was in an earlier run.
    pub fn sent_earlier<'a>(&'a self, item: &'a Item) -> Option<&'a str> {
        item.resumed_from.as_deref().or(self.resumed_from.as_deref().filter(|_| item.kind != ItemKind::Question))
    }

    /// Says of the whole result that `--resume` took it from a run at this time.
    pub fn mark_resumed(&mut self, time: String) {
        for question in self.items_mut().filter(|item| item.kind == ItemKind::Question) {
            question.resumed_from.get_or_insert(time.clone());
        }
        self.resumed_from = Some(time);
    }

    pub fn screenshots(&self) -> impl Iterator<Item = &str> {
        let of_turns = self.items().flat_map(Item::attempts).filter_map(|attempt| attempt.reply.screenshot.as_deref());
        let of_findings = self.evidence().filter_map(|evidence| evidence.screenshot.as_deref());
        let stills = self.filmstrip.iter().map(|still| &*still.screenshot);
        let of_stop = self.stopped.iter().filter_map(|stop| stop.screenshot.as_deref());
        of_stop.chain(of_turns).chain(of_findings).chain(stills)
    }

    pub fn screenshots_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let attempts = self.checks.values_mut().flat_map(|check| &mut check.items).flat_map(Item::attempts_mut);
        let of_turns = attempts.filter_map(|attempt| attempt.reply.screenshot.as_mut());
        let evidence = self.findings.iter_mut().flat_map(|finding| &mut finding.evidence);
        let of_findings = evidence.filter_map(|evidence| evidence.screenshot.as_mut());
        let stills = self.filmstrip.iter_mut().map(|still| &mut still.screenshot);
        let of_stop = self.stopped.iter_mut().filter_map(|stop| stop.screenshot.as_mut());
        of_stop.chain(of_turns).chain(of_findings).chain(stills)
    }

    /// False when no case could be read, so that this is the result of no chatbot.
    pub fn has_case(&self) -> bool {
        !self.stopped.as_ref().is_some_and(|stop| matches!(stop.cause, StopCause::Tracker | StopCause::InvalidCase))
    }

    /// Only a URL was given, with no questions.
    pub fn is_lite(&self) -> bool {
        let accuracy = self.checks.get(stored::ACCURACY);
        self.entry_type == EntryType::Url
            && self.audit.is_none()
            && accuracy.is_none_or(|found| found.verdict == Verdict::NotRun)
    }

    /// Whether it ran to its end, and neither the tester nor the judge left anything undone.
    pub fn is_complete(&self) -> bool {
        let mut attempts = self.items().flat_map(Item::attempts);
        self.stopped.is_none() && attempts.all(|attempt| !matches!(attempt.fault, Some(Fault::Tester | Fault::Judge)))
    }

    pub fn is_part(&self) -> bool {
        self.selected || self.shard.is_some()
    }

    /// Says what `--resume` took from an earlier run, if anything.
    pub fn resumption(&self) -> Option<String> {
        let times = self.items().filter_map(|item| item.resumed_from.as_ref());
        let kept = self.questions().filter(|item| item.resumed_from.is_some()).count();
        let (all, oldest) = (self.questions().count(), times.chain(&self.resumed_from).min()?);
        let has_other = self.items().any(|item| item.kind != ItemKind::Question && item.resumed_from.is_some());
        let what = match &self.resumed_from {
            Some(_) if kept == all => {
                return Some(format!("Resumed: this case was not run now. Its result is from {oldest}."));
            }
            Some(_) => " Nor were the probes and the flow.",
            None if has_other => " Nor were the probes, flows and goals that had passed.",
            None => "",
        };
        Some(format!("Resumed: {kept} of {all} questions were not asked now; the oldest reply is from {oldest}.{what}"))
    }

    /// What a reader must know besides the verdicts: the judge's notes, the warnings, and what has become of the policy.
    pub fn notices(&self) -> Vec<String> {
        let mut notices = [&self.judge_notes[..], &self.warnings].concat();
        for items in self.checks.values().flat_map(|check| check.items.chunk_by(|one, next| one.is_in_unit_of(next))) {
            let name = items[0]
                .flow()
                .filter(|flow| !flow.is_empty())
                .or(items[0].paraphrase_of.as_deref())
                .unwrap_or(&items[0].message);
            if items[0].policy.known_failure.is_some() && items.iter().all(|item| item.verdict() == ItemVerdict::Pass) {
                notices.push(format!("The known failure \"{name}\" passes now. Remove its `known_failure`."));
            }
            if let Some(first) = items.iter().find_map(|item| item.first_verdict) {
                notices
                    .push(format!("\"{name}\" passed only when it was run again. At first it was {}.", first.label()));
            }
        }
        notices
    }

    pub fn was_interrupted(&self) -> bool {
        self.stopped.as_ref().is_some_and(|stop| stop.cause == StopCause::Interrupted)
    }
}

#[cfg(test)]
impl RunResult {
    /// A run with no checks.
    pub fn example() -> Self {
        let stored = serde_json::json!({
            "format_version": 1, "run_id": "r", "chatbot_name": "shop", "chatbot_url": "http://shop.test/", "entry_type": "file",
            "entry_id": "a.json", "platform": "File", "overall_verdict": "PASSED", "duration_ms": 1, "judge": "rules", "setup": [],
            "warnings": [], "categories": {},
        });
        serde_json::from_value(stored).unwrap()
    }
}
