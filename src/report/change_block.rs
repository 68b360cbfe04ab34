//! One changed reply, as the Markdown report shows it.

use super::changed_reply::{self, Change};
use super::escape::inline;

/// Bold is the one mark that every tracker draws. It holds only with a space on either side.
pub fn render(change: &Change) -> String {
    let [before, now] = changed_reply::sides(change.reply)
        .map(|side| side.render(inline, |text| format!(" **{}** ", inline(text).trim()), " · "));
    let (name, summary) = (inline(&change.name), change.reply.summary());
    format!(
        "### Changed: {name}\n\nIt still passes, but {summary}.\n\n| Before | Now |\n|---|---|\n| {before} | {now} |"
    )
}
