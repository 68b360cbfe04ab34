//! promptfoo's configurations and tests. Each test is sent once for each prompt and each value of its variables.

mod assertion;
mod links;
mod prompt;
mod table;
mod template;

pub use table::{is_its_table, tests_of_table};

use super::document::{self, is_blank, items_at, text_at};
use super::notices::quoted;
use super::suite::Turn;
use super::{Import, Place, Source};
use crate::case::{MOST_QUESTIONS, Node, NodeValue};
use indexmap::IndexMap;
use links::Links;
use prompt::Prompt;
use template::Variables;

const READ_KEYS: [&str; 8] =
    ["description", "prompts", "tests", "defaultTest", "scenarios", "assertionTemplates", "definitions", "$schema"];
const TEST_KEYS: [&str; 8] = ["vars", "assert", "description", "options", "metadata", "threshold", "provider", "path"];
/// Tests that give no question count too, so that every import ends.
const MOST_TRIES: usize = 5 * MOST_QUESTIONS;

pub fn is_configuration(node: &Node) -> bool {
    let has = |keys: &[&str]| keys.iter().any(|key| node.get(key).is_some());
    (has(&["prompts", "defaultTest", "providers", "targets"]) && has(&["tests", "scenarios", "providers", "redteam"]))
        || items_at(node, "tests").iter().any(|test| test.text().is_some() || is_test(test))
}

fn is_test(node: &Node) -> bool {
    ["vars", "assert", "$ref"].iter().any(|key| node.get(key).is_some())
}

pub fn is_its_document(node: &Node) -> bool {
    is_configuration(node) || node.items().iter().any(is_test)
}

struct Reader<'a> {
    links: Links<'a>,
    prompts: Vec<Prompt>,
    /// By the id of the conversation, and the prompt.
    conversations: IndexMap<(String, usize), Vec<Turn>>,
    tries: usize,
}

/// A test with what it inherits.
#[derive(Default)]
struct Test {
    variables: Variables,
    assertions: Vec<Node>,
    options: IndexMap<String, Node>,
    tags: Vec<String>,
    conversation: Option<String>,
}

/// A configuration, a list of tests or one test.
pub fn read(source: &Source, node: &Node, import: &mut Import) {
    let mut links = Links::new(source, node);
    let prompts = node.get("prompts").filter(|_| !is_test(node));
    let prompts = prompts.map(|prompts| prompt::read(prompts, &mut links, import)).unwrap_or_default();
    let mut reader = Reader { links, prompts, conversations: IndexMap::new(), tries: 0 };
    if is_configuration(node) || node.get("tests").is_some() {
        reader.configuration(node, import);
    } else {
        reader.links.items(node, import).iter().for_each(|test| reader.test(&[test], import));
    }
    let mut conversations: Vec<_> = reader.conversations.into_iter().map(|((name, _), turns)| (name, turns)).collect();
    // Prompts that differ only in their instructions give the same conversation.
    conversations.dedup_by(|(name, turns), (other_name, others)| {
        name == other_name && turns.iter().map(|turn| &turn.action).eq(others.iter().map(|turn| &turn.action))
    });
    conversations.into_iter().for_each(|(name, turns)| import.add_conversation(&name, turns));
}

