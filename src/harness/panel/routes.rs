//! What the panel's page may ask for. The routes are its own, and no interface for other programs.

use super::door::Admission;
use super::{Controls, Order, Shared};
use crate::harness::Mode;
use crate::harness::consent::Choice;
use crate::harness::conversation::Choices;
use crate::harness::script::Outcome;
use crate::harness::settings::MOST_STEPS;
use crate::llm::PROVIDERS;
use crate::logbook::{Line, Logbook, Portion};
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};
use std::sync::Arc;
use std::time::Duration;
use tokio::time::timeout;

const LONGEST_POLL: Duration = Duration::from_secs(20);
const PICTURE_LIMIT: Duration = Duration::from_secs(3);
const MOST_LINES: usize = 500;
const LONGEST_PROMPT: usize = 50_000;
const REFUSAL: &str = "Open the newest link that chatbot-tester printed. Each link works once.";
const PASSAGE: &str = r#"<!doctype html><link rel="icon" href="data:,">"#;
const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    ("cache-control", "no-store"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
];
const FILES: [(&str, &str, &str); 7] = [
    ("panel.css", "text/css", include_str!("page/panel.css")),
    ("panel.js", "text/javascript", include_str!("page/panel.js")),
    ("app-pane.js", "text/javascript", include_str!("page/app-pane.js")),
    ("consent.js", "text/javascript", include_str!("page/consent.js")),
    ("elements.js", "text/javascript", include_str!("page/elements.js")),
    ("host.js", "text/javascript", include_str!("page/host.js")),
    ("transcript.js", "text/javascript", include_str!("page/transcript.js")),
];

type Panel = State<Arc<Shared>>;
/// The error's text is shown to the user.
type Answer<T> = Result<T, (StatusCode, String)>;

pub(super) fn all(shared: Arc<Shared>) -> Router {
    let at = |name: &str| format!("{}/{name}", shared.door.path);
    let files = FILES.iter().fold(Router::new(), |routes, &(name, media_type, text)| {
        routes.route(&at(name), get(([("content-type", media_type)], text)))
    });
    files
        .route(&at(""), get(Html(include_str!("page/index.html"))))
        .route(&at("setup"), get(setup))
        .route(&at("controls"), post(async |State(shared): Panel, Json(set): Json<Controls>| *shared.controls() = set))
        .route(&at("board"), post(board))
        .route(&at("logs"), post(logs))
        .route(&at("view"), get(view))
        .route(&at("conversation.json"), get(saved))
        .route(&at("consent"), get(consent).post(choose_consent))
        .route(&at("run"), post(run))
        .route(&at("stop"), post(stop))
        .route(&at("new"), post(async |State(shared): Panel, Json(mode): Json<Mode>| give(&shared, Order::New(mode))))
        .route(&at("reload"), post(async |State(shared): Panel| give(&shared, Order::Reload)))
        .fallback(StatusCode::NOT_FOUND)
        .layer(middleware::from_fn_with_state(shared.clone(), admit))
        .with_state(shared)
}

