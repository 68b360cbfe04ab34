//! One page in a browser context of its own.

use super::connection::{Connection, Listener};
use super::events::{EventHandler, Window, auto_attach};
use super::user_agent::of_phone;
use super::{Activity, Error, Frame, NetworkAccess, Result, Traffic, lock, text};
use crate::secret::HostPolicy;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use secrecy::SecretString;
use serde_json::{Value, json};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;
use tokio::time::{Instant, sleep};

const ATTACH_LIMIT: Duration = Duration::from_secs(20);
const CHOOSER_LIMIT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct DialogAnswer {
    /// With None, a `prompt()` keeps the text that it suggests.
    pub prompt_text: Option<String>,
}

#[derive(Clone)]
pub struct BasicAuth {
    pub origin: url::Origin,
    pub username: String,
    pub password: SecretString,
}

#[derive(Clone, Default)]
pub struct PageOptions {
    /// Runs in an isolated world of every frame, before the page's scripts. It defines `globalThis.agent`.
    pub script: &'static str,
    /// Runs among the page's own scripts, before any of them.
    pub page_script: Option<&'static str>,
    /// Zeros leave it to the window.
    pub viewport: (u32, u32),
    /// The screen takes touches, and the page's viewport meta tag counts.
    pub is_phone: bool,
    pub locale: Option<String>,
    pub user_agent: Option<String>,
    pub hosts: HostPolicy,
    pub basic_auth: Option<BasicAuth>,
    /// Where the console and the requests are recorded, if they are.
    pub activity: Option<Arc<Activity>>,
    pub access: Arc<NetworkAccess>,
    /// The origin of the page under test, which gets the extra headers.
    pub home: Option<url::Origin>,
}

/// The context lasts as long as any clone.
#[derive(Clone)]
pub struct Page {
    pub(super) handler: Arc<EventHandler>,
    _context: Arc<Context>,
}

struct Context(Arc<EventHandler>);

impl Page {
    pub(super) async fn open(connection: Connection, mut options: PageOptions) -> Result<Self> {
        if options.user_agent.is_none() {
            let version = connection.call("", "Browser.getVersion", json!({})).await?;
            let agent = text(&version, "/userAgent").replace("HeadlessChrome", "Chrome");
            // A site may end a saved sign-in that turns up in another kind of browser.
            let poses_as_phone = options.is_phone && options.access.state.is_none();
            options.user_agent = Some(if poses_as_phone { of_phone(&agent) } else { agent });
        }
        let mut wanted = json!({ "disposeOnDetach": true });
        if let Some(proxy) = &options.access.proxy {
            (wanted["proxyServer"], wanted["proxyBypassList"]) = (json!(proxy.server), json!("<-loopback>"));
        }
        let created = connection.call("", "Target.createBrowserContext", wanted).await?;
        let context = text(&created, "/browserContextId").to_owned();
        connection.post("", "Browser.setDownloadBehavior", json!({ "behavior": "deny", "browserContextId": context }));
        // Chromium 145 split the first of these into the other two, and each version refuses what it does not know.
        let permissions = ["local-network-access", "local-network", "loopback-network"];
        for name in permissions.into_iter().filter(|_| options.access.allows_local_network) {
            let grant = json!({ "permission": { "name": name }, "setting": "granted", "browserContextId": context });
            connection.post("", "Browser.setPermission", grant);
        }
        let handler =
            Arc::new(EventHandler { connection: connection.clone(), context, options, state: Mutex::default() });
        connection.listen(Arc::downgrade(&handler) as Weak<dyn Listener>);
        let page = Self { _context: Arc::new(Context(handler.clone())), handler };
        // Attaching from the browser's own session also catches pop-ups before they run.
        let mut pages = auto_attach();
        pages["filter"] = json!([{ "type": "page" }]);
        connection.call("", "Target.setAutoAttach", pages).await?;
        page.open_window().await?;
        if let Some(state) = &page.handler.options.access.state {
            page.restore(state).await?;
        }
        Ok(page)
    }

    pub(super) async fn open_window(&self) -> Result<()> {
        let target = json!({ "url": "about:blank", "browserContextId": self.handler.context });
        let created = self.handler.connection.call("", "Target.createTarget", target).await?;
        let deadline = Instant::now() + ATTACH_LIMIT;
        while !lock(&self.handler.state).is_window(text(&created, "/targetId")) && Instant::now() < deadline {
            sleep(Duration::from_millis(5)).await;
        }
        self.call("Page.getFrameTree", json!({})).await.map(drop)
    }

    /// Starts loading `url`. The inner error is the network's reason for failing.
    pub async fn navigate(&self, url: &str, limit: Duration) -> Result<std::result::Result<(), String>> {
        let session = self.window()?.session;
        match self.handler.connection.call_within(limit, &session, "Page.navigate", json!({ "url": url })).await {
            Ok(reply) => Ok(reply["errorText"].as_str().map_or(Ok(()), |error| Err(error.to_owned()))),
            Err(Error::Timeout(_)) => Ok(Err(format!("no answer within {} s", limit.as_secs()))),
            Err(error) => Err(error),
        }
    }

    /// Starts loading the document in view again. The inner error is why that failed.
    pub async fn reload(&self, limit: Duration) -> Result<std::result::Result<(), String>> {
        let (window, deadline) = (self.window()?, Instant::now() + limit);
        let world = || lock(&self.handler.state).worlds.get(&window.target).cloned();
        let before = world();
        self.call("Page.reload", json!({})).await?;
        while Instant::now() < deadline {
            if world().is_some_and(|now| Some(now) != before) {
                return Ok(if self.url()?.starts_with("http") {
                    Ok(())
                } else {
                    Err("the server did not answer".into())
                });
            }
            sleep(Duration::from_millis(10)).await;
        }
        Ok(Err(format!("no answer within {} s", limit.as_secs())))
    }

