//! Makes turns of the sections of one conversation.

use super::line::{command, is_json, note_unknown_name};
use super::memory::{self, VARIABLE, Values};
use super::{Scripts, Section, bot};
use crate::case::Action;
use crate::import::Import;
use crate::import::notices::quoted;
use crate::import::suite::Turn;
use indexmap::IndexMap;

pub fn convert(scripts: &Scripts, name: &str, sections: &[Section], mut values: Values, import: &mut Import) {
    // Each turn, and the values that there are when it is sent.
    let (mut turns, mut known) = (Vec::<Turn>::new(), Vec::new());
    // Each `#me` with what follows it.
    let exchanges: Vec<_> = sections.chunk_by(|_, next| next.tag != "me" || is_only_hooks(next)).collect();
    let (mut passed, mut captured) = (0, Vec::new());
    'exchanges: for exchange in exchanges {
        let is_one_message = exchange.iter().filter(|section| section.tag == "bot").count() == 1;
        for section in exchange {
            passed += 1;
            let section = remembered(section, &mut values);
            match (&*section.tag, turns.last_mut()) {
                ("me", _) if !is_only_hooks(&section) => match action(&section, import) {
                    Some(action) => {
                        turns.push(Turn::new(section.place, action));
                        known.push(values.clone());
                    }
                    None => {
                        import
                            .note(section.place, "This test is left out from here on: the step has no text or button");
                        break 'exchanges;
                    }
                },
                ("bot", Some(turn)) => {
                    bot::Reader {
                        scripts,
                        is_one_message,
                        later: &sections[passed..],
                        captured: &captured,
                        turn,
                        import,
                    }
                    .read(&section);
                }
                ("bot", None) => {
                    import.note(section.place, "What the bot says before the first message is not checked")
                }
                _ => (section.lines.iter())
                    .for_each(|(place, line)| import.note(*place, format!("{} has no equivalent", quoted(line)))),
            }
        }
        // A captured value is there only from the next message on.
        for name in turns.last().into_iter().flat_map(|turn| turn.capture.keys()) {
            values.insert(name.clone(), format!("${{{name}}}"));
            captured.push(name.clone());
        }
    }
    let is_alone = turns.len() == 1;
    for (turn, values) in turns.iter_mut().zip(known) {
        let Action::Type(text) = &turn.action else { continue };
        let variants = scripts.variants(text).unwrap_or_else(|| {
            note_unknown_name(text, turn.place, import);
            vec![text.clone()]
        });
        let variants: Vec<_> = variants.iter().map(|variant| memory::filled(variant, &values)).collect();
        for variable in variants.iter().flat_map(|variant| VARIABLE.find_iter(variant)) {
            import.note(turn.place, format!("The variable {} is sent as it is written", quoted(variable.as_str())));
        }
        if variants.len() > 1 && !is_alone {
            import.note(turn.place, format!("Only the first variant of {} is sent in a flow", quoted(text)));
        }
        let mut actions = variants.into_iter().map(Action::Type);
        if is_alone {
            return actions.for_each(|action| import.add_conversation(name, vec![Turn { action, ..turn.clone() }]));
        }
        actions.next().into_iter().for_each(|action| turn.action = action);
    }
    import.add_conversation(name, turns);
}

/// Such a `#me` sends nothing, so the conversation goes on without it.
fn is_only_hooks(section: &Section) -> bool {
    let is_hook = |keyword: &str| ["PAUSE", "WAITFORBOT", "SKIP_BOT_UNCONSUMED"].contains(&keyword);
    !section.lines.is_empty()
        && section.lines.iter().all(|(_, line)| command(line).is_some_and(|(word, _)| is_hook(word)))
}

/// The section with its variables filled in, and without the lines that set them.
fn remembered(section: &Section, values: &mut Values) -> Section {
    let mut lines = Vec::new();
    for (place, line) in &section.lines {
        match command(line).as_ref().map(|(keyword, arguments)| (*keyword, &arguments[..])) {
            Some(("SET_SCRIPTING_MEMORY", [name, value])) => {
                values.insert(name.trim_start_matches('$').into(), memory::filled(value, values));
            }
            _ => lines.push((*place, line)),
        }
    }
    let lines = lines.into_iter().map(|(place, line)| (place, memory::filled(line, values)));
    Section { tag: section.tag.clone(), place: section.place, lines: lines.collect() }
}

fn action(section: &Section, import: &mut Import) -> Option<Action> {
    let (mut text, mut button, mut fields) = (Vec::new(), None, IndexMap::new());
    for (place, line) in &section.lines {
        match command(line).as_ref().map(|(keyword, arguments)| (*keyword, &arguments[..])) {
            Some(("BUTTON", [_, label])) if button.is_none() => button = Some(label.clone()),
            Some(("BUTTON", [payload])) if button.is_none() => {
                import.note(*place, "This button's payload is taken for its label");
                button = Some(payload.clone());
            }
            Some(("FORM", [name, value])) => {
                import.note(*place, "This field's name is taken for its label");
                fields.insert(name.clone(), value.clone());
            }
            Some(("MEDIA", _)) => import.note(*place, "`MEDIA` is left out. To send the file, write `upload`"),
            // Asserters are not looked for in what the user says.
            Some((keyword, _)) if !["TEXT", "INTENT", "CARDS"].contains(&keyword) => {
                import.note(*place, format!("`{keyword}` has no equivalent"))
            }
            _ => text.push(line.as_str()),
        }
    }
    if button.is_some() && !text.is_empty() {
        import.note(section.place, "The text beside the button is not sent");
    } else if button.is_none() && !fields.is_empty() {
        import.note(section.place, "The form is left out: no `BUTTON` submits it");
    }
    match button {
        Some(button) if fields.is_empty() => Some(Action::Click(button)),
        Some(button) => Some(Action::Submit { fields, button }),
        None => Some(text.join("\n")).filter(|text| !text.is_empty() && !is_json(text)).map(Action::Type),
    }
}
