//! `conversation_flow`: the case's steps, in order, in one new conversation.

use super::check::{Check, Phase, Script};
use super::conversation::Conversation;
use super::tally::{self, Summary};
use super::transcript::{Purpose, Transcript};
use crate::assertion::{JudgeInput, must_contain};
use crate::case::{Case, FlowStep};
use crate::reply::Reply;
use crate::result::{Attempt, CheckResult, Item, Stop, Turn, TurnOutcome, Wait};
use crate::verdict::{Fault, ItemVerdict};

pub static CHECK: Check = Check {
    id: "conversation_flow",
    title: "Conversation flow",
    short_title: "Flow",
    tags: &["flow"],
    is_off: |case| case.flow.is_empty().then_some("There is no `conversation_flow`."),
    phase: Phase::OwnConversation,
    script: Script::Custom { converse: |conversation| Box::pin(play(conversation)), collect },
    tally,
};

fn can_go_on(step: &FlowStep, turn: &Turn) -> bool {
    turn.is_answered() && must_contain::all_stated(&JudgeInput::new(step.action.text(), &step.expect, &turn.reply))
}

async fn play(conversation: &mut Conversation<'_>) -> Result<(), Stop> {
    conversation.open().await?;
    for step in &conversation.case.flow {
        conversation.send(Purpose::Step, &step.action, Wait::Reply).await?;
        if !can_go_on(step, &conversation.completed_turn(|turn| can_go_on(step, turn)).await) {
            break;
        }
    }
    Ok(())
}

fn collect(case: &Case, transcript: &Transcript) -> CheckResult {
    let (mut turns, mut stopped_at) = (transcript.all(Purpose::Step).map(|sent| &sent.turn), None);
    CheckResult::of_items(case.flow.iter().enumerate().map(|(index, step)| {
        let turn = turns.next();
        let attempt = match (stopped_at, turn.map(|turn| &turn.outcome)) {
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
            stopped_at = Some(&step.name);
        }
        Item::step(index, step, attempt)
    }))
}

/// A judge may pass the step at which the rules stopped the flow. The flow does not pass on its first steps alone.
fn tally(steps: &mut [Item]) -> Option<Summary> {
    let passed = steps.iter().take_while(|step| step.verdict() == ItemVerdict::Pass).count();
    if steps.get(passed).is_some_and(|step| step.verdict() == ItemVerdict::NotRun) {
        let reason = "Not sent: the flow was stopped at a step that this judgement passes. Run it again.";
        for attempt in steps[passed..].iter_mut().flat_map(Item::attempts_mut) {
            *attempt = Attempt::blocked(Reply::default(), Fault::Judge, reason);
        }
    }
    tally::count(steps, "steps")
}
