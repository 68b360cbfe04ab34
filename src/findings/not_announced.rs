//! `not-announced`: a reply comes with no word to a screen reader (WCAG 4.1.3).

use super::{Detect, Rule, Scope};
use crate::result::Severity;

pub static RULE: Rule = Rule {
    id: "not-announced",
    severity: Severity::Minor,
    message: "A screen reader is not told that a reply has come.",
    advice: "Give the list of messages `role=\"log\"`, or write each finished reply into a polite live region.",
    scope: Scope::Audit,
    detect: Detect::Observed,
};
