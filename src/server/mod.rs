//! Turns webhooks and schedules into runs, through a queue that outlives any process.

mod event;
mod http;
mod order;
mod queue;
mod rules;
mod schedule;
mod worker;

pub use event::{Event, Platform};
pub use http::{Keys, routes};
pub use queue::Queue;
pub use rules::{Rules, explain};
pub use schedule::Schedule;
pub use worker::{Host, Stopping, work};

use sha2::{Digest, Sha256};

/// A short name for these texts together.
fn digest(parts: &[&str]) -> String {
    let hash = parts.iter().fold(Sha256::new(), |hash, part| hash.chain_update(part).chain_update([0])).finalize();
    crate::digest::hex(&hash[..16])
}
