//! Browsers that run elsewhere. A stub in front of a real Chromium answers as Selenium Grid 4.48 was seen to.

use crate::support::*;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode};
use axum::routing::{delete, get, post};
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;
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
            said = from_browser.next() => match said {
                Some(Ok(said)) => drop(to_client.send(Message::text(said.to_text().unwrap())).await),
                _ => return,
            },
            asked = from_client.next() => match asked {
                Some(Ok(Message::Text(text))) => drop(to_browser.send(tungstenite::Message::text(text.as_str())).await),
                _ => return,
            },
        }
    }
}

/// Where a Grid keeps its client waiting.
#[derive(Clone, Copy, PartialEq)]
enum Delay {
    None,
    Session,
    Socket,
}

struct Grid {
    /// With credentials, and without `/wd/hub`.
    address: String,
    delayed: Arc<AtomicUsize>,
    deleted: Arc<AtomicUsize>,
    _server: Server,
}

impl Grid {
    fn start(socket: String, delay: Delay) -> Self {
        Self::behind_proxy("", socket, delay)
    }

    fn behind_proxy(prefix: &str, socket: String, delay: Delay) -> Self {
        let (delayed, deleted) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
        let (delays, deletions) = (delayed.clone(), deleted.clone());
        let pause = move |place| {
            let delays = delays.clone();
            async move {
                if place == delay {
                    delays.fetch_add(1, SeqCst);
                    tokio::time::sleep(Duration::from_secs(2)).await;
                }
            }
        };
        let pause_too = pause.clone();
        let session = post(async move |headers: HeaderMap, axum::Json(asked): axum::Json<Value>| {
            assert_eq!(headers["authorization"], basic("grid-planted"));
            assert_eq!(asked["capabilities"]["alwaysMatch"]["browserName"], "chrome");
            if headers["content-type"] != "application/json; charset=utf-8" {
                let message = "Content-Type header does not indicate utf-8 encoded json";
                return (StatusCode::INTERNAL_SERVER_ERROR, axum::Json(json!({ "value": { "message": message } })));
            }
            pause(Delay::Session).await;
            let capabilities = json!({ "se:cdp": "ws://127.0.0.1:9/session/s1/se/cdp" });
            (StatusCode::OK, axum::Json(json!({ "value": { "sessionId": "s1", "capabilities": capabilities } })))
        });
        let upgrade = get(async move |upgrade: WebSocketUpgrade| {
            pause_too(Delay::Socket).await;
            upgrade.on_upgrade(|client| relay(client, socket))
        });
        let server = Server::start(
            axum::Router::new()
                .route(&format!("{prefix}/wd/hub/session"), session)
                .route(&format!("{prefix}/session/s1/se/cdp"), upgrade)
                .route(
                    &format!("{prefix}/wd/hub/session/s1"),
                    delete(async move || deletions.fetch_add(1, SeqCst).to_string()),
                ),
        );
        let address = server.origin.replace("://", "://anyone:grid-planted@") + prefix;
        Self { address, delayed, deleted, _server: server }
    }

    fn run(&self, site: &Site) -> Started {
        start_through(&format!("{}/wd/hub", self.address), site)
    }
}

#[test]
fn a_grid_is_used_through_its_own_address_with_its_credentials() {
    let (browser, site) = (Listening::chromium(), Site::with_script(OPEN_CHAT));
    let grid = Grid::start(browser.socket(), Delay::None);
    grid.run(&site).finish().assert_passed();
    assert_eq!(grid.deleted.load(SeqCst), 1);
    Grid::behind_proxy("/selenium", browser.socket(), Delay::None).run(&site).finish().assert_passed();

    let refused = start_through(&format!("{}/elsewhere?key=planted", grid.address), &site).finish();
    assert_eq!(refused.assert_reports("it opened no session").ending(), "BLOCKED tester 4");
    assert!(![refused.report, refused.stdout, refused.stderr].concat().contains("planted"));
}

#[test]
fn an_interrupt_while_the_browser_starts_leaves_no_session_on_the_grid() {
    let (browser, site) = (Listening::chromium(), Site::with_script(OPEN_CHAT));
    for delay in [Delay::Session, Delay::Socket] {
        let grid = Grid::start(browser.socket(), delay);
        let run = grid.run(&site);
        wait_until(|| grid.delayed.load(SeqCst) > 0);
        signal("INT", run.child.id());
        assert_eq!((run.finish().exit, grid.deleted.load(SeqCst)), (Some(130), 1));
    }
}

#[test]
fn a_node_that_dies_is_not_the_fault_of_the_bot_or_of_one_worker() {
    let script = r#"mount(async (text) => (text.includes("?") && (await sleep(60000)), "Welcome."));"#;
    let (browser, site) = (Listening::chromium(), Site::with_script(script));
    let grid = Grid::start(browser.socket(), Delay::None);
    let case = asking(&site, &[("When do you open?", "9am"), ("When do you close?", "5pm")]);
    let tester = Tester::new().env("CHATBOT_BROWSER", format!("{}/wd/hub", grid.address)).file("case.json", case);
    let run = tester.start(&["run", "case.json", "--workers", "2"]);
    wait_until(|| site.heard().iter().filter(|text| text.contains('?')).count() == 2);
    drop(browser);
    let run = run.finish();
    assert_eq!(run.assert_reports("the browser closed unexpectedly").ending(), "BLOCKED tester 4");
    assert!(!run.report.contains("the others took its questions"));
}
