//! A page that only reads. It loads the one document that is asked for, and sends nothing but GET.

use super::connection::Event;
use super::events::EventHandler;
use super::{Error, Page, Result, lock, text};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use std::collections::HashSet;
use tokio::sync::oneshot;
use tokio::time::{Instant, timeout_at};
use url::{Position, Url};

/// Of a document together with its scripts, styles and calls.
const MOST_BYTES: u64 = 30 << 20;
const LARGEST_DOCUMENT: u64 = 5 << 20;
const MOST_OPEN: usize = 4096;
const CHUNK: usize = 256 << 10;

/// What has happened since a document was last asked for.
#[derive(Default)]
pub struct ReadOnly {
    /// The address that may be loaded, and who waits for its response.
    wanted: Option<(Url, oneshot::Sender<Value>)>,
    document_request: String,
    document_bytes: u64,
    bytes: u64,
    open: HashSet<String>,
    load: Load,
}

#[derive(Clone, Default)]
pub struct Load {
    /// A script, a style or a call is still on its way.
    pub is_waiting: bool,
    pub is_too_large: bool,
    /// A script wanted to send something other than GET.
    pub was_refused_a_call: bool,
    /// Where the page wanted to go by itself.
    pub diverted_to: Option<Url>,
}

/// A response of which only the headers have been read. Dropping it ends the request.
pub struct Response<'a> {
    page: &'a Page,
    session: String,
    paused: Value,
    /// Tells how the navigation ended. None once the request has been let go.
    navigated: Option<oneshot::Receiver<Result<Value>>>,
}

impl ReadOnly {
    pub(super) fn interception() -> Value {
        let patterns = json!([{ "urlPattern": "*" }, { "resourceType": "Document", "requestStage": "Response" }]);
        json!({ "patterns": patterns, "handleAuthRequests": true })
    }

    fn allows(&mut self, params: &Value, is_window: bool) -> bool {
        let (method, url) = (text(params, "/request/method"), Url::parse(text(params, "/request/url")).ok());
        match text(params, "/resourceType") {
            "Document" if is_window && method == "GET" => {
                // The browser may try HTTPS first.
                let place = |url: &Url| url[Position::BeforeHost..Position::AfterQuery].to_owned();
                let is_wanted = self.wanted.as_ref().map(|(wanted, _)| place(wanted)) == url.as_ref().map(place);
                match is_wanted {
                    true => self.document_request = text(params, "/networkId").into(),
                    false => self.load.diverted_to = url,
                }
                is_wanted
            }
            // A link that a page fetches ahead may be one that acts.
            _ if params["request"]["headers"].get("Sec-Purpose").is_some() => false,
            "Script" | "Stylesheet" | "XHR" | "Fetch" | "Preflight" => {
                let only_reads = matches!(method, "GET" | "HEAD" | "OPTIONS");
                self.load.was_refused_a_call |= !only_reads;
                only_reads && !self.load.is_too_large
            }
            _ => false,
        }
    }

    /// Tells whether the page has just grown too large.
    pub(super) fn count(&mut self, event: &Event) -> bool {
        let (params, id) = (&event.params, text(&event.params, "/requestId"));
        match (event.method, text(params, "/type")) {
            ("Network.requestWillBeSent", "Script" | "Stylesheet" | "XHR" | "Fetch") if self.open.len() < MOST_OPEN => {
                self.open.insert(id.into());
            }
            ("Network.loadingFinished" | "Network.loadingFailed", _) => drop(self.open.remove(id)),
            ("Network.dataReceived", _) => {
                let size = params["dataLength"].as_u64().unwrap_or_default();
                self.bytes += size;
                self.document_bytes += if id == self.document_request { size } else { 0 };
            }
            _ => {}
        }
        let is_too_large = self.bytes > MOST_BYTES || self.document_bytes > LARGEST_DOCUMENT;
        !std::mem::replace(&mut self.load.is_too_large, is_too_large) && is_too_large
    }
}

impl EventHandler {
    /// Tells whether the paused request has been dealt with.
    pub(super) fn guard_read_only(&self, event: &Event) -> bool {
        let (params, mut state) = (&event.params, lock(&self.state));
        let is_window = state.windows.first().is_some_and(|window| window.target == text(params, "/frameId"));
        let Some(read_only) = &mut state.read_only else { return false };
        let request = &params["requestId"];
        if params.get("responseErrorReason").is_some() || header(params, "non-authoritative-reason").is_some() {
            self.connection.post(event.session, "Fetch.continueRequest", json!({ "requestId": request }));
            return true;
        }
        if params.get("responseStatusCode").is_some() {
            let waiting = read_only.wanted.take_if(|_| text(params, "/networkId") == read_only.document_request);
            if waiting.is_some_and(|(_, waiting)| waiting.send(params.clone()).is_ok()) {
                return true;
            }
        } else if read_only.allows(params, is_window) {
            return false;
        }
        self.connection.post(event.session, "Fetch.failRequest", abort(request));
        true
    }
}

