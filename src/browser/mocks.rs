//! Answers some of a page's requests in place of their server.

use super::connection::Event;
use super::events::EventHandler;
use super::{Page, Result, lock, text};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use regex::Regex;
use serde_json::{Value, json};

const MOST_MOCKS: usize = 100;

pub struct Mock {
    pub url: Regex,
    /// In capitals. None stands for any.
    pub method: Option<String>,
    /// None makes the request fail as if the network were down.
    pub response: Option<MockResponse>,
}

pub struct MockResponse {
    pub status: u16,
    pub media_type: String,
    pub body: String,
}

impl Mock {
    /// The command that answers this paused request, if the mock is for it.
    fn answer(&self, paused: &Value) -> Option<(&'static str, Value)> {
        let header = |name: &str| {
            let mut headers = paused["request"]["headers"].as_object().into_iter().flatten();
            headers.find(|(known, _)| known.eq_ignore_ascii_case(name)).and_then(|(_, value)| value.as_str())
        };
        let announced = header("access-control-request-method");
        let method = announced.unwrap_or(text(paused, "/request/method"));
        if !self.url.is_match(text(paused, "/request/url")) || self.method.as_ref().is_some_and(|own| own != method) {
            return None;
        }
        let Some(MockResponse { status, media_type, body }) = &self.response else {
            return Some(("Fetch.failRequest", json!({ "requestId": paused["requestId"], "errorReason": "Failed" })));
        };
        // A page on another origin may read the answer, as it could read that of its own API.
        let headers = [
            ("content-type", Some(media_type.as_str())),
            ("cache-control", Some("no-store")),
            ("access-control-allow-origin", header("origin")),
            ("access-control-allow-credentials", Some("true")),
            ("access-control-allow-methods", announced),
            ("access-control-allow-headers", header("access-control-request-headers")),
        ];
        let headers = headers.into_iter().filter_map(|(name, value)| Some(json!({ "name": name, "value": value? })));
        let (status, body) = if announced.is_some() { (204, "") } else { (*status, body.as_str()) };
        let answer = json!({
            "requestId": paused["requestId"],
            "responseCode": status,
            "responsePhrase": "Mocked",
            "responseHeaders": headers.collect::<Vec<_>>(),
            "body": STANDARD.encode(body),
        });
        Some(("Fetch.fulfillRequest", answer))
    }
}

impl EventHandler {
    /// Has the requests paused that we may want to stop, answer or add headers to.
    pub(super) fn pause_requests(&self, session: &str) {
        let wants_all = !self.options.access.headers.is_empty() || !lock(&self.state).mocks.is_empty();
        let paused = if wants_all { json!({}) } else { json!({ "resourceType": "Document" }) };
        self.connection.post(session, "Fetch.enable", json!({ "patterns": [paused], "handleAuthRequests": true }));
    }

    /// False if no mock is for the request. The newest mock comes first.
    pub(super) fn answer_by_mock(&self, event: &Event) -> bool {
        let answer = lock(&self.state).mocks.iter().rev().find_map(|mock| mock.answer(&event.params));
        answer.map(|(method, answer)| self.connection.post(event.session, method, answer)).is_some()
    }
}

impl Page {
    /// Past the limit, the oldest mock goes.
    pub async fn add_mock(&self, mock: Mock) -> Result<()> {
        self.change_mocks(|mocks| {
            mocks.drain(..(mocks.len() + 1).saturating_sub(MOST_MOCKS));
            mocks.push(mock);
        })
        .await
    }

    pub async fn clear_mocks(&self) -> Result<()> {
        self.change_mocks(Vec::clear).await
    }

    async fn change_mocks(&self, change: impl FnOnce(&mut Vec<Mock>)) -> Result<()> {
        let (sessions, has_mocks) = {
            let mut state = lock(&self.handler.state);
            change(&mut state.mocks);
            (state.sessions.clone(), !state.mocks.is_empty())
        };
        sessions.iter().for_each(|session| self.handler.pause_requests(session));
        // What is taken from the cache is never paused.
        self.call("Network.setCacheDisabled", json!({ "cacheDisabled": has_mocks })).await.map(drop)
    }
}
