//! GitHub's REST API, on github.com and on Enterprise Server.

use super::address::IssueAddress;
use super::http::{Answer, Client};
use super::{Comment, Result};
use crate::net::{self, Failure, Notify, Pause, retrying};
use crate::secret::Vault;
use jiff::{SignedDuration, Timestamp};
use regex::Regex;
use reqwest::Method;
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;
use url::Url;

const API_VERSION: (&str, &str) = ("x-github-api-version", "2022-11-28");
const MOST_REDIRECTS: usize = 5;
const MOST_PAGES: usize = 30;
const SECONDARY_PAUSE: Duration = Duration::from_secs(60);

static VERSION: LazyLock<Regex> = crate::pattern!(r"(?i)\bversion\b");

type Attempt<T> = std::result::Result<T, Failure>;

pub struct Issue {
    client: Client,
    /// Its address in the API, after any transfer.
    url: Url,
    /// No comment of ours is older.
    since: Option<Timestamp>,
    /// False once the server has refused the version that we ask for.
    asks_for_version: AtomicBool,
}

impl Issue {
    /// The issue and its body.
    pub async fn fetch(
        address: &IssueAddress,
        vault: &Vault,
        will_comment: bool,
        notify: Notify<'_>,
    ) -> Result<(Self, String)> {
        let token = vault.token("GITHUB-TOKEN").or_else(|| vault.token("GH-TOKEN"));
        if token.is_none() && will_comment {
            return Err("There is no GitHub token to comment with. Set `GITHUB_TOKEN` to one with the permission \
                        `Issues read and write`, or sign in with `gh auth login`. A public issue needs none under `--dry-run`."
                .into());
        }
        let bearer = token.map(|token| format!("Bearer {}", token.expose_secret()));
        let mut headers = vec![("accept", "application/vnd.github+json")];
        headers.extend(bearer.as_deref().map(|bearer| ("authorization", bearer)));
        let client = Client::new("GitHub", &headers)?;
        let issue = Self { client, url: address.api.clone(), since: None, asks_for_version: true.into() };
        let (url, answer) = retrying(notify, || issue.call(Method::GET, address.api.clone(), None)).await?;
        let Some(fields) =
            answer.json.as_object().filter(|fields| fields.contains_key("body") || fields.contains_key("number"))
        else {
            return Err(format!("{url} did not answer with an issue. Check `GITHUB_API_URL`."));
        };
        if fields.get("pull_request").is_some_and(|pull| !pull.is_null()) {
            return Err(format!(
                "Number {} is a pull request, not an issue. Put the block in an issue.",
                address.number
            ));
        }
        let stated = answer.json["url"].as_str().and_then(|stated| Url::parse(stated).ok());
        let url = stated.filter(|stated| url != address.api && stated.origin() == url.origin()).unwrap_or(url);
        let since = net::date(&answer.headers).and_then(|date| date.checked_sub(SignedDuration::from_mins(1)).ok());
        Ok((Self { url, since, ..issue }, answer.json["body"].as_str().unwrap_or_default().to_owned()))
    }

    pub async fn create(&self, text: &str) -> Attempt<Comment> {
        let (_, answer) = self.call(Method::POST, self.comments(), Some(json!({ "body": text }))).await?;
        comment(&answer.json).ok_or_else(|| Failure::Unsure("GitHub's answer named no comment.".into()))
    }

    pub async fn update(&self, id: u64, text: &str) -> Attempt<()> {
        let mut url = self.url.clone();
        let issues = self.url.path().rsplit_once('/').map_or("", |(issues, _)| issues);
        url.set_path(&format!("{issues}/comments/{id}"));
        self.call(Method::PATCH, url, Some(json!({ "body": text }))).await.map(drop)
    }

    pub async fn find(&self, mark: &str) -> Attempt<Vec<Comment>> {
        let (mut url, mut ours) = (self.comments(), Vec::new());
        url.query_pairs_mut()
            .append_pair("per_page", "100")
            .extend_pairs(self.since.map(|since| ("since", since.to_string())));
        for _ in 0..MOST_PAGES {
            let (_, answer) = self.call(Method::GET, url, None).await?;
            let Some(comments) = answer.json.as_array() else { break };
            let marked =
                comments.iter().filter(|comment| comment["body"].as_str().is_some_and(|body| body.contains(mark)));
            ours.extend(marked.filter_map(comment));
            match answer.header("link").and_then(next_page) {
                Some(next) => url = next,
                None => return Ok(ours),
            }
        }
        Err(Failure::Refused("The issue's comments could not all be read.".into()))
    }

