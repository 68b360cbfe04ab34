//! Takes runs from the queue, one at a time, and stays heard while it works.

mod attempt;
mod lease;

use super::Queue;
use super::queue::{Claim, Ending, Result};
use crate::job::{Batch, Observer, Setting};
use crate::secret::Vault;
use crate::tracker::Hosts;
use lease::Lease;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

const POLL: Duration = Duration::from_millis(500);
const BEATS_IN_A_LEASE: u32 = 6;
/// How long a finished run waits for a database that is down.
const OUTAGE_LIMIT: Duration = Duration::from_secs(900);

/// What a worker needs of the process that it runs in.
pub trait Host: Send + Sync + 'static {
    fn variables(&self) -> &Vault;
    fn trackers(&self, vault: &Vault) -> Result<Hosts>;
    /// The error is a setting that cannot be used.
    async fn with_setting<T>(
        &self,
        batch: &Batch,
        vault: &Vault,
        observer: &dyn Observer,
        cancel: &CancellationToken,
        work: impl AsyncFnOnce(&Setting<'_>) -> T,
    ) -> Result<T>;
}

#[derive(Clone, Default)]
pub struct Stopping {
    /// Take no more runs.
    pub drain: CancellationToken,
    /// Give back the run in hand.
    pub abort: CancellationToken,
}

/// A worker under one name. It leaves a run that is in doubt by taking a new name, so the old one is found dead.
struct Shift {
    name: String,
    queue: Queue,
    lease: Lease,
    stopping: Stopping,
}

/// A worker that has been silent for `lease` is taken to be dead.
pub async fn work(queue: Queue, host: Arc<impl Host>, lease: Duration, stopping: Stopping) {
    while !stopping.drain.is_cancelled() {
        let (name, lease) =
            (format!("{}-{:08x}", std::process::id(), fastrand::u32(..)), Lease::new(lease, Instant::now()));
        let shift = Arc::new(Shift { name, queue: queue.clone(), lease, stopping: stopping.clone() });
        let worked = async {
            shift.queue.register(&shift.name).await?;
            tracing::info!(worker = shift.name, "worker ready");
            tokio::select! {
                never = shift.stay_heard() => never,
                worked = shift.take_runs(&host) => worked,
            }
        };
        if let Err(why) = worked.await {
            tracing::warn!(worker = shift.name, why, "worker starts anew");
            stopping.drain.run_until_cancelled(sleep(POLL * 2)).await;
        }
    }
}

impl Shift {
    async fn stay_heard(&self) -> Result<()> {
        loop {
            sleep(self.lease.length / BEATS_IN_A_LEASE).await;
            if let Err(why) = self.beat().await {
                tracing::warn!(worker = self.name, why, "heartbeat failed");
            }
        }
    }

    async fn beat(&self) -> Result<()> {
        let (sent, reclaim_after) = (Instant::now(), self.lease.may_judge_others().then_some(self.lease.length));
        if let runs @ 1.. = self.queue.heartbeat(&self.name, reclaim_after).await? {
            tracing::warn!(runs, "runs of a dead worker are back in the queue");
        }
        self.lease.renew(sent);
        Ok(())
    }

    async fn take_runs(self: &Arc<Self>, host: &Arc<impl Host>) -> Result<()> {
        while !self.stopping.drain.is_cancelled() {
            match self.queue.claim(&self.name).await? {
                Some(claim) => self.carry_out(claim, host.clone()).await?,
                None => {
                    let news = tokio::time::timeout(POLL, self.queue.news.notified());
                    self.stopping.drain.run_until_cancelled(news).await;
                }
            }
        }
        Ok(())
    }

    /// A run has a thread of its own, so that neither its judge nor its panic stops the heartbeats.
    async fn carry_out(self: &Arc<Self>, claim: Claim, host: Arc<impl Host>) -> Result<()> {
        let (run, started, shift) = (claim.run.clone(), Instant::now(), self.clone());
        let target = claim.order.as_ref().map_or("", |order| order.subject.name());
        tracing::info!(run, worker = self.name, target, tries = claim.tries, "run started");
        let runtime = tokio::runtime::Handle::current();
        let attempt = tokio::task::spawn_blocking(move || runtime.block_on(attempt::attempt(&shift, claim, &*host)));
        let ending: Ending = attempt.await.map_err(|panic| panic.to_string())??;
        let is_own = self.patiently(|| self.queue.end(&self.name, &run, &ending)).await?;
        let ((state, note, comment), seconds) = (ending.parts(), started.elapsed().as_secs());
        match is_own {
            true if note.is_empty() => tracing::info!(run, state, comment, seconds, "run ended"),
            true => tracing::warn!(run, state, note, seconds, "run ended"),
            false => tracing::warn!(run, "run was taken over by another worker"),
        }
        Ok(())
    }

    /// Outlasts a restart of the database.
    async fn patiently<T, F: Future<Output = Result<T>>>(&self, step: impl Fn() -> F) -> Result<T> {
        let deadline = Instant::now() + OUTAGE_LIMIT;
        loop {
            match step().await {
                Err(_) if Instant::now() < deadline && !self.stopping.abort.is_cancelled() => sleep(POLL).await,
                outcome => return outcome,
            }
        }
    }
}
