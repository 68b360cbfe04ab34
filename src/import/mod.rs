//! Converts other tools' tests into a case, and lists by line whatever has no equivalent.

mod assertions;
mod botium;
mod copilot;
mod dataset;
mod document;
mod notices;
mod promptfoo;
mod rasa;
mod suite;
#[cfg(test)]
mod tests;
mod text_match;
mod variables;

pub use suite::Import;

use crate::case::sheet::Table;
use crate::case::{self, Diagnostic, Node};
use notices::Place;
use std::path::{Path, PathBuf};

const FORMATS: &str = ".txt, .md, .csv, .tsv, .xlsx, .json, .jsonl and .yaml";

pub struct Source {
    pub path: PathBuf,
    /// The files that it names must lie in this folder.
    pub folder: PathBuf,
    pub bytes: Vec<u8>,
}

/// What can only be converted once every file has been read.
#[derive(Default)]
struct Pending {
    botium: botium::Scripts,
    rasa: rasa::Project,
}

/// The files are read together, since one may define what another uses.
pub fn convert(sources: &[Source]) -> Import {
    let (mut import, mut pending) = (Import::default(), Pending::default());
    // A file that a configuration names is a part of it, and is not read again by itself.
    let (configurations, others): (Vec<_>, Vec<_>) = sources.iter().partition(|source| is_configuration(source));
    for source in configurations.iter().chain(&others) {
        if import.has_linked(&source.path) {
            continue;
        }
        let start = import.notices.file(source.path.display().to_string());
        if let Err(Diagnostic { line, cause, fix, .. }) = read(source, start, &mut pending, &mut import) {
            import.note(start.line(line), format!("The file is left out: {cause}; {fix}"));
        }
    }
    pending.botium.convert(&mut import);
    pending.rasa.convert(&mut import);
    import
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn is_configuration(source: &Source) -> bool {
    matches!(&*extension(&source.path), "json" | "yaml" | "yml")
        && document::parse(&source.path, &source.bytes, Place::default())
            .is_ok_and(|nodes| nodes.iter().any(promptfoo::is_configuration))
}

fn read(source: &Source, start: Place, pending: &mut Pending, import: &mut Import) -> Result<(), Diagnostic> {
    let name = source.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    match &*extension(&source.path) {
        "txt" => pending.botium.read_text(&name, start, &case::decode(&source.bytes)?, import),
        "md" => pending.botium.read_markdown(start, &case::decode(&source.bytes)?, import),
        "csv" | "tsv" | "xlsx" | "xls" => {
            let tables = document::tables(&source.bytes, start, import)?;
            let is_foreign = |table: &Table| botium::is_its_table(&name, table) || promptfoo::is_its_table(table);
            if tables.iter().any(|(_, table)| is_foreign(table))
                || !dataset::read_own_sheet(&source.bytes, start, import)
            {
                tables.iter().for_each(|(start, table)| read_table(source, &name, *start, table, pending, import));
            }
        }
        "json" | "jsonl" | "yaml" | "yml" => {
            let nodes = document::parse(&source.path, &source.bytes, start)?;
            nodes.iter().for_each(|node| read_document(source, node, pending, import));
        }
        _ => import.note(start, format!("The file is left out: only {FORMATS} are read")),
    }
    Ok(())
}

fn read_table(source: &Source, name: &str, start: Place, table: &Table, pending: &mut Pending, import: &mut Import) {
    if promptfoo::is_its_table(table) {
        return promptfoo::read(source, &promptfoo::tests_of_table(start, table, import), import);
    }
    let records = document::records(start, table, dataset::is_header);
    // A sheet that is named like Botium's may be anyone's.
    let is_named = records.first().is_some_and(dataset::has_reference) && !table.name.is_empty();
    match (records.first(), table.rows.first()) {
        _ if botium::is_its_table(name, table) && !is_named => pending.botium.read_table(name, start, table, import),
        (Some(first), _) if copilot::is_its_record(first) => copilot::read(&records, import),
        (Some(_), _) => records.iter().for_each(|record| dataset::read(record, import)),
        (None, Some(first)) => import.note(
            start.line(first.number),
            "The table is left out: it has no rows under a heading such as Question, `input` or `__expected`",
        ),
        (None, None) => {}
    }
}

fn read_document(source: &Source, node: &Node, pending: &mut Pending, import: &mut Import) {
    if pending.botium.read_document(node, import) || pending.rasa.read_document(node, import) {
        return;
    }
    let records = if promptfoo::is_its_document(node) { Vec::new() } else { dataset::records(node) };
    match records.first() {
        Some(first) if copilot::is_its_record(first) => copilot::read(&records, import),
        Some(_) => records.iter().for_each(|record| dataset::read(record, import)),
        None if promptfoo::is_its_document(node) || node.get("tests").is_some() => {
            promptfoo::read(source, node, import)
        }
        None => import.note(
            Place::of(node),
            "This is left out: it is no test of Botium, promptfoo, Copilot Studio, Ragas, DeepEval or Rasa",
        ),
    }
}