    fn comments(&self) -> Url {
        let mut url = self.url.clone();
        url.set_path(&format!("{}/comments", self.url.path()));
        url
    }

    /// The answer, and the address that gave it.
    async fn call(&self, method: Method, mut url: Url, body: Option<Value>) -> Attempt<(Url, Answer)> {
        for _ in 0..=MOST_REDIRECTS {
            if url.origin() != self.url.origin() {
                let other = url.origin().ascii_serialization();
                return Err(Failure::Refused(format!(
                    "GitHub pointed to another host, {other}, where the token is not sent. If that is the API, set `GITHUB_API_URL`."
                )));
            }
            let version = self.asks_for_version.load(Relaxed).then_some(API_VERSION);
            let answer = self.client.send(&method, &url, version, body.as_ref()).await?;
            let location = answer.header("location").and_then(|location| url.join(location).ok());
            match (answer.status, location) {
                (200..=299, _) => return Ok((url, answer)),
                (301 | 302 | 307 | 308, Some(location)) => url = location,
                (400 | 410, _) if version.is_some() && VERSION.is_match(&answer.says()) => {
                    self.asks_for_version.store(false, Relaxed);
                    return Err(Failure::Adapted);
                }
                _ => return Err(failure(&answer, &method)),
            }
        }
        Err(Failure::Refused("GitHub redirected in a circle. Check `GITHUB_API_URL`.".into()))
    }
}

fn comment(json: &Value) -> Option<Comment> {
    Some(Comment { id: json["id"].as_u64()?, url: json["html_url"].as_str().and_then(|url| Url::parse(url).ok()) })
}

fn next_page(links: &str) -> Option<Url> {
    let (address, _) =
        links.split('<').filter_map(|link| link.split_once('>')).find(|(_, rest)| rest.contains("rel=\"next\""))?;
    Url::parse(address).ok()
}

fn failure(answer: &Answer, method: &Method) -> Failure {
    let says = answer.says();
    let needed = if method == Method::GET { "issues=read" } else { "issues=write" };
    let needed = answer.header("x-accepted-github-permissions").unwrap_or(needed);
    if let Some(pause) = rate_limit(answer) {
        return Failure::Later(format!("GitHub's rate limit was reached ({says})."), pause);
    }
    Failure::Refused(match answer.status {
        401 => {
            format!("GitHub refused the token ({says}). It is wrong or has expired: set `GITHUB_TOKEN` to a new one.")
        }
        403 if answer.header("x-github-sso").is_some() => {
            format!("GitHub refused access ({says}). Authorise the token for the organisation's single sign-on.")
        }
        403 => format!("GitHub refused access ({says}). The token needs the permission {needed} on this repository."),
        404 if method == Method::PATCH => format!("GitHub no longer has the comment ({says})."),
        404 => format!(
            "GitHub found no such issue ({says}). Check the address. If the repository is private, the token needs access \
             to it, with the permission {needed}."
        ),
        410 => format!("The issue has been deleted, or its repository has issues turned off ({says})."),
        413 | 422 if answer.status == 413 || says.contains("too long") => {
            return Failure::TooLong(format!("GitHub found the comment too long ({says})."));
        }
        408 | 500.. => return Failure::Unsure(format!("GitHub failed ({says}).")),
        _ => format!("GitHub refused the request ({says})."),
    })
}

/// The order of the tests is that of GitHub's own advice.
fn rate_limit(answer: &Answer) -> Option<Pause> {
    if !matches!(answer.status, 403 | 429) {
        return None;
    }
    let reset = net::rate_limit_reset(&answer.headers).filter(|_| answer.header("x-ratelimit-remaining") == Some("0"));
    let is_secondary = answer.status == 429 || answer.says().to_lowercase().contains("rate limit");
    net::retry_after(&answer.headers)
        .or(reset)
        .map(Pause::Exactly)
        .or(is_secondary.then_some(Pause::DoublingFrom(SECONDARY_PAUSE)))
}
