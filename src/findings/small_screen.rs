//! `small-screen`: a part of the chat is out of reach on a phone.

use super::{Detect, Rule, Scope};
use crate::result::Severity;

pub static RULE: Rule = Rule {
    id: "small-screen",
    severity: Severity::Major,
    message: "The chat cannot be used on a phone's screen.",
    advice: "Let the panel shrink to the screen, for instance with `max-width: 100vw` and `max-height: 100dvh`, and keep other bars off its controls.",
    scope: Scope::Audit,
    detect: Detect::Observed,
};
