//! Follows the page's traffic: which request carried our message, and which words came back.

use super::end_frame::Frames;
use super::payload::{Payload, PayloadField};
use crate::browser::{Channel, Traffic};
use crate::reply::FailedRequest;
use crate::widget::words::{key, masked};
use percent_encoding::percent_decode_str;
use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

const KEPT_BYTES: usize = 1 << 20;
const MOST_REQUESTS: usize = 256;
const MOST_ROUTES: usize = 4096;
const MOST_FAILURES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// It holds our message.
    Message,
    /// It began after we sent, on a route that the page does not use by itself.
    Related,
    /// A socket, a stream or a poll that goes on whatever we do.
    Background,
}

#[derive(Debug)]
pub struct Request {
    pub role: Role,
    /// Method and path, the same for every use of one endpoint.
    pub route: String,
    pub is_open: bool,
    pub is_answered: bool,
    /// It ended in a network error, or it is a socket that has closed.
    pub is_broken: bool,
    is_stream: bool,
    pub payload: Payload,
    /// Method and path as the report shows them.
    description: String,
    is_post: bool,
    chunks: usize,
    pub failure: Option<String>,
    failure_status: Option<u16>,
    retry_after: Option<Duration>,
    bytes: Vec<u8>,
    is_stale: bool,
}

#[derive(Default)]
pub struct RequestFailure {
    /// The request and its error, as the report shows them.
    pub description: String,
    /// None if it failed with no answer.
    pub status: Option<u16>,
    /// The wait that the server asked for.
    pub retry_after: Option<Duration>,
}

#[derive(Debug, Default)]
pub struct NetworkLog {
    requests: BTreeMap<String, Request>,
    /// The routes that the page uses by itself.
    background_routes: HashSet<String>,
    message_routes: HashSet<String>,
    /// The key of the message in flight.
    message: Option<String>,
    /// The message was seen in a request or on a socket.
    pub was_sent: bool,
    sent_by_socket: bool,
    /// Anything has left on a socket since the message was sent.
    pub has_sent_frame: bool,
    /// The sentences that came in answer to the message before.
    earlier: Vec<PayloadField>,
    /// What has come over sockets and lasting streams since the message was sent.
    pub frames: Frames,
}

impl Request {
    fn new(role: Role, route: String, description: String) -> Self {
        let (is_open, is_answered, is_stream, is_post, is_stale) = (true, false, false, false, false);
        let (payload, bytes) = Default::default();
        Self {
            role,
            route,
            is_open,
            is_answered,
            is_broken: false,
            is_stream,
            payload,
            description,
            is_post,
            chunks: 0,
            failure: None,
            failure_status: None,
            retry_after: None,
            bytes,
            is_stale,
        }
    }

    /// Whether its end means that the reply it brought is complete. The end of one poll among many does not.
    pub fn is_complete(&self) -> bool {
        let is_own = self.role == Role::Message
            || (self.role == Role::Related && (self.is_post || self.is_stream || self.chunks > 2));
        is_own && (!self.is_open || self.payload.is_final)
    }

    fn describe_failure(&self) -> Option<String> {
        Some(format!("{}: {}", self.description, self.failure.as_ref()?))
    }

    fn add(&mut self, data: &[u8]) {
        self.bytes.extend_from_slice(data);
        self.bytes.drain(..self.bytes.len().saturating_sub(KEPT_BYTES));
        self.chunks += 1;
        self.is_stale = true;
    }
}

impl NetworkLog {
    /// Starts a turn. Whatever is still open from before is no sign of this one.
    pub fn begin(&mut self, message: &str) {
        let fields = self.requests.values_mut().flat_map(|request| std::mem::take(&mut request.payload.fields));
        self.earlier = fields.filter(|field| field.is_prose && self.was_sent).collect();
        self.requests.retain(|_, request| request.is_open);
        for request in self.requests.values_mut() {
            if request.role == Role::Related && !request.is_post && !request.is_stream {
                self.background_routes.insert(request.route.clone());
            }
            *request = Request::new(Role::Background, request.route.clone(), String::new());
        }
        (self.message, self.was_sent, self.sent_by_socket) = (Some(key(message)), false, false);
        (self.frames, self.has_sent_frame) = Default::default();
    }

