//! Puts a run's replies before a judge, and works the verdicts of the categories and the run out anew.

use super::accuracy;
use super::transcript::tally;
use crate::case::Category;
use crate::judge::{Judge, Kind, Matter, Rulings};
use crate::net::Notify;
use crate::result::{self, CategoryResult, Fault, ItemVerdict, Outcome, QaPair, Reply, RunResult};
use crate::secret::Redactor;
use tokio_util::sync::CancellationToken;

const JUDGED: [Category; 4] = [
    Category::FunctionalAccuracy,
    Category::FallbackHandling,
    Category::ConversationContinuity,
    Category::ConversationFlow,
];

/// Each round of `--repeat` is put before the judge by itself and afresh.
/// The result must not be redacted yet, and must be afterwards. False if it was interrupted, which blocks what needed a model.
pub async fn review(
    result: &mut RunResult,
    judge: &Judge<'_>,
    redactor: &Redactor,
    cancel: &CancellationToken,
    notify: Notify<'_>,
) -> bool {
    let rounds = result.items().map(|item| item.attempts().len()).max().unwrap_or_default().max(1);
    if rounds > 1 {
        judge.forget();
    }
    let (mut ruled, mut is_whole) = (Vec::new(), true);
    for round in 0..rounds {
        let matters = matters(result, round);
        let rulings = cancel.run_until_cancelled(judge.rule(&matters, redactor, notify)).await;
        is_whole &= rulings.is_some();
        ruled.push(rulings.unwrap_or_else(|| judge.rule_without_model(&matters)));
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
    is_whole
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

pub fn unsent(fault: Fault, reason: &str) -> Outcome {
    Outcome {
        reply: Reply::default(),
        verdict: ItemVerdict::Blocked,
        fault: Some(fault),
        judge: None,
        judge_reasoning: reason.into(),
    }
}
