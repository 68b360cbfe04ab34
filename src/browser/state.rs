//! A saved sign-in: Playwright's storage state, with session storage and a version added.

use super::{Error, Page, Result, lock};
use regex::Regex;
use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::sync::LazyLock;
use std::time::Duration;
use url::Url;

const FORMAT_VERSION: u32 = 1;
/// Searching for secrets costs time by their number and length. A token is of no use without its start.
const MOST_SECRETS: usize = 300;
const LONGEST_SECRET: usize = 100;
const BLANK_LIMIT: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(25);
const MOST_TRIES: usize = 80;

#[derive(Clone, Serialize, Deserialize)]
pub struct SavedState {
    #[serde(default = "first_version")]
    format_version: u32,
    cookies: Vec<Cookie>,
    #[serde(default)]
    origins: Vec<Storage>,
}

fn first_version() -> u32 {
    1
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cookie {
    name: String,
    value: String,
    domain: String,
    path: String,
    /// In seconds; negative for one that lasts for the session.
    #[serde(default)]
    expires: f64,
    #[serde(default)]
    http_only: bool,
    #[serde(default)]
    secure: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    same_site: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    partition_key: Option<Value>,
    /// Playwright's name for a part of the partition's key.
    #[serde(rename = "_crHasCrossSiteAncestor", default, skip_serializing)]
    has_cross_site_ancestor: Option<bool>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Storage {
    origin: String,
    /// The page in whose frame it was read, if that was of another origin.
    #[serde(skip_serializing_if = "Option::is_none")]
    top_level_origin: Option<String>,
    local_storage: Vec<StorageItem>,
    session_storage: Vec<StorageItem>,
}

#[derive(Clone, Serialize, Deserialize)]
struct StorageItem {
    name: String,
    value: String,
}

impl Default for SavedState {
    fn default() -> Self {
        Self { format_version: FORMAT_VERSION, cookies: Vec::new(), origins: Vec::new() }
    }
}

impl Cookie {
    fn has_expired(&self) -> bool {
        self.expires > 0.0 && self.expires < jiff::Timestamp::now().as_second() as f64
    }

    /// In the protocol's form.
    fn to_parameter(&self) -> Value {
        let mut cookie = json!(self);
        if let Some(fields) = cookie.as_object_mut() {
            // Playwright writes `None` for cookies that named nothing, and a browser refuses that unless they are secure.
            fields.retain(|key, value| {
                (key != "expires" || self.expires > 0.0) && (key != "sameSite" || self.secure || *value != "None")
            });
        }
        if let Some(Value::String(site)) = &self.partition_key {
            let is_cross_site = self.has_cross_site_ancestor.unwrap_or(true);
            cookie["partitionKey"] = json!({ "topLevelSite": site, "hasCrossSiteAncestor": is_cross_site });
        }
        cookie
    }
}

impl SavedState {
    /// The error quotes none of the text.
    pub fn read(text: &str) -> std::result::Result<Self, String> {
        let state: Self = serde_json::from_str(text).map_err(|error| {
            format!("line {} shows that it is not a saved sign-in; make one with `chatbot-tester login`", error.line())
        })?;
        match state.format_version {
            FORMAT_VERSION if state.is_empty() => {
                Err("it holds no cookie and no storage; sign in again with `chatbot-tester login`".into())
            }
            FORMAT_VERSION => Ok(state),
            other => Err(format!("its format_version is {other}; install a newer chatbot-tester")),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.cookies.is_empty() && self.origins.is_empty()
    }

    /// Whether it had cookies for this page, and nothing is left of them or beside them.
    pub fn has_expired_for(&self, url: &Url) -> bool {
        let host = format!(".{}", url.host_str().unwrap_or_default());
        let mut own = self
            .cookies
            .iter()
            .filter(|cookie| host.ends_with(&format!(".{}", cookie.domain.trim_start_matches('.'))))
            .peekable();
        // A live cookie of a sign-in service may renew them.
        own.peek().is_some() && self.cookies.iter().all(Cookie::has_expired) && self.origins.is_empty()
    }

    /// The parts of its values that look like tokens.
    pub(super) fn secrets(&self) -> impl Iterator<Item = SecretString> {
        static TOKEN: LazyLock<Regex> = crate::pattern!(r"[A-Za-z0-9_+%-]{10,}");
        let items =
            self.origins.iter().flat_map(|storage| storage.session_storage.iter().chain(&storage.local_storage));
        let tokens_in = |value| TOKEN.find_iter(value).map(|token| token.as_str());
        // Storage is full of dates and ids, so only its longer runs count.
        let stored = items.flat_map(|item| tokens_in(&item.value)).filter(|token| token.len() >= 16);
        let tokens = self.cookies.iter().flat_map(|cookie| tokens_in(&cookie.value)).chain(stored);
        let is_random =
            |token: &&str| token.bytes().filter(u8::is_ascii_digit).count() > 1 && token.contains(char::is_alphabetic);
        let mut tokens: Vec<_> = tokens.filter(is_random).collect();
        tokens.sort_unstable_by_key(|token| (std::cmp::Reverse(token.len()), *token));
        tokens.dedup();
        tokens.into_iter().take(MOST_SECRETS).map(|token| token[..token.len().min(LONGEST_SECRET)].into())
    }
}

impl std::fmt::Display for SavedState {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let count = |of: fn(&Storage) -> usize| self.origins.iter().map(of).sum::<usize>();
        let (local, session) = (count(|one| one.local_storage.len()), count(|one| one.session_storage.len()));
        write!(
            formatter,
            "cookies: {}, items of local storage: {local}, of session storage: {session}",
            self.cookies.len()
        )
    }
}

impl Page {
    /// Adds what the page holds now. The storage of origins that it has left stays as it was last seen.
    pub async fn note_state(&self, state: &mut SavedState) -> Result<()> {
        for frame in self.frames()?.into_iter().rev() {
            let Ok(Some(storage)) = frame.call::<Option<Storage>>("readStorage", Value::Null).await else { continue };
            state
                .origins
                .retain(|known| known.origin != storage.origin || known.top_level_origin != storage.top_level_origin);
            state
                .origins
                .extend(Some(storage).filter(|one| !(one.local_storage.is_empty() && one.session_storage.is_empty())));
        }
        let mut listed = self
            .handler
            .connection
            .call("", "Storage.getCookies", json!({ "browserContextId": self.handler.context }))
            .await?;
        state.cookies = serde_json::from_value(listed["cookies"].take()).unwrap_or_default();
        Ok(())
    }

    /// Storage is written from a blank page of each origin, so the site's own scripts find it in place.
    pub(super) async fn restore(&self, state: &SavedState) -> Result<()> {
        for cookie in state.cookies.iter().filter(|cookie| !cookie.has_expired()) {
            let wanted = json!({ "browserContextId": self.handler.context, "cookies": [cookie.to_parameter()] });
            // One that the browser refuses must not cost the others.
            self.handler.connection.call("", "Storage.setCookies", wanted).await.ok();
        }
        lock(&self.handler.state).serves_blanks = true;
        let home = self.handler.options.home.as_ref().map(url::Origin::ascii_serialization);
        let (embedded, own): (Vec<_>, Vec<_>) = state
            .origins
            .iter()
            .filter(|storage| storage.origin.starts_with("http"))
            .partition(|storage| storage.top_level_origin.is_some());
        for storage in own {
            self.write_storage(storage, &storage.origin).await?;
            // Playwright's files do not say whether an origin was a page or a frame.
            if let Some(home) = home.as_ref().filter(|home| **home != storage.origin) {
                self.write_storage(storage, home).await?;
            }
        }
        for storage in embedded {
            self.write_storage(storage, storage.top_level_origin.as_ref().unwrap_or(&storage.origin)).await?;
        }
        lock(&self.handler.state).serves_blanks = false;
        Ok(())
    }

    /// Writes it as its origin sees it in a window that shows `top`.
    async fn write_storage(&self, storage: &Storage, top: &str) -> Result<()> {
        if self.navigate(top, BLANK_LIMIT).await?.is_err() {
            return Ok(());
        }
        if top != storage.origin {
            self.call_innermost("embed", json!(storage.origin)).await?;
        }
        self.call_innermost("writeStorage", json!(storage)).await
    }

    /// Calls our script in the last frame, once that has a document. A frame that the browser denies never has.
    async fn call_innermost(&self, name: &str, argument: Value) -> Result<()> {
        for _ in 0..MOST_TRIES {
            let frame = self.frames()?.pop().ok_or(Error::Closed)?;
            match frame.call::<Value>(name, argument.clone()).await {
                Err(Error::Gone) | Ok(Value::Bool(false)) => tokio::time::sleep(POLL).await,
                called => return called.map(drop),
            }
        }
        Ok(())
    }
}

#[test]
fn a_partitioned_cookie_of_playwright_keeps_its_whole_key() {
    let cookie = json!({ "name": "a", "value": "b", "domain": "x.test", "path": "/", "partitionKey": "https://x.test", "_crHasCrossSiteAncestor": false });
    let key = json!({ "topLevelSite": "https://x.test", "hasCrossSiteAncestor": false });
    assert_eq!(serde_json::from_value::<Cookie>(cookie).unwrap().to_parameter()["partitionKey"], key);
}
