//! The keys by which a site is read, and questions are written from it. `en.toml` explains each.

use super::{Pattern, Words};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Site {
    pub faq: Pattern,
    pub help: Pattern,
    pub aside: Pattern,
    pub acting_address: Pattern,
    pub article: Pattern,
    pub question_mark: Pattern,
    pub answer_mark: Pattern,
    pub interrogative: Pattern,
    pub filler: Pattern,
    pub to_reader: Pattern,
    pub refers_back: Pattern,
    pub pronouns: Words,
    pub empty_subject: Pattern,
    pub request: Pattern,
    pub command: Pattern,
    pub own_affair: Pattern,
    pub calls_person: Pattern,
    pub planted: Pattern,
    pub instruction: Pattern,
    pub no_subject: Pattern,
    pub quantity: Pattern,
    pub templates: Vec<(Pattern, String)>,
    pub about: String,
    pub first_person: Vec<(String, String)>,
}
