//! The `check` command: reads cases and spreadsheets, with no browser.

use super::exit::Exit;
use super::{console, targets};
use crate::job::Job;
use crate::report::for_terminal;
use std::path::PathBuf;

pub fn check(paths: &[PathBuf], as_json: bool) -> Result<Exit, String> {
    let (mut exit, mut read, mut lines) = (Exit::Passed, Vec::new(), Vec::new());
    for path in paths {
        let jobs = match targets::is_sheet(path) {
            true => targets::read_questions(path).map(|questions| {
                lines.push(format!("ok  {}: {} questions", path.display(), questions.len()));
                read.push(serde_json::json!({ "knowledge": questions }));
                Vec::new()
            }),
            false => targets::from_path(path),
        };
        for job in jobs.inspect_err(|problem| exit = console::usage(problem)).unwrap_or_default() {
            let Job { entry, case, invalid, .. } = job;
            exit = exit.min(if invalid.is_some() { Exit::Usage } else { Exit::Passed });
            let what = format!(
                "ok  {}: {}, {} questions, {} flow steps",
                entry.id,
                case.name,
                case.knowledge.len(),
                case.flow.len()
            );
            lines.push(if invalid.is_some() { format!("not valid  {}", entry.id) } else { what });
            read.extend(invalid.is_none().then(|| case.to_json()));
        }
    }
    if as_json {
        console::print_json_lines(&read);
    } else {
        lines.iter().for_each(|line| console::print(&for_terminal(line)));
    }
    Ok(exit)
}
