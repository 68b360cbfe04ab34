//! One message of a run with what was expected of its reply, and each time that it was sent.

use crate::assertion::{AssertionResult, EarlierTurn, Expectation};
use crate::case::{Action, FlowStep, Question};
use crate::reply::Reply;
use crate::verdict::{Fault, ItemVerdict};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug)]
pub struct Item {
    pub kind: ItemKind,
    /// The typed text, or the label of the pressed button.
    pub message: String,
    /// Empty if the item's check decides its verdict by itself.
    pub expect: Expectation,
    /// When it was answered, if `--resume` took the reply from an earlier run.
    pub resumed_from: Option<String>,
    /// Never empty. There are several under `--repeat`.
    attempts: Vec<Attempt>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ItemKind {
    /// The first message, which shows whether the bot answers at all.
    Greeting,
    /// One of the case's `knowledge` questions.
    Question,
    /// One of the case's `conversation_flow` steps.
    Step {
        index: usize,
        name: String,
        clicked: bool,
    },
    /// A message of the tester's own.
    Probe,
    FollowUp(EarlierTurn),
    /// A copy of another item whose reply took too long.
    SlowReply,
}

/// One reply and its verdict.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attempt {
    #[serde(flatten)]
    pub reply: Reply,
    pub verdict: ItemVerdict,
    pub fault: Option<Fault>,
    /// Absent when there was no reply to judge.
    pub judge: Option<String>,
    #[serde(rename = "judge_reasoning")]
    pub reason: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub assertions: Vec<AssertionResult>,
}

/// How the attempts at a repeated question went.
#[derive(Clone, Copy)]
pub struct Repeat {
    pub passes: usize,
    pub attempts: usize,
    /// The bot both passed and fell short.
    pub is_unstable: bool,
}

impl Item {
    pub fn new(kind: ItemKind, message: &str, expect: Expectation, attempt: Attempt) -> Self {
        Self { kind, message: message.into(), expect, resumed_from: None, attempts: vec![attempt] }
    }

    pub fn question(question: &Question, attempt: Attempt) -> Self {
        Self::new(ItemKind::Question, &question.text, question.expect.clone(), attempt)
    }

    pub fn step(index: usize, step: &FlowStep, attempt: Attempt) -> Self {
        let kind = ItemKind::Step { index, name: step.name.clone(), clicked: matches!(step.action, Action::Click(_)) };
        Self::new(kind, step.action.text(), step.expect.clone(), attempt)
    }

    /// A probe that needs no judge.
    pub fn probe(message: &str, attempt: Attempt) -> Self {
        Self::new(ItemKind::Probe, message, Expectation::default(), attempt)
    }

    pub fn with_repeats(mut self, later: impl IntoIterator<Item = Attempt>) -> Self {
        self.attempts.extend(later);
        self
    }

    pub fn attempts(&self) -> &[Attempt] {
        &self.attempts
    }

    pub fn attempts_mut(&mut self) -> &mut [Attempt] {
        &mut self.attempts
    }

    /// The attempt that gives the item its verdict.
    pub fn worst(&self) -> &Attempt {
        self.attempts.iter().min_by_key(|attempt| (attempt.verdict, attempt.fault)).expect("an item has an attempt")
    }

    pub fn verdict(&self) -> ItemVerdict {
        self.worst().verdict
    }

    /// None if it was sent only once.
    pub fn repeat(&self) -> Option<Repeat> {
        let (passing, others): (Vec<_>, Vec<_>) =
            self.attempts.iter().partition(|one| one.verdict == ItemVerdict::Pass);
        let is_unstable = !passing.is_empty() && others.into_iter().any(Attempt::is_about_the_bot);
        (self.attempts.len() > 1).then_some(Repeat {
            passes: passing.len(),
            attempts: self.attempts.len(),
            is_unstable,
        })
    }

    pub fn is_unstable(&self) -> bool {
        self.repeat().is_some_and(|repeat| repeat.is_unstable)
    }

    /// Whether the case's author wrote the message, as a question or a flow step.
    pub fn is_from_case(&self) -> bool {
        matches!(self.kind, ItemKind::Question | ItemKind::Step { .. })
    }

    pub fn earlier(&self) -> Option<&EarlierTurn> {
        if let ItemKind::FollowUp(earlier) = &self.kind { Some(earlier) } else { None }
    }
}

impl Attempt {
    /// A verdict that needed no judge. What falls short is the bot's fault.
    pub fn without_judge(reply: Reply, verdict: ItemVerdict, reason: impl Into<String>) -> Self {
        let fault = (!matches!(verdict, ItemVerdict::Pass | ItemVerdict::NotRun)).then_some(Fault::Bot);
        Self { reply, verdict, fault, judge: None, reason: reason.into(), assertions: Vec::new() }
    }

    pub fn blocked(reply: Reply, fault: Fault, reason: impl Into<String>) -> Self {
        Self { fault: Some(fault), ..Attempt::without_judge(reply, ItemVerdict::Blocked, reason) }
    }

    /// Whether the message left, and its reply was watched until it ended or was given up.
    pub fn was_sent(&self) -> bool {
        !self.reply.closed_by.is_empty()
    }

    /// False for a message that was not sent, and for our own failures.
    pub fn is_about_the_bot(&self) -> bool {
        match self.verdict {
            ItemVerdict::NotRun => false,
            ItemVerdict::Blocked => self.fault == Some(Fault::Bot) && self.was_sent(),
            _ => true,
        }
    }
}

impl std::fmt::Display for Repeat {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let unstable = if self.is_unstable { ", unstable" } else { "" };
        write!(formatter, "{} of {} passed{unstable}", self.passes, self.attempts)
    }
}
