//! The `check` command: reads cases and spreadsheets, with no browser.

use super::console;
use super::exit::Exit;
use crate::job::{Job, targets};
use crate::report::for_terminal;
use std::path::PathBuf;

pub fn check(paths: &[PathBuf], as_json: bool) -> Exit {
    let (mut exit, mut read, mut lines) = (Exit::Passed, Vec::new(), Vec::new());
    for path in paths {
        let jobs = match targets::is_sheet(path) {
            true => targets::read_sheet(path, &console::note).map(|(questions, _)| {
                lines.push(format!("ok  {}: {} questions", path.display(), questions.len()));
                read.push(serde_json::json!({ "knowledge": questions.iter().map(question_json).collect::<Vec<_>>() }));
                Vec::new()
            }),
            false => targets::from_path(path, &console::note),
        };
        for job in jobs.map_err(|error| exit = console::fail(&error.into())).unwrap_or_default() {
            let Job { source, case, invalid, .. } = job;
            exit = exit.min(if invalid.is_some() { Exit::Usage } else { Exit::Passed });
            let what = format!(
                "ok  {}: {}, {} questions, {} flow steps",
                source.id,
                case.name,
                case.knowledge.len(),
                case.flow.len()
            );
            lines.push(if invalid.is_some() { format!("not valid  {}", source.id) } else { what });
            read.extend(invalid.is_none().then(|| case.to_json()));
        }
    }
    if as_json {
        console::print_json_lines(&read);
    } else {
        lines.iter().for_each(|line| console::print(&for_terminal(line)));
    }
    exit
}

/// Like a result, it lists `must_contain` even where that is empty.
fn question_json(question: &crate::case::Question) -> serde_json::Value {
    let mut json = serde_json::json!(question);
    if json["must_contain"].is_null() {
        json["must_contain"] = serde_json::json!([]);
    }
    json
}

#[test]
fn a_question_with_no_terms_still_lists_them() {
    let sheet = crate::case::sheet::read(b"Question,Expected answer\nWhen?,At 9am.");
    assert_eq!(question_json(&sheet.questions[0])["must_contain"], serde_json::json!([]));
}
