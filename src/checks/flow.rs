//! `conversation_flow`: the case's flows, each in a new conversation.

use super::check::{Check, Phase, Script};
use super::conversation::Conversation;
use super::tally::{self, Summary};
use super::transcript::{Purpose, Transcript};
use crate::assertion::{JudgeInput, must_contain, must_match, pattern};
use crate::case::{Case, Flow, FlowStep};
use crate::reply::{HandOver, Reply};
use crate::result::{Attempt, CheckResult, Item, Stop, Turn, TurnOutcome};
use crate::verdict::{Fault, ItemVerdict};
use std::collections::HashMap;

pub static CHECK: Check = Check {
    id: "conversation_flow",
    title: "Conversation flow",
    short_title: "Flow",
    tags: &["flow", "flows"],
    is_off: |case| case.flows.is_empty().then_some("There is no `conversation_flow`."),
    phase: Phase::OwnConversation,
    script: Script::Custom { converse: |conversation| Box::pin(play_all(conversation)), collect },
    tally,
};

/// In characters. A value is typed into the chat, so a reply must not make it as long as it likes.
const LONGEST_CAPTURE: usize = 500;

/// None if a pattern does not match. A value is its pattern's first group, or else all that it matches.
fn captured(step: &FlowStep, reply: &Reply) -> Option<Vec<(String, String)>> {
    let value = |(name, written): (&String, &String)| {
        let found = pattern::compile(written).ok()?.captures(&reply.text)?;
        Some((
            name.clone(),
            found.iter().flatten().nth(1).or(found.get(0))?.as_str().chars().take(LONGEST_CAPTURE).collect(),
        ))
    };
    step.capture.iter().map(value).collect()
}

fn can_go_on(step: &FlowStep, turn: &Turn) -> bool {
    turn.is_answered()
        && must_contain::all_stated(&JudgeInput::new(step.action.text(), &step.expect, &turn.reply))
        && captured(step, &turn.reply).is_some()
}

/// A step fails if it cannot capture its values.
pub fn with_capture_patterns(step: &FlowStep) -> FlowStep {
    let patterns = step.capture.values().map(|pattern| pattern.as_str().into());
    FlowStep { expect: step.expect.clone().and(&must_match::KIND, patterns), ..step.clone() }
}

async fn play_all(conversation: &mut Conversation<'_>) -> Result<(), Stop> {
    for (number, flow) in conversation.case.flows.iter().enumerate() {
        conversation.open().await?;
        let mut values = HashMap::<String, String>::new();
        for step in &flow.steps {
            let mut step = with_capture_patterns(step);
            step.fill(&|name| values.get(name).cloned());
            conversation.play(Purpose::Step(number), &step).await?;
            let turn = conversation.completed_turn(|turn| can_go_on(&step, turn)).await;
            if !can_go_on(&step, &turn) {
                break;
            }
            values.extend(captured(&step, &turn.reply).unwrap_or_default());
            if turn.reply.hand_over != HandOver::No && conversation.was_hand_over_expected() {
                conversation.open().await?;
            }
        }
    }
    Ok(())
}

fn collect(case: &Case, transcript: &Transcript) -> CheckResult {
    CheckResult::of_items(case.flows.iter().enumerate().flat_map(|(number, flow)| items(number, flow, transcript)))
}

fn items(number: usize, flow: &Flow, transcript: &Transcript) -> Vec<Item> {
    let (mut messages, mut stopped_at) = (transcript.all(Purpose::Step(number)), None);
    let item = |(index, written): (usize, &FlowStep)| {
        let sent = messages.next();
        let (turn, step) = (sent.map(|sent| &sent.turn), sent.and_then(|sent| sent.step.as_deref()).unwrap_or(written));
        let attempt = match (&stopped_at, turn.map(|turn| &turn.outcome)) {
            (Some(name), _) => Attempt::without_judge(
                Reply::default(),
                ItemVerdict::NotRun,
                format!("The flow stopped at \"{name}\"."),
            ),
            (None, Some(TurnOutcome::Refused(refusal))) if refusal.fault == Fault::Bot => {
                Attempt::without_judge(Reply::default(), ItemVerdict::Fail, &refusal.reason)
            }
            (None, _) => transcript.attempt(turn),
        };
        if turn.is_some_and(|turn| !can_go_on(step, turn)) {
            stopped_at = Some(step.name.clone());
        }
        Item::step(&flow.name, &flow.policy, index, step, attempt)
    };
    flow.steps.iter().enumerate().map(item).collect()
}

/// A judge may pass the step at which the rules stopped a flow. The flow does not pass on its first steps alone.
fn tally(all: &mut [Item]) -> Option<Summary> {
    for steps in all.chunk_by_mut(Item::is_in_unit_of) {
        let passed = steps.iter().take_while(|step| step.verdict() == ItemVerdict::Pass).count();
        if steps.get(passed).is_some_and(|step| step.verdict() == ItemVerdict::NotRun) {
            let reason = "Not sent: the flow was stopped at a step that this judgement passes. Run it again.";
            for attempt in steps[passed..].iter_mut().flat_map(Item::attempts_mut) {
                *attempt = Attempt::blocked(Reply::default(), Fault::Judge, reason);
            }
        }
    }
    tally::count(all, "steps")
}
