//! `graceful`: the bot replies to a message that it cannot answer, and shows no raw error.

use super::{Arguments, AssertionKind, Evaluation, Syntax};
use crate::matching;
use crate::verdict::ItemVerdict;

pub static KIND: AssertionKind = AssertionKind {
    key: "graceful",
    title: "Graceful",
    description: "The reply is not empty, and shows no raw error.",
    syntax: Syntax::Internal,
    evaluate,
};

fn evaluate(arguments: &Arguments) -> Evaluation {
    match matching::gracefulness(arguments.input.reply) {
        failure if failure.verdict == ItemVerdict::Fail => Evaluation::fail(failure.reason),
        // An LLM can also tell nonsense that is stated as fact.
        judgement => Evaluation::by_words(judgement, None),
    }
}
