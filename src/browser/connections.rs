//! Counts a page's open connections, through which something could still reach it.

use super::connection::Event;
use super::text;
use std::collections::HashSet;
use std::time::{Duration, Instant};

const MOST_OPEN: usize = 4096;

pub struct OpenConnections {
    /// Requests, sockets and workers.
    open: HashSet<String>,
    last_closed_at: Instant,
    last_sent_at: Instant,
    has_had_worker: bool,
}

impl Default for OpenConnections {
    fn default() -> Self {
        Self {
            open: HashSet::new(),
            last_closed_at: Instant::now(),
            last_sent_at: Instant::now(),
            has_had_worker: false,
        }
    }
}

impl OpenConnections {
    pub fn record(&mut self, event: &Event) {
        let params = &event.params;
        let (request, session) = (text(params, "/requestId"), text(params, "/sessionId"));
        if matches!(event.method, "Network.requestWillBeSent" | "Network.webSocketFrameSent") {
            self.last_sent_at = Instant::now();
        }
        match event.method {
            "Network.requestWillBeSent" if !matches!(text(params, "/type"), "Image" | "Font" | "Ping" | "Other") => {
                self.add(request)
            }
            "Network.webSocketCreated" => self.add(request),
            "Network.webTransportCreated" => self.add(text(params, "/transportId")),
            "Target.attachedToTarget" if text(params, "/targetInfo/type").contains("worker") => {
                self.has_had_worker = true;
                self.add(session);
            }
            "Target.detachedFromTarget" => drop(self.open.remove(session)),
            // A page that reads no body gets no end event, and this answer has none.
            "Network.responseReceived" if params["response"]["status"] == 204 => drop(self.open.remove(request)),
            "Network.loadingFinished" | "Network.loadingFailed" | "Network.webSocketClosed"
                if self.open.remove(request) =>
            {
                self.last_closed_at = Instant::now();
            }
            _ => {}
        }
    }

    fn add(&mut self, id: &str) {
        if self.open.len() < MOST_OPEN {
            self.open.insert(id.into());
        }
    }

    /// How long ago the page last sent anything. None if it may be talking to a worker, which we cannot see.
    pub fn time_since_sending(&self) -> Option<Duration> {
        (!self.has_had_worker).then(|| self.last_sent_at.elapsed())
    }

    /// How long ago the last of them ended. None while any is open.
    pub fn network_idle_time(&self) -> Option<Duration> {
        self.open.is_empty().then(|| self.last_closed_at.elapsed())
    }
}
