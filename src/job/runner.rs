//! Turns the settings and the variables of one run into its context, and runs its targets one after another.

use super::browser_provider::SharedBrowser;
use super::targets::Target;
use super::{
    Batch, Delivery, Observer, RunOutput, RunSettings, SelectionError, SettingsError, SuiteOptions, publish, ticket,
};
use crate::browser::NetworkAccess;
use crate::history::History;
use crate::judge::Judge;
use crate::llm::Model;
use crate::net::Notify;
use crate::secret::{EnvVars, Redactor, tokens_in};
use crate::tracker;
use std::sync::Arc;
use tokio_util::sync::CancellationToken;

/// Owns what the cases of one run share.
pub struct Runner<'a> {
    pub options: SuiteOptions,
    settings: &'a RunSettings,
    env: EnvVars,
    browser: SharedBrowser,
    access: Arc<NetworkAccess>,
    model: Option<Model>,
    histories: Vec<History>,
}

/// Everything that running, reporting and storing a case needs.
pub struct RunContext<'a> {
    pub options: &'a SuiteOptions,
    pub env: &'a EnvVars,
    pub browser: &'a SharedBrowser,
    pub access: &'a Arc<NetworkAccess>,
    pub judge: Judge<'a>,
    pub model: Option<&'a Model>,
    pub histories: &'a [History],
    /// The run has several cases.
    pub is_suite: bool,
    pub redactor: &'a Redactor,
    pub observer: &'a dyn Observer,
    pub cancel: &'a CancellationToken,
}

impl<'a> Runner<'a> {
    pub fn new(settings: &'a RunSettings, env: EnvVars, options: SuiteOptions) -> Result<Self, SettingsError> {
        let histories = settings.history.histories(&env)?;
        let model = settings.judge.as_ref().map(|judge| judge.model(&env)).transpose()?.flatten();
        let access = settings.access.as_ref().map(|access| access.resolve(&env)).transpose()?.unwrap_or_default();
        let browser = SharedBrowser::new(settings.browser.clone());
        Ok(Self { options, settings, env, browser, access: Arc::new(access), model, histories })
    }

    /// Fetches the tickets among the targets, and selects what is to be run.
    pub async fn prepare(
        &mut self,
        targets: Vec<Target>,
        cancel: &CancellationToken,
        notify: Notify<'_>,
    ) -> Result<Vec<Batch>, SelectionError> {
        let mut batches = Vec::new();
        for target in targets {
            match target {
                // With a batch of its own, each case is stored as soon as it has run.
                Target::Cases(jobs) => {
                    batches.extend(jobs.into_iter().map(|job| Batch { jobs: vec![job], ticket: None }));
                }
                Target::Ticket(address) => {
                    tracker::add_gh_token(&address, &mut self.env).await;
                    let redactor = Redactor::new(&self.env.always_hidden());
                    let notify = |text: &str| notify(&redactor.redact(text));
                    let will_comment = self.options.posts_comments();
                    batches.push(ticket::fetch(&address, &self.env, will_comment, cancel, &notify).await);
                }
            }
        }
        self.options.select(&mut batches)?;
        Ok(batches)
    }

    /// Whether there is a baseline, or a history that may hold one.
    pub fn has_baseline(&self) -> bool {
        self.options.baseline.is_some() || !self.histories.is_empty()
    }

    /// Hides every secret that a run of these batches can come across.
    pub fn redactor(&self, batches: &[Batch]) -> Redactor {
        let jobs = || batches.iter().flat_map(|batch| &batch.jobs);
        let passwords = jobs().filter_map(|job| job.password(&self.env).ok().flatten());
        let secrets = passwords
            .chain(jobs().flat_map(|job| tokens_in(&job.case.url)).map(Into::into))
            .chain(self.histories.iter().filter_map(History::token))
            .chain(self.env.always_hidden())
            .chain(self.access.secrets());
        Redactor::new(&secrets.collect::<Vec<_>>())
    }

    pub fn context<'b>(
        &'b self,
        case_count: usize,
        redactor: &'b Redactor,
        observer: &'b dyn Observer,
        cancel: &'b CancellationToken,
    ) -> RunContext<'b> {
        let model = self.model.as_ref();
        RunContext {
            options: &self.options,
            env: &self.env,
            browser: &self.browser,
            access: &self.access,
            judge: self.settings.judge.as_ref().map_or(Judge::Rules, |judge| judge.judge(model, &self.env)),
            model,
            histories: &self.histories,
            is_suite: case_count > 1,
            redactor,
            observer,
            cancel,
        }
    }

    /// Tests, reports and stores each batch. The output's delivery is the least complete of them all.
    pub async fn run(
        &self,
        batches: &[Batch],
        redactor: &Redactor,
        observer: &dyn Observer,
        cancel: &CancellationToken,
    ) -> RunOutput {
        let jobs = || batches.iter().flat_map(|batch| &batch.jobs);
        let context = self.context(jobs().count(), redactor, observer, cancel);
        self.options.progress_file.claim(jobs(), &context);
        let mut all = RunOutput { delivery: Delivery::Posted, ..RunOutput::default() };
        for batch in batches {
            let output = publish::run_batch(batch, &context).await;
            all.delivery = all.delivery.max(output.delivery);
            all.results.extend(output.results);
            all.screenshots.extend(output.screenshots);
            if cancel.is_cancelled() {
                break;
            }
        }
        self.browser.close().await;
        all
    }
}
