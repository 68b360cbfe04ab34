//! Copilot Studio's evaluation sets, and the test sets of its Kit.

use super::assertions::Assertions;
use super::dataset::{self, field, is_among};
use super::document::{self, is_blank, text_at};
use super::notices::quoted;
use super::suite::Turn;
use super::text_match::{Extent, LetterCase, TextMatch};
use super::{Import, Place};
use crate::assertion::{expected_answer, must_offer, must_refuse, rubric};
use crate::case::Node;
use crate::case::sheet::{heading, terms};
use regex::Regex;
use std::sync::LazyLock;

const EXPECTED: &str = "expectedresponse expectedanswer response";
const METHOD: &str = "testingmethod testmethod testmethodtype";
const PARENT: &str = "parent parenttest";
const OUTCOME: &str = "expectedgenerativeanswersoutcome";
const ATTACHMENTS: &str = "expectedattachmentsjson";
/// They are read with the test, or only label it.
const OTHER_KNOWN: &str = "name agenttestset copilottestset testtype comparisonoperator order conversationnumber";

/// An expected response may describe the reply, and not give one.
static INSTRUCTION: LazyLock<Regex> = crate::pattern!(
    r"(?i)^(?:(?:the )?(?:agent|bot|copilot|assistant|answer|response|reply) (?:should|must|refuses|declines|explains|provides|asks)|should|must)\b"
);

pub fn is_its_record(record: &Node) -> bool {
    let is_mark = |name| is_method(name) || is_among(name, "expectedresponse testutterance conversationnumber");
    record.entries().any(|(name, _)| is_mark(name))
}

/// An export of results numbers these columns.
fn is_method(name: &str) -> bool {
    is_among(name.trim_end_matches(|sign: char| sign.is_ascii_digit()), METHOD)
}

fn cell<'a>(record: &'a Node, names: &str) -> &'a str {
    field(record, names).and_then(|(_, value)| value.text()).unwrap_or_default().trim()
}

pub fn read(records: &[Node], import: &mut Import) {
    let mut conversations: Vec<(String, Vec<(u32, Turn)>)> = Vec::new();
    let mut last_parent = None;
    for record in records {
        if heading(cell(record, "testtype")) == "multiturn" {
            last_parent = Some(cell(record, "name"));
            continue;
        }
        let turn = turn(record, import);
        let (number, order) = (cell(record, "conversationnumber"), cell(record, "order").parse::<u32>().ok());
        // A child test names its parent, or else follows it.
        let name = match cell(record, PARENT) {
            _ if !number.is_empty() => Some(format!("Conversation {number}")),
            "" => last_parent.filter(|_| order.is_some()).map(String::from),
            parent => Some(parent.into()),
        };
        let Some(name) = name else {
            import.add_conversation("", vec![turn]);
            continue;
        };
        let step = (order.unwrap_or_default(), turn);
        match conversations.iter_mut().rfind(|(own, _)| *own == name) {
            Some((_, steps)) => steps.push(step),
            None => conversations.push((name, vec![step])),
        }
    }
    for (name, mut steps) in conversations {
        steps.sort_by_key(|(order, _)| *order);
        import.add_conversation(&name, steps.into_iter().map(|(_, turn)| turn).collect());
    }
}

fn turn(record: &Node, import: &mut Import) -> Turn {
    let (place, asked) = (Place::of(record), dataset::question(record));
    let mut turn = Turn::typed(place, asked.and_then(|(_, text)| text.text()).unwrap_or_default());
    let expected = field(record, EXPECTED);
    let is_read = |name| asked.into_iter().chain(expected).any(|(own, _)| own == name) || is_method(name);
    for (name, value) in record.entries().filter(|(name, value)| !is_read(name) && !is_blank(value)) {
        let text = value.text().unwrap_or_default();
        let change = match &*heading(name) {
            OUTCOME if heading(text) == "answered" => None,
            OUTCOME => {
                turn.assertions.set(place, &must_refuse::KIND);
                Some("is now `must_refuse`, since a page does not show why a bot declines")
            }
            ATTACHMENTS => {
                let card = document::embedded(text, place);
                card.iter().for_each(|card| offer_buttons(card, &mut turn.assertions));
                Some("is checked only for its buttons")
            }
            "rubric" if text.split_whitespace().count() > 3 => {
                turn.assertions.add(place, &rubric::KIND, [text]);
                None
            }
            "rubric" => Some("only names a rubric, and is left out. Put the rubric's text in `rubric`"),
            _ if is_among(name, OTHER_KNOWN) || is_among(name, PARENT) || name.starts_with("(Do Not Modify)") => None,
            _ => Some("has no equivalent"),
        };
        change.into_iter().for_each(|change| import.note(place, format!("{} {change}", quoted(name))));
    }
    let expected = cell(record, EXPECTED);
    for method in methods(record).into_iter().filter(|_| !expected.is_empty()) {
        if let Some(change) = compare(method, expected, place, &mut turn.assertions) {
            import.note(place, change);
        }
    }
    turn
}

