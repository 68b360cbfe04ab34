//! `functional_accuracy`: the case's questions.

use super::talk::{Chat, Talk};
use super::transcript::{Purpose, Transcript, tally};
use super::{continuity, not_run};
use crate::case::{Case, Category};
use crate::judge::rules;
use crate::result::{CategoryResult, ItemVerdict, QaPair, Stop, Turn};

pub async fn ask(talk: &mut Talk<'_, impl Chat>) -> Result<(), Stop> {
    if !talk.wants(Category::FunctionalAccuracy) {
        return Ok(());
    }
    for (index, question) in talk.case.knowledge.iter().enumerate() {
        let passes = |turn: &Turn| {
            turn.is_finished()
                && rules::answer(&question.text, &question.expect, &turn.reply).verdict == ItemVerdict::Pass
        };
        talk.ask(Purpose::Knowledge(index), &question.text).await?;
        let turn = talk.completed(passes).await;
        if passes(&turn) {
            continuity::follow_up_once(talk, &question.text, &turn).await?;
        }
    }
    Ok(())
}

pub fn assess(case: &Case, transcript: &Transcript) -> CategoryResult {
    if case.knowledge.is_empty() {
        return not_run("There are no `knowledge` questions.");
    }
    let mut turns =
        transcript.entries().filter(|(purpose, ..)| matches!(purpose, Purpose::Knowledge(_))).map(|(.., turn)| turn);
    let pairs = case.knowledge.iter().map(|question| QaPair {
        question: question.text.clone(),
        expect: question.expect.clone(),
        outcome: transcript.outcome(turns.next(), |reply| rules::answer(&question.text, &question.expect, reply)),
    });
    let qa_pairs: Vec<_> = pairs.collect();
    let tally = tally(qa_pairs.iter().map(|pair| &pair.outcome), "questions");
    CategoryResult { qa_pairs, ..tally }
}
