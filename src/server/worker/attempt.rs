//! One try at a run: authorise, test, save the result, and only then deliver it.

use super::log::RunLog;
use super::{Error, Result, Worker};
use crate::case::{self, Format};
use crate::job::{
    self, Batch, CaseSource, Delivery, Job, Observer, ProgressComment, Redacting, RunContext, Runner, SuiteOptions,
};
use crate::report::{self, html};
use crate::result::{EntryType, Stop, StopCause};
use crate::secret::{EnvVars, Redactor};
use crate::server::queue::{AttemptOutcome, ClaimedRun};
use crate::server::spec::{RunSpec, RunTarget};
use crate::tracker::{self, Ticket, TrackerHosts};

/// After this many dead workers, the run is reported as BLOCKED. After twice as many, it is dropped.
const MAX_LOST: i64 = 3;
/// The pause starts at one lease and doubles: about two hours in all.
const MAX_POSTPONED: i64 = 8;

struct RunAttempt<'a> {
    worker: &'a Worker,
    claim: &'a ClaimedRun,
    log: &'a RunLog,
}

pub async fn attempt(worker: &Worker, claim: &ClaimedRun) -> Result<AttemptOutcome> {
    let spec = match &claim.spec {
        _ if claim.lost >= 2 * MAX_LOST => {
            return Ok(AttemptOutcome::Failed(format!(
                "{} workers died while they were doing this run, so it was given up.",
                claim.lost
            )));
        }
        Ok(spec) => spec,
        Err(why) => return Ok(AttemptOutcome::Failed(format!("The stored run cannot be read: {why}."))),
    };
    let (log, abort) = (&RunLog { run: claim.run.clone(), ..RunLog::default() }, &worker.shutdown.abort);
    let attempt = RunAttempt { worker, claim, log };
    let (env, missing_variable) = spec.variables(&worker.settings.env);
    let redactor = Redactor::new(&env.always_hidden());
    let prepared = abort.run_until_cancelled(attempt.prepare(spec, &env, &redactor)).await;
    let mut batch = match prepared {
        Some(Ok(batch)) => batch,
        Some(Err(AttemptOutcome::Postponed(why, pause))) => {
            let why = missing_variable.into_iter().chain([redactor.redact(&why)]).collect::<Vec<_>>().join(" ");
            return Ok(AttemptOutcome::Postponed(why, pause));
        }
        Some(Err(outcome)) => return Ok(outcome),
        None => return Ok(AttemptOutcome::Returned(Default::default())),
    };
    let lost = format!(
        "{MAX_LOST} workers died while running this test, so it is not tried again. They may have run out of memory."
    );
    let stop = (attempt.claim.lost >= MAX_LOST).then(|| Stop::new(StopCause::Worker, lost));
    if let Some(stop) = stop.or(missing_variable.map(|why| Stop::new(StopCause::Case, why))) {
        batch.jobs.iter_mut().for_each(|job| job.invalid = job.invalid.take().or(Some(stop.clone())));
    }
    job::disambiguate(&mut batch.jobs);
    let options = SuiteOptions { screenshot_every_turn: true, ..SuiteOptions::default() };
    let runner = match Runner::new(&worker.settings.run, env, options) {
        Ok(runner) => runner,
        Err(error) => return Ok(attempt.postpone(redactor.redact(&error.to_string()))),
    };
    let redactor = runner.redactor(std::slice::from_ref(&batch));
    let observer = Redacting(log, &redactor);
    let context = runner.context(batch.jobs.len(), &redactor, &observer, abort);
    let outcome = attempt.run(&batch, &context).await;
    context.browser.close().await;
    outcome
}

