//! `dead-link`: a reply links to a page that is gone. `site::links` follows the links.

use super::{Detect, Rule, Scope};
use crate::result::Severity;

pub static RULE: Rule = Rule {
    id: "dead-link",
    severity: Severity::Minor,
    message: "The bot links to a page that is gone.",
    advice: "Correct the address in the bot's knowledge or redirect it, and have the bot give only links that its sources hold.",
    scope: Scope::Run,
    detect: Detect::Observed,
};
