//! Adds a run to the files of a history: its JSON, its CSV row, and its chatbot's section of the README.

use super::{Stored, readme};
use crate::atomic;
use crate::case::slug;
use crate::report::csv;
use crate::report::trend::{self, PastRun};
use crate::result::RunResult;
use std::fs::{self, File, TryLockError};
use std::io::{BufRead, BufReader, Error, ErrorKind, Read, Result};
use std::path::Path;
use std::time::Duration;
use tokio::time::Instant;

const WINDOW: usize = 10;
const LOCK_LIMIT: Duration = Duration::from_secs(30);
const LARGEST_README: u64 = 10_000_000;

/// For a folder that other runs may be writing to.
pub async fn add_exclusively(root: &Path, result: &RunResult) -> Result<Stored> {
    fs::create_dir_all(root)?;
    // Only Unix can lock the folder itself.
    let lock = if cfg!(unix) { File::open(root)? } else { File::create(root.join(".chatbot-tester.lock"))? };
    let deadline = Instant::now() + LOCK_LIMIT;
    // A file system with no locks is written to all the same.
    while let Err(TryLockError::WouldBlock) = lock.try_lock() {
        if Instant::now() > deadline {
            return Err(Error::other("another run has held the folder for 30 s"));
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    add(root, result, false)
}

/// In a clone, a README that is a link looks like a file that holds a path.
pub fn add(root: &Path, result: &RunResult, is_readme_link: bool) -> Result<Stored> {
    let name = slug(&result.chatbot_name);
    let folder = root.join("results").join(&name);
    fs::create_dir_all(&folder)?;
    let is_free = |id: &String| ["json", "csv"].iter().all(|kind| !folder.join(format!("{id}.{kind}")).exists());
    // `_run` sorts after `.json`, by bytes and by letters alike.
    let suffixed = (2..10_000).map(|count| format!("{}_run{count:04}", result.run_id));
    let run_id = std::iter::once(result.run_id.clone()).chain(suffixed).find(is_free);
    let run_id = run_id.ok_or_else(|| Error::other("every name for this run is taken"))?;
    let result = RunResult { run_id: run_id.clone(), ..result.clone() };
    atomic::write(&folder.join(format!("{run_id}.json")), (serde_json::to_string_pretty(&result)? + "\n").as_bytes())?;
    atomic::write(&folder.join(format!("{run_id}.csv")), &csv::render(&result)?)?;
    let mut warnings = Vec::new();
    if is_readme_link {
        warnings.push("The README of the results was left as it is: it is a symbolic link.".into());
    } else if let Err(error) = update_readme(root, &folder, &result.chatbot_name, &mut warnings) {
        warnings.push(format!("The README of the results was left as it is: {error}."));
    }
    Ok(Stored { path: format!("results/{name}/{run_id}.json"), run_id, warnings })
}

fn update_readme(root: &Path, folder: &Path, name: &str, warnings: &mut Vec<String>) -> Result<()> {
    let (last_tested, runs) = latest_runs(folder, warnings)?;
    let is_readme = |entry: &fs::DirEntry| entry.file_name().eq_ignore_ascii_case("README.md");
    let found = fs::read_dir(root)?.flatten().filter(is_readme).map(|entry| entry.path()).min();
    let mut old = Vec::new();
    if let Some(path) = &found {
        File::open(path)?.take(LARGEST_README + 1).read_to_end(&mut old)?;
    }
    if old.len() as u64 > LARGEST_README || old.contains(&0) {
        return Err(Error::new(ErrorKind::InvalidData, "it is in UTF-16, or larger than 10 MB; save it as UTF-8"));
    }
    let new = readme::with_section(&old, name, &trend::section(&last_tested, &runs));
    atomic::write(&found.unwrap_or_else(|| root.join("README.md")), &new)
}

fn time(id: &str) -> String {
    id.chars().filter(char::is_ascii_digit).take(14).collect()
}

fn newest_first(folder: &Path) -> Result<Vec<String>> {
    let names = fs::read_dir(folder)?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    let mut ids: Vec<_> = names.filter_map(|name| name.strip_suffix(".json").map(str::to_owned)).collect();
    ids.retain(|id| id.starts_with(|c: char| c.is_ascii_digit()) && time(id).len() >= 8);
    ids.sort_by_cached_key(|id| std::cmp::Reverse((time(id), id.clone())));
    Ok(ids)
}

/// Names that differ only in letters outside a-z share a folder, but are not one chatbot.
pub fn latest(root: &Path, name: &str) -> Option<RunResult> {
    let letters = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let has_answered =
        |run: &RunResult| run.responsiveness_probe.as_ref().is_some_and(|probe| probe.outcome.fault.is_none());
    stored(root, name, "").take(WINDOW).find(|run| has_answered(run) && letters(&run.chatbot_name) == letters(name))
}

pub fn holds(root: &Path, result: &RunResult) -> bool {
    stored(root, &result.chatbot_name, &result.run_id).any(|run| run.duration_ms == result.duration_ms)
}

/// The readable runs whose id starts so, the newest first.
fn stored(root: &Path, name: &str, start: &str) -> impl Iterator<Item = RunResult> {
    let folder = root.join("results").join(slug(name));
    let ids = newest_first(&folder).unwrap_or_default().into_iter().filter(move |id| id.starts_with(start));
    ids.filter_map(move |id| read_run(&folder.join(format!("{id}.json"))).ok())
}

/// The date of the newest run, and the runs that count.
fn latest_runs(folder: &Path, warnings: &mut Vec<String>) -> Result<(String, Vec<PastRun>)> {
    let ids = newest_first(folder)?;
    let (mut last_tested, mut runs) = (None, Vec::new());
    for id in &ids {
        match read_run(&folder.join(format!("{id}.json"))) {
            Ok(run) => runs.push(run),
            Err(error) => {
                warnings.push(format!("The stored run {id}.json does not count, because it cannot be read: {error}."));
                continue;
            }
        }
        last_tested = last_tested.or(Some(time(id)));
        if runs.len() == WINDOW {
            break;
        }
    }
    warnings.truncate(WINDOW);
    let date = last_tested.map(|time| format!("{}-{}-{}", &time[..4], &time[4..6], &time[6..8]));
    Ok((date.unwrap_or_default(), runs))
}

fn read_run<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    let mut reader = BufReader::new(File::open(path)?);
    if reader.fill_buf()?.starts_with("\u{feff}".as_bytes()) {
        reader.consume(3);
    }
    Ok(serde_json::from_reader(reader)?)
}

#[test]
fn a_run_is_found_again_behind_newer_ones_and_is_no_baseline_for_a_name_in_other_letters() {
    let sample: RunResult = serde_json::from_str(include_str!("../../tests/data/released/result-v1.json")).unwrap();
    let run = |id: &str| RunResult { run_id: id.into(), chatbot_name: "销售 Bot".into(), ..sample.clone() };
    let (root, older) = (tempfile::tempdir().unwrap(), run("2026-01-01T00-00-00Z"));
    add(root.path(), &run("2026-01-02T00-00-00Z"), false).unwrap();
    assert!(!holds(root.path(), &older));
    add(root.path(), &older, false).unwrap();
    assert!(holds(root.path(), &older));
    assert!(latest(root.path(), "销售 bot").is_some() && latest(root.path(), "客服 Bot").is_none());
}
