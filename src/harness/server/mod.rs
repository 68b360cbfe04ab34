//! The app's server: starting it, its word on development mode, its status and its log.

mod logs;
mod process;
mod proof;
mod xopat;

pub use proof::{HOW_TO_REPORT, Proof};

use super::settings::Settings;
use crate::logbook::{Line, Logbook, Portion};
use crate::net;
use logs::{Feed, Lines};
use process::Process;
use serde_json::{Value, json};
use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, timeout};
use url::Url;

const KEPT_LINES: usize = 10_000;
/// A development server compiles a page when it is first asked for it.
const REQUEST_LIMIT: Duration = Duration::from_secs(30);
const LARGEST_ANSWER: usize = 8 << 20;
const RESTART_LIMIT: Duration = Duration::from_secs(15);
const POLL: Duration = Duration::from_millis(150);
/// A server may listen a moment before it says what it is.
const GRACE: Duration = Duration::from_secs(3);

type Http = reqwest::Client;

pub struct AppServer {
    pub url: Url,
    pub log: Arc<Logbook<Line>>,
    http: Http,
    rpc: xopat::Rpc,
    process: Option<Process>,
    feed: Mutex<Option<Feed>>,
    proof: OnceLock<Proof>,
    status_url: Option<Url>,
    pattern: Option<regex::Regex>,
    start_limit: Duration,
}

#[derive(Default)]
struct Page {
    status: reqwest::StatusCode,
    media_type: String,
    cookies: String,
    location: Option<String>,
    body: String,
}

impl AppServer {
    /// Starts `command`, if there is one. `folder` is where it runs, and what the settings' paths start from.
    pub async fn start(url: Url, command: &[OsString], settings: &Settings, folder: &Path) -> Result<Self, String> {
        let own = |key: &str, written: &Option<String>| {
            let joined =
                written.as_ref().map(|written| url.join(written).ok().filter(|own| own.origin() == url.origin()));
            joined
                .map(|own| own.ok_or(format!("`{key}` is not on the app's own server; give a path such as /status")))
                .transpose()
        };
        let status_url = own("statusUrl", &settings.status_url)?;
        let file = |path| Feed::File { path: folder.join(path), read: None, lines: Lines::new("file") };
        let endpoint = |url| Feed::Endpoint { url, last_id: 0, last_text: String::new() };
        let feed = settings
            .server_log_file
            .as_ref()
            .map(file)
            .or(own("serverLogUrl", &settings.server_log_url)?.map(endpoint));
        let client = net::client().timeout(REQUEST_LIMIT);
        let client = if net::is_loopback(&url) { client.no_proxy() } else { client };
        let http = client.build().map_err(|error| net::cause(&error))?;
        let mut server = Self {
            log: Arc::new(Logbook::new(KEPT_LINES)),
            rpc: xopat::Rpc::new(http.clone(), url.clone()),
            process: None,
            feed: feed.into(),
            proof: OnceLock::new(),
            pattern: settings.dev_output_pattern.clone(),
            start_limit: settings.start_limit(),
            status_url,
            http,
            url,
        };
        if !command.is_empty() {
            // Its output would otherwise vouch for a server that is not its own.
            if server.is_listening().await.is_ok() {
                return Err(format!(
                    "something already answers at {}, so the command was not started; stop it, or leave out the command",
                    server.url
                ));
            }
            server.process = Some(Process::start(command, folder, &server.log)?);
        }
        Ok(server)
    }

    async fn is_listening(&self) -> Result<(), String> {
        match timeout(GRACE, self.http.head(self.url.clone()).send()).await {
            Ok(Err(error)) if error.is_connect() => Err(net::cause(&error)),
            _ => Ok(()),
        }
    }

    /// Waits for a server that was started, and then for its word.
    pub async fn await_start(&self) -> Result<(), String> {
        let deadline = Instant::now() + self.start_limit;
        while let Err(cause) = self.is_listening().await {
            let Some(process) = &self.process else {
                return Err(format!(
                    "nothing answers at {}: {cause}. Start the server, or give its command after --.",
                    self.url
                ));
            };
            let ending = process.ending().map(|ending| format!("ended ({ending})"));
            let overdue = (Instant::now() > deadline).then(|| format!("ran for {} s", self.start_limit.as_secs()));
            if let Some(what) = ending.or(overdue) {
                let last = self.log.newest(0, &Portion::of(15), |line| Some(format!("\n  {}", line.text))).entries;
                let last: String = last.into_iter().map(|(_, line)| line).collect();
                return Err(format!(
                    "`{}` {what}, and nothing answers at {}: {cause}. Its last lines:{last}",
                    process.command, self.url
                ));
            }
            sleep(POLL).await;
        }
        let deadline = Instant::now() + GRACE;
        while self.process.is_some() && Instant::now() < deadline && self.in_development().await.is_err() {
            sleep(POLL).await;
        }
        Ok(())
    }

