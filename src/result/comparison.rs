//! What has changed since an earlier run.

use super::finding_changes::{ChangedFinding, FindingChanges};
use super::{ChangedReply, CheckResult, Item, ItemKind, RunResult, pairs, seconds};
use crate::verdict::{ItemVerdict, Verdict};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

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
    /// The replies that still pass, but have changed in substance.
    #[serde(default)]
    pub changed: Vec<ChangedReply>,
    /// `--fail-on-change` was given.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fails_on_change: bool,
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

fn median_ms(item: &Item) -> u64 {
    let mut times: Vec<_> = item.attempts().iter().map(|attempt| attempt.reply.duration_ms).collect();
    times.sort_unstable();
    times[times.len() / 2]
}

fn gone(result: &RunResult, baseline: &RunResult) -> Vec<Gone> {
    // A run that stopped before its questions does not show which it has.
    let is_listed = |check: &CheckResult| check.verdict == Verdict::NotRun || !check.items.is_empty();
    let absent = pairs(baseline, result).into_iter().filter(|((id, _), item, now)| {
        now.is_none()
            && baseline.is_written_by_author(item)
            && !result.is_part()
            && result.checks.get(*id).is_some_and(is_listed)
    });
    absent
        .map(|((id, _), item, _)| Gone { category: id.into(), question: item.message.clone(), before: item.verdict() })
        .collect()
}

/// The messages whose replies were over the time limit, each with the check that says so.
fn too_slow(run: &RunResult) -> HashMap<&str, &str> {
    let items = run.checks.iter().flat_map(|(id, check)| check.items.iter().map(move |item| (&**id, item)));
    items.filter(|(_, item)| item.kind == ItemKind::SlowReply).map(|(id, item)| (&*item.message, id)).collect()
}

impl Comparison {
    /// Leaves `changed` empty, which the module `changes` fills.
    pub fn new(result: &RunResult, baseline: &RunResult) -> Self {
        let mut found = Self {
            baseline_run_id: baseline.run_id.clone(),
            gone: gone(result, baseline),
            findings: FindingChanges::new(result, baseline),
            ..Self::default()
        };
        let (slow_before, slow_now) = (too_slow(baseline), too_slow(result));
        for ((id, _), now, before) in pairs(result, baseline) {
            let is_comparable =
                |(_, before): &(_, &Item)| before.worst().is_about_the_bot() && now.worst().is_about_the_bot();
            let Some((_, before)) = before.filter(is_comparable) else {
                found.not_compared += 1;
                continue;
            };
            let (was, is, before_ms, now_ms) = (before.verdict(), now.verdict(), median_ms(before), median_ms(now));
            let change =
                Change { category: id.into(), question: now.message.clone(), before: was, now: is, before_ms, now_ms };
            let is_timed = ![was, is].contains(&ItemVerdict::Blocked);
            if let Some(check) =
                slow_now.get(&*now.message).filter(|_| is_timed && !slow_before.contains_key(&*before.message))
            {
                let (category, before, now) = (check.to_string(), ItemVerdict::Pass, ItemVerdict::Fail);
                found.newly_failing.push(Change { category, before, now, ..change.clone() });
            } else if is_timed && now_ms > before_ms.saturating_add(NOTICEABLE_MS.max(before_ms / 2)) {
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

    /// Whether its changed replies fail the run.
    pub fn fails(&self) -> bool {
        self.fails_on_change && !self.changed.is_empty()
    }

    /// Each list with its title, and each change with its rule or question and what became of it.
    pub fn lists(&self) -> Vec<(&'static str, Vec<(&str, String)>)> {
        fn worded<'a>(findings: &'a [ChangedFinding], tense: &str) -> Vec<(&'a str, String)> {
            findings.iter().map(|finding| (&*finding.rule, format!("{tense}{}", finding.severity.label()))).collect()
        }
        let (new, gone) = (worded(&self.findings.new, ""), worded(&self.findings.gone, "was "));
        [("New findings", new)].into_iter().chain(self.message_lists()).chain([("Findings gone", gone)]).collect()
    }

    fn message_lists(&self) -> [(&'static str, Vec<(&str, String)>); 6] {
        fn worded(changes: &[Change], by_time: bool) -> Vec<(&str, String)> {
            let what = |change: &Change| match by_time {
                true => format!("{} → {}", seconds(change.before_ms), seconds(change.now_ms)),
                false if change.category == super::stored::LATENCY => {
                    format!("over the time limit, {} → {}", seconds(change.before_ms), seconds(change.now_ms))
                }
                false => format!("{} → {}", change.before.label(), change.now.label()),
            };
            changes.iter().map(|change| (&*change.question, what(change))).collect()
        }
        [
            ("Newly failing", worded(&self.newly_failing, false)),
            ("Changed", self.changed.iter().map(|change| (&*change.question, change.summary())).collect()),
            ("Unstable", worded(&self.unstable, false)),
            ("Newly fixed", worded(&self.newly_fixed, false)),
            ("Slower", worded(&self.slower, true)),
            ("Gone", self.gone.iter().map(|gone| (&*gone.question, format!("was {}", gone.before.label()))).collect()),
        ]
    }
}

impl std::fmt::Display for Comparison {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let lists = self
            .message_lists()
            .into_iter()
            .filter(|(title, changes)| !["Changed", "Gone"].contains(title) || !changes.is_empty());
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
