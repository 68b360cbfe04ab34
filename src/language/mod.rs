//! The words of each human language, read from one data file for each. `en.toml` explains the format.

mod audit;
mod defects;
mod judging;
mod lists;
mod load;
mod pages;
mod simulation;
mod site;
#[cfg(test)]
mod tests;

pub use judging::Dimension;
pub use lists::{Groups, Pattern, Words};
pub use site::Site;

use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::LazyLock;

macro_rules! files {
    ($($code:literal),+ $(,)?) => { &[$(($code, include_str!(concat!($code, ".toml")))),+] };
}

/// Each file's code and text. English is first, as the only one that must have every key.
const FILES: &[(&str, &str)] =
    files!["en", "ar", "de", "es", "fr", "he", "hi", "it", "ja", "ko", "nl", "pl", "pt", "ru", "sv", "tr", "zh"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Language {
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

pub fn english() -> &'static Language {
    static ENGLISH: LazyLock<Language> = LazyLock::new(|| load::merged(&FILES[..1]).expect("the file is valid"));
    &ENGLISH
}

/// The words of all files together, for a text whose language is not known. Where a key holds a single value, such as
/// the stemmer, it is the English one.
pub fn any() -> &'static Language {
    static UNION: LazyLock<Language> = LazyLock::new(|| load::merged(FILES).expect("the files are valid"));
    &UNION
}
