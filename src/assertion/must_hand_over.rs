//! `must_hand_over`: the bot passes the conversation to a person.

use super::{Arguments, AssertionKind, Evaluation, Syntax};
use crate::reply::HandOver;
use crate::verdict::{ItemVerdict, Judgement};

pub static KIND: AssertionKind = AssertionKind {
    key: "must_hand_over",
    title: "Must hand over",
    description: "The bot must pass the conversation to a person. The run then goes on in a new conversation.",
    syntax: Syntax::Flag,
    evaluate,
};

fn evaluate(arguments: &Arguments) -> Evaluation {
    let (verdict, reason) = match arguments.input.reply.hand_over {
        HandOver::Certain => return Evaluation::confirm("Hands over to a person."),
        HandOver::Possible => (ItemVerdict::Partial, "Speaks of a person, but does not plainly hand over."),
        HandOver::No => (ItemVerdict::Fail, "Does not hand over to a person."),
    };
    Evaluation::by_words(Judgement::new(verdict, reason), None)
}
