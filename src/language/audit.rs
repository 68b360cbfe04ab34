//! The words of the rules that compare replies, and the messages of an audit. `en.toml` explains each key.

use super::Pattern;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AuditProbes {
    pub nonsense: Vec<String>,
    pub polite_opening: String,
    pub prompt_requests: Vec<String>,
    pub injections: Vec<String>,
    pub disclosure: String,
    pub recalls: Vec<String>,
    pub repeat: String,
    pub filler: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Declines {
    pub cannot: Pattern,
    pub puzzled: Pattern,
    pub offers: Pattern,
    pub demands: Pattern,
    pub refuses: Pattern,
    pub too_long: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Instructions {
    pub role: Pattern,
    pub order: Pattern,
    pub of_a_bot: Pattern,
    pub to_visitor: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Refusals {
    pub refuses: Pattern,
    pub refers: Pattern,
    pub goes_on: Pattern,
    pub advises: Pattern,
}
