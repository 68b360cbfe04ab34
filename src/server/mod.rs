//! Turns webhooks and schedules into runs, through a queue that outlives any process.

mod event;
mod http;
mod queue;
mod rules;
mod schedule;
mod spec;
mod worker;

pub use event::{Event, Platform};
pub use http::{ServerSecrets, routes};
pub use queue::{OpenError, Queue};
pub use rules::{Rules, explain};
pub use schedule::{Schedule, ScheduleError};
pub use worker::{Shutdown, WorkerSettings, work};

use sha2::{Digest, Sha256};

/// A short name for these texts together.
fn digest(parts: &[&str]) -> String {
    let hash = parts.iter().fold(Sha256::new(), |hash, part| hash.chain_update(part).chain_update([0])).finalize();
    crate::digest::hex(&hash[..16])
}
