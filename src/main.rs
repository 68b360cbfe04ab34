//! Tests a chatbot in a web page as a person would use it. `docs/architecture.md` maps the modules.

#![cfg_attr(fuzzing, no_main)]
// An optimised build lays out the nested futures of a run in one query.
#![recursion_limit = "256"]

mod assertion;
mod atomic;
mod bounded_log;
mod browser;
mod case;
mod changes;
mod checks;
mod cli;
mod demo;
mod digest;
mod findings;
#[cfg(any(test, fuzzing))]
mod fuzz;
mod grounding;
mod harness;
mod history;
mod import;
mod job;
mod judge;
mod language;
mod llm;
mod matching;
mod mcp;
mod net;
mod reply;
mod report;
mod result;
mod scratch;
mod secret;
mod server;
mod simulation;
mod site;
mod tracker;
mod verdict;
mod widget;

/// A regular expression that is compiled on first use.
macro_rules! pattern {
    ($source:expr) => {
        std::sync::LazyLock::new(|| regex::Regex::new($source).expect("the pattern is valid"))
    };
}
use pattern;

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

fn main() -> std::process::ExitCode {
    cli::main()
}
