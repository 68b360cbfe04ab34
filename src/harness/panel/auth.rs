//! Who may use the panel: the browser that came with the one-time token, from the panel's own origin.

use crate::net::header;
use axum::http::{HeaderMap, Uri};
use base64::Engine;
use sha2::{Digest, Sha256};
use std::sync::{Mutex, PoisonError};

const COOKIE: &str = "chatbot-tester";

pub struct PanelAuth {
    /// A browser sends a host's cookies to all its ports, and so to the app too, unless their path is one that it cannot guess.
    pub path: String,
    session: String,
    token: Mutex<String>,
}

#[derive(Debug, PartialEq)]
pub enum AuthOutcome {
    Refused,
    /// The token is spent. The browser is to be given this cookie.
    NewSession(String),
    ExistingSession,
}

impl PanelAuth {
    pub fn new() -> Result<Self, getrandom::Error> {
        Ok(Self { path: format!("/{}", random()?), session: random()?, token: random()?.into() })
    }

    /// The path and query of the link that works next.
    pub fn link(&self) -> String {
        format!("/?token={}", self.token.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn authenticate(&self, uri: &Uri, headers: &HeaderMap) -> AuthOutcome {
        let host = header(headers, "host").unwrap_or_default();
        // Any other name could be an attacker's that resolves to loopback. Any port will do, since it may be forwarded.
        let is_own_host = matches!(host.rsplit_once(':').map_or(host, |(name, _)| name), "127.0.0.1" | "localhost");
        if !is_own_host || headers.get("origin").is_some_and(|origin| *origin != format!("http://{host}")) {
            return AuthOutcome::Refused;
        }
        if let Some(given) = uri.query().and_then(|query| query.strip_prefix("token=")) {
            let mut token = self.token.lock().unwrap_or_else(PoisonError::into_inner);
            let Some(next) = random().ok().filter(|_| constant_time_eq(given, &token)) else {
                return AuthOutcome::Refused;
            };
            *token = next;
            return AuthOutcome::NewSession(format!(
                "{COOKIE}={}; Path={}/; HttpOnly; SameSite=Strict",
                self.session, self.path
            ));
        }
        let cookies =
            header(headers, "cookie").unwrap_or_default().split(';').filter_map(|pair| pair.trim().split_once('='));
        let has_session =
            cookies.filter(|(name, _)| *name == COOKIE).any(|(_, value)| constant_time_eq(value, &self.session));
        let is_own_page = matches!(header(headers, "sec-fetch-site"), None | Some("same-origin" | "none"));
        if has_session && is_own_page { AuthOutcome::ExistingSession } else { AuthOutcome::Refused }
    }
}

fn random() -> Result<String, getrandom::Error> {
    let mut bytes = [0; 18];
    getrandom::fill(&mut bytes)?;
    Ok(base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(bytes))
}

/// Compares digests, so that the time taken reveals nothing of the secret.
fn constant_time_eq(given: &str, secret: &str) -> bool {
    Sha256::digest(given) == Sha256::digest(secret)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn authenticate(auth: &PanelAuth, uri: &str, headers: &[(&'static str, &str)]) -> AuthOutcome {
        let mut map = HeaderMap::new();
        for (name, value) in [("host", "127.0.0.1:7")].iter().chain(headers) {
            map.insert(*name, value.parse().unwrap());
        }
        auth.authenticate(&uri.parse().unwrap(), &map)
    }

    #[test]
    fn a_token_works_once_and_its_cookie_only_from_the_panels_own_page() {
        let auth = PanelAuth::new().unwrap();
        let link = auth.link();
        assert_eq!(authenticate(&auth, &link, &[("host", "rebound.example:7")]), AuthOutcome::Refused);
        let AuthOutcome::NewSession(cookie) = authenticate(&auth, &link, &[]) else { panic!("the token was refused") };
        let cookie = ("cookie", cookie.split(';').next().unwrap());
        assert_eq!(authenticate(&auth, &link, &[]), AuthOutcome::Refused);
        assert_eq!(authenticate(&auth, "/", &[cookie, ("origin", "http://127.0.0.1:7")]), AuthOutcome::ExistingSession);
        let foreign_headers = [
            ("cookie", "chatbot-tester=guess"),
            ("origin", "http://127.0.0.1:8"),
            ("origin", "null"),
            ("sec-fetch-site", "same-site"),
            ("host", "localhost.example:7"),
        ];
        for header in foreign_headers {
            assert_eq!(authenticate(&auth, "/", &[cookie, header]), AuthOutcome::Refused, "{header:?}");
        }
    }
}