    /// Asks the server anew each time. The error is a sentence.
    pub async fn in_development(&self) -> Result<&Proof, String> {
        let checked = match self.proof.get() {
            Some(proof) => self.confirm_after_restart(proof).await.map(|()| proof),
            None => self.seek_proof().await.map(|found| self.proof.get_or_init(|| found)),
        };
        checked.map_err(|why| format!("The server at {} does not report development mode: {why}.", self.url))
    }

    /// Many development servers start anew on each edit.
    async fn confirm_after_restart(&self, proof: &Proof) -> Result<(), String> {
        if self.confirm(proof).await.is_ok() {
            return Ok(());
        }
        let deadline = Instant::now() + RESTART_LIMIT;
        while Instant::now() < deadline && self.is_listening().await.is_err() {
            sleep(POLL).await;
        }
        self.confirm(proof).await
    }

    pub fn is_xopat(&self) -> bool {
        matches!(self.proof.get(), Some(Proof::Xopat))
    }

    /// Brings the log up to date.
    pub async fn pull_log(&self) -> Result<(), String> {
        let mut feed = self.feed.lock().await;
        // A started xOpat prints its log as well.
        if self.is_xopat() && self.process.is_none() {
            feed.get_or_insert(Feed::Xopat { last_id: 0, started_at: Value::Null });
        }
        match &mut *feed {
            Some(feed) => feed.pull(&self.http, &self.rpc, &self.log).await,
            None if self.process.is_some() => Ok(()),
            None => {
                Err("the server's log is unknown; start the server after --, or set `serverLogFile` or `serverLogUrl`"
                    .into())
            }
        }
    }

    pub async fn status(&self, include_registry: bool) -> Result<Value, String> {
        let mut status = match self.proof.get() {
            Some(Proof::Xopat) => {
                return self.rpc.call("getStatus", json!({ "includeRegistry": include_registry })).await;
            }
            Some(Proof::StatusUrl(url)) => self.status_at(url).await?,
            _ => json!({ "devMode": true }),
        };
        let buffered = self.log.after(u64::MAX, &Portion::of(0), |_| Some(())).buffered;
        let mut ours = json!({
            "url": self.url.as_str(),
            "reportedBy": self.proof.get().map(Proof::to_string),
            "logBuffer": { "available": self.pull_log().await.is_ok(), "totalBuffered": buffered, "maxEntries": KEPT_LINES },
        });
        if let Some(process) = &self.process {
            (ours["command"], ours["pid"]) = (json!(process.command), json!(process.id));
            ours["startedAt"] = process.started_at.to_string().into();
            ours["uptimeMs"] = (jiff::Timestamp::now().as_millisecond() - process.started_at.as_millisecond()).into();
        }
        if let (Some(status), Value::Object(ours)) = (status.as_object_mut(), ours) {
            for (key, value) in ours {
                status.entry(key).or_insert(value);
            }
        }
        Ok(status)
    }

    pub async fn stop(&self) {
        if let Some(process) = &self.process {
            process.stop().await;
        }
    }
}

async fn get(http: &Http, url: &Url) -> Result<Page, String> {
    fetch(http.get(url.clone())).await
}

/// Gets a page as a browser would, through redirects on its own server.
async fn visit(http: &Http, url: &Url) -> Result<Page, String> {
    let (mut at, mut cookies, mut redirects) = (url.clone(), String::new(), 0);
    loop {
        let page = fetch(http.get(at.clone()).header("accept", "text/html").header("cookie", &cookies)).await?;
        cookies = [&*page.cookies, &cookies].join("; ").trim_matches([';', ' ']).to_owned();
        let next = page.location.as_ref().and_then(|location| at.join(location).ok());
        match next.filter(|next| next.origin() == url.origin() && redirects < 5) {
            Some(next) => (at, redirects) = (next, redirects + 1),
            None => return Ok(Page { cookies, ..page }),
        }
    }
}

async fn fetch(request: reqwest::RequestBuilder) -> Result<Page, String> {
    let failure = |error| format!("it did not answer ({})", net::cause(&error));
    let mut response = request.send().await.map_err(failure)?;
    let body = net::body(&mut response, LARGEST_ANSWER).await.map_err(failure)?;
    let body = body.ok_or_else(|| format!("its answer is larger than {} MB", LARGEST_ANSWER >> 20))?;
    let headers = response.headers();
    let cookies = headers.get_all("set-cookie").iter().filter_map(|cookie| cookie.to_str().ok()?.split(';').next());
    Ok(Page {
        status: response.status(),
        media_type: net::header(headers, "content-type").unwrap_or_default().into(),
        cookies: cookies.collect::<Vec<_>>().join("; "),
        location: net::header(headers, "location").map(str::to_owned),
        body: String::from_utf8_lossy(&body).into_owned(),
    })
}