    /// The frames of the foremost window, each after its parent.
    pub fn frames(&self) -> Result<Vec<Frame>> {
        let mut ids = vec![self.window()?.target];
        let state = lock(&self.handler.state);
        let mut next = 0;
        // A read-only page loads no frames.
        while let Some(parent) = ids.get(next).filter(|_| state.read_only.is_none()).cloned() {
            let first = ids.len();
            ids.extend(state.parents.iter().filter(|(_, known)| **known == parent).map(|(id, _)| id.clone()));
            ids[first..].sort();
            next += 1;
        }
        Ok(ids.into_iter().map(|id| Frame::new(&self.handler, id)).collect())
    }

    pub fn is_loading(&self) -> bool {
        let state = lock(&self.handler.state);
        state.windows.last().is_some_and(|window| state.loading.contains(&window.target))
    }

    /// The address of the foremost window, as the browser reports it.
    pub fn url(&self) -> Result<String> {
        let window = self.window()?;
        if self.handler.connection.has_crashed(&window.session) { Err(Error::Crashed) } else { Ok(window.url) }
    }

    /// The HTTP status of the document in view.
    pub fn status(&self) -> u16 {
        lock(&self.handler.state).status
    }

    /// How long the server of the document in view asked us to wait.
    pub fn retry_after(&self) -> Option<Duration> {
        lock(&self.handler.state).retry_after
    }

    /// What has kept the page's requests from their servers on our side, each with its remedy.
    pub fn access_failures(&self) -> Vec<String> {
        lock(&self.handler.state).access_failures.explained.clone()
    }

    /// Whether HTTP credentials were asked for and given.
    pub fn used_basic_auth(&self) -> bool {
        lock(&self.handler.state).challenged.is_some()
    }

    /// How long ago its last request or socket ended. None while one is open, or it has a worker or a second window.
    pub fn network_idle_time(&self) -> Option<Duration> {
        let state = lock(&self.handler.state);
        state.connections.network_idle_time().filter(|_| state.windows.len() == 1)
    }

    /// Whether nothing that the page has sent in this time could still get an answer.
    pub fn awaits_no_answer(&self, time: Duration) -> bool {
        let connections = &lock(&self.handler.state).connections;
        connections.network_idle_time().is_some() || connections.time_since_sending().is_some_and(|since| since > time)
    }

    pub fn take_refusal(&self) -> Option<String> {
        lock(&self.handler.state).refusal.take()
    }

    pub fn take_traffic(&self) -> Vec<Traffic> {
        lock(&self.handler.state).traffic.take()
    }

    pub fn has_news(&self) -> bool {
        lock(&self.handler.state).traffic.has_news()
    }

    /// The texts of the alerts and prompts that were dismissed since the last call.
    pub fn take_dialogs(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.handler.state).dialogs)
    }

    /// With None they are dismissed.
    pub fn accept_dialogs(&self, answer: Option<DialogAnswer>) {
        lock(&self.handler.state).dialog_answer = answer;
    }

    /// Does something that opens a file chooser, and gives the file field that it is for. No window is shown.
    pub async fn file_field_opened_by<T>(&self, act: impl Future<Output = Result<T>>) -> Result<Option<(Frame, u64)>> {
        lock(&self.handler.state).file_chooser = None;
        self.call("Page.setInterceptFileChooserDialog", json!({ "enabled": true })).await?;
        act.await?;
        let deadline = Instant::now() + CHOOSER_LIMIT;
        while lock(&self.handler.state).file_chooser.is_none() && Instant::now() < deadline {
            sleep(Duration::from_millis(10)).await;
        }
        let opened = lock(&self.handler.state).file_chooser.take();
        Ok(opened.map(|(frame, node)| (Frame::new(&self.handler, frame), node)))
    }

    /// The errors that the console has shown since the last call.
    pub fn take_console_errors(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.handler.state).console_errors)
    }

    /// A PNG of the viewport, or of this part of the document: x, y, width and height.
    pub async fn screenshot(&self, part: Option<[f64; 4]>) -> Result<Vec<u8>> {
        // A page that has opened a pop-up draws nothing until it is in front again.
        self.call("Page.bringToFront", json!({})).await?;
        self.capture(json!({ "format": "png" }), part.map(|part| (part, 1.0))).await
    }

    /// A cheap JPEG of the viewport or of a part at a scale, which takes no window's focus.
    pub async fn small_screenshot(&self, part: Option<([f64; 4], f64)>) -> Result<Vec<u8>> {
        self.capture(json!({ "format": "jpeg", "quality": 55, "optimizeForSpeed": true }), part).await
    }

    async fn capture(&self, mut wanted: Value, part: Option<([f64; 4], f64)>) -> Result<Vec<u8>> {
        if let Some(([x, y, width, height], scale)) = part {
            wanted["clip"] = json!({ "x": x, "y": y, "width": width, "height": height, "scale": scale });
        }
        let shot = self.call("Page.captureScreenshot", wanted).await?;
        Ok(STANDARD.decode(text(&shot, "/data")).unwrap_or_default())
    }

    pub(super) async fn call(&self, method: &str, params: Value) -> Result<Value> {
        self.handler.connection.call(&self.window()?.session, method, params).await
    }

    pub(super) fn window(&self) -> Result<Window> {
        let window = lock(&self.handler.state).windows.last().cloned();
        window.filter(|_| !self.handler.connection.is_closed()).ok_or(Error::Closed)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let context = json!({ "browserContextId": self.0.context });
        self.0.connection.post("", "Target.disposeBrowserContext", context);
    }
}
