//! Botium's text files, tables, YAML and JSON, and its `botium.json`.

use super::{Convo, Scripts, Section};
use crate::case::Node;
use crate::case::sheet::{Table, heading};
use crate::import::{Document, Import, Place};

const TAGS: [&str; 5] = ["me", "bot", "begin", "end", "include"];

pub fn is_its_table(file: &str, table: &Table) -> bool {
    let name = table.name.to_lowercase();
    file.to_lowercase().ends_with(".convo.csv") || ["convo", "dialog", "utter"].iter().any(|word| name.contains(word))
}

fn section<'a>(tag: &str, place: &Place<'a>, text: &str) -> Section<'a> {
    let lines =
        text.lines().map(str::trim).filter(|line| !line.is_empty()).map(|line| (place.clone(), line.to_owned()));
    Section { tag: tag.to_lowercase(), place: place.clone(), lines: lines.collect() }
}

impl<'a> Scripts<'a> {
    pub fn read_text(&mut self, file: &'a str, text: &str, import: &mut Import) {
        let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).peekable();
        let name = lines.next_if(|(_, line)| !line.starts_with('#')).map_or(file, |(_, line)| line.trim()).to_owned();
        let kind = file.to_lowercase();
        if kind.ends_with(".utterances.txt") {
            return self.utterances.entry(name).or_default().extend(lines.map(|(_, line)| line.trim().to_owned()));
        }
        let mut sections: Vec<Section> = Vec::new();
        for (line, text) in lines {
            let (place, (word, rest)) = (Place { file, line }, text.split_once(' ').unwrap_or((text.trim_end(), "")));
            match (word.strip_prefix('#').filter(|tag| TAGS.contains(&&*tag.to_lowercase())), sections.last_mut()) {
                (Some(tag), _) => sections.push(section(tag, &place, if tag == "include" { rest } else { "" })),
                (None, Some(open)) => open.lines.push((place, text.trim().into())),
                // The description.
                (None, None) => {}
            }
        }
        if sections.is_empty() {
            import.leave(&Place { file, line: 1 }, "The file is left out: it has no #me or #bot section");
        } else if kind.ends_with(".pconvo.txt") {
            self.fragments.insert(name, sections);
        } else {
            self.convos.push(Convo { name, sections });
        }
    }

    pub fn read_table(&mut self, file: &'a str, table: &Table, import: &mut Import) {
        let Some((header, rows)) = table.rows.split_first() else { return };
        let left = header.filled().next().map_or(0, |(column, _)| column);
        let has_names = header.cells.len() - left > 2;
        let (mut last_name, mut last_row, known) = ("", 0, self.convos.len());
        for row in rows {
            let place = Place { file, line: row.number };
            let [name, first, second] =
                [0, usize::from(has_names), usize::from(has_names) + 1].map(|column| row.cell(left + column));
            if row.cells.len() > left + 3 {
                import.leave(&place, "The cells after the third are left out");
            }
            let is_by_sender = has_names && ["me", "bot"].contains(&&*heading(first));
            let is_pair = !is_by_sender && !first.is_empty() && (!second.is_empty() || table.name.is_empty());
            let is_renamed = has_names && !name.is_empty() && name != last_name;
            // An empty row parts two conversations of a sheet.
            let is_new = is_pair || is_renamed || last_row == 0 || (!is_by_sender && row.number > last_row + 1);
            (last_name, last_row) = (if name.is_empty() { last_name } else { name }, row.number);
            if table.name.to_lowercase().contains("utter") {
                self.utterances.entry(last_name.into()).or_default().push(row.cell(left + 1).into());
                continue;
            }
            let name = if is_renamed { name.into() } else { format!("row {}", row.number) };
            self.convos.extend(is_new.then_some(Convo { name, sections: Vec::new() }));
            let messages = if is_by_sender { vec![(first, second)] } else { vec![("me", first), ("bot", second)] };
            let sections =
                messages.into_iter().filter(|(_, text)| !text.is_empty()).map(|(tag, text)| section(tag, &place, text));
            if let Some(convo) = self.convos.last_mut() {
                convo.sections.extend(sections);
            }
        }
        if table.name.to_lowercase().contains("partial") {
            self.fragments.extend(self.convos.drain(known..).map(|convo| (convo.name, convo.sections)));
        }
    }

    /// Whether it is Botium's.
    pub fn read_document(&mut self, document: &Document<'a>, node: &Node, import: &mut Import) -> bool {
        if !["convos", "partialConvos", "utterances", "botium"].iter().any(|key| node.get(key).is_some()) {
            return false;
        }
        for (key, value) in node.entries() {
            let convos = value.items().iter().map(|convo| read_convo(document, convo));
            match key {
                "convos" => self.convos.extend(convos),
                "partialConvos" => self.fragments.extend(convos.map(|convo| (convo.name, convo.sections))),
                "utterances" => {
                    self.utterances.extend(value.entries().map(|(name, variants)| {
                        (name.into(), variants.texts().into_iter().map(str::to_owned).collect())
                    }))
                }
                "botium" => value
                    .get("Capabilities")
                    .into_iter()
                    .flat_map(Node::entries)
                    .for_each(|(name, value)| take_capability(name, value, document, import)),
                _ => import.leave(&document.place(value), format!("`{key}` has no equivalent")),
            }
        }
        true
    }
}

fn read_convo<'a>(document: &Document<'a>, convo: &Node) -> Convo<'a> {
    let line = |item: &Node| {
        let part = |keys: &[&str]| keys.iter().find_map(|key| item.get(key));
        let keyword = part(&["asserter", "logichook", "userinput"]).and_then(Node::text).unwrap_or("JSON_PATH");
        let marks = [("optional", "?"), ("not", "!")]
            .map(|(key, mark)| if part(&[key]).and_then(Node::text) == Some("true") { mark } else { "" });
        let command = || {
            format!("{}{keyword} {}", marks.concat(), part(&["args"]).map(Node::texts).unwrap_or_default().join("|"))
        };
        (document.place(item), item.text().map_or_else(command, str::to_owned).trim().to_owned())
    };
    let steps = convo.get("steps").map_or(&[][..], Node::items).iter().flat_map(Node::entries);
    let sections = steps.map(|(tag, items)| Section {
        tag: tag.to_lowercase(),
        place: document.place(items),
        lines: items.items().iter().map(line).collect(),
    });
    Convo { name: convo.get("name").and_then(Node::text).unwrap_or(document.file).into(), sections: sections.collect() }
}

fn take_capability(name: &str, value: &Node, document: &Document, import: &mut Import) {
    let css = value.text().filter(|selector| !selector.starts_with(['/', '('])).map(str::to_owned);
    match name.strip_prefix("WEBDRIVERIO_") {
        Some("URL") => import.url = value.text().map(str::to_owned),
        Some("INPUT_ELEMENT") if css.is_some() => import.selectors.input = css,
        Some("INPUT_ELEMENT_SENDBUTTON") if css.is_some() => import.selectors.send = css,
        _ => import.leave(&document.place(value), format!("`{name}` is left out")),
    }
}
