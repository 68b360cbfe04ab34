//! A worker's own view of whether the others can still hear it.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use tokio::time::Instant;

pub struct Lease {
    /// The others take a run over after this much silence.
    pub length: Duration,
    /// When the unbroken series of heartbeats began, and when its last was sent.
    heartbeats: Mutex<(Instant, Instant)>,
}

impl Lease {
    pub fn new(length: Duration, registered: Instant) -> Self {
        Self { length, heartbeats: Mutex::new((registered, registered)) }
    }

    fn heartbeats(&self) -> (Instant, Instant) {
        *self.heartbeats.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The other half lets a request that is under way land before anyone looks for its comment.
    fn trusted(&self) -> Duration {
        self.length / 2
    }

    /// For a heartbeat that was sent at this time, and has been stored.
    pub fn renew(&self, sent: Instant) {
        let (start, last) = &mut *self.heartbeats.lock().unwrap_or_else(PoisonError::into_inner);
        if last.elapsed() >= self.trusted() {
            *start = Instant::now();
        }
        *last = sent.max(*last);
    }

    /// After an outage of the database everyone looks dead, so the others first get a whole lease to be heard.
    pub fn may_reclaim_runs(&self) -> bool {
        let (start, last) = self.heartbeats();
        last.elapsed() < self.trusted() && start.elapsed() >= self.length
    }

    /// Ends when the series of heartbeats that runs now is broken.
    pub fn expiry(&self) -> impl Future<Output = ()> {
        let (series, _) = self.heartbeats();
        async move {
            while let (start, last) = self.heartbeats()
                && start == series
                && last.elapsed() < self.trusted()
            {
                tokio::time::sleep_until(last + self.trusted()).await;
            }
        }
    }
}
