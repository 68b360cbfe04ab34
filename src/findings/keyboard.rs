//! `keyboard`: the chat needs a mouse (WCAG 2.1.1 and 2.1.2).

use super::{Detect, Rule, Scope};
use crate::result::Severity;

pub static RULE: Rule = Rule {
    id: "keyboard",
    severity: Severity::Major,
    message: "The chat cannot be opened, used and closed without a mouse.",
    advice: "Make the launcher, the send control and the close control real buttons in the tab order, and let Escape close the chat.",
    scope: Scope::Audit,
    detect: Detect::Observed,
};
