//! Whether a value is the most or the least of something, and whether a span of time lies before an event or after it.

use crate::language::Language;
use crate::matching::token::{List, Token, leading_phrase, trailing_phrase};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bound {
    pub is_upper: bool,
    pub wording: Wording,
}

/// The kind of phrase that sets a bound. Two bounds that point in opposite directions may still agree by it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wording {
    UpTo,
    /// "Within", "before", "by".
    Deadline,
    Until,
    After,
    From,
    /// "More than", "exceeds".
    AnswerMatch,
    /// "Later than".
    TimeComparison,
    /// "Opens at".
    Verb,
    /// It is one end of "5 to 10".
    Range,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Before,
    After,
}

impl Wording {
    fn of(phrase: &str, language: &Language) -> Self {
        let bounds = &language.bounds;
        let lists = [
            (&bounds.up_to, Self::UpTo),
            (&bounds.deadline, Self::Deadline),
            (&bounds.until, Self::Until),
            (&bounds.after, Self::After),
            (&bounds.from, Self::From),
            (&bounds.exceeding, Self::AnswerMatch),
        ];
        let has_verb = phrase.rsplit_once(' ').is_some_and(|(_, last)| bounds.verb_endings.contains(last));
        let listed = lists.into_iter().find(|(list, _)| list.contains(phrase));
        listed.map_or(if has_verb { Self::Verb } else { Self::Other }, |(_, wording)| wording)
    }
}

/// The bound that the words before a value set, and how many of them it takes. A moment is a time or a date.
pub fn leading(before: &[Token], is_moment: bool) -> Option<(Bound, usize)> {
    let fillers = before.iter().rev().take(3).take_while(|token| token.is(|l| &l.bounds.fillers)).count();
    let before = &before[..before.len() - fillers];
    let ending = |list: List, is_upper| {
        let phrase = trailing_phrase(before, list)?;
        Some((Bound { is_upper, wording: Wording::of(phrase, before.last()?.language()?) }, phrase.split(' ').count()))
    };
    let (mut bound, mut length) = match before {
        [.., word, than] if than.is(|l| &l.bounds.than) && (is_less(word) || is_more(word)) => {
            let wording = if word.is(|l| &l.bounds.of_time) { Wording::TimeComparison } else { Wording::AnswerMatch };
            (Bound { is_upper: is_less(word), wording }, 2)
        }
        [.., Token::Mark(mark @ ('<' | '≤' | '>' | '≥'))] => {
            (Bound { is_upper: matches!(mark, '<' | '≤'), wording: Wording::AnswerMatch }, 1)
        }
        _ => ending(|l| &l.bounds.upper, true).or_else(|| ending(|l| &l.bounds.lower, false)).or_else(|| {
            ending(|l| &l.bounds.latest, true).or_else(|| ending(|l| &l.bounds.earliest, false)).filter(|_| is_moment)
        })?,
    };
    // "No more than" and "must not exceed" are upper bounds.
    let is_comparison = matches!(bound.wording, Wording::AnswerMatch | Wording::TimeComparison);
    let mut earlier = before[..before.len() - length].iter().rev().take(if is_comparison { 3 } else { 0 });
    if let Some(distance) = earlier.position(|token| token.is(|l| &l.bounds.reversing)) {
        (bound.is_upper, length) = (!bound.is_upper, length + distance + 1);
    }
    Some((bound, length + fillers))
}

fn is_less(word: &Token) -> bool {
    word.is(|l| &l.bounds.less)
}

fn is_more(word: &Token) -> bool {
    word.is(|l| &l.bounds.more)
}

/// The same for the words after it, as in "18 or over".
pub fn trailing(after: &[Token]) -> Option<(Bound, usize)> {
    let (is_upper, length) = match after {
        [joint, word, ..] if joint.is_and_or() && (is_less(word) || word.is(|l| &l.bounds.or_less)) => (true, 2),
        [joint, word, ..] if joint.is_and_or() && (is_more(word) || word.is(|l| &l.bounds.or_more)) => (false, 2),
        [Token::Mark('+'), ..] => (false, 1),
        _ => match leading_phrase(after, |l| &l.bounds.upper_after_value) {
            Some(length) => (true, length),
            None => (false, leading_phrase(after, |l| &l.bounds.lower_after_value)?),
        },
    };
    let is_for_next = after
        .get(length)
        .is_some_and(|next| next.is_value() || next.is(|l| &l.bounds.than) || next.is(|l| &l.numbers.to));
    (!is_for_next).then_some((Bound { is_upper, wording: Wording::Other }, length))
}

/// The bound that a heading or a subject names, as in "The maximum weight is".
pub fn named(words: &[Token]) -> Option<Bound> {
    let word = words.iter().rev().find(|word| word.is(|l| &l.bounds.maximum) || word.is(|l| &l.bounds.minimum))?;
    Some(Bound { is_upper: word.is(|l| &l.bounds.maximum), wording: Wording::Other })
}

pub fn side(word: &Token) -> Option<Side> {
    let is_before = word.is(|l| &l.bounds.before_event);
    is_before.then_some(Side::Before).or_else(|| word.is(|l| &l.bounds.after_event).then_some(Side::After))
}

impl Bound {
    /// "Until a day before" and "no later than a day before" both mean at least a day.
    pub fn counted_back(self, side_word: &Token) -> Self {
        let is_reversed = match self.wording {
            Wording::UpTo => side_word.is(|l| &l.bounds.deadline_before_event),
            wording => matches!(wording, Wording::Until | Wording::TimeComparison | Wording::From),
        };
        Self { is_upper: self.is_upper != is_reversed, ..self }
    }
}
