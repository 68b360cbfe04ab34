//! The page of recent runs, and their reports.

use super::{Server, Shared, credentials};
use crate::report::html;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde_json::json;

const LISTED: i64 = 100;
const HTML: &str = "text/html; charset=utf-8";
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'";

pub async fn list(State(server): Shared, address: Uri, headers: HeaderMap) -> Response {
    // Links are relative, so that they hold behind a proxy that adds to the path.
    let is_in_folder = address.path().ends_with('/');
    let page = async {
        let runs = server.queue.recent(LISTED).await.map_err(|error| error.to_string())?;
        let page =
            html::fill("runs.html", include_str!("runs.html"), json!({ "runs": runs, "is_in_folder": is_in_folder }));
        page.map(|page| Some(page.into_bytes())).map_err(|error| error.to_string())
    };
    answer(&server, &headers, HTML, page).await
}

pub async fn report(State(server): Shared, Path(file): Path<String>, headers: HeaderMap) -> Response {
    let (run, kind) = file.strip_suffix(".json").map_or((&*file, HTML), |run| (run, "application/json"));
    answer(&server, &headers, kind, server.queue.report(run, kind == HTML)).await
}

async fn answer(
    server: &Server,
    headers: &HeaderMap,
    kind: &'static str,
    content: impl Future<Output = Result<Option<Vec<u8>>, impl std::fmt::Display>>,
) -> Response {
    let Some(token) = &server.secrets.runs_token else {
        return (StatusCode::NOT_FOUND, "The page of runs is off. Set CHATBOT_RUNS_TOKEN to turn it on.\n")
            .into_response();
    };
    if !credentials::is_authorized(headers, token) {
        let challenge = [("www-authenticate", "Basic realm=\"chatbot-tester\"")];
        return (StatusCode::UNAUTHORIZED, challenge, "Give any user name, and CHATBOT_RUNS_TOKEN as the password.\n")
            .into_response();
    }
    let headers = [
        ("content-type", kind),
        ("content-security-policy", POLICY),
        ("x-content-type-options", "nosniff"),
        ("referrer-policy", "no-referrer"),
        ("cache-control", "no-store"),
    ];
    match content.await {
        Ok(Some(bytes)) => (headers, bytes).into_response(),
        Ok(None) => (StatusCode::NOT_FOUND, "This run has no report, or is no longer kept.\n").into_response(),
        Err(why) => {
            tracing::warn!(%why, "the runs could not be read");
            (StatusCode::SERVICE_UNAVAILABLE, "The queue does not answer.\n").into_response()
        }
    }
}
