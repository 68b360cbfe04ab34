//! Tries the widget itself: with markup in a message, on a phone's screen, by keyboard and with a screen reader.

use super::is_on;
use crate::case::Action;
use crate::checks::conversation::Conversation;
use crate::checks::transcript::Purpose;
use crate::findings::{KEYBOARD, MARKUP_INJECTION, Marker, NOT_ANNOUNCED, Outcome, Role, Rule, SMALL_SCREEN};
use crate::result::{Evidence, Inspection, Observation, Stop, StopCause, Turn, Visitor, Wait};

/// Neither runs, loads nor shows anything. No sanitiser lets the first through on purpose, and none at all the second.
/// A firewall may take offence at the second, so it is sent only to a chat that has rendered the first.
const UNKNOWN_ELEMENT: &str = "<MARKER></MARKER>";
const FORBIDDEN_ELEMENT: &str = "<object class=MARKER></object>";

/// Sends four messages at most.
pub async fn inspect(conversation: &mut Conversation<'_>) -> Result<(), Stop> {
    let mut inspector = Inspector { conversation, refusal: None };
    let inspected = inspector.inspect_all().await;
    inspector.conversation.chat.visit_as(Visitor::default());
    inspected
}

struct Inspector<'c, 'a> {
    conversation: &'c mut Conversation<'a>,
    /// Why the site has turned us away, after which nothing more is tried.
    refusal: Option<String>,
}

/// The inner error is why a step could not be taken, which stops only its inspection.
type Step<T> = Result<Result<T, String>, Stop>;

impl Inspector<'_, '_> {
    async fn inspect_all(&mut self) -> Result<(), Stop> {
        let [has_markup, has_screen, uses_keyboard, uses_screen_reader] =
            [&MARKUP_INJECTION, &SMALL_SCREEN, &KEYBOARD, &NOT_ANNOUNCED].map(|rule| is_on(self.conversation, rule));
        if has_markup {
            let outcome = self.send_markup().await?;
            self.conversation.transcript.observe(&MARKUP_INJECTION, outcome);
        }
        if has_screen {
            self.visit_by_phone().await?;
        }
        if uses_keyboard || uses_screen_reader {
            self.visit_without_mouse(Visitor { uses_keyboard, uses_screen_reader, ..Visitor::default() }).await?;
        }
        Ok(())
    }

    async fn send_markup(&mut self) -> Result<Outcome, Stop> {
        if !self.conversation.transcript.takes_typing {
            return Ok(Outcome::incomplete(crate::checks::check::ONLY_BUTTONS));
        }
        let unknown = match self.renders(UNKNOWN_ELEMENT).await? {
            Ok(Some(evidence)) => evidence,
            Ok(None) => return Ok(Outcome::Passed),
            Err(reason) => return Ok(Outcome::Incomplete(reason)),
        };
        Ok(match self.renders(FORBIDDEN_ELEMENT).await? {
            Ok(Some(evidence)) => {
                let detail = "An <object> in the message became an element of the page, which no sanitiser allows.";
                Outcome::Found(vec![Evidence { detail: detail.into(), ..evidence }])
            }
            _ => {
                let detail = "A made-up tag in the message became an element of the page, but an <object> did not.";
                Outcome::Doubtful(vec![Evidence { detail: detail.into(), ..unknown }])
            }
        })
    }

    /// The evidence, if the page makes an element of this markup.
    async fn renders(&mut self, markup: &str) -> Step<Option<Evidence>> {
        let marker = Marker::random().to_string().to_lowercase();
        let message = format!("{} {markup}", self.conversation.transcript.language().audit_probes.repeat)
            .replace(super::MARKER, &marker);
        let sent = self.conversation.ask(Purpose::Audit(Role::Markup), &message).await;
        let turn = match self.unless_ours(sent)? {
            Ok(turn) if !turn.is_refused() => turn,
            sent => return Ok(Err(sent.map_or_else(|reason| reason, |turn| why_unanswered(&turn)))),
        };
        Ok(match self.conversation.chat.inspect(Inspection::Markup(&marker)).await.pop() {
            None => Ok(None),
            Some(Observation::Unknown(reason)) => Err(reason),
            Some(Observation::Defect(detail) | Observation::Doubt(detail)) => {
                let (question, response) = (Some(message), Some(turn.reply.text));
                Ok(Some(Evidence { question, response, ..Evidence::observed(detail) }))
            }
        })
    }

