//! Makes promptfoo's tests of the rows of its tables.

use crate::case::Node;
use crate::case::sheet::{Row, Table};
use crate::import::document::{self, is_blank};
use crate::import::notices::quoted;
use crate::import::{Import, Place};
use regex::Regex;
use std::sync::LazyLock;

/// A cell that starts with none of these types is compared for equality.
static CELL: LazyLock<Regex> = crate::pattern!(
    r"(?sx)^((?:not-)?(?:i?contains(?:-\w+)*|is-[\w-]+|equals|similar|regex|starts-with|grade|llm-rubric|g-eval|factuality
    |javascript|fn|eval|python|ruby|file|webhook|latency|cost|levenshtein|rouge-\w|bleu|gleu|meteor|perplexity[\w-]*
    |classifier|moderation|guardrails|answer-relevance|context-\w+|conversation-relevance|model-graded-[\w-]+|word-count
    |finish-reason|search-rubric|select-best|tool-call-f1|trace-[\w-]+))(?:\(([\d.]+)\))?(?::\s*(.*))?$"
);

fn is_header(row: &Row) -> bool {
    row.cells.iter().any(|cell| cell.to_lowercase().starts_with("__expected"))
}

pub fn is_its_table(table: &Table) -> bool {
    table.rows.iter().any(is_header)
}

/// A table that a configuration names may hold only variables.
pub fn tests_of_table(start: Place, table: &Table, import: &mut Import) -> Node {
    let records = document::records(start, table, if is_its_table(table) { is_header } else { |_| true });
    document::list(start, records.iter().map(|record| test(record, import)))
}

fn test(record: &Node, import: &mut Import) -> Node {
    let place = Place::of(record);
    let (mut variables, mut assertions, mut options, mut metadata) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (name, cell) in record.entries() {
        match name.strip_prefix("__") {
            None => variables.push((name, cell.clone())),
            Some(_) if is_blank(cell) => {}
            Some("description") => {}
            Some(name) if name.to_lowercase().starts_with("expected") => {
                assertions.extend(cell.text().map(|cell| assertion(place, cell)))
            }
            Some(name @ ("prefix" | "suffix")) => {
                // The spaces at the ends of a cell are gone by now.
                let text = cell.text().unwrap_or_default();
                let spaced = if name == "prefix" { format!("{text} ") } else { format!(" {text}") };
                options.push((name, document::text(place, &spaced)));
            }
            Some(special) => match special.strip_prefix("metadata:") {
                Some(key) => metadata.push((key.trim_end_matches("[]"), cell.clone())),
                None => import.note(place, format!("{} has no equivalent", quoted(name))),
            },
        }
    }
    let groups = [("vars", variables), ("options", options), ("metadata", metadata)];
    let groups = groups.into_iter().map(|(key, entries)| (key, document::object(place, entries)));
    document::object(place, groups.chain([("assert", document::list(place, assertions))]))
}

fn assertion(place: Place, cell: &str) -> Node {
    let found = CELL.captures(cell);
    let part = |index| found.as_ref().and_then(|found| found.get(index)).map(|part| part.as_str());
    let (kind, value) = match part(1) {
        None | Some("file") => ("equals", Some(cell)),
        Some(kind) => (kind, part(3)),
    };
    let parts = [("type", Some(kind)), ("threshold", part(2)), ("value", value)];
    document::object(place, parts.into_iter().filter_map(|(key, text)| Some((key, document::text(place, text?)))))
}
