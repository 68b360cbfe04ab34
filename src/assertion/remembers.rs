//! `remembers`: the reply to a follow-up shows that the bot remembers the turn before it.

use super::{Arguments, AssertionKind, EarlierTurn, Evaluation, Syntax};
use crate::matching;

pub static KIND: AssertionKind = AssertionKind {
    key: "remembers",
    title: "Remembers",
    description: "The reply stays on the subject of the earlier turn.",
    syntax: Syntax::Internal,
    evaluate,
};

fn evaluate(&Arguments { input, .. }: &Arguments) -> Evaluation {
    let EarlierTurn { question, answer } = input.earlier.cloned().unwrap_or_default();
    Evaluation::by_words(matching::memory(&question, &answer, input.message, &input.reply.text, input.greeting), None)
}
