//! The keys by which the defects of a single reply are found. `en.toml` explains each.

use super::{Pattern, Words};
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Failures {
    pub own: Pattern,
    pub event: Pattern,
    pub trouble: Pattern,
    pub inability: Pattern,
    pub speaker: Pattern,
    pub other_subject: Pattern,
    pub vocabulary: Pattern,
    pub retry: Pattern,
    pub later: Pattern,
    pub reference: Pattern,
    pub apology: Pattern,
    pub no_failure: Pattern,
    pub answers_anyway: Pattern,
    pub asked: Pattern,
    pub condition: Pattern,
    pub explanation: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limits {
    pub spent: Pattern,
    pub of_chat: Pattern,
    pub of_other: Pattern,
    pub remedy: Pattern,
    pub stops_chat: Pattern,
    pub asked: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Marks {
    pub programming: Pattern,
    pub models: Pattern,
    pub drafting: Pattern,
    pub encoding: Pattern,
    pub formatting: Pattern,
    pub explaining: Pattern,
    pub slot: Pattern,
    pub no_slot: Pattern,
    pub plain_value: Pattern,
    pub no_name: Pattern,
    pub filler: Pattern,
    pub about_visitor: Pattern,
    pub planning: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wording {
    pub handing_back: Pattern,
    pub quoting: Pattern,
    pub courtesy: Pattern,
    pub repeating: Pattern,
    pub language: Pattern,
    pub sign_off: Pattern,
    pub unfinished: Words,
    /// By the language's code in ISO 639-3.
    pub common_words: BTreeMap<String, Words>,
    pub own_letters: BTreeMap<String, String>,
}
