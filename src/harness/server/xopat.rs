//! xOpat's RPC, called with a session of our own so that no script of the page can alter its answers.

use super::{Http, Page, fetch, visit};
use regex::Regex;
use serde_json::{Value, json};
use std::sync::LazyLock;
use tokio::sync::Mutex;
use url::Url;

static TOKEN: LazyLock<Regex> = crate::pattern!(r#"XOPAT_CSRF_TOKEN\s*=\s*["']([^"']*)["']"#);

pub struct Rpc {
    http: Http,
    app: Url,
    /// The cookies and the CSRF token.
    session: Mutex<Option<(String, String)>>,
}

pub fn serves(page: &Page) -> bool {
    TOKEN.is_match(&page.body)
}

impl Rpc {
    pub fn new(http: Http, app: Url) -> Self {
        Self { http, app, session: Mutex::default() }
    }

    pub async fn status(&self) -> Result<Value, String> {
        self.call("getStatus", json!({ "includeRegistry": false })).await
    }

    pub async fn call(&self, method: &str, payload: Value) -> Result<Value, String> {
        let mut session = self.session.lock().await;
        // A server that has started anew no longer knows the session.
        if let Some(known) = &*session
            && let Ok(result) = self.post(known, method, &payload).await
        {
            return Ok(result);
        }
        let page = visit(&self.http, &self.app).await?;
        let token = TOKEN.captures(&page.body).map(|found| found[1].to_owned()).unwrap_or_default();
        self.post(session.insert((page.cookies, token)), method, &payload).await
    }

    async fn post(&self, (cookies, token): &(String, String), method: &str, payload: &Value) -> Result<Value, String> {
        let url = self.app.join(&format!("/__rpc/server/core/{method}")).map_err(|error| error.to_string())?;
        let request = self.http.post(url).header("cookie", cookies).header("x-xopat-csrf", token);
        let request = request.header("content-type", "application/json").body(json!({ "args": [payload] }).to_string());
        let answer = fetch(request).await?;
        let mut json: Value = serde_json::from_str(&answer.body).unwrap_or_default();
        match json["ok"] == true {
            true => Ok(json["result"].take()),
            false => Err(format!(
                "xOpat's {method} answered {} {}",
                answer.status,
                json["code"].as_str().unwrap_or_default()
            )
            .trim()
            .into()),
        }
    }
}
