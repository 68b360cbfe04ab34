//! The progress file: a line of JSON for each reply and each finished case. The suites of a folder share it.

use crate::reply::Reply;
use crate::result::RunResult;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{BufRead, BufReader, Error, Read, Result, Write};
use std::path::Path;
use std::time::{Duration, Instant};

pub const FORMAT_VERSION: u32 = 1;
const LARGEST_FILE: u64 = 1 << 30;
const LOCK_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Default, Serialize, Deserialize)]
pub struct ProgressRecord {
    pub format_version: u32,
    /// Stands for the chatbot and the slot, or for the whole case.
    pub key: String,
    /// In seconds since 1970. A line without it is as old as its file.
    #[serde(default)]
    pub at: i64,
    #[serde(rename = "origin")]
    pub fingerprint: Option<Fingerprint>,
    /// The fingerprint's sign-in stopped working, so a new one may take its place.
    #[serde(rename = "lapsed", default, skip_serializing_if = "std::ops::Not::not")]
    pub sign_in_expired: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply: Option<Reply>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<RunResult>,
    /// In base64, by file name.
    pub screenshots: BTreeMap<String, String>,
}

/// Hashes of what a line came from.
#[derive(Clone, Serialize, Deserialize)]
pub struct Fingerprint {
    pub case: String,
    pub settings: String,
    pub sign_in: String,
}

pub fn read(path: &Path) -> Result<Vec<ProgressRecord>> {
    #[derive(Deserialize)]
    struct Head {
        format_version: u32,
    }
    if !path.is_file() {
        return Ok(Vec::new());
    }
    let (file, mut records) = (File::open(path)?, Vec::new());
    let written = Timestamp::try_from(file.metadata()?.modified()?).unwrap_or_default().as_second();
    for text in BufReader::new(file.take(LARGEST_FILE)).split(b'\n') {
        let text = text?;
        if serde_json::from_slice::<Head>(&text).is_ok_and(|head| head.format_version != FORMAT_VERSION) {
            return Err(Error::other("it was written by a newer release. Install that release, or delete the file"));
        }
        // A kill may have cut a line short.
        let record = serde_json::from_slice::<ProgressRecord>(&text).ok();
        records.extend(
            record.map(|record| ProgressRecord { at: if record.at == 0 { written } else { record.at }, ..record }),
        );
    }
    Ok(records)
}

pub fn append(path: &Path, record: &ProgressRecord) -> Result<()> {
    let _lock = lock_folder(path)?;
    File::options().create(true).append(true).open(path)?.write_all(serialize(record)?.as_bytes())
}

/// The file goes when no line is left.
pub fn rewrite(path: &Path, edit: impl FnOnce(&mut Vec<ProgressRecord>)) -> Result<()> {
    let _lock = lock_folder(path)?;
    if !path.is_file() {
        return Ok(());
    }
    let mut records = read(path)?;
    edit(&mut records);
    match records.is_empty() {
        true => std::fs::remove_file(path),
        false => crate::atomic::write(path, records.iter().map(serialize).collect::<Result<String>>()?.as_bytes()),
    }
}

/// The line break comes first, so that a line that was cut short spoils no other.
fn serialize(record: &ProgressRecord) -> Result<String> {
    Ok(format!("\n{}", serde_json::to_string(record)?))
}

/// A lock on the file would go with the file when it is replaced. Where a folder cannot be locked, runs go unguarded.
fn lock_folder(path: &Path) -> Result<Option<File>> {
    let (folder, start) = (File::open(path.with_file_name(".")).ok(), Instant::now());
    while let Some(Err(TryLockError::WouldBlock)) = folder.as_ref().map(File::try_lock) {
        if start.elapsed() > LOCK_TIMEOUT {
            return Err(Error::other("another program holds a lock on its folder"));
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    Ok(folder)
}
