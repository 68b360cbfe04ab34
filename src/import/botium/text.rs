//! Botium's text files and its Markdown.

use super::{Convo, Scripts, Section};
use crate::import::{Import, Place};

const TAGS: [&str; 5] = ["me", "bot", "begin", "end", "include"];

impl Scripts {
    /// `file` is its name in lower case, which says what it holds.
    pub fn read_text(&mut self, file: &str, start: Place, text: &str, import: &mut Import) {
        let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).peekable();
        if file.ends_with(".scriptingmemory.txt") {
            return self.memory.add_lines(lines.map(|(_, line)| line));
        }
        let stem = file.split('.').next().unwrap_or(file);
        let name = lines.next_if(|(_, line)| !line.starts_with('#')).map_or(stem, |(_, line)| line.trim()).to_owned();
        if file.ends_with(".utterances.txt") {
            return self.utterances.entry(name).or_default().extend(lines.map(|(_, line)| line.trim().to_owned()));
        }
        let mut sections: Vec<Section> = Vec::new();
        for (line, text) in lines {
            let (place, text) = (start.line(line), text.trim());
            let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
            let tag = word.strip_prefix('#').map(str::to_lowercase).filter(|tag| TAGS.contains(&&**tag));
            match (tag, sections.last_mut()) {
                (Some(tag), _) if tag == "include" || rest.is_empty() => sections.push(Section::new(&tag, place, rest)),
                (Some(tag), _) => {
                    import.note(place, "The channel behind the section's name has no equivalent");
                    sections.push(Section::new(&tag, place, ""));
                }
                (None, Some(open)) => open.lines.push((place, text.into())),
                // The description.
                (None, None) => {}
            }
        }
        if sections.is_empty() {
            import.note(start, "The file is left out: it has no #me or #bot section");
        } else if file.ends_with(".pconvo.txt") {
            self.fragments.insert(name, sections);
        } else {
            self.convos.push(Convo { name, sections });
        }
    }

    /// Under `## name`, a list of senders, each with a list of lines, each of which may list its arguments.
    pub fn read_markdown(&mut self, start: Place, text: &str, import: &mut Import) {
        let (mut part, mut named, mut indents) = ("", Vec::<(&str, Convo)>::new(), Vec::new());
        let mut has_arguments = false;
        for (number, line) in (1..).zip(text.lines()) {
            let (place, indent) = (start.line(number), line.len() - line.trim_start().len());
            let (mark, text) = line.trim().split_once(' ').map_or(("", ""), |(mark, text)| (mark, text.trim()));
            match (mark, named.last_mut().filter(|(own, _)| *own == part)) {
                ("#", _) => part = text,
                ("##", _) if ["Convos", "PartialConvos", "Utterances"].contains(&part) => {
                    named.push((part, Convo { name: text.into(), sections: Vec::new() }))
                }
                ("-" | "*" | "+", Some((_, convo))) if part == "Utterances" => {
                    self.utterances.entry(convo.name.clone()).or_default().push(text.into())
                }
                ("-" | "*" | "+", Some((_, Convo { sections, .. }))) => {
                    indents.retain(|outer| *outer < indent);
                    match (indents.len(), sections.last_mut()) {
                        (0, _) | (_, None) => sections.push(Section::new(text, place, "")),
                        (1, Some(section)) => section.lines.push((place, text.into())),
                        (_, Some(section)) => (section.lines.last_mut().into_iter())
                            .for_each(|(_, line)| line.extend([if has_arguments { "|" } else { " " }, text])),
                    }
                    has_arguments = indents.len() > 1;
                    indents.push(indent);
                }
                _ => {}
            }
        }
        if named.is_empty() {
            import.note(start, "The file is left out: it has no heading Convos, PartialConvos or Utterances");
        }
        for (part, convo) in named {
            match part {
                "Convos" => self.convos.push(convo),
                "PartialConvos" => self.fragments.extend([(convo.name, convo.sections)]),
                _ => {}
            }
        }
    }
}