async fn admit(State(shared): Panel, request: Request, next: Next) -> Response {
    let mut response = match shared.door.admit(request.uri(), request.headers()) {
        Admission::Refused => (StatusCode::FORBIDDEN, REFUSAL).into_response(),
        Admission::Known => next.run(request).await,
        // After a redirect, a link that was clicked on another site would arrive without its cookie.
        Admission::New(cookie) => {
            shared.link_was_used.notify_one();
            ([("set-cookie", cookie), ("refresh", format!("0; url={}/", shared.door.path))], Html(PASSAGE))
                .into_response()
        }
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn give(shared: &Shared, order: Order) -> Answer<()> {
    shared
        .take(order)
        .then_some(())
        .ok_or((StatusCode::CONFLICT, "A run is going on. Stop it, or wait for its end.".into()))
}

async fn stop(State(shared): Panel) {
    if let Some(stop) = &*shared.in_hand() {
        stop.cancel();
    }
}

async fn setup(State(shared): Panel) -> Json<Value> {
    Json(json!({
        "providers": PROVIDERS,
        "models": shared.models.offered,
        "controls": *shared.controls(),
        "hasPatientData": shared.harness.redactor.private_data().is_some(),
        "mostSteps": MOST_STEPS,
    }))
}

/// How much of the board the page has.
#[derive(Deserialize)]
struct Seen {
    revision: u64,
    number: u64,
    entries: usize,
}

/// Answers once the board has changed.
async fn board(State(shared): Panel, Json(seen): Json<Seen>) -> Json<Value> {
    let mut watcher = shared.screen.watch();
    let _ =
        timeout(LONGEST_POLL, async { watcher.wait_for(|board| board.revision != seen.revision).await.is_ok() }).await;
    let board = watcher.borrow();
    let record = &board.record;
    Json(json!({
        "revision": board.revision,
        "number": board.number,
        "isBusy": shared.in_hand().is_some(),
        "phase": board.phase,
        "draft": shared.harness.redactor.of_secrets().redact(&board.draft),
        "mode": record.mode,
        "model": record.model,
        "status": record.status,
        "broken": record.outcomes().flat_map(Outcome::broken).count(),
        "failure": record.failures.first(),
        "entries": record.entries.get(if seen.number == board.number { seen.entries } else { 0 }..).unwrap_or_default(),
    }))
}

async fn logs(State(shared): Panel, Json([console, server]): Json<[u64; 2]>) -> Json<Value> {
    let harness = &shared.harness;
    let problem = harness.server.pull_log().await.err().map(|error| harness.redactor.redact(&error.to_string()));
    let read = |log: &Logbook<Line>, cursor| {
        let reading = log.newest(cursor, &Portion::of(MOST_LINES), |line| Some(line.clone()));
        let shown = |(_, line): &(u64, Line)| {
            let Line { at, level, source, text } = harness.redacted(line);
            json!({ "at": at.as_millisecond(), "level": level, "source": source, "text": text })
        };
        json!({ "lines": reading.entries.iter().map(shown).collect::<Vec<_>>(), "next": reading.next, "missed": reading.dropped + reading.earlier })
    };
    Json(json!({
        "console": read(&harness.activity.console, console),
        "server": read(&harness.server.log, server),
        "problem": problem,
        "address": harness.redactor.redact(&harness.page().url().unwrap_or_default()),
    }))
}

async fn view(State(shared): Panel) -> Response {
    let glimpse = async {
        let _camera = shared.harness.camera.lock().await;
        shared.harness.page().glimpse().await
    };
    match timeout(PICTURE_LIMIT, glimpse).await {
        Ok(Ok(jpeg)) => ([("content-type", "image/jpeg")], jpeg).into_response(),
        _ => StatusCode::NO_CONTENT.into_response(),
    }
}

async fn saved(State(shared): Panel) -> impl IntoResponse {
    let text = serde_json::to_string_pretty(&shared.screen.board().record).unwrap_or_default();
    ([("content-type", "application/json"), ("content-disposition", "attachment")], text + "\n")
}

async fn consent(State(shared): Panel) -> Answer<Json<Value>> {
    let harness = &shared.harness;
    let namespaces = harness.namespaces().await.map_err(|error| (StatusCode::BAD_GATEWAY, error.to_string()))?;
    let shown = namespaces.iter().map(|namespace| {
        let standing = match namespace.sensitive {
            false => "always granted",
            true if harness.consent.is_passing(&namespace.namespace) => "granted by --grant",
            true => "sensitive",
        };
        json!({
            "name": namespace.namespace,
            "description": namespace.description,
            "standing": standing,
            "isLent": harness.consent.lends(namespace),
            "isPrivateData": harness.redactor.private_data().is_some_and(|data| data.namespace == namespace.namespace),
        })
    });
    Ok(Json(json!({ "mode": harness.consent.choice().mode, "namespaces": shown.collect::<Vec<_>>() })))
}

async fn choose_consent(State(shared): Panel, Json(choice): Json<Choice>) -> Answer<()> {
    shared.harness.consent.choose(choice).map_err(|error| (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))
}

#[derive(Deserialize)]
struct Run {
    prompt: String,
    #[serde(flatten)]
    controls: Controls,
}

async fn run(State(shared): Panel, Json(Run { prompt, controls }): Json<Run>) -> Answer<()> {
    *shared.controls() = controls.clone();
    let Controls { model, choices } = controls;
    let refuse = |why: String| (StatusCode::UNPROCESSABLE_ENTITY, shared.harness.redactor.redact(&why));
    if prompt.trim().is_empty() || prompt.len() > LONGEST_PROMPT {
        return Err(refuse(format!("Write a prompt of up to {LONGEST_PROMPT} characters.")));
    }
    let model = (shared.models.open)(&model).map_err(refuse)?.into();
    give(
        &shared,
        Order::Run { model, prompt, choices: Choices { steps: choices.steps.clamp(1, MOST_STEPS), ..choices } },
    )
}
