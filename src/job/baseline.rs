//! Finds the run that a result is compared with.

use super::RunContext;
use crate::changes::Comparer;
use crate::judge::Judge;
use crate::result::{Comparison, RunResult};
use crate::{checks, history};

/// The run of the same case, or else the only one, so that staging can be held against production.
pub fn counterpart<'a>(result: &RunResult, baseline: &'a [RunResult], is_in_suite: bool) -> Option<&'a RunResult> {
    let named = baseline.iter().filter(|earlier| earlier.chatbot_name == result.chatbot_name);
    let best = named.map(|earlier| (result.similarity(earlier), earlier)).max_by(|one, other| one.0.cmp(&other.0));
    let own = best.filter(|(similarity, _)| similarity.is_some() || !result.is_unnamed()).map(|(_, earlier)| earlier);
    own.or(baseline.first().filter(|_| baseline.len() == 1 && !(is_in_suite && result.is_unnamed())))
}

/// With `fails_on_change`, a reply that has changed fails the run.
pub async fn compare(
    result: &mut RunResult,
    baseline: &[RunResult],
    is_in_suite: bool,
    fails_on_change: bool,
    comparer: Comparer<'_>,
) {
    let (was_gate, mut comparison) = (result.comparison.as_ref().is_some_and(Comparison::fails), None);
    if let Some(earlier) = counterpart(result, baseline, is_in_suite) {
        let (changes, note) = comparer.changes(earlier, result).await;
        let changed = changes.into_iter().map(|(_, changed)| changed).collect();
        comparison = Some(Comparison { changed, fails_on_change, ..Comparison::new(result, earlier) });
        result.judge_notes.extend(note.filter(|note| !result.judge_notes.contains(note)));
    }
    result.comparison = comparison;
    if was_gate || fails_on_change {
        checks::tally_run(result);
    }
    if result.comparison.is_none() {
        result.warnings.push("The baseline has no run of this case, so nothing was compared.".into());
    }
}

/// The runs of the baseline whose case is gone from the suite.
pub fn removed_cases<'a>(results: &[RunResult], baseline: &'a [RunResult]) -> Vec<&'a RunResult> {
    if results.is_empty() || results.iter().any(|result| result.is_part() || result.was_interrupted()) {
        return Vec::new();
    }
    let partners: Vec<_> =
        results.iter().filter_map(|result| counterpart(result, baseline, results.len() > 1)).collect();
    let is_removed =
        |earlier: &&RunResult| earlier.has_case() && !partners.iter().any(|own| std::ptr::eq(*own, *earlier));
    baseline.iter().filter(is_removed).collect()
}

/// After an interrupt, words alone decide.
async fn compare_in_run(result: &mut RunResult, baseline: &[RunResult], is_in_suite: bool, context: &RunContext<'_>) {
    let (notify, is_gate) = (|text: &str| context.observer.note(text), context.options.fails_on_change);
    let comparer = Comparer { judge: &context.judge, redactor: context.redactor, notify: &notify };
    if context.cancel.run_until_cancelled(compare(result, baseline, is_in_suite, is_gate, comparer)).await.is_none() {
        compare(result, baseline, is_in_suite, is_gate, Comparer { judge: &Judge::Rules, ..comparer }).await;
    }
}

/// With no baseline given, the last run in a history is one.
pub async fn add_comparison(result: &mut RunResult, context: &RunContext<'_>) {
    if !result.has_case() || result.shard.is_some() {
        return;
    }
    if let Some(baseline) = &context.options.baseline {
        return compare_in_run(result, baseline, context.is_suite, context).await;
    }
    // A run that stopped before it sent anything has nothing to compare.
    if result.greeting().is_none() && !history::bot_has_answered(result) {
        return;
    }
    for history in context.histories {
        match context.cancel.run_until_cancelled(history.baseline(result)).await {
            Some(Ok(Some(earlier))) => return compare_in_run(result, &[earlier], false, context).await,
            Some(Err(why)) => context.observer.warning(&format!("No baseline could be read from {history}: {why}.")),
            _ => {}
        }
    }
    if context.options.fails_on_change {
        result.warnings.push(
            "There is no earlier run to compare with, so --fail-on-change had nothing to hold this one to.".into(),
        );
    }
}
