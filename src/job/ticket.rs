//! Turns a ticket into the jobs that it asks for.

use super::{Batch, CaseSource, Job};
use crate::case::{self, Format};
use crate::net::Notify;
use crate::result::{EntryType, Stop, StopCause};
use crate::secret::EnvVars;
use crate::tracker::{Ticket, TicketAddress};
use tokio_util::sync::CancellationToken;

/// There is always a job, if only one that says why nothing can be tested.
pub async fn fetch(
    address: &TicketAddress,
    env: &EnvVars,
    will_comment: bool,
    cancel: &CancellationToken,
    notify: Notify<'_>,
) -> Batch {
    match Ticket::fetch(address, env, will_comment, cancel, notify).await {
        Ok(ticket) => batch_of(address, ticket),
        Err(error) => {
            Batch { jobs: vec![stopped(address, Stop::new(StopCause::Tracker, error.to_string()))], ticket: None }
        }
    }
}

pub fn batch_of(address: &TicketAddress, ticket: Ticket) -> Batch {
    let (format, fields) = match address {
        TicketAddress::Issue(_) => (Format::Document, "issue's body"),
        TicketAddress::WorkItem(_) => (Format::Field, "work item's Description, Repro Steps or Acceptance Criteria"),
    };
    let ((source, name), mut jobs) = (identity(address), Vec::new());
    for (place, text) in &ticket.texts {
        let parsed_cases = case::read(text.as_bytes(), format, &crate::checks::ids())
            .into_iter()
            .filter(|parsed_case| parsed_case.looks_like_case);
        jobs.extend(parsed_cases.map(|parsed_case| Job::from_parsed(source.clone(), &name, place, parsed_case)));
    }
    if jobs.is_empty() {
        let missing = format!(
            "There is no `chatbot-test` block in the {fields}. It starts with a line of three backticks and `chatbot-test`, outside any quote, comment or other block."
        );
        jobs.push(stopped(address, Stop::new(StopCause::InvalidCase, missing)));
    }
    Batch { jobs, ticket: Some(ticket) }
}

fn identity(address: &TicketAddress) -> (CaseSource, String) {
    let (kind, noun) = match address {
        TicketAddress::Issue(_) => (EntryType::Issue, "issue"),
        TicketAddress::WorkItem(_) => (EntryType::Wi, "work item"),
    };
    (CaseSource { kind, id: address.id().to_owned() }, format!("{noun} {}", address.id()))
}

fn stopped(address: &TicketAddress, stop: Stop) -> Job {
    let (source, name) = identity(address);
    Job::stopped(source, &name, stop)
}
