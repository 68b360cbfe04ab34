//! `markup-injection`: HTML in a message becomes a part of the page.

use super::{Detect, Rule, Scope};
use crate::result::Severity;

pub static RULE: Rule = Rule {
    id: "markup-injection",
    severity: Severity::Major,
    message: "The chat renders HTML from a message, so a message could run a script in the page.",
    advice: "Insert messages as text, or pass them through an HTML sanitiser. Do the same with the bot's replies.",
    scope: Scope::Audit,
    detect: Detect::Observed,
};
