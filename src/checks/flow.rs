//! `conversation_flow`: the case's steps, in order, in one new conversation.

use super::not_run;
use super::talk::{Chat, Talk};
use super::transcript::{Purpose, Transcript, outcome, tally};
use crate::case::{Case, Category, FlowStep};
use crate::judge::rules;
use crate::result::{CategoryResult, Fault, ItemVerdict, Reply, Step, Stop, Turn};

fn can_go_on(step: &FlowStep, turn: &Turn) -> bool {
    turn.is_answered() && rules::has_required_terms(step.action.text(), &step.expect, &turn.reply)
}

pub async fn play(talk: &mut Talk<'_, impl Chat>) -> Result<(), Stop> {
    if talk.case.flow.is_empty() || !talk.wants(Category::ConversationFlow) {
        return Ok(());
    }
    talk.open().await?;
    for step in &talk.case.flow {
        talk.say(Purpose::Flow, &step.action).await?;
        if !can_go_on(step, &talk.completed(|turn| can_go_on(step, turn)).await) {
            break;
        }
    }
    Ok(())
}

pub fn assess(case: &Case, transcript: &Transcript) -> CategoryResult {
    if case.flow.is_empty() {
        return not_run("There is no `conversation_flow`.");
    }
    let mut turns = transcript.entries().filter(|(purpose, ..)| *purpose == Purpose::Flow).map(|(.., turn)| turn);
    let mut stopped_at = None;
    let mut flow_steps = Vec::new();
    for (index, step) in case.flow.iter().enumerate() {
        let turn = turns.next();
        let refusal = turn
            .filter(|turn| turn.is_refused())
            .and_then(|turn| turn.blocker())
            .filter(|blocker| blocker.fault == Fault::Bot);
        let outcome = match (stopped_at, refusal) {
            (Some(name), _) => {
                outcome(Reply::default(), ItemVerdict::NotRun, format!("The flow stopped at \"{name}\"."))
            }
            (None, Some(refusal)) => outcome(Reply::default(), ItemVerdict::Fail, &refusal.reason),
            (None, None) => transcript.answer(turn, step.action.text(), &step.expect),
        };
        if turn.is_some_and(|turn| !can_go_on(step, turn)) {
            stopped_at = Some(&step.name);
        }
        flow_steps.push(Step::new(index, step, outcome));
    }
    let tally = tally(flow_steps.iter().map(|step| &step.outcome), "steps");
    CategoryResult { flow_steps, ..tally }
}
