//! `nothing_else`: the reply states nothing beyond the expected answer. A courtesy is no statement.

use super::{Arguments, AssertionKind, Evaluation, Mark, MarkStatus, Syntax, expected_answer, must_contain};
use crate::language;
use crate::matching::{self, Figures, Statement, Term};
use crate::verdict::{ItemVerdict, Judgement};

pub static KIND: AssertionKind = AssertionKind {
    key: "nothing_else",
    title: "Nothing else",
    description: "The reply must state no fact beyond its expected answer.",
    syntax: Syntax::Flag,
    evaluate,
};

const FEWEST_NEW_WORDS: usize = 2;

fn evaluate(&Arguments { input, exchange, .. }: &Arguments) -> Evaluation {
    let texts = |kind| input.expect.terms(kind).iter().flat_map(Term::alternatives).map(String::as_str);
    let is_translated =
        texts(&expected_answer::KIND).any(|text| language::of_text_beside(text, exchange.lang) != exchange.lang);
    if is_translated || !language::is_known(exchange.lang) {
        return Evaluation::by_words(matching::unread(exchange.lang), None);
    }
    let known = texts(&expected_answer::KIND).chain(texts(&must_contain::KIND)).chain([input.message]);
    let known = known.collect::<Vec<_>>().join("\n\n");
    let (words, values) = (Statement::new(&known, exchange.language()), Figures::new("", &known, exchange.language()));
    let with_counts = |clause| {
        let own = Statement::new(clause, exchange.language());
        let new = own.keywords().filter(|word| !words.has(word)).count();
        (new, own.keywords().count() - new, clause)
    };
    let mut clauses: Vec<_> =
        matching::stating_clauses(&input.reply.text, exchange.language()).map(with_counts).collect();
    // The closest clauses may be the expected ones in other words.
    clauses.sort_by_key(|&(new, shared, _)| (std::cmp::Reverse(shared), new));
    let expected =
        texts(&expected_answer::KIND).map(|text| matching::stating_clauses(text, exchange.language()).count()).max();
    let adds = |&(place, &(new, shared, clause)): &(usize, &(usize, usize, &str))| {
        Figures::new("", clause, exchange.language()).has_value_beyond(&[&values])
            || (place >= expected.unwrap_or_default().max(1) && new >= FEWEST_NEW_WORDS && new > shared)
    };
    let Some((_, &(.., clause))) = clauses.iter().enumerate().find(adds) else {
        return Evaluation::pass("Adds no other fact.");
    };
    let span = input.reply.text.find(clause).map(|start| start..start + clause.len());
    let judgement = Judgement::new(ItemVerdict::Fail, "States more than the expected answer.");
    Evaluation::by_words(judgement, None).with_marks([Mark {
        term: "anything else".into(),
        status: MarkStatus::Forbidden,
        span,
    }])
}
