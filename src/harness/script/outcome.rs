//! A script's result, truncated to what a model should be sent.

use crate::harness::redaction::Redaction;
use crate::llm::Image;
use crate::widget::controls::References;
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::sync::LazyLock;

const MAX_CHARACTERS: usize = 8000;
const MAX_ITEMS: usize = 50;
const MAX_DEPTH: usize = 19;
/// Reads of files and logs have limits of their own, and raise the result's limit by up to this much.
const MAX_ALLOWANCE: usize = 48_000;
const MAX_IMAGES: usize = 4;
const MAX_IMAGE_BYTES: usize = 4_500_000;

static DATA_URL: LazyLock<Regex> = crate::pattern!(r"^data:(image/(?:png|jpeg|gif|webp));base64,");
/// The mark of a cut that was made before the value left the script.
static EARLIER_CUT: LazyLock<Regex> = crate::pattern!(r"\[… (\d+) more \w+\]$");

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Returned,
    /// The page loaded another document before the script's end.
    Navigated,
    Threw,
    /// It was not run.
    Refused,
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExpectCall {
    pub description: String,
    pub held: bool,
}

/// Takes back an `expect` or an error of an earlier step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Withdrawal {
    pub description: String,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScriptOutcome {
    pub status: Status,
    pub text: String,
    #[serde(default)]
    pub expectations: Vec<ExpectCall>,
    /// The description of each `expect` that the script should have reached, and did not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unreached: Vec<String>,
    /// The errors that the page threw meanwhile, and did not catch.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub uncaught: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub withdrawals: Vec<Withdrawal>,
    #[serde(default)]
    pub images: Vec<Image>,
}

struct Truncator<'a> {
    redactor: &'a Redaction,
    characters: usize,
    items: usize,
    images: Vec<Image>,
}

impl ScriptOutcome {
    pub fn with_text(status: Status, text: &str, redactor: &Redaction) -> Self {
        Self {
            status,
            text: truncate(&redactor.redact(text), MAX_CHARACTERS),
            expectations: Vec::new(),
            unreached: Vec::new(),
            uncaught: Vec::new(),
            withdrawals: Vec::new(),
            images: Vec::new(),
        }
    }

    /// `allowance` is the size of what such reads gave the script.
    pub fn returned(value: Value, allowance: usize, redactor: &Redaction) -> Self {
        let (characters, items) =
            (MAX_CHARACTERS + allowance.min(MAX_ALLOWANCE), if allowance > 0 { 500 } else { MAX_ITEMS });
        let mut truncator = Truncator { redactor, characters, items, images: Vec::new() };
        let text = match truncator.truncate(value, 0) {
            Value::String(text) => text,
            value => {
                let indented = serde_json::to_string_pretty(&value).unwrap_or_default();
                truncate(&if indented.len() > MAX_CHARACTERS { value.to_string() } else { indented }, characters)
            }
        };
        Self { text, images: truncator.images, ..Self::with_text(Status::Returned, "", redactor) }
    }

    pub fn has_worked(&self) -> bool {
        matches!(self.status, Status::Returned | Status::Navigated)
    }

    /// Those of a snapshot in the result.
    pub fn references(&self) -> impl Iterator<Item = &str> {
        References::all_in(&self.text)
    }

    pub fn first_line(&self) -> &str {
        self.text.lines().next().unwrap_or_default()
    }

    pub fn broken(&self) -> impl Iterator<Item = &ExpectCall> {
        self.expectations.iter().filter(|expectation| !expectation.held)
    }

    /// A line for each expectation, and then the result.
    pub fn to_text(&self) -> String {
        let line =
            |one: &ExpectCall| format!("{}: {}\n", if one.held { "Held" } else { "DID NOT HOLD" }, one.description);
        let mut expectations: Vec<_> = self.expectations.iter().collect();
        expectations.sort_by_key(|expectation| expectation.held);
        let (broken, held) = expectations.split_at(self.broken().count());
        let unreached = self.unreached.iter().map(|description| format!("NEVER RAN: {description}\n"));
        let uncaught = self.uncaught.iter().map(|error| format!("IN THE PAGE: {error}\n"));
        let withdrawn = self.withdrawals.iter().map(|one| format!("Withdrawn: {}\n", one.description));
        let lines = broken
            .iter()
            .copied()
            .map(line)
            .chain(unreached)
            .chain(uncaught)
            .chain(withdrawn)
            .chain(held.iter().copied().map(line));
        let listed = truncate(lines.collect::<String>().trim_end(), MAX_CHARACTERS / 2);
        format!("{listed}\n{}", self.text).trim().to_owned()
    }
}

