//! Rasa's end-to-end tests and test stories. A domain file says what each named response shows.

use super::assertions::Assertions;
use super::document::{is_blank, items_at, text_at};
use super::notices::quoted;
use super::suite::Turn;
use super::text_match::{Extent, LetterCase, TextMatch};
use super::{Import, Place};
use crate::assertion::{expected_answer, must_offer};
use crate::case::{Action, Node};
use regex::Regex;
use std::collections::HashMap;
use std::sync::LazyLock;

/// `[Berlin](city)` and `[Berlin]{"entity": "city"}`.
static ENTITY: LazyLock<Regex> = crate::pattern!(r"\[([^\]]+)\](?:\([^)]+\)|\{[^}]+\}|\[\{.*?\}\])");
static SLOT: LazyLock<Regex> = crate::pattern!(r"\{\{[^{}]*\}\}|\{[^{}]*\}");
/// A page shows no address of a link, no marks of emphasis and no list's bullets.
static MARKDOWN: LazyLock<Regex> = crate::pattern!(r"(?m)\[([^\]]+)\]\([^)]+\)|\*\*|`|^\s*(?:[-*]|\d+\.) ");

#[derive(Default)]
pub struct Project {
    tests: Vec<Node>,
    /// The variations of each response.
    responses: HashMap<String, Vec<Node>>,
}

/// The turns so far, and the label of each payload that the last reply offers.
#[derive(Default)]
struct Conversation {
    turns: Vec<Turn>,
    buttons: HashMap<String, String>,
}

impl Project {
    /// Whether it is Rasa's.
    pub fn read_document(&mut self, node: &Node, import: &mut Import) -> bool {
        let tests = ["test_cases", "stories"].into_iter().flat_map(|key| items_at(node, key));
        let tests: Vec<_> = tests.filter(|test| test.get("steps").is_some()).cloned().collect();
        let responses: Vec<_> = node.get("responses").into_iter().flat_map(Node::entries).collect();
        if tests.is_empty() && !responses.iter().any(|(name, _)| name.starts_with("utter_")) {
            return false;
        }
        let unread = node.entries().filter(|(key, _)| !["test_cases", "stories", "responses", "version"].contains(key));
        for (key, value) in unread.filter(|_| !tests.is_empty()) {
            import.note(Place::of(value), format!("{} has no equivalent in a browser", quoted(key)));
        }
        self.responses.extend(responses.into_iter().map(|(name, texts)| (name.into(), texts.items().to_vec())));
        self.tests.extend(tests);
        true
    }

    pub fn convert(&self, import: &mut Import) {
        for test in &self.tests {
            for (key, value) in test.entries().filter(|(key, _)| !["test_case", "story", "steps"].contains(key)) {
                import.note(Place::of(value), format!("{} has no equivalent in a browser", quoted(key)));
            }
            let mut conversation = Conversation::default();
            for step in items_at(test, "steps") {
                if let Some(text) = text_at(step, "user") {
                    conversation.send(Place::of(step), text.trim(), import);
                } else if ["user", "intent", "or", "checkpoint"].iter().any(|key| step.get(key).is_some()) {
                    import.note(Place::of(step), "This test is left out from here on: the step has no `user` text");
                    break;
                }
                let assertions = items_at(step, "assertions").iter().flat_map(Node::entries);
                for (key, value) in step.entries().chain(assertions) {
                    self.check(key, value, &mut conversation, import);
                }
            }
            let name = text_at(test, "test_case").or(text_at(test, "story")).unwrap_or_default();
            import.add_conversation(name, conversation.turns);
        }
    }

