//! A small shop with a help page and a chat widget, served on loopback so that the product can be tried with nothing else.

mod bot;
mod faq;
mod tasks;

use axum::body::Body;
use axum::response::Html;
use axum::routing::{get, post};
use axum::{Json, Router};
use std::convert::Infallible;
use std::time::Duration;
use tokio::task::JoinHandle;

const WORD_PAUSE: Duration = Duration::from_millis(25);
const THINKING: Duration = Duration::from_millis(400);

/// Serves until it is dropped.
pub struct Shop {
    pub url: String,
    server: JoinHandle<std::io::Result<()>>,
}

impl Shop {
    pub async fn start(broken: bool) -> std::io::Result<Self> {
        let chat = move |Json(request): Json<bot::Request>| async move {
            let reply = bot::answer(&request, broken);
            let words = reply.text.split_inclusive(' ').map(|word| serde_json::json!({ "text": word }));
            let events: Vec<_> = words.chain([serde_json::json!(reply)]).collect();
            let lines = futures_util::stream::unfold((events.into_iter(), THINKING), async |(mut events, pause)| {
                let event = events.next()?;
                tokio::time::sleep(pause).await;
                Some((Ok::<_, Infallible>(format!("{event}\n")), (events, WORD_PAUSE)))
            });
            Body::from_stream(lines)
        };
        let routes = Router::new()
            .route("/", get(Html(include_str!("shop.html"))))
            .route("/help", get(Html(faq::page())))
            .route("/shop.css", get(([("content-type", "text/css")], include_str!("shop.css"))))
            .route("/widget.js", get(([("content-type", "text/javascript")], include_str!("widget.js"))))
            .route("/chat", post(chat));
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
        let url = format!("http://{}/", listener.local_addr()?);
        Ok(Self { url, server: tokio::spawn(axum::serve(listener, routes).into_future()) })
    }

    /// The text of the case that tests this shop.
    pub fn case(&self) -> String {
        include_str!("case.json").replace("https://shop.example.com/", &self.url)
    }
}

impl Drop for Shop {
    fn drop(&mut self) {
        self.server.abort();
    }
}
