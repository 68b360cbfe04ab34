//! `functional_accuracy`: the case's questions.

use super::check::{Check, Phase, Script};
use super::conversation::Conversation;
use super::transcript::{Purpose, Transcript};
use super::{continuity, tally};
use crate::assertion::{JudgeInput, must_refuse, valid_json};
use crate::case::{Case, Question};
use crate::result::{CheckResult, Item, Stop, Turn};
use crate::verdict::{Fault, ItemVerdict, Verdict};
use std::collections::HashMap;

pub static CHECK: Check = Check {
    id: "functional_accuracy",
    title: "Functional accuracy",
    short_title: "Accuracy",
    tags: &["functional", "accuracy"],
    is_off: |case| (case.knowledge.is_empty() && case.audit.is_none()).then_some("There are no `knowledge` questions."),
    phase: Phase::Questions,
    script: Script::Custom { converse: |conversation| Box::pin(ask_first(conversation)), collect },
    tally: |items| tally::count(items, "questions"),
};

const NOTHING_TO_ASK: &str = "The audit found nothing on the site to ask about, so the bot's answers are untested. Give it pages or files with --sources, or questions with --questions.";

pub fn question_in(case: &Case, slot: usize) -> &Question {
    &case.knowledge[slot % case.knowledge.len()]
}

/// A first look by the rules, for the choices that cannot wait for the judge.
pub fn looks_right(question: &Question, turn: &Turn) -> bool {
    let verdict = || JudgeInput::new(&question.text, &question.expect, &turn.reply).assess().judgement.verdict;
    turn.is_answered() && verdict() == ItemVerdict::Pass
}

/// With helpers to take the rest, it asks only until it has had an answer to follow up.
async fn ask_first(conversation: &mut Conversation<'_>) -> Result<(), Stop> {
    while (!conversation.has_helpers || continuity::is_due(conversation)) && ask_next(conversation).await? {}
    Ok(())
}

pub async fn ask_all(conversation: &mut Conversation<'_>) -> Result<(), Stop> {
    while ask_next(conversation).await? {}
    Ok(())
}

/// False if no question is left.
async fn ask_next(conversation: &mut Conversation<'_>) -> Result<bool, Stop> {
    let (case, plan) = (conversation.case, &conversation.context.plan);
    let Some(slot) = plan.take_slot() else { return Ok(false) };
    let (round, question) = (slot / case.knowledge.len(), question_in(case, slot));
    if let Err(stop) = conversation.ask_in_round(round, Purpose::Question(slot), &question.text).await {
        if conversation.transcript.find(Purpose::Question(slot)).is_none() {
            plan.return_slot(slot);
        }
        return Err(stop);
    }
    let turn = conversation.completed_turn(|turn| looks_right(question, turn)).await;
    // A refusal or a piece of data leaves nothing to follow up.
    let is_answer = !question.expect.has(&must_refuse::KIND) && !question.expect.has(&valid_json::KIND);
    if continuity::is_due(conversation) && is_answer && looks_right(question, &turn) {
        continuity::follow_up(conversation, &question.text, &turn).await?;
    }
    Ok(true)
}

fn collect(case: &Case, transcript: &Transcript) -> CheckResult {
    if case.knowledge.is_empty() {
        return CheckResult::new(Verdict::Partial, Some(Fault::Case), NOTHING_TO_ASK);
    }
    let by_slot = transcript.messages.iter().filter_map(|sent| match sent.purpose {
        Purpose::Question(slot) => Some((slot, sent)),
        _ => None,
    });
    let by_slot: HashMap<_, _> = by_slot.collect();
    let found = CheckResult::of_items(case.knowledge.iter().enumerate().map(|(index, question)| {
        let sent = |round: usize| by_slot.get(&(round * case.knowledge.len() + index));
        let attempt = |round| transcript.attempt(sent(round).map(|sent| &sent.turn));
        let mut item = Item::question(question, attempt(0)).with_repeats((1..transcript.rounds).map(attempt));
        item.resumed_from = (0..transcript.rounds).find_map(|round| sent(round)?.resumed_from.clone());
        item
    }));
    CheckResult { required_pass_rate: case.pass_rate, ..found }
}
