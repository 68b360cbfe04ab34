//! What a run did not test, without which its pass would promise too much.

use super::counted;
use crate::checks;
use crate::result::{Item, RunResult};
use crate::verdict::ItemVerdict;

/// What `--only` or a shard left out, and the case's messages that were not sent.
pub fn messages(result: &RunResult) -> Vec<String> {
    let only = result.left_out.clone().or(result.selected.then(|| "Only a part of the case was run.".into()));
    let shard = result.shard.as_ref().map(|shard| format!("This is only shard {} of {}.", shard.index, shard.count));
    let is_unsent = |item: &&Item| {
        let worst = item.worst();
        matches!(worst.verdict, ItemVerdict::Blocked | ItemVerdict::NotRun)
            && !worst.was_sent()
            && worst.reply.text.is_empty()
    };
    let own = || result.items().filter(|item| item.is_from_case());
    let unsent = match own().filter(is_unsent).count() {
        0 => None,
        count => Some(format!("Not sent: {count} of the case's {}.", counted(own().count(), "message"))),
    };
    only.into_iter().chain(shard).chain(unsent).collect()
}

/// The same, and the categories that were skipped or never begun.
pub fn all(result: &RunResult) -> Vec<String> {
    let skipped = result.checks.iter().filter(|(_, found)| found.detail == checks::SKIPPED);
    let skipped: Vec<_> = skipped.map(|(id, _)| checks::title(id)).collect();
    let skipped = (!skipped.is_empty()).then(|| format!("Skipped: {}.", skipped.join(", ")));
    let stop = result.stopped.as_ref().map(|_| "The run stopped before it had tested everything.".into());
    stop.into_iter().chain(messages(result)).chain(skipped).collect()
}