impl RunAttempt<'_> {
    fn postpone(&self, why: String) -> AttemptOutcome {
        match self.claim.postponed {
            MAX_POSTPONED.. => AttemptOutcome::Failed(why),
            earlier => AttemptOutcome::Postponed(why, self.worker.lease.length * (1 << earlier.max(0))),
        }
    }

    async fn prepare(
        &self,
        spec: &RunSpec,
        env: &EnvVars,
        redactor: &Redactor,
    ) -> std::result::Result<Batch, AttemptOutcome> {
        let notify = |text: &str| self.log.note(&redactor.redact(text));
        let postpone = |why: &dyn std::fmt::Display| self.postpone(redactor.redact(&why.to_string()));
        let hosts = TrackerHosts::from_env(env).map_err(|error| postpone(&error))?;
        let address = self.address(&spec.target, &hosts).map_err(|error| postpone(&error))?;
        // A result exists only of a run that was authorised.
        if let Some(requesters) = spec.requesters.as_ref().filter(|_| self.claim.results.is_none())
            && let Some(reason) =
                tracker::missing_permission(&hosts, &requesters.repository, &requesters.users, env, &notify)
                    .await
                    .map_err(|error| postpone(&error))?
        {
            return Err(AttemptOutcome::Refused(redactor.redact(&reason)));
        }
        let Some(address) = address else { return Ok(Batch { jobs: jobs_of(&spec.target), ticket: None }) };
        let mut ticket = Ticket::fetch(&address, env, true, &self.worker.shutdown.abort, &notify)
            .await
            .map_err(|error| postpone(&error))?;
        ticket.attach_to_run(&self.claim.run, self.claim.accepted, self.claim.tries > 1);
        if let RunTarget::Ticket { body: Some(authorised), .. } = &spec.target {
            ticket.texts.iter_mut().for_each(|(_, text)| text.clone_from(authorised));
        }
        Ok(job::batch_of(&address, ticket))
    }

    fn address(
        &self,
        target: &RunTarget,
        hosts: &TrackerHosts,
    ) -> std::result::Result<Option<tracker::TicketAddress>, String> {
        let (RunTarget::Ticket { url, .. } | RunTarget::Url { url }) = target else { return Ok(None) };
        let parsed = url::Url::parse(url).map_err(|error| format!("{url} is not a URL: {error}."))?;
        match hosts.recognise(&parsed).map_err(|error| error.to_string())? {
            None if matches!(target, RunTarget::Ticket { .. }) => Err(format!(
                "{url} is on a server that no token belongs to. Set `GITHUB_SERVER_URL` or `AZURE_DEVOPS_URL`."
            )),
            address => Ok(address),
        }
    }

    async fn run(&self, batch: &Batch, context: &RunContext<'_>) -> Result<AttemptOutcome> {
        let Worker { name, queue, lease, .. } = self.worker;
        let (mut results, progress_comment, html) = match &self.claim.results {
            Some(results) => (results.clone(), ProgressComment::Uncertain, None),
            None => {
                let (output, progress_comment) = job::test(batch, context).await;
                let html = html::render(&output.results, &output.screenshots).unwrap_or_default();
                let may_have_progress_comment =
                    self.claim.tries > 1 && matches!(progress_comment, ProgressComment::Unneeded);
                (
                    output.results,
                    if may_have_progress_comment { ProgressComment::Uncertain } else { progress_comment },
                    Some(html),
                )
            }
        };
        if context.cancel.is_cancelled() {
            return Ok(AttemptOutcome::Returned(Default::default()));
        }
        if results.is_empty() {
            return Ok(AttemptOutcome::Failed(self.log.last_error.take()));
        }
        let hold = || async {
            self.worker.heartbeat().await?;
            let expiry = lease.expiry();
            let is_own =
                queue.save_results(name, &self.claim.run, html.as_deref().map(|html| (&results[..], html))).await?;
            Ok(is_own.then_some(expiry))
        };
        let expiry = self.worker.retry_during_outage(hold).await?.ok_or(Error::TakenOver)?;
        if let Some(ticket) = &batch.ticket {
            let delivery = tokio::select! {
                biased;
                () = expiry => return Err(Error::LeaseExpired),
                delivery = job::report(ticket, progress_comment, &results, context) => delivery,
            };
            let outcome = match delivery {
                Delivery::Failed if context.cancel.is_cancelled() => Some(AttemptOutcome::Returned(lease.length)),
                Delivery::Failed => Some(self.postpone(self.log.last_error.take())),
                _ => None,
            };
            if let Some(outcome) = outcome {
                if matches!(outcome, AttemptOutcome::Failed(_)) {
                    job::store(&mut results, true, context).await;
                }
                return Ok(outcome);
            }
        }
        job::store(&mut results, html.is_none(), context).await;
        Ok(AttemptOutcome::Finished { digest: report::digest(&results), comment: self.log.comment_url.take() })
    }
}

/// For a target that is not a ticket.
fn jobs_of(target: &RunTarget) -> Vec<Job> {
    match target {
        RunTarget::Cases { name, cases, invalid } => {
            let source = CaseSource { kind: EntryType::File, id: name.clone() };
            let stopped = |(file, stop): &(String, Stop)| {
                Job::stopped(CaseSource { id: file.clone(), ..source.clone() }, file, stop.clone())
            };
            let parsed_cases = cases
                .iter()
                .flat_map(|case| case::read(case.to_string().as_bytes(), Format::Json, &crate::checks::ids()));
            parsed_cases
                .map(|parsed_case| Job::from_parsed(source.clone(), name, name, parsed_case))
                .chain(invalid.iter().map(stopped))
                .collect()
        }
        _ => url::Url::parse(target.name()).iter().map(Job::for_url).collect(),
    }
}
