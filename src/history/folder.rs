//! Adds a run to the files of a history: its JSON, its CSV row, and its chatbot's section of the README.

use super::{StoredRun, bot_has_answered, readme};
use crate::atomic;
use crate::case::{decode_lossy, slug};
use crate::report::csv;
use crate::report::trend::{self, PastRun};
use crate::result::RunResult;
use std::fs::{self, File, TryLockError};
use std::io::{Error, ErrorKind, Read, Result};
use std::path::Path;
use std::time::Duration;
use tokio::time::Instant;

const RECENT_RUNS: usize = 10;
const LONGEST_PAGE: usize = 100;
const LOCK_TIMEOUT: Duration = Duration::from_secs(30);
const LARGEST_RUN: u64 = 200 << 20;
const LARGEST_README: u64 = 10_000_000;

/// For a folder that other runs may be writing to.
pub async fn add_exclusively(root: &Path, result: &RunResult) -> Result<StoredRun> {
    fs::create_dir_all(root)?;
    // Only Unix can lock the folder itself.
    let lock = if cfg!(unix) { File::open(root)? } else { File::create(root.join(".chatbot-tester.lock"))? };
    let deadline = Instant::now() + LOCK_TIMEOUT;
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
pub fn add(root: &Path, result: &RunResult, is_readme_link: bool) -> Result<StoredRun> {
    let heading = heading(root, result);
    let name = slug(&heading);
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
    } else if let Err(error) = update_readme(root, &folder, &heading, &mut warnings) {
        warnings.push(format!("The README of the results was left as it is: {error}."));
    }
    Ok(StoredRun { path: format!("results/{name}/{run_id}.json"), run_id, warnings })
}

fn update_readme(root: &Path, folder: &Path, name: &str, warnings: &mut Vec<String>) -> Result<()> {
    let runs = latest_runs(folder, warnings)?;
    let is_readme = |entry: &fs::DirEntry| entry.file_name().eq_ignore_ascii_case("README.md");
    let found = fs::read_dir(root)?.flatten().filter(is_readme).map(|entry| entry.path()).min();
    let mut old = Vec::new();
    if let Some(path) = &found {
        File::open(path)?.take(LARGEST_README + 1).read_to_end(&mut old)?;
    }
    if old.len() as u64 > LARGEST_README || old.contains(&0) {
        return Err(Error::new(
            ErrorKind::InvalidData,
            "it is in UTF-16, or larger than 10 MB. Save it as a smaller UTF-8 file",
        ));
    }
    let last = newest_first(folder)?.first().and_then(|id| read_run(&folder.join(format!("{id}.json"))).ok());
    let section = trend::section(&runs) + &last.as_ref().map(trend::last_run).unwrap_or_default();
    let new = readme::with_section(&old, name, &section);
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

/// The name of the case's section, whose slug is that of its folder. Of the unnamed cases on a host, the first has the
/// host's name, and the others add their path.
fn heading(root: &Path, result: &RunResult) -> String {
    let (host, results) = (&result.chatbot_name, root.join("results"));
    let Some(url) = url::Url::parse(&result.chatbot_url).ok().filter(|_| result.is_unnamed()) else {
        return host.clone();
    };
    let newest = |name: &str| {
        let mut runs = stored(root, name, "").take(RECENT_RUNS);
        let first = runs.next()?;
        let telling = first.case_messages().is_empty().then(|| runs.find(|run| !run.case_messages().is_empty()));
        Some(telling.flatten().unwrap_or(first))
    };
    let folders = fs::read_dir(&results).into_iter().flatten().flatten();
    let folders =
        folders.filter_map(|entry| entry.file_name().into_string().ok()).filter(|name| name.starts_with(&slug(host)));
    if let Some((_, own)) = folders.filter_map(|name| Some((result.similarity(&newest(&name)?)?, name))).max() {
        return if own == slug(host) { host.clone() } else { own };
    }
    if newest(host).is_none() {
        return host.clone();
    }
    let page: String = url[url::Position::BeforeHost..url::Position::AfterPath].chars().take(LONGEST_PAGE).collect();
    let page = page.trim_end_matches('/');
    let mut names = std::iter::once(page.to_owned()).chain((2..).map(|count: u64| format!("{page} ({count})")));
    names.find(|name| !results.join(slug(name)).exists()).unwrap_or_default()
}

pub fn baseline(root: &Path, result: &RunResult) -> Option<RunResult> {
    // Names that differ only in letters outside a-z share a folder, but are not one chatbot.
    let letters = |run: &RunResult| run.chatbot_name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let is_same_case = |run: &RunResult| {
        if result.is_unnamed() { result.similarity(run).is_some() } else { letters(run) == letters(result) }
    };

    // The host's folder may hold the runs of all its unnamed cases.
    let mut names = vec![heading(root, result), result.chatbot_name.clone()];
    names.dedup();
    let runs = names.iter().flat_map(|name| stored(root, name, "").take(RECENT_RUNS));
    let mut runs = runs.filter(|run| bot_has_answered(run) && is_same_case(run));
    // An audit and a plain run have few messages in common.
    let is_same_kind = |run: &RunResult| run.audit.is_some() == result.audit.is_some();
    let newest = runs.next()?;
    if is_same_kind(&newest) { Some(newest) } else { runs.find(is_same_kind).or(Some(newest)) }
}

pub fn contains(root: &Path, result: &RunResult) -> bool {
    stored(root, &heading(root, result), &result.run_id).any(|run| run.duration_ms == result.duration_ms)
}

/// The readable runs whose id starts so, the newest first.
fn stored<'a>(root: &Path, name: &str, start: &'a str) -> impl Iterator<Item = RunResult> + use<'a> {
    let folder = root.join("results").join(slug(name));
    let ids = newest_first(&folder).unwrap_or_default().into_iter().filter(move |id| id.starts_with(start));
    ids.filter_map(move |id| read_run(&folder.join(format!("{id}.json"))).ok())
}

/// The runs that count, the newest first.
fn latest_runs(folder: &Path, warnings: &mut Vec<String>) -> Result<Vec<PastRun>> {
    let read = |id: String| match read_run::<PastRun>(&folder.join(format!("{id}.json"))) {
        Ok(mut run) => {
            run.time = time(&id);
            Some(run)
        }
        Err(error) => {
            warnings.push(format!("The stored run {id}.json does not count, because it cannot be read: {error}."));
            None
        }
    };
    let runs = newest_first(folder)?.into_iter().filter_map(read).take(RECENT_RUNS).collect();
    warnings.truncate(RECENT_RUNS);
    Ok(runs)
}

fn read_run<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    let mut bytes = Vec::new();
    File::open(path)?.take(LARGEST_RUN).read_to_end(&mut bytes)?;
    Ok(serde_json::from_str(&decode_lossy(&bytes))?)
}

#[cfg(test)]
mod tests;
