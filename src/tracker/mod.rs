//! GitHub issues and Azure DevOps work items: reading one, and commenting on it.

mod address;
mod azure;
mod github;
mod http;

pub use address::{Address, Hosts, looks_like_issue, work_item_number};
pub use github::lack_of_rights;

use crate::net::{Failure, Notify, Retries, retrying};
use crate::report::comment::{Dialect, Layout};
use crate::secret::Vault;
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
const LANDING_TIME: Duration = Duration::from_secs(11);
const SEARCH_PAUSE: Duration = Duration::from_secs(3);

/// A sentence that says what went wrong and what to do about it.
pub type Result<T> = std::result::Result<T, String>;

pub struct Ticket {
    /// Each text that may hold a block, with the name that people know it by.
    pub texts: Vec<(&'static str, String)>,
    service: Service,
    /// What the marks are made from. It is never shown, so nobody can foresee them.
    seed: String,
    is_served: bool,
    /// An earlier try of this run may have posted already.
    is_retaken: bool,
}

enum Service {
    GitHub(github::Issue),
    Azure(azure::WorkItem),
}

pub struct Comment {
    id: u64,
    pub url: Option<url::Url>,
}

/// Written into a comment, so that it can be found again when the answer to posting it was lost.
#[derive(Clone, Copy)]
pub enum Mark {
    Notice,
    Report,
}

/// Whether this is the text of a comment of ours.
pub fn bears_mark(comment: &str) -> bool {
    static MARK: LazyLock<Regex> = crate::pattern!(r"chatbot-tester [0-9a-f]{16}\b");
    MARK.is_match(comment)
}

impl Ticket {
    /// Without `will_comment`, a public issue needs no token.
    pub async fn fetch(
        address: &Address,
        vault: &Vault,
        will_comment: bool,
        cancel: &CancellationToken,
        notify: Notify<'_>,
    ) -> Result<Self> {
        let (service, texts) = match address {
            Address::Issue(address) => {
                let (issue, body) = github::Issue::fetch(address, vault, will_comment, notify).await?;
                (Service::GitHub(issue), vec![("the issue", body)])
            }
            Address::WorkItem(address) => {
                let (item, fields) = azure::WorkItem::fetch(address, vault, cancel, notify).await?;
                (Service::Azure(item), fields)
            }
        };
        Ok(Self { texts, service, seed: fastrand::u128(..).to_string(), is_served: false, is_retaken: false })
    }

    /// Makes every try of a queued run use the same comments.
    pub fn belong_to(&mut self, run: &str, accepted: Timestamp, is_retaken: bool) {
        (self.seed, self.is_served, self.is_retaken) = (run.into(), true, is_retaken);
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
        mark: Mark,
        mut write: impl FnMut(Layout) -> String,
        notify: Notify<'_>,
    ) -> Result<Comment> {
        if self.is_retaken
            && let Some(comment) = self.find(mark, notify).await?.pop()
        {
            return Ok(comment);
        }
        let (mut retries, mut longest) = (Retries::new(notify), LONGEST_COMMENT);
        loop {
            let text = self.marked(write(Layout { longest, ..self.layout() }), mark);
            let created = match &self.service {
                Service::GitHub(issue) => issue.create(&text).await,
                Service::Azure(item) => item.create(&text).await,
            };
            match created {
                Ok(comment) => return Ok(comment),
                Err(Failure::TooLong(_)) if longest / 2 >= SHORTEST_LIMIT => longest /= 2,
                Err(failure @ Failure::Unsure(_)) => {
                    let (deadline, waited) = (Instant::now() + LANDING_TIME, retries.wait(failure).await);
                    if let Some(comment) = self.await_landing(mark, deadline, notify).await? {
                        return Ok(comment);
                    }
                    waited?;
                }
                Err(failure) => retries.wait(failure).await?,
            }
        }
    }

    async fn await_landing(&self, mark: Mark, deadline: Instant, notify: Notify<'_>) -> Result<Option<Comment>> {
        let unknown = |why| format!("The comment may or may not have been posted, so it was not sent again. {why}");
        loop {
            let found = self.find(mark, notify).await.map_err(unknown)?.pop();
            if found.is_some() || Instant::now() >= deadline {
                return Ok(found);
            }
            sleep(SEARCH_PAUSE.min(deadline - Instant::now())).await;
        }
    }

    pub async fn find(&self, mark: Mark, notify: Notify<'_>) -> Result<Vec<Comment>> {
        let mark = self.spelled(mark);
        match &self.service {
            Service::GitHub(issue) => retrying(notify, || issue.find(&mark)).await,
            Service::Azure(item) => retrying(notify, || item.find(&mark)).await,
        }
    }

    pub async fn rewrite_notice(&self, comment: &Comment, text: &str, notify: Notify<'_>) -> Result<()> {
        let text = &self.marked(text.into(), Mark::Notice);
        match &self.service {
            Service::GitHub(issue) => retrying(notify, || issue.update(comment.id, text)).await,
            Service::Azure(item) => retrying(notify, || item.update(comment.id, text)).await,
        }
    }

    fn spelled(&self, mark: Mark) -> String {
        crate::digest::hex(&Sha256::digest(format!("{} {}", self.seed, mark as u8))[..8])
    }

    /// Azure DevOps may strip an HTML comment, so there the mark is in plain sight.
    fn marked(&self, text: String, mark: Mark) -> String {
        let mark = self.spelled(mark);
        match self.layout().dialect {
            Dialect::GitHub => format!("{text}\n<!-- chatbot-tester {mark} -->\n"),
            Dialect::Azure => format!("{text}\n*chatbot-tester {mark}*\n"),
            Dialect::Html => format!("{text}<p><i>chatbot-tester {mark}</i></p>"),
        }
    }
}
