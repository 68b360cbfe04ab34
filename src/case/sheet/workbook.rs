//! xlsx. Cells are streamed, since a sheet's stated size may be anything.

use super::{Row, Table, cell, remark};
use crate::case::Diagnostic;
use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use std::collections::{BTreeMap, BTreeSet};
use std::io::{Cursor, Read};

const LARGEST_UNPACKED: u64 = 100_000_000;
/// A shared text may stand in any number of cells.
const MOST_TEXT: usize = 50_000_000;
const MOST_COLUMNS: usize = 256;

type Book<'a> = Xlsx<Cursor<&'a [u8]>>;

pub fn read(bytes: &[u8]) -> Result<(Vec<Table>, Vec<Diagnostic>), Diagnostic> {
    let unreadable = |error: XlsxError| {
        remark(1, 1, format!("this cannot be read as a workbook: {error}"), "save it as .xlsx or CSV")
    };
    if unpacked_size(bytes) > LARGEST_UNPACKED {
        return Err(remark(1, 1, "the workbook unpacks to more than 100 MB", "copy the questions into a new one"));
    }
    let mut book = Book::new(Cursor::new(bytes)).map_err(unreadable)?;
    let (mut tables, mut warnings, mut room) = (Vec::new(), Vec::new(), MOST_TEXT);
    for sheet in book.sheets_metadata().to_vec().into_iter().filter(|sheet| sheet.typ == SheetType::WorkSheet) {
        if sheet.visible == SheetVisible::Visible {
            let rows = rows(&mut book, &sheet.name, &mut room, &mut warnings).map_err(unreadable)?;
            tables.push(Table { name: sheet.name, rows });
        } else {
            warnings.push(remark(
                1,
                1,
                format!("the hidden sheet \"{}\" is ignored", sheet.name),
                "unhide it to have it read",
            ));
        }
    }
    Ok((tables, warnings))
}

fn unpacked_size(bytes: &[u8]) -> u64 {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return 0 };
    (0..archive.len()).fold(0, |size, index| {
        let room = (LARGEST_UNPACKED + 1).saturating_sub(size);
        let unpacked = archive
            .by_index(index)
            .ok()
            .and_then(|part| std::io::copy(&mut part.take(room), &mut std::io::sink()).ok());
        size + unpacked.unwrap_or_default()
    })
}

fn rows(book: &mut Book, name: &str, room: &mut usize, warnings: &mut Vec<Diagnostic>) -> Result<Vec<Row>, XlsxError> {
    let mut formulas = BTreeSet::new();
    let mut reader = book.worksheet_cells_reader(name)?;
    while let Some(found) = reader.next_formula()? {
        formulas.extend((!found.get_value().is_empty()).then(|| found.get_position()));
    }
    drop(reader);
    let (mut reader, mut rows) = (book.worksheet_cells_reader(name)?, BTreeMap::<usize, Vec<String>>::new());
    while let Some((found, style)) = reader.next_cell_with_style_id()? {
        let (row, column) = (found.get_position().0 as usize + 1, found.get_position().1 as usize);
        let format = reader
            .styles()
            .get(style)
            .and_then(|style| style.number_format.as_ref())
            .map_or("", |format| &format.format_code);
        let text = match found.get_value() {
            DataRef::Empty if formulas.contains(&found.get_position()) => {
                let fix = "if it should give a text, open the file in a spreadsheet and save it";
                warnings.push(remark(row, column + 1, "this formula has no stored value, so it counts as empty", fix));
                continue;
            }
            DataRef::Empty => continue,
            DataRef::SharedString(text) => (*text).to_owned(),
            DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
            DataRef::Int(value) => cell::number(*value as f64, format),
            DataRef::Float(value) => cell::number(*value, format),
            DataRef::Bool(value) => value.to_string(),
            DataRef::Error(error) => error.to_string(),
            DataRef::DateTime(value) if value.is_duration() => {
                let minutes = (value.as_f64() * 1440.0).round() as u64;
                format!("{}:{:02}", minutes / 60, minutes % 60)
            }
            DataRef::DateTime(value) => {
                let text = cell::moment(value.to_ymd_hms_milli(), format);
                if format.contains('d') && !format.contains('y') {
                    let cause = format!(
                        "this cell is the date {text}, which Excel also makes of a range or a fraction such as 3-5"
                    );
                    warnings.push(remark(
                        row,
                        column + 1,
                        cause,
                        "if no date was meant, format the cell as text and type it again",
                    ));
                }
                text
            }
        };
        let cells = rows.entry(row).or_default();
        let growth = (column + 1).saturating_sub(cells.len());
        let left = room.checked_sub(text.len() + growth * size_of::<String>()).filter(|_| column < MOST_COLUMNS);
        *room = left.ok_or(XlsxError::Unexpected("it has more than 256 columns or 50 MB of text"))?;
        cells.resize(cells.len() + growth, String::new());
        cells[column] = text;
    }
    Ok(rows.into_iter().filter_map(|(number, cells)| Row::new(number, cells)).collect())
}
