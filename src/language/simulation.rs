//! The words of a simulated user, and those by which two replies are compared. `en.toml` explains each key.

use super::Pattern;
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Simulation {
    pub yes: String,
    pub no: String,
    pub request: Pattern,
    pub closing: Pattern,
    pub rejection: Pattern,
    pub offer: Pattern,
    pub check: Pattern,
    pub choice: Pattern,
    pub several: Pattern,
    pub assent: Pattern,
    pub dissent: Pattern,
    pub neutral: Pattern,
    pub vague_name: Pattern,
    pub subjects: Vec<(Pattern, Pattern)>,
    pub acts: BTreeMap<String, Pattern>,
    pub no_verb: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Answers {
    pub yes: Pattern,
    pub no: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct References {
    pub plainly: Pattern,
    pub perhaps: Pattern,
}
