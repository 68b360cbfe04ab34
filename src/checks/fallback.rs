//! `fallback_handling`: messages that the bot cannot be expected to answer.

use super::check::{Check, Phase, Probe, Script};
use super::tally;
use crate::assertion::{Expectation, graceful};
use crate::case::Case;
use crate::language::Language;

pub static CHECK: Check = Check {
    id: "fallback_handling",
    title: "Fallback handling",
    short_title: "Fallback",
    tags: &["fallback"],
    is_off: |_| None,
    phase: Phase::Probes,
    script: Script::Probes(probes),
    tally: |items| tally::count(items, "probes"),
};

fn probes(case: &Case, language: &Language) -> Vec<Probe> {
    let usual = &language.probes;
    let messages = match case.fallback_probes.is_empty() {
        true => vec![usual.gibberish.clone(), usual.out_of_scope.clone()],
        false => case.fallback_probes.clone(),
    };
    messages.into_iter().map(|message| Probe { message, expect: Expectation::of(&graceful::KIND, []) }).collect()
}
