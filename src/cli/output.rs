//! Writes the reports. One file that cannot be written does not cost the others.

use super::error::{Error, Result};
use super::exit::Exit;
use super::flags::ReportFlags;
use super::{console, environment, file_conflicts, files, settings};
use crate::changes::Comparer;
use crate::job::{self, RunOutput};
use crate::report::{FILE, ReportInput, json, markdown, summary};
use crate::result::{RunResult, Screenshot};
use crate::secret::{EnvVars, Redactor};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use tokio_util::sync::CancellationToken;

#[derive(Clone, Copy)]
pub struct WriteOptions {
    /// No comment holds the whole report.
    pub needs_report: bool,
    pub as_array: bool,
}

/// `report`: a saved result in other formats.
pub async fn report(file: &Path, reports: &ReportFlags, env: &EnvVars) -> Result<Exit> {
    let ((mut results, as_array), baseline) =
        (files::read_results(file)?, files::read_baseline(reports.baseline.as_deref())?);
    let is_suite = results.len() > 1;
    if let Some(baseline) = &baseline {
        let settings = settings::judge_of(&results);
        let (model, redactor) = (settings.model(env)?, &Redactor::new(&env.always_hidden()));
        let comparer = Comparer { judge: &settings.judge(model.as_ref(), env), redactor, notify: &console::note };
        for result in &mut results {
            job::compare(result, baseline, is_suite, reports.fail_on_change, comparer).await;
        }
    }
    for result in &results {
        console::print(&summary::render(result, environment::wants_colour()));
    }
    print_removed_cases(&results, baseline.as_deref());
    let screenshots = results.iter().flat_map(|result| files::read_screenshots(result, file)).collect();
    let wanted = WriteOptions { needs_report: !reports.names_a_file(), as_array };
    Ok(if write(&RunOutput { results, screenshots, ..RunOutput::default() }, wanted, reports) {
        Exit::Passed
    } else {
        Exit::TesterFailed
    })
}

/// Writes the reports of a run. The exit code says only whether they were all written and delivered.
pub fn write_run_reports(
    run: &RunOutput,
    baseline: Option<&[RunResult]>,
    as_array: bool,
    reports: &ReportFlags,
    cancel: &CancellationToken,
) -> Exit {
    print_removed_cases(&run.results, baseline);
    let is_baseline_safe = back_up_baseline(run, baseline, reports).map_err(console::error).is_ok();
    let mut reports = reports.clone();
    reports.files.0.retain(|(format, _)| is_baseline_safe || **format != json::FORMAT);
    let wanted = WriteOptions { needs_report: run.delivery != job::Delivery::Posted, as_array };
    match write(run, wanted, &reports) && is_baseline_safe && run.delivery != job::Delivery::Failed {
        _ if cancel.is_cancelled() => Exit::Interrupted,
        true => Exit::Passed,
        false => Exit::TesterFailed,
    }
}

fn print_removed_cases(results: &[RunResult], baseline: Option<&[RunResult]>) {
    let gone = job::removed_cases(results, baseline.unwrap_or_default());
    if !gone.is_empty() {
        console::print(&summary::removed_cases(&gone));
    }
}

/// A run that fell short makes a poor baseline, so the one that it replaces is kept beside it.
fn back_up_baseline(run: &RunOutput, baseline: Option<&[RunResult]>, reports: &ReportFlags) -> Result<()> {
    let (Some(file), Some(json), Some([first, ..])) = (&reports.baseline, reports.files.get(&json::FORMAT), baseline)
    else {
        return Ok(());
    };
    let is_whole = run.results.iter().all(RunResult::is_complete)
        && job::removed_cases(&run.results, baseline.unwrap_or_default()).is_empty();
    if is_whole || !file_conflicts::is_same_file(file, json) {
        return Ok(());
    }
    let copy = file.with_extension(format!("{}.json", crate::case::slug(&first.run_id)));
    files::save(&copy, &job::files::read(file, files::LARGEST_RESULT)?)?;
    console::print(&format!("Earlier baseline: {}", copy.display()));
    Ok(())
}

/// Whether everything was written.
pub fn write(run: &RunOutput, WriteOptions { needs_report, as_array }: WriteOptions, reports: &ReportFlags) -> bool {
    let (default, mut files) = ((&markdown::FORMAT, PathBuf::from(FILE)), reports.files.0.clone());
    if needs_report && !files.contains(&default) {
        files.insert(0, default.clone());
    }
    // Markdown links to its screenshots, `report` looks beside the JSON, and a comment points to the folder of the run.
    let linking = files.iter().filter(|(format, _)| [&markdown::FORMAT, &json::FORMAT].contains(format));
    let beside = linking.chain((run.delivery != job::Delivery::Local).then_some(&default)).map(|(_, path)| path);
    let is_file = |path: &&PathBuf| matches!(crate::atomic::destination(path), Ok(Some(_)));
    let folders: BTreeSet<_> = beside.filter(is_file).filter_map(|path| path.parent()).collect();
    let renamed = with_free_names(run, &folders);
    let run @ RunOutput { results, screenshots, .. } = renamed.as_ref().unwrap_or(run);
    if results.len() > 1 {
        console::print(&summary::overview(results));
    }
    let (input, mut is_complete) =
        (ReportInput { results, screenshots, as_array, allow_partial: reports.allow_partial }, true);
    for file @ (format, path) in &files {
        let text = (format.render)(&input).map_err(|error| Error::Tester(error.to_string()));
        match text.and_then(|text| files::save(path, text.as_bytes())) {
            Ok(()) => console::print(&format!("{}: {}", format.title, path.display())),
            Err(why) => {
                console::error(&why);
                if *file == default && reports.files.get(&markdown::FORMAT).is_none() {
                    console::print(&markdown::render(results));
                }
                is_complete = false;
            }
        }
    }
    let mut copies =
        folders.iter().flat_map(|folder| run.screenshots.iter().map(|shot| (folder.join(&shot.file), shot)));
    copies.try_for_each(|(path, shot)| files::save(&path, &shot.content)).map_err(console::error).is_ok() && is_complete
}

/// A saved result may name its screenshots as another result in these folders does. None if no name is taken.
fn with_free_names(run: &RunOutput, folders: &BTreeSet<&Path>) -> Option<RunOutput> {
    let is_taken = |shot: &&Screenshot| {
        let mut paths = folders.iter().map(|folder| folder.join(&shot.file)).filter(|path| path.exists());
        paths.any(|path| {
            !job::files::read(&path, shot.content.len() as u64).is_ok_and(|content| content == shot.content)
        })
    };
    let taken: Vec<_> = run.screenshots.iter().filter(is_taken).collect();
    if taken.is_empty() {
        return None;
    }
    let (mut results, mut screenshots) = (run.results.clone(), run.screenshots.clone());
    let mut new_names = HashMap::new();
    for shot in screenshots.iter_mut().filter(|shot| taken.iter().any(|other| other.file == shot.file)) {
        let (stem, extension) = shot.file.rsplit_once('.')?;
        let free = Screenshot::new(stem, extension, shot.content.clone());
        new_names.entry(shot.file.clone()).or_insert(free.file.clone());
        *shot = free;
    }
    for file in results.iter_mut().flat_map(RunResult::screenshots_mut) {
        *file = new_names.get(file).unwrap_or(file).clone();
    }
    Some(RunOutput { results, screenshots, delivery: run.delivery })
}
