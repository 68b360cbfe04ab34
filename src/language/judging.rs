//! The keys that the judges read. `en.toml` explains each.

use super::{Groups, Pattern, Words};
use rust_stemmers::Algorithm;
use serde::Deserialize;
use std::collections::BTreeMap;

/// What a unit measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dimension {
    Money,
    Share,
    Duration,
    Mass,
    Length,
    Volume,
    Data,
    Speed,
    Temperature,
    Energy,
}

#[derive(Clone, Copy, Deserialize)]
pub enum Stemmer {
    None,
    #[serde(untagged)]
    Snowball(Algorithm),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spelling {
    pub stemmer: Stemmer,
    pub endings: Words,
    pub has_compounds: bool,
    pub reversing_parts: Words,
    pub capitalises_nouns: bool,
    pub rewrites: Vec<(Pattern, String)>,
    pub contractions: Vec<(String, String)>,
    pub variants: Groups,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grammar {
    pub function_words: Words,
    pub meaningful_function_words: Words,
    pub subjects: Words,
    pub verbs: Words,
    pub copulas: Words,
    pub articles: Words,
    pub indefinite_articles: Words,
    pub plural_endings: Words,
    pub and: Words,
    pub or: Words,
    pub but: Words,
    pub conditions: Words,
    pub dependent_openings: Words,
    pub yes: Words,
    pub no: Words,
    pub polite_after_no: Words,
    pub before: Words,
    pub after: Words,
    pub step: Words,
}

impl Grammar {
    pub fn is_stop_word(&self, word: &str) -> bool {
        [&self.function_words, &self.subjects, &self.verbs].iter().any(|list| list.contains(word))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Denials {
    pub words: Words,
    pub of_noun: Words,
    pub of_verb: Words,
    pub states: Words,
    pub availability: Words,
    pub before_availability: Words,
    pub of_clause: Words,
    pub of_offering: Words,
    pub ends_at_comma: bool,
    pub exceptions: Words,
    pub scope_ends: Words,
    pub harmless_next: Words,
    pub limits: Words,
    pub no_longer: Words,
    pub used_to: Words,
    pub not_used_to: Words,
    pub statement_starts: Words,
    pub statement_signs: Words,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Questions {
    pub open: Words,
    pub for_exceptions: Words,
    pub for_steps: Words,
    pub for_value: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Replies {
    pub affirming: Pattern,
    pub quoting: Pattern,
    pub lost: Pattern,
    pub declining: Pattern,
    pub greeting: Pattern,
    pub referral: Pattern,
    pub small_talk: Words,
    pub raw_error: Pattern,
    pub third_person: BTreeMap<String, Pattern>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Numbers {
    pub numerals: Option<String>,
    pub not_numerals: Words,
    pub counters: Words,
    pub cardinals: BTreeMap<String, u32>,
    pub scales: BTreeMap<String, u32>,
    pub ordinals: BTreeMap<String, u32>,
    pub ordinal_endings: Words,
    pub times: BTreeMap<String, u32>,
    pub range_links: Words,
    pub to: Words,
    pub between: Words,
    pub free: Words,
    pub before_free: Words,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Calendar {
    pub has_24_hours: bool,
    pub am: Words,
    pub pm: Words,
    pub morning: Words,
    pub afternoon: Words,
    pub full_hour: Words,
    pub hour_of_24: Words,
    pub noon: Words,
    pub midnight: Words,
    pub days: BTreeMap<String, u32>,
    pub not_days: Words,
    pub weekdays: Words,
    pub weekend: Words,
    pub every_day: Words,
    pub days_a_week: Words,
    pub months: BTreeMap<String, u32>,
    pub months_after_stop: Words,
    pub date_fillers: Words,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Units {
    pub currencies: Words,
    pub long_spans: Words,
    pub working: Words,
    pub calendar: Words,
    pub kind_follows: bool,
    pub before_unit: Words,
    pub never_before_unit: Words,
    pub before_a_span: Words,
    pub names: BTreeMap<Dimension, Groups>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rates {
    pub links: Words,
    pub links_in_heading: Words,
    pub links_in_clause: Words,
    pub frequencies: Words,
    pub rated_nouns: Words,
    pub for_period: Words,
    pub whole: Words,
    pub before_counted: Words,
    pub one_off: Words,
    pub periods: Groups,
    pub things: Groups,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bounds {
    pub upper: Words,
    pub lower: Words,
    pub latest: Words,
    pub earliest: Words,
    pub fillers: Words,
    pub up_to: Words,
    pub deadline: Words,
    pub until: Words,
    pub after: Words,
    pub from: Words,
    pub exceeding: Words,
    pub verb_endings: Words,
    pub less: Words,
    pub more: Words,
    pub than: Words,
    pub of_time: Words,
    pub reversing: Words,
    pub or_less: Words,
    pub or_more: Words,
    pub upper_after_value: Words,
    pub lower_after_value: Words,
    pub maximum: Words,
    pub minimum: Words,
    pub required: Words,
    pub otherwise: Words,
    pub before_event: Words,
    pub after_event: Words,
    pub event_fillers: Words,
    pub deadline_before_event: Words,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Changes {
    pub former: Words,
    pub former_phrases: Words,
    pub age: Words,
    pub past: Words,
    pub present: Words,
    pub correcting: Words,
    pub verbs: Words,
    pub before_from: Words,
    pub replaced: Words,
    pub before_replaced: Words,
    pub replaced_by: Words,
    pub last: Words,
    pub this: Words,
    pub periods: Words,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Topics {
    pub generic: Words,
    pub charges: Words,
    pub particle_verbs: Words,
    pub particles: Words,
    pub after_subject: Words,
    pub contrasts: Words,
    pub joints: Words,
    pub respectively: Words,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Claims {
    pub abbreviations: Words,
    pub joints: Words,
    pub clause_joints: Words,
    pub fillers: Words,
    pub implied_denials: Words,
    pub roughly: Words,
    pub opening: Pattern,
    pub citation: Pattern,
    pub dependent_clause: Pattern,
    pub small_talk: Pattern,
    pub commitment: Pattern,
    pub no_charge: Pattern,
    pub share_in_words: Pattern,
    pub span_in_words: Pattern,
    pub amounts: BTreeMap<String, Pattern>,
}
