//! Botium's YAML and JSON, and its `botium.json`.

use super::bot::Matching;
use super::line::{command, prefixed};
use super::{Convo, Scripts, Section};
use crate::case::Node;
use crate::import::document::{items_at, text_at};
use crate::import::notices::quoted;
use crate::import::{Import, Place};
use std::time::Duration;

impl Scripts {
    /// Whether it is Botium's.
    pub fn read_document(&mut self, node: &Node, import: &mut Import) -> bool {
        let has_utterances = node.get("utterances").is_some_and(|named| named.entries().next().is_some());
        if !has_utterances
            && !["convos", "partialConvos", "scriptingMemory", "botium"].iter().any(|key| node.get(key).is_some())
        {
            return false;
        }
        for (key, value) in node.entries() {
            let mut convos = || items_at(node, key).iter().map(|convo| read_convo(convo, import)).collect::<Vec<_>>();
            match key {
                "convos" => self.convos.extend(convos()),
                "partialConvos" => {
                    self.fragments.extend(convos().into_iter().map(|convo| (convo.name, convo.sections)))
                }
                "utterances" => value.entries().for_each(|(name, variants)| {
                    self.utterances
                        .entry(name.into())
                        .or_default()
                        .extend(variants.texts().into_iter().map(String::from))
                }),
                "scriptingMemory" => self.read_memory(value),
                "botium" => (value.get("Capabilities").into_iter().flat_map(Node::entries))
                    .for_each(|(name, value)| self.take_capability(name, value, import)),
                _ => import.note(Place::of(value), format!("{} has no equivalent", quoted(key))),
            }
        }
        true
    }

    fn read_memory(&mut self, cases: &Node) {
        self.memory.add_lines(cases.texts().into_iter());
        for (case, values) in cases.items().iter().filter_map(|case| Some((case, case.get("values")?))) {
            let name = case.get("header").and_then(|header| text_at(header, "name")).unwrap_or_default();
            self.memory.add(name, values.entries().map(|(name, value)| (name, value.text().unwrap_or_default())));
        }
    }

    fn take_capability(&mut self, name: &str, value: &Node, import: &mut Import) {
        let text = value.text().unwrap_or_default().trim();
        let css = Some(text.to_owned()).filter(|selector| !selector.is_empty() && !selector.starts_with(['/', '(']));
        match (name, text.parse()) {
            ("WEBDRIVERIO_URL", _) => import.url = Some(text.into()),
            ("WEBDRIVERIO_INPUT_ELEMENT", _) if css.is_some() => import.selectors.input = css,
            ("WEBDRIVERIO_INPUT_ELEMENT_SENDBUTTON", _) if css.is_some() => import.selectors.send = css,
            ("WAITFORBOTTIMEOUT", Ok(milliseconds @ 100..=600_000)) => {
                import.limits.reply = Duration::from_millis(milliseconds)
            }
            ("SCRIPTING_MATCHING_MODE", _) if Matching::named(text).is_some() => self.matching = Matching::named(text),
            ("SCRIPTING_ENABLE_MEMORY", _) if text == "true" => {}
            _ => import.note(Place::of(value), format!("{} is left out", quoted(name))),
        }
    }
}

fn read_convo(convo: &Node, import: &mut Import) -> Convo {
    let mut sections = Vec::new();
    for (tag, items) in items_at(convo, "steps").iter().flat_map(Node::entries) {
        let mut section = Section::new(tag, Place::of(items), "");
        for item in items.items().iter().filter(|item| !item.is_null()) {
            let (place, line) = (Place::of(item), item.text().map_or_else(|| written_out(item), String::from));
            match item.text().is_some() || line.starts_with("INCLUDE ") || command(prefixed(&line).rest).is_some() {
                true => section.lines.extend(Section::new(tag, place, &line).lines),
                false => import.note(place, format!("{} has no equivalent", quoted(line.trim()))),
            }
        }
        sections.push(section);
    }
    Convo { name: text_at(convo, "name").unwrap_or_default().into(), sections }
}

/// `{asserter: BUTTONS, args: [a]}` and `{BUTTONS: [a]}` as the line of a text file.
fn written_out(item: &Node) -> String {
    let named =
        ["asserter", "logichook", "logicHook", "userinput", "userInput"].iter().find_map(|key| text_at(item, key));
    let (keyword, arguments) = match (named, item.entries().next()) {
        (Some(keyword), _) => (keyword, item.get("args")),
        (None, first) => (first.map_or("", |(keyword, _)| keyword), first.map(|(_, arguments)| arguments)),
    };
    let marks =
        [("optional", "?"), ("not", "!")].map(|(key, mark)| if text_at(item, key) == Some("true") { mark } else { "" });
    let arguments = arguments.map(Node::texts).unwrap_or_default();
    let arguments: Vec<_> = arguments.iter().map(|text| text.replace('|', "\\|").replace('\n', " ")).collect();
    format!(
        "{}{} {}",
        marks.concat(),
        keyword.replacen("OPTIONAL_", "?", 1).replacen("NOT_", "!", 1),
        arguments.join("|")
    )
}
