//! Botium's scripting memory: `$name`, with values from a table or from an earlier reply.

use super::Section;
use crate::case::MOST_QUESTIONS;
use indexmap::IndexMap;
use regex::{Captures, Regex};
use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

/// A function such as `$random(5)` has arguments.
pub static VARIABLE: LazyLock<Regex> = crate::pattern!(r"\$([A-Za-z][A-Za-z0-9_]{0,50})(?:\([^()]*\))?");

/// By name, without the `$`.
pub type Values = BTreeMap<String, String>;

/// The named cases of each set of variables.
#[derive(Default)]
pub struct Tables(IndexMap<Vec<String>, Vec<(String, Values)>>);

pub fn filled(line: &str, values: &Values) -> String {
    let value = |found: &Captures| match values.get(&found[1]) {
        Some(value) => [value, &found[0][1 + found[1].len()..]].concat(),
        None => found[0].into(),
    };
    VARIABLE.replace_all(line, value).into_owned()
}

pub fn names(sections: &[Section]) -> HashSet<String> {
    let lines = sections.iter().flat_map(|section| &section.lines);
    lines.flat_map(|(_, line)| VARIABLE.captures_iter(line)).map(|found| found[1].to_owned()).collect()
}

impl Tables {
    pub fn add<'a>(&mut self, case: &str, values: impl Iterator<Item = (&'a str, &'a str)>) {
        let values: Values = values.map(|(name, value)| (name.trim_start_matches('$').into(), value.into())).collect();
        self.0.entry(values.keys().cloned().collect()).or_default().push((case.into(), values));
    }

    pub fn add_lines<'a>(&mut self, lines: impl Iterator<Item = &'a str>) {
        self.add_rows(&lines.map(|line| line.split('|').map(str::trim).collect()).collect::<Vec<_>>());
    }

    /// The variables head either its columns or its rows.
    pub fn add_rows(&mut self, rows: &[Vec<&str>]) {
        let cell =
            |row: usize, column: usize| rows.get(row).and_then(|cells| cells.get(column)).map_or("", |cell| cell);
        let is_turned = cell(1, 0).starts_with('$');
        let cell = |case, variable| if is_turned { cell(variable, case) } else { cell(case, variable) };
        let (height, width) = (rows.len(), rows.first().map_or(0, Vec::len));
        let (cases, variables) = if is_turned { (width, height) } else { (height, width) };
        for case in 1..cases {
            self.add(cell(case, 0), (1..variables).map(|variable| (cell(0, variable), cell(case, variable))));
        }
    }

    /// Each way to fill in a conversation, with what to add to its name.
    pub fn cases(&self, sections: &[Section]) -> Vec<(String, Values)> {
        let (used, mut cases) = (names(sections), vec![(String::new(), Values::new())]);
        for (_, rows) in self.0.iter().filter(|(names, _)| names.iter().any(|name| used.contains(name))) {
            let pairs = cases.iter().flat_map(|case| rows.iter().map(move |row| (case, row)));
            let joined = pairs.map(|((label, known), (name, values))| {
                (format!("{label}.{name}"), known.clone().into_iter().chain(values.clone()).collect())
            });
            // One more than fits, so that the import says that it is full.
            cases = joined.take(MOST_QUESTIONS + 1).collect();
        }
        cases
    }
}
