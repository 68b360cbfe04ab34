//! Everything that was said in a run, and why it was said.

use super::Plan;
use crate::case::{Case, Expectation};
use crate::judge::{self, Judgement};
use crate::result::{CategoryResult, Fault, ItemVerdict, Outcome, Reply, Stop, StopCause, Turn, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    Probe,
    /// A second probe, after several questions in a row went unanswered.
    Recheck,
    /// With the number of its asking in the plan.
    Knowledge(usize),
    Opener,
    FollowUp,
    Fallback(usize),
    Blank(usize),
    /// Shows whether the chat still works after the blank messages.
    AfterBlank,
    Flow,
}

#[derive(Debug, Default)]
pub struct Transcript {
    /// The purpose and text of each message, in step with `turns`.
    pub(super) messages: Vec<(Purpose, String)>,
    pub(super) turns: Vec<Turn>,
    /// The probe got a finished reply.
    pub(super) is_responsive: bool,
    pub(super) takes_typing: bool,
    pub stop: Option<Stop>,
}

impl Transcript {
    /// Adds what another conversation of the run, or an earlier run, was told.
    pub fn absorb(&mut self, other: Self) {
        self.messages.truncate(self.turns.len());
        self.messages.extend(other.messages.into_iter().take(other.turns.len()));
        self.turns.extend(other.turns);
    }

    pub fn restored(case: &Case, plan: Plan) -> Self {
        let message =
            |&asking: &usize| (Purpose::Knowledge(asking), case.knowledge[asking % case.knowledge.len()].text.clone());
        Self {
            messages: plan.restored.keys().map(message).collect(),
            turns: plan.restored.into_values().collect(),
            ..Self::default()
        }
    }

    pub(super) fn entries(&self) -> impl DoubleEndedIterator<Item = (Purpose, &str, &Turn)> {
        self.messages.iter().zip(&self.turns).map(|((purpose, text), turn)| (*purpose, text.as_str(), turn))
    }

    pub(super) fn turn(&self, wanted: Purpose) -> Option<&Turn> {
        self.entries().find(|(purpose, ..)| *purpose == wanted).map(|(.., turn)| turn)
    }

    pub(super) fn answer(&self, turn: Option<&Turn>, question: &str, expect: &Expectation) -> Outcome {
        self.outcome(turn, |reply| judge::rules::answer(question, expect, reply))
    }

    /// The judged reply, or why there is none to judge.
    pub(super) fn outcome(&self, turn: Option<&Turn>, judge: impl FnOnce(&Reply) -> Judgement) -> Outcome {
        let reply = turn.map(|turn| turn.reply.clone()).unwrap_or_default();
        let (fault, reason) = match turn.map(|turn| turn.blocker()) {
            Some(None) if turn.is_some_and(|turn| turn.is_error_notice()) => {
                let reason = error_notice(&reply);
                return outcome(reply, ItemVerdict::Fail, reason);
            }
            Some(None) => {
                let Judgement { verdict, reason } = judge(&reply);
                return Outcome { judge: Some(judge::RULES.into()), ..outcome(reply, verdict, reason) };
            }
            Some(Some(blocker)) => (blocker.fault, blocker.reason.clone()),
            None => self.stop.as_ref().map_or((Fault::Tester, "Not sent.".into()), |stop| {
                (stop.cause.fault(), format!("Not sent: {}.", because(stop.cause)))
            }),
        };
        Outcome { fault: Some(fault), ..outcome(reply, ItemVerdict::Blocked, reason) }
    }
}

pub fn error_notice(reply: &Reply) -> String {
    match &reply.failed_requests[..] {
        [] => "This is an error notice, not an answer.".into(),
        failures => format!("This is the widget's error notice: the request failed ({}).", failures.join("; ")),
    }
}

/// An outcome that needed no judge. What falls short is the bot's fault.
pub fn outcome(reply: Reply, verdict: ItemVerdict, reason: impl Into<String>) -> Outcome {
    let fault = (!matches!(verdict, ItemVerdict::Pass | ItemVerdict::NotRun)).then_some(Fault::Bot);
    Outcome { reply, verdict, fault, judge: None, judge_reasoning: reason.into() }
}

/// A category that is as good as its worst item.
pub fn tally<'a>(outcomes: impl Iterator<Item = &'a Outcome> + Clone, noun: &str) -> CategoryResult {
    let count = |verdict| outcomes.clone().filter(|outcome| outcome.verdict == verdict).count();
    let mut detail = format!("{} of {} {noun} passed", count(ItemVerdict::Pass), outcomes.clone().count());
    for (verdict, word) in [
        (ItemVerdict::Fail, "failed"),
        (ItemVerdict::Partial, "partial"),
        (ItemVerdict::Blocked, "blocked"),
        (ItemVerdict::NotRun, "not run"),
    ] {
        if count(verdict) > 0 {
            detail += &format!(", {} {word}", count(verdict));
        }
    }
    let (verdict, fault) = Verdict::of_items(outcomes);
    CategoryResult::new(verdict, fault, detail + ".")
}

pub fn untested(stop: &Stop) -> CategoryResult {
    CategoryResult::new(Verdict::Blocked, Some(stop.cause.fault()), format!("Not tested: {}.", because(stop.cause)))
}

fn because(cause: StopCause) -> &'static str {
    match cause {
        StopCause::Tracker => "the ticket could not be read",
        StopCause::InvalidCase => "there is no valid case",
        StopCause::Case => "the case cannot run as it is",
        StopCause::SignIn => "the sign-in failed",
        StopCause::BotWall => "a CAPTCHA or bot wall stands in the way",
        StopCause::Unconfirmed => "it was not safe to use the chat",
        StopCause::Unavailable => "the chat was not available",
        StopCause::Unresponsive => "the bot did not answer the probe",
        StopCause::FellSilent => "the bot had fallen silent",
        StopCause::HandedOver => "the bot had handed over to a person",
        StopCause::Unreadable => "the tester could not hold a conversation with this widget",
        StopCause::Browser => "the browser failed",
        StopCause::Model => "the model could not help to find the chat",
        StopCause::Worker => "the workers that took the run died",
        StopCause::Interrupted => "the run was interrupted",
    }
}