impl Reader<'_> {
    fn configuration(&mut self, node: &Node, import: &mut Import) {
        for (key, value) in node.entries().filter(|(key, _)| !READ_KEYS.contains(key)) {
            import.note(Place::of(value), format!("{} has no equivalent", quoted(key)));
        }
        let defaults = self.links.items_at(node, "defaultTest", import);
        let mut tests = self.links.items_at(node, "tests", import);
        // With no tests, promptfoo sends each prompt once.
        if ["tests", "scenarios", "redteam"].iter().all(|key| items_at(node, key).is_empty()) {
            tests.push(document::object::<&str>(Place::of(node), []));
        }
        for test in &tests {
            self.test(&defaults.iter().chain([test]).collect::<Vec<_>>(), import);
        }
        for scenario in self.links.items_at(node, "scenarios", import) {
            let [settings, tests] = ["config", "tests"].map(|key| {
                let empty = document::object::<&str>(Place::of(&scenario), []);
                Some(self.links.items_at(&scenario, key, import))
                    .filter(|items| !items.is_empty())
                    .unwrap_or(vec![empty])
            });
            let pairs = settings.iter().flat_map(|setting| tests.iter().map(move |test| [setting, test]));
            for pair in pairs.take(MOST_TRIES + 1) {
                self.test(&defaults.iter().chain(pair).collect::<Vec<_>>(), import);
            }
        }
    }

    /// The last layer is the test itself, and overrides the others.
    fn test(&mut self, layers: &[&Node], import: &mut Import) {
        let Some(place) = layers.last().map(|test| Place::of(test)) else { return };
        let mut test = Test::default();
        if !self.may_try(place, import) || layers.iter().any(|layer| self.inherit(layer, &mut test, import).is_none()) {
            return;
        }
        let option = |key| test.options.get(key).and_then(Node::text).unwrap_or_default();
        if let Some(transform) = ["transform", "postprocess"].iter().find_map(|key| test.options.get(*key)) {
            import
                .note(Place::of(transform), "The checks are left out: they are for what `transform` makes of a reply");
            test.assertions.clear();
        }
        for variables in template::combinations(&test.variables, option("disableVarExpansion") != "true") {
            if !self.may_try(place, import) {
                return;
            }
            let variables = template::resolved(variables);
            let assertions = assertion::read(&test.assertions, &variables, &mut self.links, import);
            for (index, text) in prompt::messages(&self.prompts, &variables, place, import) {
                let text = [option("prefix"), &text, option("suffix")].concat();
                let turn =
                    Turn { assertions: assertions.clone(), tags: test.tags.clone(), ..Turn::typed(place, &text) };
                let has_history = self.prompts.get(index).is_some_and(Prompt::has_history);
                match test.conversation.clone().or(has_history.then(String::new)) {
                    Some(name) => self.conversations.entry((name, index)).or_default().push(turn),
                    None => import.add_conversation("", vec![turn]),
                }
            }
        }
    }

    fn may_try(&mut self, place: Place, import: &mut Import) -> bool {
        self.tries += self.prompts.len().max(1);
        let may = self.tries <= MOST_TRIES && !import.is_full();
        if !may {
            import.note_full(place);
        }
        may
    }

    /// None if the test cannot be sent.
    fn inherit(&mut self, layer: &Node, test: &mut Test, import: &mut Import) -> Option<()> {
        // A row of a JSON file may be the variables alone.
        if layer.entries().all(|(key, _)| !TEST_KEYS.contains(&key)) {
            self.variables(layer, test, import);
            return Some(());
        }
        for (key, value) in layer.entries().filter(|(_, value)| !is_blank(value)) {
            let place = Place::of(value);
            match key {
                "description" => {}
                "vars" => {
                    let sets = Some(self.links.items(value, import)).filter(|sets| !sets.is_empty())?;
                    sets.iter().for_each(|set| self.variables(set, test, import));
                }
                "assert" => test.assertions.extend(self.links.items(value, import)),
                "threshold" => import.note(place, "`threshold` has no equivalent, so every check must pass"),
                "path" => {
                    import.note(place, "The tests that code makes are left out");
                    return None;
                }
                "options" | "metadata" => {
                    let settings = self.links.dereferenced(value, import)?;
                    settings.entries().for_each(|(name, value)| test.set(key, name, value, import));
                }
                _ => import.note(place, format!("{} has no equivalent", quoted(key))),
            }
        }
        let provider = layer.get("provider").and_then(|provider| provider.text().or(text_at(provider, "id")));
        if provider.is_some_and(|id| id.ends_with("simulated-user")) {
            import.note(Place::of(layer), "The tests of a simulated user are left out. Write them as `goals`");
            return None;
        }
        Some(())
    }

    fn variables(&mut self, set: &Node, test: &mut Test, import: &mut Import) {
        for (name, value) in set.entries() {
            // One that cannot be read has no value, which stops only the prompts and checks that use it.
            let read = match &value.value {
                NodeValue::List(items) => {
                    let items: Option<Vec<_>> = items.iter().map(|item| self.links.value(item, import)).collect();
                    items.map(|items| document::list(Place::of(value), items))
                }
                _ => self.links.value(value, import),
            };
            match read {
                Some(value) => test.variables.insert(name.into(), value),
                None => test.variables.shift_remove(name),
            };
        }
    }
}

impl Test {
    fn set(&mut self, group: &str, name: &str, value: &Node, import: &mut Import) {
        match (group, name) {
            ("options", "prefix" | "suffix" | "transform" | "postprocess" | "disableVarExpansion") => {
                self.options.insert(name.into(), value.clone());
            }
            ("metadata", "conversationId") => self.conversation = value.text().map(String::from),
            ("metadata", "tags" | "category") => self.tags.extend(value.texts().into_iter().map(String::from)),
            _ => import.note(Place::of(value), format!("{} has no equivalent", quoted(&format!("{group}.{name}")))),
        }
    }
}
