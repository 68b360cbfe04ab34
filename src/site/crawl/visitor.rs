//! Opens one address at a time in the browser, within limits of time and size.

use crate::browser::{self, Page, Response};
use crate::site::address::{acts, is_same_site};
use crate::site::{Document, Format};
use crate::widget::{self, Pause, Tickers};
use serde::Deserialize;
use serde_json::Value;
use std::sync::LazyLock;
use std::time::Duration;
use tokio::time::{Instant, sleep, timeout_at};
use url::Url;

pub const MOST_REDIRECTS: usize = 5;
/// For a page that the user has named.
pub const PATIENT: Duration = Duration::from_secs(30);
const LARGEST_TEXT: usize = 5 << 20;
const POLL: Duration = Duration::from_millis(30);
/// How long the text must stay the same while a request is open, or while there is hardly any.
const LONG_QUIET: Duration = Duration::from_millis(1500);
/// The same while only timers are pending.
const SHORT_QUIET: Duration = Duration::from_millis(400);
const LITTLE_TEXT: usize = 500;

/// What a visitor's page must be opened with.
pub fn script() -> &'static str {
    static SCRIPT: LazyLock<String> = LazyLock::new(|| [widget::SCRIPT, include_str!("snapshot.js")].join("\n"));
    &SCRIPT
}

pub struct Visitor {
    page: Page,
}

pub struct Visit {
    pub url: Url,
    pub document: Document,
    /// It was too large or never ended, so only its start was read.
    pub is_cut: bool,
    pub was_refused_a_call: bool,
}

/// Why an address gave no page. Each reads as the end of a sentence.
#[derive(Debug, thiserror::Error)]
pub enum Unread {
    #[error("it answered with HTTP {0}")]
    Status(u16),
    #[error("it did not load ({0})")]
    Network(String),
    #[error("it took too long, or its script hung")]
    TooSlow,
    #[error("it is not HTML, Markdown or text")]
    NoPage,
    #[error("it redirects to {0}")]
    Moved(Box<Url>),
    #[error("{0}")]
    Browser(#[from] browser::Error),
}

#[derive(Default, Deserialize, PartialEq)]
struct Growth {
    is_parsed: bool,
    size: usize,
}

#[derive(Deserialize)]
struct Snapshot {
    html: String,
    is_cut: bool,
}

impl Visitor {
    pub async fn new(page: Page) -> browser::Result<Self> {
        page.make_read_only().await?;
        Ok(Self { page })
    }

    /// Reads a page that the user has named, and follows its redirects within its site.
    pub async fn read_named(&self, named: &Url) -> Result<Visit, Unread> {
        let mut visit = self.read(named, PATIENT).await;
        for _ in 0..MOST_REDIRECTS {
            match &visit {
                Err(Unread::Moved(url)) if is_same_site(named, url) && !acts(url, "") => {
                    visit = self.read(url, PATIENT).await;
                }
                _ => break,
            }
        }
        visit
    }

    pub(super) async fn read(&self, url: &Url, limit: Duration) -> Result<Visit, Unread> {
        let started = Instant::now();
        // A page that is still growing is read as it is, while there is time for that.
        let visit = timeout_at(started + limit, self.try_read(url, started + limit / 2)).await;
        let visit = visit.unwrap_or(Err(Unread::TooSlow));
        if visit.as_ref().map_or_else(|why| matches!(why, Unread::TooSlow | Unread::Browser(_)), |visit| visit.is_cut) {
            self.page.replace_window().await?;
        }
        visit
    }

    /// The start of a file, and whether that is all of it.
    pub(super) async fn download(
        &self,
        url: &Url,
        max_bytes: usize,
        deadline: Instant,
    ) -> Result<(Vec<u8>, bool), Unread> {
        let mut url = url.clone();
        for _ in 0..MOST_REDIRECTS {
            match timeout_at(deadline, self.request(&url)).await.unwrap_or(Err(Unread::TooSlow)) {
                Err(Unread::Moved(next)) if is_same_site(&url, &next) && !acts(&next, "") => url = *next,
                response => return Ok(response?.body(max_bytes, deadline).await?),
            }
        }
        Err(Unread::Moved(url.into()))
    }

    /// Asks with no cookies, and reads only the headers.
    pub(in crate::site) async fn probe(&self, url: &Url) -> Result<(), Unread> {
        self.page.clear_cookies().await?;
        self.request(url).await.map(drop)
    }

