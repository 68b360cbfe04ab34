//! How a job tells what it is doing.

use crate::checks::Progress;
use crate::result::RunResult;
use crate::secret::Redactor;

/// Where a result can be delivered.
#[derive(Clone, Copy, PartialEq)]
pub enum Destination {
    Comment,
    History,
}

impl Destination {
    pub fn label(self) -> &'static str {
        match self {
            Self::Comment => "Comment",
            Self::History => "History",
        }
    }
}

/// Is told what a job is doing. Of what reaches it, only the results have been redacted.
pub trait Observer {
    fn started(&self, name: &str);
    fn progress(&self, progress: Progress);
    fn finished(&self, result: &RunResult);
    fn delivered(&self, destination: Destination, location: &str);
    fn note(&self, text: &str);

    fn warning(&self, text: &str) {
        self.note(&format!("warning: {text}"));
    }

    /// A result was withheld, or its report could not be posted.
    fn error(&self, text: &str) {
        self.note(&format!("error: {text}"));
    }
}

/// Passes on no secret in a name or a note.
pub struct Redacting<'a>(pub &'a dyn Observer, pub &'a Redactor);

impl Observer for Redacting<'_> {
    fn started(&self, name: &str) {
        self.0.started(&self.1.redact(name));
    }

    fn progress(&self, progress: Progress) {
        self.0.progress(progress);
    }

    fn finished(&self, result: &RunResult) {
        self.0.finished(result);
    }

    fn delivered(&self, destination: Destination, location: &str) {
        self.0.delivered(destination, &self.1.redact(location));
    }

    fn note(&self, text: &str) {
        self.0.note(&self.1.redact(text));
    }

    fn error(&self, text: &str) {
        self.0.error(&self.1.redact(text));
    }
}