impl Page {
    /// From now on, it loads no image, font, media or frame, and follows no redirect.
    pub async fn make_read_only(&self) -> Result<()> {
        self.close_popups().await?;
        lock(&self.handler.state).read_only = Some(ReadOnly::default());
        self.call("Fetch.enable", ReadOnly::interception()).await?;
        // Both would make requests that are never paused.
        self.call("Network.setBypassServiceWorker", json!({ "bypass": true })).await?;
        self.call("Page.setPrerenderingAllowed", json!({ "isAllowed": false })).await.ok();
        Ok(())
    }

    /// Asks for a document. The inner error is the network's reason for failing.
    pub async fn request(&self, url: &Url) -> Result<std::result::Result<Response<'_>, String>> {
        let (session, (on_response, response)) = (self.window()?.session, oneshot::channel());
        let wanted = Some((url.clone(), on_response));
        {
            let mut state = lock(&self.handler.state);
            // The requests of the document in view may never be reported as ended.
            (state.read_only, state.connections) =
                (Some(ReadOnly { wanted, ..ReadOnly::default() }), Default::default());
        }
        let (on_end, mut navigated) = oneshot::channel();
        let target = json!({ "url": url.as_str() });
        self.handler.connection.post_then(&session, "Page.navigate", target, |reply| drop(on_end.send(reply)));
        tokio::select! {
            biased;
            Ok(paused) = response => Ok(Ok(Response { page: self, session, paused, navigated: Some(navigated) })),
            reply = &mut navigated => {
                let reply = reply.unwrap_or(Err(Error::Closed))?;
                Ok(Err(self.take_refusal().unwrap_or_else(|| text(&reply, "/errorText").into())))
            }
        }
    }

    pub fn load(&self) -> Load {
        let state = lock(&self.handler.state);
        let load = |read_only: &ReadOnly| Load { is_waiting: !read_only.open.is_empty(), ..read_only.load.clone() };
        state.read_only.as_ref().map(load).unwrap_or_default()
    }

    /// Replaces the window, which ends a script that hangs. The cookies and the local storage stay.
    pub async fn replace_window(&self) -> Result<()> {
        let windows = std::mem::take(&mut lock(&self.handler.state).windows);
        self.open_window().await?;
        for window in windows {
            self.handler.connection.post("", "Target.closeTarget", json!({ "targetId": window.target }));
        }
        self.make_read_only().await
    }

    pub async fn clear_cookies(&self) -> Result<()> {
        let context = json!({ "browserContextId": self.handler.context });
        self.handler.connection.call("", "Storage.clearCookies", context).await.map(drop)
    }
}

impl Response<'_> {
    pub fn status(&self) -> u16 {
        self.paused["responseStatusCode"].as_u64().and_then(|code| code.try_into().ok()).unwrap_or_default()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        header(&self.paused, name)
    }

    /// Lets the page show it, and returns once the document is there. False if the browser does not show it.
    pub async fn show(mut self) -> Result<bool> {
        let navigated = self.navigated.take().ok_or(Error::Gone)?;
        let request = json!({ "requestId": self.paused["requestId"] });
        self.page.handler.connection.post(&self.session, "Fetch.continueRequest", request);
        Ok(navigated.await.unwrap_or(Err(Error::Closed))?.get("errorText").is_none())
    }

    /// The start of its body, and whether that is all of it.
    pub async fn body(self, max_bytes: usize, deadline: Instant) -> Result<(Vec<u8>, bool)> {
        let (connection, session) = (&self.page.handler.connection, &self.session);
        let request = json!({ "requestId": self.paused["requestId"] });
        let stream = connection.call(session, "Fetch.takeResponseBodyAsStream", request).await?["stream"].take();
        let (mut bytes, mut is_whole) = (Vec::new(), false);
        while !is_whole && bytes.len() <= max_bytes {
            let read = connection.call(session, "IO.read", json!({ "handle": stream, "size": CHUNK }));
            let Ok(Ok(chunk)) = timeout_at(deadline, read).await else { break };
            match chunk["base64Encoded"] == true {
                true => bytes.extend(STANDARD.decode(text(&chunk, "/data")).unwrap_or_default()),
                false => bytes.extend(text(&chunk, "/data").bytes()),
            }
            is_whole = chunk["eof"] == true;
        }
        connection.post(session, "IO.close", json!({ "handle": stream }));
        is_whole &= bytes.len() <= max_bytes;
        bytes.truncate(max_bytes);
        Ok((bytes, is_whole))
    }
}

impl Drop for Response<'_> {
    fn drop(&mut self) {
        if self.navigated.is_some() {
            self.page.handler.connection.post(&self.session, "Fetch.failRequest", abort(&self.paused["requestId"]));
        }
    }
}

/// Unlike any other failure, this leaves the document in view as it is.
fn abort(request: &Value) -> Value {
    json!({ "requestId": request, "errorReason": "Aborted" })
}

fn header<'a>(paused: &'a Value, name: &str) -> Option<&'a str> {
    let mut headers = paused["responseHeaders"].as_array()?.iter();
    headers.find(|header| text(header, "/name").eq_ignore_ascii_case(name)).map(|header| text(header, "/value"))
}
