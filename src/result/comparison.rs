//! What has changed since an earlier run.

use super::{CategoryResult, ItemVerdict, Outcome, RunResult, Verdict, seconds};
use crate::case::Category;
use crate::secret::without_tokens;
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
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub category: Category,
    pub question: String,
    pub before: ItemVerdict,
    pub now: ItemVerdict,
    pub before_ms: u64,
    pub now_ms: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gone {
    pub category: Category,
    pub question: String,
    pub before: ItemVerdict,
}

struct Standing<'a> {
    message: &'a str,
    outcome: &'a Outcome,
    is_unstable: bool,
    median_ms: u64,
}

/// A message that is sent twice is told apart by its count.
type Key = (Category, String, usize);

fn standings(result: &RunResult) -> Vec<(Key, Standing<'_>)> {
    let mut counts = BTreeMap::new();
    // The replies that were too slow stand in their own categories too.
    let items = result.items().filter(|item| item.category != Category::ResponseLatency);
    let standings = items.map(|item| {
        // A model words the follow-up anew for each run.
        let name = if item.category == Category::ConversationContinuity {
            String::new()
        } else {
            without_tokens(item.message)
        };
        let count = *counts.entry((item.category, name.clone())).and_modify(|count| *count += 1).or_insert(0);
        let mut times: Vec<_> = item.attempts().iter().map(|attempt| attempt.reply.duration_ms).collect();
        times.sort_unstable();
        let is_unstable = item.repeat.is_some_and(|repeat| repeat.unstable);
        let median_ms = times.get(times.len() / 2).copied().unwrap_or_default();
        (
            (item.category, name, count),
            Standing { message: item.message, outcome: item.outcome, is_unstable, median_ms },
        )
    });
    standings.collect()
}

fn gone(result: &RunResult, baseline: &RunResult) -> Vec<Gone> {
    let present: BTreeSet<_> = standings(result).into_iter().map(|(key, _)| key).collect();
    // A run that stopped before its questions does not show which it has.
    let is_known = |category: &Category| {
        let is_listed = |found: &CategoryResult| {
            found.verdict == Verdict::NotRun || !found.qa_pairs.is_empty() || !found.flow_steps.is_empty()
        };
        matches!(category, Category::FunctionalAccuracy | Category::ConversationFlow)
            && !result.is_part()
            && result.categories.get(category).is_some_and(is_listed)
    };
    let absent = standings(baseline).into_iter().filter(|(key, _)| is_known(&key.0) && !present.contains(key));
    absent
        .map(|((category, question, _), before)| Gone { category, question, before: before.outcome.verdict })
        .collect()
}

impl Comparison {
    pub fn new(result: &RunResult, baseline: &RunResult) -> Self {
        let earlier: BTreeMap<_, _> =
            standings(baseline).into_iter().filter(|(_, standing)| standing.outcome.tells_of_the_bot()).collect();
        let mut found =
            Self { baseline_run_id: baseline.run_id.clone(), gone: gone(result, baseline), ..Self::default() };
        for (key, now) in standings(result) {
            let Some(before) = earlier.get(&key).filter(|_| now.outcome.tells_of_the_bot()) else {
                found.not_compared += 1;
                continue;
            };
            let (was, is, before_ms, now_ms) =
                (before.outcome.verdict, now.outcome.verdict, before.median_ms, now.median_ms);
            let change =
                Change { category: key.0, question: now.message.into(), before: was, now: is, before_ms, now_ms };
            if ![was, is].contains(&ItemVerdict::Blocked)
                && now_ms > before_ms.saturating_add(NOTICEABLE_MS.max(before_ms / 2))
            {
                found.slower.push(change.clone());
            }
            let fails_always = is != ItemVerdict::Pass && !now.is_unstable;
            match was {
                _ if now.is_unstable || (before.is_unstable && fails_always) => found.unstable.push(change),
                ItemVerdict::Pass | ItemVerdict::Partial if is < was => found.newly_failing.push(change),
                _ if is == ItemVerdict::Pass && was != is => found.newly_fixed.push(change),
                _ => {}
            }
        }
        found
    }

    /// Each list with its title, and each change with its question and what became of it.
    pub fn lists(&self) -> [(&'static str, Vec<(&str, String)>); 5] {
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
        let lists = self.lists().into_iter().filter(|(title, changes)| *title != "Gone" || !changes.is_empty());
        let counts: Vec<_> =
            lists.map(|(title, changes)| format!("{} {}", changes.len(), title.to_lowercase())).collect();
        write!(formatter, "Since {}: {}, {} not compared.", self.baseline_run_id, counts.join(", "), self.not_compared)
    }
}
