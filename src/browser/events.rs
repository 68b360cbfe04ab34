//! Follows a page's targets, frames, dialogs and requests, and answers the events that would block it.

use super::access_failure::AccessFailures;
use super::connection::{Connection, Event, Listener};
use super::connections::OpenConnections;
use super::device::Device;
use super::mocks::Mock;
use super::page::{DialogAnswer, PageOptions};
use super::read_only::ReadOnly;
use super::traffic::{Traffic, TrafficLog, retry_after};
use super::user_agent::user_agent_override;
use super::{console, lock, text};
use crate::bounded_log::Level;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const WORLD: &str = "chatbot-tester";
const KEPT_DIALOGS: usize = 20;
const KEPT_ERRORS: usize = 10;

/// A tab or a pop-up window. Its `target` is also the id of its main frame.
#[derive(Clone)]
pub struct Window {
    pub session: String,
    pub target: String,
    pub url: String,
    pub opened_at: Instant,
    /// We have brought it to the front, so it is no pop-up.
    pub is_chosen: bool,
}

/// Where our script runs in one frame.
#[derive(Clone, Debug, PartialEq)]
pub struct World {
    pub session: String,
    pub context: i64,
}

#[derive(Default)]
pub struct PageState {
    /// A person looks at the last.
    pub windows: Vec<Window>,
    pub sessions: HashSet<String>,
    pub worlds: HashMap<String, World>,
    pub parents: HashMap<String, String>,
    pub loading: HashSet<String>,
    pub traffic: TrafficLog,
    pub connections: OpenConnections,
    pub access_failures: AccessFailures,
    pub dialogs: Vec<String>,
    pub dialog_answer: Option<DialogAnswer>,
    /// The frame and the node of the field whose file chooser was opened last.
    pub file_chooser: Option<(String, u64)>,
    /// It replaces that of the options.
    pub device: Option<Device>,
    pub mocks: Vec<Mock>,
    /// The scripts that are being asked about, each with the address of its map.
    pub source_maps: HashMap<String, String>,
    pub console_errors: Vec<String>,
    /// Every document is answered with an empty one, and no server is asked.
    pub serves_blanks: bool,
    pub read_only: Option<ReadOnly>,
    /// The HTTP status of the newest main document.
    pub status: u16,
    /// How long its server asked us to wait.
    pub retry_after: Option<Duration>,
    /// Why the host policy last stopped a page from opening.
    pub refusal: Option<String>,
    /// The request that we last gave HTTP credentials for.
    pub challenged: Option<String>,
    /// The same for the proxy's.
    pub challenged_by_proxy: Option<String>,
}

pub struct EventHandler {
    pub connection: Connection,
    pub context: String,
    pub options: PageOptions,
    pub state: Mutex<PageState>,
}

impl Listener for EventHandler {
    fn context(&self) -> &str {
        &self.context
    }

    fn on_event(self: Arc<Self>, event: &Event) {
        let params = &event.params;
        if event.session.is_empty() {
            return self.on_browser_event(event);
        }
        if !lock(&self.state).sessions.contains(event.session) {
            return;
        }
        if let Some(activity) = &self.options.activity {
            activity.record(event, &self.connection);
        }
        lock(&self.state).connections.record(event);
        match event.method {
            "Target.attachedToTarget" => self.prepare(params),
            "Target.detachedFromTarget" => lock(&self.state).forget(text(params, "/sessionId")),
            "Inspector.targetCrashed" => lock(&self.state).worlds.retain(|_, world| world.session != event.session),
            "Page.javascriptDialogOpening" => self.answer_dialog(event),
            "Fetch.requestPaused" if self.guard_read_only(event) || self.answer_by_mock(event) => {}
            "Fetch.requestPaused" => self.guard_request(event),
            "Runtime.exceptionThrown" | "Runtime.consoleAPICalled" | "Log.entryAdded" => self.note_error(event),
            "Fetch.authRequired" => self.answer_challenge(event),
            method if method.starts_with("Network.") => self.record_traffic(event),
            _ => lock(&self.state).follow_frames(event),
        }
    }
}

impl EventHandler {
    fn on_browser_event(&self, event: &Event) {
        let params = &event.params;
        match event.method {
            "Target.attachedToTarget" if text(params, "/targetInfo/browserContextId") == self.context => {
                self.prepare(params);
            }
            "Target.detachedFromTarget" => lock(&self.state).forget(text(params, "/sessionId")),
            _ => {}
        }
    }

