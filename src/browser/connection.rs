//! Matches protocol commands with their replies, and hands events to listeners.

use super::{Error, Result, lock, text};
use crate::net::mend_surrogates;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

const COMMAND_LIMIT: Duration = Duration::from_secs(20);
const QUEUED_COMMANDS: usize = 8192;
/// How Chromium words the loss of a document, after which a call can be made again.
const GONE: [&str; 7] = [
    "Could not find object with given id",
    "navigated or closed",
    "Cannot find context",
    "context was destroyed",
    "Session with given id not found",
    "Promise was collected",
    "Not attached to an active page",
];

pub struct Event<'a> {
    pub session: &'a str,
    pub method: &'a str,
    pub params: Value,
}

/// Called on the reading task, so it must not wait. That keeps events in order with no queue.
pub trait Listener: Send + Sync {
    fn on_event(self: Arc<Self>, event: &Event);
    /// The browser context whose pages it looks after.
    fn context(&self) -> &str;
}

struct Pending {
    session: String,
    method: String,
    on_reply: Box<dyn FnOnce(Result<Value>) + Send>,
}

#[derive(Default)]
struct State {
    last_id: u64,
    pending: HashMap<u64, Pending>,
    crashed: HashSet<String>,
    listeners: Vec<Weak<dyn Listener>>,
}

#[derive(Clone)]
pub struct Connection {
    outgoing: mpsc::Sender<String>,
    state: Arc<Mutex<State>>,
    closed: CancellationToken,
}

/// The payloads stay unparsed here, so that a bad one fails its own call rather than hanging it.
#[derive(Deserialize)]
struct Envelope<'a> {
    id: Option<u64>,
    method: Option<&'a str>,
    #[serde(rename = "sessionId")]
    session: Option<&'a str>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    error: Option<Value>,
}

impl Connection {
    /// The transport writes what the receiver yields, and feeds `receive` and `close`.
    pub fn new() -> (Self, mpsc::Receiver<String>) {
        let (outgoing, queued) = mpsc::channel(QUEUED_COMMANDS);
        (Self { outgoing, state: Arc::default(), closed: CancellationToken::new() }, queued)
    }

