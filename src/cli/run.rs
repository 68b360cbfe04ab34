//! Carries out the targets one after another, and writes what they found.

use super::access::Way;
use super::args::{Formats, Running};
use super::exit::Exit;
use super::progress::Display;
use super::targets::{self, Target};
use super::{console, log, output, services, signals};
use crate::case::{Pick, Question};
use crate::checks::Manner;
use crate::history::Place;
use crate::job::{self, Batch, Delivery, Finished, Ledger, Observer, Setting};
use crate::judge::Judge;
use crate::llm::Model;
use crate::result::RunResult;
use crate::secret::{Redactor, Vault, tokens_in};
use std::time::Duration;
use tokio_util::sync::CancellationToken;

const SPARE_HISTORY: &str = "chatbot-test-results";
pub const PROGRESS: &str = "chatbot-test-progress.jsonl";

/// What the flags ask of every case.
#[derive(Default)]
pub struct Conduct {
    pub way: Way,
    pub dry_run: bool,
    pub manner: Manner,
    /// With the warnings on their file.
    pub questions: Option<(Vec<Question>, Vec<String>)>,
    pub only: Vec<Pick>,
    /// Its number and how many there are.
    pub shard: Option<(usize, usize)>,
    pub pictures_all: bool,
    pub baseline: Option<Vec<RunResult>>,
    pub ledger: Ledger,
}

impl Conduct {
    pub fn read(running: &Running, formats: &Formats, vault: &Vault) -> Result<Self, String> {
        let spacing = running.rate.map_or(Duration::ZERO, |rate| Duration::from_secs(60) / rate);
        Ok(Self {
            way: Way::read(&running.reach, running.state.as_deref(), running.headed, vault)?,
            dry_run: running.dry_run,
            manner: Manner {
                workers: running.workers.into(),
                repeat: running.repeat.into(),
                fresh: running.fresh,
                spacing,
            },
            questions: running.questions.as_deref().map(targets::read_sheet).transpose()?,
            only: running.only.iter().flat_map(|written| Pick::read(written)).collect(),
            shard: running.shard,
            pictures_all: formats.html.is_some(),
            baseline: formats.read_baseline()?,
            ledger: Ledger::new(PROGRESS.into(), running.resume)?,
        })
    }

    /// A case in which nothing is picked is dropped.
    fn shape(&self, batches: &mut Vec<Batch>) -> Result<(), String> {
        for job in batches.iter_mut().flat_map(|batch| &mut batch.jobs) {
            if let Some((questions, warnings)) = &self.questions {
                job.case.knowledge.clone_from(questions);
                job.warnings.extend_from_slice(warnings);
            }
        }
        job::name_apart(batches.iter_mut().flat_map(|batch| &mut batch.jobs));
        let jobs = || batches.iter().flat_map(|batch| &batch.jobs);
        if self.questions.is_some() && jobs().all(|job| job.invalid.is_none() && job.case.asked_count() == 0) {
            return Err("--questions would ask nothing; take `functional_accuracy` out of the case's `skip`".into());
        }
        if let Some(pick) =
            self.only.iter().find(|pick| jobs().all(|job| job.invalid.is_none() && !pick.finds_any_in(&job.case)))
        {
            return Err(format!(
                "--only {pick} picks nothing; give a category that the case tests, a question's number, or some of its words"
            ));
        }
        for jobs in batches.iter_mut().map(|batch| &mut batch.jobs).filter(|_| !self.only.is_empty()) {
            jobs.retain(|job| job.invalid.is_some() || self.only.iter().any(|pick| pick.finds_any_in(&job.case)));
            jobs.iter_mut().for_each(|job| job.case.keep_only(&self.only));
        }
        batches.retain(|batch| !batch.jobs.is_empty());
        if let Some((index, count)) = self.shard {
            job::deal(batches, index, count, self.manner.repeat);
        }
        Ok(())
    }
}

pub struct Session<'a> {
    pub conduct: Conduct,
    pub histories: &'a [Place],
    pub judge: &'a Judge<'a>,
    pub model: Option<&'a Model>,
}

