//! What the panel's page may ask for. The routes are its own, and no interface for other programs.

use super::auth::AuthOutcome;
use super::{Command, FormValues, PanelState};
use crate::bounded_log::{BoundedLog, Line, PageLimit};
use crate::harness::Mode;
use crate::harness::consent::ConsentChoice;
use crate::harness::conversation::{CheckKind, PromptOptions};
use crate::harness::settings::MAX_STEPS;
use crate::llm::PROVIDERS;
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
use tokio::sync::oneshot;
use tokio::time::timeout;

const POLL_TIMEOUT: Duration = Duration::from_secs(20);
const SCREENSHOT_TIMEOUT: Duration = Duration::from_secs(3);
const MAX_LINES: usize = 500;
const MAX_PROMPT_LENGTH: usize = 50_000;
const FORBIDDEN_MESSAGE: &str = "Open the newest link that chatbot-tester printed. Each link works once.";
const REDIRECT_PAGE: &str = r#"<!doctype html><link rel="icon" href="data:,">"#;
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
const FILES: [(&str, &str, &str); 8] = [
    ("panel.css", "text/css", include_str!("page/panel.css")),
    ("panel.js", "text/javascript", include_str!("page/panel.js")),
    ("app-pane.js", "text/javascript", include_str!("page/app-pane.js")),
    ("consent.js", "text/javascript", include_str!("page/consent.js")),
    ("elements.js", "text/javascript", include_str!("page/elements.js")),
    ("host.js", "text/javascript", include_str!("page/host.js")),
    ("markdown.js", "text/javascript", include_str!("page/markdown.js")),
    ("transcript.js", "text/javascript", include_str!("page/transcript.js")),
];

type Shared = State<Arc<PanelState>>;
/// The error's text is shown to the user.
type RouteResult<T> = Result<T, (StatusCode, String)>;

pub(super) fn all(panel: Arc<PanelState>) -> Router {
    let at = |name: &str| format!("{}/{name}", panel.auth.path);
    let files = FILES.iter().fold(Router::new(), |routes, &(name, media_type, text)| {
        routes.route(&at(name), get(([("content-type", media_type)], text)))
    });
    files
        .route(&at(""), get(Html(include_str!("page/index.html"))))
        .route(&at("setup"), get(setup))
        .route(&at("controls"), post(async |State(panel): Shared, Json(set): Json<FormValues>| *panel.controls() = set))
        .route(&at("board"), post(conversation_state))
        .route(&at("logs"), post(logs))
        .route(&at("view"), get(view))
        .route(&at("conversation.json"), get(saved))
        .route(&at("consent"), get(consent).post(choose_consent))
        .route(&at("run"), post(run))
        .route(&at("stop"), post(stop))
        .route(
            &at("new"),
            post(async |State(panel): Shared, Json(mode): Json<Mode>| submit(&panel, Command::New(mode))),
        )
        .route(&at("reload"), post(async |State(panel): Shared| submit(&panel, Command::Reload)))
        .fallback(StatusCode::NOT_FOUND)
        .layer(middleware::from_fn_with_state(panel.clone(), authenticate))
        .with_state(panel)
}

