//! What the lines of a `#bot` section check.

use super::line::{Prefixed, command, is_json, note_unknown_name, prefixed};
use super::memory::{self, VARIABLE};
use super::{Scripts, Section};
use crate::assertion::{length, must_link, must_offer, pattern};
use crate::import::notices::quoted;
use crate::import::suite::Turn;
use crate::import::text_match::{Extent, LetterCase, TextMatch, escaped};
use crate::import::{Import, Place};
use regex::Regex;
use std::sync::LazyLock;

static BREAK: LazyLock<Regex> = crate::pattern!(r"(?i)</?(?:p|br|li|div)\b[^>]*>");
static TAG: LazyLock<Regex> = crate::pattern!(r"</?[A-Za-z][^>]*>");
/// A page draws the marks of a list, so they may not be in its text.
static BULLET: LazyLock<Regex> = crate::pattern!(r"\n(?:[-•]|\d+[.)]) ");

#[derive(Clone, Copy)]
pub struct Matching {
    syntax: Syntax,
    is_whole: bool,
    letters: LetterCase,
}

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    Literal,
    Wildcard,
    Regex,
}

impl Matching {
    const USUAL: Self = Self { syntax: Syntax::Wildcard, is_whole: false, letters: LetterCase::Ignored };

    /// Of a mode such as `regexpIgnoreCase`, or an asserter such as `TEXT_REGEXP_ANY_IC`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let is_equality = has(&["equals"]) || ["text", "text_ic"].contains(&&*name);
        let syntax = match () {
            () if has(&["regexp"]) => Syntax::Regex,
            () if has(&["wildcard"]) => Syntax::Wildcard,
            () if has(&["include", "contains"]) || is_equality => Syntax::Literal,
            () => return None,
        };
        let letters = if has(&["ignorecase", "lowercase", "_ic"]) { LetterCase::Ignored } else { LetterCase::Kept };
        Some(Self { syntax, is_whole: is_equality || has(&["exact"]), letters })
    }
}

pub struct Reader<'a> {
    pub scripts: &'a Scripts,
    /// Botium checks each message by itself, and this tester all that answers one turn.
    pub is_one_message: bool,
    /// The sections that may use what this one captures.
    pub later: &'a [Section],
    pub captured: &'a [String],
    pub turn: &'a mut Turn,
    pub import: &'a mut Import,
}

