//! Reads questions from CSV, TSV and xlsx files, as people and spreadsheets save them.

mod cell;
mod columns;
mod delimited;
mod question;
#[cfg(test)]
mod tests;
mod workbook;

pub use columns::{heading, is_question_heading, terms};

use super::script_reader::{NO_EXPECTATION_FIX, no_expectation};
use super::{Diagnostic, LARGEST_FILE, MOST_QUESTIONS, Question};
use std::collections::HashSet;

const MOST_PROBLEMS: usize = 20;
/// How far down a header is looked for.
const MOST_TITLE_ROWS: usize = 50;

pub struct Table {
    /// The sheet's name; empty for a text file.
    pub name: String,
    /// Those with a filled cell.
    pub rows: Vec<Row>,
}

pub struct Row {
    /// From 1: the row of a sheet, or the line of a text file.
    pub number: usize,
    pub cells: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Sheet {
    pub questions: Vec<Question>,
    pub errors: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    ids: HashSet<String>,
}

fn remark(line: usize, column: usize, cause: impl Into<String>, fix: impl Into<String>) -> Diagnostic {
    Diagnostic { line, column, cause: cause.into(), fix: fix.into(), excerpt: None }
}

/// The tables of a file, and warnings. A text's separator is the one that first gives a row a `merit` of 2 or more.
pub fn tables(bytes: &[u8], header_score: impl Fn(&Row) -> usize) -> Result<(Vec<Table>, Vec<Diagnostic>), Diagnostic> {
    match bytes {
        _ if bytes.len() > LARGEST_FILE => Err(remark(1, 1, "the file is larger than 10 MB", "split it")),
        [b'P', b'K', 3, 4, ..] => workbook::read(bytes),
        [0xD0, 0xCF, 0x11, 0xE0, ..] => Err(remark(
            1,
            1,
            "this is an old .xls file, or a workbook with a password",
            "save it as .xlsx with no password",
        )),
        _ => delimited::read(bytes, header_score),
    }
}

pub fn read(bytes: &[u8]) -> Sheet {
    let (tables, warnings) = match tables(bytes, columns::header_score) {
        Ok(read) => read,
        Err(error) => return Sheet { errors: vec![error], ..Sheet::default() },
    };
    let mut sheet = Sheet { warnings, ..Sheet::default() };
    let first =
        |table: &Table, is_header: fn(&Row) -> bool| table.rows.iter().take(MOST_TITLE_ROWS).position(is_header);
    let has_assertions = |row: &Row| columns::header_score(row) > 1;
    let is_bare = tables.iter().all(|table| first(table, has_assertions).is_none());
    let header = |table: &Table| first(table, if is_bare { columns::heads_only_questions } else { has_assertions });
    let (own, others): (Vec<_>, Vec<_>) = tables.iter().partition(|table| header(table).is_some());
    for table in &own {
        let (errors, warnings) = (sheet.errors.len(), sheet.warnings.len());
        // A header further down starts a table of its own.
        let blocks = table.rows[header(table).unwrap_or_default()..]
            .chunk_by(|_, next| columns::header_score(next) < 2 || next.cells.iter().any(|cell| cell.ends_with('?')));
        blocks.for_each(|rows| sheet.take(rows));
        for found in
            sheet.errors[errors..].iter_mut().chain(&mut sheet.warnings[warnings..]).filter(|_| tables.len() > 1)
        {
            found.cause = format!("in the sheet \"{}\", {}", table.name, found.cause);
        }
    }
    let fix = "head one column Question, and another by an assertion such as Must contain or Expected answer";
    for table in others.iter().filter(|table| !table.rows.is_empty() && !own.is_empty()) {
        sheet.warnings.push(remark(
            1,
            1,
            format!("the sheet \"{}\" has no header row, and is ignored", table.name),
            fix,
        ));
    }
    match sheet.questions.iter().map(|question| 1 + question.paraphrases.len()).sum() {
        0 if own.is_empty() => sheet.errors.push(remark(1, 1, "no header row was found", fix)),
        0 if sheet.errors.is_empty() => {
            sheet.errors.push(remark(1, 1, "there is no question under the header", "add one in each row"))
        }
        count if count > MOST_QUESTIONS => {
            sheet.errors.push(remark(1, 1, "there are more than 10,000 questions", "split the file"))
        }
        _ => {}
    }
    for list in [&mut sheet.errors, &mut sheet.warnings].into_iter().filter(|list| list.len() > MOST_PROBLEMS) {
        let rest = list.split_off(MOST_PROBLEMS);
        list.push(remark(
            rest[0].line,
            1,
            format!("{} more remarks follow from here", rest.len()),
            "mend those above, and check again",
        ));
    }
    sheet
}

impl Sheet {
    /// The first row is the header.
    fn take(&mut self, rows: &[Row]) {
        let Some((header, rows)) = rows.split_first() else { return };
        let roles = columns::roles(header);
        let near_misses = columns::near_misses(header, &roles);
        for (column, role) in &near_misses {
            let (written, title) = (&header.cells[*column], role.title());
            let meant = match roles.contains(&Some(*role)) {
                true => format!("to have both read, head them \"{title} 1\" and \"{title} 2\""),
                false => format!("write \"{title}\""),
            };
            let cause = format!("the column \"{written}\" would not be read, though its heading is like \"{title}\"");
            self.errors.push(remark(
                header.number,
                column + 1,
                cause,
                format!("{meant}, or give it an unlike heading such as Notes"),
            ));
        }
        if !near_misses.is_empty() {
            return;
        }
        let mut unread: Vec<_> = rows.iter().flat_map(Row::filled).map(|(column, _)| column).collect();
        unread.retain(|column| roles.get(*column).is_some_and(Option::is_none));
        unread.sort_unstable();
        unread.dedup();
        if let Some(first) = unread.first() {
            let names: Vec<_> =
                unread.iter().take(MOST_PROBLEMS).map(|column| format!("\"{}\"", header.cells[*column])).collect();
            let fix = "to have one read, head it by a key of a question, such as Must contain or Tags";
            self.warnings.push(remark(
                header.number,
                first + 1,
                format!("these columns are ignored: {}", names.join(", ")),
                fix,
            ));
        }
        let (is_bare, mut open) = (columns::header_score(header) < 2, Vec::new());
        for row in rows {
            match row.filled().collect::<Vec<_>>()[..] {
                [(column, only)] if !is_bare && !only.ends_with(['?', '？', '؟']) => {
                    let cause = format!(
                        "\"{}\" stands alone, so it is taken for a heading",
                        only.chars().take(60).collect::<String>()
                    );
                    self.warnings.push(remark(
                        row.number,
                        column + 1,
                        cause,
                        "to ask it, say beside it what the reply should be",
                    ));
                }
                _ => match question::read(row, &roles, &mut self.warnings) {
                    Ok(question) => {
                        open.extend(question.expect.is_empty().then_some(row.number));
                        if question.policy.id.as_ref().is_some_and(|id| !self.ids.insert(id.to_lowercase())) {
                            self.warnings.push(remark(
                                row.number,
                                1,
                                "an earlier row has this ID too",
                                "give each its own",
                            ));
                        }
                        self.questions.push(question);
                    }
                    Err(error) => self.errors.push(error),
                },
            }
        }
        self.warnings
            .extend(open.first().map(|first| remark(*first, 1, no_expectation(open.len()), NO_EXPECTATION_FIX)));
    }
}

impl Row {
    /// None when it is empty.
    fn new(number: usize, cells: impl IntoIterator<Item = String>) -> Option<Self> {
        let mut cells: Vec<_> = cells.into_iter().map(|text| cell::tidy(&text)).collect();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
        Some(Self { number, cells })
    }

    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.cells.iter().map(String::as_str).enumerate().filter(|(_, cell)| !cell.is_empty())
    }

    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}
