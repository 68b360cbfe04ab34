//! The work item API of Azure DevOps, in the cloud and on premises.

use super::address::WorkItemAddress;
use super::http::{Client, Response};
use super::{Comment, Error, Result};
use crate::net::{self, Failure, Notify, Pause, retrying};
use crate::report::comment::Dialect;
use crate::secret::EnvVars;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use reqwest::Method;
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;
use tokio::sync::Mutex;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use url::Url;

/// The versions for work items and for their comments, newest first. Only the first takes Markdown.
const VERSIONS: [(&str, &str); 4] =
    [("7.1", "7.1-preview.4"), ("7.0", "7.0-preview.3"), ("6.0", "6.0-preview.3"), ("5.1", "5.1-preview.3")];
const FIELDS: [(&str, &str); 3] = [
    ("System.Description", "Description"),
    ("Microsoft.VSTS.TCM.ReproSteps", "Repro Steps"),
    ("Microsoft.VSTS.Common.AcceptanceCriteria", "Acceptance Criteria"),
];
const MAX_PAGES: usize = 30;
const LONGEST_THROTTLE: Duration = Duration::from_secs(60);

type Attempt<T> = std::result::Result<T, Failure>;

pub struct WorkItem {
    client: Client,
    address: WorkItemAddress,
    /// The place in `VERSIONS` of the newest that the server has not refused.
    version: AtomicUsize,
    /// A throttled request succeeds, and asks for a pause before the next.
    next_call: Mutex<Instant>,
    /// Once the run is interrupted, there is no time for that pause.
    interrupt: CancellationToken,
}

impl WorkItem {
    /// The work item and its text fields.
    pub async fn fetch(
        address: &WorkItemAddress,
        env: &EnvVars,
        interrupt: &CancellationToken,
        notify: Notify<'_>,
    ) -> Result<(Self, Vec<(&'static str, String)>)> {
        let token = env.token("AZURE-DEVOPS-TOKEN").ok_or(Error::NoAzureToken)?;
        let basic = format!("Basic {}", STANDARD.encode(format!(":{}", token.expose_secret())));
        let headers =
            [("authorization", &*basic), ("accept", "application/json"), ("x-tfs-fedauthredirect", "Suppress")];
        let client = Client::new("Azure DevOps", &headers)?;
        let mut item = Self {
            client,
            address: address.clone(),
            version: 0.into(),
            next_call: Instant::now().into(),
            interrupt: interrupt.clone(),
        };
        let response =
            retrying(notify, || item.call(Method::GET, item.url(&["workitems", &address.id], item.versions().0), None))
                .await
                .map_err(Error::Request)?;
        let fields = &response["fields"];
        if !fields.is_object() {
            return Err(Error::NotAWorkItem);
        }
        // Comments need the project, which some addresses lack, and which changes when an item is moved.
        let is_guid =
            |project: &String| project.len() == 36 && project.chars().all(|c| c == '-' || c.is_ascii_hexdigit());
        if let Some(project) =
            fields["System.TeamProject"].as_str().filter(|_| !address.project.as_ref().is_some_and(is_guid))
        {
            item.address.project = Some(project.to_owned());
        }
        let texts = FIELDS.iter().filter_map(|(field, name)| Some((*name, fields[field].as_str()?.to_owned())));
        Ok((item, texts.collect()))
    }

    pub fn dialect(&self) -> Dialect {
        if self.version.load(Relaxed) == 0 { Dialect::Azure } else { Dialect::Html }
    }

    pub async fn create(&self, text: &str) -> Attempt<Comment> {
        let response =
            self.call(Method::POST, self.writing(self.comments(None)), Some(json!({ "text": text }))).await?;
        comment(&response).ok_or_else(|| {
            Failure::Unsure("The answer of Azure DevOps did not confirm that the comment was created.".into())
        })
    }

    pub async fn update(&self, id: u64, text: &str) -> Attempt<()> {
        self.call(Method::PATCH, self.writing(self.comments(Some(id))), Some(json!({ "text": text }))).await.map(drop)
    }

    pub async fn find(&self, marker: &str) -> Attempt<Vec<Comment>> {
        let (mut continuation, mut ours) = (None, Vec::new());
        for _ in 0..MAX_PAGES {
            let mut url = self.comments(None);
            let next = continuation.take().map(|token: String| ("continuationToken", token));
            url.query_pairs_mut().extend_pairs([("$top", "200"), ("order", "desc")]).extend_pairs(next);
            let response = self.call(Method::GET, url, None).await?;
            let Some(comments) = response["comments"].as_array() else { break };
            let marked =
                comments.iter().filter(|comment| comment["text"].as_str().is_some_and(|text| text.contains(marker)));
            ours.extend(marked.filter_map(comment));
            match response["continuationToken"].as_str().filter(|token| !token.is_empty()) {
                Some(token) => continuation = Some(token.to_owned()),
                None => return Ok(ours),
            }
        }
        Err(Failure::Refused("The work item's comments could not all be read.".into()))
    }

    fn versions(&self) -> (&'static str, &'static str) {
        VERSIONS[self.version.load(Relaxed)]
    }

    fn url(&self, path: &[&str], version: &str) -> Url {
        let mut url = self.address.collection.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(&self.address.project).extend(["_apis", "wit"]).extend(path);
        }
        url.query_pairs_mut().append_pair("api-version", version);
        url
    }

