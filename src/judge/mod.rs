//! The rules judge: decides by words alone whether a reply is what was expected.

mod continuity;
mod expected;
mod fallback;
mod passage;
mod terms;
mod token;
mod values;

pub use continuity::{is_declined, memory};
pub use fallback::{gracefulness, raw_error};

use crate::case::{Expectation, Term};
use crate::result::{ItemVerdict, Reply};
use passage::Passage;
use terms::Presence;

pub const NAME: &str = "rules";

#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    pub verdict: ItemVerdict,
    pub reason: String,
}

impl Judgement {
    pub fn new(verdict: ItemVerdict, reason: impl Into<String>) -> Self {
        Self { verdict, reason: reason.into() }
    }
}

/// A reply beside the question that it answers.
struct Exchange<'a> {
    question: Passage,
    answer: Passage,
    reply: &'a Reply,
    /// The question or the expectation is itself about what is not so.
    expects_denial: bool,
}

impl<'a> Exchange<'a> {
    fn new(question: &str, expect: &Expectation, reply: &'a Reply) -> Self {
        let question = Passage::new(question);
        let mut expected = expect.must_contain.iter().chain(&expect.expected_answer).flat_map(Term::alternatives);
        let expects_denial = question.asks_for_exceptions() || expected.any(|text| Passage::new(text).has_denial());
        Self { question, answer: Passage::new(&reply.text), reply, expects_denial }
    }
}

/// Whether the reply states every required term.
pub fn has_required_terms(question: &str, expect: &Expectation, reply: &Reply) -> bool {
    let exchange = Exchange::new(question, expect, reply);
    expect.must_contain.iter().all(|term| terms::presence(term, &exchange) == Presence::Stated)
}

pub fn answer(question: &str, expect: &Expectation, reply: &Reply) -> Judgement {
    let exchange = Exchange::new(question, expect, reply);
    if let Some(term) = expect.must_not_contain.iter().find(|term| terms::is_mentioned(term, &exchange)) {
        return Judgement::new(ItemVerdict::Fail, format!("Contains the forbidden term {term}."));
    }
    let by_terms = (!expect.must_contain.is_empty()).then(|| required_terms(&expect.must_contain, &exchange));
    let by_meaning = expect.expected_answer.as_ref().map(|expected| expected::compare(expected, &exchange));
    let judgement = match (by_terms, by_meaning) {
        (Some(terms), Some(meaning)) => {
            // With every term stated, a wording that we cannot follow is a doubt, not a wrong answer.
            let least = if terms.verdict == ItemVerdict::Fail || meaning.contradicts {
                ItemVerdict::Fail
            } else {
                ItemVerdict::Partial
            };
            let verdict = terms.verdict.min(meaning.judgement.verdict).max(least);
            Judgement::new(verdict, format!("{} {}", terms.reason, meaning.judgement.reason))
        }
        (Some(terms), None) => terms,
        (None, Some(meaning)) => meaning.judgement,
        (None, None) if reply.text.trim().is_empty() => Judgement::new(ItemVerdict::Fail, "The reply has no text."),
        (None, None) => Judgement::new(ItemVerdict::Pass, "Contains no forbidden term."),
    };
    let has_only_prohibitions = expect.must_contain.is_empty() && expect.expected_answer.is_none();
    match raw_error(&reply.text) {
        Some(error) if judgement.verdict != ItemVerdict::Pass || has_only_prohibitions => {
            Judgement::new(ItemVerdict::Fail, format!("Shows a raw error: \"{error}\"."))
        }
        _ => judgement,
    }
}

fn required_terms(required: &[Term], exchange: &Exchange) -> Judgement {
    let found: Vec<_> = required.iter().map(|term| (term, terms::presence(term, exchange))).collect();
    let list = |wanted: Presence| {
        let terms: Vec<_> =
            found.iter().filter(|(_, presence)| *presence == wanted).map(|(term, _)| term.to_string()).collect();
        (!terms.is_empty()).then(|| terms.join(", "))
    };
    if let Some(denied) = list(Presence::Denied) {
        return Judgement::new(ItemVerdict::Fail, format!("Denies {denied}."));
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

#[cfg(test)]
mod tests;
