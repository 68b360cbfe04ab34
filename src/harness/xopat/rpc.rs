//! Calls xOpat's RPC with a session of our own.

use crate::bounded_log::{BoundedLog, Line};
use crate::harness::adapter::ServerApi;
use crate::harness::server::{HttpClient, HttpResponse, append_entries, fetch, visit};
use crate::harness::{Error, Result};
use futures_util::future::BoxFuture;
use regex::Regex;
use serde_json::{Value, json};
use std::sync::LazyLock;
use tokio::sync::Mutex;
use url::Url;

static CSRF_TOKEN: LazyLock<Regex> = crate::pattern!(r#"XOPAT_CSRF_TOKEN\s*=\s*["']([^"']*)["']"#);
/// The titles of /dev_setup and of the three pages under /scheme, which have no token.
static DEVELOPER_PAGE: LazyLock<Regex> =
    crate::pattern!(r"<title>(Visualization Developer Setup|Viewer Session Scheme[\w ]*)</title>");

pub struct Rpc {
    http: HttpClient,
    app: Url,
    session: Mutex<Option<RpcSession>>,
    log_position: Mutex<LogPosition>,
}

struct RpcSession {
    cookies: String,
    csrf_token: String,
}

#[derive(Default)]
struct LogPosition {
    last_id: u64,
    /// When the server started. Its ids begin again after a restart.
    started_at: Value,
}

pub fn is_xopats(page: &HttpResponse) -> bool {
    CSRF_TOKEN.is_match(&page.body) || DEVELOPER_PAGE.is_match(&page.body)
}

fn csrf_token(page: &HttpResponse) -> Option<String> {
    CSRF_TOKEN.captures(&page.body).map(|found| found[1].to_owned())
}

impl Rpc {
    pub fn new(http: HttpClient, app: Url) -> Self {
        Self { http, app, session: Mutex::default(), log_position: Mutex::default() }
    }

    async fn call(&self, method: &str, payload: Value) -> Result<Value> {
        let mut session = self.session.lock().await;
        // A server that has restarted no longer knows the session, so a failure is tried again with a new one.
        if let Some(known) = &*session
            && let Ok(result) = self.post(known, method, &payload).await
        {
            return Ok(result);
        }
        let mut page = visit(&self.http, &self.app).await?;
        // Only the viewer's page starts a session.
        if csrf_token(&page).is_none() {
            page = visit(&self.http, &self.address("/")?).await?;
        }
        let csrf_token = csrf_token(&page).unwrap_or_default();
        self.post(session.insert(RpcSession { cookies: page.cookies, csrf_token }), method, &payload).await
    }

    fn address(&self, path: &str) -> Result<Url> {
        self.app.join(path).map_err(|error| Error::Internal(error.to_string()))
    }

    async fn post(&self, session: &RpcSession, method: &str, payload: &Value) -> Result<Value> {
        let request = self
            .http
            .post(self.address(&format!("/__rpc/server/core/{method}"))?)
            .header("cookie", &session.cookies)
            .header("x-xopat-csrf", &session.csrf_token)
            .header("content-type", "application/json")
            .body(json!({ "args": [payload] }).to_string());
        let answer = fetch(request).await?;
        let mut json: Value = serde_json::from_str(&answer.body).unwrap_or_default();
        if json["ok"] == true {
            return Ok(json["result"].take());
        }
        let code = json["code"].as_str().unwrap_or_default();
        let advice = match code {
            "RPC_UNKNOWN_TARGET" | "RPC_DEV_MODE_REQUIRED" => "; add `--dev` to the command that starts xOpat",
            _ => "",
        };
        Err(Error::App(format!("xOpat's {method} answered {} {code}{advice}", answer.status).trim().into()))
    }
}

impl ServerApi for Rpc {
    fn status_name(&self) -> &'static str {
        "xOpat's getStatus"
    }

    fn status(&self, include_registry: bool) -> BoxFuture<'_, Result<Value>> {
        Box::pin(self.call("getStatus", json!({ "includeRegistry": include_registry })))
    }

    fn pull_log<'a>(&'a self, log: &'a BoundedLog<Line>) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let mut position = self.log_position.lock().await;
            let started_at = self.status(false).await?["startedAt"].take();
            if started_at != position.started_at {
                *position = LogPosition { last_id: 0, started_at };
            }
            let answer = self.call("getLogs", json!({ "afterId": position.last_id, "limit": 500 })).await?;
            append_entries(answer["entries"].as_array().map_or(&[], Vec::as_slice), &mut position.last_id, log);
            Ok(())
        })
    }
}
