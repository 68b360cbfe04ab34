//! `must_match` and `must_not_match`: regular expressions that the reply must or must not have.

use super::{Arguments, AssertionKind, Evaluation, Mark, MarkStatus, Syntax, pattern};
use crate::matching::Term;
use crate::verdict::Fault;

pub static KIND: AssertionKind = AssertionKind {
    key: "must_match",
    title: "Must match",
    description: "Regular expressions that must each match somewhere in the reply.",
    syntax: Syntax::Patterns,
    evaluate: |arguments| evaluate(arguments, [MarkStatus::Matched, MarkStatus::Missing]),
};

pub static NEGATED: AssertionKind = AssertionKind {
    key: "must_not_match",
    title: "Must not match",
    description: "Regular expressions that fail the reply wherever they match.",
    syntax: Syntax::Patterns,
    evaluate: |arguments| evaluate(arguments, [MarkStatus::Forbidden, MarkStatus::Avoided]),
};

fn evaluate(arguments: &Arguments, [if_found, otherwise]: [MarkStatus; 2]) -> Evaluation {
    let mark = |term: &Term| {
        let patterns = term.alternatives().iter().map(|text| pattern::compile(text)).collect::<Result<Vec<_>, _>>()?;
        let span = patterns.iter().find_map(|pattern| Some(pattern.find(&arguments.input.reply.text)?.range()));
        Ok(Mark { term: term.clone(), status: if span.is_some() { if_found } else { otherwise }, span })
    };
    let marks = match arguments.terms.iter().map(mark).collect::<Result<Vec<_>, String>>() {
        Ok(marks) => marks,
        Err(fix) => return Evaluation::undecided(Fault::Case, format!("A pattern is not valid; {fix}.")),
    };
    let evaluation = match (marks.iter().find(|mark| !mark.status.is_good()), if_found.is_good()) {
        (Some(mark), true) => Evaluation::fail(format!("Does not match {}.", mark.term)),
        (Some(mark), false) => Evaluation::fail(format!("Matches the forbidden pattern {}.", mark.term)),
        (None, true) => Evaluation::confirm("Matches every pattern."),
        (None, false) => Evaluation::pass("Matches no forbidden pattern."),
    };
    evaluation.with_marks(marks)
}
