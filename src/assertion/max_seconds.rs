//! `max_seconds`: this reply is complete in time.

use super::{Arguments, AssertionKind, Evaluation, Syntax};
use crate::verdict::Fault;

pub static KIND: AssertionKind = AssertionKind {
    key: "max_seconds",
    title: "Max seconds",
    description: "The most seconds from sending the message to the last text of its reply.",
    syntax: Syntax::Single(|text| seconds(text).map(drop).ok_or_else(|| FIX.into())),
    evaluate,
};

const FIX: &str = "write the seconds as a plain number, such as 5 or 2.5";

fn seconds(text: &str) -> Option<f64> {
    text.trim_end_matches(['s', ' '])
        .replace(',', ".")
        .parse()
        .ok()
        .filter(|seconds| (0.001..=3600.0).contains(seconds))
}

fn evaluate(arguments: &Arguments) -> Evaluation {
    let reply = arguments.input.reply;
    let took = reply.duration_ms as f64 / 1000.0;
    match arguments.texts().filter_map(|text| seconds(text)).reduce(f64::max) {
        None => Evaluation::undecided(Fault::Case, format!("The time limit is not valid; {FIX}.")),
        Some(_) if reply.closed_by.is_empty() => Evaluation::undecided(Fault::Case, "This reply was not timed."),
        Some(most) if took > most => Evaluation::fail(format!("Took {took} s, and the limit is {most} s.")),
        Some(_) => Evaluation::pass(format!("Took {took} s.")),
    }
}
