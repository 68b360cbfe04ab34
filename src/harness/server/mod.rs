//! The app's server: starting it, checking that it is in development mode, and reading its status and its log.

mod access;
mod dev_mode;
mod http;
mod lines;
mod logs;
mod node;
mod process;
mod startup;
#[cfg(test)]
mod tests;

pub use access::AppAccess;
pub use dev_mode::{DevModeEvidence, HOW_TO_REPORT};
pub use http::{HttpClient, HttpResponse, fetch, visit};
pub use logs::append_entries;

use super::Error;
use super::adapter::Adapter;
use super::settings::Settings;
use crate::bounded_log::{BoundedLog, Line, PageLimit};
use crate::net;
use lines::LineSplitter;
use logs::LogSource;
use node::NodeProbe;
use process::Process;
use serde_json::{Value, json};
use startup::StartupOutput;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, timeout};
use url::Url;

const MAX_LOG_LINES: usize = 10_000;
const RESTART_TIMEOUT: Duration = Duration::from_secs(15);
const POLL_INTERVAL: Duration = Duration::from_millis(150);
/// Only what a server prints before our last refused connection is known to be its own, so the attempts are frequent.
const STARTUP_POLL_INTERVAL: Duration = Duration::from_millis(10);
/// A server may listen a moment before it prints that it is in development mode.
const STARTUP_GRACE: Duration = Duration::from_secs(3);

/// What the flags and the variables say about the server.
#[derive(Clone, Default)]
pub struct ServerOptions {
    pub access: AppAccess,
    /// Where the script that Node preloads is kept. With None, no Node server is recognised by its watcher.
    pub probe_folder: Option<PathBuf>,
    /// The user's own `NODE_OPTIONS`.
    pub node_options: String,
}

pub struct AppServer {
    pub url: Url,
    pub log: Arc<BoundedLog<Line>>,
    pub(super) access: AppAccess,
    http: HttpClient,
    process: Option<Process>,
    log_source: Mutex<Option<LogSource>>,
    evidence: OnceLock<DevModeEvidence>,
    status_url: Option<Url>,
    startup: StartupOutput,
    /// The error says why Node servers cannot be recognised.
    node_probe: Option<std::io::Result<NodeProbe>>,
    start_timeout: Duration,
}

impl AppServer {
    /// Starts `command`, if there is one. `folder` is where it runs, and what the settings' paths start from.
    pub async fn start(
        url: Url,
        command: &[OsString],
        settings: &Settings,
        folder: &Path,
        options: ServerOptions,
    ) -> Result<Self, String> {
        let own = |key: &str, written: &Option<String>| {
            let joined =
                written.as_ref().map(|written| url.join(written).ok().filter(|own| own.origin() == url.origin()));
            joined
                .map(|own| own.ok_or(format!("`{key}` is not on the app's own server; give a path such as /status")))
                .transpose()
        };
        let status_url = own("statusUrl", &settings.status_url)?;
        let file = |path| LogSource::File { path: folder.join(path), read: None, lines: LineSplitter::new("file") };
        let endpoint = |url| LogSource::Endpoint { url, last_id: 0, last_text: String::new() };
        let log_source = settings
            .server_log_file
            .as_ref()
            .map(file)
            .or(own("serverLogUrl", &settings.server_log_url)?.map(endpoint));
        let http = HttpClient::new(&url, &options.access).map_err(|error| {
            format!("cannot set up requests to {url}: {}; check --ca and --proxy", net::cause(&error))
        })?;
        let log = Arc::new(BoundedLog::new(MAX_LOG_LINES));
        let mut server = Self {
            startup: StartupOutput::new(log.clone(), settings.dev_output_pattern.clone()),
            log,
            access: options.access,
            node_probe: None,
            process: None,
            log_source: log_source.into(),
            evidence: OnceLock::new(),
            start_timeout: settings.start_timeout(),
            status_url,
            http,
            url,
        };
        if !command.is_empty() {
            // Otherwise the command's output could be taken as evidence about another server.
            if !server.has_proxy() && server.is_listening().await.is_ok() {
                return Err(format!(
                    "something already answers at {}, so the command was not started; stop it, or leave out the command",
                    server.url
                ));
            }
            if server.is_local() && server.status_url.is_none() {
                let port = server.url.port_or_known_default().unwrap_or_default();
                server.node_probe =
                    options.probe_folder.map(|kept| NodeProbe::install(&kept, &options.node_options, port));
            }
            let variables = server.node_probe().map_or(&[][..], |probe| &probe.variables);
            server.process = Some(Process::start(command, folder, variables, &server.log)?);
        }
        Ok(server)
    }

    fn has_proxy(&self) -> bool {
        self.access.network.proxy.is_some()
    }

    /// Whether the browser reaches this machine. Through a proxy, even `localhost` may be another.
    fn is_local(&self) -> bool {
        net::is_loopback(&self.url) && !self.has_proxy()
    }

