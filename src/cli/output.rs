//! Writes the reports. One file that cannot be written does not cost the others.

use super::args::Formats;
use super::exit::Exit;
use super::{console, environment, files};
use crate::job::{self, Finished};
use crate::report::{FILE, html, junit, markdown, summary};
use crate::result::RunResult;
use std::collections::BTreeSet;
use std::path::Path;
use tokio_util::sync::CancellationToken;

#[derive(Clone, Copy)]
pub struct Wanted {
    /// No comment holds the whole report.
    pub needs_report: bool,
    pub as_array: bool,
}

impl Formats {
    pub fn names_a_file(&self) -> bool {
        [&self.json, &self.markdown, &self.html, &self.junit].iter().any(|file| file.is_some())
    }

    pub fn read_baseline(&self) -> Result<Option<Vec<RunResult>>, String> {
        Ok(self.baseline.as_deref().map(files::read_results).transpose()?.map(|(results, _)| results))
    }
}

/// `report`: a saved result in other formats.
pub fn render_again(file: &Path, formats: &Formats) -> Result<Exit, String> {
    let ((mut results, as_array), baseline) = (files::read_results(file)?, formats.read_baseline()?);
    for result in &mut results {
        baseline.iter().for_each(|baseline| job::compare(result, baseline));
        console::print(&summary::render(result, environment::wants_colour()));
    }
    let screenshots = results.iter().flat_map(|result| files::read_screenshots(result, file)).collect();
    let wanted = Wanted { needs_report: !formats.names_a_file(), as_array };
    Ok(if write(&Finished { results, screenshots, ..Finished::default() }, wanted, formats) {
        Exit::Passed
    } else {
        Exit::TesterFailed
    })
}

/// Writes what a run owes, and gives the exit code of that alone.
pub fn conclude(finished: &Finished, as_array: bool, formats: &Formats, cancel: &CancellationToken) -> Exit {
    let wanted = Wanted { needs_report: finished.delivery != job::Delivery::Posted, as_array };
    match write(finished, wanted, formats) && finished.delivery != job::Delivery::Failed {
        _ if cancel.is_cancelled() => Exit::Interrupted,
        true => Exit::Passed,
        false => Exit::TesterFailed,
    }
}

/// Whether everything was written.
pub fn write(finished: &Finished, Wanted { needs_report, as_array }: Wanted, formats: &Formats) -> bool {
    let (results, usual) = (&finished.results[..], Path::new(FILE));
    if results.len() > 1 {
        console::print(&summary::overview(results));
    }
    let json = || match results {
        [only] if !as_array => serde_json::to_string_pretty(only),
        _ => serde_json::to_string_pretty(results),
    };
    let reports: BTreeSet<_> = needs_report.then_some(usual).into_iter().chain(formats.markdown.as_deref()).collect();
    let documents = (reports.iter().map(|path| ("Report", *path, Ok(markdown::render(results)))))
        .chain(
            formats
                .json
                .as_deref()
                .map(|path| ("JSON", path, json().map(|json| json + "\n").map_err(|error| error.to_string()))),
        )
        .chain(formats.junit.as_deref().map(|path| ("JUnit", path, junit::render(results, formats.allow_partial))))
        .chain(formats.html.as_deref().map(|path| ("HTML", path, html::render(results, &finished.screenshots))));
    let mut is_complete = true;
    for (kind, path, text) in documents {
        match text.and_then(|text| files::save(path, text.as_bytes())) {
            Ok(()) => console::print(&format!("{kind}: {}", path.display())),
            Err(why) => {
                console::error(&why);
                if path == usual && formats.markdown.is_none() {
                    console::print(&markdown::render(results));
                }
                is_complete = false;
            }
        }
    }
    // A comment sends its readers to the folder of the run, and `report` looks beside the JSON.
    let beside = reports.iter().copied().chain((finished.delivery != job::Delivery::Local).then_some(usual));
    let folders: BTreeSet<_> =
        beside.chain(formats.json.as_deref().filter(|path| path.is_file())).filter_map(Path::parent).collect();
    let mut copies =
        folders.iter().flat_map(|folder| finished.screenshots.iter().map(|shot| (folder.join(&shot.file), shot)));
    copies.try_for_each(|(path, shot)| files::save(&path, &shot.content)).map_err(|why| console::error(&why)).is_ok()
        && is_complete
}