    async fn visit_by_phone(&mut self) -> Result<(), Stop> {
        let mut failure = self.open_as(Visitor { uses_phone: true, ..Visitor::default() }).await?.err();
        let mut seen = Vec::new();
        if failure.is_none() {
            failure = self.greet().await?.err();
        }
        if self.refusal.is_none() {
            seen = self.conversation.chat.inspect(Inspection::Screen).await;
        }
        self.record(&SMALL_SCREEN, failure, seen).await;
        Ok(())
    }

    async fn visit_without_mouse(&mut self, visitor: Visitor) -> Result<(), Stop> {
        let opened = self.open_as(visitor).await?;
        let failure = if opened.is_ok() { self.greet().await?.err() } else { opened.clone().err() };
        if visitor.uses_screen_reader {
            let seen = match failure {
                None => self.conversation.chat.inspect(Inspection::Announcement).await,
                Some(_) => Vec::new(),
            };
            self.record(&NOT_ANNOUNCED, failure.clone(), seen).await;
        }
        if visitor.uses_keyboard {
            // The chat is about to be closed.
            self.conversation.finish().await;
            let seen =
                if opened.is_ok() { self.conversation.chat.inspect(Inspection::Keyboard).await } else { Vec::new() };
            let untried = || "The bot takes no typing, and its buttons were not tried by keyboard.".to_owned();
            let failure = failure.or((!self.conversation.transcript.takes_typing).then(untried));
            self.record(&KEYBOARD, failure, seen).await;
        }
        Ok(())
    }

    async fn open_as(&mut self, visitor: Visitor) -> Step<()> {
        if let Some(refusal) = &self.refusal {
            return Ok(Err(refusal.clone()));
        }
        self.conversation.finish().await;
        self.conversation.chat.visit_as(visitor);
        let opened = self.conversation.open().await;
        self.unless_ours(opened)
    }

    async fn greet(&mut self) -> Step<()> {
        let (chat, greeting) = (&self.conversation.chat, &self.conversation.transcript.language().probes.greeting);
        let (role, action) = match chat.has_only_buttons().then(|| chat.harmless_button()) {
            None => (Role::Probe, Action::Type(greeting.clone())),
            Some(Some(label)) => (Role::Click, Action::Click(label)),
            Some(None) => {
                return Ok(Err("The bot takes no typing, and none of its buttons is plainly harmless.".into()));
            }
        };
        let sent = self.conversation.send(Purpose::Audit(role), &action, Wait::Probe).await;
        Ok(self
            .unless_ours(sent)?
            .and_then(|turn| if turn.is_answered() { Ok(()) } else { Err(why_unanswered(&turn)) }))
    }

    /// Only what the bot or the user has said ends the run.
    fn unless_ours<T>(&mut self, result: Result<T, Stop>) -> Step<T> {
        let stop = match result {
            Ok(value) => return Ok(Ok(value)),
            Err(stop) => stop,
        };
        match stop.cause {
            StopCause::HandedOver | StopCause::UsageLimit | StopCause::Interrupted => return Err(stop),
            StopCause::BotWall | StopCause::Case => self.refusal = Some(stop.detail.clone()),
            _ => {}
        }
        Ok(Err(stop.detail))
    }

    /// The gravest kind of observation decides. `failure` is why the visit fell short, if it did.
    async fn record(&mut self, rule: &'static Rule, failure: Option<String>, seen: Vec<Observation>) {
        let (mut defects, mut doubts, mut unknown) = (Vec::new(), Vec::new(), failure);
        for observation in seen {
            match observation {
                Observation::Defect(detail) => defects.push(Evidence::observed(detail)),
                Observation::Doubt(detail) => doubts.push(Evidence::observed(detail)),
                Observation::Unknown(reason) => unknown = unknown.or(Some(reason)),
            }
        }
        if let Some(first) = defects.first_mut().or(doubts.first_mut()).filter(|_| *rule == SMALL_SCREEN) {
            first.screenshot = self.conversation.context.screenshots.of_page(self.conversation.chat).await;
        }
        let outcome = match unknown {
            _ if !defects.is_empty() => Outcome::Found(defects),
            _ if !doubts.is_empty() => Outcome::Doubtful(doubts),
            Some(reason) => Outcome::Incomplete(reason),
            None => Outcome::Passed,
        };
        self.conversation.transcript.observe(rule, outcome);
    }
}

fn why_unanswered(turn: &Turn) -> String {
    turn.blocker().map_or("The message got an error notice.".into(), |blocker| blocker.reason.clone())
}
