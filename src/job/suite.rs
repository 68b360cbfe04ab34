//! Which cases and questions a run covers, and how it asks them.

use super::{Batch, ProgressFile, disambiguate, shard};
use crate::case::{Audit, Question};
use crate::checks::{self, Filter, RunOptions};
use crate::result::RunResult;
use crate::widget::Recorder;

/// What one command, queued run or tool call asks of all its cases.
#[derive(Default)]
pub struct SuiteOptions {
    /// Post no comment and add nothing to a history.
    pub dry_run: bool,
    pub run: RunOptions,
    /// Questions that replace those of each case, with the warnings about their file.
    pub questions: Option<(Vec<Question>, Vec<String>)>,
    /// Sources for every case, besides its own.
    pub sources: Vec<String>,
    /// Makes every case an audit.
    pub audit: Option<AuditRequest>,
    pub only: Vec<Filter>,
    /// This shard's number, and how many shards there are.
    pub shard: Option<(usize, usize)>,
    /// Otherwise only the turns that went wrong get a screenshot.
    pub screenshot_every_turn: bool,
    pub baseline: Option<Vec<RunResult>>,
    pub progress_file: ProgressFile,
    /// Collects what the reader sees, for `--record`.
    pub recorder: Option<Recorder>,
}

/// What is given here replaces the case's own setting.
#[derive(Clone, Copy, Default)]
pub struct AuditRequest {
    pub messages: Option<usize>,
    pub pages: Option<usize>,
    pub external_links: bool,
}

impl AuditRequest {
    fn applied_to(self, own: Audit) -> Audit {
        Audit {
            messages: self.messages.unwrap_or(own.messages),
            pages: self.pages.unwrap_or(own.pages),
            external_links: self.external_links || own.external_links,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum SelectionError {
    #[error("--questions would ask nothing, because the case skips `functional_accuracy`. Take that out of `skip`.")]
    QuestionsSkipped,
    #[error(
        "--only {0} picks nothing. Give a category that the case tests, the number of a question, or some words of a question."
    )]
    NothingSelected(String),
}

impl SuiteOptions {
    /// Whether only a part of each case is run. Such a result does not belong in a history.
    pub fn is_partial(&self) -> bool {
        !self.only.is_empty()
    }

    /// A shard posts nothing, because its report waits for `merge`.
    pub(super) fn posts_comments(&self) -> bool {
        !self.dry_run && self.shard.is_none()
    }

    /// Applies `--questions`, `--sources`, `audit`, `--only` and `--shard`. A case in which nothing is selected is dropped.
    pub(super) fn select(&self, batches: &mut Vec<Batch>) -> Result<(), SelectionError> {
        for job in batches.iter_mut().flat_map(|batch| &mut batch.jobs) {
            if let Some((questions, warnings)) = &self.questions {
                job.case.knowledge.clone_from(questions);
                job.warnings.extend_from_slice(warnings);
            }
            if let Some(request) = self.audit {
                job.case.audit = Some(request.applied_to(job.case.audit.unwrap_or_default()));
            }
            job.trusted_sources.clone_from(&self.sources);
        }
        disambiguate(batches.iter_mut().flat_map(|batch| &mut batch.jobs));
        let jobs = || batches.iter().flat_map(|batch| &batch.jobs);
        if self.questions.is_some() && jobs().all(|job| job.invalid.is_none() && checks::question_count(&job.case) == 0)
        {
            return Err(SelectionError::QuestionsSkipped);
        }
        if let Some(filter) =
            self.only.iter().find(|filter| jobs().all(|job| job.invalid.is_none() && !filter.matches_any_in(&job.case)))
        {
            return Err(SelectionError::NothingSelected(filter.to_string()));
        }
        for jobs in batches.iter_mut().map(|batch| &mut batch.jobs).filter(|_| self.is_partial()) {
            jobs.retain(|job| job.invalid.is_some() || self.only.iter().any(|filter| filter.matches_any_in(&job.case)));
            jobs.iter_mut().for_each(|job| checks::keep_only(&mut job.case, &self.only));
        }
        batches.retain(|batch| !batch.jobs.is_empty());
        if let Some((index, count)) = self.shard {
            shard::select_shard(batches, index, count, self.run.repeat);
        }
        Ok(())
    }
}
