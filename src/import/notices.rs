//! What an import left out or changed, and where that stood.

use crate::case::Node;
use indexmap::{IndexMap, IndexSet};
use std::collections::BTreeSet;

/// No file that is small enough to be read has more.
const MOST_LINES: usize = 1 << 24;
const MOST_LISTED_LINES: usize = 30;
const LONGEST_QUOTATION: usize = 80;

/// A line of a file, or a row of a sheet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    file: usize,
    line: usize,
}

impl Place {
    /// The nodes of several files are mixed, so each holds a `position` and not an offset.
    pub fn of(node: &Node) -> Self {
        Self { file: node.at / MOST_LINES, line: node.at % MOST_LINES }
    }

    pub fn position(self) -> usize {
        self.file * MOST_LINES + self.line
    }

    /// Another line of the same file.
    pub fn line(self, line: usize) -> Self {
        Self { line: line.min(MOST_LINES - 1), ..self }
    }
}

#[derive(Default)]
pub struct Notices {
    files: IndexSet<String>,
    /// The lines of each file and text.
    said: IndexMap<(usize, String), BTreeSet<usize>>,
}

impl Notices {
    /// The first line of the file that has this name.
    pub(super) fn file(&mut self, name: String) -> Place {
        Place { file: self.files.insert_full(name).0, line: 1 }
    }

    pub(super) fn name(&self, place: Place) -> &str {
        self.files.get_index(place.file).map_or("", String::as_str)
    }

    pub(super) fn add(&mut self, place: Place, what: String) {
        self.said.entry((place.file, what)).or_default().insert(place.line);
    }

    /// In the order of the files. What holds for many lines of a file is said once.
    pub fn lines(&self) -> Vec<String> {
        let describe = |((file, what), lines): (&(usize, String), &BTreeSet<usize>)| {
            let place = Place { file: *file, line: *lines.first()? };
            let listed: Vec<_> = lines.iter().skip(1).take(MOST_LISTED_LINES).map(usize::to_string).collect();
            let others = match lines.len() - 1 - listed.len() {
                _ if listed.is_empty() => String::new(),
                0 => format!(" Also at {}.", listed.join(", ")),
                more => format!(" Also at {} and {more} more.", listed.join(", ")),
            };
            Some((place, format!("{}:{}: {}.{others}", self.name(place), place.line, what.replace('\n', " "))))
        };
        let mut lines: Vec<_> = self.said.iter().filter_map(describe).collect();
        lines.sort_by_key(|(place, _)| *place);
        lines.into_iter().map(|(_, line)| line).collect()
    }
}

/// The beginning of a text from a file.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(LONGEST_QUOTATION) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}
