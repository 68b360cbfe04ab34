//! The rules judge: decides by words alone whether a reply is what was expected.

mod claims;
mod continuity;
mod expected;
mod fallback;
mod measures;
mod passage;
mod sequence;
mod sighting;
mod terms;
mod token;
mod values;

pub use continuity::{is_declined, memory, names_topic};
use fallback::raw_error;
pub use fallback::{fail_raw_error, gracefulness};
pub use sighting::{Sighting, sight};
pub use terms::Presence;
#[cfg(feature = "local-judge")]
pub use {
    claims::{is_statement, split_sentences},
    expected::Support,
    passage::{shared_words, without_markdown},
    terms::opens_with_yes,
};

use super::{Judgement, Kind, Matter};
use crate::case::{Expectation, Term};
use crate::result::{ItemVerdict, Reply};
use expected::Comparison;
use measures::Measures;
use passage::Passage;
use std::cell::OnceCell;

/// What words show about a reply, and how much that leaves to another judge.
#[cfg_attr(not(feature = "local-judge"), expect(dead_code, reason = "only the local judge reopens a finding"))]
pub struct Finding {
    pub judgement: Judgement,
    /// No other judge could change it.
    pub is_final: bool,
    /// The best that another judge may say, and why.
    pub ceiling: Option<Judgement>,
    by_terms: Option<Judgement>,
    /// One for each alternative of `expected_answer`.
    by_meaning: Vec<Comparison>,
}

/// A reply beside the question that it answers.
struct Exchange<'a> {
    message: &'a str,
    question: Passage,
    answer: Passage,
    reply: &'a Reply,
    /// Read once, and only for an expectation that has a value.
    values: OnceCell<measures::Values>,
    /// The question or the expectation is itself about what is not so.
    expects_denial: bool,
}

impl<'a> Exchange<'a> {
    fn new(message: &'a str, expect: &Expectation, reply: &'a Reply) -> Self {
        let question = Passage::new(message);
        let mut expected = expect.must_contain.iter().chain(&expect.expected_answer).flat_map(Term::alternatives);
        let expects_denial = !expect.must_contain.is_empty()
            && (question.asks_for_exceptions() || expected.any(|text| Passage::new(text).has_denial()));
        Self { message, question, answer: Passage::new(&reply.text), reply, values: OnceCell::new(), expects_denial }
    }
}

/// Whether the reply states every required term.
pub fn has_required_terms(question: &str, expect: &Expectation, reply: &Reply) -> bool {
    let exchange = Exchange::new(question, expect, reply);
    expect.must_contain.iter().all(|term| terms::presence(term, &exchange) == Presence::Stated)
}

pub fn answer(question: &str, expect: &Expectation, reply: &Reply) -> Judgement {
    examine_answer(question, expect, reply).judgement
}

pub fn examine(&Matter { message, reply, kind }: &Matter) -> Finding {
    match kind {
        Kind::Answer(expect) => examine_answer(message, expect, reply),
        Kind::Fallback => {
            let judgement = gracefulness(reply);
            Finding { is_final: judgement.verdict == ItemVerdict::Fail, ..Finding::new(judgement) }
        }
        Kind::Memory { question, answer, greeting } => Finding {
            is_final: raw_error(&reply.text).is_some(),
            ..Finding::new(memory(question, answer, message, &reply.text, greeting))
        },
    }
}

fn examine_answer(question: &str, expect: &Expectation, reply: &Reply) -> Finding {
    let failure =
        |reason: String| Finding { is_final: true, ..Finding::new(Judgement::new(ItemVerdict::Fail, reason)) };
    let exchange = Exchange::new(question, expect, reply);
    if let Some(term) = expect.must_not_contain.iter().find(|term| terms::is_mentioned(term, &exchange)) {
        return failure(format!("Contains the forbidden term {term}."));
    }
    let found: Vec<_> = expect.must_contain.iter().map(|term| (term, terms::presence(term, &exchange))).collect();
    let by_terms = (!found.is_empty()).then(|| required_terms(&found, &expect.must_contain, &exchange));
    let alternatives = expect.expected_answer.iter().flat_map(Term::alternatives);
    let by_meaning = expected::compare(alternatives, &exchange);
    let judgement = combine(by_terms.as_ref(), &by_meaning);
    if judgement.as_ref().is_none_or(|judgement| judgement.verdict != ItemVerdict::Pass)
        && let Some(raw) = fail_raw_error(&reply.text)
    {
        return failure(raw.reason);
    }
    let judgement = match judgement {
        Some(judgement) => judgement,
        None if reply.text.trim().is_empty() => return failure("The reply has no text.".into()),
        None => Judgement::new(ItemVerdict::Pass, "Contains no forbidden term."),
    };
    let lacks_term = found.iter().any(|(_, presence)| *presence == Presence::Absent);
    let has_other_value = !by_meaning.is_empty() && by_meaning.iter().all(Comparison::has_other_value);
    let ceiling = match has_other_value {
        true => Some(Judgement::new(ItemVerdict::Fail, "Gives another value than the expected answer.")),
        false => by_terms.clone().filter(|_| lacks_term),
    };
    Finding { judgement, is_final: false, ceiling, by_terms, by_meaning }
}

