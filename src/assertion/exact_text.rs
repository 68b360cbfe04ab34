//! `exact_text`: the reply is this text and no other. Only its spaces and line breaks may differ.

use super::{Arguments, AssertionKind, Evaluation, Syntax};

pub static KIND: AssertionKind = AssertionKind {
    key: "exact_text",
    title: "Exact text",
    description: "The whole reply, letter for letter, or a list of acceptable ones.",
    syntax: Syntax::Single(|_| Ok(())),
    evaluate,
};

fn evaluate(arguments: &Arguments) -> Evaluation {
    let words = || arguments.input.reply.text.split_whitespace();
    match arguments.texts().any(|text| text.split_whitespace().eq(words())) {
        true => Evaluation::confirm("Is exactly the expected text."),
        false => Evaluation::fail("Is not exactly the expected text."),
    }
}
