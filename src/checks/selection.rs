//! Which checks and questions of a case are run: all that it does not skip, or those that `--only` picks.

use super::{CHECKS, Check, accuracy, availability, flow, latency};
use crate::case::{Case, fold_key};
use std::ops::RangeInclusive;

/// One thing that `--only` names.
#[derive(Clone, Debug, PartialEq)]
pub enum Filter {
    Check(&'static Check),
    /// Questions by their place, from 1.
    Numbers(RangeInclusive<usize>),
    /// Questions that hold this text, in lower case.
    Words(String),
}

impl Filter {
    /// A list of checks, tags and numbers, or else one text.
    pub fn parse(written: &str) -> Vec<Self> {
        let parse_part = |part: &str| {
            let is_named =
                |check: &&Check| [&[check.id], check.tags].concat().iter().any(|name| fold_key(name) == fold_key(part));
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            let numbers = first.trim().parse().ok().zip(last.trim().parse().ok()).map(|(first, last)| first..=last);
            let checks = CHECKS.iter().copied().filter(is_named).map(Self::Check);
            let filters: Vec<_> = checks.chain(numbers.map(Self::Numbers)).collect();
            (!filters.is_empty()).then_some(filters)
        };
        let parts: Option<Vec<_>> = written.split(',').map(parse_part).collect();
        parts.map_or_else(|| vec![Self::Words(written.trim().to_lowercase())], |parts| parts.concat())
    }

    fn takes_question(&self, number: usize, question: &str) -> bool {
        match self {
            Self::Check(check) => **check == accuracy::CHECK,
            Self::Numbers(numbers) => numbers.contains(&number),
            Self::Words(words) => question.to_lowercase().contains(words),
        }
    }

    pub fn matches_any_in(&self, case: &Case) -> bool {
        let mut questions = (1..).zip(&case.knowledge[..question_count(case)]);
        match self {
            Self::Check(check) => check.runs_in(case),
            _ => questions.any(|(number, question)| self.takes_question(number, &question.text)),
        }
    }
}

/// The checks that a run of this case includes.
pub fn planned(case: &Case) -> impl Iterator<Item = &'static Check> {
    CHECKS.iter().copied().filter(|check| check.runs_in(case))
}

/// How many of its questions a run of this case asks.
pub fn question_count(case: &Case) -> usize {
    if accuracy::CHECK.runs_in(case) { case.knowledge.len() } else { 0 }
}

pub fn keep_only(case: &mut Case, filters: &[Filter]) {
    let mut numbers = 1..;
    case.knowledge.retain(|question| {
        numbers.next().is_some_and(|number| filters.iter().any(|filter| filter.takes_question(number, &question.text)))
    });
    let picked =
        filters.iter().filter_map(|filter| if let Filter::Check(check) = filter { Some(*check) } else { None });
    let picked = picked.filter(|check| **check != accuracy::CHECK);
    let has_questions = !case.knowledge.is_empty() || filters.contains(&Filter::Check(&accuracy::CHECK));
    let questions = has_questions.then_some(&accuracy::CHECK);
    skip_all_but(case, &picked.chain(questions).collect::<Vec<_>>());
}

pub fn keep_only_greeting(case: &mut Case) {
    skip_all_but(case, &[]);
}

/// For a later shard of a case, whose first shard runs the other checks.
pub fn keep_only_questions(case: &mut Case) {
    skip_all_but(case, &[&accuracy::CHECK, &latency::CHECK]);
}

/// Leaves out the messages of the tester's own, but for the greeting.
pub fn skip_probes(case: &mut Case) {
    skip_all_but(case, &[&accuracy::CHECK, &latency::CHECK, &flow::CHECK]);
}

/// The greeting is always sent.
fn skip_all_but(case: &mut Case, kept: &[&Check]) {
    let skipped = CHECKS.iter().filter(|check| !kept.contains(check) && ***check != availability::CHECK);
    case.skip.extend(skipped.map(|check| check.id));
}

impl std::fmt::Display for Filter {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Check(check) => formatter.write_str(check.id),
            Self::Numbers(numbers) => write!(formatter, "{}-{}", numbers.start(), numbers.end()),
            Self::Words(words) => write!(formatter, "\"{words}\""),
        }
    }
}

#[test]
fn a_filter_is_a_list_of_checks_and_numbers_or_else_one_text() {
    assert_eq!(
        Filter::parse("flow, 3,10-12"),
        [Filter::Check(&flow::CHECK), Filter::Numbers(3..=3), Filter::Numbers(10..=12)]
    );
    assert_eq!(Filter::parse("Fallback-Handling"), [Filter::Check(&super::fallback::CHECK)]);
    assert_eq!(Filter::parse("Hi, 2 teas"), [Filter::Words("hi, 2 teas".into())]);
}