impl Session<'_> {
    pub async fn run(self, targets: Vec<Target>, mut vault: Vault, formats: &Formats) -> Result<Exit, String> {
        if targets
            .iter()
            .all(|target| matches!(target, Target::Cases(jobs) if jobs.iter().all(|job| job.invalid.is_some())))
        {
            return Ok(Exit::Usage);
        }
        let cancel = signals::cancel_on_signal();
        let Some((batches, redactor)) = self.gather(targets, &mut vault, &cancel).await? else {
            return Ok(Exit::Interrupted);
        };
        log::start(&redactor);
        if batches.is_empty() {
            console::note("The suite is too small to leave anything for this shard.");
        }
        let all = self.carry_out(&batches, &vault, &redactor, &Display::new(&redactor), &cancel).await;
        let as_array = batches.iter().map(|batch| batch.jobs.len()).sum::<usize>() > 1;
        let own = output::conclude(&all, self.conduct.baseline.as_deref(), as_array, formats, &cancel);
        if own == Exit::Passed && all.results.iter().all(|result| result.is_complete() || !result.has_case()) {
            self.conduct.ledger.clear();
        } else if self.conduct.ledger.is_in_use() {
            console::note("The same command with --resume goes on from here.");
        }
        Ok(all.results.iter().map(|result| Exit::of(result, formats.allow_partial)).fold(own, Exit::min))
    }

    /// Also gives what hides their secrets. None after an interrupt.
    pub async fn gather(
        &self,
        targets: Vec<Target>,
        vault: &mut Vault,
        cancel: &CancellationToken,
    ) -> Result<Option<(Vec<Batch>, Redactor)>, String> {
        let posts_nothing = self.conduct.dry_run || self.conduct.shard.is_some();
        let Some(mut batches) = cancel.run_until_cancelled(gather(targets, vault, posts_nothing, cancel)).await else {
            return Ok(None);
        };
        self.conduct.shape(&mut batches)?;
        let redactor = self.redactor(&batches, vault);
        Ok(Some((batches, redactor)))
    }

    pub fn redactor(&self, batches: &[Batch], vault: &Vault) -> Redactor {
        let passwords =
            batches.iter().flat_map(|batch| &batch.jobs).filter_map(|job| job.password(vault).ok().flatten());
        let logins = self.histories.iter().filter_map(|place| match place {
            Place::Git(remote) => remote.login.clone().map(|(_, token)| token),
            Place::Folder(_) => None,
        });
        let addresses = batches.iter().flat_map(|batch| &batch.jobs).map(|job| &job.case.url);
        Redactor::new(
            &passwords
                .chain(addresses.flat_map(|url| tokens_in(url)).map(Into::into))
                .chain(logins)
                .chain(vault.always_hidden())
                .chain(self.conduct.way.access.secrets())
                .collect::<Vec<_>>(),
        )
    }

    /// The delivery is the least complete of them all.
    pub async fn carry_out(
        &self,
        batches: &[Batch],
        vault: &Vault,
        redactor: &Redactor,
        observer: &dyn Observer,
        cancel: &CancellationToken,
    ) -> Finished {
        let carry_out = async |setting: &Setting<'_>| {
            let jobs = || batches.iter().flat_map(|batch| &batch.jobs);
            let setting = &Setting { is_suite: jobs().count() > 1, ..*setting };
            setting.ledger.claim(jobs(), setting);
            let mut all = Finished { delivery: Delivery::Posted, ..Finished::default() };
            for batch in batches {
                let finished = job::carry_out(batch, setting).await;
                all.delivery = all.delivery.max(finished.delivery);
                all.results.extend(finished.results);
                all.screenshots.extend(finished.screenshots);
                if cancel.is_cancelled() {
                    break;
                }
            }
            all
        };
        self.with_setting(vault, redactor, observer, cancel, carry_out).await
    }

    pub async fn with_setting<T>(
        &self,
        vault: &Vault,
        redactor: &Redactor,
        observer: &dyn Observer,
        cancel: &CancellationToken,
        work: impl AsyncFnOnce(&Setting<'_>) -> T,
    ) -> T {
        let &Self { ref conduct, histories, judge, model } = self;
        let setting = Setting {
            browser: &conduct.way.launch_options(redactor),
            access: &conduct.way.access,
            manner: conduct.manner,
            pictures_all: conduct.pictures_all,
            baseline: conduct.baseline.as_deref(),
            ledger: &conduct.ledger,
            is_partial: !conduct.only.is_empty(),
            is_suite: false,
            is_sharded: conduct.shard.is_some(),
            hosts: &vault.allowed_hosts(),
            spare_history: &Place::Folder(SPARE_HISTORY.into()),
            vault,
            redactor,
            judge,
            model,
            histories,
            dry_run: conduct.dry_run,
            cancel,
            observer,
        };
        work(&setting).await
    }
}

/// Fetches the tickets.
async fn gather(targets: Vec<Target>, vault: &mut Vault, dry_run: bool, cancel: &CancellationToken) -> Vec<Batch> {
    let mut batches = Vec::new();
    for target in targets {
        match target {
            // Each case is stored as soon as it has run.
            Target::Cases(jobs) => batches.extend(jobs.into_iter().map(|job| Batch { jobs: vec![job], ticket: None })),
            Target::Ticket(address) => {
                services::borrow_token(&address, vault).await;
                let redactor = Redactor::new(&vault.always_hidden());
                batches.push(
                    job::fetch(&address, vault, dry_run, cancel, &|text| console::note(&redactor.redact(text))).await,
                );
            }
        }
    }
    batches
}