    fn node_probe(&self) -> Option<&NodeProbe> {
        self.node_probe.as_ref()?.as_ref().ok()
    }

    async fn is_listening(&self) -> Result<(), String> {
        match timeout(STARTUP_GRACE, self.http.head(self.url.clone())).await {
            Ok(Err(error)) if error.is_connect() && self.has_proxy() => {
                Err(format!("the connection through the proxy failed ({})", net::cause(&error)))
            }
            Ok(Err(error)) if error.is_connect() => Err(net::cause(&error)),
            Ok(Ok(answer)) if self.has_proxy() && matches!(answer.status().as_u16(), 502..=504) => {
                Err(format!("the proxy answered {}", answer.status()))
            }
            _ => Ok(()),
        }
    }

    /// Waits until the server listens, and briefly until it reports development mode.
    pub async fn await_start(&self) -> Result<(), String> {
        let deadline = Instant::now() + self.start_timeout;
        loop {
            let position = self.startup.position();
            let Err(cause) = self.is_listening().await else { break };
            self.startup.note_closed(position);
            let Some(process) = &self.process else {
                return Err(format!(
                    "nothing answers at {}: {cause}. Start the server, or give its command after --.",
                    self.url
                ));
            };
            let exit_status = process.exit_status().map(|exit_status| format!("ended ({exit_status})"));
            let overdue = (Instant::now() > deadline).then(|| format!("ran for {} s", self.start_timeout.as_secs()));
            if let Some(what) = exit_status.or(overdue) {
                let last = self.log.newest(0, &PageLimit::of(15), |line| Some(format!("\n  {}", line.text))).entries;
                let last: String = last.into_iter().map(|(_, line)| line).collect();
                return Err(format!(
                    "`{}` {what}, and nothing answers at {}: {cause}. Its last lines:{last}",
                    process.command, self.url
                ));
            }
            sleep(if self.is_local() { STARTUP_POLL_INTERVAL } else { POLL_INTERVAL }).await;
        }
        self.startup.note_listening();
        let deadline = Instant::now() + STARTUP_GRACE;
        while self.process.is_some() && Instant::now() < deadline && self.in_development().await.is_err() {
            sleep(POLL_INTERVAL).await;
        }
        self.startup.note_started();
        Ok(())
    }

    /// Asks the server again on each call. The error is a whole sentence.
    pub async fn in_development(&self) -> Result<&DevModeEvidence, String> {
        let checked = match self.evidence.get() {
            Some(evidence) => self.confirm_after_restart(evidence).await.map(|()| evidence),
            None => self.find_evidence().await.map(|found| self.evidence.get_or_init(|| found)),
        };
        checked.map_err(|why| format!("The server at {} does not report development mode: {why}.", self.url))
    }

    /// Many development servers restart on each edit.
    async fn confirm_after_restart(&self, evidence: &DevModeEvidence) -> super::Result<()> {
        if self.confirm(evidence).await.is_ok() {
            return Ok(());
        }
        let deadline = Instant::now() + RESTART_TIMEOUT;
        while Instant::now() < deadline && self.is_listening().await.is_err() {
            sleep(POLL_INTERVAL).await;
        }
        self.confirm(evidence).await
    }

    /// The adapter that recognised the server, if one did.
    pub(super) fn adapter(&self) -> Option<&'static dyn Adapter> {
        match self.evidence.get() {
            Some(DevModeEvidence::Adapter(adapter, _)) => Some(*adapter),
            _ => None,
        }
    }

    /// Brings the log up to date.
    pub async fn pull_log(&self) -> super::Result<()> {
        match (&mut *self.log_source.lock().await, self.evidence.get()) {
            (Some(source), _) => source.pull(&self.http, &self.log).await,
            // The output of a server that we started is logged as it comes.
            (None, _) if self.process.is_some() => Ok(()),
            (None, Some(DevModeEvidence::Adapter(_, api))) => api.pull_log(&self.log).await,
            (None, _) => Err(Error::Usage(
                "there is no source for the server's log; give the server's command after --, or set `serverLogFile` or \
                 `serverLogUrl`"
                    .into(),
            )),
        }
    }

    pub async fn status(&self, include_registry: bool) -> super::Result<Value> {
        let mut status = match self.evidence.get() {
            Some(DevModeEvidence::Adapter(_, api)) => return api.status(include_registry).await,
            Some(DevModeEvidence::StatusUrl(url)) => self.status_at(url).await?,
            _ => json!({ "devMode": true }),
        };
        let buffered = self.log.after(u64::MAX, &PageLimit::of(0), |_| Some(())).buffered;
        let mut ours = json!({
            "url": self.url.as_str(),
            "reportedBy": self.evidence.get().map(DevModeEvidence::to_string),
            "logBuffer": { "available": self.pull_log().await.is_ok(), "totalBuffered": buffered, "maxEntries": MAX_LOG_LINES },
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
        if let Some(probe) = self.node_probe() {
            probe.remove_report();
        }
    }
}
