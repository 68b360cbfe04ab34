//! Converts other tools' tests into cases, and lists by line whatever has no equivalent.

mod botium;
mod copilot;
mod promptfoo;
#[cfg(test)]
mod tests;

use crate::assertion::{Expectation, must_not_contain};
use crate::case::sheet::{self, Row, Table};
use crate::case::{self, Action, Case, Flow, FlowStep, Node, Question, Selectors};
use crate::matching::Term;

/// A step must expect something, and no working bot says this.
const ANY_REPLY: &str = "Internal Server Error";

/// What was left out or changed.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NotImported {
    pub file: String,
    pub line: usize,
    pub what: String,
}

#[derive(Clone)]
pub struct Place<'a> {
    file: &'a str,
    line: usize,
}

#[derive(Default)]
pub struct Import {
    pub questions: Vec<Question>,
    pub flows: Vec<(String, Vec<FlowStep>)>,
    pub url: Option<String>,
    selectors: Selectors,
    pub not_imported: Vec<NotImported>,
}

/// A JSON or YAML text, whose nodes know their line.
struct Document<'a> {
    file: &'a str,
    line_starts: Vec<usize>,
}

impl<'a> Document<'a> {
    fn place(&self, node: &Node) -> Place<'a> {
        Place { file: self.file, line: self.line_starts.partition_point(|start| *start <= node.at) }
    }
}

/// Each file with its name. They are read together, since one may define what another uses.
pub fn convert(files: &[(String, Vec<u8>)]) -> Import {
    let (mut import, mut scripts) = (Import::default(), botium::Scripts::default());
    for (file, bytes) in files {
        if let Err(error) = import.read(file, bytes, &mut scripts) {
            import.leave(
                &Place { file, line: error.line },
                format!("The file is left out: {}; {}", error.cause, error.fix),
            );
        }
    }
    scripts.convert(&mut import);
    import.not_imported.sort();
    import.not_imported.dedup();
    import
}

impl Import {
    fn read<'a>(
        &mut self,
        file: &'a str,
        bytes: &[u8],
        scripts: &mut botium::Scripts<'a>,
    ) -> Result<(), case::Diagnostic> {
        let (name, start) = (file.to_lowercase(), Place { file, line: 1 });
        match name.rsplit('.').next().unwrap_or_default() {
            "txt" => scripts.read_text(file, &case::decode(bytes)?, self),
            "csv" | "tsv" | "xlsx" | "xls" => {
                let header_score = |row: &Row| {
                    if row.cells.iter().any(|cell| is_known_heading(cell)) { row.cells.len() } else { 0 }
                };
                let (tables, warnings) = sheet::tables(bytes, header_score)?;
                warnings.into_iter().for_each(|warning| self.leave(&Place { file, line: warning.line }, warning.cause));
                tables.iter().for_each(|table| self.read_table(file, table, scripts));
            }
            "json" | "jsonl" | "yaml" | "yml" => {
                let text = case::decode(bytes)?;
                let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(end, _)| end + 1)).collect();
                let document = Document { file, line_starts };
                for node in case::parse(&text, name.ends_with(".jsonl")).map_err(|problem| problem.locate(&text))? {
                    if !scripts.read_document(&document, &node, self)
                        && !promptfoo::read_document(&document, &node, self)
                    {
                        self.leave(&document.place(&node), "This is neither a Botium nor a promptfoo test");
                    }
                }
            }
            _ => self
                .leave(&start, "The file is left out: only .txt, .csv, .tsv, .xlsx, .json, .jsonl and .yaml are read"),
        }
        Ok(())
    }

    fn read_table<'a>(&mut self, file: &'a str, table: &Table, scripts: &mut botium::Scripts<'a>) {
        let below = |is_header: fn(&Row) -> bool| {
            table.rows.iter().position(is_header).and_then(|at| table.rows[at..].split_first())
        };
        if botium::is_its_table(file, table) {
            scripts.read_table(file, table, self);
        } else if let Some((header, rows)) = below(promptfoo::is_header) {
            promptfoo::read_table(file, header, rows, self);
        } else if let Some((header, rows)) = below(copilot::is_header) {
            copilot::read_table(file, header, rows, self);
        } else if let Some(first) = table.rows.first() {
            let what = if table.name.is_empty() { "The file".into() } else { format!("The sheet \"{}\"", table.name) };
            self.leave(
                &Place { file, line: first.number },
                format!("{what} is left out: it has no header of a known tool"),
            );
        }
    }

    fn leave(&mut self, place: &Place, what: impl Into<String>) {
        self.not_imported.push(NotImported { file: place.file.into(), line: place.line, what: what.into() + "." });
    }

    fn add_question(&mut self, place: &Place, text: &str, expect: Expectation) {
        match (text.trim(), expect.is_empty()) {
            ("", _) => self.leave(place, "The test is left out: it has no question"),
            (text, true) => self.leave(place, format!("\"{text}\" is left out: no check remains for its reply")),
            (text, false) => self.questions.push(Question::new(text, expect)),
        }
    }

    /// One typed message is a question, and anything longer a flow.
    fn add_conversation(&mut self, name: &str, turns: Vec<(Place, Action, Expectation)>) {
        if let [(place, Action::Type(text), expect)] = &turns[..] {
            return self.add_question(place, text, expect.clone());
        }
        let mut steps = Vec::new();
        for (number, (place, action, mut expect)) in (1..).zip(turns) {
            if expect.is_empty() {
                self.leave(&place, format!("No check remains for this step, so any reply but \"{ANY_REPLY}\" passes"));
                expect.add(&must_not_contain::KIND, [Term::One(ANY_REPLY.into())]);
            }
            steps.push(FlowStep::new(number - 1, action, expect));
        }
        self.flows.extend((!steps.is_empty()).then(|| (name.to_owned(), steps)));
    }

    pub fn case(&self, url: &url::Url) -> Case {
        let flow = |(name, steps): &(String, Vec<FlowStep>)| Flow {
            name: name.clone(),
            steps: steps.clone(),
            ..Flow::default()
        };
        let mut case = Case {
            knowledge: self.questions.clone(),
            flows: self.flows.iter().map(flow).collect(),
            ..Case::for_url(url)
        };
        case.widget.selectors = self.selectors.clone();
        case
    }
}

fn is_known_heading(cell: &str) -> bool {
    (cell.starts_with("__") && !cell.contains([',', ';', '\t', '|'])) || sheet::is_question_heading(cell)
}
