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
                lines.push(format!("ok  {}: {}", path.display(), count(questions.len(), "question")));
                read.push(serde_json::json!({ "knowledge": questions.iter().map(question_json).collect::<Vec<_>>() }));
                Vec::new()
            }),
            false => targets::from_path(path, &console::note),
        };
        for job in jobs.map_err(|error| exit = console::fail(&error.into())).unwrap_or_default() {
            let uploads = job.check_uploads().map_err(|why| console::note(&for_terminal(&format!("error: {why}"))));
            let Job { source, case, invalid, .. } = job;
            let is_valid = invalid.is_none() && uploads.is_ok();
            exit = exit.min(if is_valid { Exit::Passed } else { Exit::Usage });
            let goals =
                if case.goals.is_empty() { String::new() } else { format!(", {}", count(case.goals.len(), "goal")) };
            let (questions, steps) =
                (count(case.knowledge.len(), "question"), count(case.steps().count(), "flow step"));
            let what = format!("ok  {}: {}, {questions}, {steps}{goals}", source.id, case.name);
            lines.push(if is_valid { what } else { format!("not valid  {}", source.id) });
            read.extend(is_valid.then(|| case.to_json()));
        }
    }
    if as_json {
        console::print_json_lines(&read);
    } else {
        lines.iter().for_each(|line| console::print(&for_terminal(line)));
    }
    exit
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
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
