//! The syntax of one line of a section.

use crate::import::notices::quoted;
use crate::import::{Import, Place};
use regex::Regex;
use std::sync::LazyLock;

static COMMAND: LazyLock<Regex> = crate::pattern!(
    r"(?sx)^(TEXT(?:_(?:CONTAINS|WILDCARD|WILDCARDEXACT|REGEXP)_(?:ANY|ALL)|_EQUALS|_WER)?(?:_IC)?
    |(?:BUTTONS|MEDIA|CARDS)(?:_COUNT(?:_REC)?)?|BUTTON|FORMS?|INTENT(?:_UNIQUE|_CONFIDENCE)?|ENTITIES|ENTITY_(?:VALUES|CONTENT)
    |HASLINK|JSON_PATH(?:_COUNT)?|RESPONSE_LENGTH|BOT_CONSUMED|BOT_UNCONSUMED_COUNT|PAUSE(?:_ASSERTER)?|WAITFORBOT|SKIP_BOT_UNCONSUMED
    |(?:SET|CLEAR|ASSIGN)_SCRIPTING_MEMORY|UPDATE_CUSTOM|CONDITIONAL_STEP_[A-Z_]+|CONVO_STEP_PARAMETERS|ORDERED_LIST_TO_BUTTON
    )(?:\s+(.*))?$"
);
static NAME: LazyLock<Regex> =
    crate::pattern!(r"^(?:UTT[_-]\S+|[A-Z]{5,}$|[A-Z]{8,}|[A-Z][A-Z0-9]*(?:[_.][A-Z0-9]+)*_[A-Z0-9.]+)(?:\s|$)");

/// The keyword and the arguments.
pub fn command(line: &str) -> Option<(&str, Vec<String>)> {
    let found = COMMAND.captures(line)?;
    let arguments = found.get(2).map_or("", |rest| rest.as_str()).replace("\\|", "\0");
    let arguments = arguments.split('|').map(|one| one.trim().replace('\0', "|")).filter(|one| !one.is_empty());
    Some((found.get(1)?.as_str(), arguments.collect()))
}

pub struct Prefixed<'a> {
    pub is_optional: bool,
    pub is_negated: bool,
    pub rest: &'a str,
}

/// A doubled prefix stands for itself.
pub fn prefixed(line: &str) -> Prefixed<'_> {
    let strip =
        |line, mark: &str| str::strip_prefix(line, mark).map_or((false, line), |rest| (!rest.starts_with(mark), rest));
    let (is_optional, rest) = strip(line, "?");
    let (is_negated, rest) = strip(rest, "!");
    Prefixed { is_optional, is_negated, rest }
}

/// Botium takes such a text for structured data.
pub fn is_json(text: &str) -> bool {
    serde_json::from_str::<serde_json::Value>(text).is_ok_and(|value| value.is_object() || value.is_array())
}

/// For a line that is taken as text, though it may name utterances or a plug-in that the import does not have.
pub fn note_unknown_name(line: &str, place: Place, import: &mut Import) {
    if let Some(name) = NAME.find(line) {
        let fix = "If it names utterances, give their file too, and if it names a plug-in, remove it";
        import.note(place, format!("{} is taken as plain text. {fix}", quoted(name.as_str().trim())));
    }
}
