//! How the browser and our own requests get to an app behind a sign-in, a gateway or a proxy.

use crate::browser::NetworkAccess;
use crate::harness::sign_in;
use secrecy::SecretString;
use serde::Deserialize;
use std::collections::BTreeSet;
use std::sync::Arc;
use url::Url;

/// Searching for secrets costs time by their number and length. A token is useless without its start.
const MAX_TOKENS: usize = 200;
const MAX_TOKEN_LENGTH: usize = 100;

#[derive(Clone, Default)]
pub struct AppAccess {
    pub network: Arc<NetworkAccess>,
    /// Further certificate authorities to trust, each in base64.
    pub authorities: Vec<String>,
}

/// A cookie in the format of a storage state.
#[derive(Deserialize)]
pub struct SavedCookie {
    pub name: String,
    pub value: String,
    domain: String,
    path: String,
    /// In seconds. It is not positive for a cookie that lasts for the session.
    expires: f64,
    secure: bool,
}

impl AppAccess {
    /// Whether it holds what only the user's own hosts may get.
    pub fn is_privileged(&self) -> bool {
        self.network.state.is_some() || !self.network.headers.is_empty() || self.network.allows_local_network
    }

    /// What is left for a host that the user has not named.
    pub fn unprivileged(&self) -> Self {
        let network = NetworkAccess { proxy: self.network.proxy.clone(), ..NetworkAccess::default() };
        Self { network: network.into(), authorities: self.authorities.clone() }
    }

    /// A script can read cookies and storage, so their shorter tokens count too.
    pub fn secrets(&self) -> Vec<SecretString> {
        let values = sign_in::values_in(&self.saved_state().to_string());
        let tokens: BTreeSet<_> = values.iter().flat_map(|value| sign_in::tokens(value)).collect();
        let tokens = tokens.into_iter().take(MAX_TOKENS).map(|token| token[..token.len().min(MAX_TOKEN_LENGTH)].into());
        self.network.secrets().into_iter().chain(tokens).collect()
    }

    pub(super) fn cookies(&self) -> Vec<SavedCookie> {
        serde_json::from_value(self.saved_state()["cookies"].take()).unwrap_or_default()
    }

    fn saved_state(&self) -> serde_json::Value {
        serde_json::to_value(&self.network.state).unwrap_or_default()
    }
}

impl SavedCookie {
    /// By the rules of RFC 6265. Browsers count loopback as secure.
    pub fn is_sent_to(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default();
        let has_domain = match self.domain.strip_prefix('.') {
            Some(parent) => host == parent || host.ends_with(&self.domain),
            None => host == self.domain,
        };
        let rest = url.path().strip_prefix(&self.path);
        let has_path = rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/') || self.path.ends_with('/'));
        let is_live = self.expires <= 0.0 || self.expires > jiff::Timestamp::now().as_second() as f64;
        has_domain && has_path && is_live && (!self.secure || url.scheme() == "https" || crate::net::is_loopback(url))
    }
}

#[test]
fn a_saved_cookie_goes_where_a_browser_would_send_it() {
    let is_sent = |domain: &str, expires: f64, url: &str| {
        let (name, value, path) = ("id".into(), "1".into(), "/app".into());
        SavedCookie { name, value, domain: domain.into(), path, expires, secure: true }
            .is_sent_to(&url.parse().unwrap())
    };
    assert!(is_sent("shop.test", -1.0, "https://shop.test/app"));
    assert!(is_sent(".shop.test", 1e11, "https://dev.shop.test/app/status"));
    assert!(is_sent("localhost", -1.0, "http://localhost:3000/app"));
    assert!(!is_sent("shop.test", 1.0, "https://shop.test/app"));
    assert!(!is_sent(".shop.test", -1.0, "https://myshop.test/app"));
    for url in ["https://dev.shop.test/app", "https://shop.test/apple", "https://shop.test/", "http://shop.test/app"] {
        assert!(!is_sent("shop.test", -1.0, url), "{url}");
    }
}

#[test]
fn a_short_token_of_a_saved_sign_in_is_a_secret_but_a_word_is_not() {
    let cookie = |value| serde_json::json!({ "name": "id", "value": value, "domain": "shop.test", "path": "/" });
    let state = serde_json::json!({ "cookies": [cookie("c00k1e7742"), cookie("dark")] }).to_string();
    let network = NetworkAccess { state: crate::browser::SavedState::read(&state).ok(), ..NetworkAccess::default() };
    let secrets = AppAccess { network: network.into(), authorities: Vec::new() }.secrets();
    assert_eq!(crate::secret::Redactor::new(&secrets).redact("c00k1e7742 dark"), "[redacted] dark");
}
