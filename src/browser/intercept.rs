//! Lets paused requests go on, with the extra headers, or stops them; and answers challenges for credentials.

use super::connection::Event;
use super::events::EventHandler;
use super::{lock, text};
use secrecy::ExposeSecret;
use serde_json::json;
use url::Url;

impl EventHandler {
    pub(super) fn guard_request(&self, event: &Event) {
        let (params, mut state) = (&event.params, lock(&self.state));
        let mut answer = json!({ "requestId": params["requestId"] });
        let is_window = params["resourceType"] == "Document" && state.is_window(text(params, "/frameId"));
        // A hosted widget's frame may be anywhere; passwords are checked against the list when typed.
        let policy = if is_window { &self.options.hosts } else { &Default::default() };
        let method = match policy.refusal(text(params, "/request/url")) {
            _ if state.serves_blanks => {
                (answer["responseCode"], answer["body"]) = (200.into(), "".into());
                answer["responseHeaders"] = json!([{ "name": "content-type", "value": "text/html" }]);
                "Fetch.fulfillRequest"
            }
            Some(refusal) => {
                state.refusal = is_window.then_some(refusal).or(state.refusal.take());
                answer["errorReason"] = "BlockedByClient".into();
                "Fetch.failRequest"
            }
            None => {
                if let Some(headers) = self.options.access.headers_for(&params["request"], self.options.home.as_ref()) {
                    answer["headers"] = headers;
                }
                "Fetch.continueRequest"
            }
        };
        drop(state);
        self.connection.post(event.session, method, answer);
    }

    /// Gives credentials to their own origin or proxy only, and once: a second challenge means that they are wrong.
    pub(super) fn answer_challenge(&self, event: &Event) {
        let (request, mut state) = (text(&event.params, "/requestId"), lock(&self.state));
        let origin = Url::parse(text(&event.params, "/request/url")).ok().map(|url| url.origin());
        let (login, last) = if text(&event.params, "/authChallenge/source") == "Proxy" {
            let login = self.options.access.proxy.as_ref().and_then(|proxy| proxy.login.as_ref());
            (login.map(|(username, password)| (username, password)), &mut state.challenged_by_proxy)
        } else {
            let login = self.options.basic_auth.as_ref().filter(|login| Some(&login.origin) == origin.as_ref());
            (login.map(|login| (&login.username, &login.password)), &mut state.challenged)
        };
        let answer = match login.filter(|_| last.replace(request.into()).as_deref() != Some(request)) {
            Some((username, password)) => {
                json!({ "response": "ProvideCredentials", "username": username, "password": password.expose_secret() })
            }
            None => json!({ "response": "CancelAuth" }),
        };
        drop(state);
        self.connection.post(
            event.session,
            "Fetch.continueWithAuth",
            json!({ "requestId": request, "authChallengeResponse": answer }),
        );
    }
}