impl Truncator<'_> {
    fn truncate(&mut self, value: Value, depth: usize) -> Value {
        match value {
            Value::String(text) => {
                self.attach(&text).unwrap_or_else(|| truncate(&self.redactor.redact(&text), self.characters)).into()
            }
            Value::Array(_) | Value::Object(_) if depth >= MAX_DEPTH => "[… nested deeper]".into(),
            Value::Array(mut items) => {
                let more = items.len().saturating_sub(self.items);
                let earlier = items
                    .last()
                    .and_then(Value::as_str)
                    .filter(|last| last.ends_with("items]"))
                    .map_or(0, |last| earlier_cut(last).1);
                items.truncate(self.items);
                let mark = (more > 0).then(|| format!("[… {} more items]", more + earlier.saturating_sub(1)).into());
                items.into_iter().map(|item| self.truncate(item, depth + 1)).chain(mark).collect()
            }
            Value::Object(mut fields) => {
                let earlier = fields.remove("…").as_ref().and_then(Value::as_str).map_or(0, |mark| earlier_cut(mark).1);
                let more = fields.len().saturating_sub(MAX_ITEMS) + earlier;
                let mark = (more > 0).then(|| ("…".to_owned(), format!("[… {more} more keys]").into()));
                let kept = fields
                    .into_iter()
                    .take(MAX_ITEMS)
                    .map(|(key, field)| (self.redactor.redact(&key), self.truncate(field, depth + 1)));
                Value::Object(kept.chain(mark).collect())
            }
            other => other,
        }
    }

    fn attach(&mut self, text: &str) -> Option<String> {
        let found = DATA_URL.captures(text)?;
        let base64 = &text[found[0].len()..];
        let is_whole = base64.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
        if !is_whole || base64.len() > MAX_IMAGE_BYTES || self.images.len() >= MAX_IMAGES {
            return Some(format!("[an image that is not attached: at most {MAX_IMAGES} whole ones of 3 MB are]"));
        }
        self.images.push(Image { media_type: found[1].into(), base64: base64.into() });
        Some(format!("[image {}, attached]", self.images.len()))
    }
}

fn earlier_cut(text: &str) -> (&str, usize) {
    EARLIER_CUT
        .captures(text)
        .map_or((text, 0), |found| (&text[..text.len() - found[0].len()], found[1].parse().unwrap_or_default()))
}

/// Truncates a text to `most` characters, and marks the cut.
pub fn truncate(text: &str, most: usize) -> String {
    let (whole, earlier) = earlier_cut(text);
    match whole.char_indices().nth(most) {
        Some((end, _)) => {
            format!("{}[… {} more characters]", &whole[..end], whole[end..].chars().count().saturating_add(earlier))
        }
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn text(value: Value, allowance: usize) -> String {
        ScriptOutcome::returned(value, allowance, &Redaction::default()).text
    }

    #[test]
    fn each_cut_is_marked_with_all_that_is_missing() {
        assert!(
            text(format!("{}[… 5 more characters]", "é".repeat(8010)).into(), 0).ends_with("é[… 15 more characters]")
        );
        let items: Value = (0..60).map(Value::from).chain(["[… 40 more items]".into()]).collect();
        assert!(text(items, 0).ends_with("49,\n  \"[… 50 more items]\"\n]"));
        assert!(
            text(Value::Object((100..160).map(|key| (key.to_string(), json!(0))).collect()), 0)
                .contains("[… 10 more keys]")
        );
        assert!(text((0..30).fold(json!(1), |inner, _| json!([inner])), 0).contains("nested deeper"));
        assert_eq!(text(Value::Null, 0), "null");
    }

    #[test]
    fn what_a_read_of_files_gave_arrives_whole() {
        let files = json!({ "files": ["a".repeat(8000), "b".repeat(8000), "c".repeat(8000)] });
        assert!(text(files.clone(), 0).ends_with("more characters]"));
        assert_eq!(text(files.clone(), files.to_string().len()), files.to_string());
    }

    #[test]
    fn an_image_at_any_depth_becomes_an_attachment() {
        let outcome = ScriptOutcome::returned(json!({ "a": ["data:image/png;base64,iVBO"] }), 0, &Redaction::default());
        assert!(outcome.text.contains("[image 1, attached]") && outcome.images[0].base64 == "iVBO");
    }
}
