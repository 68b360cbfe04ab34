//! Gives a saved run the expectations of an edited case.

use super::transcript::NO_DEFECT;
use super::{Check, accuracy, availability, flow, goals};
use crate::assertion::Expectation;
use crate::case::{Case, Flow, FlowStep, Policy, has_variable};
use crate::reply::Reply;
use crate::result::{Attempt, CheckResult, Item, RuleResult, RunResult};
use crate::verdict::{Fault, ItemVerdict, Verdict};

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
            let wanted = question.template.as_deref().unwrap_or(&question.text);
            match saved.iter().position(|item| item.as_written() == wanted).map(|at| saved.remove(at)) {
                Some(same) => with_expectation(same, &question.expect, &question.policy),
                None => Item::question(question, never_sent()),
            }
        });
        let mut items: Vec<_> = items.collect();
        // An audit's own questions stand in no case.
        items.extend(saved.into_iter().filter(|item| case.audit.is_some() && item.expect.is_empty()));
        items
    });
    result.checks.get_mut(accuracy::CHECK.id).into_iter().for_each(|found| found.required_pass_rate = case.pass_rate);
    replace_items(result, &flow::CHECK, case, |saved| case.flows.iter().flat_map(|flow| steps(flow, &saved)).collect());
    replace_items(result, &goals::CHECK, case, |saved| {
        let of_goal = |item: Item| {
            let goal = case.goals.iter().find(|goal| Some(&*goal.name) == item.flow())?;
            let expect = if item.expect.is_empty() { Expectation::default() } else { goal.expect.clone() };
            Some(with_expectation(item, &expect, &goal.policy))
        };
        saved.into_iter().filter_map(of_goal).collect()
    });
}

fn steps(flow: &Flow, saved: &[Item]) -> Vec<Item> {
    let steps: Vec<_> = flow.steps.iter().map(flow::with_capture_patterns).collect();
    // A reply in a flow depends on every step before it.
    let pairs = saved.iter().filter(|item| item.flow() == Some(&flow.name)).zip(&steps);
    let is_same =
        |item: &Item, step: &FlowStep| item.as_written() == step.template.as_deref().unwrap_or(step.action.text());
    let mut kept = pairs.map_while(|(item, step)| is_same(item, step).then(|| item.clone())).fuse();
    let item = |(index, step): (usize, &FlowStep)| {
        let unsent = Item::step(&flow.name, &flow.policy, index, step, never_sent());
        let Some(mut same) = kept.next() else { return unsent };
        same.kind = unsent.kind;
        with_expectation(same, &step.expect, &flow.policy)
    };
    steps.iter().enumerate().map(item).collect()
}

/// The values that were captured or generated in the saved run are not kept, so assertions that use them stay as they were.
fn with_expectation(mut item: Item, expect: &Expectation, policy: &Policy) -> Item {
    let own: Vec<_> = item.expect.texts_mut().map(|(_, text)| text.clone()).collect();
    if !expect.clone().texts_mut().any(|(_, text)| has_variable(text) && !own.contains(text)) {
        // No judge will look at a reply that has no assertion left.
        let is_freed =
            |attempt: &&mut Attempt| attempt.judge.is_some() && expect.is_empty() && !attempt.assertions.is_empty();
        for attempt in item.attempts_mut().iter_mut().filter(is_freed) {
            *attempt = Attempt {
                judge: attempt.judge.take(),
                ..Attempt::without_judge(attempt.reply.clone(), ItemVerdict::Pass, NO_DEFECT)
            };
        }
        item.expect = expect.clone();
    }
    item.policy = policy.clone();
    item
}

/// Puts an item of a later run into a baseline, in the place of its counterpart or else after the others of its check.
pub fn take_over(baseline: &mut RunResult, check: &str, item: &Item, place: Option<usize>) {
    let mut item = item.clone();
    // The pictures lie beside the later run's result.
    item.attempts_mut().iter_mut().for_each(|attempt| attempt.reply.screenshot = None);
    let items = &mut baseline.checks.entry(check.into()).or_insert(CheckResult::of_items([])).items;
    match place {
        Some(place) => items[place] = item,
        None => items.push(item),
    }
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
