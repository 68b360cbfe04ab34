//! One try at a run: authorise, test, keep the result, and only then deliver it.

use super::{Host, Shift};
use crate::case::{self, Format};
use crate::checks::Progress;
use crate::job::{self, Batch, Delivery, Entry, Job, Notice, Observer, Setting};
use crate::report::html;
use crate::result::{EntryType, RunResult, Stop, StopCause};
use crate::secret::{Redactor, Vault};
use crate::server::order::{Order, Subject};
use crate::server::queue::{Claim, Ending, Result};
use crate::tracker::{self, Hosts, Ticket};
use std::cell::RefCell;

/// After this many dead workers, the run is reported as BLOCKED. After twice as many, it is dropped.
const MOST_LOST: i64 = 3;
/// The pause starts at one lease and doubles: about two hours in all.
const MOST_POSTPONED: i64 = 8;

/// Writes what a run says to the log, and remembers where its report went, or why it did not.
#[derive(Default)]
struct Log {
    run: String,
    comment: RefCell<String>,
    error: RefCell<String>,
}

struct Attempt<'a> {
    shift: &'a Shift,
    claim: Claim,
    log: &'a Log,
}

/// The error says why the run is left to another worker.
pub async fn attempt(shift: &Shift, claim: Claim, host: &impl Host) -> Result<Ending> {
    let order = match claim.order.clone() {
        _ if claim.lost >= 2 * MOST_LOST => {
            return Ok(Ending::Failed(format!("{} workers died with this run in hand.", claim.lost)));
        }
        Ok(order) => order,
        Err(why) => return Ok(Ending::Failed(format!("The stored run cannot be read: {why}."))),
    };
    let (log, abort) = (&Log { run: claim.run.clone(), ..Log::default() }, &shift.stopping.abort);
    let attempt = Attempt { shift, claim, log };
    let (vault, unbound) = order.variables(host.variables());
    let redactor = Redactor::new(&vault.always_hidden());
    let prepared = abort.run_until_cancelled(attempt.prepare(&order, &vault, &redactor, host)).await;
    let mut batch = match prepared {
        Some(Ok(batch)) => batch,
        Some(Err(Ending::Postponed(why, pause))) => {
            let why = unbound.into_iter().chain([redactor.redact(&why)]).collect::<Vec<_>>().join(" ");
            return Ok(Ending::Postponed(why, pause));
        }
        Some(Err(ending)) => return Ok(ending),
        None => return Ok(Ending::Returned(Default::default())),
    };
    let lost = format!(
        "{MOST_LOST} workers died while running this test, so it is not tried again. They may have run out of memory."
    );
    let stop = (attempt.claim.lost >= MOST_LOST).then(|| Stop::new(StopCause::Worker, lost));
    if let Some(stop) = stop.or(unbound.map(|why| Stop::new(StopCause::Case, why))) {
        batch.jobs.iter_mut().for_each(|job| job.invalid = job.invalid.take().or(Some(stop.clone())));
    }
    job::name_apart(&mut batch.jobs);
    let ending =
        host.with_setting(&batch, &vault, log, abort, async |setting| attempt.run(&batch, setting).await).await;
    ending.unwrap_or_else(|why| Ok(attempt.postpone(redactor.redact(&why))))
}

