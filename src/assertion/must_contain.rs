//! `must_contain`: the reply states every term.

use super::{Arguments, AssertionKind, Evaluation, JudgeInput, Mark, MarkStatus, Syntax};
use crate::language;
use crate::matching::{self, AnswerMatch, Exchange, Presence, Term};
use crate::verdict::{ItemVerdict, Judgement};

pub static KIND: AssertionKind = AssertionKind {
    key: "must_contain",
    title: "Must contain",
    description: "Terms that the reply must state. A term that is a list means any one of them.",
    syntax: Syntax::Terms,
    evaluate,
};

/// Whether the reply states every required term, whatever else it says.
pub fn all_stated(input: &JudgeInput) -> bool {
    let exchange = input.exchange();
    input.expect.terms(&KIND).iter().all(|term| matching::presence(term, &exchange) == Presence::Stated)
}

fn evaluate<'a>(&Arguments { terms, exchange, .. }: &Arguments<'a>) -> Evaluation {
    let status = |term| match matching::presence(term, exchange) {
        Presence::Stated => MarkStatus::Matched,
        Presence::Absent => MarkStatus::Missing,
        Presence::Denied => MarkStatus::Denied,
        Presence::Echoed => MarkStatus::Echoed,
    };
    let marks: Vec<_> = terms.iter().map(|term| Mark::new(term, status(term))).collect();
    let judgement = judge(&marks, terms, exchange);
    if judgement.verdict == ItemVerdict::Pass && !language::is_known(exchange.lang) {
        let found = |term: &'a Term| {
            let is_there = |text: &&String| matching::presence(&text.as_str().into(), exchange) == Presence::Stated;
            term.alternatives().iter().find(is_there).filter(|_| !matching::shows_no_denial(term, exchange))
        };
        if let doubted @ [_, ..] = &terms.iter().filter_map(found).map(String::as_str).collect::<Vec<_>>()[..] {
            return Evaluation::by_claims(vec![AnswerMatch::unread(doubted.iter().copied(), exchange.lang)])
                .with_marks(marks);
        }
    }
    // A model may read a denial better than we do, but it cannot make up for a term that is not there.
    let ceiling = marks.iter().any(|mark| mark.status == MarkStatus::Missing).then(|| judgement.clone());
    Evaluation::by_words(judgement, ceiling).with_marks(marks)
}

fn judge(marks: &[Mark], required: &[Term], exchange: &Exchange) -> Judgement {
    let terms = |status| marks.iter().filter(move |mark| mark.status == status).map(|mark| &mark.term);
    let list = |status| {
        let terms: Vec<_> = terms(status).map(Term::to_string).collect();
        (!terms.is_empty()).then(|| terms.join(", "))
    };
    if let Some(denied) = list(MarkStatus::Denied) {
        return Judgement::new(ItemVerdict::Fail, format!("Denies {denied}."));
    }
    let misuse = |term| Some(format!("{term}: {}", matching::misuse(term, required, exchange)?));
    if let Some(reason) = terms(MarkStatus::Matched).find_map(misuse) {
        return Judgement::new(ItemVerdict::Fail, reason);
    }
    let shortfalls = [
        list(MarkStatus::Missing).map(|terms| format!("Missing {terms}.")),
        list(MarkStatus::Echoed).map(|terms| format!("Only repeats {terms} from the question.")),
    ];
    let shortfall = shortfalls.into_iter().flatten().collect::<Vec<_>>().join(" ");
    match list(MarkStatus::Matched) {
        Some(stated) if shortfall.is_empty() => Judgement::new(ItemVerdict::Pass, format!("States {stated}.")),
        Some(stated) => match terms(MarkStatus::Missing).find(|term| matching::has_rival(term, required, exchange)) {
            Some(term) => Judgement::new(ItemVerdict::Fail, format!("Gives another value in place of {term}.")),
            None => Judgement::new(ItemVerdict::Partial, format!("States {stated}. {shortfall}")),
        },
        None => Judgement::new(ItemVerdict::Fail, shortfall),
    }
}
