//! Finds a term in a reply, and tells a statement of it from a denial or an echo of the question.

use super::Exchange;
use super::passage::{Passage, Sentence, is_content};
use super::token::{List, Token, fold};
use super::values::same_spans;
use crate::language::{self, Language};
use crate::matching::Term;
use std::mem::discriminant;

/// How a reply has a term, from the weakest evidence to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    Absent,
    /// Only where the reply repeats the question.
    Echoed,
    Denied,
    Stated,
}

pub fn presence(term: &Term, exchange: &Exchange) -> Presence {
    term.alternatives().iter().map(|text| presence_of(text, exchange)).max().unwrap_or(Presence::Absent)
}

#[cfg(feature = "local-judge")]
pub fn opens_with_yes(text: &str, language: &Language) -> bool {
    language.replies.affirming.find(&fold(text)).is_some_and(|found| found.start() == 0)
}

/// Whether finding the term is proof in any language: it is a value, or the reply has hardly another word.
pub fn shows_no_denial(term: &Term, exchange: &Exchange) -> bool {
    let is_proof = |text: &String| {
        let wanted = tokens_of(text, exchange.language());
        let is_bare = exchange.answer.tokens().all(|token| wanted.iter().any(|own| own.is_met_by(token)));
        presence_of(text, exchange) == Presence::Stated && (is_bare || wanted.iter().any(Token::is_value))
    };
    term.alternatives().iter().any(is_proof)
}

pub fn is_mentioned(term: &Term, exchange: &Exchange) -> bool {
    presence(term, exchange) != Presence::Absent
}

fn presence_of(text: &str, exchange: &Exchange) -> Presence {
    let wanted = tokens_of(text, exchange.language());
    if is_link_target(text, &wanted, exchange) {
        return Presence::Stated;
    }
    if wanted.is_empty() {
        return if exchange.reply.text.contains(text) { Presence::Stated } else { Presence::Absent };
    }
    let spellings = spellings(&wanted);
    let is_from_question =
        exchange.question.sentences.iter().any(|asked| find(&wanted, &asked.tokens).next().is_some());
    let mut mentions = Vec::new();
    for sentence in &exchange.answer.sentences {
        for (at, length) in spellings.iter().flat_map(|spelling| find(spelling, &sentence.tokens)) {
            let presence = if is_from_question && is_echo(sentence, &exchange.question) {
                let Passage { language, folded, .. } = &exchange.answer;
                if language.replies.affirming.is_match(folded) { Presence::Stated } else { Presence::Echoed }
            } else if sentence.denied[at] && !exchange.expects_denial {
                Presence::Denied
            } else {
                Presence::Stated
            };
            let is_implied =
                length == 1 && matches!(sentence.tokens[at], Token::Days(_)) && sentence.tokens[at] != wanted[0];
            mentions.push((!is_implied, presence));
        }
    }
    // In "every day except Sunday", the day that is named outweighs the range that covers it.
    let across_sentences = || find(&wanted, &exchange.answer.tokens().cloned().collect::<Vec<_>>()).next().is_some();
    match mentions.into_iter().max() {
        Some((_, presence)) => presence,
        None if Passage::new(text, exchange.language()).sentences.len() > 1 && across_sentences() => Presence::Stated,
        None => Presence::Absent,
    }
}

fn tokens_of(text: &str, language: &'static Language) -> Vec<Token> {
    let read = |language| Passage::new(text, language).tokens().cloned().collect::<Vec<_>>();
    let (own, are_values) =
        (read(language), |tokens: &Vec<Token>| !tokens.is_empty() && tokens.iter().all(Token::is_value));
    // "9am" and "Monday" are found in a reply in any language.
    let may_be_english = !std::ptr::eq(language, language::english()) && !are_values(&own);
    may_be_english.then(|| read(language::english())).filter(are_values).unwrap_or(own)
}