impl Attempt<'_> {
    fn postpone(&self, why: String) -> Ending {
        match self.claim.postponed {
            MOST_POSTPONED.. => Ending::Failed(why),
            earlier => Ending::Postponed(why, self.shift.lease.length * (1 << earlier.max(0))),
        }
    }

    async fn prepare(
        &self,
        order: &Order,
        vault: &Vault,
        redactor: &Redactor,
        host: &impl Host,
    ) -> std::result::Result<Batch, Ending> {
        let notify = |text: &str| self.log.note(&redactor.redact(text));
        let later = |why: String| self.postpone(redactor.redact(&why));
        let hosts = host.trackers(vault).map_err(later)?;
        let address = self.address(&order.subject, &hosts).map_err(later)?;
        // A result exists only of a run that was authorised.
        if let Some(sponsors) = order.sponsors.as_ref().filter(|_| self.claim.results.is_none())
            && let Some(lack) = tracker::lack_of_rights(&hosts, &sponsors.repository, &sponsors.users, vault, &notify)
                .await
                .map_err(later)?
        {
            return Err(Ending::Refused(redactor.redact(&lack)));
        }
        let Some(address) = address else { return Ok(Batch { jobs: jobs_of(&order.subject), ticket: None }) };
        let mut ticket =
            Ticket::fetch(&address, vault, true, &self.shift.stopping.abort, &notify).await.map_err(later)?;
        ticket.belong_to(&self.claim.run, self.claim.accepted, self.claim.tries > 1);
        if let Subject::Ticket { body: Some(authorised), .. } = &order.subject {
            ticket.texts.iter_mut().for_each(|(_, text)| text.clone_from(authorised));
        }
        Ok(job::batch_of(&address, ticket))
    }

    fn address(&self, subject: &Subject, hosts: &Hosts) -> Result<Option<tracker::Address>> {
        let (Subject::Ticket { url, .. } | Subject::Url { url }) = subject else { return Ok(None) };
        match hosts.recognise(&url::Url::parse(url).map_err(|error| format!("{url} is not a URL: {error}."))?)? {
            None if matches!(subject, Subject::Ticket { .. }) => Err(format!(
                "{url} is on a server that no token belongs to. Set `GITHUB_SERVER_URL` or `AZURE_DEVOPS_URL`."
            )),
            address => Ok(address),
        }
    }

    async fn run(&self, batch: &Batch, setting: &Setting<'_>) -> Result<Ending> {
        let Shift { name, queue, lease, .. } = self.shift;
        let (mut results, notice, html) = match &self.claim.results {
            Some(results) => (results.clone(), Notice::Uncertain, None),
            None => {
                let (finished, notice) = job::test(batch, setting).await;
                let html = html::render(&finished.results, &finished.screenshots).unwrap_or_default();
                let may_have_notice = self.claim.tries > 1 && matches!(notice, Notice::Unneeded);
                (finished.results, if may_have_notice { Notice::Uncertain } else { notice }, Some(html))
            }
        };
        if setting.cancel.is_cancelled() {
            return Ok(Ending::Returned(Default::default()));
        }
        if results.is_empty() {
            return Ok(Ending::Failed(self.log.error.take()));
        }
        let hold = || async {
            self.shift.beat().await?;
            let lapse = lease.lapse();
            let is_own = queue.keep(name, &self.claim.run, html.as_deref().map(|html| (&results[..], html))).await?;
            Ok(is_own.then_some(lapse))
        };
        let lapse = self.shift.patiently(hold).await?.ok_or("its run was taken over by another worker")?;
        if let Some(ticket) = &batch.ticket {
            let delivery = tokio::select! {
                biased;
                () = lapse => return Err("it lost touch with the queue while posting, and leaves that to another worker".into()),
                delivery = job::report(ticket, notice, &results, setting) => delivery,
            };
            let ending = match delivery {
                Delivery::Failed if setting.cancel.is_cancelled() => Some(Ending::Returned(lease.length)),
                Delivery::Failed => Some(self.postpone(self.log.error.take())),
                _ => None,
            };
            if let Some(ending) = ending {
                if matches!(ending, Ending::Failed(_)) {
                    job::store(&mut results, true, setting).await;
                }
                return Ok(ending);
            }
        }
        job::store(&mut results, html.is_none(), setting).await;
        Ok(Ending::Finished { comment: self.log.comment.take() })
    }
}

/// For a subject that is no ticket.
fn jobs_of(subject: &Subject) -> Vec<Job> {
    match subject {
        Subject::Cases { name, cases, invalid } => {
            let entry = Entry { kind: EntryType::File, id: name.clone() };
            let stopped = |(file, stop): &(String, Stop)| {
                Job::stopped(Entry { id: file.clone(), ..entry.clone() }, file, stop.clone())
            };
            let readings = cases.iter().flat_map(|case| case::read(case.to_string().as_bytes(), Format::Json));
            readings
                .map(|reading| Job::from_reading(entry.clone(), name, name, reading))
                .chain(invalid.iter().map(stopped))
                .collect()
        }
        _ => url::Url::parse(subject.name()).iter().map(Job::for_url).collect(),
    }
}

impl Observer for Log {
    fn started(&self, name: &str) {
        tracing::info!(run = self.run, case = name, "case started");
    }

    fn progress(&self, _: Progress) {}

    fn finished(&self, result: &RunResult) {
        let (verdict, fault) = (result.overall_verdict.label(), result.fault.map(|fault| fault.label()));
        tracing::info!(run = self.run, case = result.chatbot_name, verdict, fault, "case finished");
    }

    fn delivered(&self, what: &str, place: &str) {
        tracing::info!(run = self.run, what, place, "delivered");
        if what == "Comment" && place.starts_with("http") {
            self.comment.replace(place.into());
        }
    }

    fn note(&self, text: &str) {
        tracing::warn!(run = self.run, note = text.trim(), "note");
        if let Some(error) = text.strip_prefix("error: ") {
            self.error.replace(error.into());
        }
    }
}
