//! Joins the results of a suite's shards into what one run would have given.

use super::{accuracy, latency};
use crate::case::Category;
use crate::result::{self, CategoryResult, ModelUsage, Probe, RunResult, Shard, Verdict};
use std::collections::BTreeMap;

type Part = (Shard, RunResult);

/// Each result comes with the name of its file. Gives one for each case, in the suite's order.
pub fn merge(results: Vec<(String, RunResult)>) -> Result<Vec<RunResult>, String> {
    let (mut cases, mut first) = (BTreeMap::<usize, BTreeMap<usize, Part>>::new(), None);
    for (file, mut result) in results {
        let shard = result.shard.take().ok_or(format!("{file} is not from a run with --shard; leave it out"))?;
        let (first_file, model) = first.get_or_insert((file.clone(), shard.clone()));
        if (&shard.suite, shard.count) != (&model.suite, model.count) {
            return Err(format!(
                "{file} and {first_file} are not of one suite; give every shard the same targets, flags and number of shards"
            ));
        }
        let name = name(&shard);
        if cases.entry(shard.case).or_default().insert(shard.part, (shard, result)).is_some() {
            return Err(format!("{file} holds {name} a second time; give each shard's file once"));
        }
    }
    let (_, model) = first.ok_or("the files hold no result; give the file of every shard")?;
    let is_whole = |parts: &BTreeMap<usize, Part>| parts.values().all(|(shard, _)| shard.parts == parts.len());
    if cases.len() != model.cases || !cases.values().all(is_whole) {
        let is_given = |index: &usize| cases.values().flatten().any(|(_, (shard, _))| shard.index == *index);
        let absent: Vec<_> = (1..=model.count.min(1000))
            .filter(|index| !is_given(index))
            .map(|index| index.to_string())
            .take(20)
            .collect();
        return Err(match &absent[..] {
            [] => "a shard's file lacks some of its cases; run that shard again".into(),
            _ => format!("the suite is not whole; add the file of shard {} of {}", absent.join(", "), model.count),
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
        whole.duration_ms = whole.duration_ms.max(other.duration_ms);
        whole.model_usage =
            [&whole.model_usage, &other.model_usage].into_iter().flatten().cloned().reduce(ModelUsage::plus);
        for (all, more) in [(&mut whole.warnings, &other.warnings), (&mut whole.judge_notes, &other.judge_notes)] {
            let new: Vec<_> = more.iter().filter(|text| !all.contains(text)).cloned().collect();
            all.extend(new);
        }
    }
    // A shard that could not start hides nothing that the others found.
    let has_answered = parts.iter().any(|(_, part)| part.responsiveness_probe.as_ref().is_some_and(is_pass));
    let stops = || parts.iter().filter_map(|(_, part)| part.stopped.clone());
    whole.stopped = stops().min_by_key(|stop| stop.cause.fault());
    for category in [Category::UiAvailability, Category::FunctionalAccuracy, Category::ResponseLatency] {
        let found: Vec<_> =
            parts.iter().filter_map(|(shard, part)| Some((shard, part, part.categories.get(&category)?))).collect();
        let mut joined = match category {
            Category::FunctionalAccuracy => join_questions(&found),
            Category::ResponseLatency => join_times(&found),
            _ => None,
        };
        for (shard, _, own) in found.iter().filter(|(.., own)| own.qa_pairs.is_empty() && own.latency.is_none()) {
            let joined = joined.get_or_insert_with(|| (*own).clone());
            if has_answered && matches!(own.verdict, Verdict::Failed | Verdict::Blocked) {
                let detail = format!(" In {}: {}", name(shard), own.detail);
                joined.detail =
                    if joined.detail == own.detail { detail.trim().into() } else { joined.detail.clone() + &detail };
            }
            if (own.verdict.rank(), own.fault) < (joined.verdict.rank(), joined.fault) {
                (joined.verdict, joined.fault) = (own.verdict, own.fault);
            }
        }
        whole.categories.extend(joined.map(|joined| (category, joined)));
    }
    (whole.overall_verdict, whole.fault) = result::overall(whole.stopped.as_ref(), whole.categories.values());
    Some(whole)
}

fn is_pass(probe: &Probe) -> bool {
    probe.outcome.fault.is_none()
}

fn join_questions(found: &[(&Shard, &RunResult, &CategoryResult)]) -> Option<CategoryResult> {
    let qa_pairs: Vec<_> = found.iter().flat_map(|(.., own)| own.qa_pairs.clone()).collect();
    let counted = accuracy::count(&qa_pairs);
    (!qa_pairs.is_empty()).then_some(CategoryResult { qa_pairs, ..counted })
}

/// One run would have sent one probe, so those of the later parts are left out.
fn join_times(found: &[(&Shard, &RunResult, &CategoryResult)]) -> Option<CategoryResult> {
    let limit_ms = found.iter().find_map(|(.., own)| own.latency.as_ref())?.limit_ms;
    let (mut timings, mut slow) = (Vec::new(), Vec::new());
    for (shard, part, own) in found.iter().filter(|(.., own)| own.latency.is_some()) {
        let has_extra_probe = shard.part > 1;
        let was_slow =
            part.responsiveness_probe.as_ref().is_some_and(|probe| probe.outcome.reply.duration_ms > limit_ms);
        timings.extend(shard.timings.iter().skip(has_extra_probe.into()));
        slow.extend(own.probe_results.iter().skip((has_extra_probe && was_slow).into()).cloned());
    }
    Some(latency::sum_up(limit_ms, &timings, slow))
}
