//! Reads what a user asks to test: addresses, case files, folders and spreadsheets.
//! Each problem inside a file goes to `notify` as it is found.

use super::files::{self, FileError};
use super::{CaseSource, Job, Listing};
use crate::case::{self, Action, Case, Format, LARGEST_FILE, Question, sheet};
use crate::net::Notify;
use crate::result::{EntryType, Stop};
use crate::tracker::{self, AddressError, TicketAddress, TrackerHosts};
use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};

pub enum Target {
    Cases(Vec<Job>),
    Ticket(TicketAddress),
}

impl Target {
    /// A ticket has none until it is fetched.
    pub fn jobs(&self) -> &[Job] {
        match self {
            Self::Cases(jobs) => jobs,
            Self::Ticket(_) => &[],
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum TargetError {
    #[error("{0}")]
    Url(String),
    #[error(transparent)]
    Ticket(#[from] AddressError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{0} Give a case file, a folder, or a URL that starts with https://.")]
    Unreadable(FileError),
    #[error("{} holds no case. A case is a .json, .yaml or .md file.", .0.display())]
    NoCase(PathBuf),
    #[error("{} holds a case that is not valid. Correct the errors above.", .0.display())]
    InvalidCase(PathBuf),
    #[error("The questions in {} cannot be used. Correct the errors in that file first.", .0.display())]
    InvalidSheet(PathBuf),
    #[error("A spreadsheet does not say which page to test. Write: chatbot-tester run URL --questions {}", .0.display())]
    SheetWithoutPage(PathBuf),
}

pub fn load(targets: &[OsString], hosts: &TrackerHosts, notify: Notify<'_>) -> Result<Vec<Target>, TargetError> {
    let load = |target: &OsString| match target.to_string_lossy() {
        text if text.contains("://") => from_url(&text, hosts),
        _ => from_path(Path::new(target), notify).map(Target::Cases),
    };
    targets.iter().map(load).collect()
}

/// The cases of the jobs that were read from `path`, if all are valid.
pub fn valid_cases(path: &Path, jobs: Vec<Job>) -> Result<Vec<Case>, TargetError> {
    let case = |job: Job| job.invalid.map_or(Ok(job.case), |_| Err(TargetError::InvalidCase(path.into())));
    jobs.into_iter().map(case).collect()
}

fn from_url(text: &str, hosts: &TrackerHosts) -> Result<Target, TargetError> {
    let url = case::read_url(text).map_err(TargetError::Url)?;
    if let Some(address) = hosts.recognise(&url)? {
        return Ok(Target::Ticket(address));
    }
    let mut job = Job::for_url(&url);
    if tracker::looks_like_issue(&url) {
        job.warnings.push(
            "This was tested as a page. If it is an issue on GitHub Enterprise Server, set `GITHUB_SERVER_URL`.".into(),
        );
    }
    Ok(Target::Cases(vec![job]))
}

pub fn is_sheet(path: &Path) -> bool {
    path.extension().is_some_and(|ending| {
        ["csv", "tsv", "xlsx", "xlsm", "xls", "ods"].iter().any(|known| ending.eq_ignore_ascii_case(known))
    })
}

/// The questions, and the warnings for a report to repeat.
pub fn read_sheet(path: &Path, notify: Notify<'_>) -> Result<(Vec<Question>, Vec<String>), TargetError> {
    let (name, sheet) = (path.display().to_string(), sheet::read(&files::read(path, LARGEST_FILE as u64)?));
    sheet.warnings.iter().for_each(|warning| notify(&files::diagnostic("warning", &name, warning)));
    sheet.errors.iter().for_each(|error| notify(&files::diagnostic("error", &name, error)));
    let warnings = sheet.warnings.iter().map(|warning| format!("In {name}, {warning}.")).collect();
    if sheet.errors.is_empty() { Ok((sheet.questions, warnings)) } else { Err(TargetError::InvalidSheet(path.into())) }
}

pub fn from_path(path: &Path, notify: Notify<'_>) -> Result<Vec<Job>, TargetError> {
    let is_folder = path.is_dir();
    if is_sheet(path) && !is_folder {
        return Err(TargetError::SheetWithoutPage(path.into()));
    }
    let (Listing { files, unread, .. }, mut jobs) = (Listing::of(path)?, Vec::new());
    for file in files.into_iter().filter(|file| !is_folder || format_of(file) != Format::Unknown) {
        let name = file.display().to_string();
        let mut bytes = Vec::new();
        let read =
            std::fs::File::open(&file).and_then(|file| file.take(LARGEST_FILE as u64 + 1).read_to_end(&mut bytes));
        match read {
            Ok(_) => jobs.extend(read_jobs(&name, &bytes, format_of(&file), is_folder, Some(&file), notify)),
            Err(error) if is_folder => jobs.push(unreadable(&file, &error.to_string(), notify)),
            Err(source) => return Err(TargetError::Unreadable(FileError::Unreadable { path: file, source })),
        }
    }
    for (path, why) in unread {
        match format_of(&path) {
            Format::Unknown if !path.is_dir() => {
                notify(&format!("Passing over {}, which cannot be read: {why}.", path.display()))
            }
            _ => jobs.push(unreadable(&path, &why, notify)),
        }
    }
    if jobs.is_empty() {
        return Err(TargetError::NoCase(path.into()));
    }
    Ok(jobs)
}

fn format_of(file: &Path) -> Format {
    Format::of_extension(&file.extension().unwrap_or_default().to_string_lossy())
}

/// What cannot be read may hold cases, so it must not pass unnoticed.
fn unreadable(path: &Path, why: &str, notify: Notify<'_>) -> Job {
    let name = path.display().to_string();
    let why = format!("The tester cannot read {name}: {why}. Correct that, or take it out of the folder.");
    notify(&format!("error: {why}"));
    Job::stopped(CaseSource { kind: EntryType::File, id: name.clone() }, &name, Stop::invalid_case(&name, vec![why]))
}

/// For a case that is in no file, and so may name none.
pub fn from_text(name: &str, json: &str, notify: Notify<'_>) -> Vec<Job> {
    read_jobs(name, json.as_bytes(), Format::Json, false, None, notify)
}

/// A path in a case starts from the case's folder.
fn beside(case: &Path, written: &str) -> String {
    case.parent().unwrap_or(case).join(written.replace('\\', "/")).display().to_string()
}

/// With `may_be_other`, a file that is plainly no case is passed over rather than refused.
fn read_jobs(
    name: &str,
    bytes: &[u8],
    format: Format,
    may_be_other: bool,
    file: Option<&Path>,
    notify: Notify<'_>,
) -> Vec<Job> {
    let parsed_cases = case::read(bytes, format, &crate::checks::ids());
    if may_be_other && parsed_cases.iter().all(|parsed_case| !parsed_case.looks_like_case) {
        notify(&format!("Passing over {name}, because it holds no case."));
        return Vec::new();
    }
    let source = CaseSource { kind: EntryType::File, id: name.into() };
    let to_job = |mut parsed_case: case::ParsedCase| {
        parsed_case.warnings.iter().for_each(|warning| notify(&files::diagnostic("warning", name, warning)));
        parsed_case
            .case
            .as_ref()
            .err()
            .into_iter()
            .flatten()
            .for_each(|error| notify(&files::diagnostic("error", name, error)));
        let named = file.and_then(|file| {
            Some(file.with_file_name(parsed_case.case.as_mut().ok()?.knowledge_file.take()?.replace('\\', "/")))
        });
        let mut job = Job::from_parsed(source.clone(), name, name, parsed_case);
        job.files = file.into_iter().chain(named.as_deref()).map(Into::into).collect();
        if let Some(file) = file {
            for source in job.case.sources.iter_mut().filter(|source| !super::knowledge::is_address(source)) {
                *source = beside(file, source);
            }
            for step in job.case.flows.iter_mut().flat_map(|flow| &mut flow.steps) {
                if let Action::Upload { path, .. } = &mut step.action {
                    *path = beside(file, path);
                    job.files.push(path.as_str().into());
                }
            }
        }
        match named.as_deref().map(|sheet| read_sheet(sheet, notify)) {
            Some(Ok((questions, warnings))) => {
                job.case.knowledge = questions;
                job.warnings.extend(warnings);
            }
            Some(Err(why)) => {
                notify(&format!("error: `knowledge` in {name} names a file that cannot be used. {why}"));
                job.invalid = Some(Stop::invalid_case(name, vec![why.to_string()]));
            }
            None => {}
        }
        job
    };
    parsed_cases.into_iter().map(to_job).collect()
}
