//! Turns the targets on the command line into jobs.

use super::{console, environment};
use crate::case::{self, Case, Format, LARGEST_FILE};
use crate::job::{Entry, Job};
use crate::result::{EntryType, Stop, StopCause};
use regex::Regex;
use std::collections::HashMap;
use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const DEEPEST_FOLDER: usize = 16;
/// Testing such a page as if it held the chatbot would give a verdict that means nothing.
static TICKET: LazyLock<Regex> =
    crate::pattern!(r"(?i)^https://((www\.)?github\.com/[^/]+/[^/]+/issues/\d+|.*/_workitems/edit/\d+)");

/// `None` when a target is unusable, which has then been explained.
pub fn load(targets: &[OsString]) -> Option<Vec<Job>> {
    let mut jobs = Vec::new();
    for target in targets {
        let text = target.to_string_lossy();
        let found =
            if text.contains("://") { from_url(&text).map(|job| vec![job]) } else { from_path(Path::new(target)) };
        jobs.extend(found.map_err(|problem| console::error(&problem)).ok()?);
    }
    let mut uses: HashMap<String, usize> = HashMap::new();
    for job in &mut jobs {
        let count = uses.entry(job.file_stem.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            job.file_stem += &format!("_{count}");
        }
    }
    Some(jobs)
}

fn job(entry: Entry, case: Case) -> Job {
    let password = case.credentials.as_ref().and_then(|credentials| environment::secret(&credentials.password_env));
    let file_stem = format!("chatbot-test-{}", case.slug().chars().take(80).collect::<String>());
    Job { entry, case, invalid: None, warnings: Vec::new(), password, file_stem }
}

fn from_url(text: &str) -> Result<Job, String> {
    let url = case::check_url(text).map_err(|(cause, fix)| format!("{cause}; {fix}"))?;
    if TICKET.is_match(text) {
        return Err(format!(
            "{text} is a ticket, which this version does not read; save its text as a .md file and run that"
        ));
    }
    Ok(job(Entry { kind: EntryType::Url, id: url.to_string() }, Case::for_url(&url)))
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
        if name.starts_with('.') || name == "node_modules" || name == super::output::REPORT {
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
        let warnings = reading.warnings.iter().map(|warning| format!("{name}, {warning}.")).collect();
        match reading.case {
            Ok(case) => Job { warnings, ..job(entry.clone(), case) },
            Err(errors) => {
                errors.iter().for_each(|error| console::diagnostic("error", name, error));
                let evidence = errors.iter().map(ToString::to_string).collect();
                let invalid =
                    Some(Stop { evidence, ..Stop::new(StopCause::Case, format!("The case in {name} is not valid.")) });
                Job { warnings, invalid, ..job(entry.clone(), Case { name: name.into(), ..Case::default() }) }
            }
        }
    };
    readings.into_iter().map(to_job).collect()
}
