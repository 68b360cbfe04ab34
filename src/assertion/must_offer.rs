//! `must_offer`: the reply comes with these buttons.

use super::{Arguments, AssertionKind, Evaluation, Mark, MarkStatus, Syntax};
use crate::matching::Term;

pub static KIND: AssertionKind = AssertionKind {
    key: "must_offer",
    title: "Must offer",
    description: "The labels of buttons that must come with the reply.",
    syntax: Syntax::Terms,
    evaluate,
};

/// Its words in lower case, each between spaces. A label with no word, such as an emoji, stays as it is.
fn spaced(label: &str) -> String {
    let words: Vec<_> = label.split(|sign: char| !sign.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { label.into() } else { format!(" {} ", words.join(" ").to_lowercase()) }
}

fn evaluate(&Arguments { terms, input, .. }: &Arguments) -> Evaluation {
    let is_offered = |wanted: &String| input.reply.buttons().any(|label| spaced(label).contains(&spaced(wanted)));
    let status = |term: &Term| {
        if term.alternatives().iter().any(is_offered) { MarkStatus::Offered } else { MarkStatus::Missing }
    };
    let marks: Vec<_> = terms.iter().map(|term| Mark::new(term, status(term))).collect();
    let evaluation = match marks.iter().find(|mark| !mark.status.is_good()) {
        Some(mark) => Evaluation::fail(format!("Offers no button {}.", mark.term)),
        None => Evaluation::confirm("Offers every expected button."),
    };
    evaluation.with_marks(marks)
}
