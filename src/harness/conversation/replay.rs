//! Runs a saved conversation's scripts again, with no model.

use super::{Conversation, RunStatus, STEP_LIMIT_NOTICE, Transcript, TranscriptEntry};
use crate::harness::Result;
use crate::harness::script::{Block, ScriptOutcome, Status};
use tokio_util::sync::CancellationToken;

const AFTER_STOP: &str = "The next step was stopped when it was saved, and the steps after it build on the part that ran, \
    so the replay ends here. Delete its entry, or set its status to \"returned\" to run it whole.";
const AFTER_STEP_LIMIT: &str = "This conversation was saved after it reached the step limit, so its steps are only part of \
    the test. Record it again with a higher limit. If the steps are complete, set the file's status to \"finished\".";

impl Transcript {
    pub fn has_script_that_ran(&self) -> bool {
        self.outcomes().any(|outcome| outcome.status != Status::Refused)
    }

    /// Whether a run used up its steps, and no later run finished the test. The status alone does not tell, because the
    /// closing report or a later run may have been stopped or have failed.
    fn is_cut_off_by_step_limit(&self) -> bool {
        let is_notice = |entry: &TranscriptEntry| matches!(entry, TranscriptEntry::Notice { text } if text.starts_with(STEP_LIMIT_NOTICE));
        match self.status {
            Some(RunStatus::Finished) => false,
            Some(RunStatus::StepLimit) => true,
            _ => self.entries.iter().any(is_notice),
        }
    }
}

impl Conversation<'_> {
    pub async fn replay(&self, saved: &Transcript, stop: &CancellationToken) -> RunStatus {
        let ending = self.end(self.replay_entries(saved, stop).await);
        self.shared.change(|state| {
            let steps = (1..).zip(saved.outcomes().zip(state.record.outcomes()));
            let withdrawn: Vec<_> =
                saved.checks().into_iter().filter(|check| check.withdrawn_because.is_some()).collect();
            let describe = |(number, (before, now)): (usize, (&ScriptOutcome, _))| {
                let mut before = before.clone();
                before
                    .expectations
                    .retain(|one| withdrawn.iter().all(|check| check.step != number || check.text != one.description));
                Some(format!("Step {number} {}", regression(&before, now)?))
            };
            let regressions: Vec<_> = steps.filter_map(describe).collect();
            state.record.failures.splice(..0, regressions);
        });
        ending
    }

    async fn replay_entries(&self, saved: &Transcript, stop: &CancellationToken) -> Result<RunStatus> {
        for entry in &saved.entries {
            let TranscriptEntry::Step { language, script, mode, outcome: before } = entry else {
                if *entry == TranscriptEntry::Reload {
                    self.reload().await;
                }
                continue;
            };
            let (block, mode) = (Block::new(language, script), mode.unwrap_or(self.mode));
            match before.status {
                Status::Stopped => {
                    self.notice(AFTER_STOP);
                    self.add_step(&block, mode, self.harness.skipped_outcome(&block, before));
                    break;
                }
                // If the page had left, the app was opened again.
                Status::Refused => {
                    self.add_step(&block, mode, self.harness.skipped_outcome(&block, before));
                    self.return_to_app().await?;
                }
                _ if self.step(block, mode, stop).await?.status == Status::Stopped => return Ok(RunStatus::Stopped),
                _ => {}
            }
        }
        if saved.is_cut_off_by_step_limit() {
            self.notice(AFTER_STEP_LIMIT);
            return Ok(RunStatus::StepLimit);
        }
        Ok(RunStatus::Finished)
    }
}

/// A failure that shows only by comparison with the saved outcome, such as fewer calls of a function that holds an `expect`.
fn regression(before: &ScriptOutcome, now: &ScriptOutcome) -> Option<String> {
    if before.has_worked() && now.status == Status::Refused {
        return Some(format!("worked, and now fails: {}", now.first_line()));
    }
    // Descriptions may hold values that change, so the count must have fallen too.
    if !now.has_worked() || !now.unreached.is_empty() || now.expectations.len() >= before.expectations.len() {
        return None;
    }
    // An `expect` that failed may have been on the path of a bug, so it need not be reached once the bug is fixed.
    let mut due = before.expectations.iter().filter(|saved| saved.held || now.status != Status::Returned);
    let unreached = due.find(|saved| now.expectations.iter().all(|reached| reached.description != saved.description));
    unreached.map(|expectation| format!("ended before it could check: {}", expectation.description))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_step_limit_counts_until_a_later_run_finishes() {
        let is_cut_off = |status, notice: &str| {
            let mut record = Transcript::default();
            record.add(TranscriptEntry::Notice { text: notice.into() });
            record.set_status(status);
            record.is_cut_off_by_step_limit()
        };
        let notice = "The step limit has been reached, and no further block will run.";
        for status in [Some(RunStatus::Stopped), Some(RunStatus::Failed), None] {
            assert_eq!(
                [is_cut_off(status, notice), is_cut_off(status, "Stopped by user.")],
                [true, false],
                "{status:?}"
            );
        }
        assert!(is_cut_off(Some(RunStatus::StepLimit), ""));
        assert!(!is_cut_off(Some(RunStatus::Finished), notice));
    }
}