fn combine(by_terms: Option<&Judgement>, by_meaning: &[Comparison]) -> Option<Judgement> {
    let best = by_meaning.iter().map(|comparison| (comparison.judgement(), comparison.contradicts()));
    match (by_terms, best.max_by_key(|(judgement, contradicts)| (judgement.verdict, !contradicts))) {
        (Some(terms), Some((meaning, contradicts))) => {
            // With every term stated, a wording that we cannot follow is a doubt, not a wrong answer.
            let least = if terms.verdict == ItemVerdict::Fail || contradicts {
                ItemVerdict::Fail
            } else {
                ItemVerdict::Partial
            };
            Some(Judgement::new(
                terms.verdict.min(meaning.verdict).max(least),
                format!("{} {}", terms.reason, meaning.reason),
            ))
        }
        (terms, meaning) => terms.cloned().or(meaning.map(|(judgement, _)| judgement)),
    }
}

impl Finding {
    fn new(judgement: Judgement) -> Self {
        Self { judgement, is_final: false, ceiling: None, by_terms: None, by_meaning: Vec::new() }
    }
}

#[cfg(feature = "local-judge")]
impl Finding {
    /// The claims that words leave open and that could change the verdict: their alternative, their place in it, and their text.
    pub fn doubts(&self) -> Vec<(usize, usize, &str)> {
        let is_lost = self.by_terms.as_ref().is_some_and(|terms| terms.verdict == ItemVerdict::Fail);
        let is_won = self.by_meaning.iter().any(|comparison| {
            comparison.judgement().verdict == ItemVerdict::Pass && comparison.doubts().next().is_none()
        });
        let alternatives = self.by_meaning.iter().enumerate().filter(|_| !is_lost && !is_won);
        alternatives
            .flat_map(|(index, comparison)| comparison.doubts().map(move |(claim, text)| (index, claim, text)))
            .collect()
    }

    pub fn settle(&mut self, alternative: usize, claim: usize, support: Support) {
        self.by_meaning[alternative].settle(claim, support);
    }

    pub fn reconsidered(self) -> Judgement {
        combine(self.by_terms.as_ref(), &self.by_meaning).unwrap_or(self.judgement)
    }
}

fn required_terms(found: &[(&Term, Presence)], required: &[Term], exchange: &Exchange) -> Judgement {
    let list = |wanted: Presence| {
        let terms: Vec<_> =
            found.iter().filter(|(_, presence)| *presence == wanted).map(|(term, _)| term.to_string()).collect();
        (!terms.is_empty()).then(|| terms.join(", "))
    };
    if let Some(denied) = list(Presence::Denied) {
        return Judgement::new(ItemVerdict::Fail, format!("Denies {denied}."));
    }
    let mut stated = found.iter().filter(|(_, presence)| *presence == Presence::Stated);
    if let Some(reason) = stated.find_map(|(term, _)| misused(term, required, exchange)) {
        return Judgement::new(ItemVerdict::Fail, reason);
    }
    let shortfalls = [
        list(Presence::Absent).map(|terms| format!("Missing {terms}.")),
        list(Presence::Echoed).map(|terms| format!("Only repeats {terms} from the question.")),
    ];
    let shortfall = shortfalls.into_iter().flatten().collect::<Vec<_>>().join(" ");
    let mut absent = found.iter().filter(|(_, presence)| *presence == Presence::Absent);
    match list(Presence::Stated) {
        Some(stated) if shortfall.is_empty() => Judgement::new(ItemVerdict::Pass, format!("States {stated}.")),
        Some(stated) => match absent.find(|(term, _)| terms::has_rival(term, required, exchange)) {
            Some((term, _)) => Judgement::new(ItemVerdict::Fail, format!("Gives another value in place of {term}.")),
            None => Judgement::new(ItemVerdict::Partial, format!("States {stated}. {shortfall}")),
        },
        None => Judgement::new(ItemVerdict::Fail, shortfall),
    }
}

/// Why a term's value, which the reply has, is not its answer to the question.
fn misused(term: &Term, required: &[Term], exchange: &Exchange) -> Option<String> {
    let [text] = term.alternatives() else { return None };
    let others = required.iter().filter(|other| *other != term).flat_map(Term::alternatives);
    let measures = Measures::new(text, &Passage::new(text), exchange).without(others);
    measures.conflict().map(|conflict| format!("{term}: {}", conflict.reason()))
}

#[cfg(test)]
mod tests;
