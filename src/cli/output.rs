//! Writes the reports. One file that cannot be written does not cost the others.

use super::args::Formats;
use super::exit::Exit;
use super::{clashes, console, environment, files};
use crate::job::{self, Finished};
use crate::report::{FILE, html, junit, markdown, summary};
use crate::result::{RunResult, Screenshot};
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
    let is_suite = results.len() > 1;
    for result in &mut results {
        baseline.iter().for_each(|baseline| job::compare(result, baseline, is_suite));
        console::print(&summary::render(result, environment::wants_colour()));
    }
    name_gone_cases(&results, baseline.as_deref());
    let screenshots = results.iter().flat_map(|result| files::read_screenshots(result, file)).collect();
    let wanted = Wanted { needs_report: !formats.names_a_file(), as_array };
    Ok(if write(&Finished { results, screenshots, ..Finished::default() }, wanted, formats) {
        Exit::Passed
    } else {
        Exit::TesterFailed
    })
}

/// Writes what a run owes, and gives the exit code of that alone.
pub fn conclude(
    finished: &Finished,
    baseline: Option<&[RunResult]>,
    as_array: bool,
    formats: &Formats,
    cancel: &CancellationToken,
) -> Exit {
    name_gone_cases(&finished.results, baseline);
    let is_baseline_safe = copy_baseline(finished, baseline, formats).map_err(|why| console::error(&why)).is_ok();
    let formats = &Formats { json: formats.json.clone().filter(|_| is_baseline_safe), ..formats.clone() };
    let wanted = Wanted { needs_report: finished.delivery != job::Delivery::Posted, as_array };
    match write(finished, wanted, formats) && is_baseline_safe && finished.delivery != job::Delivery::Failed {
        _ if cancel.is_cancelled() => Exit::Interrupted,
        true => Exit::Passed,
        false => Exit::TesterFailed,
    }
}

fn name_gone_cases(results: &[RunResult], baseline: Option<&[RunResult]>) {
    let gone = job::gone_cases(results, baseline.unwrap_or_default());
    if !gone.is_empty() {
        console::print(&summary::gone(&gone));
    }
}

/// A run that fell short makes a poor baseline, so the one that it replaces is kept beside it.
fn copy_baseline(finished: &Finished, baseline: Option<&[RunResult]>, formats: &Formats) -> Result<(), String> {
    let (Some(file), Some(json), Some([first, ..])) = (&formats.baseline, &formats.json, baseline) else {
        return Ok(());
    };
    let is_whole = finished.results.iter().all(RunResult::is_complete)
        && job::gone_cases(&finished.results, baseline.unwrap_or_default()).is_empty();
    if is_whole || !clashes::is_same_file(file, json) {
        return Ok(());
    }
    let copy = file.with_extension(format!("{}.json", crate::case::slug(&first.run_id)));
    files::save(&copy, &files::read(file, files::LARGEST_RESULT)?)?;
    console::print(&format!("Earlier baseline: {}", copy.display()));
    Ok(())
}

/// Whether everything was written.
pub fn write(finished: &Finished, Wanted { needs_report, as_array }: Wanted, formats: &Formats) -> bool {
    let usual = Path::new(FILE);
    let reports: BTreeSet<_> = needs_report.then_some(usual).into_iter().chain(formats.markdown.as_deref()).collect();
    // A comment sends its readers to the folder of the run, and `report` looks beside the JSON.
    let beside = reports.iter().copied().chain((finished.delivery != job::Delivery::Local).then_some(usual));
    let is_file = |path: &&Path| matches!(crate::atomic::destination(path), Ok(Some(_)));
    let folders: BTreeSet<_> = beside.chain(formats.json.as_deref()).filter(is_file).filter_map(Path::parent).collect();
    let renamed = with_free_names(finished, &folders);
    let finished = renamed.as_ref().unwrap_or(finished);
    let results = &finished.results[..];
    if results.len() > 1 {
        console::print(&summary::overview(results));
    }
    let json = || match results {
        [only] if !as_array => serde_json::to_string_pretty(only),
        _ => serde_json::to_string_pretty(results),
    };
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
    let mut copies =
        folders.iter().flat_map(|folder| finished.screenshots.iter().map(|shot| (folder.join(&shot.file), shot)));
    copies.try_for_each(|(path, shot)| files::save(&path, &shot.content)).map_err(|why| console::error(&why)).is_ok()
        && is_complete
}

/// A saved result may name its screenshots as another result in these folders does. None if no name is taken.
fn with_free_names(finished: &Finished, folders: &BTreeSet<&Path>) -> Option<Finished> {
    let is_taken = |shot: &&Screenshot| {
        let mut paths = folders.iter().map(|folder| folder.join(&shot.file)).filter(|path| path.exists());
        paths.any(|path| !files::read(&path, shot.content.len() as u64).is_ok_and(|content| content == shot.content))
    };
    let taken: Vec<_> = finished.screenshots.iter().filter(is_taken).collect();
    let mut results = serde_json::to_string(taken.first().map(|_| &finished.results)?).ok()?;
    let mut screenshots = finished.screenshots.clone();
    for shot in screenshots.iter_mut().filter(|shot| taken.iter().any(|other| other.file == shot.file)) {
        let (stem, extension) = shot.file.rsplit_once('.')?;
        let free = Screenshot::new(stem, extension, shot.content.clone());
        let [old, new] = [&shot.file, &free.file].map(|file| format!("\"screenshot\":\"{file}\""));
        (results, *shot) = (results.replace(&old, &new), free);
    }
    Some(Finished { results: serde_json::from_str(&results).ok()?, screenshots, delivery: finished.delivery })
}
