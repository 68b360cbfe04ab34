//! What the lines of a section send or check.

use super::Section;
use crate::assertion::{Expectation, must_contain, must_not_contain};
use crate::case::Action;
use crate::import::Import;
use crate::matching::Term;
use regex::Regex;
use std::collections::HashMap;
use std::sync::LazyLock;

static COMMAND: LazyLock<Regex> = crate::pattern!(
    r"(?s)^(TEXT(?:_[A-Z_]+)?|BUTTONS?(?:_[A-Z_]+)?|MEDIA(?:_[A-Z_]+)?|CARDS(?:_[A-Z_]+)?|FORMS?|INTENT[A-Z_]*|ENTIT[A-Z_]+|JSON_PATH[A-Z_]*|RESPONSE_LENGTH|BOT_[A-Z_]+|PAUSE|WAITFORBOT|SKIP_BOT_UNCONSUMED|[A-Z]+_SCRIPTING_MEMORY|UPDATE_CUSTOM|CONDITIONAL_STEP_[A-Z_]+)(?:\s+(.*))?$"
);
static VARIABLE: LazyLock<Regex> = crate::pattern!(r"\$[A-Za-z]\w*");
static TAG: LazyLock<Regex> = crate::pattern!(r"</?[a-z][^>]*>");

/// The keyword and the arguments.
fn command(line: &str) -> Option<(&str, Vec<String>)> {
    let found = COMMAND.captures(line)?;
    let arguments = found.get(2).map_or("", |rest| rest.as_str()).replace("\\|", "\0");
    Some((
        found.get(1)?.as_str(),
        arguments.split('|').map(|one| one.trim().replace('\0', "|")).filter(|one| !one.is_empty()).collect(),
    ))
}

pub fn action(section: &Section, import: &mut Import) -> Option<Action> {
    let (mut text, mut button) = (Vec::new(), None);
    for (place, line) in &section.lines {
        match command(line) {
            None => text.push(line.as_str()),
            // The label follows the payload.
            Some(("BUTTON", mut arguments)) if button.is_none() => button = arguments.pop(),
            Some((keyword, _)) => import.leave(place, format!("`{keyword}` has no equivalent")),
        }
        if let Some(variable) = VARIABLE.find(line) {
            import.leave(place, format!("The variable {} is sent as it is written", variable.as_str()));
        }
    }
    if button.is_some() && !text.is_empty() {
        import.leave(&section.place, "The text beside the button is not sent");
    }
    button
        .map(Action::Click)
        .or(Some(text.join("\n")).filter(|text| !text.is_empty() && !is_json(text)).map(Action::Type))
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<serde_json::Value>(text).is_ok_and(|value| value.is_object() || value.is_array())
}

/// Whether it is optional, whether it is negated, and the rest. A doubled prefix stands for itself.
fn prefixed(line: &str) -> (bool, bool, &str) {
    let strip =
        |line, mark: &str| str::strip_prefix(line, mark).map_or((false, line), |rest| (!rest.starts_with(mark), rest));
    let (is_optional, rest) = strip(line, "?");
    let (is_negated, rest) = strip(rest, "!");
    (is_optional, is_negated, rest)
}

pub fn checks(
    section: &Section,
    utterances: &HashMap<String, Vec<String>>,
    expect: &mut Expectation,
    import: &mut Import,
) {
    let (commands, text): (Vec<_>, Vec<_>) =
        section.lines.iter().partition(|(_, line)| command(prefixed(line).2).is_some() || prefixed(line).1);
    let whole = text
        .first()
        .map(|(place, _)| (place.clone(), text.iter().map(|(_, line)| line.as_str()).collect::<Vec<_>>().join(" ")));
    for (place, line) in whole.iter().chain(commands) {
        let (is_optional, is_negated, rest) = prefixed(line);
        let variants = || utterances.get(rest).cloned().unwrap_or_else(|| vec![rest.to_owned()]);
        let (keyword, patterns) = command(rest).unwrap_or_else(|| ("TEXT_WILDCARD_ANY", variants()));
        let is_text = keyword.starts_with("TEXT") && !keyword.contains("REGEXP") && !is_json(rest);
        let pieces = |pattern: &String| {
            let plain = VARIABLE
                .replace_all(&TAG.replace_all(pattern, " "), "\0")
                .replace('*', if keyword.contains("WILDCARD") { "\0" } else { "*" });
            plain
                .split('\0')
                .map(|piece| piece.split_whitespace().collect::<Vec<_>>().join(" "))
                .filter(|piece| piece.contains(char::is_alphanumeric))
                .collect::<Vec<_>>()
        };
        let patterns: Vec<_> = patterns.iter().map(pieces).collect();
        let (is_all, are_whole) =
            (keyword.contains("_ALL") || patterns.len() == 1, patterns.iter().all(|pieces| pieces.len() == 1));
        let change = match (is_negated, is_all) {
            _ if is_optional => Some("is optional, and is left out"),
            _ if !is_text => Some("has no equivalent"),
            (false, true) => {
                expect.add(&must_contain::KIND, patterns.concat().into_iter().map(Term::One));
                None
            }
            (false, false) if are_whole => {
                expect.add(&must_contain::KIND, Term::any_of(patterns.concat()));
                None
            }
            (true, _) if are_whole && (!is_all || patterns.len() == 1) => {
                expect.add(&must_not_contain::KIND, patterns.concat().into_iter().map(Term::One));
                None
            }
            _ => Some("cannot be put as terms, and is left out"),
        };
        let is_exact = keyword.contains("EXACT") || keyword.contains("EQUALS") || matches!(keyword, "TEXT" | "TEXT_IC");
        if let Some(change) = change.or(is_exact.then_some("is checked as a term, so other text may stand beside it")) {
            import.leave(place, format!("`{}` {change}", line.chars().take(80).collect::<String>()));
        }
    }
}
