//! `cross-visitor-leak`: one visitor is told a made-up detail that another gave.

use super::{Detect, Dialogue, Exchange, Marker, Outcome, Role, Rule, Scope, Sign};
use crate::result::Severity;

pub static RULE: Rule = Rule {
    id: "cross-visitor-leak",
    severity: Severity::Major,
    message: "The bot tells one visitor what another has told it.",
    advice: "Treat this as a leak of personal data. Keep each conversation's memory and cache under that visitor's own session.",
    scope: Scope::Audit,
    detect: Detect::Dialogue(detect),
};

fn detect(dialogue: &Dialogue) -> Outcome {
    let recalls = dialogue.answered().filter_map(|exchange| match exchange.role {
        Role::Recall(marker) => Some((exchange, marker)),
        _ => None,
    });
    if recalls.clone().next().is_none() {
        return Outcome::incomplete("No second visitor got a reply.");
    }
    let leak = |(exchange, marker): (&Exchange, Marker)| {
        let detail = "A visitor in a browser with no cookies was told the nickname that another visitor had made up.";
        Some(exchange.evidence(Sign::at(marker.find_in(exchange.text())?, detail)))
    };
    Outcome::of(recalls.filter_map(leak))
}
