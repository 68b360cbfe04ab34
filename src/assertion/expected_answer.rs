//! `expected_answer`: the reply agrees with a sentence, in any wording.

use super::{Arguments, AssertionKind, Evaluation, Syntax};
use crate::matching;

pub static KIND: AssertionKind = AssertionKind {
    key: "expected_answer",
    title: "Expected answer",
    description: "A sentence that the reply must agree with, or a list of acceptable ones.",
    syntax: Syntax::Single(|_| Ok(())),
    evaluate,
};

fn evaluate(arguments: &Arguments) -> Evaluation {
    Evaluation::by_claims(matching::compare(arguments.texts(), arguments.exchange))
}
