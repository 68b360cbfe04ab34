//! What all conversations of a run share.

use super::{Plan, ScreenshotStore, Sources};
use crate::case::Case;
use crate::llm::Model;
use crate::secret::Redactor;
use std::time::Duration;

pub struct Context<'a> {
    pub case: &'a Case,
    pub plan: Plan<'a>,
    pub sources: Option<&'a Sources>,
    /// The site can tell that all conversations are one person's, by a sign-in for instance.
    pub is_known_visitor: bool,
    pub screenshots: &'a ScreenshotStore,
    /// An LLM that may write messages, if the run has one.
    pub model: Option<&'a Model>,
    /// What goes to the model passes through it.
    pub redactor: &'a Redactor,
    pub progress: &'a dyn Fn(Progress),
}

#[derive(Clone, Debug)]
pub enum Progress {
    /// `done` counts the pages that have been read before this one.
    Reading {
        url: String,
        done: usize,
    },
    Opening,
    Judging,
    /// The site has answered with HTTP 429.
    Waiting(Duration),
    /// `waiting` counts the questions that no conversation has taken yet.
    Sending {
        stage: &'static str,
        message: String,
        waiting: usize,
    },
    Replied {
        stage: &'static str,
        message: String,
        duration_ms: u64,
        trouble: Option<String>,
    },
}
