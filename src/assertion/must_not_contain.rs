//! `must_not_contain`: the reply has none of the terms, not even in a denial.

use super::{Arguments, AssertionKind, Evaluation, Mark, MarkStatus, Syntax};
use crate::matching::{self, Presence};

pub static KIND: AssertionKind = AssertionKind {
    key: "must_not_contain",
    title: "Must not contain",
    description: "Terms that fail the reply wherever they appear.",
    syntax: Syntax::Terms,
    evaluate,
};

fn evaluate(&Arguments { terms, exchange, .. }: &Arguments) -> Evaluation {
    let status = |term| match matching::presence(term, exchange) {
        Presence::Absent => MarkStatus::Avoided,
        _ => MarkStatus::Forbidden,
    };
    let marks: Vec<_> = terms.iter().map(|term| Mark::new(term, status(term))).collect();
    let evaluation = match marks.iter().find(|mark| mark.status == MarkStatus::Forbidden) {
        Some(mark) => Evaluation::fail(format!("Contains the forbidden term {}.", mark.term)),
        None => Evaluation::pass("Contains no forbidden term."),
    };
    evaluation.with_marks(marks)
}