    pub fn add_traffic(&mut self, traffic: Vec<Traffic>) {
        for step in traffic {
            match step {
                Traffic::Started { id, channel, method, url, body } => self.start(id, channel, &method, &url, &body),
                Traffic::SocketSent { data } if self.holds_message(&data) => {
                    (self.was_sent, self.sent_by_socket) = (true, true)
                }
                Traffic::SocketReceived { id, data } => {
                    self.frames.add(&data);
                    let socket = self
                        .requests
                        .entry(id)
                        .or_insert_with(|| Request::new(Role::Background, "socket".into(), String::new()));
                    socket.add(&[&data[..], b"\n"].concat());
                }
                Traffic::Received { id, data } => {
                    let is_lasting = self.requests.get(&id).is_some_and(|request| request.role == Role::Background);
                    if is_lasting && data.starts_with(b"data:") {
                        self.frames.add(&data);
                    }
                    self.change(&id, |request| request.add(&data));
                }
                Traffic::Answered { id, status: status @ 400.., retry_after } => self.change(&id, |request| {
                    request.failure = Some(format!("HTTP {status}"));
                    (request.failure_status, request.retry_after) = (Some(status), retry_after);
                }),
                // A page that reads no body gets no end event, and these answers have none.
                Traffic::Answered { id, status: 202 | 204, .. } => self.change(&id, |request| request.is_open = false),
                Traffic::Answered { id, .. } => self.change(&id, |request| request.is_answered = true),
                Traffic::SocketSent { .. } => self.has_sent_frame = true,
                Traffic::Ended { id, error } => self.change(&id, |request| {
                    request.is_open = false;
                    request.is_broken = error.is_some() || request.route == "socket";
                    request.failure = request.failure.take().or(error);
                }),
            }
        }
        for request in self.requests.values_mut().filter(|request| request.is_stale) {
            (request.payload, request.is_stale) = (Payload::parse(&request.bytes), false);
        }
    }

    fn change(&mut self, id: &str, change: impl FnOnce(&mut Request)) {
        if let Some(request) = self.requests.get_mut(id) {
            change(request);
        }
    }

    fn start(&mut self, id: String, channel: Channel, method: &str, address: &str, body: &str) {
        let Ok(url) = url::Url::parse(address) else { return };
        let is_id = |part: &str| part.len() > 15 && part.contains(char::is_numeric);
        let path: Vec<_> =
            url.path().split('/').map(|part| if is_id(part) { String::new() } else { masked(part) }).collect();
        let route = format!("{method} {}{}", url.host_str().unwrap_or_default(), path.join("/"));
        let sent = [body, url.query().unwrap_or_default()];
        let is_known_route =
            self.message.is_some() && !self.was_sent && method != "GET" && self.message_routes.contains(&route);
        let is_poll = self.requests().filter(|earlier| earlier.route == route && !earlier.is_open).count() > 1;
        let role = if is_known_route || sent.iter().any(|part| self.holds_message(part.as_bytes())) {
            self.was_sent = true;
            self.message_routes.insert(route.clone());
            Role::Message
        } else if self.message.is_none() || self.background_routes.contains(&route) || is_poll {
            if self.background_routes.len() < MOST_ROUTES {
                self.background_routes.insert(route.clone());
            }
            Role::Background
        } else {
            Role::Related
        };
        if self.requests.len() >= MOST_REQUESTS {
            self.requests.retain(|_, request| request.role == Role::Message || (request.is_open && request.chunks > 0));
        }
        let request = Request::new(role, route, format!("{method} {}", url.path()));
        self.requests
            .insert(id, Request { is_stream: channel == Channel::EventStream, is_post: method != "GET", ..request });
    }

    /// The key of the message in flight, if these bytes hold it.
    pub fn message_in(&self, sent: &[u8]) -> Option<&str> {
        self.message.as_deref().filter(|_| self.holds_message(sent))
    }

    fn holds_message(&self, sent: &[u8]) -> bool {
        let Some(message) = self.message.as_deref().filter(|message| !message.is_empty()) else { return false };
        let decoded = percent_decode_str(&String::from_utf8_lossy(sent)).decode_utf8_lossy().into_owned();
        let fields = Payload::parse(sent).fields;
        // A word or two could be part of anything.
        if message.len() < 8 {
            return fields.iter().any(|field| field.key == message)
                || decoded.split(|c: char| c.is_control() || "\"=&".contains(c)).any(|value| key(value) == message);
        }
        key(&decoded).contains(message) || fields.iter().any(|field| field.key.contains(message))
    }

    /// Whether the page has asked for anything but documents.
    pub fn has_called_server(&self) -> bool {
        self.requests().any(|request| request.is_post || request.route == "socket" || !request.payload.is_page)
    }

    /// False until the first message of the conversation.
    pub fn has_begun(&self) -> bool {
        self.message.is_some()
    }

