//! How a job tells what it is doing.

use crate::checks::Progress;
use crate::result::RunResult;
use crate::secret::Redactor;

/// Hears what a job is doing. Only results reach it redacted.
pub trait Observer {
    fn started(&self, name: &str);
    fn progress(&self, progress: Progress);
    fn finished(&self, result: &RunResult);
    /// Something has been delivered, at this place.
    fn delivered(&self, what: &str, place: &str);
    fn note(&self, text: &str);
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

    fn delivered(&self, what: &str, place: &str) {
        self.0.delivered(what, &self.1.redact(place));
    }

    fn note(&self, text: &str) {
        self.0.note(&self.1.redact(text));
    }
}
