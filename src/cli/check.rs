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
                read.push(serde_json::json!({ "knowledge": questions }));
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
