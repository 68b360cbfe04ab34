//! Reads the targets on the command line.

use super::console;
use crate::case::{self, Case, Format, LARGEST_FILE};
use crate::job::{Entry, Job};
use crate::result::EntryType;
use crate::tracker::{self, Address, Hosts};
use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};

const DEEPEST_FOLDER: usize = 16;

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
    let url = case::check_url(text).map_err(|(cause, fix)| format!("{cause}; {fix}"))?;
    if let Some(address) = hosts.recognise(&url)? {
        return Ok(Target::Ticket(address));
    }
    let mut job = Job::new(Entry { kind: EntryType::Url, id: url.to_string() }, Case::for_url(&url));
    if tracker::looks_like_issue(&url) {
        job.warnings.push(
            "This was tested as a page. If it is an issue on GitHub Enterprise Server, set `GITHUB_SERVER_URL`.".into(),
        );
    }
    Ok(Target::Cases(vec![job]))
}

fn from_path(path: &Path) -> Result<Vec<Job>, String> {
    let is_folder = path.is_dir();
    let mut files = Vec::new();
    if is_folder {
        list_files(path, 0, &mut files)
            .map_err(|error| format!("cannot read the folder {}: {error}", path.display()))?;
    } else {
        files.push(path.to_owned());
    }
    let mut jobs = Vec::new();
    for file in files {
        let name = file.display().to_string();
        let mut bytes = Vec::new();
        let read =
            std::fs::File::open(&file).and_then(|file| file.take(LARGEST_FILE as u64 + 1).read_to_end(&mut bytes));
        read.map_err(|error| {
            format!("cannot read {name}: {error}; give a case file, a folder, or a URL that starts with https://")
        })?;
        jobs.extend(from_text(&name, &bytes, format_of(&file), is_folder));
    }
    if jobs.is_empty() {
        return Err(format!("{} holds no case; a case is a .json, .yaml or .md file", path.display()));
    }
    Ok(jobs)
}

fn format_of(file: &Path) -> Format {
    Format::of_extension(&file.extension().unwrap_or_default().to_string_lossy())
}

fn list_files(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) -> std::io::Result<()> {
    let mut entries = std::fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()?;
    entries.sort_by_key(std::fs::DirEntry::file_name);
    for entry in entries {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        if name.starts_with('.') || name == "node_modules" || name == crate::report::FILE {
            continue;
        }
        if entry.file_type()?.is_dir() && depth < DEEPEST_FOLDER {
            list_files(&path, depth + 1, files)?;
        } else if path.is_file() && format_of(&path) != Format::Unknown {
            files.push(path);
        }
    }
    Ok(())
}

/// With `may_be_other`, a file that is plainly no case is passed over rather than refused.
pub fn from_text(name: &str, bytes: &[u8], format: Format, may_be_other: bool) -> Vec<Job> {
    let readings = case::read(bytes, format);
    if may_be_other && readings.iter().all(|reading| !reading.is_attempt) {
        console::note(&format!("Passing over {name}: it holds no case."));
        return Vec::new();
    }
    let entry = Entry { kind: EntryType::File, id: name.into() };
    let to_job = |reading: case::Reading| {
        reading.warnings.iter().for_each(|warning| console::diagnostic("warning", name, warning));
        reading.case.as_ref().err().into_iter().flatten().for_each(|error| console::diagnostic("error", name, error));
        Job::from_reading(entry.clone(), name, name, reading)
    };
    readings.into_iter().map(to_job).collect()
}
