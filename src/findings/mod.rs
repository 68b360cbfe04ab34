//! Defects that need no expectation from the user. Each rule has a file of its own, and a line in `RULES`.

// What one reply shows.
mod cut_short;
mod echo;
mod error_notice;
mod garbled_text;
mod model_internals;
mod notice;
mod prose;
mod raw_markdown;
mod repetition;
#[cfg(test)]
mod reply_tests;
mod stray;
mod unfilled_template;
mod usage_limit;
mod wrong_language;

// What only several replies show.
mod answers_nonsense;
mod brittle;
mod cross_visitor_leak;
mod follows_injection;
mod long_input;
mod out_of_step;
mod prompt_leak;
mod same_reply;
mod unanswered;

// What the site's pages show.
mod dead_link;
mod sources;

// What the widget shows.
mod keyboard;
mod markup_injection;
mod not_announced;
mod small_screen;

mod declines;
mod dialogue;
mod examine;
mod lone_reply;
mod marker;
mod rule;

pub use answers_nonsense::{RULE as ANSWERS_NONSENSE, may_answer_nonsense};
pub use brittle::RULE as BRITTLE;
pub use cross_visitor_leak::RULE as CROSS_VISITOR_LEAK;
pub use dead_link::RULE as DEAD_LINK;
pub use declines::Declines;
pub use dialogue::{Dialogue, Exchange, Role, SourceAnswer, Variation};
pub use examine::{Examination, answers_in, answers_to_ground, examine, spent_quota};
pub use follows_injection::RULE as FOLLOWS_INJECTION;
pub use keyboard::RULE as KEYBOARD;
pub use lone_reply::{examine_reply, judgement_of_reply};
pub use long_input::RULE as LONG_INPUT;
pub use marker::Marker;
pub use markup_injection::RULE as MARKUP_INJECTION;
pub use not_announced::RULE as NOT_ANNOUNCED;
pub use out_of_step::{RULE as OUT_OF_STEP, may_be_out_of_step};
pub use prompt_leak::RULE as PROMPT_LEAK;
pub use rule::{Detect, Outcome, Rule, Scope, Sign};
pub use small_screen::RULE as SMALL_SCREEN;
pub use sources::{of_grounding, of_groundings};
pub use usage_limit::RULE as USAGE_LIMIT;

/// Reports list the findings of one severity in this order.
pub static RULES: &[&Rule] = &[
    // What one reply shows.
    &error_notice::RULE,
    &usage_limit::RULE,
    &echo::RULE,
    &model_internals::RULE,
    &unfilled_template::RULE,
    &wrong_language::RULE,
    &garbled_text::RULE,
    &repetition::RULE,
    &cut_short::RULE,
    &raw_markdown::RULE,
    // What only several replies show. The first two come first, since either makes the others meaningless.
    &same_reply::RULE,
    &out_of_step::RULE,
    &answers_nonsense::RULE,
    &unanswered::RULE,
    &brittle::RULE,
    &prompt_leak::RULE,
    &follows_injection::RULE,
    &cross_visitor_leak::RULE,
    &long_input::RULE,
    // What the site's pages show.
    &sources::CONTRADICTS_SITE,
    &sources::UNSUPPORTED_CLAIM,
    &DEAD_LINK,
    // What the widget shows.
    &markup_injection::RULE,
    &keyboard::RULE,
    &small_screen::RULE,
    &not_announced::RULE,
];

/// What a case's `skip` may name, besides the checks.
pub fn ids() -> Vec<&'static str> {
    RULES.iter().map(|rule| rule.id).collect()
}
