//! The ways in which a server can say that it is in development mode. Nothing that runs in a page is one of them.

use super::AppServer;
use super::http::{HttpResponse, get, visit};
use super::node::{NodeProbe, NodeReport};
use crate::harness::adapter::{ADAPTERS, Adapter, ServerApi, profiles};
use crate::harness::{Error, Result};
use regex::Regex;
use serde_json::Value;
use std::sync::LazyLock;
use url::Url;

/// The help that follows the refusal of a server.
pub const HOW_TO_REPORT: DevModeHelp = DevModeHelp;

pub struct DevModeHelp;

impl std::fmt::Display for DevModeHelp {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let names = FRAMEWORKS.iter().map(|framework| framework.name).chain(profiles().map(|profile| profile.name));
        write!(
            formatter,
            "A server can report development mode in these ways:
  - These report it by themselves: {}. Start the app with its development command, not as a preview or a build.
  - Django, Flask, Rails, `uvicorn --reload` and `fastapi dev` print it as they start, so let this program start them: chatbot-tester dev URL -- COMMAND
  - Let it start Express or another Node server too, under `node --watch`, `nodemon` or `tsx watch`, with NODE_ENV unset or `development`.
  - For any other local server that this program starts, set `devOutputPattern` to a line that only development mode prints.
  - Any server can answer {{\"devMode\": true}} at one of its own addresses. Set `statusUrl` to that address.
Settings go under [dev] in chatbot-tester.toml.",
            names.collect::<Vec<_>>().join(", ")
        )
    }
}

static CLIENT_SCRIPT: LazyLock<Regex> = crate::pattern!(r#"["'](/[^"'\s]*@vite/client)["']"#);

/// How a server has shown that it is in development mode.
pub enum DevModeEvidence {
    Adapter(&'static dyn Adapter, Box<dyn ServerApi>),
    StatusUrl(Url),
    Endpoint(&'static Framework, Url),
    /// The line that the started command printed.
    Output(String),
    /// The watcher under which the started command runs a Node server.
    Watcher(String),
}

pub struct Framework {
    name: &'static str,
    path: &'static str,
    /// Many servers answer every address with their front page, so the content must be the framework's own.
    matches_response: fn(&HttpResponse) -> bool,
}

static FRAMEWORKS: [Framework; 3] = [
    Framework {
        name: "Vite",
        path: "/@vite/client",
        matches_response: |page| page.media_type.contains("javascript") && page.body.contains("createHotContext"),
    },
    Framework {
        name: "Next.js",
        path: "/_next/static/development/_devPagesManifest.json",
        matches_response: |page| serde_json::from_str::<Value>(&page.body).is_ok_and(|json| json["pages"].is_array()),
    },
    Framework {
        name: "webpack-dev-server",
        path: "/webpack-dev-server",
        matches_response: |page| page.body.contains("<h1>Assets Report:</h1>"),
    },
];

impl std::fmt::Display for DevModeEvidence {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Adapter(_, api) => formatter.write_str(api.status_name()),
            Self::StatusUrl(url) => write!(formatter, "the status at {}", url.path()),
            Self::Endpoint(framework, _) => write!(formatter, "{}'s development endpoint", framework.name),
            Self::Output(line) => write!(formatter, "the server's line {line:?}"),
            Self::Watcher(name) => write!(formatter, "its watcher `{name}`"),
        }
    }
}

impl AppServer {
    pub(super) async fn find_evidence(&self) -> Result<DevModeEvidence> {
        let front = visit(&self.http, &self.url).await.unwrap_or_default();
        self.evidence_for(&front).await.map_err(|why| match self.barrier(&front) {
            Some(barrier) => Error::App(format!("{why}. {barrier}")),
            None => why,
        })
    }

    /// If the server has a status to ask for, that alone decides.
    async fn evidence_for(&self, front: &HttpResponse) -> Result<DevModeEvidence> {
        let connect = |adapter: &'static dyn Adapter| {
            Some(DevModeEvidence::Adapter(adapter, adapter.connect(&self.http, &self.url, front)?))
        };
        let with_status =
            self.status_url.clone().map(DevModeEvidence::StatusUrl).or_else(|| ADAPTERS.into_iter().find_map(connect));
        if let Some(evidence) = with_status {
            return self.confirm(&evidence).await.map(|()| evidence);
        }
        let named = CLIENT_SCRIPT.captures(&front.body).map(|found| (&FRAMEWORKS[0], found[1].to_owned()));
        let base = self.url.path().split('/').nth(1).filter(|base| !base.is_empty()).map(|base| format!("/{base}"));
        let usual = [Some(String::new()), base]
            .into_iter()
            .flatten()
            .flat_map(|base| FRAMEWORKS.iter().map(move |framework| (framework, format!("{base}{}", framework.path))));
        let endpoints = named.into_iter().chain(usual).filter_map(|(framework, path)| {
            let url = self.url.join(&path).ok().filter(|url| url.origin() == self.url.origin())?;
            Some(DevModeEvidence::Endpoint(framework, url))
        });
        for evidence in self.command_evidence(front).into_iter().chain(endpoints).collect::<Vec<_>>() {
            if self.confirm(&evidence).await.is_ok() {
                return Ok(evidence);
            }
        }
        Err(Error::App(self.refusal(front)))
    }

    fn node_report(&self) -> Option<NodeReport> {
        self.node_probe().and_then(NodeProbe::report)
    }

    /// What the command that we started shows, if the browser is sure to reach that command's server.
    fn command_evidence(&self, front: &HttpResponse) -> Option<DevModeEvidence> {
        if !self.is_local() {
            return None;
        }
        let node = self.node_report();
        let is_production = node.as_ref().is_some_and(|node| node.mode.is_some());
        let line = || self.startup.early_line().or_else(|| self.startup.late_line(front).filter(|_| !is_production));
        let watcher = node.and_then(|node| node.development_watcher().ok());
        watcher.map(DevModeEvidence::Watcher).or_else(|| line().map(DevModeEvidence::Output))
    }

    /// Why no evidence was found, with the change that would admit the server if that is known.
    fn refusal(&self, front: &HttpResponse) -> String {
        const NO_SIGN: &str = "none of the known signs of a development server was found";
        if self.process.is_some() && !self.is_local() {
            return format!(
                "{NO_SIGN}. The command counts only for a loopback address with no proxy, since another server could \
                 answer otherwise. Set `statusUrl`"
            );
        }
        let node = self.node_report().and_then(|node| node.development_watcher().err());
        node.or_else(|| self.startup.python_refusal(front).map(str::to_owned)).unwrap_or_else(|| match &self.node_probe {
            Some(Err(error)) => format!(
                "{NO_SIGN}. A Node server cannot be recognised, because a file for that could not be written ({error}). \
                 Set XDG_STATE_HOME and TMPDIR to folders that you can write to"
            ),
            _ => NO_SIGN.into(),
        })
    }

    /// What stands in front of the app, if its front page shows that something does.
    fn barrier(&self, front: &HttpResponse) -> Option<String> {
        let fix = match front.status.as_u16() {
            407 => "Give the proxy's user name and password in CHATBOT_PROXY",
            301..=308 | 401 | 403 if self.access.network.state.is_some() => {
                "The saved sign-in may have expired; save a new one with `chatbot-tester login`"
            }
            301..=308 | 401 | 403 => "If a gateway guards the app, give --state or --header",
            _ => return None,
        };
        Some(format!("The front page answered {}. {fix}", front.status))
    }

    /// The error says what the server answered instead.
    pub(super) async fn confirm(&self, evidence: &DevModeEvidence) -> Result<()> {
        let holds = match evidence {
            DevModeEvidence::Adapter(_, api) => api.status(false).await?["devMode"] == true,
            DevModeEvidence::StatusUrl(url) => self.status_at(url).await?["devMode"] == true,
            DevModeEvidence::Endpoint(framework, url) => get(&self.http, url)
                .await
                .map(|page| page.status.is_success() && (framework.matches_response)(&page))?,
            DevModeEvidence::Output(_) | DevModeEvidence::Watcher(_) if !self.is_command_running() => {
                return Err(Error::App("the server's command has ended".into()));
            }
            DevModeEvidence::Output(_) => true,
            // The watcher may have started the server again in another mode.
            DevModeEvidence::Watcher(_) => {
                self.node_report().map(NodeReport::development_watcher).transpose().map_err(Error::App)?.is_some()
            }
        };
        holds.then_some(()).ok_or_else(|| Error::App(format!("{evidence} does not confirm it")))
    }

    fn is_command_running(&self) -> bool {
        self.process.as_ref().is_some_and(|process| process.exit_status().is_none())
    }

    pub(super) async fn status_at(&self, url: &Url) -> Result<Value> {
        let page = get(&self.http, url).await?;
        let json = serde_json::from_str(&page.body).ok().filter(|_| page.status.is_success());
        json.ok_or_else(|| Error::App(format!("{url} answered {} with no JSON status", page.status)))
    }
}
