//! The words of each human language, read from one data file for each.

use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Language {
    pub probes: Probes,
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

pub fn english() -> &'static Language {
    static ENGLISH: LazyLock<Language> =
        LazyLock::new(|| toml::from_str(include_str!("en.toml")).expect("the language file is valid"));
    &ENGLISH
}

#[test]
fn english_has_every_probe() {
    let Probes { greeting, follow_up, openers, gibberish, out_of_scope } = &english().probes;
    assert!(!openers.is_empty());
    assert!([greeting, follow_up, gibberish, out_of_scope].into_iter().chain(openers).all(|text| !text.is_empty()));
}
