//! Reaches a browser on another machine: by its DevTools address, or through a WebDriver session.

use super::connection::Connection;
use super::{Error, LaunchOptions, Result, flags, text, transport};
use crate::net;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use std::time::Duration;
use url::Url;

const ANSWER_LIMIT: Duration = Duration::from_secs(15);
/// A Grid holds the request until one of its browsers is free.
const SESSION_LIMIT: Duration = Duration::from_secs(300);
const CLOSE_LIMIT: Duration = Duration::from_secs(5);
const LARGEST_ANSWER: usize = 1 << 20;

/// A WebDriver session, whose browser is ours until it is deleted.
pub struct Session(Url);

impl Session {
    pub async fn delete(self) {
        if let Ok(request) = request(Method::DELETE, &self.0) {
            let _ = request.timeout(CLOSE_LIMIT).send().await;
        }
    }
}

/// All that is ever shown of the address, since services put their keys in the rest.
pub fn origin(address: &Url) -> String {
    format!("{}://{}", address.scheme(), &address[url::Position::BeforeHost..url::Position::AfterPort])
}

/// The session is filled in as soon as it exists, so that the caller can delete it whatever happens next.
pub async fn connect(address: &Url, options: &LaunchOptions, session: &mut Option<Session>) -> Result<Connection> {
    let connected = async {
        if !options.authorities.is_empty() {
            return Err("--ca works only with a browser that is started here; add the authority on its machine".into());
        }
        if matches!(address.scheme(), "ws" | "wss") {
            return socket(address).await;
        }
        match devtools_socket(address).await? {
            Some(found) => socket(&found).await,
            None => socket(&open_session(address, options.headed, session).await?).await,
        }
    };
    connected.await.map_err(|why: String| {
        Error::Launch(format!(
            "The remote browser at {} cannot be used: {why}. CHATBOT_BROWSER takes Chromium's debugging address, a Selenium Grid or chromedriver.",
            origin(address)
        ))
    })
}

/// None if something else than Chromium answers there.
async fn devtools_socket(address: &Url) -> std::result::Result<Option<Url>, String> {
    let version = below(address, "json/version");
    let answer = json_of(send(|| request(Method::GET, &version), &version).await?).await?;
    let Ok(stated) = Url::parse(text(&answer, "/webSocketDebuggerUrl")) else { return Ok(None) };
    // It names itself as it sees itself, which behind a port mapping is not where we reach it.
    let mut found = address.clone();
    found.set_path(stated.path());
    found.set_query(stated.query().or(address.query()));
    Ok(Some(found))
}

/// Gives the address of the new browser's socket.
async fn open_session(grid: &Url, headed: bool, session: &mut Option<Session>) -> std::result::Result<Url, String> {
    // A driver on this machine is taken to run as we do.
    let args = flags::common(headed, net::is_loopback(grid) && flags::is_root());
    let wanted =
        json!({ "browserName": "chrome", "goog:chromeOptions": { "args": args, "prefs": flags::preferences() } });
    let asking = request(Method::POST, &below(grid, "session"))?.header("content-type", "application/json");
    let asking = asking.body(json!({ "capabilities": { "alwaysMatch": wanted } }).to_string()).timeout(SESSION_LIMIT);
    let response = asking.send().await.map_err(|error| net::cause(&error))?;
    let (status, answer) = (response.status(), json_of(response).await?);
    let id = text(&answer, "/value/sessionId");
    if id.is_empty() {
        let said: String = text(&answer, "/value/message").chars().take(300).collect();
        let said = said.split_whitespace().collect::<Vec<_>>().join(" ");
        return Err(format!("it opened no session ({})", format!("{status} {said}").trim_end()));
    }
    *session = Some(Session(below(grid, &format!("session/{id}"))));
    let capabilities = &answer["value"]["capabilities"];
    if let Ok(stated) = Url::parse(text(capabilities, "/se:cdp")) {
        // A node with no `--grid-url` names an address of its own network, but the Grid relays the same path.
        let relayed = format!("session/{id}/se/cdp");
        return Ok(if stated.path().ends_with(&relayed) { below(grid, &relayed) } else { stated });
    }
    let debugger = Url::parse(&format!("http://{}", text(capabilities, "/goog:chromeOptions/debuggerAddress")));
    let mut debugger = debugger.map_err(|_| "its session offers no DevTools protocol; turn on `enable-cdp`")?;
    if net::is_loopback(&debugger) && !net::is_loopback(grid) {
        let _ = debugger.set_host(grid.host_str());
    }
    let found = devtools_socket(&debugger).await.and_then(|found| found.ok_or("it is not Chromium's".into()));
    found.map_err(|why| format!("the debugging address {} of its session is of no use ({why})", origin(&debugger)))
}

/// Upgraded by the HTTP client, so that certificates and proxies work as for every other request.
pub async fn socket(address: &Url) -> std::result::Result<Connection, String> {
    let mut address = address.clone();
    let _ = address.set_scheme(if matches!(address.scheme(), "wss" | "https") { "https" } else { "http" });
    let upgrade = || {
        let key = tokio_tungstenite::tungstenite::handshake::client::generate_key();
        let asking = request(Method::GET, &address)?.header("connection", "Upgrade").header("upgrade", "websocket");
        Ok(asking.header("sec-websocket-version", "13").header("sec-websocket-key", key))
    };
    let response = send(upgrade, &address).await?;
    if response.status() != reqwest::StatusCode::SWITCHING_PROTOCOLS {
        return Err(format!("its socket answered {}", response.status()));
    }
    Ok(transport::over_socket(response.upgrade().await.map_err(|error| net::cause(&error))?).await)
}

/// Chromium answers 500 to a host name other than `localhost`, such as a container's.
async fn send(
    request: impl Fn() -> std::result::Result<RequestBuilder, String>,
    address: &Url,
) -> std::result::Result<reqwest::Response, String> {
    let send = async |request: RequestBuilder| match tokio::time::timeout(ANSWER_LIMIT, request.send()).await {
        Ok(sent) => sent.map_err(|error| net::cause(&error)),
        Err(_) => Err(format!("it did not answer within {} s", ANSWER_LIMIT.as_secs())),
    };
    match send(request()?).await? {
        refused if refused.status() == 500 && address.domain().is_some() => {
            send(request()?.header("host", "localhost")).await
        }
        response => Ok(response),
    }
}

/// A user and a password in the address are sent as Basic credentials.
fn request(method: Method, address: &Url) -> std::result::Result<RequestBuilder, String> {
    let client = net::client().http1_only();
    let client = if net::is_loopback(address) { client.no_proxy() } else { client };
    Ok(client.build().map_err(|error| net::cause(&error))?.request(method, address.clone()))
}

async fn json_of(mut response: reqwest::Response) -> std::result::Result<Value, String> {
    let body = tokio::time::timeout(ANSWER_LIMIT, net::body(&mut response, LARGEST_ANSWER)).await;
    let body = body.map_err(|_| "its answer did not end")?.map_err(|error| net::cause(&error))?;
    Ok(serde_json::from_slice(&body.unwrap_or_default()).unwrap_or_default())
}

fn below(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    url.set_path(&format!("{}/{path}", base.path().trim_end_matches('/').trim_end_matches("/json/version")));
    url
}
