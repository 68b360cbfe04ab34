//! Writes each row of a table as a line that names its columns.

use super::QUESTION_MARKS;
use super::tree::Element;

const MOST_COLUMNS: usize = 30;
const WIDEST_SPAN: usize = 12;
/// A header or a cell is repeated on many lines only if it is this short.
const LONGEST_REPEATED: usize = 80;

/// Any other table only lays out the page, or a list of questions.
pub fn holds_data(table: Element) -> bool {
    let asks = |row: Element| {
        row.children().find(|cell| cell.name() == "td").is_some_and(|cell| cell.text().ends_with(QUESTION_MARKS))
    };
    let is_layout = |inner: Element| inner.name() == "table" || inner.is_heading();
    let mut rows = table.descendants().filter(|inner| inner.name() == "tr");
    let is_list_of_questions =
        |row: Element| row.children().filter(|cell| cell.name() == "td").count() <= 2 && asks(row);
    table.role() != "presentation" && !table.descendants().any(is_layout) && !rows.any(is_list_of_questions)
}

pub fn rows(table: Element) -> Vec<String> {
    let mut lines: Vec<_> = table.children().filter(|child| child.name() == "caption").map(Element::text).collect();
    let (mut headers, mut spanning) = (Vec::<String>::new(), vec![(0, String::new()); MOST_COLUMNS]);
    for row in table.descendants().filter(|inner| inner.name() == "tr") {
        let cells: Vec<_> = row.children().filter(|cell| matches!(cell.name(), "td" | "th")).collect();
        let texts = by_column(&cells, &mut spanning);
        if cells.len() > 1 && cells.iter().all(|cell| cell.name() == "th" || cell.text().is_empty()) {
            headers = texts.iter().map(|header| header.chars().take(LONGEST_REPEATED).collect()).collect();
            continue;
        }
        let named = texts.iter().enumerate().filter(|(_, text)| !text.is_empty()).map(|(column, text)| {
            let header = headers.get(column).filter(|header| !header.is_empty() && cells.len() > 1);
            header.map_or_else(|| text.clone(), |header| format!("{header}: {text}"))
        });
        let mut named: Vec<_> = named.collect();
        named.dedup();
        lines.push(named.join(if headers.is_empty() && named.len() == 2 { ": " } else { "; " }));
    }
    lines
}

/// `spanning` holds, for each column, the text of a cell above and the number of rows that it still covers.
fn by_column(cells: &[Element], spanning: &mut [(usize, String)]) -> Vec<String> {
    let (mut texts, mut cells) = (Vec::new(), cells.iter());
    while let Some((rows_left, text)) = spanning.get_mut(texts.len()) {
        if *rows_left > 0 {
            *rows_left -= 1;
            texts.push(text.clone());
            continue;
        }
        let Some(cell) = cells.next() else { break };
        let text = cell.text();
        let span = |name| {
            let span = cell.attribute(name).and_then(|span| span.parse::<usize>().ok());
            span.filter(|_| text.len() <= LONGEST_REPEATED).unwrap_or(1).clamp(1, WIDEST_SPAN)
        };
        for column in spanning.iter_mut().skip(texts.len()).take(span("colspan")) {
            *column = (span("rowspan") - 1, text.clone());
            texts.push(text.clone());
        }
    }
    texts
}
