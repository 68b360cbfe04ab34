//! What another tool looks for in a reply, put as a pattern, and as plain text where that says the same.

use crate::assertion::pattern::looks_like_pattern;
use crate::case::has_variable;

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Anywhere,
    Start,
    End,
    Whole,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LetterCase {
    Kept,
    Ignored,
}

pub struct TextMatch {
    pub pattern: String,
    /// For `must_contain`.
    pub term: Option<String>,
    /// For `exact_text`.
    pub exact: Option<String>,
}

impl TextMatch {
    pub fn literal(text: &str, extent: Extent, letters: LetterCase) -> Self {
        Self::wildcard(&[text], extent, letters)
    }

    /// The pieces in this order, with any text between them.
    pub fn wildcard(pieces: &[&str], extent: Extent, letters: LetterCase) -> Self {
        let is_filled = |piece: &&str| !piece.trim().is_empty();
        let filled: Vec<_> = pieces.iter().copied().filter(is_filled).map(str::trim).collect();
        let at_start = matches!(extent, Extent::Start | Extent::Whole) && pieces.first().is_some_and(is_filled);
        let at_end = matches!(extent, Extent::End | Extent::Whole) && pieces.last().is_some_and(is_filled);
        let body = match filled.is_empty() {
            true if extent == Extent::Whole && pieces.len() == 1 => r"^\s*$".into(),
            true => r"\S".into(),
            false => filled.iter().map(|piece| escaped(piece)).collect::<Vec<_>>().join(".*"),
        };
        let source = [if at_start { "^" } else { "" }, &body, if at_end { "$" } else { "" }].concat();
        let only = filled.first().filter(|_| filled.len() == 1).map(|text| (*text).to_owned());
        let is_term = |text: &String| {
            reads_as_words(text) && (letters == LetterCase::Ignored || !text.contains(char::is_uppercase))
        };
        Self {
            term: only.clone().filter(|text| !at_start && !at_end && is_term(text)),
            exact: only.filter(|text| at_start && at_end && letters == LetterCase::Kept && !text.contains("${")),
            ..Self::regex(&source, letters, if filled.len() > 1 { "s" } else { "" })
        }
    }

    pub fn regex(source: &str, letters: LetterCase, flags: &str) -> Self {
        let flags = [if letters == LetterCase::Ignored { "i" } else { "" }, flags].concat();
        let source = if has_variable(source) { &source.replace("${", r"$\{") } else { source };
        // A case takes slashes at the ends for delimiters, and drops the spaces there.
        let is_bare = flags.is_empty() && !source.starts_with('/') && source.trim() == source;
        Self { pattern: if is_bare { source.into() } else { format!("/{source}/{flags}") }, term: None, exact: None }
    }
}

/// A page may break its lines elsewhere than the bot did.
pub fn escaped(text: &str) -> String {
    text.split_whitespace().map(regex::escape).collect::<Vec<_>>().join(r"\s+")
}

/// A term is matched by its words, so the signs of code and markup would be lost in one.
fn reads_as_words(text: &str) -> bool {
    let has_code = text.contains(['<', '>', '{', '}', '\\', '|', '^', '=', '~']) || text.contains("++");
    let is_bracketed = text.contains(['[', ']']) && !text.contains("](");
    text.contains(char::is_alphanumeric) && !has_code && !is_bracketed && !looks_like_pattern(text)
}
