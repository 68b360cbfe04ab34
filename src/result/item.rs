//! One message of a run with what was expected of its reply, and each time that it was sent.

use crate::assertion::{AssertionResult, EarlierTurn, Expectation};
use crate::case::{Action, FlowStep, Importance, Policy, Question};
use crate::reply::Reply;
use crate::verdict::{Fault, ItemVerdict};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug)]
pub struct Item {
    pub kind: ItemKind,
    /// The typed text, or the label of the pressed button.
    pub message: String,
    /// Empty if the item's check decides its verdict by itself.
    pub expect: Expectation,
    /// That of its question, its flow or its goal.
    pub policy: Policy,
    /// The message as the case writes it, if that has variables.
    pub template: Option<String>,
    /// The question that this one words differently.
    pub paraphrase_of: Option<String>,
    /// The fields of a form that were filled in before the button was pressed.
    pub entered: IndexMap<String, String>,
    /// Its verdict before `--rerun`, if it has passed only since.
    pub first_verdict: Option<ItemVerdict>,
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
    /// A step of one of the case's flows, or a message of a simulated user.
    Step {
        /// The name of its flow or goal. That of `conversation_flow` is empty.
        flow: String,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overruled: Option<Overruled>,
}

/// What the judge had said, before a person overruled it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Overruled {
    pub was: ItemVerdict,
    pub reason: String,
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
        let (policy, template, paraphrase_of, entered, first_verdict, resumed_from) = Default::default();
        let (message, attempts) = (message.into(), vec![attempt]);
        Self { kind, message, expect, policy, template, paraphrase_of, entered, first_verdict, resumed_from, attempts }
    }

    pub fn question(question: &Question, attempt: Attempt) -> Self {
        let Question { text, expect, policy, template, paraphrase_of, .. } = question.clone();
        Self { policy, template, paraphrase_of, ..Self::new(ItemKind::Question, &text, expect, attempt) }
    }

    pub fn step(flow: &str, policy: &Policy, index: usize, step: &FlowStep, attempt: Attempt) -> Self {
        let kind =
            ItemKind::Step { flow: flow.into(), index, name: step.name.clone(), clicked: step.action.is_press() };
        let entered = if let Action::Submit { fields, .. } = &step.action { fields.clone() } else { IndexMap::new() };
        let item = Self::new(kind, step.action.text(), step.expect.clone(), attempt);
        Self { policy: policy.clone(), template: step.template.clone(), entered, ..item }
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

    /// Whether it falls short through the bot, as the case says that it does.
    pub fn is_known_failure(&self) -> bool {
        self.policy.known_failure.is_some() && self.verdict() != ItemVerdict::Pass && self.worst().is_about_the_bot()
    }

    /// Whether it falls short through the bot, and is not known to.
    pub fn is_failure(&self) -> bool {
        self.policy.known_failure.is_none() && self.verdict() != ItemVerdict::Pass && self.worst().is_about_the_bot()
    }

    /// What it counts as in its check, by its policy.
    pub fn counted_verdict(&self) -> ItemVerdict {
        match self.verdict() {
            _ if self.is_known_failure() => ItemVerdict::Pass,
            ItemVerdict::Fail if self.policy.severity == Importance::Minor => ItemVerdict::Partial,
            ItemVerdict::Partial if self.policy.severity == Importance::Critical => ItemVerdict::Fail,
            verdict => verdict,
        }
    }

    /// Its message with its variables, which is the same in every run.
    pub fn as_written(&self) -> &str {
        self.template.as_deref().unwrap_or(&self.message)
    }

    /// The name of its flow or goal, if it is a step.
    pub fn flow(&self) -> Option<&str> {
        if let ItemKind::Step { flow, .. } = &self.kind { Some(flow) } else { None }
    }

    /// Whether the next item belongs to the same flow, or is a paraphrase of the same question.
    pub fn is_in_unit_of(&self, next: &Self) -> bool {
        next.paraphrase_of.is_some() || (self.flow().is_some() && self.flow() == next.flow())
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
        Self { reply, verdict, fault, judge: None, reason: reason.into(), assertions: Vec::new(), overruled: None }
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
