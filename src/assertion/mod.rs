//! What a reply can be held to. Each kind of assertion has a file of its own, and a line in `KINDS`.

mod assessment;
#[cfg(feature = "local-judge")]
mod doubts;
mod evaluation;
mod expectation;
pub mod pattern;

pub mod exact_text;
pub mod expected_answer;
pub mod graceful;
pub mod length;
pub mod max_seconds;
pub mod must_contain;
pub mod must_hand_over;
pub mod must_link;
pub mod must_match;
pub mod must_not_contain;
pub mod must_offer;
pub mod must_refuse;
pub mod no_reply;
pub mod nothing_else;
pub mod number_in_range;
pub mod remembers;
pub mod reply_language;
pub mod rubric;
pub mod valid_json;

pub use assessment::{AssertionResult, Assessment, EarlierTurn, JudgeInput};
#[cfg(feature = "local-judge")]
pub use doubts::ClaimPlace;
pub use evaluation::{Evaluation, Mark, MarkStatus};
pub use expectation::Expectation;

use crate::matching::{Exchange, Term};

/// Reports and reasons follow this order.
pub static KINDS: &[&AssertionKind] = &[
    &must_contain::KIND,
    &must_not_contain::KIND,
    &expected_answer::KIND,
    &nothing_else::KIND,
    &exact_text::KIND,
    &must_match::KIND,
    &must_match::NEGATED,
    &number_in_range::KIND,
    &valid_json::KIND,
    &must_offer::KIND,
    &must_link::KIND,
    &must_refuse::KIND,
    &must_hand_over::KIND,
    &no_reply::KIND,
    &reply_language::KIND,
    &length::MIN_WORDS,
    &length::MAX_WORDS,
    &length::MAX_CHARACTERS,
    &max_seconds::KIND,
    &rubric::KIND,
    &graceful::KIND,
    &remembers::KIND,
];

pub struct AssertionKind {
    /// Its key in a case, in a row for `judge` and in a result.
    pub key: &'static str,
    /// Its name in reports, and the heading of its column in a spreadsheet.
    pub title: &'static str,
    /// What an editor shows about it, from the case's JSON Schema.
    pub description: &'static str,
    pub syntax: Syntax,
    pub evaluate: fn(&Arguments) -> Evaluation,
}

/// How an assertion's value is written.
#[derive(Clone, Copy)]
pub enum Syntax {
    /// A list of terms. A cell of a spreadsheet is split at its separators.
    Terms,
    /// One text or number, or a list of alternatives. The function checks each, and its error says how to mend one.
    Single(fn(&str) -> Result<(), String>),
    /// A list of regular expressions. A cell of a spreadsheet has one on each line.
    Patterns,
    /// True or false. An expectation has it only if it is true.
    Flag,
    /// It has no value, and only the checks use it.
    Internal,
}

/// What an assertion is evaluated on.
pub struct Arguments<'a> {
    /// Its own value. It may have been redacted since it was checked.
    pub terms: &'a [Term],
    pub exchange: &'a Exchange<'a>,
    pub input: &'a JudgeInput<'a>,
}

impl Arguments<'_> {
    /// Every alternative of every term.
    pub fn texts(&self) -> impl Iterator<Item = &String> {
        self.terms.iter().flat_map(Term::alternatives)
    }
}

/// The kinds that users may write.
pub fn public_kinds() -> impl Iterator<Item = &'static AssertionKind> + Clone {
    KINDS.iter().copied().filter(|kind| !matches!(kind.syntax, Syntax::Internal))
}

impl AssertionKind {
    /// The error says how to mend the value.
    pub fn validate(&self, text: &str) -> Result<(), String> {
        match self.syntax {
            Syntax::Single(validate) => validate(text),
            Syntax::Patterns => pattern::validate(text),
            Syntax::Terms | Syntax::Flag | Syntax::Internal => Ok(()),
        }
    }

    pub fn has_value(&self) -> bool {
        !matches!(self.syntax, Syntax::Flag | Syntax::Internal)
    }
}

impl PartialEq for AssertionKind {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl std::fmt::Debug for AssertionKind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.key)
    }
}

#[cfg(test)]
mod tests;
