//! Turns a ticket into the jobs that it asks for.

use super::{Batch, Entry, Job};
use crate::case::{self, Format};
use crate::net::Notify;
use crate::result::{EntryType, Stop, StopCause};
use crate::secret::Vault;
use crate::tracker::{Address, Ticket};
use tokio_util::sync::CancellationToken;

/// There is always a job, if only one that says why nothing can be tested.
pub async fn fetch(
    address: &Address,
    vault: &Vault,
    dry_run: bool,
    cancel: &CancellationToken,
    notify: Notify<'_>,
) -> Batch {
    match Ticket::fetch(address, vault, !dry_run, cancel, notify).await {
        Ok(ticket) => batch_of(address, ticket),
        Err(why) => Batch { jobs: vec![stopped(address, Stop::new(StopCause::Tracker, why))], ticket: None },
    }
}

pub fn batch_of(address: &Address, ticket: Ticket) -> Batch {
    let (format, fields) = match address {
        Address::Issue(_) => (Format::Document, "issue's body"),
        Address::WorkItem(_) => (Format::Field, "work item's Description, Repro Steps or Acceptance Criteria"),
    };
    let ((entry, name), mut jobs) = (identity(address), Vec::new());
    for (place, text) in &ticket.texts {
        let readings = case::read(text.as_bytes(), format).into_iter().filter(|reading| reading.is_attempt);
        jobs.extend(readings.map(|reading| Job::from_reading(entry.clone(), &name, place, reading)));
    }
    if jobs.is_empty() {
        let missing = format!(
            "There is no `chatbot-test` block in the {fields}. It starts with a line of three backticks and `chatbot-test`, outside any quote, comment or other block."
        );
        jobs.push(stopped(address, Stop::new(StopCause::InvalidCase, missing)));
    }
    Batch { jobs, ticket: Some(ticket) }
}

fn identity(address: &Address) -> (Entry, String) {
    let (kind, noun) = match address {
        Address::Issue(_) => (EntryType::Issue, "issue"),
        Address::WorkItem(_) => (EntryType::Wi, "work item"),
    };
    (Entry { kind, id: address.id().to_owned() }, format!("{noun} {}", address.id()))
}

fn stopped(address: &Address, stop: Stop) -> Job {
    let (entry, name) = identity(address);
    Job::stopped(entry, &name, stop)
}
