//! `functional_accuracy`: the case's questions.

use super::talk::{Chat, Talk};
use super::transcript::{Purpose, Transcript, tally};
use super::{continuity, not_run};
use crate::case::{Case, Category, Question};
use crate::judge::rules;
use crate::result::{CategoryResult, ItemVerdict, QaPair, Stop, Turn};
use std::collections::HashMap;

pub fn passes(question: &Question, turn: &Turn) -> bool {
    turn.is_answered() && rules::answer(&question.text, &question.expect, &turn.reply).verdict == ItemVerdict::Pass
}

/// Takes questions from the plan for as long as `goes_on`.
pub async fn ask<C: Chat>(talk: &mut Talk<'_, C>, goes_on: fn(&Talk<C>) -> bool) -> Result<(), Stop> {
    while talk.wants(Category::FunctionalAccuracy)
        && goes_on(talk)
        && let Some(asking) = talk.plan.take()
    {
        let (round, question) =
            (asking / talk.case.knowledge.len(), &talk.case.knowledge[asking % talk.case.knowledge.len()]);
        if let Err(stop) = talk.ask_in_round(round, Purpose::Knowledge(asking), &question.text).await {
            if talk.transcript.turn(Purpose::Knowledge(asking)).is_none() {
                talk.plan.give_back(asking);
            }
            return Err(stop);
        }
        let turn = talk.completed(|turn| passes(question, turn)).await;
        if passes(question, &turn) {
            continuity::follow_up_once(talk, &question.text, &turn).await?;
        }
    }
    Ok(())
}

pub fn assess(case: &Case, transcript: &Transcript, repeat: usize) -> CategoryResult {
    if case.knowledge.is_empty() {
        return not_run("There are no `knowledge` questions.");
    }
    let turns: HashMap<_, _> = transcript.entries().map(|(purpose, _, turn)| (purpose, turn)).collect();
    let pair = |(index, question): (usize, &Question)| {
        let attempt = |round| {
            let turn = turns.get(&Purpose::Knowledge(round * case.knowledge.len() + index));
            transcript.answer(turn.copied(), &question.text, &question.expect)
        };
        QaPair::new(question, attempt(0), (1..repeat).map(attempt).collect())
    };
    let qa_pairs: Vec<_> = case.knowledge.iter().enumerate().map(pair).collect();
    let counted = count(&qa_pairs);
    CategoryResult { qa_pairs, ..counted }
}

pub fn count(pairs: &[QaPair]) -> CategoryResult {
    let mut counted = tally(pairs.iter().map(|pair| &pair.outcome), "questions");
    if let unstable @ 1.. = pairs.iter().filter(|pair| pair.is_unstable()).count() {
        counted.detail += &format!(" Unstable: {unstable}.");
    }
    counted
}
