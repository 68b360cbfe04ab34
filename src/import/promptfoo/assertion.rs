//! promptfoo's assertions, as this tester's.

use super::links::{DEEPEST_LINK, Links};
use super::template::{self, Variables};
use crate::assertion::{expected_answer, length, max_seconds, must_refuse, rubric, valid_json};
use crate::case::Node;
use crate::import::assertions::Assertions;
use crate::import::document::text_at;
use crate::import::notices::quoted;
use crate::import::text_match::{Extent, LetterCase, TextMatch};
use crate::import::{Import, Place};
use regex::Regex;
use std::sync::LazyLock;

/// One of the values that commas part. Quotes keep a comma in it.
static LISTED: LazyLock<Regex> = crate::pattern!(r#"\s*"([^"]*)"\s*(?:,|$)|([^,]+)"#);

const NO_EQUIVALENT: &str = "has no equivalent";

/// What became of a check: how it was changed, if it was, or else why it is left out.
type Outcome = Result<Option<&'static str>, String>;

struct Reader<'a, 'b> {
    variables: &'a Variables,
    links: &'a mut Links<'b>,
    import: &'a mut Import,
    assertions: Assertions,
}

pub fn read(stated: &[Node], variables: &Variables, links: &mut Links, import: &mut Import) -> Assertions {
    let mut reader = Reader { variables, links, import, assertions: Assertions::default() };
    reader.all(stated, 0);
    reader.assertions
}

impl Reader<'_, '_> {
    fn all(&mut self, stated: &[Node], depth: usize) {
        for node in stated {
            let kind = text_at(node, "type").unwrap_or_default();
            if let Some(change) =
                self.one(kind, node, depth).map(|change| change.map(String::from)).unwrap_or_else(Some)
            {
                self.import.note(Place::of(node), format!("The check {} {change}", quoted(kind)));
            }
        }
    }

    fn one(&mut self, kind: &str, node: &Node, depth: usize) -> Outcome {
        let (place, threshold) = (Place::of(node), text_at(node, "threshold"));
        if node.get("transform").is_some() {
            return Err("is left out: it is for what its `transform` makes of a reply".into());
        } else if text_at(node, "weight").and_then(|weight| weight.parse().ok()) == Some(0.0) {
            return Err("is left out: with a `weight` of 0, it always passes".into());
        }
        let unscored = threshold.map(|_| "passes or fails, with no threshold");
        match kind {
            "assert-set" if threshold.is_some() => return Err("is left out: only a part of it has to pass".into()),
            "assert-set" if depth >= DEEPEST_LINK => {
                return Err("is left out: it holds itself, or too many sets".into());
            }
            "assert-set" => {
                let inner = self.links.items_at(node, "assert", self.import);
                self.all(&inner, depth + 1);
            }
            "is-refusal" => self.assertions.set(place, &must_refuse::KIND),
            "is-json" => {
                self.assertions.set(place, &valid_json::KIND);
                return Ok(node.get("value").map(|_| "does not hold the reply to its schema"));
            }
            "latency" => {
                let milliseconds = threshold.or(text_at(node, "value")).and_then(|text| text.parse::<f64>().ok());
                let seconds = milliseconds.ok_or("is left out: it has no `threshold`")? / 1000.0;
                self.assertions.add(place, &max_seconds::KIND, [seconds.to_string()]);
            }
            "word-count" => {
                let value = node.get("value").ok_or("is left out: it has no `value`")?;
                for (key, limit) in [("min", &length::MIN_WORDS), ("max", &length::MAX_WORDS)] {
                    self.assertions.add(place, limit, text_at(value, key).or(value.text()));
                }
            }
            "llm-rubric" | "grade" | "g-eval" | "model-graded-closedqa" => {
                self.values(node)?.into_iter().for_each(|text| self.assertions.add(place, &rubric::KIND, [text]));
                return Ok(unscored);
            }
            "similar" | "factuality" | "model-graded-factuality" => {
                let answers = self.values(node)?;
                self.assertions.add(place, &expected_answer::KIND, answers);
                return Ok(unscored);
            }
            _ => return self.text(kind, node),
        }
        Ok(None)
    }

    fn text(&mut self, kind: &str, node: &Node) -> Outcome {
        let (is_negated, kind) = kind.strip_prefix("not-").map_or((false, kind), |kind| (true, kind));
        let letters = if kind.starts_with("icontains") { LetterCase::Ignored } else { LetterCase::Kept };
        let extent = match kind.trim_start_matches('i') {
            "contains" | "contains-all" | "contains-any" | "regex" => Extent::Anywhere,
            "starts-with" => Extent::Start,
            "equals" => Extent::Whole,
            _ => return Err(NO_EQUIVALENT.into()),
        };
        let (mut values, is_list) = (self.values(node)?, kind.ends_with("-all") || kind.ends_with("-any"));
        if is_list && node.get("value").and_then(Node::text).is_some() {
            let listed = values.iter().flat_map(|text| LISTED.captures_iter(text));
            let listed = listed.filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str().trim().to_owned()));
            values = listed.filter(|text| !text.is_empty()).collect();
        }
        if values.len() > 1 && !is_list {
            return Err("is left out: its value is a list".into());
        } else if values.len() > 1 && is_negated && kind.ends_with("-all") {
            return Err(NO_EQUIVALENT.into());
        }
        let matches = values.iter().map(|text| match kind {
            "regex" => TextMatch::regex(text, letters, ""),
            _ => TextMatch::literal(text, extent, letters),
        });
        match (is_negated, kind.ends_with("-any")) {
            (true, _) => self.assertions.forbid(Place::of(node), matches),
            (false, true) => self.assertions.require_any(Place::of(node), matches),
            (false, false) => self.assertions.require_all(Place::of(node), matches),
        }
        let is_spaced = kind != "regex" && values.iter().any(|text| text.trim_matches(' ') != text);
        Ok(is_spaced.then_some("does not look for the spaces at the ends of its value"))
    }

    /// Its texts, with their variables filled in.
    fn values(&mut self, node: &Node) -> Result<Vec<String>, String> {
        let value = node.get("value").ok_or("is left out: it has no `value`")?;
        let value = self.links.value(value, self.import).ok_or("is left out with its value")?;
        let filled = |item: &Node| {
            let text = item.text().ok_or("is left out: its value is not text")?;
            template::render(text, self.variables).map_err(|why| format!("is left out: {why}"))
        };
        let mut texts = value.items().iter().map(filled).collect::<Result<Vec<_>, String>>()?;
        texts.retain(|text| !text.trim().is_empty());
        if texts.is_empty() { Err("is left out: its value is empty".into()) } else { Ok(texts) }
    }
}
