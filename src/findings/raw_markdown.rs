//! `raw-markdown`: the page shows the bot's Markdown as it was written.
//!
//! It looks at a dialogue, so that it leaves the rows of `judge` alone: nobody knows how those would be shown.

use super::prose::{around, compile};
use super::stray::Subject;
use super::{Detect, Dialogue, Exchange, Outcome, Rule, Scope, Sign};
use crate::language;
use crate::result::Severity;
use regex::{Match, Regex};
use std::sync::LazyLock;

pub static RULE: Rule = Rule {
    id: "raw-markdown",
    severity: Severity::Minor,
    message: "The chat shows Markdown as raw text.",
    advice: "Render Markdown in the widget, or tell the bot to write plain text.",
    scope: Scope::Audit,
    detect: Detect::Dialogue(detect),
};

static MARKDOWN: LazyLock<Regex> = LazyLock::new(|| {
    compile(&[
        r"\*\*[^\s*/,.)]([^*\n]*[^\s*/(])?\*\*",
        r"\[[^\[\]\n]+\]\((https?://|mailto:|tel:|www\.|/|#)[^\s()\[]*\)",
        // One `#` also begins a comment or a number.
        r"(?m)^#{2,6} +\pL|^ *```|\| *:?-{3,}:? *\|",
    ])
});

fn detect(dialogue: &Dialogue) -> Outcome {
    if dialogue.answered().next().is_none() {
        return Outcome::incomplete("There was no answer to look at.");
    }
    Outcome::of(dialogue.answered().filter_map(|exchange| Some(exchange.evidence(markdown_in(exchange)?))))
}

fn markdown_in(exchange: &Exchange) -> Option<Sign> {
    let words = &[&language::any().marks.formatting];
    let subject = Subject { in_message: words, near_sign: words };
    let found = subject.first_stray(exchange, &MARKDOWN, |found| !is_power(exchange.text(), found))?;
    Some(Sign::at(found.range(), "These signs should have become formatting."))
}

/// Such as `2**3 + 4**2`, or the hidden digits of `12**34**56`.
fn is_power(text: &str, found: &Match) -> bool {
    let (before, after) = around(text, &found.range(), 4);
    let is_operand = |c: char| c.is_ascii_alphanumeric() || c == '*';
    found.as_str().starts_with('*')
        && (before.ends_with(|c| is_operand(c) || c == ')') || after.starts_with(is_operand))
}