    fn check(&self, key: &str, value: &Node, conversation: &mut Conversation, import: &mut Import) {
        let (place, Conversation { turns, buttons }) = (Place::of(value), conversation);
        let Some(Turn { assertions, .. }) = turns.last_mut() else {
            return import.note(place, "What comes before the first message is not checked");
        };
        let is_negated = key == "bot_did_not_utter";
        let parts = match key {
            "user" | "assertions" => Vec::new(),
            "bot_uttered" | "bot_did_not_utter" => value.entries().collect(),
            "generative_response_is_grounded" if value.get("ground_truth").is_some() => value.entries().collect(),
            _ => vec![(key, value)],
        };
        for (key, value) in parts.into_iter().filter(|(_, value)| !is_blank(value)) {
            let matches = match (key, value.text()) {
                ("bot", Some(text)) => vec![shown(text)],
                // A reply may be several messages, and the pattern is for one of them.
                ("text_matches", Some(source)) => {
                    vec![TextMatch::regex(source, LetterCase::Kept, if source.contains(['^', '$']) { "m" } else { "" })]
                }
                ("utter" | "utter_name" | "action", Some(name)) if key != "action" || name.starts_with("utter_") => {
                    self.response(name, place, buttons, import)
                }
                ("buttons", _) if !is_negated => {
                    offer(value, assertions, buttons);
                    continue;
                }
                ("ground_truth", text) => {
                    assertions.add(place, &expected_answer::KIND, text);
                    continue;
                }
                _ => {
                    import.note(place, format!("{} has no equivalent in a browser", quoted(key)));
                    continue;
                }
            };
            if is_negated { assertions.forbid(place, matches) } else { assertions.require_any(place, matches) }
        }
    }

    /// Its variations. The labels of its buttons are remembered for the next message.
    fn response(
        &self,
        name: &str,
        place: Place,
        buttons: &mut HashMap<String, String>,
        import: &mut Import,
    ) -> Vec<TextMatch> {
        let Some(variations) = self.responses.get(name) else {
            import.note(place, "A named response is not checked: give the domain file that has its text too");
            return Vec::new();
        };
        buttons.extend(variations.iter().flat_map(|one| items_at(one, "buttons")).filter_map(payload_and_label));
        let is_fixed = |one: &Node| {
            let is_rephrased = one
                .get("metadata")
                .and_then(|own| text_at(own, "rephrase"))
                .is_some_and(|flag| flag.eq_ignore_ascii_case("true"));
            !is_rephrased
                && text_at(one, "text").is_some_and(|text| {
                    !text.contains("{%") && SLOT.replace_all(text, "").contains(char::is_alphanumeric)
                })
        };
        if !variations.iter().all(is_fixed) {
            import.note(place, format!("The response {} is not checked: it has no fixed text", quoted(name)));
            return Vec::new();
        }
        variations.iter().filter_map(|one| text_at(one, "text")).map(shown).collect()
    }
}

impl Conversation {
    fn send(&mut self, place: Place, text: &str, import: &mut Import) {
        let label = self.buttons.remove(text).filter(|_| text.starts_with('/'));
        if text.starts_with('/') && label.is_none() {
            import.note(place, "A payload that starts with / is typed as it is. If a button sends it, write `click`");
        }
        let action = label.map_or_else(|| Action::Type(ENTITY.replace_all(text, "$1").into_owned()), Action::Click);
        self.buttons.clear();
        self.turns.push(Turn::new(place, action));
    }
}

/// A response as a page shows it, with any text in place of a slot.
fn shown(text: &str) -> TextMatch {
    let text = MARKDOWN.replace_all(text, "$1");
    let pieces: Vec<_> = SLOT.split(&text).flat_map(str::lines).collect();
    TextMatch::wildcard(&pieces, Extent::Anywhere, LetterCase::Ignored)
}

fn payload_and_label(button: &Node) -> Option<(String, String)> {
    // A domain doubles the braces of a payload.
    let payload = text_at(button, "payload")?.trim().replace("{{", "{").replace("}}", "}");
    Some((payload, text_at(button, "title")?.trim().into()))
}

fn offer(offered: &Node, assertions: &mut Assertions, buttons: &mut HashMap<String, String>) {
    for button in offered.items() {
        assertions.add(Place::of(button), &must_offer::KIND, text_at(button, "title"));
        buttons.extend(payload_and_label(button));
    }
}