fn is_link_target(text: &str, wanted: &[Token], exchange: &Exchange) -> bool {
    exchange.reply.links().any(|link| {
        let target = link.url.trim_start_matches("mailto:").trim_start_matches("tel:");
        match wanted {
            [wanted @ (Token::Address(_) | Token::Phone(_))] => {
                tokens_of(target, exchange.language()).iter().any(|found| wanted.is_met_by(found))
            }
            _ => {
                text.len() > 1
                    && text.contains(['/', '.'])
                    && !text.contains(' ')
                    && text.contains(char::is_alphabetic)
                    && fold(target).contains(&fold(text))
            }
        }
    })
}

/// The tokens themselves, and the same with a length of time in other units.
pub fn spellings(tokens: &[Token]) -> Vec<Vec<Token>> {
    let mut spellings = vec![tokens.to_vec()];
    for (at, pair) in tokens.windows(2).enumerate() {
        if let [Token::Number(number), unit] = pair {
            spellings
                .extend(same_spans(*number, unit).iter().map(|span| [&tokens[..at], span, &tokens[at + 2..]].concat()));
        }
    }
    spellings
}

/// Each place and length at which `wanted` stands in `tokens`. "Wi-Fi" and "wifi" are the same word.
pub fn find<'a>(wanted: &'a [Token], tokens: &'a [Token]) -> impl Iterator<Item = (usize, usize)> + 'a {
    (0..tokens.len()).filter_map(move |start| {
        let (mut left, mut at) = (wanted, start);
        while let Some(next) = left.first() {
            let (taken, used) = match (left, &tokens[at..]) {
                (_, [found, ..]) if next.is_met_by(found) => (1, 1),
                ([a, b, ..], [found, ..]) if is_joined(a, b, found) => (2, 1),
                (_, [a, b, ..]) if is_joined(a, b, next) => (1, 2),
                _ => return None,
            };
            (left, at) = (&left[taken..], at + used);
        }
        Some((start, at - start))
    })
}

fn is_joined(first: &Token, second: &Token, whole: &Token) -> bool {
    !first.text().is_empty()
        && second.text().len() > 1
        && whole.text().strip_prefix(first.text()) == Some(second.text())
}

/// Whether the sentence gives the question back rather than answering it.
pub fn is_echo(sentence: &Sentence, question: &Passage) -> bool {
    let is_repeated = || {
        let content: Vec<_> = sentence.tokens.iter().filter(|token| is_content(token)).collect();
        content.iter().filter(|token| question.mentions(token)).count() * 3 >= content.len() * 2
    };
    (sentence.is_question && is_repeated())
        || question
            .language
            .replies
            .quoting
            .is_match(&sentence.tokens.iter().map(Token::text).collect::<Vec<_>>().join(" "))
}

/// Whether the reply has a value of the missing term's kind that neither the question nor another term explains.
pub fn has_rival(missing: &Term, all: &[Term], exchange: &Exchange) -> bool {
    let explained: Vec<_> =
        all.iter().flat_map(Term::alternatives).flat_map(|text| tokens_of(text, exchange.language())).collect();
    missing
        .alternatives()
        .iter()
        .any(|text| has_other_value(&tokens_of(text, exchange.language()), &explained, exchange))
}

/// Whether the reply gives the first value of `wanted` differently: another time, or another number of the same unit.
pub fn has_other_value(wanted: &[Token], explained: &[Token], exchange: &Exchange) -> bool {
    let Some(at) = wanted.iter().position(Token::is_value) else { return false };
    let (value, unit) = (&wanted[at], wanted.get(at + 1).filter(|unit| !unit.is_value() && is_content(unit)));
    let is_same_unit = |found: Option<&Token>| match (unit, found) {
        _ if !matches!(value, Token::Number(_)) => !matches!(value, Token::Days(_) | Token::Address(_)),
        (Some(unit), Some(found)) => {
            let are_both = |list: List| unit.is(list) && found.is(list);
            unit.is_met_by(found) || are_both(|l| &l.units.currencies) || are_both(|l| &l.units.long_spans)
        }
        _ => false,
    };
    exchange.answer.sentences.iter().any(|sentence| {
        sentence.tokens.iter().enumerate().any(|(index, found)| {
            let is_explained =
                explained.iter().any(|known| known.is_met_by(found)) || exchange.question.mentions(found);
            discriminant(found) == discriminant(value) && !is_explained && is_same_unit(sentence.tokens.get(index + 1))
        })
    })
}
