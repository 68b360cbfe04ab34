//! Which cases and questions a run covers, and how it asks them.

use super::{Batch, Job, ProgressFile, RunOutput, disambiguate, shard};
use crate::case::{self, Audit, Case, Question};
use crate::checks::{self, Filter, Overrules, RunOptions};
use crate::result::{RunResult, Screenshot, plain_address};
use crate::widget::Recorder;
use std::collections::HashSet;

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
    /// What `--only` names, as it was written.
    pub only: Vec<String>,
    /// The page to test, in place of each case's own.
    pub url: Option<url::Url>,
    /// These replace the values of the cases' `vars`.
    pub vars: Vec<(String, String)>,
    /// This replaces each case's `pass_rate`.
    pub pass_rate: Option<f64>,
    pub fails_on_change: bool,
    pub overrules: Overrules,
    /// The earlier run of `--rerun`, of which only what failed is sent again.
    pub rerun: Option<RunOutput>,
    /// This shard's number, and how many shards there are.
    pub shard: Option<(usize, usize)>,
    /// Otherwise only the turns that went wrong get a screenshot.
    pub screenshot_every_turn: bool,
    pub has_filmstrip: bool,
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
        "--only {0} picks nothing. Give a category that the case tests, a tag, an id, the number of a question, or some words of a question."
    )]
    NothingSelected(String),
    #[error("--var {0} changes nothing, because no case has `${{{0}}}`. Check its spelling.")]
    UnusedVariable(String),
    #[error("With --var, {0}.")]
    Url(String),
    #[error(
        "--rerun has no result for the case {0} at this address. Give it the same cases and flags as the first run."
    )]
    NoEarlierRun(String),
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

    /// This case's result in the run of `--rerun`.
    pub(super) fn earlier_run(&self, job: &Job) -> Option<&RunResult> {
        let is_own = |earlier: &&RunResult| {
            earlier.chatbot_name == job.case.name && plain_address(&earlier.chatbot_url) == plain_address(&job.case.url)
        };
        let own = self.rerun.iter().flat_map(|run| &run.results).filter(is_own);
        own.min_by_key(|earlier| earlier.variant.as_ref() != Some(&job.variant))
    }

    /// The pictures of that run which this result still names.
    pub(super) fn earlier_screenshots(&self, result: &RunResult) -> Vec<Screenshot> {
        let named: HashSet<_> = result.screenshots().collect();
        self.rerun.iter().flat_map(|run| &run.screenshots).filter(|shot| named.contains(&*shot.file)).cloned().collect()
    }

    /// Applies `--url` and `--var`, and makes each paraphrase a question.
    fn aim(&self, job: &mut Job) -> Result<(), SelectionError> {
        let case = &mut job.case;
        let host = |case: &Case| {
            let mut aimed = Case { url: case.url.clone(), vars: case.vars.clone(), ..Case::default() };
            aimed.prepare();
            case::read_url(&aimed.url).map(|url| Case::for_url(&url).name)
        };
        let is_unnamed = host(case).is_ok_and(|host| host == case.name);
        case.vars.extend(self.vars.iter().cloned());
        self.url.iter().for_each(|url| case.url = url.to_string());
        let host = host(case).map_err(SelectionError::Url)?;
        if is_unnamed {
            case.name = host;
        }
        let is_sent =
            |name: &String| case.knowledge.iter().any(|question| question.text.contains(&format!("${{{name}}}")));
        let unknown = case.unknown_variables().into_iter().filter(is_sent);
        job.warnings
            .extend(unknown.map(|name| format!("The variable `{name}` has no value, so it is sent as it is written.")));
        case.prepare();
        Ok(())
    }

    /// Applies the flags that change a case, and then `--only` and `--shard`. A case in which nothing is selected is dropped.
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
            job.case.pass_rate = self.pass_rate.or(job.case.pass_rate);
        }
        let jobs = || batches.iter().flat_map(|batch| &batch.jobs);
        let is_unused =
            |name: &&String| jobs().all(|job| job.invalid.is_none() && !job.case.variables().contains(*name));
        if let Some(name) = self.vars.iter().map(|(name, _)| name).find(is_unused) {
            return Err(SelectionError::UnusedVariable(name.clone()));
        }
        let cases: Vec<_> = jobs().map(|job| &job.case).collect();
        let only: Vec<_> = self.only.iter().flat_map(|written| Filter::parse_for(written, &cases)).collect();
        if self.questions.is_some() && jobs().all(|job| job.invalid.is_none() && checks::question_count(&job.case) == 0)
        {
            return Err(SelectionError::QuestionsSkipped);
        }
        if let Some(filter) =
            only.iter().find(|filter| jobs().all(|job| job.invalid.is_none() && !filter.matches_any_in(&job.case)))
        {
            return Err(SelectionError::NothingSelected(filter.to_string()));
        }
        disambiguate(batches.iter_mut().flat_map(|batch| &mut batch.jobs));
        let is_picked = |job: &Job| job.invalid.is_some() || only.iter().any(|filter| filter.matches_any_in(&job.case));
        let whole_cases = match batches.iter().flat_map(|batch| &batch.jobs).filter(|job| !is_picked(job)).count() {
            0 => String::new(),
            1 => " One other case was not run at all.".into(),
            count => format!(" {count} other cases were not run at all."),
        };
        for jobs in batches.iter_mut().map(|batch| &mut batch.jobs).filter(|_| self.is_partial()) {
            jobs.retain(is_picked);
            jobs.iter_mut().for_each(|job| job.left_out = Some(checks::keep_only(&mut job.case, &only) + &whole_cases));
        }
        batches.retain(|batch| !batch.jobs.is_empty());
        for job in batches.iter_mut().flat_map(|batch| &mut batch.jobs).filter(|job| job.invalid.is_none()) {
            self.aim(job)?;
            if self.rerun.is_some() && self.earlier_run(job).is_none() {
                return Err(SelectionError::NoEarlierRun(job.case.name.clone()));
            }
        }
        if let Some((index, count)) = self.shard {
            shard::select_shard(batches, index, count, self.run.repeat);
        }
        Ok(())
    }
}
