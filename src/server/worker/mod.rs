//! Takes runs from the queue, one at a time, and sends heartbeats while it works.

mod attempt;
mod lease;
mod log;

use super::Queue;
use super::queue::{self, AttemptOutcome, ClaimedRun};
use crate::job::RunSettings;
use crate::secret::EnvVars;
use lease::Lease;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

const POLL: Duration = Duration::from_millis(500);
const HEARTBEATS_PER_LEASE: u32 = 6;
/// How long a finished run waits for a database that is down.
const OUTAGE_TIMEOUT: Duration = Duration::from_secs(900);

/// What every run of a worker starts from.
pub struct WorkerSettings {
    pub run: RunSettings,
    /// A rule's `with-envs` changes a copy of them for one run.
    pub env: EnvVars,
}

/// Why a worker leaves its run to another.
#[derive(Debug, thiserror::Error)]
enum Error {
    #[error(transparent)]
    Queue(#[from] queue::Error),
    #[error("its run was taken over by another worker")]
    TakenOver,
    #[error("it lost touch with the queue while posting, and leaves that to another worker")]
    LeaseExpired,
    #[error(transparent)]
    Panic(#[from] tokio::task::JoinError),
}

type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Default)]
pub struct Shutdown {
    /// Take no more runs.
    pub drain: CancellationToken,
    /// Put the current run back in the queue.
    pub abort: CancellationToken,
}

/// A worker under one name. It leaves a run that is in doubt by taking a new name, so the old one is found dead.
struct Worker {
    name: String,
    queue: Queue,
    lease: Lease,
    shutdown: Shutdown,
    settings: Arc<WorkerSettings>,
}

/// A worker that has been silent for `lease` is taken to be dead.
pub async fn work(queue: Queue, settings: Arc<WorkerSettings>, lease: Duration, shutdown: Shutdown) {
    while !shutdown.drain.is_cancelled() {
        let (name, lease) =
            (format!("{}-{:08x}", std::process::id(), fastrand::u32(..)), Lease::new(lease, Instant::now()));
        let worker = Arc::new(Worker {
            name,
            queue: queue.clone(),
            lease,
            shutdown: shutdown.clone(),
            settings: settings.clone(),
        });
        let worked = async {
            worker.queue.register(&worker.name).await?;
            tracing::info!(worker = worker.name, "worker ready");
            tokio::select! {
                never = worker.send_heartbeats() => never,
                worked = worker.take_runs() => worked,
            }
        };
        if let Err(why) = worked.await {
            tracing::warn!(worker = worker.name, %why, "worker starts anew");
            shutdown.drain.run_until_cancelled(sleep(POLL * 2)).await;
        }
    }
}

impl Worker {
    async fn send_heartbeats(&self) -> Result<()> {
        loop {
            sleep(self.lease.length / HEARTBEATS_PER_LEASE).await;
            if let Err(why) = self.heartbeat().await {
                tracing::warn!(worker = self.name, %why, "heartbeat failed");
            }
        }
    }

    async fn heartbeat(&self) -> queue::Result<()> {
        let (sent, reclaim_after) = (Instant::now(), self.lease.may_reclaim_runs().then_some(self.lease.length));
        if let runs @ 1.. = self.queue.heartbeat(&self.name, reclaim_after).await? {
            tracing::warn!(runs, "runs of a dead worker are back in the queue");
        }
        self.lease.renew(sent);
        Ok(())
    }

    async fn take_runs(self: &Arc<Self>) -> Result<()> {
        while !self.shutdown.drain.is_cancelled() {
            match self.queue.claim(&self.name).await? {
                Some(claim) => self.execute(claim).await?,
                None => {
                    let new_runs = tokio::time::timeout(POLL, self.queue.new_runs.notified());
                    self.shutdown.drain.run_until_cancelled(new_runs).await;
                }
            }
        }
        Ok(())
    }

    /// A run has a thread of its own, so that neither its judge nor its panic stops the heartbeats.
    async fn execute(self: &Arc<Self>, claim: ClaimedRun) -> Result<()> {
        let (run, started, worker) = (claim.run.clone(), Instant::now(), self.clone());
        let target = claim.spec.as_ref().map_or("", |spec| spec.target.name());
        tracing::info!(run, worker = self.name, target, tries = claim.tries, "run started");
        let runtime = tokio::runtime::Handle::current();
        let attempt = tokio::task::spawn_blocking(move || runtime.block_on(attempt::attempt(&worker, &claim)));
        let outcome: AttemptOutcome = attempt.await??;
        let is_own = self.retry_during_outage(|| self.queue.end(&self.name, &run, &outcome)).await?;
        let ((state, note, comment), seconds) = (outcome.parts(), started.elapsed().as_secs());
        match is_own {
            true if matches!(outcome, AttemptOutcome::Finished { .. }) => {
                tracing::info!(run, state, comment, findings = note, seconds, "run ended")
            }
            true => tracing::warn!(run, state, note, seconds, "run ended"),
            false => tracing::warn!(run, "run was taken over by another worker"),
        }
        Ok(())
    }

    /// Outlasts a restart of the database.
    async fn retry_during_outage<T, F: Future<Output = queue::Result<T>>>(
        &self,
        step: impl Fn() -> F,
    ) -> queue::Result<T> {
        let deadline = Instant::now() + OUTAGE_TIMEOUT;
        loop {
            match step().await {
                Err(_) if Instant::now() < deadline && !self.shutdown.abort.is_cancelled() => sleep(POLL).await,
                outcome => return outcome,
            }
        }
    }
}
