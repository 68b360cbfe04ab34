//! Borrows a browser from a Selenium Grid or chromedriver, and gives it back however the run ends.

use super::remote::{RemoteError, below, json_of, request};
use super::{flags, text};
use crate::net;
use reqwest::Method;
use serde_json::{Value, json};
use std::sync::LazyLock;
use std::time::Duration;
use tokio::sync::{RwLock, oneshot};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};
use tokio_util::sync::{CancellationToken, DropGuard};
use url::Url;

/// A Grid holds the request until one of its browsers is free. By default it gives up, and says why, within 310 s.
const SESSION_LIMIT: Duration = Duration::from_secs(330);
/// A browser that is starting when we are interrupted can be given back only once we have its id.
const START_GRACE: Duration = Duration::from_secs(5);
const CLOSE_LIMIT: Duration = Duration::from_secs(5);

static EXITING: LazyLock<CancellationToken> = LazyLock::new(CancellationToken::new);
/// Read-locked by each task that keeps a session.
static KEEPERS: RwLock<()> = RwLock::const_new(());

/// A task of its own keeps the session, and deletes it when this is dropped. A Grid would hold its slot for minutes.
pub struct Session {
    wanted: DropGuard,
    keeper: JoinHandle<()>,
}

pub struct Opened {
    pub id: String,
    pub capabilities: Value,
}

impl Session {
    pub async fn open(grid: &Url, headed: bool) -> Result<(Self, Opened), RemoteError> {
        let (unwanted, (answer, answered)) = (EXITING.child_token(), oneshot::channel());
        let (grid, wanted, keeping) = (grid.clone(), unwanted.clone().drop_guard(), KEEPERS.read().await);
        let keeper = tokio::spawn(async move {
            let _keeping = keeping;
            let given_up = async {
                unwanted.cancelled().await;
                sleep(START_GRACE).await;
            };
            let opened = tokio::select! {
                opened = create(&grid, headed) => opened,
                () = given_up => return,
            };
            let address = opened.as_ref().ok().map(|opened| below(&grid, &format!("session/{}", opened.id)));
            let _ = answer.send(opened);
            if let Some(Ok(deletion)) = address.map(|address| request(Method::DELETE, &address)) {
                unwanted.cancelled().await;
                let _ = deletion.timeout(CLOSE_LIMIT).send().await;
            }
        });
        Ok((Self { wanted, keeper }, answered.await.map_err(|_| RemoteError::NoAnswer)??))
    }

    pub async fn delete(self) {
        drop(self.wanted);
        let _ = self.keeper.await;
    }
}

/// For the end of the program, which waits for no task by itself.
pub async fn delete_sessions() {
    EXITING.cancel();
    let _ = timeout(START_GRACE + CLOSE_LIMIT, KEEPERS.write()).await;
}

async fn create(grid: &Url, headed: bool) -> Result<Opened, RemoteError> {
    // A driver on this machine is taken to run as we do.
    let args = flags::common(headed, net::is_loopback(grid) && flags::is_root());
    let wanted =
        json!({ "browserName": "chrome", "goog:chromeOptions": { "args": args, "prefs": flags::preferences() } });
    // A Grid refuses JSON that does not name its charset.
    let pending =
        request(Method::POST, &below(grid, "session"))?.header("content-type", "application/json; charset=utf-8");
    let pending = pending.body(json!({ "capabilities": { "alwaysMatch": wanted } }).to_string()).timeout(SESSION_LIMIT);
    let response = pending.send().await?;
    let (status, answer) = (response.status(), json_of(response).await?);
    let id = text(&answer, "/value/sessionId");
    if id.is_empty() {
        // A Grid goes on to describe its machine.
        let message = text(&answer, "/value/message").split("Host info:").next().unwrap_or_default();
        let message: String = message.chars().take(300).collect();
        let message = message.split_whitespace().collect::<Vec<_>>().join(" ");
        return Err(RemoteError::NoSession(format!("{status} {message}").trim_end().into()));
    }
    Ok(Opened { id: id.into(), capabilities: answer["value"]["capabilities"].clone() })
}
