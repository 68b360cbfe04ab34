//! Cuts an expected answer into the things that it says.

use super::passage::{Passage, is_content, is_stop_of_date};
use super::token::Token;
use crate::language::{self, Language, PerLanguage, Words};
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

static SENTENCE_END: LazyLock<Regex> = crate::pattern!(&{
    let calendar = &language::english().calendar;
    let half_of_day = Words::regex_of(&[&calendar.am, &calendar.pm]);
    format!(r#"(?:(?:\p{{L}}{{3}}|\d|{half_of_day}|[)%"”])[.!?;]|[!?])\s+|\n+|[。；！？]"#)
});
/// Where a sentence may be cut. The group holds the joints that also stand inside one thought.
static JOINT: PerLanguage<Regex> = PerLanguage::new(|Language { grammar, .. }| {
    let (and_but, or) = (Words::regex_of(&[&grammar.and, &grammar.but]), Words::regex_of(&[&grammar.or]));
    Regex::new(&format!("(?i),? (?:{and_but}|&) |(,? {or} |, )")).expect("the words are escaped")
});
/// A shorter part of a sentence says too little by itself.
const FEWEST_WORDS: usize = 3;
const MOST_PARTS: usize = 20;

pub struct Claim {
    pub tokens: Vec<Token>,
    pub is_denial: bool,
    /// As it was written, or the whole sentence if it cannot stand alone.
    pub text: String,
}

/// Initials and abbreviations such as "St." end no sentence.
pub fn split_sentences(text: &str) -> Vec<&str> {
    let ends = SENTENCE_END
        .find_iter(text)
        .filter(|end| !end.as_str().find('.').is_some_and(|at| is_stop_of_date(text, end.start() + at)))
        .map(|end| end.end())
        .chain([text.len()]);
    let sentences = ends.scan(0, |start, end| Some(text[std::mem::replace(start, end)..end].trim()));
    sentences.filter(|sentence| !sentence.is_empty()).collect()
}

/// Whether it is a sentence, rather than a name or a phrase that answers only beside its question.
pub fn is_statement(text: &str, language: &'static Language) -> bool {
    language::word_count(text) >= FEWEST_WORDS
        && (text.ends_with(['.', '!', '。']) || Passage::new(text, language).has_subject_or_verb())
}

/// Whether it is a name: the model knows too little of the world to accept another in its place.
pub fn is_name(text: &str, language: &Language) -> bool {
    let mut words = text.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 3);
    !language.spelling.capitalises_nouns
        && words.clone().next().is_some()
        && words.all(|word| word.starts_with(char::is_uppercase))
}

pub fn claims(expected: &str, language: &'static Language) -> Vec<Claim> {
    let mut claims = Vec::new();
    for written in split_sentences(expected) {
        let passage = Passage::new(written, language);
        let tokens: Vec<_> = passage.tokens().cloned().collect();
        let denied: Vec<_> = passage.sentences.iter().flat_map(|sentence| &sentence.denied).collect();
        let parts = parts(written, &tokens, language);
        for (text, place) in parts.iter().filter(|(_, place)| tokens[place.clone()].iter().any(is_content)) {
            let text = match parts.len() > 1 && text.split_whitespace().count() >= FEWEST_WORDS {
                true if is_statement(written, language) => format!("{}.", text.trim_end_matches(['.', ';'])),
                true => (*text).to_owned(),
                false => written.to_owned(),
            };
            claims.push(Claim {
                tokens: tokens[place.clone()].to_vec(),
                is_denial: denied[place.clone()].contains(&&true),
                text,
            });
        }
    }
    claims
}

/// Each part's text and its place among the sentence's tokens. A value, such as "between 3 and 5", is never cut.
fn parts<'a>(written: &'a str, tokens: &[Token], language: &'static Language) -> Vec<(&'a str, Range<usize>)> {
    let tokens_of = |text: &str| Passage::new(text, language).tokens().cloned().collect::<Vec<_>>();
    let (mut parts, mut start, mut first) = (Vec::new(), 0, 0);
    for joint in JOINT.of(language).captures_iter(written).take(MOST_PARTS) {
        let (is_loose, joint) = (joint.get(1).is_some(), joint.get_match());
        let (before, after) = (tokens_of(&written[..joint.start()]), tokens_of(&written[joint.end()..]));
        if !tokens.starts_with(&before)
            || !tokens.ends_with(&after)
            || before.len() + after.len() > tokens.len()
            || before.len() <= first
        {
            continue;
        }
        // A comma or an "or" also stands inside one thought, as in "Leeds, England" or "a day or two".
        let next = JOINT.of(language).split(&written[joint.end()..]).next().unwrap_or_default();
        let is_apart = || {
            let own = &before[first..];
            is_statement(written, language)
                && own.iter().any(is_content)
                && !own[0].is(|l| &l.grammar.dependent_openings)
                && Passage::new(next, language).content().count() > 1
        };
        if !is_loose || is_apart() {
            parts.push((&written[start..joint.start()], first..before.len()));
            (start, first) = (joint.end(), tokens.len() - after.len());
        }
    }
    parts.push((&written[start..], first..tokens.len()));
    parts
}
