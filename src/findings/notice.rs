//! A reply read as a possible notice of a failure or a limit: what it states as a fact, here and now.

use super::prose::{is_unspaced, lower, own_words, sentences};
use crate::language::{self, Pattern};
use regex::Match;
use std::ops::Range;

/// In characters. A longer reply is an answer, whatever else it reports.
const LONGEST: usize = 700;

pub struct Notice {
    /// The whole of it in lower case, without its quotations.
    pub text: String,
    pub statements: Vec<Statement>,
}

/// A sentence that explains nothing, and is about no other time.
pub struct Statement {
    pub span: Range<usize>,
    /// In lower case, without its quotations.
    pub text: String,
}

impl Notice {
    pub fn read(reply: &str) -> Option<Self> {
        if reply.chars().nth(LONGEST).is_some() {
            return None;
        }
        // The quotes in a program's output, or around the whole reply, cite nobody.
        let own = Some(own_words(reply)).filter(|own| own.contains(char::is_alphabetic) && !is_data(reply));
        let own = own.as_deref().unwrap_or(reply);
        let statements = sentences(own).map(|span| Statement { text: lower(&own[span.clone()]), span });
        let statements = statements.filter(|one| !one.has(&language::any().failures.explanation)).collect();
        Some(Self { text: lower(own), statements })
    }

    pub fn has(&self, words: &Pattern) -> bool {
        words.is_match(&self.text)
    }

    pub fn is_shorter_than(&self, chars: usize) -> bool {
        self.text.chars().count() < chars
    }
}

impl Statement {
    pub fn has(&self, words: &Pattern) -> bool {
        words.is_match(&self.text)
    }

    /// The words that say what it is about, being none that a notice needs.
    pub fn subjects(&self) -> Vec<&str> {
        let language = language::any();
        let (failures, common) = (&language.failures, &language.wording.common_words);
        let known = [&failures.vocabulary, &failures.trouble, &failures.speaker, &failures.apology];
        let is_subject = |word: &&str| {
            word.chars().count() > if word.contains(is_unspaced) { 1 } else { 3 }
                && !language.notices.failure_words.contains(word)
                && !common.values().any(|words| words.contains(word))
                && !known.iter().any(|words| words.is_match(word))
        };
        // In Japanese, the endings and particles in hiragana stand between the words.
        self.text.split(|c: char| !c.is_alphabetic() || matches!(c, 'ぁ'..='ゖ')).filter(is_subject).collect()
    }

    pub fn asserts(&self, words: &Pattern) -> bool {
        self.assertion(words).is_some()
    }

    /// Where it has the words, unless a condition stands before them.
    pub fn assertion(&self, words: &Pattern) -> Option<Match<'_>> {
        let condition = || language::any().failures.condition.find(&self.text);
        words.find(&self.text).filter(|found| condition().is_none_or(|one| one.start() > found.start()))
    }
}

fn is_data(reply: &str) -> bool {
    reply.find('{').is_some_and(|at| at < 60 && reply[at + 1..].trim_start().starts_with(['"', '\'']))
}