    /// Runs a half of the transport until the connection is closed.
    pub fn spawn_transport(&self, half: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.closed.clone().run_until_cancelled_owned(half));
    }

    pub fn listen(&self, listener: Weak<dyn Listener>) {
        let listeners = &mut lock(&self.state).listeners;
        listeners.retain(|known| known.strong_count() > 0);
        listeners.push(listener);
    }

    pub fn is_closed(&self) -> bool {
        self.closed.is_cancelled()
    }

    pub fn has_crashed(&self, session: &str) -> bool {
        lock(&self.state).crashed.contains(session)
    }

    /// An empty `session` addresses the browser itself.
    pub async fn call(&self, session: &str, method: &str, params: Value) -> Result<Value> {
        self.call_within(COMMAND_LIMIT, session, method, params).await
    }

    pub async fn call_within(&self, limit: Duration, session: &str, method: &str, params: Value) -> Result<Value> {
        let (sender, reply) = oneshot::channel();
        let id = self.post_then(session, method, params, move |result| drop(sender.send(result)));
        let asked_at = tokio::time::Instant::now();
        let outcome = tokio::time::timeout(limit, reply).await;
        tracing::trace!(method, took = ?asked_at.elapsed());
        lock(&self.state).pending.remove(&id);
        outcome.map_err(|_| Error::Timeout(method.to_owned()))?.unwrap_or(Err(Error::Closed))
    }

    /// Sends a command whose reply does not matter.
    pub fn post(&self, session: &str, method: &str, params: Value) {
        self.post_then(session, method, params, drop);
    }

    /// Sends a command; `on_reply` runs in order with the events around the reply.
    pub fn post_then(
        &self,
        session: &str,
        method: &str,
        params: Value,
        on_reply: impl FnOnce(Result<Value>) + Send + 'static,
    ) -> u64 {
        let mut state = lock(&self.state);
        state.last_id += 1;
        let id = state.last_id;
        let mut message = json!({ "id": id, "method": method, "params": params });
        if !session.is_empty() {
            message["sessionId"] = session.into();
        }
        let refusal = if state.crashed.contains(session) {
            Error::Crashed
        } else if self.is_closed() || self.outgoing.try_send(message.to_string()).is_err() {
            Error::Closed
        } else {
            let pending = Pending { session: session.into(), method: method.into(), on_reply: Box::new(on_reply) };
            state.pending.insert(id, pending);
            return id;
        };
        drop(state);
        on_reply(Err(refusal));
        id
    }

    pub fn receive(&self, message: &str) {
        let message = mend_surrogates(message);
        let Ok(envelope) = serde_json::from_str::<Envelope>(&message) else { return };
        if let Some(id) = envelope.id {
            let pending = lock(&self.state).pending.remove(&id);
            if let Some(Pending { method, on_reply, .. }) = pending {
                on_reply(reply_of(&envelope, method));
            }
        } else if let Some(method) = envelope.method {
            let params = envelope.params.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default();
            self.dispatch(&Event { session: envelope.session.unwrap_or_default(), method, params });
        }
    }

    pub fn close(&self) {
        self.closed.cancel();
        self.fail_pending(|_| true, &Error::Closed);
    }

    fn dispatch(&self, event: &Event) {
        match event.method {
            "Inspector.targetCrashed" => {
                lock(&self.state).crashed.insert(event.session.to_owned());
                self.fail_pending(|session| session == event.session, &Error::Crashed);
            }
            "Inspector.targetReloadedAfterCrash" => drop(lock(&self.state).crashed.remove(event.session)),
            "Target.detachedFromTarget" => {
                self.fail_pending(|session| session == text(&event.params, "/sessionId"), &Error::Gone);
            }
            _ => {}
        }
        let listeners: Vec<_> = lock(&self.state).listeners.iter().filter_map(Weak::upgrade).collect();
        let context = text(&event.params, "/targetInfo/browserContextId");
        // In a shared browser, the pages of others are paused for us too.
        if (event.session, event.method) == ("", "Target.attachedToTarget")
            && listeners.iter().all(|listener| listener.context() != context)
        {
            let session = text(&event.params, "/sessionId");
            self.post(session, "Runtime.runIfWaitingForDebugger", json!({}));
            self.post("", "Target.detachFromTarget", json!({ "sessionId": session }));
        }
        for listener in listeners {
            listener.on_event(event);
        }
    }

    fn fail_pending(&self, of_session: impl Fn(&str) -> bool, error: &Error) {
        let failed: Vec<_> = lock(&self.state).pending.extract_if(|_, call| of_session(&call.session)).collect();
        for (_, call) in failed {
            (call.on_reply)(Err(error.clone()));
        }
    }
}

fn reply_of(envelope: &Envelope, method: String) -> Result<Value> {
    let message = match &envelope.error {
        Some(error) => text(error, "/message").to_owned(),
        None => match serde_json::from_str(envelope.result.map_or("null", RawValue::get)) {
            Ok(result) => return Ok(result),
            Err(error) => error.to_string(),
        },
    };
    Err(if GONE.iter().any(|words| message.contains(words)) {
        Error::Gone
    } else {
        Error::Protocol { method, message }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_crash_fails_pending_and_later_calls() {
        let (connection, _outgoing) = Connection::new();
        let crash = async { connection.receive(r#"{"method":"Inspector.targetCrashed","sessionId":"a"}"#) };
        let (pending, ()) = tokio::join!(connection.call("a", "Runtime.evaluate", json!({})), crash);
        assert!(matches!(pending, Err(Error::Crashed)));
        assert!(matches!(connection.call("a", "Page.enable", json!({})).await, Err(Error::Crashed)));
    }

    #[tokio::test]
    async fn a_reply_too_deep_to_parse_fails_its_call() {
        let (connection, _outgoing) = Connection::new();
        let reply = format!(r#"{{"id":1,"result":{}{}}}"#, "[".repeat(500), "]".repeat(500));
        let (result, ()) = tokio::join!(connection.call("", "DOM.x", json!({})), async { connection.receive(&reply) });
        assert!(matches!(result, Err(Error::Protocol { .. })));
    }
}
