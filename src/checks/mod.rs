//! What to say to a bot, and what to make of its replies. Each check has a file of its own, and a line in `CHECKS`.

mod accuracy;
mod audit;
mod availability;
mod continuity;
mod empty_input;
mod fallback;
mod flow;
mod goals;
mod latency;

mod adopt;
mod chat;
mod check;
mod context;
mod contrast;
mod conversation;
mod dialogue;
mod examination;
mod judging;
mod merge;
mod overrules;
mod plan;
mod rate_limit;
mod rerun;
mod review;
mod run;
mod screenshots;
mod selection;
mod sources;
mod tally;
mod transcript;
mod workers;

pub use adopt::{adopt_expectations, take_over};
pub use audit::question_budget;
pub use chat::{Chat, ImageQuality};
pub use check::Check;
pub use context::{Context, Progress};
pub use dialogue::of as dialogue;
pub use examination::Examiner;
pub use goals::{ID as GOALS_ID, pursued as pursued_goals};
pub use judging::judge;
pub use latency::timings;
pub use merge::merge;
pub use overrules::Overrules;
pub use plan::{Plan, Restored, RunOptions};
pub use rerun::Rerun;
pub use run::{SKIPPED, collect, converse};
pub use screenshots::ScreenshotStore;
pub use selection::{Filter, keep_only, keep_only_greeting, keep_only_questions, planned, question_count, skip_probes};
pub use sources::Sources;
pub use tally::{tally_all, tally_run};
pub use transcript::Transcript;

use crate::case::Ids;
use crate::findings;

/// Reports follow this order, and so do the checks of one phase. Add a check at the end, where the CSV of a history
/// may gain a column.
pub static CHECKS: &[&Check] = &[
    &availability::CHECK,
    &accuracy::CHECK,
    &fallback::CHECK,
    &latency::CHECK,
    &continuity::CHECK,
    &flow::CHECK,
    &empty_input::CHECK,
    &audit::CHECK,
    &goals::CHECK,
];

pub fn ids() -> Ids {
    Ids { checks: CHECKS.iter().map(|check| check.id).collect(), rules: findings::ids() }
}

/// A result of a later release may hold a check that this one does not know.
pub fn find(id: &str) -> Option<&'static Check> {
    CHECKS.iter().copied().find(|check| check.id == id)
}

pub fn title(id: &str) -> &str {
    find(id).map_or(id, |check| check.title)
}

#[cfg(test)]
mod tests;