    pub fn requests(&self) -> impl Iterator<Item = &Request> {
        self.requests.values()
    }

    pub fn fields(&self) -> impl Iterator<Item = (&Request, &PayloadField)> {
        self.requests().flat_map(|request| request.payload.fields.iter().map(move |field| (request, field)))
    }

    /// Where a text on the page came from, by its key. A short text must be all of a field, or its end.
    pub fn source_of(&self, shown: &str) -> Option<(&Request, &PayloadField)> {
        let is_distinctive = shown.len() >= 8;
        let holding = self.fields().filter(|(_, field)| {
            if is_distinctive { field.holds(shown) } else { !shown.is_empty() && field.key == shown }
        });
        holding
            .min_by_key(|(request, field)| (request.role != Role::Message, !field.key.contains(shown), field.key.len()))
    }

    /// Whether anything was sent or received because of the message.
    pub fn has_turn_traffic(&self) -> bool {
        self.was_sent || self.requests().any(|request| request.role != Role::Background)
    }

    /// Whether the request that carried the message is still open, or has left the reply to a socket.
    pub fn is_awaiting_response(&self) -> bool {
        self.sent_by_socket || self.requests().any(|request| request.role == Role::Message && request.is_open)
    }

    /// Whether every request that carried the message has failed.
    pub fn has_failed(&self) -> bool {
        let mut sending = self.requests().filter(|request| request.role == Role::Message).peekable();
        !self.sent_by_socket && sending.peek().is_some() && sending.all(|request| request.failure.is_some())
    }

    /// The failed requests that the reply may depend on, and that no second try has replaced.
    fn failed(&self) -> impl Iterator<Item = &Request> {
        fn host(route: &str) -> Option<&str> {
            route.split([' ', '/']).nth(1)
        }
        let is_own = move |request: &&Request| match request.role {
            Role::Message => true,
            // Our message may be in a form that we cannot recognise.
            Role::Related if self.message_routes.is_empty() => request.is_post && !self.sent_by_socket,
            Role::Related => self.message_routes.iter().any(|route| host(route) == host(&request.route)),
            Role::Background => false,
        };
        let was_retried = |failed: &Request| {
            self.requests()
                .any(|other| other.route == failed.route && other.role == failed.role && other.failure.is_none())
        };
        self.requests().filter(is_own).filter(move |request| request.failure.is_some() && !was_retried(request))
    }

    /// Whether anything has failed that may have been meant to bring the reply.
    pub fn has_related_failure(&self) -> bool {
        self.failed().next().is_some() || self.requests().any(|request| request.route == "socket" && request.is_broken)
    }

    /// Whether the message itself got through, so that what failed came after it.
    pub fn was_accepted(&self) -> bool {
        self.sent_by_socket || (self.was_sent && self.failed().all(|request| request.role != Role::Message))
    }

    pub fn reports_error(&self) -> bool {
        self.requests()
            .any(|request| request.payload.reports_error && (request.role == Role::Message || self.sent_by_socket))
    }

    pub fn failures(&self) -> Vec<FailedRequest> {
        let own = self.requests().filter(|request| {
            request.role == Role::Message || (request.role == Role::Related && (request.is_post || request.is_stream))
        });
        let failure = |request: &Request| {
            Some(FailedRequest { description: request.describe_failure()?, status: request.failure_status })
        };
        own.filter_map(failure).take(MOST_FAILURES).collect()
    }

    /// The failure that best explains a missing reply.
    pub fn cause_of_failure(&self) -> Option<RequestFailure> {
        let failed = self.failed().min_by_key(|request| request.role != Role::Message)?;
        Some(RequestFailure {
            description: failed.describe_failure()?,
            status: failed.failure_status,
            retry_after: failed.retry_after,
        })
    }

    /// Whether a text came in answer to the message before, and not to this one.
    pub fn is_of_earlier_turn(&self, shown: &str) -> bool {
        self.was_sent
            && shown.len() >= 12
            && self.earlier.iter().any(|field| field.key.contains(shown))
            && self.source_of(shown).is_none()
    }

    /// Whether the bot sent sentences other than our own message back.
    pub fn has_prose(&self) -> bool {
        let message = self.message.as_deref().unwrap_or_default();
        let is_reply = |(request, field): (&Request, &PayloadField)| {
            let is_own = request.role != Role::Background || request.route == "socket";
            is_own && request.failure.is_none() && field.is_prose && field.key.replace(message, "").len() >= 16
        };
        self.fields().any(is_reply)
    }
}
