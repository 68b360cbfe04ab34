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
    let (kind, name, format, fields) = match address {
        Address::Issue(_) => (EntryType::Issue, "issue", Format::Document, "body"),
        Address::WorkItem(_) => {
            (EntryType::Wi, "work item", Format::Field, "Description, Repro Steps or Acceptance Criteria")
        }
    };
    let entry = Entry { kind, id: address.id().to_owned() };
    let missing = format!(
        "There is no `chatbot-test` block in the {name}'s {fields}. It starts with a line of three backticks and `chatbot-test`, outside any quote, comment or other block."
    );
    let name = format!("{name} {}", entry.id);
    let stopped = |cause, detail| Job::stopped(entry.clone(), &name, Stop::new(cause, detail));
    let ticket = match Ticket::fetch(address, vault, !dry_run, cancel, notify).await {
        Ok(ticket) => ticket,
        Err(why) => return Batch { jobs: vec![stopped(StopCause::Tracker, why)], ticket: None },
    };
    let mut jobs = Vec::new();
    for (place, text) in &ticket.texts {
        let readings = case::read(text.as_bytes(), format).into_iter().filter(|reading| reading.is_attempt);
        jobs.extend(readings.map(|reading| Job::from_reading(entry.clone(), &name, place, reading)));
    }
    if jobs.is_empty() {
        jobs.push(stopped(StopCause::InvalidCase, missing));
    }
    Batch { jobs, ticket: Some(ticket) }
}