impl Reader<'_> {
    pub fn read(&mut self, section: &Section) {
        if section.lines.iter().any(|(_, line)| line.starts_with("CONDITIONAL_STEP_")) {
            return self.import.note(section.place, "This step is left out: it holds only under a condition");
        }
        // Lines of text make one message, but a forbidden one stands alone.
        let mut checks: Vec<(Place, String)> = Vec::new();
        let mut message: Option<usize> = None;
        for (place, line) in &section.lines {
            let Prefixed { is_negated, rest, .. } = prefixed(line);
            let is_text = command(rest).is_none();
            if is_text && self.scripts.variants(rest).is_none() {
                note_unknown_name(rest, *place, self.import);
            }
            match message.filter(|_| is_text && !is_negated) {
                Some(index) => checks[index].1.extend(["\n", line]),
                None => {
                    message = message.or(is_text.then_some(checks.len()));
                    checks.push((*place, line.clone()));
                }
            }
        }
        for (place, line) in checks {
            if let Some(change) = self.check(place, &line) {
                self.import.note(place, format!("{} {change}", quoted(&line)));
            }
        }
    }

    /// Says what was changed or left out.
    fn check(&mut self, place: Place, line: &str) -> Option<&'static str> {
        let Prefixed { is_optional, is_negated, rest } = prefixed(line);
        let (matching, texts, needs_all) = match command(rest) {
            _ if is_optional => return Some("is optional, and is left out"),
            None if is_json(rest) => return Some("has no equivalent"),
            None => (self.scripts.matching.unwrap_or(Matching::USUAL), vec![rest.to_owned()], false),
            Some(("BUTTONS", labels)) if !is_negated && !labels.is_empty() => return self.buttons(place, &labels),
            Some(("HASLINK", links)) if !is_negated && !links.is_empty() => {
                links.iter().for_each(|link| self.turn.assertions.add(place, &must_link::KIND, [link]));
                return None;
            }
            Some(("RESPONSE_LENGTH", limits)) if !is_negated && self.is_one_message && !limits.is_empty() => {
                self.turn.assertions.add(place, &length::MAX_CHARACTERS, limits.first());
                return (limits.len() > 1).then_some("does not count the messages");
            }
            Some((keyword, texts)) => match Matching::named(keyword).filter(|_| keyword.starts_with("TEXT")) {
                // With no argument, it asks for any text.
                Some(_) if texts.is_empty() => (Matching::USUAL, vec!["*".into()], false),
                Some(matching) => (matching, texts, keyword.contains("_ALL")),
                None => return Some("has no equivalent"),
            },
        };
        let texts = texts.into_iter().flat_map(|text| self.scripts.variants(&text).unwrap_or(vec![text]));
        let texts: Vec<_> = texts.collect();
        if is_negated && texts.iter().any(|text| VARIABLE.is_match(text)) {
            return Some("is left out: its variable has no value");
        }
        let matches: Vec<_> = texts.iter().map(|text| self.text_match(place, text, matching, is_negated)).collect();
        match (is_negated, needs_all && matches.len() > 1) {
            (true, true) => return Some("has no equivalent"),
            (true, false) => self.turn.assertions.forbid(place, matches),
            (false, true) => self.turn.assertions.require_all(place, matches),
            (false, false) => self.turn.assertions.require_any(place, matches),
        }
        (!self.is_one_message && (is_negated || matching.is_whole))
            .then_some("is for one of several messages, and is now looked for anywhere in them all")
    }

    fn buttons(&mut self, place: Place, labels: &[String]) -> Option<&'static str> {
        let labels: Vec<_> = labels.iter().map(|label| label.trim_matches('*')).collect();
        let is_plain = |label: &&str| !label.contains(['*', '{']) && !VARIABLE.is_match(label);
        for label in labels.iter().copied().filter(is_plain) {
            self.turn.assertions.add(place, &must_offer::KIND, [label]);
        }
        (!labels.iter().all(is_plain)).then_some("is checked only for its plain labels")
    }

    fn text_match(&mut self, place: Place, text: &str, matching: Matching, is_negated: bool) -> TextMatch {
        let Matching { syntax, is_whole, letters } = matching;
        if syntax == Syntax::Regex {
            if let Some(variable) = VARIABLE.find(text) {
                self.import
                    .note(place, format!("The variable {} has no value in a pattern", quoted(variable.as_str())));
            }
            // Botium joins the lines of a message.
            return self.with_captured(TextMatch::regex(text, letters, if self.is_one_message { "s" } else { "sm" }));
        }
        let text = html_escape::decode_html_entities(&TAG.replace_all(&BREAK.replace_all(text, " "), "")).into_owned();
        let text = BULLET.replace_all(&text, "\0");
        let text = if syntax == Syntax::Wildcard { text.replace('*', "\0") } else { text.into_owned() };
        if !is_negated {
            self.capture(place, &text);
        }
        let text = VARIABLE.replace_all(&text, "\0").replace('\n', " ");
        let extent = if is_whole && self.is_one_message { Extent::Whole } else { Extent::Anywhere };
        self.with_captured(TextMatch::wildcard(&text.split('\0').collect::<Vec<_>>(), extent, letters))
    }

    /// What an earlier step has captured is no literal text.
    fn with_captured(&self, mut found: TextMatch) -> TextMatch {
        for name in self.captured {
            let variable = format!("${{{name}}}");
            found.pattern = found
                .pattern
                .replace(&regex::escape(&variable), &variable)
                .replace(&variable.replace('{', r"\{"), &variable);
        }
        found
    }

    /// A variable takes the word that stands in its place.
    fn capture(&mut self, place: Place, text: &str) {
        for found in VARIABLE.captures_iter(text) {
            let (name, range) = (&found[1], found.get_match().range());
            let [before, after] =
                [&text[..range.start], &text[range.end..]].map(|side| VARIABLE.replace_all(side, "\0"));
            let (before, after) =
                (before.rsplit('\0').next().unwrap_or_default(), after.split('\0').next().unwrap_or_default());
            let source = format!(r"(?i){}\s*(\S+)\s*{}", escaped(before), escaped(after));
            let is_placed = !before.trim().is_empty() || !after.trim().is_empty();
            if is_placed && memory::names(self.later).contains(name) && pattern::validate(&source).is_ok() {
                self.turn.capture.entry(name.into()).or_insert(source);
            } else {
                self.import.note(place, format!("The variable {} stands for any text", quoted(&found[0])));
            }
        }
    }
}
