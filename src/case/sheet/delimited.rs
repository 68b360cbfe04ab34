//! CSV and its kin.

use super::{MOST_TITLE_ROWS, Row, Table, remark};
use crate::case::Diagnostic;
use crate::case::decode::Decoded;
use std::cmp::Reverse;

const SEPARATORS: [u8; 4] = *b"|\t;,";
/// How much of a file is tried with each separator.
const HEAD_BYTES: usize = 1 << 18;

pub fn read(bytes: &[u8], header_score: impl Fn(&Row) -> usize) -> Result<(Vec<Table>, Vec<Diagnostic>), Diagnostic> {
    let decoded = Decoded::detect(bytes);
    if let Some(problem) = decoded.problem() {
        return Err(problem.locate(&decoded.text));
    }
    let (warning, text) = (decoded.warning("\"CSV UTF-8\""), decoded.text);
    let head = &text[..text.floor_char_boundary(HEAD_BYTES)];
    let best = |separator: &u8| {
        let mut merits =
            rows(head, *separator).take(MOST_TITLE_ROWS).map(|row| (Reverse(row.number), header_score(&row)));
        let has_columns = rows(head, *separator).next().is_some_and(|row| row.cells.len() > 1);
        (merits.find(|(_, header_score)| *header_score > 1), has_columns)
    };
    let separator = SEPARATORS.into_iter().max_by_key(best).unwrap_or(b',');
    let rows: Vec<_> = rows(&text, separator).filter(|row| !row.cell(0).starts_with("sep=")).collect();
    // A quote that is never closed takes the rows after it into its cell.
    let swallows_rows = |row: &&Row| {
        let (separator, is_last) = (char::from(separator), rows.last().is_some_and(|last| last.number == row.number));
        let is_row =
            |line: &str| line.contains(separator) && (is_last || line.split(separator).any(|cell| cell.ends_with('?')));
        row.cells.iter().any(|cell| cell.lines().skip(1).any(is_row))
    };
    if let Some(row) = rows.iter().find(swallows_rows).filter(|_| text.matches('"').count() % 2 == 1) {
        return Err(remark(row.number, 1, "a quote is opened here and never closed", "close it, or write it twice"));
    }
    Ok((vec![Table { name: String::new(), rows }], warning.into_iter().collect()))
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    reader.into_records().map_while(Result::ok).filter_map(move |record| {
        // A record's place is where the one before it ended, which may be some blank lines up.
        let place = record.position()?;
        let blank_lines = text.as_bytes().iter().skip(place.byte() as usize).take_while(|byte| **byte == b'\n').count();
        Row::new(place.line() as usize + blank_lines, record.iter().map(unquoted))
    })
}

/// A space after the separator keeps the reader from seeing the quotes.
fn unquoted(field: &str) -> String {
    let inner = field.strip_prefix(" \"").and_then(|rest| rest.trim_end().strip_suffix('"'));
    inner.map_or_else(|| field.to_owned(), |inner| inner.replace("\"\"", "\""))
}
