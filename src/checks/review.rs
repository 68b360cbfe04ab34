//! Puts a run's replies before a judge, and works the verdicts of the categories and the run out anew.

use super::accuracy;
use super::transcript::tally;
use crate::case::{Case, Category};
use crate::judge::{Judge, Kind, Matter, Rulings};
use crate::net::Notify;
use crate::result::{self, CategoryResult, Fault, ItemVerdict, Outcome, QaPair, Reply, RunResult, Step, Verdict};

const JUDGED: [Category; 4] = [
    Category::FunctionalAccuracy,
    Category::FallbackHandling,
    Category::ConversationContinuity,
    Category::ConversationFlow,
];

/// Each round of `--repeat` is put before the judge by itself and afresh. If this is dropped half-way, the result is as it was.
pub async fn review(result: &mut RunResult, judge: &Judge<'_>, notify: Notify<'_>) {
    let rounds = result.items().map(|item| item.attempts().len()).max().unwrap_or_default().max(1);
    if rounds > 1 {
        judge.forget();
    }
    let mut ruled = Vec::new();
    for round in 0..rounds {
        ruled.push(judge.rule(&matters(result, round), notify).await);
    }
    result.judge_notes.clear();
    for (round, Rulings { judge, rulings, notes }) in ruled.into_iter().enumerate() {
        let categories = result.categories.iter_mut().filter(|(category, _)| JUDGED.contains(category));
        let judged = categories.flat_map(|(_, found)| outcomes(found, round)).filter(|outcome| outcome.judge.is_some());
        for (outcome, ruling) in judged.zip(rulings) {
            outcome.fault = match ruling.judgement.verdict {
                ItemVerdict::Pass | ItemVerdict::NotRun => None,
                ItemVerdict::Blocked => Some(Fault::Judge),
                ItemVerdict::Partial | ItemVerdict::Fail => Some(Fault::Bot),
            };
            (outcome.verdict, outcome.judge_reasoning) = (ruling.judgement.verdict, ruling.judgement.reason);
            outcome.judge = Some(ruling.judge.into());
        }
        result.judge = judge.into();
        result.judge_notes.extend(notes);
    }
    result.judge_notes.dedup();
    result.categories.iter_mut().for_each(|(category, found)| recount(*category, found));
    (result.overall_verdict, result.fault) = result::overall(result.stopped.as_ref(), result.categories.values());
}

/// In the order of `outcomes`.
fn matters(result: &RunResult, round: usize) -> Vec<Matter<'_>> {
    let greeting = result.responsiveness_probe.as_ref().map_or("", |probe| &probe.outcome.reply.text);
    let items = result.categories.iter().filter(|(category, _)| JUDGED.contains(category)).flat_map(|(_, found)| {
        let pairs = found
            .qa_pairs
            .iter()
            .filter_map(|pair| Some((&pair.question, pair.attempts().get(round)?, Kind::Answer(&pair.expect))));
        let steps = found.flow_steps.iter().map(|step| (&step.question, &step.outcome, Kind::Answer(&step.expect)));
        let probes = found.probe_results.iter().map(|probe| {
            let answer = probe.follows_response.as_deref().unwrap_or_default();
            let kind =
                probe.follows.as_deref().map_or(Kind::Fallback, |question| Kind::Memory { question, answer, greeting });
            (&probe.probe, &probe.outcome, kind)
        });
        pairs.chain(steps.chain(probes).filter(|_| round == 0))
    });
    let judged = items.filter(|(_, outcome, _)| outcome.judge.is_some());
    judged.map(|(message, outcome, kind)| Matter { message, reply: &outcome.reply, kind }).collect()
}

fn outcomes(found: &mut CategoryResult, round: usize) -> impl Iterator<Item = &mut Outcome> {
    let pairs = found.qa_pairs.iter_mut().filter_map(move |pair| pair.attempts_mut().get_mut(round));
    let steps = found.flow_steps.iter_mut().map(|step| &mut step.outcome);
    pairs.chain(steps.chain(found.probe_results.iter_mut().map(|probe| &mut probe.outcome)).filter(move |_| round == 0))
}

