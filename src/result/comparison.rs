//! What has changed since an earlier run.

use super::finding_changes::{ChangedFinding, FindingChanges};
use super::{CheckResult, Item, ItemKind, RunResult, seconds};
use crate::secret::without_tokens;
use crate::verdict::{ItemVerdict, Verdict};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// A reply is slower when it takes both half as long again and this much longer.
const NOTICEABLE_MS: u64 = 1000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Comparison {
    pub baseline_run_id: String,
    pub newly_failing: Vec<Change>,
    pub newly_fixed: Vec<Change>,
    /// Passed in some attempts only, in one run or in both, so the change may be chance.
    pub unstable: Vec<Change>,
    pub slower: Vec<Change>,
    /// The questions and flow steps of the baseline that the case no longer has.
    #[serde(default)]
    pub gone: Vec<Gone>,
    /// The messages of this run that one of the two has no verdict on the bot for.
    pub not_compared: usize,
    #[serde(default)]
    pub findings: FindingChanges,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub category: String,
    pub question: String,
    pub before: ItemVerdict,
    pub now: ItemVerdict,
    pub before_ms: u64,
    pub now_ms: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gone {
    pub category: String,
    pub question: String,
    pub before: ItemVerdict,
}

/// An item's check, its message, and how many items before it have both the same.
type Key = (String, String, usize);

fn keyed_items(result: &RunResult) -> Vec<(Key, &Item)> {
    let (mut counts, mut keyed) = (BTreeMap::new(), Vec::new());
    for (id, check) in &result.checks {
        // A model words the follow-up anew for each run.
        let is_reworded = id == super::stored::CONTINUITY;
        for item in check.items.iter().filter(|item| item.kind != ItemKind::SlowReply) {
            let name = if is_reworded { String::new() } else { without_tokens(&item.message) };
            let count = *counts.entry((id, name.clone())).and_modify(|count| *count += 1).or_insert(0);
            keyed.push(((id.clone(), name, count), item));
        }
    }
    keyed
}

fn median_ms(item: &Item) -> u64 {
    let mut times: Vec<_> = item.attempts().iter().map(|attempt| attempt.reply.duration_ms).collect();
    times.sort_unstable();
    times[times.len() / 2]
}

fn gone(result: &RunResult, baseline: &RunResult) -> Vec<Gone> {
    let present: BTreeSet<_> = keyed_items(result).into_iter().map(|(key, _)| key).collect();
    // A run that stopped before its questions does not show which it has.
    let is_listed = |check: &CheckResult| check.verdict == Verdict::NotRun || !check.items.is_empty();
    let is_gone = |(key, item): &(Key, &Item)| {
        baseline.is_written_by_author(item)
            && !result.is_part()
            && result.checks.get(&key.0).is_some_and(is_listed)
            && !present.contains(key)
    };
    let absent = keyed_items(baseline).into_iter().filter(is_gone);
    absent.map(|((category, question, _), item)| Gone { category, question, before: item.verdict() }).collect()
}

impl Comparison {
    pub fn new(result: &RunResult, baseline: &RunResult) -> Self {
        let earlier: BTreeMap<_, _> =
            keyed_items(baseline).into_iter().filter(|(_, item)| item.worst().is_about_the_bot()).collect();
        let mut found = Self {
            baseline_run_id: baseline.run_id.clone(),
            gone: gone(result, baseline),
            findings: FindingChanges::new(result, baseline),
            ..Self::default()
        };
        for (key, now) in keyed_items(result) {
            let Some(before) = earlier.get(&key).filter(|_| now.worst().is_about_the_bot()) else {
                found.not_compared += 1;
                continue;
            };
            let (was, is, before_ms, now_ms) = (before.verdict(), now.verdict(), median_ms(before), median_ms(now));
            let change =
                Change { category: key.0, question: now.message.clone(), before: was, now: is, before_ms, now_ms };
            if ![was, is].contains(&ItemVerdict::Blocked)
                && now_ms > before_ms.saturating_add(NOTICEABLE_MS.max(before_ms / 2))
            {
                found.slower.push(change.clone());
            }
            let fails_always = is != ItemVerdict::Pass && !now.is_unstable();
            match was {
                _ if now.is_unstable() || (before.is_unstable() && fails_always) => found.unstable.push(change),
                ItemVerdict::Pass | ItemVerdict::Partial if is < was => found.newly_failing.push(change),
                _ if is == ItemVerdict::Pass && was != is => found.newly_fixed.push(change),
                _ => {}
            }
        }
        found
    }

    /// Each list with its title, and each change with its rule or question and what became of it.
    pub fn lists(&self) -> Vec<(&'static str, Vec<(&str, String)>)> {
        fn worded<'a>(findings: &'a [ChangedFinding], tense: &str) -> Vec<(&'a str, String)> {
            findings.iter().map(|finding| (&*finding.rule, format!("{tense}{}", finding.severity.label()))).collect()
        }
        let (new, gone) = (worded(&self.findings.new, ""), worded(&self.findings.gone, "was "));
        [("New findings", new)].into_iter().chain(self.message_lists()).chain([("Findings gone", gone)]).collect()
    }

    fn message_lists(&self) -> [(&'static str, Vec<(&str, String)>); 5] {
        fn worded(changes: &[Change], by_time: bool) -> Vec<(&str, String)> {
            let what = |change: &Change| match by_time {
                true => format!("{} → {}", seconds(change.before_ms), seconds(change.now_ms)),
                false => format!("{} → {}", change.before.label(), change.now.label()),
            };
            changes.iter().map(|change| (&*change.question, what(change))).collect()
        }
        [
            ("Newly failing", worded(&self.newly_failing, false)),
            ("Unstable", worded(&self.unstable, false)),
            ("Newly fixed", worded(&self.newly_fixed, false)),
            ("Slower", worded(&self.slower, true)),
            ("Gone", self.gone.iter().map(|gone| (&*gone.question, format!("was {}", gone.before.label()))).collect()),
        ]
    }
}

impl std::fmt::Display for Comparison {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let lists = self.message_lists().into_iter().filter(|(title, changes)| *title != "Gone" || !changes.is_empty());
        let counts: Vec<_> =
            lists.map(|(title, changes)| format!("{} {}", changes.len(), title.to_lowercase())).collect();
        write!(
            formatter,
            "Since {}: {}, {} not compared.",
            self.baseline_run_id,
            counts.join(", "),
            self.not_compared
        )?;
        self.findings.sentence().map_or(Ok(()), |sentence| write!(formatter, " {sentence}"))
    }
}
