//! One issue, and its comments.

use super::{Api, Attempt};
use crate::net::{self, Failure, Notify, retrying};
use crate::secret::EnvVars;
use crate::tracker::address::IssueAddress;
use crate::tracker::{Comment, Error, Result};
use jiff::{SignedDuration, Timestamp};
use reqwest::Method;
use serde_json::{Value, json};
use url::Url;

const MAX_PAGES: usize = 30;

pub struct Issue {
    api: Api,
    /// Its address in the API, after any transfer.
    url: Url,
    /// No comment of ours is older.
    pub since: Option<Timestamp>,
}

impl Issue {
    /// The issue and its body.
    pub async fn fetch(
        address: &IssueAddress,
        env: &EnvVars,
        will_comment: bool,
        notify: Notify<'_>,
    ) -> Result<(Self, String)> {
        let api = Api::new(&address.api, env, will_comment)?;
        let (url, response) =
            retrying(notify, || api.call(Method::GET, address.api.clone(), None)).await.map_err(Error::Request)?;
        let Some(fields) =
            response.json.as_object().filter(|fields| fields.contains_key("body") || fields.contains_key("number"))
        else {
            return Err(Error::NotAnIssue(url));
        };
        if fields.get("pull_request").is_some_and(|pull| !pull.is_null()) {
            return Err(Error::PullRequest(address.number.clone()));
        }
        let stated = response.json["url"].as_str().and_then(|stated| Url::parse(stated).ok());
        let url = stated.filter(|stated| url != address.api && stated.origin() == url.origin()).unwrap_or(url);
        let since = net::date(&response.headers).and_then(|date| date.checked_sub(SignedDuration::from_mins(1)).ok());
        Ok((Self { api, url, since }, response.json["body"].as_str().unwrap_or_default().to_owned()))
    }

    pub async fn create(&self, text: &str) -> Attempt<Comment> {
        let (_, response) = self.api.call(Method::POST, self.comments(), Some(json!({ "body": text }))).await?;
        comment(&response.json)
            .ok_or_else(|| Failure::Unsure("GitHub's answer did not confirm that the comment was created.".into()))
    }

    pub async fn update(&self, id: u64, text: &str) -> Attempt<()> {
        let mut url = self.url.clone();
        let issues = self.url.path().rsplit_once('/').map_or("", |(issues, _)| issues);
        url.set_path(&format!("{issues}/comments/{id}"));
        self.api.call(Method::PATCH, url, Some(json!({ "body": text }))).await.map(drop)
    }

    pub async fn find(&self, marker: &str) -> Attempt<Vec<Comment>> {
        let (mut url, mut ours) = (self.comments(), Vec::new());
        url.query_pairs_mut()
            .append_pair("per_page", "100")
            .extend_pairs(self.since.map(|since| ("since", since.to_string())));
        for _ in 0..MAX_PAGES {
            let (_, response) = self.api.call(Method::GET, url, None).await?;
            let Some(comments) = response.json.as_array() else { break };
            let marked =
                comments.iter().filter(|comment| comment["body"].as_str().is_some_and(|body| body.contains(marker)));
            ours.extend(marked.filter_map(comment));
            match response.header("link").and_then(next_page) {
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
}

fn comment(json: &Value) -> Option<Comment> {
    Some(Comment { id: json["id"].as_u64()?, url: json["html_url"].as_str().and_then(|url| Url::parse(url).ok()) })
}

fn next_page(links: &str) -> Option<Url> {
    let (address, _) =
        links.split('<').filter_map(|link| link.split_once('>')).find(|(_, rest)| rest.contains("rel=\"next\""))?;
    Url::parse(address).ok()
}
