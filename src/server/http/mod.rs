//! The server's routes.

mod credentials;
mod metrics;
mod runs;
mod webhook;

use super::{Platform, Queue, Rules};
use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::routing::{get, post};
use secrecy::SecretString;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Semaphore;

const HEALTH_TIMEOUT: Duration = Duration::from_secs(3);

pub struct ServerSecrets {
    pub webhook_secret: SecretString,
    /// Without it, there is no page of runs.
    pub runs_token: Option<SecretString>,
}

struct Server {
    secrets: ServerSecrets,
    rules: Rules,
    queue: Queue,
    metrics: metrics::Metrics,
    /// A permit for each byte of the bodies that are being read.
    body_budget: Semaphore,
}

type Shared = State<Arc<Server>>;

pub fn routes(secrets: ServerSecrets, rules: Rules, queue: Queue) -> Router {
    let server = Server {
        secrets,
        rules,
        queue,
        metrics: Default::default(),
        body_budget: Semaphore::new(webhook::BODY_BUDGET_BYTES),
    };
    let hook = |platform| {
        post(async move |State(server): Shared, request: Request| webhook::receive(&server, platform, request).await)
    };
    Router::new()
        .route("/webhooks/github", hook(Platform::GitHub))
        .route("/webhooks/azure-devops", hook(Platform::Azure))
        .route("/healthz", get(health))
        .route("/metrics", get(metrics::show))
        .route("/", get(async || axum::response::Redirect::temporary("runs")))
        .route("/runs", get(runs::list))
        .route("/runs/", get(runs::list))
        .route("/runs/{file}", get(runs::report))
        .with_state(Arc::new(server))
}

async fn health(State(server): Shared) -> (StatusCode, &'static str) {
    match tokio::time::timeout(HEALTH_TIMEOUT, server.queue.check()).await {
        Ok(Ok(())) => (StatusCode::OK, "ok\n"),
        _ => (StatusCode::SERVICE_UNAVAILABLE, "the queue does not answer\n"),
    }
}
