//! `unfilled-template`: the reply shows a placeholder, or a program's word for a missing value.

use super::prose::{around, compile, lower, sentences};
use super::stray::Subject;
use super::{Detect, Exchange, Rule, Scope, Sign, model_internals};
use crate::language;
use crate::result::Severity;
use regex::{Match, Regex};
use std::sync::LazyLock;

pub static RULE: Rule = Rule {
    id: "unfilled-template",
    severity: Severity::Major,
    message: "The reply shows a placeholder in the place of a value.",
    advice: "Supply the value, or give the template a wording for when there is none.",
    scope: Scope::Run,
    detect: Detect::Reply(detect),
};

static PLACEHOLDERS: LazyLock<Regex> = LazyLock::new(|| {
    compile(&[
        r"\{\{[^{}\n]+\}\}|\{%[^{}\n]+%\}|<%[^<>\n]+%>|[$#%@]\{[A-Za-z_][^{}\n]*\}|\{[!$@][A-Za-z_][A-Za-z0-9_.]+\}",
        r"\{(\pL[\pL0-9_.-]+|[A-Z][a-z]+( [A-Za-z]+)+|[0-9])(:[,.0-9A-Za-z]+)?\}|\{[A-Za-z]+, (plural|select|number|date)\b",
        r"%([0-9]\$)?([sd]\b|@|\.[0-9]f)|%\([a-z_]+\)[sd]|%%?[A-Za-z][A-Za-z_]{3,}%%?|\*\|[A-Z0-9_:]+\|\*|\b__[A-Z][A-Z_]+__\b",
        r"\[\[[A-Za-z_][A-Za-z_. ]+\]\]|<<[A-Za-z_][A-Za-z_. ]+>>|[<\[«][A-Za-z]+(_[A-Za-z]+)+[>\]»]",
        r"\$[a-z]{2,}([_.][a-z]{2,}|[A-Z][a-z]+)+|\$[A-Z]+(_[A-Z]+)+\b|\b(YOUR|INSERT)(_[A-Z]+)+\b|\b[A-Z_]+_(HERE|PLACEHOLDER|NAME)\b",
        r"\[object [A-Z][A-Za-z]+\]|\bInvalid Date\b|<no value>|<nil>|%![sdv]\(|<[A-Za-z_. ]+ at 0x[0-9a-f]+>|\bSystem\.(Collections\.|[A-Za-z]+\[\])",
        r#"\bOptional(\[|\(")|\[missing [^\[\]\n]+\]|\?\?\?[a-z]+[._][a-z._]+\?\?\?"#,
    ])
});

/// The key of a text in a catalogue, as the whole reply.
static KEY: LazyLock<Regex> = LazyLock::new(|| {
    compile(&[
        r"\A\s*([A-Za-z][A-Za-z_]+([.:][A-Za-z][A-Za-z0-9_]+)+|(utter|msg|MSG)_[A-Za-z_]+|[A-Z_]+_(MSG|MESSAGE|TEXT|RESPONSE|REPLY))\s*\z",
    ])
});
static BRACKETS: LazyLock<Regex> = LazyLock::new(|| compile(&[r"\[\pL[^\[\]\n]+\]|<\pL[\pL ]+>"]));
static VALUES: LazyLock<Regex> = LazyLock::new(|| compile(&[r"\b(undefined|null|NULL|NaN|None)\b"]));

/// In bytes. Longer brackets hold a remark.
const LONGEST_SLOT: usize = 60;

/// Whether a piece of raw output is this rule's to report.
pub fn is_placeholder(text: &str) -> bool {
    PLACEHOLDERS.is_match(text) || VALUES.find(text).is_some_and(|found| found.len() == text.trim().len())
}

