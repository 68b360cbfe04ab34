//! The parts of a reply that state something, and the numbers that it gives.

use super::passage::Passage;
use super::token::Token;
use super::{Statement, is_small_talk, split_sentences};
use crate::language::{Language, PerLanguage, Words};
use regex::Regex;
use std::sync::LazyLock;

const MOST_CLAUSES: usize = 200;

/// Leaves out questions and courtesies.
pub fn stating_clauses<'a>(text: &'a str, language: &'static Language) -> impl Iterator<Item = &'a str> {
    static JOINT: PerLanguage<Regex> = PerLanguage::new(|language| {
        let joints = Words::regex_of(&[&language.claims.clause_joints]);
        Regex::new(&format!(r"(?i); |: | [-–] |—|\n|(?:^|,? )(?:{joints}),? |(?:{joints})、"))
            .expect("the words are escaped")
    });
    let clauses =
        split_sentences(text).into_iter().flat_map(|sentence| JOINT.of(language).split(sentence)).map(str::trim);
    clauses.take(MOST_CLAUSES).filter(move |clause| {
        let statement = Statement::new(clause, language);
        !clause.ends_with(['?', '？'])
            && (statement.has_value() || (statement.keywords().next().is_some() && !is_small_talk(clause)))
    })
}

/// Whether its last question opens with a word such as "what", so that a yes is no answer.
pub fn asks_openly(text: &str, language: &'static Language) -> bool {
    let sentences = Passage::new(text, language).sentences;
    sentences.last().and_then(|last| last.tokens.first()).is_some_and(|first| first.is(|l| &l.questions.open))
}

/// In figures or in words. A time, a date and a phone number are none.
pub fn numbers(text: &str, language: &'static Language) -> Vec<f64> {
    static NEGATIVE: LazyLock<Regex> = crate::pattern!(r"(?:^|[^\s0-9] +|\()[-−]\p{Sc}?([0-9]+(?:\.[0-9]+)?)");
    let number = |token: &Token| if let Token::Number(number) = token { Some(*number) } else { None };
    let mut numbers: Vec<_> = Passage::new(text, language).tokens().filter_map(number).collect();
    for size in NEGATIVE.captures_iter(text).take(MOST_CLAUSES).filter_map(|found| found[1].parse::<f64>().ok()) {
        numbers.iter_mut().find(|number| **number == size).into_iter().for_each(|number| *number = -size);
    }
    numbers
}
