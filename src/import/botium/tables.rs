//! Botium's CSV files and workbooks.

use super::{Convo, Scripts, Section};
use crate::case::sheet::{Row, Table, heading};
use crate::import::{Import, Place};
use indexmap::IndexMap;

/// `file` is its name in lower case.
pub fn is_its_table(file: &str, table: &Table) -> bool {
    let name = table.name.to_lowercase();
    [".convo.", ".pconvo.", ".utterances.", ".scriptingmemory."].iter().any(|kind| file.contains(kind))
        || ["convo", "dialog", "utter", "partial", "scripting", "memory"].iter().any(|word| name.contains(word))
        || (table.rows.len() > 1 && table.rows.iter().skip(1).all(|row| is_sender(row.cell(1))))
}

fn is_sender(cell: &str) -> bool {
    ["me", "bot", "begin", "end", "include"].contains(&&*cell.to_lowercase())
}

impl Scripts {
    pub fn read_table(&mut self, file: &str, start: Place, table: &Table, import: &mut Import) {
        let Some((header, rows)) = table.rows.split_first() else { return };
        let sheet = table.name.to_lowercase();
        let is = |kind: &str, words: &[&str]| file.contains(kind) || words.iter().any(|word| sheet.contains(word));
        let left = table.rows.iter().filter_map(|row| Some(row.filled().next()?.0)).min().unwrap_or_default();
        if is(".scriptingmemory.", &["scripting", "memory"]) {
            let cells = table.rows.iter().map(|row| row.cells.iter().skip(left).map(String::as_str).collect());
            self.memory.add_rows(&cells.collect::<Vec<_>>());
        } else if sheet.contains("utter") {
            let mut name = "";
            for row in rows {
                name = Some(row.cell(left)).filter(|own| !own.is_empty()).unwrap_or(name);
                let variant = Some(row.cell(left + 1).to_owned()).filter(|text| !text.is_empty());
                self.utterances.entry(name.into()).or_default().extend(variant);
            }
        } else if file.contains(".utterances.") || header.cells.len() == 1 {
            for (column, variant) in rows.iter().flat_map(Row::filled) {
                self.utterances.entry(header.cell(column).into()).or_default().push(variant.into());
            }
        } else {
            for row in rows.iter().filter(|row| row.cells.len() > left + 3) {
                import.note(start.line(row.number), "The cells after the third are left out");
            }
            let convos = match rows.iter().any(|row| is_sender(row.cell(left + 1))) && header.cells.len() > left + 2 {
                true => by_sender(start, rows, left),
                false => by_columns(start, table, left),
            };
            match is(".pconvo.", &["partial"]) {
                true => self.fragments.extend(convos.into_iter().map(|convo| (convo.name, convo.sections))),
                false => self.convos.extend(convos),
            }
        }
    }
}

/// A conversation's id, a sender and a text.
fn by_sender(start: Place, rows: &[Row], left: usize) -> Vec<Convo> {
    let mut convos: IndexMap<&str, Vec<Section>> = IndexMap::new();
    for row in rows {
        let section = Section::new(row.cell(left + 1), start.line(row.number), row.cell(left + 2));
        convos.entry(row.cell(left)).or_default().push(section);
    }
    convos.into_iter().map(|(name, sections)| Convo { name: name.into(), sections }).collect()
}

/// A column for the user and one for the bot, perhaps behind one of names.
fn by_columns(start: Place, table: &Table, left: usize) -> Vec<Convo> {
    let Some((header, rows)) = table.rows.split_first() else { return Vec::new() };
    let has_names =
        header.cells.len() > left + 2 && !["user", "me", "question"].contains(&&*heading(header.cell(left)));
    let first = left + usize::from(has_names);
    // Botium takes a sheet for questions and answers if a row has both.
    let is_pairs =
        table.name.is_empty() || rows.iter().any(|row| !row.cell(first).is_empty() && !row.cell(first + 1).is_empty());
    let (mut convos, mut last_row) = (Vec::<Convo>::new(), 0);
    for row in rows {
        let (name, asked) = (if has_names { row.cell(left) } else { "" }, row.cell(first));
        let is_renamed = !name.is_empty() && convos.last().is_none_or(|last| last.name != name);
        // An empty row parts two conversations.
        if convos.is_empty() || is_renamed || row.number > last_row + 1 || (is_pairs && !asked.is_empty()) {
            let name = if name.is_empty() { format!("{} row {}", table.name, row.number) } else { name.into() };
            convos.push(Convo { name, sections: Vec::new() });
        }
        last_row = row.number;
        let messages = [("me", asked), ("bot", row.cell(first + 1))].into_iter().filter(|(_, text)| !text.is_empty());
        if let Some(convo) = convos.last_mut() {
            convo.sections.extend(messages.map(|(tag, text)| Section::new(tag, start.line(row.number), text)));
        }
    }
    convos
}
