//! A list of regular expressions in a language file, of which any may match.

use super::lists::either_of;
use regex::{Match, Regex, Replacer};
use regex_automata::Input;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::util::pool::Pool;
use serde::Deserialize;
use std::borrow::Cow;
use std::sync::OnceLock;

const IS_TESTED: &str = "a test compiles every pattern";

/// It is compiled on first use, since a command needs few patterns.
#[derive(Deserialize)]
#[serde(from = "Vec<String>")]
pub struct Pattern {
    pub(super) source: String,
    regex: OnceLock<Regex>,
    automaton: OnceLock<Box<(DFA, Pool<Option<Cache>>)>>,
}

impl Pattern {
    /// Most patterns never match in a run. A whole `Regex` takes several times the time and memory to build.
    pub fn is_match(&self, text: &str) -> bool {
        let (automaton, caches) = self.automaton();
        let mut cache = caches.get();
        let cache = cache.get_or_insert_with(|| automaton.create_cache());
        let found = automaton.try_search_fwd(cache, &Input::new(text).earliest(true));
        found.expect("the automaton is not set up to give up").is_some()
    }

    pub fn find<'t>(&self, text: &'t str) -> Option<Match<'t>> {
        self.is_match(text).then(|| Regex::find(self, text))?
    }

    pub fn replace_all<'t>(&self, text: &'t str, replacement: impl Replacer) -> Cow<'t, str> {
        if self.is_match(text) { Regex::replace_all(self, text, replacement) } else { text.into() }
    }

    fn automaton(&self) -> &(DFA, Pool<Option<Cache>>) {
        self.automaton.get_or_init(|| {
            let config = DFA::config().skip_cache_capacity_check(true);
            let automaton = DFA::builder().configure(config).build(&self.source).expect(IS_TESTED);
            Box::new((automaton, Pool::new(|| None)))
        })
    }
}

impl From<Vec<String>> for Pattern {
    fn from(alternatives: Vec<String>) -> Self {
        #[cfg(test)]
        super::tests::LOADED_PATTERNS.with_borrow_mut(|loaded| loaded.push(alternatives.clone()));
        let source = either_of(alternatives.iter().map(|alternative| with_ascii_boundaries(alternative)));
        Self { source, regex: OnceLock::new(), automaton: OnceLock::new() }
    }
}

impl std::ops::Deref for Pattern {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        self.regex.get_or_init(|| Regex::new(&self.source).expect(IS_TESTED))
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

#[test]
fn a_word_has_edges_beside_an_accented_letter_too() {
    let pattern = Pattern::from(vec![r"\b(où|été|quand)\b".to_owned()]);
    assert_eq!(
        ["où est", "un été.", "quand", "société", "quandary"].map(|text| pattern.is_match(text)),
        [true, true, true, false, false]
    );
}
