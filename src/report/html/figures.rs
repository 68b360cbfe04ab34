//! The figures under the verdict, over all cases.

use super::Run;
use crate::report::entry::{Entry, Gravity};
use crate::report::{findings, policy};
use crate::result::{self, Comparison, ItemKind, RunResult, percent};
use crate::verdict::Verdict;
use serde::Serialize;

#[derive(Serialize)]
pub struct Figure {
    value: String,
    label: String,
    /// The class that colours it.
    tone: &'static str,
    /// The anchor of the section that explains it.
    link: Option<&'static str>,
}

impl Figure {
    fn new(value: impl ToString, label: &str) -> Self {
        Self { value: value.to_string(), label: label.into(), tone: "", link: None }
    }

    /// Such as "3 of 4". None if there is nothing to count.
    fn share(outcomes: impl Iterator<Item = bool>, label: &str) -> Option<Self> {
        let (passes, all) = outcomes.fold((0, 0), |(passes, all), passed| (passes + usize::from(passed), all + 1));
        (all > 0).then(|| Self::new(format!("{passes} of {all}"), label))
    }
}

pub fn list(runs: &[Run], results: &[RunResult]) -> Vec<Figure> {
    let shares = shares(runs).into_iter().flatten().chain(pass_rate(results));
    shares.chain(since_baseline(results)).chain(by_policy(runs)).chain(of_findings(results)).collect()
}

fn shares(runs: &[Run]) -> [Option<Figure>; 4] {
    let passes = |entry: &Entry| entry.gravity == Gravity::Pass;
    let questions = runs.iter().flat_map(|run| &run.entries).filter(|entry| entry.item.kind == ItemKind::Question);
    let conversations = |is_goal| {
        let is_same = |one: &Entry, next: &Entry| one.check == next.check && one.item.flow() == next.item.flow();
        let all = runs.iter().flat_map(move |run| run.entries.chunk_by(is_same));
        let own = all.filter(move |steps| steps[0].item.flow().is_some() && steps[0].is_goal() == is_goal);
        own.map(move |steps| steps.iter().all(passes))
    };
    let categories = runs.iter().flat_map(|run| run.result.checks.values()).map(|found| found.verdict);
    let categories = categories.filter(|verdict| *verdict != Verdict::NotRun);
    [
        Figure::share(questions.map(passes), "questions passed"),
        Figure::share(conversations(false), "flows passed"),
        Figure::share(conversations(true), "goals met"),
        Figure::share(categories.map(|verdict| verdict == Verdict::Passed), "categories passed"),
    ]
}

/// Of several cases, each has its own in the list of cases.
fn pass_rate(results: &[RunResult]) -> Option<Figure> {
    let [only] = results else { return None };
    let rate = policy::pass_rate(only)?;
    let label = format!("pass rate, {} required", percent(rate.required));
    Some(Figure { tone: if rate.is_reached() { "good" } else { "bad" }, ..Figure::new(percent(rate.reached), &label) })
}

/// A zero is worth a figure too, provided that something was compared.
fn since_baseline(results: &[RunResult]) -> Vec<Figure> {
    let comparisons = results.iter().filter_map(|result| {
        result.comparison.as_ref().filter(|found| found.not_compared < result::comparable(result).count())
    });
    let figure = |count: fn(&Comparison) -> usize, label, tone, link| {
        let count = comparisons.clone().map(count).reduce(|sum, next| sum + next)?;
        let (tone, link) = if count == 0 { ("good", "baseline") } else { (tone, link) };
        Some(Figure { tone, link: Some(link), ..Figure::new(count, label) })
    };
    let failing = figure(|found| found.newly_failing.len(), "newly failing", "bad", "baseline");
    failing.into_iter().chain(figure(|found| found.changed.len(), "changed", "warn", "changed")).collect()
}

fn by_policy(runs: &[Run]) -> impl Iterator<Item = Figure> {
    let count = |is_so: fn(&&Entry) -> bool| runs.iter().flat_map(|run| &run.entries).filter(is_so).count();
    let critical = count(|entry| entry.gravity == Gravity::Critical);
    let counts = [
        (critical, if critical == 1 { "critical failure" } else { "critical failures" }, "bad", Some("failed")),
        (count(|entry| entry.item.is_unstable()), "unstable", "warn", None),
        (count(|entry| entry.item.first_verdict.is_some()), "passed on rerun", "warn", Some("warnings")),
        (count(|entry| entry.gravity == Gravity::Known), "known to fail", "", Some("known")),
        (count(|entry| entry.overruled().is_some()), "overruled", "", Some("overruled")),
    ];
    let counts = counts.into_iter().filter(|(count, ..)| *count > 0);
    counts.map(|(count, label, tone, link)| Figure { tone, link, ..Figure::new(count, label) })
}

fn of_findings(results: &[RunResult]) -> Option<Figure> {
    let has_looked = results.iter().all(|result| findings::counts(&result.findings, &result.rules).is_some());
    let tally = findings::tally(results).or(has_looked.then(|| "0 findings".into()))?;
    tally.split_once(' ').map(|(count, label)| Figure::new(count, label))
}