    /// Sets up a paused target, in this order and without waiting, and lets it run.
    fn prepare(&self, attached: &Value) {
        let session = text(attached, "/sessionId");
        let target = text(attached, "/targetInfo/targetId");
        let kind = text(attached, "/targetInfo/type");
        let post = |method, params| self.connection.post(session, method, params);
        lock(&self.state).sessions.insert(session.to_owned());
        post("Runtime.enable", json!({}));
        post("Network.enable", json!({ "maxPostDataSize": 1 << 20 }));
        post("Log.enable", json!({}));
        if matches!(kind, "page" | "iframe") {
            post("Page.enable", json!({}));
            let script = json!({ "source": self.options.script, "worldName": WORLD, "runImmediately": true });
            post("Page.addScriptToEvaluateOnNewDocument", script);
            if let Some(source) = self.options.page_script {
                post("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source }));
            }
            post("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
            self.pause_requests(session);
            if let Some(locale) = &self.options.locale {
                post("Emulation.setLocaleOverride", json!({ "locale": locale }));
            }
            if let Some(agent) = &self.options.user_agent {
                post("Emulation.setUserAgentOverride", user_agent_override(agent, self.options.locale.as_deref()));
            }
        }
        if kind == "page" {
            self.emulate_device(session);
            lock(&self.state).windows.push(Window {
                session: session.into(),
                target: target.into(),
                url: String::new(),
                opened_at: Instant::now(),
                is_chosen: false,
            });
        }
        post("Target.setAutoAttach", auto_attach());
        post("Runtime.runIfWaitingForDebugger", json!({}));
    }

    fn answer_dialog(&self, event: &Event) {
        // Saying no to a question is the choice that changes nothing on a live site.
        let answer = lock(&self.state).dialog_answer.clone();
        let accept = answer.is_some() || matches!(text(&event.params, "/type"), "alert" | "beforeunload");
        let typed = answer.and_then(|answer| answer.prompt_text);
        let typed = typed.as_deref().unwrap_or(text(&event.params, "/defaultPrompt"));
        self.connection.post(
            event.session,
            "Page.handleJavaScriptDialog",
            json!({ "accept": accept, "promptText": typed }),
        );
        let dialogs = &mut lock(&self.state).dialogs;
        if dialogs.len() < KEPT_DIALOGS {
            dialogs.push(text(&event.params, "/message").chars().take(2000).collect());
        }
    }

    fn note_error(&self, event: &Event) {
        let errors = &mut lock(&self.state).console_errors;
        let is_wanted = errors.len() < KEPT_ERRORS && !matches!(text(&event.params, "/type"), "log" | "debug" | "info");
        if let Some(line) =
            is_wanted.then(|| console::line_of(event)).flatten().filter(|line| line.level == Level::Error)
            && !errors.contains(&line.text)
            && !line.text.ends_with("/favicon.ico")
        {
            errors.push(line.text);
        }
    }

    fn record_traffic(self: Arc<Self>, event: &Event) {
        let mut state = lock(&self.state);
        if let Some(read_only) = &mut state.read_only {
            if read_only.count(event) {
                self.connection.post(event.session, "Page.stopLoading", json!({}));
            }
            return;
        }
        if text(&event.params, "/type") == "Document" && state.is_window(text(&event.params, "/frameId")) {
            let response = &event.params["response"];
            if let Some(status) = response["status"].as_u64().and_then(|code| code.try_into().ok()) {
                (state.status, state.retry_after) = (status, retry_after(&response["headers"]));
            }
        }
        state.access_failures.record(event, !self.options.access.headers.is_empty());
        let Some(id) = state.traffic.record(event).map(str::to_owned) else { return };
        drop(state);
        let session = event.session.to_owned();
        let request = json!({ "requestId": id });
        self.connection.clone().post_then(
            event.session,
            "Network.streamResourceContent",
            request.clone(),
            move |reply| {
                match reply {
                    Ok(reply) => self.push_body(id, STANDARD.decode(text(&reply, "/bufferedData")).unwrap_or_default()),
                    // It has already ended, or this browser is too old to stream.
                    Err(_) => drop(self.connection.clone().post_then(
                        &session,
                        "Network.getResponseBody",
                        request,
                        move |reply| {
                            let Ok(reply) = reply else { return };
                            let body = text(&reply, "/body");
                            let is_encoded = reply["base64Encoded"] == true;
                            self.push_body(
                                id,
                                if is_encoded { STANDARD.decode(body).unwrap_or_default() } else { body.into() },
                            );
                        },
                    )),
                }
            },
        );
    }

    fn push_body(&self, id: String, data: Vec<u8>) {
        if !data.is_empty() {
            lock(&self.state).traffic.push(Traffic::Received { id, data });
        }
    }
}

impl PageState {
    pub fn is_window(&self, frame: &str) -> bool {
        self.windows.iter().any(|window| window.target == frame)
    }

    fn locate(&mut self, frame: &str, url: &str) {
        if let Some(window) = self.windows.iter_mut().find(|window| window.target == frame) {
            window.url = url.into();
        }
    }

    fn forget(&mut self, session: &str) {
        self.sessions.remove(session);
        self.windows.retain(|window| window.session != session);
        self.worlds.retain(|_, world| world.session != session);
    }

    fn follow_frames(&mut self, event: &Event) {
        let params = &event.params;
        let frame = text(params, "/frameId").to_owned();
        match event.method {
            "Runtime.executionContextCreated" if text(params, "/context/name") == WORLD => {
                let context = params["context"]["id"].as_i64().unwrap_or_default();
                let world = World { session: event.session.into(), context };
                self.worlds.insert(text(params, "/context/auxData/frameId").into(), world);
            }
            "Runtime.executionContextDestroyed" => {
                self.worlds
                    .retain(|_, world| world.session != event.session || params["executionContextId"] != world.context);
            }
            "Runtime.executionContextsCleared" => self.worlds.retain(|_, world| world.session != event.session),
            "Page.frameAttached" => drop(self.parents.insert(frame, text(params, "/parentFrameId").into())),
            // A swapped frame has moved to another process, and is not gone.
            "Page.frameDetached" if text(params, "/reason") != "swap" => {
                self.parents.remove(&frame);
                self.worlds.remove(&frame);
                self.loading.remove(&frame);
            }
            "Page.frameNavigated" => self.locate(text(params, "/frame/id"), text(params, "/frame/url")),
            "Page.navigatedWithinDocument" => self.locate(&frame, text(params, "/url")),
            "Page.fileChooserOpened" => self.file_chooser = params["backendNodeId"].as_u64().map(|node| (frame, node)),
            "Debugger.scriptParsed" => {
                if let Some(address) = self.source_maps.get_mut(text(params, "/url")) {
                    *address = text(params, "/sourceMapURL").into();
                }
            }
            "Page.frameStartedLoading" => drop(self.loading.insert(frame)),
            "Page.frameStoppedLoading" => drop(self.loading.remove(&frame)),
            _ => {}
        }
    }
}

pub fn auto_attach() -> Value {
    json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true })
}
