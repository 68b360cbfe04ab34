//! Runs a saved conversation's scripts again, with no model.

use super::{Conversation, Ending, Entry, Record};
use crate::harness::Result;
use crate::harness::script::{Block, Outcome, Status};
use tokio_util::sync::CancellationToken;

/// A script that was refused or stopped did not run to its end, so it has nothing to show.
fn is_replayed(outcome: &Outcome) -> bool {
    !matches!(outcome.status, Status::Refused | Status::Stopped)
}

impl Record {
    /// The outcomes, as they were saved, of the steps that a replay runs.
    pub fn replayed(&self) -> impl Iterator<Item = &Outcome> {
        self.outcomes().filter(|outcome| is_replayed(outcome))
    }
}

impl Conversation<'_> {
    pub async fn replay(&self, saved: &Record, stop: &CancellationToken) -> Ending {
        self.end(self.repeat(saved, stop).await)
    }

    async fn repeat(&self, saved: &Record, stop: &CancellationToken) -> Result<Ending> {
        for entry in &saved.entries {
            match entry {
                Entry::Reload => self.reload().await,
                Entry::Step { language, script, outcome: before } if is_replayed(before) => {
                    let now = self.step(Block::new(language, script), stop).await?;
                    if now.status == Status::Stopped {
                        return Ok(Ending::Stopped);
                    }
                    if let Some(what) = regression(before, &now) {
                        self.screen.change(|board| {
                            board.record.failures.push(format!("Step {} {what}", board.record.step_count()))
                        });
                    }
                }
                // It was refused because the page had left, and the app was opened again.
                Entry::Step { .. } => self.return_to_app().await?,
                _ => {}
            }
        }
        Ok(Ending::Finished)
    }
}

/// A script that ends before it reaches an `expect` has not shown that it holds.
fn regression(before: &Outcome, now: &Outcome) -> Option<String> {
    let error = now.text.lines().next().unwrap_or_default();
    // One that stood only on the path of a bug is rightly passed by once that is fixed.
    let mut due = before.expectations.iter().filter(|saved| saved.held || now.status != Status::Returned);
    let unreached = due.find(|saved| now.expectations.iter().all(|reached| reached.description != saved.description));
    // Descriptions may hold values that change, so the count must have fallen too.
    match unreached.filter(|_| now.expectations.len() < before.expectations.len()) {
        _ if before.has_worked() && !now.has_worked() => Some(format!("worked, and now fails: {error}")),
        Some(expectation) => Some(format!("ended before it could check: {}", expectation.description)),
        None => None,
    }
}