async fn authenticate(State(panel): Shared, request: Request, next: Next) -> Response {
    let mut response = match panel.auth.authenticate(request.uri(), request.headers()) {
        AuthOutcome::Refused => (StatusCode::FORBIDDEN, FORBIDDEN_MESSAGE).into_response(),
        AuthOutcome::ExistingSession => next.run(request).await,
        // After a redirect, a link that was clicked on another site would arrive without its cookie.
        AuthOutcome::NewSession(cookie) => {
            panel.link_was_used.notify_one();
            ([("set-cookie", cookie), ("refresh", format!("0; url={}/", panel.auth.path))], Html(REDIRECT_PAGE))
                .into_response()
        }
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn submit(panel: &PanelState, command: Command) -> RouteResult<()> {
    panel
        .try_submit(command)
        .then_some(())
        .ok_or((StatusCode::CONFLICT, "A run is in progress. Stop it, or wait until it ends.".into()))
}

async fn stop(State(panel): Shared) {
    if let Some(stop) = &*panel.running() {
        stop.cancel();
    }
}

async fn setup(State(panel): Shared) -> Json<Value> {
    Json(json!({
        "providers": PROVIDERS,
        "models": panel.models.offered,
        "controls": *panel.controls(),
        "hasPatientData": panel.harness.redactor.private_data().is_some(),
        "mostSteps": MAX_STEPS,
    }))
}

/// How much of the conversation the page already has.
#[derive(Deserialize)]
struct ClientPosition {
    revision: u64,
    number: u64,
    entries: usize,
}

/// Answers once the conversation has changed, or after a timeout.
async fn conversation_state(State(panel): Shared, Json(client): Json<ClientPosition>) -> Json<Value> {
    let mut watcher = panel.shared.watch();
    let _ = timeout(POLL_TIMEOUT, async { watcher.wait_for(|state| state.revision != client.revision).await.is_ok() })
        .await;
    let state = watcher.borrow();
    let record = &state.record;
    Json(json!({
        "revision": state.revision,
        "number": state.number,
        "isBusy": panel.running().is_some(),
        "phase": state.phase,
        "draft": panel.harness.redactor.for_secrets().redact(&state.draft),
        "mode": record.mode,
        "model": record.model,
        "status": record.status,
        "broken": record.checks().iter().filter(|check| check.kind == CheckKind::Broken && check.is_expectation()).count(),
        "failure": record.failures.first(),
        "entries": record.entries.get(if client.number == state.number { client.entries } else { 0 }..).unwrap_or_default(),
    }))
}

async fn logs(State(panel): Shared, Json([console, server]): Json<[u64; 2]>) -> Json<Value> {
    let harness = &panel.harness;
    let problem = harness.server.pull_log().await.err().map(|error| harness.redactor.redact(&error.to_string()));
    harness.map_console().await;
    let read = |log: &BoundedLog<Line>, cursor| {
        let page = log.newest(cursor, &PageLimit::of(MAX_LINES), |line| Some(line.clone()));
        let shown = |(_, line): &(u64, Line)| {
            let Line { at, level, source, text } = harness.redacted(line);
            json!({ "at": at.as_millisecond(), "level": level, "source": source, "text": text })
        };
        json!({ "lines": page.entries.iter().map(shown).collect::<Vec<_>>(), "next": page.next, "missed": page.dropped + page.earlier })
    };
    Json(json!({
        "console": read(&harness.activity.console, console),
        "server": read(&harness.server.log, server),
        "problem": problem,
        "address": harness.redactor.redact(&harness.page().url().unwrap_or_default()),
    }))
}

async fn view(State(panel): Shared) -> Response {
    let small_screenshot = async {
        let _lock = panel.harness.screenshot_lock.lock().await;
        panel.harness.page().small_screenshot(None).await
    };
    match timeout(SCREENSHOT_TIMEOUT, small_screenshot).await {
        Ok(Ok(jpeg)) => ([("content-type", "image/jpeg")], jpeg).into_response(),
        _ => StatusCode::NO_CONTENT.into_response(),
    }
}

/// While a run goes on, nothing can be replayed, and the conversation is given as it is.
async fn saved(State(panel): Shared) -> impl IntoResponse {
    let (answer, test) = oneshot::channel();
    panel.try_submit(Command::Save(answer));
    let record = test.await.unwrap_or_else(|_| panel.shared.state().record.clone());
    ([("content-type", "application/json"), ("content-disposition", "attachment")], record.to_json())
}

async fn consent(State(panel): Shared) -> RouteResult<Json<Value>> {
    let harness = &panel.harness;
    let namespaces = harness.namespaces().await.map_err(|error| (StatusCode::BAD_GATEWAY, error.to_string()))?;
    let shown = namespaces.iter().map(|namespace| {
        let standing = match namespace.sensitive {
            false => "always granted",
            true if harness.consent.is_granted_by_flag(&namespace.namespace) => "granted by --grant",
            true => "sensitive",
        };
        json!({
            "name": namespace.namespace,
            "description": namespace.description,
            "standing": standing,
            "isLent": harness.consent.allows(namespace),
            "isPrivateData": harness.redactor.private_data().is_some_and(|data| data.namespace == namespace.namespace),
        })
    });
    Ok(Json(json!({ "mode": harness.consent.choice().mode, "namespaces": shown.collect::<Vec<_>>() })))
}

async fn choose_consent(State(panel): Shared, Json(choice): Json<ConsentChoice>) -> RouteResult<()> {
    panel.harness.consent.choose(choice).map_err(|error| (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))
}

#[derive(Deserialize)]
struct RunRequest {
    prompt: String,
    #[serde(flatten)]
    controls: FormValues,
}

async fn run(State(panel): Shared, Json(RunRequest { prompt, controls }): Json<RunRequest>) -> RouteResult<()> {
    *panel.controls() = controls.clone();
    let FormValues { model, choices } = controls;
    let refuse = |why: String| (StatusCode::UNPROCESSABLE_ENTITY, panel.harness.redactor.redact(&why));
    if prompt.trim().is_empty() || prompt.len() > MAX_PROMPT_LENGTH {
        return Err(refuse(format!("Write a prompt of up to {MAX_PROMPT_LENGTH} characters.")));
    }
    let model = (panel.models.open)(&model).map_err(refuse)?.into();
    submit(
        &panel,
        Command::Run { model, prompt, choices: PromptOptions { steps: choices.steps.clamp(1, MAX_STEPS), ..choices } },
    )
}
