//! GitHub's REST API, on github.com and on Enterprise Server.

mod gh;
mod issue;
mod rights;

pub use gh::add_gh_token;
pub use issue::Issue;
pub use rights::missing_permission;

use super::http::{Client, Response};
use super::{Error, Result};
use crate::net::{self, Failure, Pause};
use crate::secret::EnvVars;
use regex::Regex;
use reqwest::Method;
use secrecy::ExposeSecret;
use serde_json::Value;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;
use url::Url;

const API_VERSION: (&str, &str) = ("x-github-api-version", "2022-11-28");
const MAX_REDIRECTS: usize = 5;
const SECONDARY_PAUSE: Duration = Duration::from_secs(60);

static VERSION: LazyLock<Regex> = crate::pattern!(r"(?i)\bversion\b");

type Attempt<T> = std::result::Result<T, Failure>;

struct Api {
    client: Client,
    /// The token goes nowhere else.
    origin: url::Origin,
    /// False once the server has refused the version that we ask for.
    asks_for_version: AtomicBool,
}

impl Api {
    fn new(home: &Url, env: &EnvVars, will_comment: bool) -> Result<Self> {
        let token = env.github_token();
        if token.is_none() && will_comment {
            return Err(Error::NoGitHubToken);
        }
        let bearer = token.map(|token| format!("Bearer {}", token.expose_secret()));
        let mut headers = vec![("accept", "application/vnd.github+json")];
        headers.extend(bearer.as_deref().map(|bearer| ("authorization", bearer)));
        let client = Client::new("GitHub", &headers)?;
        Ok(Self { client, origin: home.origin(), asks_for_version: true.into() })
    }

    async fn call(&self, method: Method, url: Url, body: Option<Value>) -> Attempt<(Url, Response)> {
        match self.ask(&method, url, body).await? {
            (url, response) if (200..300).contains(&response.status) => Ok((url, response)),
            (_, response) => Err(failure(&response, &method)),
        }
    }

    /// The answer behind any redirects, and the address that gave it.
    async fn ask(&self, method: &Method, mut url: Url, body: Option<Value>) -> Attempt<(Url, Response)> {
        for _ in 0..=MAX_REDIRECTS {
            if url.origin() != self.origin {
                let other = url.origin().ascii_serialization();
                return Err(Failure::Refused(format!(
                    "GitHub pointed to another host, {other}, where the token is not sent. If that is the API, set `GITHUB_API_URL`."
                )));
            }
            let version = self.asks_for_version.load(Relaxed).then_some(API_VERSION);
            let response = self.client.send(method, &url, version, body.as_ref()).await?;
            let location = response.header("location").and_then(|location| url.join(location).ok());
            match (response.status, location) {
                (301 | 302 | 307 | 308, Some(location)) => url = location,
                (400 | 410, _) if version.is_some() && VERSION.is_match(&response.summary()) => {
                    self.asks_for_version.store(false, Relaxed);
                    return Err(Failure::Adapted);
                }
                _ => return Ok((url, response)),
            }
        }
        Err(Failure::Refused("GitHub redirected in a circle. Check `GITHUB_API_URL`.".into()))
    }
}

fn failure(response: &Response, method: &Method) -> Failure {
    let summary = response.summary();
    let needed = if method == Method::GET { "issues=read" } else { "issues=write" };
    let needed = response.header("x-accepted-github-permissions").unwrap_or(needed);
    if let Some(pause) = rate_limit(response) {
        return Failure::Later(format!("GitHub's rate limit was reached ({summary})."), pause);
    }
    Failure::Refused(match response.status {
        401 => {
            format!(
                "GitHub refused the token ({summary}). It is wrong or has expired: set `GITHUB_TOKEN` to a new one."
            )
        }
        403 if response.header("x-github-sso").is_some() => {
            format!("GitHub refused access ({summary}). Authorise the token for the organisation's single sign-on.")
        }
        403 => {
            format!("GitHub refused access ({summary}). The token needs the permission {needed} on this repository.")
        }
        404 if method == Method::PATCH => format!("GitHub no longer has the comment ({summary})."),
        404 => format!(
            "GitHub found no such issue ({summary}). Check the address. If the repository is private, the token needs access \
             to it, with the permission {needed}."
        ),
        410 => format!("The issue has been deleted, or its repository has issues turned off ({summary})."),
        413 | 422 if response.status == 413 || summary.contains("too long") => {
            return Failure::TooLong(format!("GitHub found the comment too long ({summary})."));
        }
        408 | 500.. => return Failure::Unsure(format!("GitHub failed ({summary}).")),
        _ => format!("GitHub refused the request ({summary})."),
    })
}

/// The order of the tests is that of GitHub's own advice.
fn rate_limit(response: &Response) -> Option<Pause> {
    if !matches!(response.status, 403 | 429) {
        return None;
    }
    let reset =
        net::rate_limit_reset(&response.headers).filter(|_| response.header("x-ratelimit-remaining") == Some("0"));
    let is_secondary = response.status == 429 || response.summary().to_lowercase().contains("rate limit");
    net::retry_after(&response.headers)
        .or(reset)
        .map(Pause::Exactly)
        .or(is_secondary.then_some(Pause::DoublingFrom(SECONDARY_PAUSE)))
}

#[tokio::test(start_paused = true)]
async fn a_secondary_rate_limit_that_names_no_time_is_waited_out_for_a_minute() {
    let json = serde_json::json!({ "message": "You have exceeded a secondary rate limit" });
    let limited = Response { status: 429, headers: Default::default(), json };
    let (started, tries) = (tokio::time::Instant::now(), std::cell::Cell::new(0));
    let request =
        async || if tries.replace(tries.get() + 1) == 0 { Err(failure(&limited, &Method::GET)) } else { Ok(()) };
    assert_eq!(net::retrying(&|_| {}, request).await, Ok(()));
    assert_eq!((tries.get(), started.elapsed().as_secs()), (2, 60));
}
