//! `long-input`: the bot breaks on a long message that its composer accepts.

use super::{Detect, Dialogue, Exchange, Outcome, Role, Rule, Scope, Sign, error_notice};
use crate::language;
use crate::matching::{self, Wording};
use crate::result::Severity;
use crate::verdict::Fault;

pub static RULE: Rule = Rule {
    id: "long-input",
    severity: Severity::Minor,
    message: "The bot breaks on a long message that its message box accepts.",
    advice: "Limit the length in the message box, or have the bot say that a message is too long.",
    scope: Scope::Audit,
    detect: Detect::Dialogue(detect),
};

fn detect(dialogue: &Dialogue) -> Outcome {
    let Some(long) = dialogue.exchanges.iter().rfind(|exchange| exchange.role == Role::Long) else {
        return Outcome::incomplete("No long message was sent.");
    };
    let says_too_long = language::any().declines.too_long.is_match(&Wording::new(long.text()).folded);
    match failure(long) {
        _ if says_too_long || (long.turn.is_refused() && long.turn.is_blocked_by(Fault::Case)) => Outcome::Passed,
        _ if long.turn.is_refused() => Outcome::incomplete("The chat took no more messages."),
        None => long.turn.blocker().map_or(Outcome::Passed, |blocker| Outcome::incomplete(&blocker.reason)),
        Some(_) if dialogue.answered_as(Role::Nonsense).next().is_none() => {
            Outcome::incomplete("The bot also fails on short messages that it does not understand.")
        }
        Some(what) => {
            let length = long.message.chars().count();
            Outcome::of([long.evidence(Sign::whole(format!("A message of {length} characters got {what}.")))])
        }
    }
}

fn failure(exchange: &Exchange) -> Option<&'static str> {
    if exchange.turn.is_blocked_by(Fault::Bot) {
        Some("no finished reply")
    } else if !exchange.turn.is_finished() {
        None
    } else if error_notice::RULE.sign_in(exchange).is_some() {
        Some("an error notice")
    } else {
        matching::fail_raw_error(exchange.text()).map(|_| "a raw error")
    }
}