    fn comments(&self, id: Option<u64>) -> Url {
        let id = id.map(|id| id.to_string());
        let path: Vec<_> = ["workItems", &self.address.id, "comments"].into_iter().chain(id.as_deref()).collect();
        self.url(&path, self.versions().1)
    }

    fn writing(&self, mut url: Url) -> Url {
        url.query_pairs_mut().extend_pairs((self.dialect() == Dialect::Azure).then_some(("format", "markdown")));
        url
    }

    async fn call(&self, method: Method, url: Url, body: Option<Value>) -> Attempt<Value> {
        let mut next_call = self.next_call.lock().await;
        self.interrupt.run_until_cancelled(tokio::time::sleep_until(*next_call)).await;
        let response = self.client.send(&method, &url, None, body.as_ref()).await?;
        let is_too_new = response.status == 400
            && ["api version", "api-version"].iter().any(|words| response.summary().to_lowercase().contains(words));
        if is_too_new && self.version.load(Relaxed) + 1 < VERSIONS.len() {
            self.version.fetch_add(1, Relaxed);
            return Err(Failure::Adapted);
        }
        if !matches!(response.status, 200 | 201) || response.json.is_null() {
            return Err(failure(&response, &method, is_too_new));
        }
        *next_call = Instant::now() + net::retry_after(&response.headers).unwrap_or_default().min(LONGEST_THROTTLE);
        Ok(response.json)
    }
}

/// The schema says `id`, and the official examples `commentId`.
fn comment(json: &Value) -> Option<Comment> {
    Some(Comment { id: json["id"].as_u64().or(json["commentId"].as_u64())?, url: None })
}

fn failure(response: &Response, method: &Method, is_too_new: bool) -> Failure {
    let summary = response.summary();
    let scope = if method == Method::GET {
        "`Work Items read` (`vso.work`)"
    } else {
        "`Work Items read and write` (`vso.work_write`)"
    };
    let is_too_long = ["too long", "exceed", "too large"].iter().any(|words| summary.contains(words));
    let new_token =
        format!("The token is wrong, has expired or lacks the scope {scope}: set `AZURE_DEVOPS_TOKEN` to a new one.");
    Failure::Refused(match response.status {
        200..400 => format!("Azure DevOps answered with its sign-in page ({summary}). {new_token}"),
        401 => format!("Azure DevOps refused the token ({summary}). {new_token}"),
        403 => format!(
            "Azure DevOps refused access ({summary}). The token needs the scope {scope}, and its owner the same right in the item's area."
        ),
        404 => format!(
            "Azure DevOps found no such work item ({summary}). Check the address, and that the token's owner can see it."
        ),
        400 if is_too_new => {
            format!("This server is too old ({summary}). Comments need Azure DevOps Server 2019 Update 1 or later.")
        }
        400 | 413 if is_too_long || response.status == 413 => {
            return Failure::TooLong(format!("Azure DevOps found the comment too long ({summary})."));
        }
        429 => {
            let pause = net::retry_after(&response.headers).or(net::rate_limit_reset(&response.headers));
            let pause = pause.map_or(Pause::DoublingFrom(Duration::from_secs(5)), Pause::Exactly);
            return Failure::Later(format!("Azure DevOps is throttling this user ({summary})."), pause);
        }
        408 | 500.. => return Failure::Unsure(format!("Azure DevOps failed ({summary}).")),
        _ => format!("Azure DevOps refused the request ({summary})."),
    })
}
