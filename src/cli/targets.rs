//! Reads the targets on the command line.

use super::listing::Listing;
use super::{console, files};
use crate::case::{self, Case, Format, LARGEST_FILE, Question, sheet};
use crate::job::{Entry, Job};
use crate::result::{EntryType, Stop};
use crate::tracker::{self, Address, Hosts};
use std::ffi::OsString;
use std::io::Read;
use std::path::Path;

pub enum Target {
    Cases(Vec<Job>),
    Ticket(Address),
}

pub fn load(targets: &[OsString], hosts: &Hosts) -> Result<Vec<Target>, String> {
    let load = |target: &OsString| match target.to_string_lossy() {
        text if text.contains("://") => from_url(&text, hosts),
        _ => from_path(Path::new(target)).map(Target::Cases),
    };
    targets.iter().map(load).collect()
}

pub fn valid_cases(path: &Path) -> Result<Vec<Case>, String> {
    let case = |job: Job| job.invalid.map_or(Ok(job.case), |_| Err(format!("{} is not valid", path.display())));
    from_path(path)?.into_iter().map(case).collect()
}

fn from_url(text: &str, hosts: &Hosts) -> Result<Target, String> {
    let url = case::read_url(text)?;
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

pub fn read_questions(path: &Path) -> Result<Vec<Question>, String> {
    read_sheet(path).map(|(questions, _)| questions)
}

/// Prints what is wrong or doubtful, and also gives the warnings.
pub fn read_sheet(path: &Path) -> Result<(Vec<Question>, Vec<String>), String> {
    let (name, sheet) = (path.display().to_string(), sheet::read(&files::read(path, LARGEST_FILE as u64)?));
    sheet.warnings.iter().for_each(|warning| console::diagnostic("warning", &name, warning));
    sheet.errors.iter().for_each(|error| console::diagnostic("error", &name, error));
    let warnings = sheet.warnings.iter().map(|warning| format!("In {name}, {warning}.")).collect();
    if sheet.errors.is_empty() {
        Ok((sheet.questions, warnings))
    } else {
        Err(format!("the questions in {name} cannot be used"))
    }
}

pub fn from_path(path: &Path) -> Result<Vec<Job>, String> {
    let is_folder = path.is_dir();
    if is_sheet(path) && !is_folder {
        return Err(format!(
            "a spreadsheet names no page; write: chatbot-tester run URL --questions {}",
            path.display()
        ));
    }
    let (Listing { files, unread, .. }, mut jobs) = (Listing::of(path)?, Vec::new());
    for file in files.into_iter().filter(|file| !is_folder || format_of(file) != Format::Unknown) {
        let name = file.display().to_string();
        let mut bytes = Vec::new();
        let read =
            std::fs::File::open(&file).and_then(|file| file.take(LARGEST_FILE as u64 + 1).read_to_end(&mut bytes));
        match read {
            Ok(_) => jobs.extend(read_jobs(&name, &bytes, format_of(&file), is_folder, Some(&file))),
            Err(error) if is_folder => jobs.push(unreadable(&file, &error.to_string())),
            Err(error) => {
                return Err(format!(
                    "cannot read {name}: {error}; give a case file, a folder, or a URL that starts with https://"
                ));
            }
        }
    }
    for (path, why) in unread {
        match format_of(&path) {
            Format::Unknown if !path.is_dir() => console::note(&format!("Passing over {}: {why}.", path.display())),
            _ => jobs.push(unreadable(&path, &why)),
        }
    }
    if jobs.is_empty() {
        return Err(format!("{} holds no case; a case is a .json, .yaml or .md file", path.display()));
    }
    Ok(jobs)
}

fn format_of(file: &Path) -> Format {
    Format::of_extension(&file.extension().unwrap_or_default().to_string_lossy())
}

/// What cannot be read may hold cases, so it must not pass unnoticed.
fn unreadable(path: &Path, why: &str) -> Job {
    let name = path.display().to_string();
    let why = format!("cannot read {name}: {why}; mend it, or take it out of the folder");
    console::error(&why);
    Job::stopped(Entry { kind: EntryType::File, id: name.clone() }, &name, Stop::invalid_case(&name, vec![why]))
}

/// For a case that is in no file, and so may name none.
pub fn from_text(name: &str, json: &str) -> Vec<Job> {
    read_jobs(name, json.as_bytes(), Format::Json, false, None)
}

/// With `may_be_other`, a file that is plainly no case is passed over rather than refused.
fn read_jobs(name: &str, bytes: &[u8], format: Format, may_be_other: bool, file: Option<&Path>) -> Vec<Job> {
    let readings = case::read(bytes, format);
    if may_be_other && readings.iter().all(|reading| !reading.is_attempt) {
        console::note(&format!("Passing over {name}: it holds no case."));
        return Vec::new();
    }
    let entry = Entry { kind: EntryType::File, id: name.into() };
    let to_job = |mut reading: case::Reading| {
        reading.warnings.iter().for_each(|warning| console::diagnostic("warning", name, warning));
        reading.case.as_ref().err().into_iter().flatten().for_each(|error| console::diagnostic("error", name, error));
        let named = file.and_then(|file| {
            Some(file.with_file_name(reading.case.as_mut().ok()?.knowledge_file.take()?.replace('\\', "/")))
        });
        let mut job = Job::from_reading(entry.clone(), name, name, reading);
        job.files = file.into_iter().chain(named.as_deref()).map(Into::into).collect();
        match named.as_deref().map(read_sheet) {
            Some(Ok((questions, warnings))) => {
                job.case.knowledge = questions;
                job.warnings.extend(warnings);
            }
            Some(Err(why)) => {
                console::error(&format!("{name}: `knowledge` names a file, but {why}"));
                job.invalid = Some(Stop::invalid_case(name, vec![why]));
            }
            None => {}
        }
        job
    };
    readings.into_iter().map(to_job).collect()
}
