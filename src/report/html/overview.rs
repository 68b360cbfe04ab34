//! The first screen: one verdict over all cases, its figures, and what was left out.

use super::Run;
use crate::report::entry::Gravity;
use crate::report::{counted, dates, findings, left_out, policy};
use crate::result::{Item, ItemKind, RunResult, percent};
use crate::verdict::{ItemVerdict, Verdict};
use indexmap::IndexMap;
use serde_json::{Value, json};

const LITE: &str = "Only a URL was given, so nothing here says whether the bot's answers are right. To hold them to the \
                    bot's own site, run chatbot-tester audit with the same URL.";

pub fn template_data(runs: &[Run], results: &[RunResult]) -> Value {
    let verdicts = || results.iter().map(|result| result.overall_verdict);
    let passes = verdicts().filter(|verdict| *verdict == Verdict::Passed).count();
    json!({
        "verdict": verdicts().min_by_key(|verdict| verdict.rank()).unwrap_or(Verdict::NotRun),
        "title": match results {
            [only] => only.chatbot_name.clone(),
            _ => format!("{passes} of {} cases passed", results.len()),
        },
        // A case that was resumed is older than the run.
        "date": results.iter().map(|result| &result.run_id).max().map(|id| dates::for_people(id)),
        "figures": figures(runs, results),
        "left_out": left_out(runs),
        "warnings": by_case(runs, RunResult::notices),
    })
}

fn figures(runs: &[Run], results: &[RunResult]) -> Vec<Value> {
    let figure = |value: String, label: &str, tone: &str, link: Option<&str>| json!({ "value": value, "label": label, "tone": tone, "link": link });
    let mut figures = Vec::new();
    let entries = || runs.iter().flat_map(|run| &run.entries);
    let units = |is_goal| {
        let chunks = runs.iter().flat_map(|run| {
            run.entries.chunk_by(|one, next| one.check == next.check && one.item.flow() == next.item.flow())
        });
        let own = chunks.filter(move |steps| steps[0].item.flow().is_some() && steps[0].is_goal() == is_goal);
        own.map(|steps| steps.iter().all(|step| step.gravity == Gravity::Pass)).collect::<Vec<_>>()
    };
    let questions = entries().filter(|entry| entry.item.kind == ItemKind::Question);
    let questions = questions.map(|entry| entry.item.verdict() == ItemVerdict::Pass).collect();
    for (outcomes, label) in
        [(questions, "questions passed"), (units(false), "flows passed"), (units(true), "goals met")]
    {
        let passes = outcomes.iter().filter(|passed| **passed).count();
        figures
            .extend((!outcomes.is_empty()).then(|| figure(format!("{passes} of {}", outcomes.len()), label, "", None)));
    }
    if let [only] = results
        && let Some(rate) = policy::pass_rate(only)
    {
        let label = format!("pass rate, {} required", percent(rate.required));
        figures.push(figure(percent(rate.reached), &label, if rate.is_reached() { "good" } else { "bad" }, None));
    }
    let of_gravity = |gravity| entries().filter(|entry| entry.gravity == gravity).count();
    let items = |is_so: fn(&Item) -> bool| entries().filter(|entry| is_so(entry.item)).count();
    let comparisons = || results.iter().filter_map(|result| result.comparison.as_ref());
    let counts = [
        (of_gravity(Gravity::Critical), "critical", "bad", Some("failed")),
        (comparisons().map(|one| one.newly_failing.len()).sum(), "newly failing", "bad", Some("baseline")),
        (comparisons().map(|one| one.changed.len()).sum(), "changed", "warn", Some("changed")),
        (items(Item::is_unstable), "unstable", "warn", None),
        (items(|item| item.first_verdict.is_some()), "passed on rerun", "warn", None),
        (of_gravity(Gravity::Known), "known to fail", "", Some("known")),
        (entries().filter_map(|entry| entry.overruled()).count(), "overruled", "", Some("overruled")),
    ];
    let counts = counts.into_iter().filter(|(count, ..)| *count > 0);
    figures.extend(counts.map(|(count, label, tone, link)| figure(count.to_string(), label, tone, link)));
    figures.extend(
        findings::tally(results)
            .as_deref()
            .and_then(|tally| tally.split_once(' '))
            .map(|(count, rest)| figure(count.into(), rest, "", None)),
    );
    figures
}

fn left_out(runs: &[Run]) -> Vec<Value> {
    by_case(runs, |result| {
        let rules = findings::rule_notes(&result.rules).into_iter().filter(|note| note.starts_with("Switched off"));
        let resumption = result.resumption().map(|sentence| dates::for_people(&sentence));
        let lite = result.is_lite().then(|| LITE.to_owned());
        lite.into_iter().chain(left_out::all(result)).chain(resumption).chain(rules).collect()
    })
}

/// Each sentence once, with the case or the number of cases that it is true of.
fn by_case(runs: &[Run], sentences: impl Fn(&RunResult) -> Vec<String>) -> Vec<Value> {
    let mut cases = IndexMap::<_, Vec<_>>::new();
    for run in runs {
        sentences(run.result).into_iter().for_each(|sentence| cases.entry(sentence).or_default().push(run));
    }
    let line = |(sentence, cases): (String, Vec<&Run>)| {
        let whose = match &cases[..] {
            [_, _, _, _, ..] => Some(counted(cases.len(), "case")),
            _ => cases.iter().map(|run| run.case_label.clone()).collect::<Option<Vec<_>>>().map(|all| all.join(", ")),
        };
        json!({ "text": sentence, "case": whose })
    };
    cases.into_iter().map(line).collect()
}
