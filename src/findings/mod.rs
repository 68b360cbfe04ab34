//! Defects that need no expectation from the user. Each rule has a file of its own, and a line in `RULES`.

// What one reply shows.

// What only several replies show.

// What the site's pages show.
mod sources;

// What the widget shows.

mod dialogue;
mod examine;
mod lone_reply;
mod rule;

pub use dialogue::{Dialogue, Exchange, Role};
pub use examine::{Examination, examine};
pub use lone_reply::{examine_reply, judgement_of_reply};
pub use rule::{Detect, Outcome, Rule, Scope, Sign};
pub use sources::of_groundings;

/// Reports list the findings of one severity in this order.
pub static RULES: &[&Rule] = &[
    // What one reply shows.

    // What only several replies show.

    // What the site's pages show.
    &sources::CONTRADICTS_SITE,
    &sources::UNSUPPORTED_CLAIM,
    // What the widget shows.
];

/// What a case's `skip` may name, besides the checks.
pub fn ids() -> Vec<&'static str> {
    RULES.iter().map(|rule| rule.id).collect()
}
