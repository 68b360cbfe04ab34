//! Runs a saved conversation's scripts again, with no model.

use super::{Conversation, Ending, Entry, Record};
use crate::harness::Result;
use crate::harness::script::{Block, Outcome, Status};
use tokio_util::sync::CancellationToken;

const AFTER_STOP: &str = "The next step was stopped when it was saved, and the steps after it build on the part that ran, \
    so the replay ends here. Delete its entry, or set its status to \"returned\" to run it whole.";

impl Record {
    pub fn has_script_that_ran(&self) -> bool {
        self.outcomes().any(|outcome| outcome.status != Status::Refused)
    }
}

impl Conversation<'_> {
    pub async fn replay(&self, saved: &Record, stop: &CancellationToken) -> Ending {
        let ending = self.end(self.repeat(saved, stop).await);
        self.screen.change(|board| {
            let steps = (1..).zip(saved.outcomes().zip(board.record.outcomes()));
            let worded = |(number, (before, now))| Some(format!("Step {number} {}", regression(before, now)?));
            let regressions: Vec<_> = steps.filter_map(worded).collect();
            board.record.failures.splice(..0, regressions);
        });
        ending
    }

    async fn repeat(&self, saved: &Record, stop: &CancellationToken) -> Result<Ending> {
        for entry in &saved.entries {
            let Entry::Step { language, script, outcome: before } = entry else {
                if *entry == Entry::Reload {
                    self.reload().await;
                }
                continue;
            };
            let block = Block::new(language, script);
            match before.status {
                Status::Stopped => {
                    self.notice(AFTER_STOP);
                    self.add_step(&block, self.harness.pass_over(&block, before));
                    break;
                }
                // If the page had left, the app was opened again.
                Status::Refused => {
                    self.add_step(&block, self.harness.pass_over(&block, before));
                    self.return_to_app().await?;
                }
                _ if self.step(block, stop).await?.status == Status::Stopped => return Ok(Ending::Stopped),
                _ => {}
            }
        }
        Ok(Ending::Finished)
    }
}

/// What only the saved outcome shows to be wrong, such as fewer calls of a function that holds an `expect`.
fn regression(before: &Outcome, now: &Outcome) -> Option<String> {
    if before.has_worked() && now.status == Status::Refused {
        return Some(format!("worked, and now fails: {}", now.first_line()));
    }
    // Descriptions may hold values that change, so the count must have fallen too.
    if !now.has_worked() || !now.unreached.is_empty() || now.expectations.len() >= before.expectations.len() {
        return None;
    }
    // One that stood only on the path of a bug is rightly passed by once that is fixed.
    let mut due = before.expectations.iter().filter(|saved| saved.held || now.status != Status::Returned);
    let unreached = due.find(|saved| now.expectations.iter().all(|reached| reached.description != saved.description));
    unreached.map(|expectation| format!("ended before it could check: {}", expectation.description))
}
