//! The words by which a claim is compared with a source, and by which a source is looked up.

use super::passage::{Passage, is_content};
use super::token::{Token, fold, respell};
use crate::language::{self, Language};

/// Words that agree in this many letters are looked up as one, which serves languages that have no stemmer here.
const LETTERS_OF_A_TERM: usize = 6;

/// A sentence or a few, as words that are asserted or denied.
pub struct Statement {
    keywords: Vec<Keyword>,
    has_value: bool,
    has_denial: bool,
}

/// A word or a value that carries meaning.
pub struct Keyword {
    token: Token,
    is_denied: bool,
}

impl Statement {
    pub fn new(text: &str, language: &'static Language) -> Self {
        let passage = Passage::new(text, language);
        let tokens = passage.sentences.iter().flat_map(|sentence| sentence.tokens.iter().zip(&sentence.denied));
        let keywords = tokens.filter(|(token, _)| is_keyword(token));
        Self {
            keywords: keywords.map(|(token, &is_denied)| Keyword { token: token.clone(), is_denied }).collect(),
            has_value: passage.tokens().any(|token| is_figure(token) && *token != Token::Number(1.0)),
            has_denial: passage.has_denial() || passage.has(|l| &l.claims.implied_denials),
        }
    }

    /// Each of them once.
    pub fn keywords(&self) -> impl Iterator<Item = &Keyword> {
        let is_first = |(at, word): &(usize, &Keyword)| !self.keywords[..*at].iter().any(|other| word.is_like(other));
        self.keywords.iter().enumerate().filter(is_first).map(|(_, word)| word)
    }

    pub fn has(&self, word: &Keyword) -> bool {
        self.keywords.iter().any(|own| word.is_like(own))
    }

    /// A number, a time or a date. "One" is too often a pronoun to count.
    pub fn has_value(&self) -> bool {
        self.has_value
    }

    /// Whether one of the two has a denial that the other lacks, and it covers a word of both.
    pub fn opposes(&self, other: &Self) -> bool {
        let denies = |one: &Self, other: &Self| {
            let is_only_denied = |word: &Keyword| one.keywords.iter().all(|own| own.is_denied || !own.is_like(word));
            !other.has_denial
                && one.keywords.iter().any(|word| word.is_denied && other.has(word) && is_only_denied(word))
        };
        denies(self, other) || denies(other, self)
    }

    /// Whether it has the word just as the claim does, asserted or denied.
    pub fn agrees_on(&self, word: &Keyword) -> bool {
        self.keywords.iter().any(|own| word.is_like(own) && word.is_denied == own.is_denied)
    }
}

impl Keyword {
    pub fn is_value(&self) -> bool {
        is_figure(&self.token)
    }

    fn is_like(&self, other: &Self) -> bool {
        is_akin(&self.token, &other.token)
    }
}

fn is_figure(token: &Token) -> bool {
    token.is_value() && !matches!(token, Token::Days(_))
}

pub(super) fn is_keyword(token: &Token) -> bool {
    is_content(token) && !matches!(token, Token::Mark(_)) && !token.is(|l| &l.claims.fillers)
}

/// Two forms of one word, or a compound and its last part, or two spellings of a value.
pub(super) fn is_akin(a: &Token, b: &Token) -> bool {
    let (Token::Word(a), Token::Word(b)) = (a, b) else { return a.is_met_by(b) };
    let (short, long) = if a.stem.len() < b.stem.len() { (&a.stem, &b.stem) } else { (&b.stem, &a.stem) };
    let shared = short.bytes().zip(long.bytes()).take_while(|(a, b)| a == b).count();
    short == long
        || (shared == short.len() && (shared >= 5 || (shared >= 3 && long.len() == shared + 1 && long.ends_with('n'))))
        || (shared >= 6 && shared + 2 >= short.len())
        || (short.len() >= 5 && long.len() >= short.len() + 4 && long.ends_with(short))
}

/// Gives each term by which a text is indexed, in order. It reads no values, so it is much faster than `Statement`.
pub fn for_each_term(text: &str, language: &'static Language, mut take: impl FnMut(&str)) {
    let folded = respell(text, language);
    // Each character of a script without spaces is a term.
    let is_unspaced = |c: char| matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}');
    for run in folded.split(|c: char| !c.is_alphanumeric()).flat_map(|run| run.split_inclusive(is_unspaced)) {
        let (digits, letters) = run.split_at(run.bytes().take_while(u8::is_ascii_digit).count());
        if !digits.is_empty() {
            take(digits);
        }
        if letters.is_empty() {
            continue;
        }
        match Token::word(letters, language) {
            Token::Word(word) if word.is_function => {}
            Token::Word(word) => match language.numbers.cardinals.get(&word.text).filter(|_| word.is_numeral) {
                Some(number) => take(&number.to_string()),
                None => {
                    let end = word.stem.char_indices().nth(LETTERS_OF_A_TERM).map_or(word.stem.len(), |(at, _)| at);
                    take(&word.stem[..end]);
                }
            },
            _ => {}
        }
    }
}

/// Whether the text is only a courtesy, an offer of help, a refusal or a pointer to elsewhere.
pub fn is_small_talk(text: &str) -> bool {
    let language = language::any();
    let folded = fold(text);
    let patterns = [&language.claims.small_talk, &language.replies.declining, &language.replies.lost];
    patterns.iter().any(|pattern| pattern.is_match(&folded))
}

/// Whether the text promises something, or sets a condition.
pub fn is_commitment(text: &str) -> bool {
    language::any().claims.commitment.is_match(&fold(text))
}

/// The words that have a capital inside a sentence. A language that gives one to every noun has none.
pub fn names<'a>(text: &'a str, language: &'static Language) -> Vec<&'a str> {
    let words = || text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    if language.spelling.capitalises_nouns {
        return Vec::new();
    }
    // A name after another and a comma often only says where that one is.
    let leads_on = |word: &str| {
        word.ends_with(char::is_alphanumeric) || (word.ends_with(',') && word.starts_with(char::is_lowercase))
    };
    let inner =
        words().skip(1).zip(text.split_whitespace()).filter_map(|(word, before)| leads_on(before).then_some(word));
    let inner = inner.filter_map(|word| word.split(['\'', '’', '-']).next());
    let is_name = |word: &&str| {
        word.starts_with(char::is_uppercase)
            && word.chars().any(char::is_lowercase)
            && Passage::new(word, language).tokens().any(|token| is_keyword(token) && !token.is_value())
    };
    inner.filter(is_name).collect()
}

#[test]
fn a_denial_opposes_only_what_it_covers() {
    let opposes = |a, b| Statement::new(a, language::english()).opposes(&Statement::new(b, language::english()));
    assert!(opposes("Cats are allowed in the lounge.", "Cats are not allowed in the lounge."));
    assert!(!opposes("Cats can't enter the lounge.", "Cats are not allowed in the lounge."));
    assert!(!opposes("We take cash.", "We take cash, but we do not take cheques."));
}

#[test]
fn terms_are_alike_for_the_spellings_of_a_word_or_a_number() {
    let terms = |text| {
        let mut terms = Vec::new();
        for_each_term(text, language::english(), |term| terms.push(term.to_owned()));
        terms
    };
    assert_eq!(terms("The **Cafés** open for five hours"), terms("cafe opening: 5h"));
    assert_eq!(terms("送料無料").len(), 4);
}
