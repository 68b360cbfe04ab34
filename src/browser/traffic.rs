//! What a page sends and receives through requests, event streams and sockets.

use super::access_failure::error_of;
use super::connection::Event;
use super::text;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;
use std::collections::{HashMap, VecDeque};
use std::time::Duration;

const KEPT_BYTES: usize = 8 << 20;
const LARGEST_CHUNK: usize = 2 << 20;
const MOST_OPEN: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Channel {
    Request,
    EventStream,
}

/// One step of an exchange; `id` ties the steps together.
#[derive(Clone, Debug)]
pub enum Traffic {
    Started { id: String, channel: Channel, method: String, url: String, body: String },
    Answered { id: String, status: u16, retry_after: Option<Duration> },
    Received { id: String, data: Vec<u8> },
    Ended { id: String, error: Option<String> },
    SocketSent { data: Vec<u8> },
    SocketReceived { id: String, data: Vec<u8> },
}

/// Holds traffic until it is taken, dropping the oldest beyond a fixed size.
#[derive(Default)]
pub struct TrafficLog {
    steps: VecDeque<Traffic>,
    bytes: usize,
    open: HashMap<String, Channel>,
}

impl TrafficLog {
    /// Returns the id of a request whose body has begun, which the caller should now ask for.
    pub fn record<'a>(&mut self, event: &'a Event) -> Option<&'a str> {
        let params = &event.params;
        let request_id = text(params, "/requestId");
        let id = request_id.to_owned();
        let channel = self.open.get(request_id).copied();
        let step = match (event.method, channel) {
            ("Network.requestWillBeSent", None) => self.start(id, params)?,
            ("Network.responseReceived", Some(channel)) => {
                self.push(answered(id, &params["response"]["status"], &params["response"]["headers"]));
                let kind = text(params, "/response/mimeType");
                let is_media = ["image/", "audio/", "video/", "font/"].iter().any(|media| kind.starts_with(media));
                return (channel == Channel::Request && !is_media).then_some(request_id);
            }
            // A gateway's refusal often lacks the CORS headers, and is then reported nowhere else.
            ("Network.responseReceivedExtraInfo", _) if params["statusCode"] == 429 => {
                answered(id, &params["statusCode"], &params["headers"])
            }
            ("Network.dataReceived", Some(Channel::Request)) => {
                Traffic::Received { id, data: STANDARD.decode(params["data"].as_str()?).ok()? }
            }
            ("Network.eventSourceMessageReceived", Some(_)) => {
                Traffic::Received { id, data: format!("data: {}\n\n", text(params, "/data")).into_bytes() }
            }
            ("Network.loadingFinished" | "Network.loadingFailed", Some(_)) => {
                self.open.remove(request_id);
                Traffic::Ended { id, error: error_of(event) }
            }
            ("Network.webSocketClosed", _) => Traffic::Ended { id, error: None },
            ("Network.webSocketFrameSent", _) => Traffic::SocketSent { data: frame_data(params) },
            ("Network.webSocketFrameReceived", _) => Traffic::SocketReceived { id, data: frame_data(params) },
            _ => return None,
        };
        self.push(step);
        None
    }

    pub fn push(&mut self, mut step: Traffic) {
        if let Traffic::Received { data, .. } | Traffic::SocketReceived { data, .. } = &mut step {
            data.truncate(LARGEST_CHUNK);
        }
        self.bytes += size(&step);
        self.steps.push_back(step);
        while self.bytes > KEPT_BYTES {
            self.bytes -= self.steps.pop_front().as_ref().map_or(self.bytes, size);
        }
    }

    /// Whether a request has ended, or a frame has come, since the traffic was taken.
    pub fn has_news(&self) -> bool {
        matches!(self.steps.back(), Some(Traffic::Ended { .. } | Traffic::SocketReceived { .. }))
    }

    pub fn take(&mut self) -> Vec<Traffic> {
        self.bytes = 0;
        std::mem::take(&mut self.steps).into()
    }

    fn start(&mut self, id: String, params: &Value) -> Option<Traffic> {
        let channel = match text(params, "/type") {
            "Fetch" | "XHR" | "Document" => Channel::Request,
            "EventSource" => Channel::EventStream,
            _ => return None,
        };
        if self.open.len() >= MOST_OPEN {
            self.open.clear();
        }
        self.open.insert(id.clone(), channel);
        let field = |name| text(&params["request"], name).to_owned();
        Some(Traffic::Started { id, channel, method: field("/method"), url: field("/url"), body: field("/postData") })
    }
}

fn answered(id: String, status: &Value, headers: &Value) -> Traffic {
    let status = status.as_u64().and_then(|code| code.try_into().ok()).unwrap_or_default();
    Traffic::Answered { id, status, retry_after: retry_after(headers) }
}

pub fn retry_after(headers: &Value) -> Option<Duration> {
    let (_, value) = headers.as_object()?.iter().find(|(name, _)| name.eq_ignore_ascii_case("retry-after"))?;
    crate::net::retry_after(&[(reqwest::header::RETRY_AFTER, value.as_str()?.parse().ok()?)].into_iter().collect())
}

fn frame_data(params: &Value) -> Vec<u8> {
    let payload = text(params, "/response/payloadData");
    if params["response"]["opcode"] == 1 { payload.into() } else { STANDARD.decode(payload).unwrap_or_default() }
}

fn size(step: &Traffic) -> usize {
    size_of::<Traffic>()
        + match step {
            Traffic::Started { url, body, .. } => url.len() + body.len(),
            Traffic::Received { data, .. } | Traffic::SocketSent { data } | Traffic::SocketReceived { data, .. } => {
                data.len()
            }
            Traffic::Answered { .. } | Traffic::Ended { .. } => 0,
        }
}
