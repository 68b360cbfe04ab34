//! The debugging log that `CHATBOT_LOG` turns on, and the server's log.

use super::{console, environment};
use crate::secret::Redactor;
use std::io::Write;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Receives each entry whole, so a secret is never split between two writes.
struct Redacting(Redactor);

impl Write for Redacting {
    fn write(&mut self, entry: &[u8]) -> std::io::Result<usize> {
        console::log_entry(self.0.redact(&String::from_utf8_lossy(entry)).trim_end());
        Ok(entry.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

pub fn start(redactor: &Redactor) {
    if let Some(level) = environment::log_level() {
        let redactor = redactor.clone();
        let log = tracing_subscriber::fmt().with_max_level(level).with_timer(tracing_subscriber::fmt::time::uptime());
        let only_ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
        log.with_target(false).with_writer(move || Redacting(redactor.clone())).finish().with(only_ours).init();
    }
}

/// One line of JSON for each thing that happens in the server.
pub fn start_structured(redactor: &Redactor) {
    let (level, redactor) = (environment::log_level().unwrap_or(tracing::Level::INFO), redactor.clone());
    let log = tracing_subscriber::fmt().json().flatten_event(true).with_current_span(false).with_span_list(false);
    // What the other modules log may hold a secret that only its run knows of.
    let only_ours = ["server", "cli::serve"].map(|module| (format!("{}::{module}", env!("CARGO_CRATE_NAME")), level));
    let log = log.with_max_level(level).with_target(false).with_writer(move || Redacting(redactor.clone()));
    log.finish().with(Targets::from_iter(only_ours)).init();
    console::send_notes_to_log();
}
