//! Joins the results of a suite's shards into what one run would have given.

use super::tally::{tally_check, tally_run};
use super::{accuracy, availability, latency};
use crate::result::{CheckResult, Item, ModelUsage, RunResult, Shard, Still};
use crate::verdict::Verdict;
use std::collections::BTreeMap;

type Part = (Shard, RunResult);

#[derive(Debug, thiserror::Error)]
pub enum MergeError {
    #[error("{0} is not from a run with --shard; leave it out")]
    NotAShard(String),
    #[error("{0} and {1} are not of one suite; give every shard the same targets, flags and number of shards")]
    OtherSuite(String, String),
    #[error("{file} holds {shard} a second time; give each shard's file once")]
    Duplicate { file: String, shard: String },
    #[error("the files hold no result; give the file of every shard")]
    Empty,
    #[error("a shard's file lacks some of its cases; run that shard again")]
    MissingCases,
    #[error("the suite is not whole; add the file of shard {} of {count}", absent.join(", "))]
    MissingShards { absent: Vec<String>, count: usize },
}

/// Each result comes with the name of its file. Gives one for each case, in the suite's order.
pub fn merge(results: Vec<(String, RunResult)>) -> Result<Vec<RunResult>, MergeError> {
    let (mut cases, mut first) = (BTreeMap::<usize, BTreeMap<usize, Part>>::new(), None);
    for (file, mut result) in results {
        let Some(shard) = result.shard.take() else { return Err(MergeError::NotAShard(file)) };
        let (first_file, first_shard) = first.get_or_insert((file.clone(), shard.clone()));
        if (&shard.suite, shard.count) != (&first_shard.suite, first_shard.count) {
            return Err(MergeError::OtherSuite(file, first_file.clone()));
        }
        let name = name(&shard);
        if cases.entry(shard.case).or_default().insert(shard.part, (shard, result)).is_some() {
            return Err(MergeError::Duplicate { file, shard: name });
        }
    }
    let (_, Shard { cases: case_count, count, .. }) = first.ok_or(MergeError::Empty)?;
    let is_whole = |parts: &BTreeMap<usize, Part>| parts.values().all(|(shard, _)| shard.parts == parts.len());
    if cases.len() != case_count || !cases.values().all(is_whole) {
        let is_given = |index: &usize| cases.values().flatten().any(|(_, (shard, _))| shard.index == *index);
        let absent = (1..=count.min(1000)).filter(|index| !is_given(index));
        let absent: Vec<_> = absent.map(|index| index.to_string()).take(20).collect();
        return Err(if absent.is_empty() {
            MergeError::MissingCases
        } else {
            MergeError::MissingShards { absent, count }
        });
    }
    Ok(cases.into_values().filter_map(|parts| join(parts.into_values().collect())).collect())
}

fn name(shard: &Shard) -> String {
    format!("shard {}/{}", shard.index, shard.count)
}

fn join(parts: Vec<Part>) -> Option<RunResult> {
    let mut whole = parts.first()?.1.clone();
    for (_, other) in &parts[1..] {
        join_findings(&mut whole, other);
        let earlier = whole.filmstrip.iter().map(|still| still.conversation).max().unwrap_or_default();
        let renumbered =
            |still: &Still| Still { conversation: still.conversation.saturating_add(earlier), ..still.clone() };
        whole.filmstrip.extend(other.filmstrip.iter().map(renumbered));
        whole.duration_ms = whole.duration_ms.max(other.duration_ms);
        whole.model_usage =
            [&whole.model_usage, &other.model_usage].into_iter().flatten().cloned().reduce(ModelUsage::plus);
        for (all, more) in [(&mut whole.warnings, &other.warnings), (&mut whole.judge_notes, &other.judge_notes)] {
            let new: Vec<_> = more.iter().filter(|text| !all.contains(text)).cloned().collect();
            all.extend(new);
        }
    }
    whole.stopped = parts.iter().filter_map(|(_, part)| part.stopped.clone()).min_by_key(|stop| stop.cause.fault());
    // The first part alone ran the other checks.
    for (id, joined) in [
        (availability::CHECK.id, None),
        (accuracy::CHECK.id, join_questions(&parts)),
        (latency::CHECK.id, join_times(&parts)),
    ] {
        if let Some(mut joined) = joined.or_else(|| whole.checks.get(id).cloned()) {
            add_untested(&mut joined, id, &parts);
            whole.checks.insert(id.into(), joined);
        }
    }
    tally_run(&mut whole);
    Some(whole)
}

fn join_findings(whole: &mut RunResult, other: &RunResult) {
    for finding in &other.findings {
        match whole.findings.iter_mut().find(|known| known.rule == finding.rule) {
            Some(known) => known.join(finding),
            None => whole.findings.push(finding.clone()),
        }
    }
    whole.findings.sort_by_key(|finding| finding.severity);
    for rule in &other.rules {
        let weaker = whole.rules.iter_mut().filter(|known| known.rule == rule.rule && known.status > rule.status);
        weaker.for_each(|known| *known = rule.clone());
    }
}

/// A shard that could not start lowers the verdict, but hides nothing that the others found.
fn add_untested(joined: &mut CheckResult, id: &str, parts: &[Part]) {
    let has_answered = parts.iter().any(|(_, part)| part.greeting().is_some_and(|attempt| attempt.fault.is_none()));
    let found = parts.iter().filter_map(|(shard, part)| Some((shard, part.checks.get(id)?)));
    for (shard, own) in found.filter(|(_, own)| !own.items.iter().any(Item::is_from_case) && own.latency.is_none()) {
        if has_answered && matches!(own.verdict, Verdict::Failed | Verdict::Blocked) {
            let detail = format!(" In {}: {}", name(shard), own.detail);
            joined.detail =
                if joined.detail == own.detail { detail.trim().into() } else { joined.detail.clone() + &detail };
        }
        if (own.verdict.rank(), own.fault) < (joined.verdict.rank(), joined.fault) {
            (joined.verdict, joined.fault) = (own.verdict, own.fault);
        }
    }
}

fn join_questions(parts: &[Part]) -> Option<CheckResult> {
    let mut joined = CheckResult::of_items(parts.iter().flat_map(|(_, part)| part.questions()).cloned());
    joined.required_pass_rate =
        parts.iter().find_map(|(_, part)| part.checks.get(accuracy::CHECK.id)?.required_pass_rate);
    tally_check(accuracy::CHECK.id, &mut joined);
    (!joined.items.is_empty()).then_some(joined)
}

/// One run would have sent one greeting, so those of the later parts are left out.
fn join_times(parts: &[Part]) -> Option<CheckResult> {
    let (mut limit, mut timings, mut slow) = (None, Vec::new(), Vec::new());
    for (shard, part) in parts {
        let Some(CheckResult { latency: Some(own), items, .. }) = part.checks.get(latency::CHECK.id) else { continue };
        let (limit_ms, has_extra_greeting) = (*limit.get_or_insert(own.limit_ms), shard.part > 1);
        let was_slow = part.greeting().is_some_and(|attempt| attempt.reply.duration_ms > limit_ms);
        timings.extend(shard.timings.iter().skip(has_extra_greeting.into()));
        slow.extend(items.iter().skip((has_extra_greeting && was_slow).into()).cloned());
    }
    Some(latency::summarize(limit?, &timings, slow))
}
