//! `repetition`: the reply runs in a loop, or is shown twice.

use super::prose::{OTHER_STOPS, is_unspaced, lower, words};
use super::{Detect, Exchange, Rule, Scope, Sign};
use crate::language;
use crate::result::Severity;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

pub static RULE: Rule = Rule {
    id: "repetition",
    severity: Severity::Minor,
    message: "The reply repeats itself.",
    advice: "For a loop, check the model's stop and penalty settings. For a double, check that the widget adds a reply once.",
    scope: Scope::Run,
    detect: Detect::Reply(detect),
};

/// So many words in a row, seen before, suggest the length of a loop.
const CLUE: usize = 4;
/// So many of one letter in a row are no emphasis.
const LONGEST_RUN: usize = 40;

fn detect(exchange: &Exchange) -> Option<Sign> {
    let text = exchange.text();
    let spans: Vec<_> = words(text).filter(|word| !is_list_number(text, word)).collect();
    let hashes: Vec<_> = spans.iter().map(|word| hash(&text[word.clone()])).collect();
    let in_loop = || loop_in(text, &spans, &hashes).or_else(|| run_in(text)).filter(|_| !text.contains("```"));
    let sign = (second_copy(text, &spans, &hashes).map(|span| Sign::at(span, "The whole reply is shown twice.")))
        .or_else(|| Some(Sign::at(in_loop()?, "The same words follow each other again and again.")))?;
    (!language::any().wording.repeating.is_match(&lower(exchange.message))).then_some(sign)
}

fn hash(word: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    word.chars().flat_map(char::to_lowercase).for_each(|c| c.hash(&mut hasher));
    hasher.finish()
}

/// A loop may count its own lines.
fn is_list_number(text: &str, word: &Range<usize>) -> bool {
    text[word.clone()].bytes().all(|byte| byte.is_ascii_digit())
        && (word.start == 0 || text[..word.start].ends_with('\n'))
        && [". ", ") "].iter().any(|mark| text[word.end..].starts_with(mark))
}

fn second_copy(text: &str, spans: &[Range<usize>], hashes: &[u64]) -> Option<Range<usize>> {
    let whole = text.trim();
    // With nothing between them, the last word of one copy runs into the first of the other.
    if let Some((first, second)) = whole.split_at_checked(whole.len() / 2)
        && first == second
        && first.contains(' ')
    {
        return Some(text.trim_end().len() - second.len()..text.trim_end().len());
    }
    let (first, second) = hashes.split_at(hashes.len() / 2);
    if first.is_empty() || first != second {
        return None;
    }
    let (last, next) = (&spans[first.len() - 1], &spans[first.len()]);
    let gap = &text[last.end..next.start];
    let is_sentence = gap.contains('.') || gap.contains(OTHER_STOPS);
    // "Bye bye", "New York, New York" and "Yes! Yes!" are one reply.
    let fewest = if whole.contains(is_unspaced) { 6 } else { 3 };
    (gap.contains('\n')
        || (is_sentence && whole.contains(char::is_alphabetic) && whole.len() > 6)
        || first.len() >= fewest)
        .then(|| next.start..text.trim_end().len())
}

/// The repeats after the first round. It follows one guess at the loop's length at a time, so that it is linear.
fn loop_in(text: &str, spans: &[Range<usize>], hashes: &[u64]) -> Option<Range<usize>> {
    let (mut last_seen, mut at) = (HashMap::new(), 0);
    while let Some(clue) = hashes.get(at..at + CLUE) {
        let Some(earlier) = last_seen.insert(clue, at) else {
            at += 1;
            continue;
        };
        let period = at - earlier;
        let length = hashes[at..].iter().zip(&hashes[earlier..]).take_while(|(one, other)| one == other).count();
        let rounds = 1 + length / period;
        if rounds > 1 && rounds >= fewest_rounds(&text[spans[earlier].start..spans[at].start], period) {
            return Some(spans[at].start..spans[at + length - 1].end);
        }
        // The words that matched are passed over, but for the last few, which may begin another loop.
        let next = at + length - CLUE + 1;
        last_seen.extend((at + 1..next).map(|at| (&hashes[at..at + CLUE], at)));
        at = next;
    }
    None
}

/// How often a piece of so many words must stand in a row to be a loop.
fn fewest_rounds(piece: &str, words: usize) -> usize {
    let words = if piece.contains(is_unspaced) { words.div_ceil(2) } else { words };
    // The cells of a table may well be alike.
    let may_be_cell = piece.contains(['\n', '\t', '|']) || piece.contains(|c: char| c.is_ascii_digit());
    let is_sentence = piece.trim_end().ends_with(['.', '!', '?', '。']);
    match words {
        _ if !piece.contains(char::is_alphabetic) => 100,
        _ if piece.chars().filter(|c| c.is_alphabetic()).count() == 1 => 15,
        10.. => 2,
        3.. if is_sentence => 3,
        ..5 if may_be_cell => 15,
        3.. => 3,
        2 => 5,
        // Emphasis has commas.
        _ if piece.contains([',', '!']) || piece.contains(is_unspaced) => 8,
        _ => 6,
    }
}

fn run_in(text: &str) -> Option<Range<usize>> {
    let (mut start, mut count, mut last) = (0, 0, ' ');
    for (at, c) in text.char_indices() {
        (start, count, last) = if c == last { (start, count + 1, c) } else { (at, 1, c) };
        if count == LONGEST_RUN && (c.is_alphabetic() || c == '!') {
            return Some(start..text.len() - text[start..].trim_start_matches(c).len());
        }
    }
    None
}
