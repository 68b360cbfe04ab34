//! Gives a saved run the expectations of an edited case.

use super::review::unsent;
use crate::case::{Case, Category};
use crate::result::{CategoryResult, Fault, QaPair, RunResult, Step, Verdict};

/// What the case no longer asks is dropped.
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
    result.categories.get(&Category::UiAvailability).filter(|found| found.verdict == Verdict::Passed)?;
    let found = result.categories.get_mut(&category)?;
    if is_empty || case.skip.contains(&category) {
        *found = CategoryResult::new(Verdict::NotRun, None, "The case has nothing to test here.");
        return None;
    }
    Some(found)
}
