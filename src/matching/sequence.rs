//! The order of things: the steps of a numbered list, what comes before or after an event, and how often it comes.

use super::measures::{Conflict, frequency};
use super::passage::{Passage, Sentence, is_content};
use super::token::Token;
use crate::language::{self, Words};
use regex::Regex;
use std::cmp::Ordering;
use std::sync::LazyLock;

const MOST_STEPS: usize = 50;

/// What comes before a numbered list, and then each of its items. None unless the numbers count up from 1.
pub fn items(text: &str) -> Option<Vec<&str>> {
    static NUMBER: LazyLock<Regex> = crate::pattern!(&format!(
        r"(?i)(?:^|(?-u:\s))(?:{step} ([0-9]{{1,3}})[.):]?|\(?([0-9]{{1,3}})[.)])[ \t]",
        step = Words::regex_of(&[&language::any().grammar.step])
    ));
    let (mut parts, mut start) = (Vec::new(), 0);
    for found in NUMBER.captures_iter(text) {
        let (place, number) = (found.get_match(), found.get(1).or(found.get(2))?.as_str());
        let is_midway = parts.is_empty()
            && text[..=place.start()].trim_end_matches(' ').ends_with(char::is_alphabetic)
            && place.start() > 0;
        if number.parse() == Ok(parts.len() + 1) && !(is_midway && place.as_str().contains('.')) {
            parts.push(&text[std::mem::replace(&mut start, place.end())..place.start()]);
        }
    }
    parts.push(&text[start..]);
    (parts.len() > 2).then_some(parts)
}

/// Whether both number the same steps, in another order.
pub fn are_reordered(expected: &str, reply: &str, question: &Passage) -> bool {
    let read = |text| {
        Some(
            items(text)?
                .into_iter()
                .skip(1)
                .take(MOST_STEPS)
                .map(|step| Passage::new(step, question.language))
                .collect::<Vec<_>>(),
        )
    };
    let asks_for_steps = question.has(|l| &l.questions.for_steps);
    let Some(wanted) = asks_for_steps.then(|| read(expected)).flatten() else { return false };
    let given = read(reply).unwrap_or_default();
    let place = |step: &Passage| {
        let mut places = (0..given.len()).filter(|at| step.content().all(|word| given[*at].mentions(word)));
        places.next().filter(|_| places.next().is_none())
    };
    !wanted.iter().filter_map(place).is_sorted()
}

/// Whether the reply has an expected sentence's words, with "after" for its "before" or "weekly" for its "monthly".
pub fn conflict(expected: &Passage, statements: &[&Sentence]) -> Option<Conflict> {
    expected.sentences.iter().take(MOST_STEPS).find_map(|wanted| {
        differs_in(order, wanted, statements)
            .then_some(Conflict::Sequence)
            .or_else(|| differs_in(frequency, wanted, statements).then_some(Conflict::Rate))
    })
}

fn order(word: &Token) -> Option<Ordering> {
    let is_before = word.is(|l| &l.grammar.before);
    is_before.then_some(Ordering::Less).or_else(|| word.is(|l| &l.grammar.after).then_some(Ordering::Greater))
}

/// Whether a statement has the wanted sentence's words around one word to which `meaning` gives another value.
fn differs_in<T: Copy + PartialEq>(
    meaning: fn(&Token) -> Option<T>,
    wanted: &Sentence,
    statements: &[&Sentence],
) -> bool {
    let read = |sentence: &Sentence| -> Vec<_> {
        sentence.tokens.iter().enumerate().filter_map(|(at, word)| Some((at, meaning(word)?))).collect()
    };
    let [(at, ours)] = read(wanted)[..] else { return false };
    let is_opposite = |given: &&Sentence| {
        let [(place, _)] = read(given)[..] else { return false };
        let has = |own: &[Token], other: &[Token]| {
            own.iter().filter(|word| is_content(word)).all(|word| other.iter().any(|found| word.is_met_by(found)))
        };
        // "Pay before you collect" is "collect after you pay", so each side must keep its words.
        wanted.tokens[..at].iter().any(is_content)
            && has(&wanted.tokens[..at], &given.tokens[..place])
            && has(&wanted.tokens[at + 1..], &given.tokens[place..])
            && wanted.denied.contains(&true) == given.denied.contains(&true)
    };
    statements.iter().all(|given| read(given).iter().all(|(_, theirs)| *theirs != ours))
        && statements.iter().any(is_opposite)
}
