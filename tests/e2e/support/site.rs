use super::Server;
use axum::Router;
use axum::extract::RawQuery;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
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
         import {{ LAUNCHER, connect, element, launcher, mount, report, request, sleep }} from '/kit.js';\n{script}</script>"
    )
}

/// A page that needs a second site reaches the same server as `localhost`.
pub struct Site {
    pub url: String,
    heard: Arc<Mutex<Vec<String>>>,
    _server: Server,
}

impl Site {
    pub fn with_script(script: &str) -> Self {
        Self::with_pages(&[("/", page("", script))])
    }

    /// The script runs once a form has been sent, with any credentials.
    pub fn behind_sign_in(script: &str) -> Self {
        let form = "<form><input type=email><input type=password><button>Sign in</button></form>";
        let gate = "await new Promise((open) => (document.forms[0].onsubmit = ({ target }) => open(target.remove())));";
        Self::with_pages(&[("/", page(form, &format!("{gate}\n{script}")))])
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
            .route("/echo", post(echo))
            .route("/frames", get(async |upgrade: WebSocketUpgrade| upgrade.on_upgrade(send_frames)));
        let server = Server::start(routes);
        Self { url: format!("{}/", server.origin), heard, _server: server }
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

/// Each message lists the frames that are to come back, with the pause before each.
async fn send_frames(mut socket: WebSocket) {
    while let Some(Ok(Message::Text(text))) = socket.recv().await {
        let asked: Value = serde_json::from_str(&text).unwrap();
        for (pause, frame) in serde_json::from_value::<Vec<(u64, String)>>(asked["frames"].clone()).unwrap() {
            tokio::time::sleep(Duration::from_millis(pause)).await;
            socket.send(frame.into()).await.ok();
        }
    }
}
