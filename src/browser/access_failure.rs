//! Requests that failed on our side of the network, and so say nothing about the site.

use super::connection::Event;
use super::text;
use std::collections::HashMap;

const MOST_OPEN: usize = 4096;
const MOST_KEPT: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AccessFailure {
    Proxy,
    UnknownName,
    Offline,
    UnknownAuthority,
    LocalNetwork,
    Browser,
    SocketLimit,
    /// A gateway that wants the extra headers has refused a socket, on which they cannot be sent.
    SocketHeaders,
}

impl AccessFailure {
    /// `error` is Chromium's name for a failure, or an HTTP status.
    pub fn of(error: &str) -> Option<Self> {
        let kinds: [(Self, &[&str]); 7] = [
            (Self::Proxy, &["_PROXY", "_PROXIES", "ERR_TUNNEL", "ERR_SOCKS", "HTTP 407"]),
            (Self::UnknownName, &["ERR_NAME_NOT_RESOLVED", "ERR_NAME_RESOLUTION_FAILED", "ERR_DNS_"]),
            (Self::Offline, &["ERR_INTERNET_DISCONNECTED", "ERR_NETWORK_CHANGED", "ERR_NETWORK_ACCESS_DENIED"]),
            (Self::SocketLimit, &["response code: 429"]),
            (Self::UnknownAuthority, &["ERR_CERT_AUTHORITY_INVALID"]),
            (Self::LocalNetwork, &["LocalNetwork", "PrivateNetwork", "LOCAL_NETWORK_ACCESS", "PRIVATE_NETWORK_ACCESS"]),
            (Self::Browser, &["_BY_CLIENT", "_BY_ADMINISTRATOR", "ERR_UNSAFE_PORT", "ERR_INSUFFICIENT_RESOURCES"]),
        ];
        kinds.into_iter().find(|(_, names)| names.iter().any(|name| error.contains(name))).map(|(kind, _)| kind)
    }

    /// What happened and what to do about it. `failure` names the request and its error.
    pub fn explain(self, failure: &str) -> String {
        let (what, remedy) = match self {
            Self::Proxy => ("The proxy did not let the browser through", "Check its address and password."),
            Self::UnknownName => {
                ("A host name could not be resolved", "Check its spelling, and this machine's DNS, VPN or `--proxy`.")
            }
            Self::Offline => ("This machine lost its network connection", "Run the test again."),
            Self::UnknownAuthority => (
                "The site's certificate is from an authority that the browser does not know",
                "Name that authority's file with `--ca`.",
            ),
            Self::LocalNetwork => (
                "The browser did not let a public page reach a private address",
                "If the bot is there, run the test with `--allow-local-network`.",
            ),
            Self::SocketLimit => {
                ("A socket was refused for too many requests", "Lower `--workers`, or run the test later.")
            }
            Self::SocketHeaders => (
                "A socket was refused, and the browser cannot send extra headers on sockets",
                "If the site also accepts a cookie, save a sign-in with `chatbot-tester login` and give it with `--state`.",
            ),
            Self::Browser => (
                "The tester's own browser refused a request",
                "Check the address, and this machine's browser policies.",
            ),
        };
        format!("{what} ({failure}). {remedy}")
    }
}

/// Why a request or a socket failed, if the event says that one did.
pub fn error_of(event: &Event) -> Option<String> {
    let params = &event.params;
    match event.method {
        // A page that stops reading after the last word cancels a perfectly good stream.
        "Network.loadingFailed" if params["canceled"] != true => {
            Some(format!("{} {}", text(params, "/errorText"), text(params, "/corsErrorStatus/corsError")).trim().into())
        }
        "Network.webSocketFrameError" => Some(text(params, "/errorMessage").into()),
        _ => None,
    }
}

/// The access failures of scripts, frames, calls and sockets: all that a page may need in order to work.
#[derive(Default)]
pub struct AccessFailures {
    /// The host of each open request.
    hosts: HashMap<String, String>,
    pub explained: Vec<String>,
}

impl AccessFailures {
    pub fn record(&mut self, event: &Event, has_extra_headers: bool) {
        let (params, id) = (&event.params, text(&event.params, "/requestId"));
        match (event.method, text(params, "/type")) {
            ("Network.requestWillBeSent", "Document" | "Script" | "Fetch" | "XHR" | "EventSource") => {
                self.open(id, text(params, "/request/url"))
            }
            ("Network.webSocketCreated", _) => self.open(id, text(params, "/url")),
            ("Network.loadingFinished" | "Network.webSocketClosed", _) => drop(self.hosts.remove(id)),
            ("Network.loadingFailed" | "Network.webSocketFrameError", _) => {
                let Some((host, error)) = self.hosts.remove(id).zip(error_of(event)) else { return };
                let is_unauthorised = ["response code: 401", "response code: 403", "HTTP Authentication"]
                    .iter()
                    .any(|text| error.contains(text));
                let access_failure = AccessFailure::of(&error)
                    .or((has_extra_headers && is_unauthorised).then_some(AccessFailure::SocketHeaders));
                let explained =
                    access_failure.map(|access_failure| access_failure.explain(&format!("{host}: {error}")));
                let is_wanted = |new: &String| self.explained.len() < MOST_KEPT && !self.explained.contains(new);
                let explained = explained.filter(is_wanted);
                self.explained.extend(explained);
            }
            _ => {}
        }
    }

    fn open(&mut self, id: &str, address: &str) {
        if self.hosts.len() >= MOST_OPEN {
            self.hosts.clear();
        }
        if let Some(host) = url::Url::parse(address).ok().as_ref().and_then(url::Url::host_str) {
            self.hosts.insert(id.into(), host.into());
        }
    }
}

#[test]
fn a_server_that_is_down_is_no_access_failure() {
    let errors = [
        ("net::ERR_PROXY_CONNECTION_FAILED", Some(AccessFailure::Proxy)),
        ("Error in connection establishment: net::ERR_NAME_NOT_RESOLVED", Some(AccessFailure::UnknownName)),
        ("net::ERR_FAILED LocalNetworkAccessPermissionDenied", Some(AccessFailure::LocalNetwork)),
        ("net::ERR_BLOCKED_BY_CLIENT", Some(AccessFailure::Browser)),
        ("net::ERR_CONNECTION_REFUSED", None),
        ("net::ERR_FAILED MissingAllowOriginHeader", None),
        ("net::ERR_CERT_DATE_INVALID", None),
        ("HTTP 502", None),
    ];
    assert_eq!(errors.map(|(error, _)| (error, AccessFailure::of(error))), errors);
}
