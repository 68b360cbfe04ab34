//! Evaluates all assertions on a reply, and combines what they say into one verdict.

use super::evaluation::Basis;
use super::{Arguments, AssertionKind, Evaluation, Expectation, Mark, expected_answer, must_contain};
use crate::matching::{self, Exchange, Term};
use crate::reply::Reply;
use crate::verdict::{Fault, ItemVerdict, Judgement};
use serde::{Deserialize, Serialize};

/// A reply to be judged.
#[derive(Clone, Copy)]
pub struct JudgeInput<'a> {
    pub message: &'a str,
    pub reply: &'a Reply,
    pub expect: &'a Expectation,
    /// What the message follows up, if it is a follow-up.
    pub earlier: Option<&'a EarlierTurn>,
    /// What the bot says with no context.
    pub greeting: &'a str,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct EarlierTurn {
    pub question: String,
    pub answer: String,
}

/// What the assertions make of a reply. A judge with a model may then revise its judgement.
pub struct Assessment {
    pub judgement: Judgement,
    /// No model could change it.
    pub is_final: bool,
    /// The best that a model may say, and why.
    pub ceiling: Option<Judgement>,
    pub(super) evaluations: Vec<(&'static AssertionKind, Evaluation)>,
}

/// One assertion's outcome, as a result stores it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AssertionResult {
    pub assertion: String,
    #[serde(flatten)]
    pub judgement: Judgement,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<Mark>,
}

impl<'a> JudgeInput<'a> {
    pub fn new(message: &'a str, expect: &'a Expectation, reply: &'a Reply) -> Self {
        Self { message, reply, expect, earlier: None, greeting: "" }
    }

    pub(super) fn exchange(&self) -> Exchange<'a> {
        let exchange = Exchange::new(self.message, self.reply);
        match self.expect.terms(&must_contain::KIND) {
            [] => exchange,
            required => {
                let expected = required.iter().chain(self.expect.terms(&expected_answer::KIND));
                exchange.expecting(expected.flat_map(Term::alternatives))
            }
        }
    }

    pub fn assess(&self) -> Assessment {
        let exchange = &self.exchange();
        let evaluations = self.expect.iter().map(|assertion| {
            (assertion.kind, (assertion.kind.evaluate)(&Arguments { terms: &assertion.terms, exchange, input: self }))
        });
        Assessment::new(evaluations.collect(), self.reply)
    }
}

impl Assessment {
    fn new(evaluations: Vec<(&'static AssertionKind, Evaluation)>, reply: &Reply) -> Self {
        let all = || evaluations.iter().map(|(_, evaluation)| evaluation);
        let by_content = of_content(all());
        let is_confirmed = all().any(|one| matches!(one.basis, Basis::Confirmed));
        let has_passed = by_content.as_ref().map_or(is_confirmed, |judgement| judgement.verdict == ItemVerdict::Pass);
        let is_empty = by_content.is_none() && !is_confirmed && reply.text.trim().is_empty();
        let failure = (all().find(|one| one.is_exact() && one.fails()).map(|one| one.judgement.clone()))
            .or_else(|| if has_passed { None } else { matching::fail_raw_error(&reply.text) })
            .or_else(|| is_empty.then(|| Judgement::new(ItemVerdict::Fail, "The reply has no text.")));
        let is_final = failure.is_some();
        let ceiling = all().rev().filter_map(Evaluation::ceiling).min_by_key(|ceiling| ceiling.verdict);
        let judgement = failure.or(by_content).unwrap_or_else(|| Judgement::new(ItemVerdict::Pass, reasons(all())));
        let mut assessment = Self { judgement, is_final, ceiling: ceiling.filter(|_| !is_final), evaluations };
        assessment.block_if_undecided();
        assessment
    }

    pub(super) fn block_if_undecided(&mut self) {
        if let Some((_, judgement)) = self.undecided().filter(|_| self.judgement.verdict > ItemVerdict::Blocked) {
            self.judgement = judgement.clone();
        }
    }

    fn undecided(&self) -> Option<(Fault, &Judgement)> {
        self.evaluations.iter().find_map(|(_, one)| match one.basis {
            Basis::Undecided(fault) => Some((fault, &one.judgement)),
            _ => None,
        })
    }

    /// Whose problem its verdict is, if that is no pass.
    pub fn fault(&self) -> Option<Fault> {
        match self.judgement.verdict {
            ItemVerdict::Pass | ItemVerdict::NotRun => None,
            ItemVerdict::Blocked => Some(self.undecided().map_or(Fault::Judge, |(fault, _)| fault)),
            ItemVerdict::Partial | ItemVerdict::Fail => Some(Fault::Bot),
        }
    }

    /// The outcome of each assertion, with the places of its terms in the reply.
    pub fn into_results(self, reply: &Reply) -> Vec<AssertionResult> {
        let result = |(kind, Evaluation { judgement, mut marks, .. }): (&AssertionKind, _)| {
            for mark in marks.iter_mut().filter(|mark| mark.status.is_in_reply() && mark.span.is_none()) {
                mark.span = matching::find_span(&mark.term, &reply.text);
            }
            AssertionResult { assertion: kind.key.into(), judgement, marks }
        };
        self.evaluations.into_iter().map(result).collect()
    }
}

/// The worst verdict of the assertions on what the reply says. None if there are only exact ones.
pub(super) fn of_content<'a>(all: impl Iterator<Item = &'a Evaluation> + Clone) -> Option<Judgement> {
    let content = all.filter(|one| !one.is_exact());
    // Where the required terms are there, a wording that we cannot follow is a doubt and not a wrong answer.
    let has_support = content.clone().any(|one| !one.fails());
    let verdict = |one: &Evaluation| {
        if has_support && one.only_lacks_words() { ItemVerdict::Partial } else { one.judgement.verdict }
    };
    Some(Judgement::new(content.clone().map(verdict).min()?, reasons(content)))
}

fn reasons<'a>(evaluations: impl Iterator<Item = &'a Evaluation>) -> String {
    evaluations.map(|one| one.judgement.reason.as_str()).collect::<Vec<_>>().join(" ")
}
