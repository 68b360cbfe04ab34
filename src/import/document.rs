//! Reads JSON, YAML and the rows of tables into nodes that know their file and line.

use super::{Import, Place, dataset, extension};
use crate::case::sheet::{self, Row, Table};
use crate::case::{self, Diagnostic, Entry, Node, NodeValue};
use regex::Regex;
use std::path::Path;
use std::sync::LazyLock;

pub fn parse(path: &Path, bytes: &[u8], start: Place) -> Result<Vec<Node>, Diagnostic> {
    // Text that was pasted from a page or a chat brings no-break spaces and a fence along.
    static FENCE: LazyLock<Regex> = crate::pattern!(r"\A\s*```\w*|(?m:^)```\s*\z");
    let text = case::decode(bytes)?.replace('\u{a0}', " ");
    let text = if text.trim_start().starts_with("```") { FENCE.replace_all(&text, "").into_owned() } else { text };
    let line_starts: Vec<_> = std::iter::once(0).chain(text.match_indices('\n').map(|(end, _)| end + 1)).collect();
    let mut nodes = match (case::parse(&text, extension(path) == "jsonl"), &*extension(path)) {
        // Hugging Face and pandas write JSON Lines under the name .json.
        (Err(problem), "json") => case::parse(&text, true).ok().filter(|nodes| are_objects(nodes)).ok_or(problem),
        (Err(problem), "jsonl") => case::parse(&text, false).ok().filter(|nodes| nodes.len() == 1).ok_or(problem),
        (parsed, _) => parsed,
    }
    .map_err(|problem| problem.locate(&text))?;
    let position = |offset| start.line(line_starts.partition_point(|first| *first <= offset)).position();
    nodes.retain(|node| !node.is_null());
    nodes.iter_mut().for_each(|node| locate(node, &position));
    Ok(nodes)
}

fn are_objects(nodes: &[Node]) -> bool {
    nodes.iter().all(|node| matches!(node.value, NodeValue::Map(_)))
}

fn locate(node: &mut Node, position: &impl Fn(usize) -> usize) {
    node.at = position(node.at);
    match &mut node.value {
        NodeValue::List(items) => items.iter_mut().for_each(|item| locate(item, position)),
        NodeValue::Map(entries) => entries.iter_mut().for_each(|entry| locate(&mut entry.node, position)),
        NodeValue::Null | NodeValue::Text(_) => {}
    }
}

/// The list or object that a text holds, as a cell of a table may. All of it stands at `place`.
pub fn embedded(text: &str, place: Place) -> Option<Node> {
    let mut node = case::parse(text, false).ok()?.pop().filter(|node| node.text().is_none() && !node.is_null())?;
    locate(&mut node, &|_| place.position());
    Some(node)
}

/// Each with its first line. Notices name the sheet where a workbook has several.
pub fn tables(bytes: &[u8], start: Place, import: &mut Import) -> Result<Vec<(Place, Table)>, Diagnostic> {
    let is_special = |cell: &String| cell.starts_with("__") && !cell.contains([',', ';', '\t', '|']);
    let header_score =
        |row: &Row| if dataset::is_header(row) || row.cells.iter().any(is_special) { row.cells.len() } else { 0 };
    let (tables, warnings) = sheet::tables(bytes, header_score)?;
    import.note_all(start, warnings);
    let (file, is_alone) = (import.notices.name(start).to_owned(), tables.len() == 1);
    let mut place =
        |table: &Table| if is_alone { start } else { import.notices.file(format!("{file}[{}]", table.name)) };
    Ok(tables.into_iter().map(|table| (place(&table), table)).collect())
}

/// Each row under the header, as an object of its cells by their headings.
pub fn records(start: Place, table: &Table, is_header: fn(&Row) -> bool) -> Vec<Node> {
    // A title may be worded like a heading, but it stands alone.
    let is_wide = table.rows.iter().any(|row| row.filled().count() > 1 && is_header(row));
    let mut rows = table.rows.iter().skip_while(|row| !is_header(row) || (is_wide && row.filled().count() < 2));
    let Some(header) = rows.next() else { return Vec::new() };
    let record = |row: &Row| {
        let place = start.line(row.number);
        let heading = |column| match header.cell(column) {
            "" => format!("column {}", column + 1),
            heading => heading.to_owned(),
        };
        let columns = 0..header.cells.len().max(row.cells.len());
        object(place, columns.map(|column| (heading(column), text(place, row.cell(column)))))
    };
    rows.filter(|row| row.cells != header.cells && row.cells != ["```"]).map(record).collect()
}

pub fn text(place: Place, text: &str) -> Node {
    Node { at: place.position(), value: NodeValue::Text(text.into()) }
}

pub fn list(place: Place, items: impl IntoIterator<Item = Node>) -> Node {
    Node { at: place.position(), value: NodeValue::List(items.into_iter().collect()) }
}

pub fn object<K: Into<String>>(place: Place, entries: impl IntoIterator<Item = (K, Node)>) -> Node {
    let entry = |(key, node): (K, Node)| Entry { at: node.at, key: key.into(), node };
    Node { at: place.position(), value: NodeValue::Map(entries.into_iter().map(entry).collect()) }
}

/// The text under a key, unless it is blank.
pub fn text_at<'a>(node: &'a Node, key: &str) -> Option<&'a str> {
    node.get(key)?.text().filter(|text| !text.trim().is_empty())
}

pub fn items_at<'a>(node: &'a Node, key: &str) -> &'a [Node] {
    node.get(key).filter(|value| !value.is_null()).map_or(&[], Node::items)
}

/// Whether it says nothing, so that nothing is lost with it.
pub fn is_blank(node: &Node) -> bool {
    match &node.value {
        NodeValue::Null => true,
        NodeValue::Text(text) => matches!(text.trim(), "" | "[]" | "{}"),
        NodeValue::List(items) => items.is_empty(),
        NodeValue::Map(entries) => entries.is_empty(),
    }
}
