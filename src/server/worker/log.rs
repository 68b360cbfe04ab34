//! Writes what a run says to the server's log.

use crate::checks::Progress;
use crate::job::{Destination, Observer};
use crate::result::RunResult;
use std::cell::RefCell;

/// It also remembers where the run's report went, or why it went nowhere.
#[derive(Default)]
pub struct RunLog {
    pub run: String,
    pub comment_url: RefCell<String>,
    pub last_error: RefCell<String>,
}

impl Observer for RunLog {
    fn started(&self, name: &str) {
        tracing::info!(run = self.run, case = name, "case started");
    }

    fn progress(&self, _: Progress) {}

    fn finished(&self, result: &RunResult) {
        let (verdict, fault) = (result.overall_verdict.label(), result.fault.map(|fault| fault.label()));
        tracing::info!(run = self.run, case = result.chatbot_name, verdict, fault, "case finished");
    }

    fn delivered(&self, destination: Destination, location: &str) {
        tracing::info!(run = self.run, what = destination.label(), place = location, "delivered");
        // Azure DevOps gives a comment no address of its own.
        if destination == Destination::Comment && url::Url::parse(location).is_ok() {
            self.comment_url.replace(location.into());
        }
    }

    fn note(&self, text: &str) {
        tracing::warn!(run = self.run, note = text.trim(), "note");
    }

    fn error(&self, text: &str) {
        self.note(&format!("error: {text}"));
        self.last_error.replace(text.into());
    }
}
