//! Botium's conversations. Each of its formats is first read into sections of lines.

mod formats;
mod lines;

pub use formats::is_its_table;

use super::{Import, Place};
use crate::assertion::Expectation;
use crate::case::{Action, MOST_QUESTIONS};

use std::collections::HashMap;

const DEEPEST_INCLUDE: usize = 8;

#[derive(Clone)]
struct Section<'a> {
    /// In lower case: `me`, `bot`, `begin`, `end` or `include`.
    tag: String,
    place: Place<'a>,
    lines: Vec<(Place<'a>, String)>,
}

struct Convo<'a> {
    name: String,
    sections: Vec<Section<'a>>,
}

#[derive(Default)]
pub struct Scripts<'a> {
    convos: Vec<Convo<'a>>,
    fragments: HashMap<String, Vec<Section<'a>>>,
    /// Each name's variants.
    utterances: HashMap<String, Vec<String>>,
}

impl<'a> Scripts<'a> {
    pub fn convert(&self, import: &mut Import) {
        for convo in &self.convos {
            let mut sections = Vec::new();
            self.expand(&convo.sections, 0, &mut sections, import);
            self.converse(&convo.name, &sections, import);
        }
    }

    /// Puts each fragment in the place that includes it.
    fn expand(&self, sections: &[Section<'a>], depth: usize, into: &mut Vec<Section<'a>>, import: &mut Import) {
        for section in sections {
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
            for (place, name) in includes.iter().filter_map(|(place, line)| Some((place, included(line)?))) {
                match self.fragments.get(&name) {
                    Some(fragment)
                        if depth < DEEPEST_INCLUDE && into.len() + import.not_imported.len() < MOST_QUESTIONS =>
                    {
                        self.expand(fragment, depth + 1, into, import)
                    }
                    Some(_) => import
                        .leave(place, format!("The fragment \"{name}\" is left out: it includes itself, or too much")),
                    None => import
                        .leave(place, format!("The fragment \"{name}\" is left out: give its .pconvo.txt file too")),
                }
            }
        }
    }

    fn converse(&self, name: &str, sections: &[Section], import: &mut Import) {
        let mut turns: Vec<(Place, Action, Expectation)> = Vec::new();
        for section in sections {
            match (&*section.tag, turns.last_mut()) {
                ("me", _) => match lines::action(section, import) {
                    Some(action) => turns.push((section.place.clone(), action, Expectation::default())),
                    None => {
                        import.leave(
                            &section.place,
                            "The conversation is cut here, since this step sends no text and presses no button",
                        );
                        break;
                    }
                },
                ("bot", Some((.., expect))) => lines::checks(section, &self.utterances, expect, import),
                ("bot", None) => {
                    import.leave(&section.place, "What the bot says before the first message is not checked")
                }
                _ => section
                    .lines
                    .iter()
                    .for_each(|(place, line)| import.leave(place, format!("`{line}` has no equivalent"))),
            }
        }
        let is_alone = turns.len() == 1;
        for (place, action, expect) in &mut turns {
            let Some((first, others)) = self.utterances.get(action.text()).and_then(|variants| variants.split_first())
            else {
                continue;
            };
            if is_alone {
                return [first]
                    .into_iter()
                    .chain(others)
                    .for_each(|variant| import.add_question(place, variant, expect.clone()));
            }
            if !others.is_empty() {
                import.leave(place, format!("Only the first variant of {} is sent in a flow", action.text()));
            }
            *action = Action::Type(first.clone());
        }
        import.add_conversation(name, turns);
    }
}
