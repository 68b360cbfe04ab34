//! The progress file: a line of JSON for each reply and each finished case. The suites of a folder share it.

use crate::result::{Reply, RunResult};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{BufRead, BufReader, Error, Read, Result, Write};
use std::path::Path;
use std::time::{Duration, Instant};

pub const FORMAT_VERSION: u32 = 1;
const LARGEST_FILE: u64 = 1 << 30;
const LOCK_LIMIT: Duration = Duration::from_secs(5);

#[derive(Default, Serialize, Deserialize)]
pub struct Line {
    pub format_version: u32,
    /// Stands for the chatbot and the asking, or for the whole case.
    pub key: String,
    /// In seconds since 1970. A line without it is as old as its file.
    #[serde(default)]
    pub at: i64,
    pub origin: Option<Origin>,
    /// The origin's sign-in stopped working, so a new one may take its place.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lapsed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply: Option<Reply>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<RunResult>,
    /// In base64, by file name.
    pub screenshots: BTreeMap<String, String>,
}

/// Hashes of what a line came from.
#[derive(Clone, Serialize, Deserialize)]
pub struct Origin {
    pub case: String,
    pub settings: String,
    pub sign_in: String,
}

pub fn read(path: &Path) -> Result<Vec<Line>> {
    #[derive(Deserialize)]
    struct Head {
        format_version: u32,
    }
    if !path.is_file() {
        return Ok(Vec::new());
    }
    let (file, mut lines) = (File::open(path)?, Vec::new());
    let written = Timestamp::try_from(file.metadata()?.modified()?).unwrap_or_default().as_second();
    for text in BufReader::new(file.take(LARGEST_FILE)).split(b'\n') {
        let text = text?;
        if serde_json::from_slice::<Head>(&text).is_ok_and(|head| head.format_version != FORMAT_VERSION) {
            return Err(Error::other("it is from a newer release; install that, or delete the file"));
        }
        // A kill may have cut a line short.
        let line = serde_json::from_slice::<Line>(&text).ok();
        lines.extend(line.map(|line| Line { at: if line.at == 0 { written } else { line.at }, ..line }));
    }
    Ok(lines)
}

pub fn append(path: &Path, line: &Line) -> Result<()> {
    let _lock = lock_folder(path)?;
    File::options().create(true).append(true).open(path)?.write_all(spelled(line)?.as_bytes())
}

/// The file goes when no line is left.
pub fn rewrite(path: &Path, edit: impl FnOnce(&mut Vec<Line>)) -> Result<()> {
    let _lock = lock_folder(path)?;
    if !path.is_file() {
        return Ok(());
    }
    let mut lines = read(path)?;
    edit(&mut lines);
    match lines.is_empty() {
        true => std::fs::remove_file(path),
        false => crate::atomic::write(path, lines.iter().map(spelled).collect::<Result<String>>()?.as_bytes()),
    }
}

/// The line break comes first, so that a line that was cut short spoils no other.
fn spelled(line: &Line) -> Result<String> {
    Ok(format!("\n{}", serde_json::to_string(line)?))
}

/// A lock on the file would go with the file when it is replaced. Where a folder cannot be locked, runs go unguarded.
fn lock_folder(path: &Path) -> Result<Option<File>> {
    let (folder, start) = (File::open(path.with_file_name(".")).ok(), Instant::now());
    while let Some(Err(TryLockError::WouldBlock)) = folder.as_ref().map(File::try_lock) {
        if start.elapsed() > LOCK_LIMIT {
            return Err(Error::other("another program holds a lock on its folder"));
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    Ok(folder)
}
