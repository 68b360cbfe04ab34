//! Gives a saved run the expectations of an edited case.

use super::{Check, accuracy, availability, flow};
use crate::case::Case;
use crate::reply::Reply;
use crate::result::{Attempt, CheckResult, Item, RuleResult, RunResult};
use crate::verdict::{Fault, Verdict};

/// What the case no longer asks is dropped.
pub fn adopt_expectations(result: &mut RunResult, case: &Case) {
    result.findings.retain(|finding| !case.skip.contains(&&*finding.rule));
    for rule in result.rules.iter_mut().filter(|rule| case.skip.contains(&&*rule.rule)) {
        *rule = RuleResult::off(&rule.rule);
    }
    // With no reply to the greeting, nothing was asked, and the reason for that stands.
    if result.checks.get(availability::CHECK.id).is_none_or(|found| found.verdict != Verdict::Passed) {
        return;
    }
    replace_items(result, &accuracy::CHECK, case, |mut saved| {
        let items = case.knowledge.iter().map(|question| {
            let same = saved.iter().position(|item| item.message == question.text).map(|at| saved.remove(at));
            let mut item = same.unwrap_or_else(|| Item::question(question, never_sent()));
            item.expect = question.expect.clone();
            item
        });
        let mut items: Vec<_> = items.collect();
        // An audit's own questions stand in no case.
        items.extend(saved.into_iter().filter(|item| case.audit.is_some() && item.expect.is_empty()));
        items
    });
    replace_items(result, &flow::CHECK, case, |saved| {
        // A reply in a flow depends on every step before it.
        let pairs = saved.iter().zip(&case.flow);
        let mut kept =
            pairs.map_while(|(item, step)| (item.message == step.action.text()).then(|| item.worst().clone())).fuse();
        let step = |(index, step)| Item::step(index, step, kept.next().unwrap_or_else(never_sent));
        case.flow.iter().enumerate().map(step).collect()
    });
}

fn replace_items(result: &mut RunResult, check: &Check, case: &Case, replace: impl FnOnce(Vec<Item>) -> Vec<Item>) {
    match result.checks.get_mut(check.id) {
        Some(found) if check.runs_in(case) => found.items = replace(std::mem::take(&mut found.items)),
        Some(found) => *found = CheckResult::not_run("The case has nothing to test here."),
        None => {}
    }
}

fn never_sent() -> Attempt {
    let reason = "The saved run did not send this, so there is no reply to judge. Run the case again.";
    Attempt::blocked(Reply::default(), Fault::Case, reason)
}
