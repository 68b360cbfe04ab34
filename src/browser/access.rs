//! How a page gets to a site that is not public: a saved sign-in, extra headers and a proxy.

use super::SavedState;
use crate::secret::{HostPolicy, is_telling};
use percent_encoding::percent_decode_str;
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};
use url::Url;

#[derive(Default)]
pub struct Access {
    pub state: Option<SavedState>,
    pub headers: Vec<(String, SecretString)>,
    /// The hosts that get the headers besides the page's own origin.
    pub header_hosts: Option<HostPolicy>,
    pub proxy: Option<Proxy>,
}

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
}

impl Access {
    pub fn secrets(&self) -> Vec<SecretString> {
        let parts = self.headers.iter().flat_map(|(_, value)| value.expose_secret().split([' ', ';', '=', ',']));
        let password = self.proxy.iter().filter_map(|proxy| Some(proxy.login.clone()?.1));
        parts
            .filter(|part| is_telling(part))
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
