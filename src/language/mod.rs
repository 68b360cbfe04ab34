//! The words of each human language, read from one data file for each. `en.toml` explains the format.

mod audit;
mod defects;
mod detect;
mod judging;
mod lists;
mod load;
mod pages;
mod pattern;
mod simulation;
mod site;
#[cfg(test)]
mod tests;

pub use detect::{of, of_page, of_reply, of_sentence, of_tag, of_text_beside, word_count};
pub use judging::{Dimension, Stemmer};
pub use lists::{Groups, Words};
pub use pattern::Pattern;
pub use site::Site;

use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};
pub use whatlang::Lang;

macro_rules! files {
    ($($code:literal),+ $(,)?) => { &[$(($code, include_str!(concat!($code, ".toml")))),+] };
}

/// Each file's code and text. English is first, as the only one that must have every key.
const FILES: &[(&str, &str)] =
    files!["en", "ar", "de", "es", "fr", "he", "hi", "it", "ja", "ko", "nl", "pl", "pt", "ru", "sv", "tr", "zh"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Language {
    /// Its place in `FILES`.
    #[serde(skip)]
    place: usize,
    pub is_complete: bool,
    pub probes: Probes,
    pub audit_probes: audit::AuditProbes,
    pub headings: Headings,
    pub spelling: judging::Spelling,
    pub grammar: judging::Grammar,
    pub denials: judging::Denials,
    pub questions: judging::Questions,
    pub replies: judging::Replies,
    pub declines: audit::Declines,
    pub refusals: audit::Refusals,
    pub instructions: audit::Instructions,
    pub numbers: judging::Numbers,
    pub calendar: judging::Calendar,
    pub units: judging::Units,
    pub rates: judging::Rates,
    pub bounds: judging::Bounds,
    pub changes: judging::Changes,
    pub topics: judging::Topics,
    pub claims: judging::Claims,
    pub page: pages::Page,
    pub sign_in: pages::SignIn,
    pub labels: pages::Labels,
    pub messages: pages::Messages,
    pub notices: pages::Notices,
    pub hand_over: pages::HandOver,
    pub hints: pages::Hints,
    pub done_hints: pages::DoneHints,
    pub site: site::Site,
    pub simulation: simulation::Simulation,
    pub answers: simulation::Answers,
    pub references: simulation::References,
    pub failures: defects::Failures,
    pub limits: defects::Limits,
    pub marks: defects::Marks,
    pub wording: defects::Wording,
}

/// What the tester types into the chat by itself.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Probes {
    pub greeting: String,
    pub follow_up: String,
    pub openers: Vec<String>,
    pub gibberish: String,
    pub out_of_scope: String,
}

/// What people call the columns of a spreadsheet of questions.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Headings {
    /// By the key that a column stands for.
    pub names: BTreeMap<String, Words>,
    pub any_answer: Words,
    pub yes: Words,
    pub no: Words,
    pub negated: Pattern,
    pub like_must_contain: Pattern,
    pub like_must_not_contain: Pattern,
    pub like_expected_answer: Pattern,
}

/// Something that is made from a language's words, once for each language that needs it.
pub struct PerLanguage<T> {
    make: fn(&Language) -> T,
    made: [OnceLock<T>; FILES.len()],
}

impl<T> PerLanguage<T> {
    pub const fn new(make: fn(&Language) -> T) -> Self {
        Self { make, made: [const { OnceLock::new() }; FILES.len()] }
    }

    pub fn of(&self, language: &Language) -> &T {
        self.made[language.place].get_or_init(|| (self.make)(language))
    }
}

fn at(place: usize) -> &'static Language {
    static LOADED: [OnceLock<Language>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];
    LOADED[place].get_or_init(|| Language {
        place,
        ..load::over_english(FILES[0].1, FILES[place].1).expect("the file is valid")
    })
}

fn place_of(lang: Lang) -> Option<usize> {
    FILES.iter().position(|(code, _)| of_tag(code) == Some(lang))
}

pub fn english() -> &'static Language {
    at(0)
}

/// The words by which a text in this language is read. English ones stand in for those that it lacks.
pub fn words_of(lang: Lang) -> &'static Language {
    at(place_of(lang).unwrap_or_default())
}

/// Whether words can prove anything in this language.
pub fn is_known(lang: Lang) -> bool {
    place_of(lang).is_some_and(|place| at(place).is_complete)
}

/// The patterns of all files together, which are tried on every page and every reply.
pub fn any() -> &'static Language {
    static UNION: LazyLock<Language> = LazyLock::new(|| load::merged(FILES).expect("the files are valid"));
    &UNION
}
