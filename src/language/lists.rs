//! The kinds of list that a language file holds.

use regex::Regex;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::OnceLock;

/// Words or phrases, in the order of the file.
#[derive(Deserialize)]
pub struct Words(Vec<String>);

impl Words {
    pub fn contains(&self, word: &str) -> bool {
        self.iter().any(|known| known == word)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// The first one, which stands for them all.
    pub fn usual(&self) -> &str {
        self.iter().next().unwrap_or_default()
    }

    /// A piece of a regular expression that matches any word of these lists.
    pub fn regex_of(lists: &[&Self]) -> String {
        either_of(lists.iter().flat_map(|list| list.iter()).map(regex::escape))
    }
}

/// Lists of words, each under the name of what its words mean.
#[derive(Deserialize)]
#[serde(from = "BTreeMap<String, Words>")]
pub struct Groups {
    words_by_name: BTreeMap<String, Words>,
    name_by_word: BTreeMap<String, String>,
}

impl From<BTreeMap<String, Words>> for Groups {
    fn from(words_by_name: BTreeMap<String, Words>) -> Self {
        let pairs = words_by_name.iter().flat_map(|(name, words)| words.iter().map(|word| (word.into(), name.clone())));
        Self { name_by_word: pairs.collect(), words_by_name }
    }
}

impl Groups {
    pub fn name_of(&self, word: &str) -> Option<&str> {
        self.name_by_word.get(word).map(String::as_str)
    }

    pub fn usual_word(&self, name: &str) -> Option<&str> {
        self.words_by_name.get(name).map(Words::usual)
    }
}

/// Regular expressions of which any may match. They are compiled on first use, since a command needs few of them.
#[derive(Deserialize)]
#[serde(from = "Vec<String>")]
pub struct Pattern {
    source: String,
    compiled: OnceLock<Regex>,
}

impl From<Vec<String>> for Pattern {
    fn from(alternatives: Vec<String>) -> Self {
        let source = either_of(alternatives.iter().map(|alternative| with_ascii_boundaries(alternative)));
        #[cfg(test)]
        super::tests::LOADED_PATTERNS.with_borrow_mut(|loaded| loaded.push(source.clone()));
        Self { source, compiled: OnceLock::new() }
    }
}

impl std::ops::Deref for Pattern {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        self.compiled.get_or_init(|| Regex::new(&self.source).expect("a test compiles every pattern"))
    }
}

/// A Unicode word boundary would rule out the fast matcher for any text that is not ASCII. An ASCII one sees no edge
/// beside an accented letter, so a pattern that has one looks only at the outer side of its words.
fn with_ascii_boundaries(pattern: &str) -> String {
    let has_accents = pattern.contains(|sign: char| sign.is_alphabetic() && !sign.is_ascii());
    let mut pieces = pattern.split(r"\b");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |before, after| {
        let ends_word = before.ends_with(|sign: char| sign.is_alphabetic() || sign == ')');
        let starts_word = after.starts_with(char::is_alphabetic)
            || (after.starts_with(['(', '[']) && !ends_word)
            || after.starts_with(r"\S");
        let side = match (has_accents, starts_word || before.is_empty()) {
            (false, _) => "",
            (true, true) => "{start-half}",
            (true, false) => "{end-half}",
        };
        format!(r"{before}(?-u:\b{side}){after}")
    })
}

/// One group that matches any of the alternatives, and nothing if there are none. Each keeps its flags to itself.
pub fn either_of(alternatives: impl IntoIterator<Item = String>) -> String {
    let groups: Vec<_> = alternatives.into_iter().map(|alternative| format!("(?:{alternative})")).collect();
    if groups.is_empty() { r"[^\s\S]".into() } else { format!("(?:{})", groups.join("|")) }
}

#[test]
fn a_word_has_edges_beside_an_accented_letter_too() {
    let pattern = Pattern::from(vec![r"\b(où|été|quand)\b".to_owned()]);
    assert_eq!(
        ["où est", "un été.", "quand", "société", "quandary"].map(|text| pattern.is_match(text)),
        [true, true, true, false, false]
    );
}
