//! The ways in which a server can say that it is in development mode. Nothing that runs in a page is one of them.

use super::AppServer;
use super::http::{HttpResponse, get, visit};
use crate::bounded_log::PageLimit;
use crate::harness::adapter::{ADAPTERS, Adapter, ServerApi, profiles};
use crate::harness::{Error, Result};
use crate::net::is_loopback;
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
  - Django, Flask and Rails print it as they start, so let this program start them: chatbot-tester dev URL -- COMMAND
  - For any other local server that this program starts, set `devOutputPattern` to a line that only development mode prints.
  - Any server can answer {{\"devMode\": true}} at one of its own addresses. Set `statusUrl` to that address.
Settings go under [dev] in chatbot-tester.toml.",
            names.collect::<Vec<_>>().join(", ")
        )
    }
}

static STARTUP: LazyLock<Regex> = crate::pattern!(
    r"Starting (\w+ )?development server at|WARNING: This is a development server|Rails .* application starting in development"
);
static CLIENT_SCRIPT: LazyLock<Regex> = crate::pattern!(r#"["'](/[^"'\s]*@vite/client)["']"#);

/// How a server has shown that it is in development mode.
pub enum DevModeEvidence {
    Adapter(&'static dyn Adapter, Box<dyn ServerApi>),
    StatusUrl(Url),
    Endpoint(&'static Framework, Url),
    /// The line that the started command printed.
    Output(String),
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
        }
    }
}

impl AppServer {
    /// If the server has a status to ask for, that alone decides.
    pub(super) async fn find_evidence(&self) -> Result<DevModeEvidence> {
        let front = visit(&self.http, &self.url).await.unwrap_or_default();
        let connect = |adapter: &'static dyn Adapter| {
            Some(DevModeEvidence::Adapter(adapter, adapter.connect(&self.http, &self.url, &front)?))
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
        for evidence in
            self.startup_line().map(DevModeEvidence::Output).into_iter().chain(endpoints).collect::<Vec<_>>()
        {
            if self.confirm(&evidence).await.is_ok() {
                return Ok(evidence);
            }
        }
        Err(Error::App("none of the known signs of a development server was found".into()))
    }

    fn startup_line(&self) -> Option<String> {
        let reports_dev_mode =
            |text: &str| STARTUP.is_match(text) || self.pattern.as_ref().is_some_and(|own| own.is_match(text));
        let printed = self.log.after(0, &PageLimit::of(1), |line| {
            (matches!(&*line.source, "stdout" | "stderr") && reports_dev_mode(&line.text))
                .then(|| line.text.trim().to_owned())
        });
        printed.entries.into_iter().next().map(|(_, line)| line).filter(|_| is_loopback(&self.url))
    }

    /// The error says what the server answered instead.
    pub(super) async fn confirm(&self, evidence: &DevModeEvidence) -> Result<()> {
        let holds = match evidence {
            DevModeEvidence::Adapter(_, api) => api.status(false).await?["devMode"] == true,
            DevModeEvidence::StatusUrl(url) => self.status_at(url).await?["devMode"] == true,
            DevModeEvidence::Endpoint(framework, url) => get(&self.http, url)
                .await
                .map(|page| page.status.is_success() && (framework.matches_response)(&page))?,
            DevModeEvidence::Output(_) => match self.process.as_ref().map(|process| process.exit_status()) {
                Some(None) => true,
                _ => return Err(Error::App("the server's command has ended".into())),
            },
        };
        holds.then_some(()).ok_or_else(|| Error::App(format!("{evidence} does not confirm it")))
    }

    pub(super) async fn status_at(&self, url: &Url) -> Result<Value> {
        let page = get(&self.http, url).await?;
        let json = serde_json::from_str(&page.body).ok().filter(|_| page.status.is_success());
        json.ok_or_else(|| Error::App(format!("{url} answered {} with no JSON status", page.status)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_known_servers_lines_are_distinguished_from_those_of_production() {
        assert!(STARTUP.is_match("=> Rails 8.0.1 application starting in development "));
        assert!(STARTUP.is_match("Starting WSGI development server at http://127.0.0.1:8000/"));
        assert!(!STARTUP.is_match("=> Rails 8.0.1 application starting in production"));
    }
}
