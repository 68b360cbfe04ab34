//! The network as a second witness: which request carried our message, and which words came back.

use super::payload::{Field, Payload};
use crate::browser::{Channel, Traffic};
use crate::widget::words::{key, masked};
use percent_encoding::percent_decode_str;
use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

const KEPT_BYTES: usize = 1 << 20;
const MOST_EXCHANGES: usize = 256;
const MOST_ROUTES: usize = 4096;
const MOST_FAILURES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// It holds our message.
    Carrier,
    /// It began after we sent, on a route that the page does not use by itself.
    Side,
    /// A socket, a stream or a poll that goes on whatever we do.
    Standing,
}

#[derive(Debug)]
pub struct Exchange {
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
    retry_after: Option<Duration>,
    bytes: Vec<u8>,
    is_stale: bool,
}

#[derive(Debug, Default)]
pub struct Wire {
    exchanges: BTreeMap<String, Exchange>,
    ambient: HashSet<String>,
    carrier_routes: HashSet<String>,
    /// The key of the message in flight.
    message: Option<String>,
    /// The message was seen to leave.
    pub has_left: bool,
    left_by_socket: bool,
    /// The sentences that came in answer to the message before.
    earlier: Vec<Field>,
}

impl Exchange {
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
            retry_after: None,
            bytes,
            is_stale,
        }
    }

    /// Whether its end means that the reply it brought is complete. The end of one poll among many does not.
    pub fn has_concluded(&self) -> bool {
        let is_own = self.role == Role::Carrier
            || (self.role == Role::Side && (self.is_post || self.is_stream || self.chunks > 2));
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

impl Wire {
    /// Starts a turn. Whatever is still open from before is no sign of this one.
    pub fn begin(&mut self, message: &str) {
        let fields = self.exchanges.values_mut().flat_map(|exchange| std::mem::take(&mut exchange.payload.fields));
        self.earlier = fields.filter(|field| field.is_prose && self.has_left).collect();
        self.exchanges.retain(|_, exchange| exchange.is_open);
        for exchange in self.exchanges.values_mut() {
            if exchange.role == Role::Side && !exchange.is_post && !exchange.is_stream {
                self.ambient.insert(exchange.route.clone());
            }
            *exchange = Exchange::new(Role::Standing, exchange.route.clone(), String::new());
        }
        (self.message, self.has_left, self.left_by_socket) = (Some(key(message)), false, false);
    }

    pub fn take_in(&mut self, traffic: Vec<Traffic>) {
        for step in traffic {
            match step {
                Traffic::Started { id, channel, method, url, body } => self.start(id, channel, &method, &url, &body),
                Traffic::SocketSent { data } if self.holds_message(&data) => {
                    (self.has_left, self.left_by_socket) = (true, true)
                }
                Traffic::SocketReceived { id, data } => {
                    let socket = self
                        .exchanges
                        .entry(id)
                        .or_insert_with(|| Exchange::new(Role::Standing, "socket".into(), String::new()));
                    socket.add(&[&data[..], b"\n"].concat());
                }
                Traffic::Received { id, data } => self.change(&id, |exchange| exchange.add(&data)),
                Traffic::Answered { id, status: status @ 400.., retry_after } => self.change(&id, |exchange| {
                    (exchange.failure, exchange.retry_after) = (Some(format!("HTTP {status}")), retry_after);
                }),
                // A page that reads no body gets no end event, and these answers have none.
                Traffic::Answered { id, status: 202 | 204, .. } => {
                    self.change(&id, |exchange| exchange.is_open = false)
                }
                Traffic::Answered { id, .. } => self.change(&id, |exchange| exchange.is_answered = true),
                Traffic::SocketSent { .. } => {}
                Traffic::Ended { id, error } => self.change(&id, |exchange| {
                    exchange.is_open = false;
                    exchange.is_broken = error.is_some() || exchange.route == "socket";
                    exchange.failure = exchange.failure.take().or(error);
                }),
            }
        }
        for exchange in self.exchanges.values_mut().filter(|exchange| exchange.is_stale) {
            (exchange.payload, exchange.is_stale) = (Payload::parse(&exchange.bytes), false);
        }
    }

    fn change(&mut self, id: &str, change: impl FnOnce(&mut Exchange)) {
        if let Some(exchange) = self.exchanges.get_mut(id) {
            change(exchange);
        }
    }

    fn start(&mut self, id: String, channel: Channel, method: &str, address: &str, body: &str) {
        let Ok(url) = url::Url::parse(address) else { return };
        let is_id = |part: &str| part.len() > 15 && part.contains(char::is_numeric);
        let path: Vec<_> =
            url.path().split('/').map(|part| if is_id(part) { String::new() } else { masked(part) }).collect();
        let route = format!("{method} {}{}", url.host_str().unwrap_or_default(), path.join("/"));
        let sent = [body, url.query().unwrap_or_default()];
        let is_known_carrier =
            self.message.is_some() && !self.has_left && method != "GET" && self.carrier_routes.contains(&route);
        let is_poll = self.exchanges().filter(|earlier| earlier.route == route && !earlier.is_open).count() > 1;
        let role = if is_known_carrier || sent.iter().any(|part| self.holds_message(part.as_bytes())) {
            self.has_left = true;
            self.carrier_routes.insert(route.clone());
            Role::Carrier
        } else if self.message.is_none() || self.ambient.contains(&route) || is_poll {
            if self.ambient.len() < MOST_ROUTES {
                self.ambient.insert(route.clone());
            }
            Role::Standing
        } else {
            Role::Side
        };
        if self.exchanges.len() >= MOST_EXCHANGES {
            self.exchanges
                .retain(|_, exchange| exchange.role == Role::Carrier || (exchange.is_open && exchange.chunks > 0));
        }
        let exchange = Exchange::new(role, route, format!("{method} {}", url.path()));
        self.exchanges
            .insert(id, Exchange { is_stream: channel == Channel::EventStream, is_post: method != "GET", ..exchange });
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

    pub fn exchanges(&self) -> impl Iterator<Item = &Exchange> {
        self.exchanges.values()
    }

    pub fn fields(&self) -> impl Iterator<Item = (&Exchange, &Field)> {
        self.exchanges().flat_map(|exchange| exchange.payload.fields.iter().map(move |field| (exchange, field)))
    }

    /// Where a text on the page came from, by its key. A short text must be all of a field, or its end.
    pub fn source_of(&self, shown: &str) -> Option<(&Exchange, &Field)> {
        let is_telling = shown.len() >= 8;
        let holding = self
            .fields()
            .filter(|(_, field)| if is_telling { field.holds(shown) } else { !shown.is_empty() && field.key == shown });
        holding.min_by_key(|(exchange, field)| {
            (exchange.role != Role::Carrier, !field.key.contains(shown), field.key.len())
        })
    }

    /// Whether anything was sent or received on account of the message.
    pub fn is_involved(&self) -> bool {
        self.has_left || self.exchanges().any(|exchange| exchange.role != Role::Standing)
    }

    /// Whether every request that carried the message has failed.
    pub fn has_failed(&self) -> bool {
        let mut carriers = self.exchanges().filter(|exchange| exchange.role == Role::Carrier).peekable();
        !self.left_by_socket && carriers.peek().is_some() && carriers.all(|exchange| exchange.failure.is_some())
    }

    /// The failed requests that the reply may depend on, and that no second try has made good.
    fn failed(&self) -> impl Iterator<Item = &Exchange> {
        fn host(route: &str) -> Option<&str> {
            route.split([' ', '/']).nth(1)
        }
        let is_own = move |exchange: &&Exchange| match exchange.role {
            Role::Carrier => true,
            // Our message may be in a form that we cannot recognise.
            Role::Side if self.carrier_routes.is_empty() => exchange.is_post && !self.left_by_socket,
            Role::Side => self.carrier_routes.iter().any(|route| host(route) == host(&exchange.route)),
            Role::Standing => false,
        };
        let is_made_good = |failed: &Exchange| {
            self.exchanges()
                .any(|other| other.route == failed.route && other.role == failed.role && other.failure.is_none())
        };
        self.exchanges().filter(is_own).filter(move |exchange| exchange.failure.is_some() && !is_made_good(exchange))
    }

    /// Whether anything has failed that may have been meant to bring the reply.
    pub fn has_trouble(&self) -> bool {
        self.failed().next().is_some()
            || self.exchanges().any(|exchange| exchange.route == "socket" && exchange.is_broken)
    }

    /// Whether the message itself got through, so that what failed came after it.
    pub fn was_accepted(&self) -> bool {
        self.left_by_socket || (self.has_left && self.failed().all(|exchange| exchange.role != Role::Carrier))
    }

    pub fn reports_error(&self) -> bool {
        self.exchanges()
            .any(|exchange| exchange.payload.reports_error && (exchange.role == Role::Carrier || self.left_by_socket))
    }

    pub fn failures(&self) -> Vec<String> {
        let own = self.exchanges().filter(|exchange| {
            exchange.role == Role::Carrier || (exchange.role == Role::Side && (exchange.is_post || exchange.is_stream))
        });
        own.filter_map(Exchange::describe_failure).take(MOST_FAILURES).collect()
    }

    /// The failure that best explains a missing reply, with the wait that its server asked for.
    pub fn cause_of_failure(&self) -> Option<(String, Option<Duration>)> {
        let failed = self.failed().min_by_key(|exchange| exchange.role != Role::Carrier)?;
        Some((failed.describe_failure()?, failed.retry_after))
    }

    /// Whether a text came in answer to the message before, and not to this one.
    pub fn is_of_earlier_turn(&self, shown: &str) -> bool {
        self.has_left
            && shown.len() >= 12
            && self.earlier.iter().any(|field| field.key.contains(shown))
            && self.source_of(shown).is_none()
    }

    /// Whether the bot sent sentences other than our own message back.
    pub fn has_prose(&self) -> bool {
        let message = self.message.as_deref().unwrap_or_default();
        let is_reply = |(exchange, field): (&Exchange, &Field)| {
            let is_own = exchange.role != Role::Standing || exchange.route == "socket";
            is_own && exchange.failure.is_none() && field.is_prose && field.key.replace(message, "").len() >= 16
        };
        self.fields().any(is_reply)
    }
}