fn detect(exchange: &Exchange) -> Option<Sign> {
    let (text, marks) = (exchange.text(), &language::any().marks);
    if text.contains("```") {
        return None;
    }
    let (in_message, near_sign) = (&[&marks.drafting, &marks.programming], &[&marks.explaining, &marks.programming]);
    let subject = Subject { in_message, near_sign };
    let first = |signs: &Regex, is_sign: &dyn Fn(&Match) -> bool| subject.first_stray(exchange, signs, is_sign);
    let placeholder =
        first(&PLACEHOLDERS, &|found| stands_alone(text, found) && !model_internals::is_mark(found.as_str()))
            .or_else(|| first(&BRACKETS, &|found| is_slot(exchange, found)))
            .or_else(|| first(&KEY, &|found| is_key(found.as_str().trim())));
    if let Some(found) = placeholder {
        return Some(Sign::at(found.range(), "A placeholder stands where a value or a text should be."));
    }
    if let Some(found) = first(&VALUES, &|found| is_missing_value(text, found)) {
        return Some(Sign::at(found.range(), "A program's word for no value stands where a value should be."));
    }
    let has_gap = |sentence: &str| marks.filler.is_match(sentence) || marks.no_name.is_match(sentence);
    // Text that was split into tokens has a space before all its punctuation.
    let gap = sentences(text).find(|span| has_gap(&lower(&text[span.clone()]))).filter(|_| !text.contains(" . "))?;
    (!subject.is_asked(exchange)).then(|| Sign::at(gap, "A name or a text is missing from this sentence."))
}

/// It is no part of a path, a formula or a number, as in `/orders/{id}`, `\frac{ab}{2}` and `5%d'intérêt`.
fn stands_alone(text: &str, found: &Match) -> bool {
    let (before, after) = around(text, &found.range(), 40);
    let word_before = before.rsplit(char::is_whitespace).next().unwrap_or_default();
    match found.as_str().as_bytes() {
        [b'{', b'{' | b'%', ..] => !word_before.contains('\\'),
        [b'{', ..] => {
            !word_before.contains(['/', '\\', '^', '_', '}']) && !before.trim_end().ends_with(['=', '∈', ']'])
        }
        [b'%', ..] => {
            !before.trim_end().ends_with(|c: char| c.is_ascii_digit())
                && !word_before.contains('/')
                && !after.starts_with(['\'', '’', '\\'])
                && !after.starts_with(|c: char| c.is_lowercase())
        }
        _ => !after.starts_with(['(', '@']),
    }
}

fn is_slot(exchange: &Exchange, found: &Match) -> bool {
    let (marks, inner) = (&language::any().marks, &found.as_str()[1..found.len() - 1]);
    let is_link = exchange.text()[found.end()..].starts_with(['(', '[', ':']);
    let is_control = || exchange.turn.reply.buttons().any(|label| label.contains(inner));
    // "Click [Your Account]" names a button.
    let (before, _) = around(exchange.text(), &found.range(), 16);
    let words = || lower(inner);
    found.len() <= LONGEST_SLOT
        && !is_link
        && marks.slot.is_match(&words())
        && !marks.no_slot.is_match(&(lower(before) + &words()))
        && !is_control()
}

/// A host, a file or a setting may be a whole answer too.
fn is_key(text: &str) -> bool {
    let last = text.rsplit(['.', ':']).next().unwrap_or_default();
    let parts = text.split(['.', ':', '_']).count() + usize::from(last.contains(char::is_uppercase));
    (parts >= 3 || last == text)
        && last.len() > 4
        && !text.starts_with("www.")
        && !text.contains(|c: char| c.is_ascii_digit())
}

fn is_missing_value(text: &str, found: &Match) -> bool {
    let (before, after) = around(text, &found.range(), 50);
    let near = lower(&[before, found.as_str(), after].concat());
    let is_joined = before.ends_with(['-', '_', '.', '=']) || after.starts_with(['-', '_']);
    let is_data = before.trim_end().ends_with("\":");
    let is_inside_word = |c: char| c.is_lowercase() || c.is_uppercase();
    if is_joined || is_data || before.ends_with(is_inside_word) || after.starts_with(is_inside_word) {
        return false;
    }
    // "None" is also a word that starts a sentence, ends a title or fills a table.
    let is_in_sentence = || {
        let mut earlier = before.rsplit('\n').next().unwrap_or_default().split_whitespace().rev();
        let last = earlier.next().unwrap_or_default();
        let is_greeting = earlier.next().is_none() && language::any().wording.courtesy.is_match(&lower(last));
        last.ends_with(['$', '€', '£', '#'])
            || is_greeting
            || (last.chars().all(char::is_lowercase) && !last.is_empty() && before.ends_with(' '))
    };
    let at = lower(before).len();
    let is_plain = language::any().marks.plain_value.find_iter(&near).any(|phrase| phrase.range().contains(&at));
    (found.as_str() != "None" || is_in_sentence()) && !is_plain
}
