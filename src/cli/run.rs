//! Carries out the targets one after another, and writes what they found.

use super::args::Options;
use super::exit::Exit;
use super::progress::Display;
use super::targets::Target;
use super::{console, environment, log, output, services, signals};
use crate::history::Place;
use crate::job::{self, Batch, Delivery, Finished, Observer, Setting};
use crate::judge::Judge;
use crate::llm::Model;
use crate::result::{EntryType, RunResult};
use crate::secret::{Redactor, Vault};
use std::collections::HashMap;
use tokio_util::sync::CancellationToken;

const SPARE_HISTORY: &str = "chatbot-test-results";

pub struct Session<'a> {
    pub headed: bool,
    pub dry_run: bool,
    pub histories: &'a [Place],
    pub judge: &'a Judge<'a>,
    pub model: Option<&'a Model>,
}

impl Session<'_> {
    pub async fn run(self, targets: Vec<Target>, mut vault: Vault, options: &Options) -> Exit {
        if targets
            .iter()
            .all(|target| matches!(target, Target::Cases(jobs) if jobs.iter().all(|job| job.invalid.is_some())))
        {
            return Exit::Usage;
        }
        let cancel = signals::cancel_on_signal();
        let Some((batches, redactor)) = self.gather(targets, &mut vault, &cancel).await else {
            return Exit::Interrupted;
        };
        log::start(&redactor);
        let all = self.carry_out(&batches, &vault, &redactor, &Display::new(&redactor), &cancel).await;
        let as_array = batches.iter().map(|batch| batch.jobs.len()).sum::<usize>() > 1;
        let wanted = output::Wanted { needs_report: all.delivery != Delivery::Posted, as_array };
        let is_delivered = output::write(&all, wanted, options) && all.delivery != Delivery::Failed;
        let own = match is_delivered {
            _ if cancel.is_cancelled() => Exit::Interrupted,
            true => Exit::Passed,
            false => Exit::TesterFailed,
        };
        all.results.iter().map(|result| exit_of(result, options)).fold(own, Exit::min)
    }

    /// Also gives what hides their secrets. None after an interrupt.
    pub async fn gather(
        &self,
        targets: Vec<Target>,
        vault: &mut Vault,
        cancel: &CancellationToken,
    ) -> Option<(Vec<Batch>, Redactor)> {
        let batches = cancel.run_until_cancelled(gather(targets, vault, self.dry_run, cancel)).await?;
        let redactor = redactor(&batches, self.histories, vault);
        Some((batches, redactor))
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
        let &Self { headed, dry_run, histories, judge, model } = self;
        let setting = Setting {
            browser: &environment::launch_options(headed, redactor),
            hosts: &environment::hosts(),
            spare_history: &Place::Folder(SPARE_HISTORY.into()),
            vault,
            redactor,
            judge,
            model,
            histories,
            dry_run,
            cancel,
            observer,
        };
        let mut all = Finished { delivery: Delivery::Posted, ..Finished::default() };
        for batch in batches {
            let finished = job::carry_out(batch, &setting).await;
            all.delivery = all.delivery.max(finished.delivery);
            all.results.extend(finished.results);
            all.screenshots.extend(finished.screenshots);
            if cancel.is_cancelled() {
                break;
            }
        }
        all
    }
}

fn exit_of(result: &RunResult, options: &Options) -> Exit {
    if result.entry_type == EntryType::File && !result.has_case() {
        Exit::Usage
    } else {
        Exit::of(result, options.allow_partial)
    }
}

/// Fetches the tickets, and gives each job's screenshots names of their own.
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
    let mut uses: HashMap<String, usize> = HashMap::new();
    for job in batches.iter_mut().flat_map(|batch| &mut batch.jobs) {
        let count = uses.entry(job.file_stem.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            job.file_stem += &format!("_{count}");
        }
    }
    batches
}

fn redactor(batches: &[Batch], histories: &[Place], vault: &Vault) -> Redactor {
    let passwords = batches.iter().flat_map(|batch| &batch.jobs).filter_map(|job| job.password(vault).ok().flatten());
    let logins = histories.iter().filter_map(|place| match place {
        Place::Git(remote) => remote.login.clone().map(|(_, token)| token),
        Place::Folder(_) => None,
    });
    Redactor::new(&passwords.chain(logins).chain(vault.always_hidden()).collect::<Vec<_>>())
}