fn recount(category: Category, found: &mut CategoryResult) {
    // A flow does not pass on the steps before the one at which it was stopped.
    if let Some(stop) = found.flow_steps.iter().position(|step| step.outcome.verdict == ItemVerdict::NotRun)
        && found.flow_steps[..stop].iter().all(|step| step.outcome.verdict == ItemVerdict::Pass)
    {
        for step in &mut found.flow_steps[stop..] {
            step.outcome = unsent(
                Fault::Judge,
                "Not sent: the flow was stopped at a step that this judgement passes. Run it again.",
            );
        }
    }
    found.qa_pairs.iter_mut().for_each(QaPair::sum_up);
    let of_questions = accuracy::count(&found.qa_pairs);
    let outcomes: Vec<&Outcome> = outcomes(found, 0).map(|outcome| &*outcome).collect();
    let counted = match (category, &outcomes[..]) {
        (_, []) => return,
        (Category::FunctionalAccuracy, _) => of_questions,
        (Category::FallbackHandling, _) => tally(outcomes.iter().copied(), "probes"),
        (Category::ConversationFlow, _) => tally(outcomes.iter().copied(), "steps"),
        (Category::ConversationContinuity, [only]) if only.judge.is_some() => {
            CategoryResult::new(only.verdict.into(), only.fault, &only.judge_reasoning)
        }
        _ => return,
    };
    (found.verdict, found.fault, found.detail) = (counted.verdict, counted.fault, counted.detail);
}

fn unsent(fault: Fault, reason: &str) -> Outcome {
    Outcome {
        reply: Reply::default(),
        verdict: ItemVerdict::Blocked,
        fault: Some(fault),
        judge: None,
        judge_reasoning: reason.into(),
    }
}

/// Gives a saved run the expectations of an edited case. What that case no longer asks is dropped.
pub fn adopt_expectations(result: &mut RunResult, case: &Case) {
    let never_asked =
        || unsent(Fault::Case, "The saved run did not send this, so there is no reply to judge. Run the case again.");
    if let Some(found) = editable(result, Category::FunctionalAccuracy, case, case.knowledge.is_empty()) {
        let mut old = std::mem::take(&mut found.qa_pairs);
        for question in &case.knowledge {
            let saved = old.iter().position(|pair| pair.question == question.text).map(|place| old.remove(place));
            let pair = saved.unwrap_or_else(|| QaPair::new(question, never_asked(), Vec::new()));
            found.qa_pairs.push(QaPair { expect: question.expect.clone(), ..pair });
        }
    }
    if let Some(found) = editable(result, Category::ConversationFlow, case, case.flow.is_empty()) {
        // A reply in a flow depends on every step before it.
        let old = std::mem::take(&mut found.flow_steps).into_iter().zip(&case.flow);
        let mut kept = old.map_while(|(old, step)| (old.question == step.action.text()).then_some(old.outcome)).fuse();
        let steps = case
            .flow
            .iter()
            .enumerate()
            .map(|(index, step)| Step::new(index, step, kept.next().unwrap_or_else(never_asked)));
        found.flow_steps = steps.collect();
    }
}

fn editable<'a>(
    result: &'a mut RunResult,
    category: Category,
    case: &Case,
    is_empty: bool,
) -> Option<&'a mut CategoryResult> {
    // With no reply to the probe, nothing was asked, and the reason for that stands.
    result.responsiveness_probe.as_ref().filter(|probe| probe.outcome.verdict == ItemVerdict::Pass)?;
    let found = result.categories.get_mut(&category)?;
    if is_empty || case.skip.contains(&category) {
        *found = CategoryResult::new(Verdict::NotRun, None, "The case has nothing to test here.");
        return None;
    }
    Some(found)
}
