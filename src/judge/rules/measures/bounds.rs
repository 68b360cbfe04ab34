//! Whether a value is the most or the least of something, and whether a span of time lies before an event or after it.

use crate::judge::rules::token::{Token, is_among};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bound {
    pub is_upper: bool,
    /// The words that set it.
    pub phrase: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Before,
    After,
}

pub const RANGE: &str = "range";
const UPPER: &str = "up to,upto,under,below,at most,within,inside,as much as,as many as,as long as,as high as,maximum,max,\
    capped at,limited to,until,till,before,prior to";
const LOWER: &str = "over,above,at least,minimum,as little as,as low as,as few as,upwards,in excess,beyond,after,exceed,exceeds,\
    exceeding,starting at,starts at,start at,from";
/// These bound only a time or a date.
const LATEST: &str = "by,close at,closes at,closing at,shut at,shuts at,end at,ends at,ends on,finishes at";
const EARLIEST: &str = "open at,opens at,opening at,opens on,begin at,begins at,starts on";
const LESS: &str = "less fewer lower smaller shorter lighter younger cheaper earlier sooner";
const MORE: &str = "more greater higher larger bigger longer heavier older later";
const FILLERS: &str = "a an the of just about around roughly approximately age aged total";

/// The bound that the words before a value set, and how many of them it takes.
pub fn leading(before: &[Token], is_moment: bool) -> Option<(Bound, usize)> {
    let fillers = before.iter().rev().take(3).take_while(|token| token.is_one_of(FILLERS)).count();
    let before = &before[..before.len() - fillers];
    let ending = |phrases: &'static str, is_upper| {
        let ends_with = |phrase: &&str| {
            let mut words = before.iter().rev();
            phrase.rsplit(' ').all(|word| words.next().is_some_and(|token| token.text() == word))
        };
        phrases.split(',').find(ends_with).map(|phrase| (Bound { is_upper, phrase }, phrase.split(' ').count()))
    };
    let (mut bound, mut length) = match before {
        [.., word, than] if than.text() == "than" && (word.is_one_of(LESS) || word.is_one_of(MORE)) => {
            let phrase = if word.is_one_of("earlier sooner later") { "later" } else { "than" };
            (Bound { is_upper: word.is_one_of(LESS), phrase }, 2)
        }
        [.., Token::Mark(mark @ ('<' | '≤' | '>' | '≥'))] => {
            (Bound { is_upper: matches!(mark, '<' | '≤'), phrase: "than" }, 1)
        }
        _ => ending(UPPER, true)
            .or_else(|| ending(LOWER, false))
            .or_else(|| ending(LATEST, true).or_else(|| ending(EARLIEST, false)).filter(|_| is_moment))?,
    };
    // "No more than" and "must not exceed" are upper bounds.
    let is_comparison = is_among(bound.phrase, "than later") || bound.phrase.starts_with("exceed");
    let mut earlier = before[..before.len() - length].iter().rev().take(if is_comparison { 3 } else { 0 });
    if let Some(distance) = earlier.position(|token| token.is_one_of("no not never")) {
        (bound.is_upper, length) = (!bound.is_upper, length + distance + 1);
    }
    Some((bound, length + fillers))
}

/// The same for the words after it, as in "18 or over".
pub fn trailing(after: &[Token]) -> Option<(Bound, usize)> {
    let words: Vec<_> = after.iter().take(3).map(Token::text).collect();
    let (is_upper, length) = match words[..] {
        ["or" | "and", word, ..] if is_among(word, LESS) || is_among(word, "under below") => (true, 2),
        ["or" | "and", word, ..] if is_among(word, MORE) || is_among(word, "over above up upwards") => (false, 2),
        ["at", "the", "latest" | "most", ..] => (true, 3),
        ["at", "the", "earliest" | "least", ..] => (false, 3),
        ["at", "most", ..] => (true, 2),
        ["at", "least", ..] => (false, 2),
        ["max" | "maximum", ..] => (true, 1),
        ["minimum" | "onwards" | "onward", ..] => (false, 1),
        _ if after.first() == Some(&Token::Mark('+')) => (false, 1),
        _ => return None,
    };
    let is_for_next = after.get(length).is_some_and(|next| next.is_value() || next.is_one_of("than to"));
    (!is_for_next).then_some((Bound { is_upper, phrase: "or" }, length))
}

/// The bound that a heading or a subject names, as in "The maximum weight is".
pub fn named(words: &[Token]) -> Option<Bound> {
    let word = words.iter().rev().find(|word| word.is_one_of("maximum max minimum"))?;
    Some(Bound { is_upper: word.text() != "minimum", phrase: "named" })
}

pub fn side(word: &Token) -> Option<Side> {
    let is_before = word.is_one_of("before beforehand prior ahead advance notice early earlier");
    (is_before || word.is_one_of("after afterwards later late following")).then_some(if is_before {
        Side::Before
    } else {
        Side::After
    })
}

impl Bound {
    /// "Until a day before" and "no later than a day before" both mean at least a day.
    pub fn counted_back(self, side_word: &Token) -> Self {
        let is_deadline = self.phrase == "up to" && side_word.is_one_of("before prior beforehand");
        Self { is_upper: self.is_upper != (is_deadline || is_among(self.phrase, "until till later from")), ..self }
    }
}
