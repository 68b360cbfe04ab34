//! Stand-ins for the trackers. Each holds one ticket, and can be told to fail.

mod azure;
mod github;

pub use azure::PROJECT_ID;

use super::{Server, Tester, referee};
use axum::extract::{Query, Request};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

pub const TOKEN: &str = "tracker/t0ken+planted~7391";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Service {
    GitHub,
    Enterprise,
    /// With the newest version of the API that it has.
    Azure(&'static str),
}

pub const BOTH: [Service; 2] = [Service::GitHub, Service::Azure("7.1")];

pub struct Tracker {
    pub origin: String,
    service: Service,
    state: Arc<Mutex<State>>,
    _server: Server,
}

#[derive(Default)]
pub struct State {
    /// The issue's own fields, or the work item's.
    pub fields: Value,
    /// Every version of each comment, the newest last.
    pub comments: Vec<Vec<String>>,
    pub exchanges: Vec<(Asked, Answer)>,
    pub longest_comment: usize,
    faults: Vec<Fault>,
    landing: Option<(Instant, Asked)>,
}

#[derive(Clone)]
pub struct Asked {
    pub method: String,
    pub path: String,
    pub query: HashMap<String, String>,
    pub headers: HeaderMap,
    pub body: Value,
    pub at: Instant,
}

#[derive(Clone, Default)]
pub struct Answer {
    status: u16,
    headers: Vec<(&'static str, String)>,
    /// A string is sent as HTML.
    body: Value,
}

#[derive(Clone, Default)]
pub struct Fault {
    method: &'static str,
    skip: usize,
    times: usize,
    /// With the status 0, only its headers are added to the usual answer.
    answer: Answer,
    is_carried_out: bool,
    delay: Duration,
    /// It is carried out this long after it was answered.
    landing: Option<Duration>,
}

impl Asked {
    fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}

impl Answer {
    fn new(status: u16, body: Value) -> Self {
        Self { status, headers: Vec::new(), body }
    }

    fn error(status: u16, message: &str) -> Self {
        Self::new(status, json!({ "message": message, "documentation_url": "https://docs.example/rest" }))
    }
}

impl Fault {
    /// Every request with this method fails.
    pub fn new(method: &'static str, status: u16, message: &str) -> Self {
        Self { method, times: usize::MAX, answer: Answer::error(status, message), ..Self::default() }
    }

    pub fn times(self, times: usize) -> Self {
        Self { times, ..self }
    }

    pub fn after(self, skip: usize) -> Self {
        Self { skip, ..self }
    }

    pub fn carried_out(self) -> Self {
        Self { is_carried_out: true, ..self }
    }

    pub fn landing_after(self, time: Duration) -> Self {
        Self { landing: Some(time), ..self }
    }

    pub fn delayed(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    pub fn header(mut self, name: &'static str, value: impl ToString) -> Self {
        self.answer.headers.push((name, value.to_string()));
        self
    }

    pub fn html(mut self) -> Self {
        self.answer.body = json!("<html><title>Sign In</title></html>");
        self
    }
}

/// A ticket's text with the case in it, as each service's editor stores it.
pub fn block(service: Service, case: &Value) -> String {
    let markdown = format!("Please test.\n\n```chatbot-test\n{case:#}\n```");
    let line = |line: &str| format!("<div>{} </div>", html_escape::encode_safe(line).replace("  ", "&nbsp; "));
    match service {
        Service::Azure(_) => markdown.lines().map(line).collect(),
        _ => markdown.replace('\n', "\r\n"),
    }
}

impl Tracker {
    pub fn with_case(service: Service, case: &Value) -> Self {
        Self::with_text(service, json!(block(service, case)))
    }

    pub fn with_text(service: Service, text: Value) -> Self {
        let field = if matches!(service, Service::Azure(_)) { "System.Description" } else { "body" };
        let state =
            Arc::new(Mutex::new(State { fields: json!({ field: text }), longest_comment: 65_536, ..State::default() }));
        let shared = state.clone();
        let server =
            Server::start(axum::Router::new().fallback(async move |request| handle(service, &shared, request).await));
        Self { origin: server.origin.clone(), service, state, _server: server }
    }

    pub fn failing(self, fault: Fault) -> Self {
        self.fail(fault);
        self
    }

    pub fn fail(&self, fault: Fault) {
        self.state().faults.push(fault);
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn url(&self) -> String {
        match self.service {
            Service::GitHub => "https://github.com/shop/web/issues/42".into(),
            Service::Enterprise => format!("{}/shop/web/issues/42", self.origin),
            Service::Azure(_) => format!("{}/tfs/Main/Auto%20Allies/_workitems/edit/42", self.origin),
        }
    }

    /// The variable that leads to this stand-in.
    pub fn address(&self) -> (&'static str, &str) {
        let name = match self.service {
            Service::GitHub => "GITHUB_API_URL",
            Service::Enterprise => "GITHUB_SERVER_URL",
            Service::Azure(_) => "AZURE_DEVOPS_URL",
        };
        (name, &self.origin)
    }

    pub fn tester(&self) -> Tester {
        let token = if matches!(self.service, Service::Azure(_)) { "AZURE-DEVOPS-TOKEN" } else { "GITHUB_TOKEN" };
        Tester::new().env(self.address().0, &self.origin).env(token, TOKEN)
    }

    pub fn run(&self) -> super::Run {
        self.tester().run(&["run", &self.url()])
    }

    /// The report of a run that posted no progress comment.
    #[track_caller]
    pub fn only_comment(&self) -> String {
        let [comment] = self.comments().try_into().unwrap();
        comment
    }

    /// The comments as they stand now.
    pub fn comments(&self) -> Vec<String> {
        self.state().comments.iter().map(|versions| versions.last().unwrap().clone()).collect()
    }

    pub fn reports(&self) -> Vec<String> {
        self.comments().into_iter().filter(|comment| comment.contains("Overall verdict")).collect()
    }

    pub fn methods(&self) -> String {
        self.state().exchanges.iter().map(|(asked, _)| asked.method.clone()).collect::<Vec<_>>().join(" ")
    }

    /// The report, which must be the only one, behind a progress comment that has come to an end.
    #[track_caller]
    pub fn report(&self) -> String {
        let [notice, report] = self.comments().try_into().unwrap();
        assert!(self.state().comments[0][0].contains("test in progress"));
        assert!(!notice.contains("in progress") && notice.contains("report"), "{notice}");
        report
    }
}

/// Whatever a test did on GitHub must agree with GitHub's description of its API.
impl Drop for Tracker {
    fn drop(&mut self) {
        if std::thread::panicking() || matches!(self.service, Service::Azure(_)) {
            return;
        }
        let exchange = |(asked, answer): &(Asked, Answer)| {
            let path = asked.path.trim_start_matches("/api/v3");
            json!({ "method": asked.method, "path": path, "query": asked.query, "body": asked.body, "status": answer.status, "answer": answer.body })
        };
        let exchanges: Vec<_> = self.state().exchanges.iter().map(exchange).collect();
        let description = if self.service == Service::GitHub { "api.github.com" } else { "ghes-3.19" };
        referee("github-openapi", &[], &json!({ "description": description, "exchanges": exchanges }).to_string())
            .unwrap();
    }
}

async fn handle(service: Service, state: &Mutex<State>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let asked = Asked {
        method: parts.method.to_string(),
        path: parts.uri.path().into(),
        query: Query::try_from_uri(&parts.uri).unwrap().0,
        headers: parts.headers,
        body: serde_json::from_slice(&axum::body::to_bytes(body, usize::MAX).await.unwrap()).unwrap_or_default(),
        at: Instant::now(),
    };
    let (answer, delay) = state.lock().unwrap().answer(service, asked);
    tokio::time::sleep(delay).await;
    let mut response = match answer.body {
        Value::String(html) => axum::response::Html(html).into_response(),
        json => axum::Json(json).into_response(),
    };
    *response.status_mut() = StatusCode::from_u16(answer.status).unwrap();
    response.headers_mut().extend(
        answer
            .headers
            .iter()
            .map(|(name, value)| (name.parse::<axum::http::HeaderName>().unwrap(), value.parse().unwrap())),
    );
    response
}

impl State {
    fn answer(&mut self, service: Service, asked: Asked) -> (Answer, Duration) {
        let carry_out = |state: &mut Self, asked: &Asked| match service {
            Service::Azure(newest) => azure::answer(state, asked, newest),
            _ => github::answer(state, asked, if service == Service::GitHub { "" } else { "/api/v3" }),
        };
        let usual = |state: &mut Self| carry_out(state, &asked);
        if let Some((_, late)) = self.landing.take_if(|(at, _)| *at <= asked.at) {
            carry_out(self, &late);
        }
        let fault = self.take_fault(&asked.method);
        if let Some(time) = fault.as_ref().and_then(|fault| fault.landing) {
            self.landing = Some((asked.at + time, asked.clone()));
        }
        let answer = match &fault {
            Some(fault) if fault.answer.status == 0 => Answer { headers: fault.answer.headers.clone(), ..usual(self) },
            Some(fault) => {
                fault.is_carried_out.then(|| usual(self));
                fault.answer.clone()
            }
            None => usual(self),
        };
        self.exchanges.push((asked, answer.clone()));
        (answer, fault.unwrap_or_default().delay)
    }

    fn take_fault(&mut self, method: &str) -> Option<Fault> {
        let fault = self.faults.iter_mut().find(|fault| fault.method == method && fault.times > 0)?;
        if fault.skip > 0 {
            fault.skip -= 1;
            return None;
        }
        fault.times -= 1;
        Some(fault.clone())
    }
}
