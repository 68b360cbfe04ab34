//! The app's server: starting it, its word on development mode, its status and its log.

mod http;
mod logs;
mod process;
mod proof;

pub use http::{Http, HttpResponse, fetch, visit};
pub use logs::take_entries;
pub use proof::{HOW_TO_REPORT, Proof};

use super::Error;
use super::adapter::Adapter;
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
const RESTART_LIMIT: Duration = Duration::from_secs(15);
const POLL: Duration = Duration::from_millis(150);
/// A server may listen a moment before it says what it is.
const GRACE: Duration = Duration::from_secs(3);

pub struct AppServer {
    pub url: Url,
    pub log: Arc<Logbook<Line>>,
    http: Http,
    process: Option<Process>,
    feed: Mutex<Option<Feed>>,
    proof: OnceLock<Proof>,
    status_url: Option<Url>,
    pattern: Option<regex::Regex>,
    start_limit: Duration,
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
    async fn confirm_after_restart(&self, proof: &Proof) -> super::Result<()> {
        if self.confirm(proof).await.is_ok() {
            return Ok(());
        }
        let deadline = Instant::now() + RESTART_LIMIT;
        while Instant::now() < deadline && self.is_listening().await.is_err() {
            sleep(POLL).await;
        }
        self.confirm(proof).await
    }

    /// The adapter that recognised the server, if one did.
    pub(super) fn adapter(&self) -> Option<&'static dyn Adapter> {
        match self.proof.get() {
            Some(Proof::Adapter(adapter, _)) => Some(*adapter),
            _ => None,
        }
    }

    /// Brings the log up to date.
    pub async fn pull_log(&self) -> super::Result<()> {
        match (&mut *self.feed.lock().await, self.proof.get()) {
            (Some(feed), _) => feed.pull(&self.http, &self.log).await,
            // The output of a server that we started is logged as it comes.
            (None, _) if self.process.is_some() => Ok(()),
            (None, Some(Proof::Adapter(_, api))) => api.pull_log(&self.log).await,
            (None, _) => Err(Error::Usage(
                "there is no source for the server's log; give the server's command after --, or set `serverLogFile` or \
                 `serverLogUrl`"
                    .into(),
            )),
        }
    }

    pub async fn status(&self, include_registry: bool) -> super::Result<Value> {
        let mut status = match self.proof.get() {
            Some(Proof::Adapter(_, api)) => return api.status(include_registry).await,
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
