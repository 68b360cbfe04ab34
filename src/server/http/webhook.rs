//! Takes a delivery: checks its sender, matches the rules, and answers only when its runs are stored.

use super::{Server, credentials};
use crate::net::header;
use crate::server::queue::RunRequest;
use crate::server::{Event, Platform, digest};
use axum::Json;
use axum::body::Body;
use axum::extract::Request;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use serde_json::json;
use std::time::Duration;
use tokio::sync::SemaphorePermit;
use tokio::time::{Instant, timeout, timeout_at};

/// Azure DevOps sends up to 2 MB, and an issue's event is far smaller.
const LARGEST_BODY: usize = 5 << 20;
pub const BODY_BUDGET_BYTES: usize = 64 << 20;
const READ_TIMEOUT: Duration = Duration::from_secs(10);
/// GitHub gives up after 10 s, and does not send a delivery again by itself.
const STORE_TIMEOUT: Duration = Duration::from_secs(9);
const RETRY_PAUSE: Duration = Duration::from_millis(200);

enum DeliveryOutcome {
    Queued(Vec<String>),
    Duplicate,
    /// Azure DevOps drops later events after any error, so what we do not want is still a success.
    Ignored(String),
    Unauthorized,
    TooLarge,
    Invalid(String),
    Unavailable(String),
}

pub async fn receive(server: &Server, platform: Platform, request: Request) -> Response {
    let (started, (parts, body)) = (Instant::now(), request.into_parts());
    let mut delivery = String::new();
    let outcome = match read(server, platform, &parts.headers, body).await {
        Ok(event) => {
            let stated = header(&parts.headers, "x-github-delivery").or(event.payload["id"].as_str());
            delivery =
                stated.map_or_else(|| digest(&[&event.payload.to_string()]), |id| id.chars().take(100).collect());
            match server.rules.requests(&event, &delivery) {
                Ok(requests) => store(server, requests, started + STORE_TIMEOUT).await,
                Err(reason) => DeliveryOutcome::Ignored(reason),
            }
        }
        Err(outcome) => outcome,
    };
    let secret = if platform == Platform::GitHub { "signed with" } else { "sent with the Basic password in" };
    let (status, word, reason, runs) = match outcome {
        DeliveryOutcome::Queued(runs) => (StatusCode::ACCEPTED, "queued", None, runs),
        DeliveryOutcome::Duplicate => {
            (StatusCode::OK, "duplicate", Some("a run was already started for this trigger".into()), vec![])
        }
        DeliveryOutcome::Ignored(reason) => (StatusCode::OK, "ignored", Some(reason), vec![]),
        DeliveryOutcome::Unauthorized => (
            StatusCode::UNAUTHORIZED,
            "unauthorized",
            Some(format!("it is not {secret} CHATBOT_WEBHOOK_SECRET")),
            vec![],
        ),
        DeliveryOutcome::TooLarge => {
            (StatusCode::PAYLOAD_TOO_LARGE, "too_large", Some("the body is larger than 5 MB".into()), vec![])
        }
        DeliveryOutcome::Invalid(reason) => (StatusCode::BAD_REQUEST, "invalid", Some(reason), vec![]),
        DeliveryOutcome::Unavailable(reason) => (StatusCode::SERVICE_UNAVAILABLE, "unavailable", Some(reason), vec![]),
    };
    server.metrics.count(platform, word, started.elapsed());
    let (platform, run) = (platform.key(), runs.join(" "));
    match status.is_success() {
        true => tracing::info!(platform, delivery, outcome = word, reason, run, "delivery"),
        false => tracing::warn!(platform, delivery, outcome = word, reason, "delivery"),
    }
    (status, Json(json!({ "outcome": word, "reason": reason, "runs": runs }))).into_response()
}

async fn read(server: &Server, platform: Platform, headers: &HeaderMap, body: Body) -> Result<Event, DeliveryOutcome> {
    let (secret, signature) = (&server.secrets.webhook_secret, credentials::signature(headers));
    let may_be_genuine = match platform {
        Platform::GitHub => signature.is_some(),
        Platform::Azure => credentials::is_authorized(headers, secret),
    };
    let late = DeliveryOutcome::Invalid(format!("the body did not arrive within {} s", READ_TIMEOUT.as_secs()));
    // Even a refused body is read, or its sender would see a broken connection in place of our answer.
    let (bytes, _permits) = timeout(READ_TIMEOUT, bytes_of(server, body, may_be_genuine)).await.map_err(|_| late)??;
    if platform == Platform::GitHub && !credentials::is_signed(&bytes, &signature.unwrap_or_default(), secret) {
        return Err(DeliveryOutcome::Unauthorized);
    }
    let form = url::form_urlencoded::parse(&bytes).next().filter(|_| bytes.starts_with(b"payload="));
    let json = form.as_ref().map_or(&bytes[..], |(_, payload)| payload.as_bytes());
    let payload = crate::net::parse_json(json)
        .map_err(|error| DeliveryOutcome::Invalid(format!("the body is not JSON: {error}")))?;
    let name = header(headers, "x-github-event");
    match platform {
        Platform::GitHub if name.is_none() => {
            Err(DeliveryOutcome::Invalid("the header X-GitHub-Event is missing".into()))
        }
        _ => Ok(Event::new(platform, name, payload)),
    }
}

async fn bytes_of(
    server: &Server,
    body: Body,
    is_wanted: bool,
) -> Result<(Vec<u8>, Vec<SemaphorePermit<'_>>), DeliveryOutcome> {
    let (mut chunks, mut size) = (body.into_data_stream(), 0);
    let mut kept = if is_wanted { Ok((Vec::new(), Vec::new())) } else { Err(DeliveryOutcome::Unauthorized) };
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|_| DeliveryOutcome::Invalid("the body was cut short".into()))?;
        size += chunk.len();
        kept = kept.and_then(|(mut bytes, mut body_budget): (Vec<u8>, Vec<SemaphorePermit>)| {
            let length =
                u32::try_from(chunk.len()).ok().filter(|_| size <= LARGEST_BODY).ok_or(DeliveryOutcome::TooLarge)?;
            let permit = server
                .body_budget
                .try_acquire_many(length)
                .map_err(|_| DeliveryOutcome::Unavailable("the server is busy".into()))?;
            match body_budget.first_mut() {
                Some(earlier) => earlier.merge(permit),
                None => body_budget.push(permit),
            }
            bytes.extend_from_slice(&chunk);
            Ok((bytes, body_budget))
        });
    }
    kept
}

async fn store(server: &Server, requests: Vec<RunRequest>, deadline: Instant) -> DeliveryOutcome {
    let mut runs = Vec::new();
    for request in requests {
        loop {
            match timeout_at(deadline, server.queue.admit(request.clone())).await {
                Ok(Ok(run)) => break runs.extend(run),
                Ok(Err(why)) => tracing::warn!(%why, "a delivery could not be stored yet"),
                Err(_) => {
                    return DeliveryOutcome::Unavailable("the queue does not answer; send the delivery again".into());
                }
            }
            tokio::time::sleep(RETRY_PAUSE).await;
        }
    }
    if runs.is_empty() { DeliveryOutcome::Duplicate } else { DeliveryOutcome::Queued(runs) }
}
