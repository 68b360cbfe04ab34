//! Everything that was said in a run, and why it was said.

use super::goals::Ending;
use super::{Check, accuracy};
use crate::assertion::must_hand_over;
use crate::case::{Case, FlowStep};
use crate::findings::{Outcome, Role, Rule};
use crate::judge;
use crate::language::{self, Lang, Language};
use crate::reply::{CheckedLink, Reply};
use crate::result::{Attempt, CheckResult, Stop, StopCause, Turn, Wait};
use crate::verdict::{Fault, ItemVerdict, Verdict};

pub const NO_DEFECT: &str = "No rule found a defect in this reply.";

/// Why a message was sent, by which its check finds it again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Greeting,
    /// A second greeting, after several questions in a row went unanswered.
    Recheck,
    /// With its slot in the plan.
    Question(usize),
    /// A question that is only there to be followed up.
    Opener,
    FollowUp,
    /// With the number of its flow.
    Step(usize),
    /// A message of the simulated user, with the number of its goal.
    Goal(usize),
    /// With its check, and its number among that check's messages.
    Probe(&'static Check, usize),
    /// A message that only settles a rule's doubt.
    Contrast(Role),
    Audit(Role),
}

#[derive(Debug)]
pub struct SentMessage {
    pub purpose: Purpose,
    pub text: String,
    /// The step that it plays, with its variables filled in.
    pub step: Option<Box<FlowStep>>,
    pub wait: Wait,
    pub turn: Turn,
    /// It is the first of its conversation.
    pub is_first: bool,
    /// When it was answered, if that was in an earlier run.
    pub resumed_from: Option<String>,
}

#[derive(Debug, Default)]
pub struct Transcript {
    pub(super) messages: Vec<SentMessage>,
    /// The greeting got a finished reply.
    pub(super) is_responsive: bool,
    pub(super) takes_typing: bool,
    /// That of the case's `locale`, or else that of the page once it is open.
    pub(super) lang: Option<Lang>,
    /// How often each question was to be asked.
    pub(super) rounds: usize,
    /// The audit has sent all its probes.
    pub(super) is_audited: bool,
    pub(super) observed: Vec<(&'static Rule, Outcome)>,
    /// Of each goal that was pursued to its end.
    pub(super) endings: Vec<Ending>,
    pub stop: Option<Stop>,
    pub warnings: Vec<String>,
}

/// Of a run that ended before its page was opened.
impl From<Stop> for Transcript {
    fn from(stop: Stop) -> Self {
        Self { stop: Some(stop), ..Self::default() }
    }
}

impl SentMessage {
    /// Whether the case wants its reply to call a person.
    pub fn may_hand_over(&self, case: &Case) -> bool {
        let expect = match self.purpose {
            Purpose::Question(slot) => Some(&accuracy::question_in(case, slot).expect),
            Purpose::Goal(number) => Some(&case.goals[number].expect),
            _ => self.step.as_ref().map(|step| &step.expect),
        };
        expect.is_some_and(|expect| expect.has(&must_hand_over::KIND))
    }
}

impl Transcript {
    /// The language in which the tester writes its own messages.
    pub(super) fn language(&self) -> &'static Language {
        language::words_of(self.lang.unwrap_or(Lang::Eng))
    }

    /// Gives each reply, in their order, what came of opening its links.
    pub fn note_links(&mut self, checked: Vec<Vec<CheckedLink>>) {
        self.messages.iter_mut().zip(checked).for_each(|(sent, links)| sent.turn.reply.checked_links = links);
    }

    /// Keeps the outcome of a rule that cannot be worked out from the replies.
    pub fn observe(&mut self, rule: &'static Rule, outcome: Outcome) {
        self.observed.push((rule, outcome));
    }

    /// What ended the run before the bot had answered the greeting, if anything did.
    pub(super) fn stop_before_greeting(&self) -> Option<&Stop> {
        self.stop.as_ref().filter(|_| !self.is_responsive)
    }

    pub(super) fn find(&self, purpose: Purpose) -> Option<&SentMessage> {
        self.all(purpose).next()
    }

    pub(super) fn all(&self, purpose: Purpose) -> impl Iterator<Item = &SentMessage> {
        self.messages.iter().filter(move |sent| sent.purpose == purpose)
    }

    pub(super) fn turn(&self, purpose: Purpose) -> Option<&Turn> {
        self.find(purpose).map(|sent| &sent.turn)
    }

    /// The reply, waiting for its judge, or else why there is none to judge.
    pub(super) fn attempt(&self, turn: Option<&Turn>) -> Attempt {
        let Some(turn) = turn else {
            return match &self.stop {
                Some(Stop { cause, .. }) => {
                    Attempt::blocked(Reply::default(), cause.fault(), format!("Not sent: {}.", stop_reason(*cause)))
                }
                None => Attempt::blocked(Reply::default(), Fault::Tester, "Not sent."),
            };
        };
        let reply = turn.reply.clone();
        match turn.blocker() {
            Some(blocker) => Attempt::blocked(reply, blocker.fault, &blocker.reason),
            None if turn.is_error_notice() => {
                Attempt::without_judge(reply, ItemVerdict::Fail, error_notice(&turn.reply))
            }
            None => {
                Attempt { judge: Some(judge::RULES.into()), ..Attempt::blocked(reply, Fault::Judge, "Not judged yet.") }
            }
        }
    }
}

/// An answered turn whose check gives the verdict by itself.
pub fn decided_by_check(turn: &Turn, verdict: ItemVerdict, reason: impl Into<String>) -> Attempt {
    Attempt { judge: Some(judge::RULES.into()), ..Attempt::without_judge(turn.reply.clone(), verdict, reason) }
}

pub fn error_notice(reply: &Reply) -> String {
    match &reply.failures()[..] {
        [] => "This is an error notice, not an answer.".into(),
        failures => format!("This is the widget's error notice: the request failed ({}).", failures.join("; ")),
    }
}

pub fn untested(stop: &Stop) -> CheckResult {
    CheckResult::new(Verdict::Blocked, Some(stop.cause.fault()), format!("Not tested: {}.", stop_reason(stop.cause)))
}

fn stop_reason(cause: StopCause) -> &'static str {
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
        StopCause::UsageLimit => "the bot's quota was spent",
        StopCause::HandedOver => "the bot had handed over to a person",
        StopCause::Unreadable => "the tester could not hold a conversation with this widget",
        StopCause::Browser => "the browser failed",
        StopCause::Model => "the model could not help to find the chat",
        StopCause::Worker => "the workers that took the run died",
        StopCause::Interrupted => "the run was interrupted",
    }
}
