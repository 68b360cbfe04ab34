//! GitHub issues and Azure DevOps work items: reading one, and commenting on it.

mod address;
mod azure;
mod error;
mod github;
mod http;

pub use address::{TicketAddress, TrackerHosts, looks_like_issue, work_item_number};
pub use error::{AddressError, Error};
pub use github::{add_gh_token, missing_permission};

use crate::net::{Failure, Notify, Retries, retrying};
use crate::report::comment::{Dialect, Layout};
use crate::secret::EnvVars;
use jiff::{SignedDuration, Timestamp};
use regex::Regex;
use sha2::{Digest, Sha256};
use std::sync::LazyLock;
use std::time::Duration;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

/// GitHub refuses more than 65,536 characters. Azure DevOps states no limit, and is given the same.
const LONGEST_COMMENT: usize = 65_000;
const SHORTEST_LIMIT: usize = 8000;
/// GitHub works on a request for up to 10 s, whatever a gateway has answered meanwhile.
const PROCESSING_TIME: Duration = Duration::from_secs(11);
const SEARCH_PAUSE: Duration = Duration::from_secs(3);

pub type Result<T> = std::result::Result<T, Error>;

pub struct Ticket {
    /// Each text that may hold a block, with the name that people know it by.
    pub texts: Vec<(&'static str, String)>,
    service: Service,
    /// What the markers are made from. It is never shown, so nobody can foresee them.
    seed: String,
    is_served: bool,
    /// An earlier try of this run may have posted already.
    is_retry: bool,
}

enum Service {
    GitHub(github::Issue),
    Azure(azure::WorkItem),
}

pub struct Comment {
    id: u64,
    pub url: Option<url::Url>,
}

/// Each kind has a marker of its own in its text, by which it is found if the answer to posting it was lost.
#[derive(Clone, Copy)]
pub enum CommentKind {
    Progress,
    Report,
}

/// Whether this is the text of a comment of ours.
pub fn has_marker(comment: &str) -> bool {
    static MARKER: LazyLock<Regex> = crate::pattern!(r"chatbot-tester [0-9a-f]{16}\b");
    MARKER.is_match(comment)
}

impl Ticket {
    /// Without `will_comment`, a public issue needs no token.
    pub async fn fetch(
        address: &TicketAddress,
        env: &EnvVars,
        will_comment: bool,
        cancel: &CancellationToken,
        notify: Notify<'_>,
    ) -> Result<Self> {
        let (service, texts) = match address {
            TicketAddress::Issue(address) => {
                let (issue, body) = github::Issue::fetch(address, env, will_comment, notify).await?;
                (Service::GitHub(issue), vec![("the issue", body)])
            }
            TicketAddress::WorkItem(address) => {
                let (item, fields) = azure::WorkItem::fetch(address, env, cancel, notify).await?;
                (Service::Azure(item), fields)
            }
        };
        Ok(Self { texts, service, seed: fastrand::u128(..).to_string(), is_served: false, is_retry: false })
    }

    /// Makes every try of a queued run use the same comments.
    pub fn attach_to_run(&mut self, run: &str, accepted: Timestamp, is_retry: bool) {
        (self.seed, self.is_served, self.is_retry) = (run.into(), true, is_retry);
        if let Service::GitHub(issue) = &mut self.service {
            // The two clocks need not agree.
            issue.since = accepted.checked_sub(SignedDuration::from_hours(24)).ok();
        }
    }

    pub fn layout(&self) -> Layout {
        let dialect = match &self.service {
            Service::GitHub(_) => Dialect::GitHub,
            Service::Azure(item) => item.dialect(),
        };
        Layout { dialect, longest: LONGEST_COMMENT, is_served: self.is_served }
    }

    /// Posts what `write` gives, at most once. It is called again when the service asks for another layout.
    pub async fn post(
        &self,
        kind: CommentKind,
        mut write: impl FnMut(Layout) -> String,
        notify: Notify<'_>,
    ) -> Result<Comment> {
        if self.is_retry
            && let Some(comment) = self.find(kind, notify).await?.pop()
        {
            return Ok(comment);
        }
        let (mut retries, mut longest) = (Retries::new(notify), LONGEST_COMMENT);
        loop {
            let text = self.with_marker(write(Layout { longest, ..self.layout() }), kind);
            let created = match &self.service {
                Service::GitHub(issue) => issue.create(&text).await,
                Service::Azure(item) => item.create(&text).await,
            };
            match created {
                Ok(comment) => return Ok(comment),
                Err(Failure::TooLong(_)) if longest / 2 >= SHORTEST_LIMIT => longest /= 2,
                Err(failure @ Failure::Unsure(_)) => {
                    let (deadline, waited) = (Instant::now() + PROCESSING_TIME, retries.wait(failure).await);
                    if let Some(comment) = self.wait_for_comment(kind, deadline, notify).await? {
                        return Ok(comment);
                    }
                    waited.map_err(Error::Request)?;
                }
                Err(failure) => retries.wait(failure).await.map_err(Error::Request)?,
            }
        }
    }

    async fn wait_for_comment(
        &self,
        kind: CommentKind,
        deadline: Instant,
        notify: Notify<'_>,
    ) -> Result<Option<Comment>> {
        let unknown = |error| Error::PerhapsPosted(Box::new(error));
        loop {
            let found = self.find(kind, notify).await.map_err(unknown)?.pop();
            if found.is_some() || Instant::now() >= deadline {
                return Ok(found);
            }
            sleep(SEARCH_PAUSE.min(deadline - Instant::now())).await;
        }
    }

    pub async fn find(&self, kind: CommentKind, notify: Notify<'_>) -> Result<Vec<Comment>> {
        let marker = self.marker(kind);
        match &self.service {
            Service::GitHub(issue) => retrying(notify, || issue.find(&marker)).await,
            Service::Azure(item) => retrying(notify, || item.find(&marker)).await,
        }
        .map_err(Error::Request)
    }

    pub async fn update_progress_comment(&self, comment: &Comment, text: &str, notify: Notify<'_>) -> Result<()> {
        let text = &self.with_marker(text.into(), CommentKind::Progress);
        match &self.service {
            Service::GitHub(issue) => retrying(notify, || issue.update(comment.id, text)).await,
            Service::Azure(item) => retrying(notify, || item.update(comment.id, text)).await,
        }
        .map_err(Error::Request)
    }

    fn marker(&self, kind: CommentKind) -> String {
        crate::digest::hex(&Sha256::digest(format!("{} {}", self.seed, kind as u8))[..8])
    }

    /// Azure DevOps may strip an HTML comment, so there the marker is in plain sight.
    fn with_marker(&self, text: String, kind: CommentKind) -> String {
        let marker = self.marker(kind);
        match self.layout().dialect {
            Dialect::GitHub => format!("{text}\n<!-- chatbot-tester {marker} -->\n"),
            Dialect::Azure => format!("{text}\n*chatbot-tester {marker}*\n"),
            Dialect::Html => format!("{text}<p><i>chatbot-tester {marker}</i></p>"),
        }
    }
}
