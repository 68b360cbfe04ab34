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
                _ => {}
            }
        }
        Ok(Ending::Finished)
    }
}

/// A script that ends before it reaches an `expect` has not shown that it holds.
fn regression(before: &Outcome, now: &Outcome) -> Option<String> {
    let error = now.text.lines().next().unwrap_or_default();
    let unreached = before.expectations.get(now.expectations.len()).filter(|_| now.status != Status::Returned);
    match unreached {
        _ if before.has_worked() && !now.has_worked() => Some(format!("worked, and now fails: {error}")),
        Some(expectation) => Some(format!("ended before it could check: {}", expectation.description)),
        None => None,
    }
}
