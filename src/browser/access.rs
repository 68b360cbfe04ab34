//! How a page gets to a site that is not public: a saved sign-in, extra headers and a proxy.

use super::{SavedState, lock};
use crate::secret::{HostPolicy, is_distinctive};
use percent_encoding::percent_decode_str;
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use url::Url;

/// A server must try again some time, since the account may have been mended.
const REFUSAL_MEMORY: Duration = Duration::from_secs(3600);

#[derive(Clone, Default)]
pub struct NetworkAccess {
    pub state: Option<SavedState>,
    pub headers: Vec<(String, SecretString)>,
    /// The hosts that get the headers besides the page's own origin.
    pub header_hosts: Option<HostPolicy>,
    pub proxy: Option<Proxy>,
    /// A public page may reach private addresses.
    pub allows_local_network: bool,
    pub refusals: RefusedSignIns,
}

/// The sign-ins that sites have refused lately. Trying one again could lock the account.
#[derive(Clone, Default)]
pub struct RefusedSignIns(Arc<Mutex<HashMap<String, LastTry>>>);

enum LastTry {
    Succeeded,
    Refused(Instant, String),
}

impl RefusedSignIns {
    /// `attempt` is a digest of the site, the user and the password.
    pub fn note(&self, attempt: String, reason: String) {
        lock(&self.0).insert(attempt, LastTry::Refused(Instant::now(), reason));
    }

    pub fn note_success(&self, attempt: String) {
        lock(&self.0).insert(attempt, LastTry::Succeeded);
    }

    pub fn has_succeeded(&self, attempt: &str) -> bool {
        matches!(lock(&self.0).get(attempt), Some(LastTry::Succeeded))
    }

    pub fn reason(&self, attempt: &str) -> Option<String> {
        match lock(&self.0).get(attempt)? {
            LastTry::Refused(at, reason) if at.elapsed() < REFUSAL_MEMORY => Some(reason.clone()),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub struct Proxy {
    pub(super) server: String,
    pub(super) login: Option<(String, SecretString)>,
}

impl Proxy {
    pub fn read(written: &str) -> Result<Self, &'static str> {
        let url = Url::parse(&if written.contains("://") { written.into() } else { format!("http://{written}") });
        let url = url.ok().filter(|url| matches!(url.scheme(), "http" | "https" | "socks5") && url.has_host());
        let url = url.ok_or("the proxy is not an address such as http://proxy.example.com:3128")?;
        let decoded = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        Ok(Self {
            server: format!("{}://{}", url.scheme(), &url[url::Position::BeforeHost..url::Position::AfterPort]),
            login: url.password().map(|password| (decoded(url.username()), decoded(password).into())),
        })
    }

    /// For a request of our own.
    pub fn for_client(&self) -> reqwest::Result<reqwest::Proxy> {
        // The browser lets a SOCKS proxy resolve names, and we must reach the same host.
        let proxy = reqwest::Proxy::all(self.server.replace("socks5://", "socks5h://"))?;
        Ok(self.login.iter().fold(proxy, |proxy, (name, password)| proxy.basic_auth(name, password.expose_secret())))
    }

    /// Whether it has stopped taking connections. One that dies under a request looks like a server that hung up.
    pub async fn is_down(&self) -> bool {
        let Ok(url) = Url::parse(&self.server) else { return false };
        let address = format!("{}:{}", url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or(1080));
        !matches!(
            tokio::time::timeout(Duration::from_secs(5), tokio::net::TcpStream::connect(address)).await,
            Ok(Ok(_))
        )
    }
}

impl NetworkAccess {
    pub fn secrets(&self) -> Vec<SecretString> {
        let parts = self.headers.iter().flat_map(|(_, value)| value.expose_secret().split([' ', ';', '=', ',']));
        let password = self.proxy.iter().filter_map(|proxy| Some(proxy.login.clone()?.1));
        parts
            .filter(|part| is_distinctive(part))
            .map(SecretString::from)
            .chain(password)
            .chain(self.state.iter().flat_map(SavedState::secrets))
            .collect()
    }

    /// All the headers of a paused request, if it gets ours.
    pub(super) fn headers_for(&self, request: &Value, home: Option<&url::Origin>) -> Option<Value> {
        let url = Url::parse(request["url"].as_str()?).ok().filter(|url| !self.headers.is_empty() && url.has_host())?;
        let is_listed = self.header_hosts.as_ref().is_some_and(|hosts| hosts.refusal(url.as_str()).is_none());
        let own = request["headers"].as_object().filter(|_| is_listed || home == Some(&url.origin()))?;
        let kept = own.iter().filter(|(name, _)| !self.headers.iter().any(|(ours, _)| ours.eq_ignore_ascii_case(name)));
        let ours = self.headers.iter().map(|(name, value)| json!({ "name": name, "value": value.expose_secret() }));
        Some(kept.map(|(name, value)| json!({ "name": name, "value": value })).chain(ours).collect())
    }
}
