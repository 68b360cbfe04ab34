//! Reaches a browser on another machine: by its DevTools address, or through a WebDriver session.

use super::connection::Connection;
use super::webdriver::{Opened, Session};
use super::{Error, LaunchOptions, Result, text, transport};
use crate::net;
use reqwest::{Method, RequestBuilder};
use serde_json::Value;
use std::time::Duration;
use url::Url;

const ANSWER_LIMIT: Duration = Duration::from_secs(15);
const LARGEST_ANSWER: usize = 1 << 20;

/// Each completes the sentence "The remote browser cannot be used: …".
#[derive(Debug, thiserror::Error)]
pub enum RemoteError {
    #[error("--ca works only with a browser that is started here; add the authority on its machine")]
    OwnAuthority,
    #[error("{}", net::cause(.0))]
    Request(#[from] reqwest::Error),
    #[error("it did not answer within {} s", ANSWER_LIMIT.as_secs())]
    NoAnswer,
    #[error("its answer did not end")]
    EndlessAnswer,
    #[error("it opened no session ({0})")]
    NoSession(String),
    #[error("its session offers no DevTools protocol; turn on `enable-cdp`")]
    NoDevTools,
    #[error("it is not Chromium's")]
    NotChromium,
    #[error("the debugging address {address} of its session is of no use ({cause})")]
    Debugger { address: String, cause: Box<RemoteError> },
    #[error("its socket answered {0}")]
    NoSocket(reqwest::StatusCode),
}

/// All that is ever shown of the address, since services put their keys in the rest.
pub fn origin(address: &Url) -> String {
    format!("{}://{}", address.scheme(), &address[url::Position::BeforeHost..url::Position::AfterPort])
}

/// There is a session if the browser was borrowed through WebDriver.
pub async fn connect(address: &Url, options: &LaunchOptions) -> Result<(Connection, Option<Session>)> {
    let connected = async {
        if !options.authorities.is_empty() {
            return Err(RemoteError::OwnAuthority);
        }
        if matches!(address.scheme(), "ws" | "wss") {
            return Ok((socket(address).await?, None));
        }
        if let Some(found) = devtools_socket(address).await? {
            return Ok((socket(&found).await?, None));
        }
        let (session, opened) = Session::open(address, options.headed).await?;
        Ok((socket_of_session(address, &opened).await?, Some(session)))
    };
    connected.await.map_err(|why| {
        Error::Launch(format!(
            "The remote browser at {} cannot be used: {why}. CHATBOT_BROWSER takes Chromium's debugging address, a Selenium Grid or chromedriver.",
            origin(address)
        ))
    })
}

/// None if something else than Chromium answers there.
async fn devtools_socket(address: &Url) -> std::result::Result<Option<Url>, RemoteError> {
    let version = below(address, "json/version");
    let answer = json_of(send(|| request(Method::GET, &version), &version).await?).await?;
    let Ok(stated) = Url::parse(text(&answer, "/webSocketDebuggerUrl")) else { return Ok(None) };
    // It names itself as it sees itself, which behind a port mapping is not where we reach it.
    let mut found = address.clone();
    found.set_path(stated.path());
    found.set_query(stated.query().or(address.query()));
    Ok(Some(found))
}

async fn socket_of_session(grid: &Url, opened: &Opened) -> std::result::Result<Connection, RemoteError> {
    let capabilities = &opened.capabilities;
    if let Ok(stated) = Url::parse(text(capabilities, "/se:cdp")) {
        let relayed = format!("session/{}/se/cdp", opened.id);
        if !stated.path().ends_with(&relayed) {
            return socket(&stated).await;
        }
        // A node with no `--grid-url` names an address of its own network, but the Grid relays the same path.
        let mut address = grid.clone();
        address.set_path(stated.path());
        let direct = socket(&address).await;
        // A proxy may add a prefix that the node does not know of. No socket is served below `/wd/hub`.
        let prefix = grid.path().trim_end_matches('/').trim_end_matches("/wd/hub");
        address.set_path(&format!("{prefix}/{relayed}"));
        return if direct.is_err() && address.path() != stated.path() { socket(&address).await } else { direct };
    }
    let debugger = Url::parse(&format!("http://{}", text(capabilities, "/goog:chromeOptions/debuggerAddress")));
    let mut debugger = debugger.map_err(|_| RemoteError::NoDevTools)?;
    if net::is_loopback(&debugger) && !net::is_loopback(grid) {
        let _ = debugger.set_host(grid.host_str());
    }
    let found = devtools_socket(&debugger).await.and_then(|found| found.ok_or(RemoteError::NotChromium));
    socket(&found.map_err(|cause| RemoteError::Debugger { address: origin(&debugger), cause: cause.into() })?).await
}

/// Upgraded by the HTTP client, so that certificates and proxies work as for every other request.
pub async fn socket(address: &Url) -> std::result::Result<Connection, RemoteError> {
    let mut address = address.clone();
    let _ = address.set_scheme(if matches!(address.scheme(), "wss" | "https") { "https" } else { "http" });
    let upgrade = || {
        let key = tokio_tungstenite::tungstenite::handshake::client::generate_key();
        let pending = request(Method::GET, &address)?.header("connection", "Upgrade").header("upgrade", "websocket");
        Ok(pending.header("sec-websocket-version", "13").header("sec-websocket-key", key))
    };
    let response = send(upgrade, &address).await?;
    if response.status() != reqwest::StatusCode::SWITCHING_PROTOCOLS {
        return Err(RemoteError::NoSocket(response.status()));
    }
    Ok(transport::over_socket(response.upgrade().await?).await)
}

/// Chromium answers 500 to a host name other than `localhost`, such as a container's.
async fn send(
    request: impl Fn() -> std::result::Result<RequestBuilder, RemoteError>,
    address: &Url,
) -> std::result::Result<reqwest::Response, RemoteError> {
    let send = async |request: RequestBuilder| match tokio::time::timeout(ANSWER_LIMIT, request.send()).await {
        Ok(sent) => Ok(sent?),
        Err(_) => Err(RemoteError::NoAnswer),
    };
    match send(request()?).await? {
        refused if refused.status() == 500 && address.domain().is_some() => {
            send(request()?.header("host", "localhost")).await
        }
        response => Ok(response),
    }
}

/// A user and a password in the address are sent as Basic credentials.
pub fn request(method: Method, address: &Url) -> std::result::Result<RequestBuilder, RemoteError> {
    let client = net::client().http1_only();
    let client = if net::is_loopback(address) { client.no_proxy() } else { client };
    Ok(client.build()?.request(method, address.clone()))
}

pub async fn json_of(mut response: reqwest::Response) -> std::result::Result<Value, RemoteError> {
    let body = tokio::time::timeout(ANSWER_LIMIT, net::body(&mut response, LARGEST_ANSWER)).await;
    let body = body.map_err(|_| RemoteError::EndlessAnswer)??;
    Ok(serde_json::from_slice(&body.unwrap_or_default()).unwrap_or_default())
}

pub fn below(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    url.set_path(&format!("{}/{path}", base.path().trim_end_matches('/').trim_end_matches("/json/version")));
    url
}
