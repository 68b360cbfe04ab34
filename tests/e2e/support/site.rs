use axum::Router;
use axum::extract::RawQuery;
use axum::http::StatusCode;
use axum::response::Html;
use axum::routing::{any, get, post};
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// A page with this markup, whose script can use everything in `kit.js`.
pub fn page(body: &str, script: &str) -> String {
    format!(
        "<!doctype html><meta charset=utf-8><title>Shop</title><body>{body}<script type=module>\
         import {{ LAUNCHER, element, launcher, mount, report, request, sleep }} from '/kit.js';\n{script}</script>"
    )
}

/// A page that needs a second site reaches the same server as `localhost`.
pub struct Site {
    pub url: String,
    heard: Arc<Mutex<Vec<String>>>,
    _runtime: tokio::runtime::Runtime,
}

impl Site {
    pub fn with_script(script: &str) -> Self {
        Self::with_pages(&[("/", page("", script))])
    }

    pub fn with_pages(pages: &[(&str, String)]) -> Self {
        Self::with_routes(
            pages.iter().fold(Router::new(), |routes, (path, html)| routes.route(path, get(Html(html.clone())))),
        )
    }

    pub fn with_routes(routes: Router) -> Self {
        let heard = Arc::new(Mutex::new(Vec::new()));
        let (messages, submissions) = (heard.clone(), heard.clone());
        let routes = routes
            .route("/kit.js", get(([("content-type", "text/javascript")], include_str!("kit.js"))))
            .route("/heard", post(async move |text: String| messages.lock().unwrap().push(text)))
            .route(
                "/decoy",
                any(async move |RawQuery(query)| submissions.lock().unwrap().push(format!("decoy {query:?}"))),
            )
            .route("/echo", post(echo));
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let port = listener.local_addr().unwrap().port();
        runtime.spawn(axum::serve(listener, routes).into_future());
        Self { url: format!("http://127.0.0.1:{port}/"), heard, _runtime: runtime }
    }

    /// Each message that reached the bot, and each submission of a decoy form.
    pub fn heard(&self) -> Vec<String> {
        self.heard.lock().unwrap().clone()
    }
}

async fn echo(body: String) -> (StatusCode, String) {
    let order: Value = serde_json::from_str(&body).unwrap();
    tokio::time::sleep(Duration::from_millis(order["wait"].as_u64().unwrap())).await;
    let status = StatusCode::from_u16(order["status"].as_u64().unwrap().try_into().unwrap()).unwrap();
    (status, json!({ "reply": order["reply"] }).to_string())
}
