//! Botium's conversations. Each of its formats is first read into sections of lines.

mod bot;
mod conversation;
mod documents;
mod line;
mod memory;
mod tables;
mod text;

pub use tables::is_its_table;

use super::notices::quoted;
use super::{Import, Place};
use crate::case::MOST_QUESTIONS;
use std::collections::HashMap;

const DEEPEST_INCLUDE: usize = 8;

#[derive(Clone)]
struct Section {
    /// In lower case: `me`, `bot`, `begin`, `end` or `include`.
    tag: String,
    place: Place,
    lines: Vec<(Place, String)>,
}

struct Convo {
    name: String,
    sections: Vec<Section>,
}

#[derive(Default)]
pub struct Scripts {
    convos: Vec<Convo>,
    fragments: HashMap<String, Vec<Section>>,
    /// Each name's variants.
    utterances: HashMap<String, Vec<String>>,
    memory: memory::Tables,
    /// `SCRIPTING_MATCHING_MODE`.
    matching: Option<bot::Matching>,
}

impl Section {
    fn new(tag: &str, place: Place, text: &str) -> Self {
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty()).map(|line| (place, line.to_owned()));
        Self { tag: tag.to_lowercase(), place, lines: lines.collect() }
    }
}

impl Scripts {
    pub fn convert(&self, import: &mut Import) {
        for convo in &self.convos {
            let (mut sections, mut room) = (Vec::new(), MOST_QUESTIONS);
            self.expand(&convo.sections, &mut Vec::new(), &mut room, &mut sections, import);
            for (label, values) in self.memory.cases(&sections) {
                conversation::convert(self, &format!("{}{label}", convo.name), &sections, values, import);
            }
        }
    }

    /// Puts each fragment in the place that includes it.
    fn expand<'a>(
        &'a self,
        sections: &[Section],
        trail: &mut Vec<&'a String>,
        room: &mut usize,
        into: &mut Vec<Section>,
        import: &mut Import,
    ) {
        for section in sections {
            *room = room.saturating_sub(1);
            let included = |line: &str| {
                line.strip_prefix("INCLUDE ")
                    .or((section.tag == "include").then_some(line))
                    .map(|name| name.trim().to_owned())
            };
            let (includes, own): (Vec<_>, Vec<_>) =
                section.lines.iter().cloned().partition(|(_, line)| included(line).is_some());
            if includes.is_empty() || !own.is_empty() {
                into.push(Section { lines: own, ..section.clone() });
            }
            for (place, name) in includes.iter().filter_map(|(place, line)| Some((*place, included(line)?))) {
                let why = match self.fragments.get_key_value(&name) {
                    Some((name, fragment)) if trail.len() < DEEPEST_INCLUDE && !trail.contains(&name) && *room > 0 => {
                        trail.push(name);
                        self.expand(fragment, trail, room, into, import);
                        trail.pop();
                        continue;
                    }
                    Some(_) => "it includes itself, or too much",
                    None => "give the file of that partial convo too",
                };
                import.note(place, format!("The fragment {} is left out: {why}", quoted(&name)));
            }
        }
    }

    /// The variants that a text names. Its further words take the place of each `%s`, or else follow.
    fn variants(&self, text: &str) -> Option<Vec<String>> {
        if let Some(variants) = self.utterances.get(text) {
            return Some(variants.clone()).filter(|variants| !variants.is_empty());
        }
        let (name, arguments) = text.split_once(' ')?;
        let filled = |variant: &String| {
            arguments.split(' ').fold(variant.clone(), |text, argument| {
                match ["%s", "%d"].iter().filter_map(|mark| text.find(mark)).min() {
                    Some(at) => [&text[..at], argument, &text[at + 2..]].concat(),
                    None => format!("{text} {argument}"),
                }
            })
        };
        Some(self.utterances.get(name).filter(|variants| !variants.is_empty())?.iter().map(filled).collect())
    }
}
