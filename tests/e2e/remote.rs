//! Browsers that run elsewhere. A stub stands in for Selenium Grid, in front of a real Chromium.

use crate::support::*;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::http::HeaderMap;
use axum::routing::{delete, get, post};
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use tempfile::TempDir;
use tokio_tungstenite::tungstenite;

/// A program that listens on loopback, and is ended with all that it started.
struct Listening {
    port: String,
    child: Child,
    folder: TempDir,
}

impl Listening {
    fn start(program: &str, args: &str) -> Self {
        let (port, folder) = (free_port(), TempDir::new().unwrap());
        let args = args.replace("PORT", &port).replace("FOLDER", folder.path().to_str().unwrap());
        let mut command = Command::new(program);
        command
            .args(args.split(' '))
            .env("TMPDIR", folder.path())
            .process_group(0)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let child = command.spawn().expect("`make test` installs Chromium and its driver");
        wait_until(|| std::net::TcpStream::connect(format!("127.0.0.1:{port}")).is_ok());
        Self { port, child, folder }
    }

    fn chromium() -> Self {
        let flags = "--headless --disable-gpu --no-sandbox --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --remote-debugging-port=PORT --user-data-dir=FOLDER about:blank";
        Self::start(&std::env::var("CHATBOT_BROWSER").unwrap_or("chromium".into()), flags)
    }

    fn get(&self, path: &str) -> Value {
        serde_json::from_str(&ask(&format!("http://127.0.0.1:{}{path}", self.port), &[], None).1).unwrap()
    }

    fn socket(&self) -> String {
        self.get("/json/version")["webSocketDebuggerUrl"].as_str().unwrap().into()
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        Command::new("sh").args(["-c", &format!("kill -KILL -{}", self.child.id())]).status().unwrap();
        self.child.wait().unwrap();
    }
}

fn start_through(browser: &str, site: &Site) -> Started {
    Tester::new().env("CHATBOT_BROWSER", browser).file("case.json", asking(site, &HOURS)).start(&["run", "case.json"])
}

#[test]
fn two_runs_share_a_browser_by_its_devtools_address_and_leave_it_as_it_was() {
    let (browser, site) = (Listening::chromium(), Site::with_script(OPEN_CHAT));
    let runs =
        [browser.socket(), format!("http://127.0.0.1:{}", browser.port)].map(|address| start_through(&address, &site));
    for run in runs {
        assert_eq!(run.finish().assert_passed().replies(), ["We open at 9am."]);
    }
    wait_until(|| !browser.get("/json/list").to_string().contains(&site.url));
}

#[test]
fn chromedriver_lends_a_browser_and_gets_it_back() {
    let (driver, site) = (Listening::start("chromedriver", "--port=PORT"), Site::with_script(OPEN_CHAT));
    let run = start_through(&format!("http://127.0.0.1:{}", driver.port), &site);
    wait_until(|| !processes_using(driver.folder.path()).is_empty());
    assert_eq!(run.finish().assert_passed().replies(), ["We open at 9am."]);
    wait_until(|| processes_using(driver.folder.path()).is_empty());
}

async fn relay(client: WebSocket, browser: String) {
    let stream = tokio::net::TcpStream::connect(browser.split('/').nth(2).unwrap()).await.unwrap();
    let (mut to_browser, mut from_browser) = tokio_tungstenite::client_async(&browser, stream).await.unwrap().0.split();
    let (mut to_client, mut from_client) = client.split();
    loop {
        tokio::select! {
            Some(Ok(said)) = from_browser.next() => drop(to_client.send(Message::text(said.to_text().unwrap())).await),
            asked = from_client.next() => match asked {
                Some(Ok(Message::Text(text))) => drop(to_browser.send(tungstenite::Message::text(text.as_str())).await),
                _ => return,
            },
        }
    }
}

#[test]
fn a_grid_is_used_through_its_own_address_with_its_credentials() {
    let (browser, site, deleted) = (Listening::chromium(), Site::with_script(OPEN_CHAT), Arc::new(AtomicUsize::new(0)));
    let (socket, deletions) = (browser.socket(), deleted.clone());
    let session = post(async |headers: HeaderMap, axum::Json(asked): axum::Json<Value>| {
        assert_eq!(headers["authorization"], basic("grid-planted"));
        assert_eq!(asked["capabilities"]["alwaysMatch"]["browserName"], "chrome");
        axum::Json(
            json!({ "value": { "sessionId": "s1", "capabilities": { "se:cdp": "ws://127.0.0.1:9/session/s1/se/cdp" } } }),
        )
    });
    let upgrade = get(async move |upgrade: WebSocketUpgrade| upgrade.on_upgrade(|client| relay(client, socket)));
    let grid = Server::start(
        axum::Router::new()
            .route("/wd/hub/session", session)
            .route("/wd/hub/session/s1/se/cdp", upgrade)
            .route("/wd/hub/session/s1", delete(async move || deletions.fetch_add(1, SeqCst).to_string())),
    );
    let address = grid.origin.replace("://", "://anyone:grid-planted@");
    start_through(&format!("{address}/wd/hub"), &site).finish().assert_passed();
    assert_eq!(deleted.load(SeqCst), 1);

    let refused = start_through(&format!("{address}/elsewhere?key=planted"), &site).finish();
    assert_eq!(refused.assert_reports("it opened no session").ending(), "BLOCKED tester 4");
    assert!(![refused.report, refused.stdout, refused.stderr].concat().contains("planted"));
}