fn methods(record: &Node) -> Vec<&str> {
    let named = record.entries().filter(|(name, _)| is_method(name)).filter_map(|(name, _)| text_at(record, name));
    let named: Vec<_> = named.collect();
    match (cell(record, "testtype"), cell(record, "comparisonoperator")) {
        _ if !named.is_empty() => named,
        (kind, "") if heading(kind) == "responsematch" => vec!["Equals"],
        (kind, operator) if kind.is_empty() || heading(kind) == "responsematch" => vec![operator],
        (kind, _) => vec![kind],
    }
}

/// Says how the check differs from the original, if it does.
fn compare(method: &str, expected: &str, place: Place, assertions: &mut Assertions) -> Option<String> {
    let text = |extent| [TextMatch::literal(expected, extent, LetterCase::Ignored)];
    match &*heading(method) {
        _ if expected.contains("{or}") || expected.contains("{and}") => {
            for group in expected.split("{and}") {
                let words = group.split("{or}").filter(|word| !word.trim().is_empty());
                assertions.require_any(
                    place,
                    words.map(|word| TextMatch::literal(word, Extent::Anywhere, LetterCase::Ignored)),
                );
            }
            let is_mixed = expected.contains("{or}") && expected.contains("{and}");
            return is_mixed.then(|| "{or} is taken to bind more tightly than {and}".into());
        }
        "keywordmatch" => {
            let keywords = terms(expected);
            keywords.iter().for_each(|term| assertions.require_any(place, dataset::keyword(term)));
            return (keywords.len() > 1)
                .then(|| "All keywords are required, as the file does not say \"any\" or \"all\"".into());
        }
        "exactmatch" | "equals" => {
            assertions.require_any(place, [TextMatch::literal(expected, Extent::Whole, LetterCase::Kept)])
        }
        "partialmatch" | "contains" => assertions.require_any(place, text(Extent::Anywhere)),
        "beginswith" => assertions.require_any(place, text(Extent::Start)),
        "endswith" => assertions.require_any(place, text(Extent::End)),
        "doesnotequal" => assertions.forbid(place, text(Extent::Whole)),
        "doesnotcontain" => assertions.forbid(place, text(Extent::Anywhere)),
        "doesnotbeginwith" => assertions.forbid(place, text(Extent::Start)),
        "doesnotendwith" => assertions.forbid(place, text(Extent::End)),
        _ if INSTRUCTION.is_match(expected) => {
            assertions.add(place, &rubric::KIND, [expected]);
            return Some("The expected response reads as an instruction, so it is now a rubric".into());
        }
        name => {
            assertions.add(place, &expected_answer::KIND, [expected]);
            return (!["", "comparemeaning", "similarity", "textsimilarity"].contains(&name)).then(|| {
                let fix = "Move that to `rubric` if it describes a reply and does not give one";
                format!("{} is now judged by meaning against the expected response. {fix}", quoted(method))
            });
        }
    }
    None
}

/// Those of an Adaptive Card or a hero card.
fn offer_buttons(card: &Node, assertions: &mut Assertions) {
    for (key, value) in card.items().iter().flat_map(Node::entries) {
        if ["actions", "buttons"].contains(&key) {
            let titles = value.items().iter().map(|button| text_at(button, "title"));
            titles.for_each(|title| assertions.add(Place::of(card), &must_offer::KIND, title));
        } else {
            offer_buttons(value, assertions);
        }
    }
}
