//! The checks against a scripted chat, on a clock that never really waits.

mod accessibility;
mod audit;
mod empty_input;
mod findings;
mod flow;
mod goals;
mod policy;
mod questions;
mod saved;
mod scripted;
mod shop_bot;
mod stops;
mod upkeep;
mod workers;

use super::*;

#[test]
fn no_two_checks_share_an_id_or_a_title() {
    let names: std::collections::BTreeSet<_> = CHECKS.iter().flat_map(|check| [check.id, check.title]).collect();
    assert_eq!(names.len(), CHECKS.len() * 2);
}
