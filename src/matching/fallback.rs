//! Tells a graceful reply from a raw error.

use crate::language;
use crate::reply::Reply;
use crate::verdict::{ItemVerdict, Judgement};

/// The first piece of a stack trace or raw error in the text.
pub fn raw_error(text: &str) -> Option<&str> {
    language::any().replies.raw_error.find(text).map(|found| found.as_str().trim())
}

pub fn fail_raw_error(text: &str) -> Option<Judgement> {
    raw_error(text).map(|error| Judgement::new(ItemVerdict::Fail, format!("Shows a raw error: \"{error}\".")))
}

pub fn gracefulness(reply: &Reply) -> Judgement {
    match fail_raw_error(&reply.text) {
        Some(failure) => failure,
        None if reply.text.trim().is_empty() && reply.buttons().next().is_none() => {
            Judgement::new(ItemVerdict::Fail, "The reply is empty.")
        }
        None => Judgement::new(ItemVerdict::Pass, "Replies with no raw error."),
    }
}
