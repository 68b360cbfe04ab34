//! The words of a text as a set, to tell whether two replies say the same.

use super::passage::Passage;
use super::token::{Token, Word};
use crate::language;
use std::collections::BTreeSet;

/// The start of a text is enough to know it by.
const MOST_CHARACTERS: usize = 2000;

#[derive(Clone, Default)]
pub struct Wording {
    /// In lower case, without accents and Markdown.
    pub folded: String,
    /// The stems of the words that carry meaning, and the values.
    content: BTreeSet<String>,
}

impl Wording {
    pub fn new(text: &str) -> Self {
        let start: String = text.chars().take(MOST_CHARACTERS).collect();
        let passage = Passage::new(&start, language::words_of(language::of_reply("", &start)));
        let key = |token: &Token| match token {
            Token::Mark(_) => None,
            // A short text may not show its language, so all get one stemmer.
            Token::Word(word) if std::ptr::eq(word.language, language::english()) => Some(word.stem.clone()),
            Token::Word(word) => Some(Word::new(&word.text, language::english()).stem),
            value => Some(format!("{value:?}")),
        };
        Self { content: passage.content().filter_map(key).collect(), folded: passage.folded }
    }

    pub fn without(&self, other: &Self) -> Self {
        Self { folded: self.folded.clone(), content: &self.content - &other.content }
    }

    pub fn word_count(&self) -> usize {
        self.content.len()
    }

    pub fn shared_with(&self, other: &Self) -> usize {
        self.content.intersection(&other.content).count()
    }

    /// Whether about two thirds of the words of each are in the other.
    pub fn is_like(&self, other: &Self) -> bool {
        match self.word_count() + other.word_count() {
            0 => self.folded == other.folded,
            all => self.shared_with(other) * 3 >= all,
        }
    }
}

#[test]
fn two_replies_are_alike_if_only_a_reference_or_an_ending_differs() {
    let are_alike = |one, other| Wording::new(one).is_like(&Wording::new(other));
    assert!(are_alike("Sorry, I only know our shop. Reference 4471.", "Sorry, I only know our shops. Reference 9020"));
    assert!(!are_alike("Sorry, I only know our shop.", "Our shop opens at 9am and closes at 5pm."));
    assert!(are_alike("Yes", "yes") && !are_alike("Yes", "No"));
}