    async fn request(&self, url: &Url) -> Result<Response<'_>, Unread> {
        self.page.close_popups().await?;
        // Going to another fragment of the document in view would make no request.
        if url.fragment().is_some() {
            self.page.navigate("about:blank", PATIENT).await?.ok();
        }
        let response = self.page.request(url).await?.map_err(Unread::Network)?;
        match (response.status(), response.header("location").and_then(|location| url.join(location).ok())) {
            (200..300, _) => Ok(response),
            (300..400, Some(next)) => Err(Unread::Moved(next.into())),
            (status, _) => Err(Unread::Status(status)),
        }
    }

    async fn try_read(&self, url: &Url, deadline: Instant) -> Result<Visit, Unread> {
        let response = self.request(url).await?;
        let format = format_of(&response, url).ok_or(Unread::NoPage)?;
        let (text, is_cut) = if format == Format::Html {
            if !response.show().await? {
                return Err(Unread::NoPage);
            }
            let has_ended = self.settle(deadline).await?;
            let Snapshot { html, is_cut } = self.call("snapshot").await?;
            (html, is_cut || !has_ended)
        } else {
            let (bytes, is_whole) = response.body(LARGEST_TEXT, deadline).await?;
            (crate::case::decode_lossy(&bytes), !is_whole)
        };
        let (document, load) = (Document::read(url.to_string(), &text, format), self.page.load());
        let size: usize = document.sections.iter().map(|section| section.text.len()).sum();
        match load.diverted_to.filter(|next| size < LITTLE_TEXT && next != url) {
            Some(next) => Err(Unread::Moved(next.into())),
            None => {
                let is_cut = is_cut || load.is_too_large;
                Ok(Visit { url: url.clone(), document, is_cut, was_refused_a_call: load.was_refused_a_call })
            }
        }
    }

    /// Waits for scripts to build the page. False if its HTML has not ended.
    async fn settle(&self, deadline: Instant) -> Result<bool, Unread> {
        let (mut last, mut changed_at) = (Growth::default(), Instant::now());
        loop {
            let growth = timeout_at(deadline.max(Instant::now() + browser::RESPONSIVE), self.call::<Growth>("growth"));
            let (growth, load) = (growth.await.map_err(|_| Unread::TooSlow)??, self.page.load());
            let is_same = growth == last;
            (last, changed_at) = (growth, if is_same { changed_at } else { Instant::now() });
            let quiet = if load.is_waiting || last.size < LITTLE_TEXT { LONG_QUIET } else { SHORT_QUIET };
            let left = quiet.saturating_sub(changed_at.elapsed());
            let pause =
                Pause { spent: 0, left: left.as_millis() as u64, sent_at: None, tickers: Tickers::AfterAnyTick };
            let may_be_built = is_same && last.is_parsed;
            if load.is_too_large
                || Instant::now() > deadline
                || (may_be_built && left.is_zero())
                || (may_be_built && !load.is_waiting && widget::is_at_rest(&self.page, pause).await)
            {
                return Ok(last.is_parsed);
            }
            sleep(POLL).await;
        }
    }

    /// Waits for the document to have our script.
    async fn call<T: serde::de::DeserializeOwned>(&self, name: &str) -> browser::Result<T> {
        loop {
            self.page.close_popups().await?;
            match self.page.frames()?.first().ok_or(browser::Error::Closed)?.call(name, Value::Null).await {
                Err(browser::Error::Gone) => sleep(POLL).await,
                result => return result,
            }
        }
    }
}

fn format_of(response: &Response, url: &Url) -> Option<Format> {
    let kind = response.header("content-type").unwrap_or("text/html").to_lowercase();
    let by_name = url.path().rsplit_once('.').and_then(|(_, ending)| Format::of_extension(ending));
    match kind.split(';').next().unwrap_or_default().trim() {
        _ if response.header("content-disposition").is_some_and(|how| how.starts_with("attachment")) => None,
        "text/html" | "application/xhtml+xml" => Some(Format::Html),
        "text/markdown" | "text/x-markdown" => Some(Format::Markdown),
        "text/plain" => by_name.filter(|format| *format == Format::Markdown).or(Some(Format::Text)),
        _ => None,
    }
}
