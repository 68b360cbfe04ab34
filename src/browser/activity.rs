//! Records a page's console and requests from outside it, across reloads and from every frame.

use super::connection::{Connection, Event};
use super::{console, lock, text};
use crate::bounded_log::{BoundedLog, Level, Line, truncated};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const KEPT_EXCHANGES: usize = 2000;
const KEPT_UNCAUGHT: usize = 100;
const MOST_OPEN: usize = 4096;
const LARGEST_BODY: f64 = 262_144.0;
/// A flood must not fill the queue of commands with our own questions about it.
const MOST_QUESTIONS: usize = 32;
/// The browser keeps each logged object alive until it is told not to.
const LINES_BETWEEN_RELEASES: u64 = 2000;
/// A request that takes longer is a stream or a long poll, which nobody waits for.
const LONGEST_AWAITED: Duration = Duration::from_secs(5);

pub struct Activity {
    pub console: BoundedLog<Line>,
    pub network: BoundedLog<LoggedRequest>,
    pub uncaught: BoundedLog<UncaughtError>,
    /// The errors up to this number have been reported, or belong to no test.
    pub reported_errors: AtomicU64,
    /// The console's lines up to this number have had their stack traces mapped.
    pub mapped_lines: AtomicU64,
    open: Mutex<HashMap<String, OpenRequest>>,
    questions: AtomicUsize,
}

/// An error or a rejected promise that no code of the page has handled.
#[derive(Clone)]
pub struct UncaughtError {
    /// The address of the script that threw it.
    pub script: String,
    pub text: String,
}

#[derive(Clone, Debug, Default, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LoggedRequest {
    pub method: String,
    pub url: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub status: Option<u64>,
    pub duration_ms: u128,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_body: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response_body: Option<String>,
}

struct OpenRequest {
    exchange: LoggedRequest,
    started: Instant,
    /// Its place in the log, once it has been answered.
    number: Option<u64>,
}

impl LoggedRequest {
    fn is_call(&self) -> bool {
        matches!(self.kind.as_str(), "fetch" | "xhr")
    }
}

impl Activity {
    pub fn new(console_lines: usize) -> Self {
        let (console, network) = (BoundedLog::new(console_lines), BoundedLog::new(KEPT_EXCHANGES));
        let (reported_errors, mapped_lines, open, questions) = Default::default();
        Self {
            console,
            network,
            uncaught: BoundedLog::new(KEPT_UNCAUGHT),
            reported_errors,
            mapped_lines,
            open,
            questions,
        }
    }

    pub fn forget_errors(&self) {
        self.reported_errors.store(self.uncaught.end(), Relaxed);
    }

    /// Whether an answer is due that may change the page.
    pub fn is_waiting(&self) -> bool {
        let is_due = |open: &OpenRequest| open.number.is_none() && open.started.elapsed() < LONGEST_AWAITED;
        self.questions.load(Relaxed) > 0 || lock(&self.open).values().any(is_due)
    }

    pub(super) fn record(self: &Arc<Self>, event: &Event, connection: &Connection) {
        if event.method.starts_with("Network.") {
            return self.follow_request(event, connection);
        }
        let Some(line) = console::line_of(event) else { return };
        if event.method == "Runtime.exceptionThrown" {
            let script = truncated(text(&event.params, "/exceptionDetails/url"));
            self.uncaught.push(UncaughtError { script, text: line.text.clone() });
        }
        let number = self.console.push(line);
        if number.is_multiple_of(LINES_BETWEEN_RELEASES) {
            connection.post(event.session, "Runtime.discardConsoleEntries", json!({}));
        }
        if let Some(question) = console::request_for_objects(event) {
            self.ask(connection, event.session, "Runtime.callFunctionOn", question, move |activity, reply| {
                let Some(whole) = reply["result"]["value"].as_str() else { return };
                let add = |line: &mut Line| line.text = truncated(&format!("{}\n  a moment later: {whole}", line.text));
                activity.console.update(number, add);
            });
        }
    }

    fn follow_request(self: &Arc<Self>, event: &Event, connection: &Connection) {
        let (params, id) = (&event.params, text(&event.params, "/requestId"));
        let mut open = lock(&self.open);
        let answer = |request: &mut OpenRequest, response: &Value| {
            request.exchange.status = response["status"].as_u64();
            request.exchange.duration_ms = request.started.elapsed().as_millis();
            *request.number.insert(self.network.push(request.exchange.clone()))
        };
        match event.method {
            "Network.requestWillBeSent" if text(params, "/request/url").starts_with("http") => {
                if let Some(mut redirected) = open.remove(id).filter(|_| params["redirectResponse"].is_object()) {
                    answer(&mut redirected, &params["redirectResponse"]);
                }
                if open.len() >= MOST_OPEN {
                    open.clear();
                }
                let exchange = LoggedRequest {
                    method: truncated(text(params, "/request/method")),
                    url: truncated(text(params, "/request/url")),
                    kind: text(params, "/type").to_lowercase(),
                    request_body: params["request"]["postData"].as_str().map(truncated),
                    ..LoggedRequest::default()
                };
                open.insert(id.into(), OpenRequest { exchange, started: Instant::now(), number: None });
            }
            "Network.responseReceived" => drop(open.get_mut(id).map(|request| answer(request, &params["response"]))),
            "Network.loadingFailed" => {
                let Some(mut request) = open.remove(id) else { return };
                // A page that stops reading an answer has not met a failure.
                if request.number.is_none() || params["canceled"] != true {
                    let number = request.number.unwrap_or_else(|| answer(&mut request, &Value::Null));
                    self.network.update(number, |exchange| exchange.error = Some(text(params, "/errorText").into()));
                }
            }
            "Network.loadingFinished" => {
                let is_small = params["encodedDataLength"].as_f64().is_some_and(|size| size < LARGEST_BODY);
                let wanted = open.remove(id).filter(|request| is_small && request.exchange.is_call());
                let Some(number) = wanted.and_then(|request| request.number) else { return };
                let question = json!({ "requestId": id });
                self.ask(connection, event.session, "Network.getResponseBody", question, move |activity, reply| {
                    let body = (reply["base64Encoded"] == false).then(|| truncated(text(&reply, "/body")));
                    activity.network.update(number, |exchange| exchange.response_body = body);
                });
            }
            _ => {}
        }
    }

    fn ask(
        self: &Arc<Self>,
        connection: &Connection,
        session: &str,
        method: &str,
        params: Value,
        on_reply: impl FnOnce(&Self, Value) + Send + 'static,
    ) {
        if self.questions.load(Relaxed) >= MOST_QUESTIONS {
            return;
        }
        self.questions.fetch_add(1, Relaxed);
        let activity = self.clone();
        connection.post_then(session, method, params, move |reply| {
            on_reply(&activity, reply.unwrap_or_default());
            activity.questions.fetch_sub(1, Relaxed);
        });
    }

    pub fn note(&self, level: Level, source: &str, text: &str) {
        self.console.push(Line::now(level, source, text));
    }
}
