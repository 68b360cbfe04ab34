//! Reads the files that a user names, each up to a size limit.

use crate::case::Diagnostic;
use std::io::Read;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("The tester cannot read {}: {source}.", path.display())]
    Unreadable { path: PathBuf, source: std::io::Error },
    #[error("{} is larger than {} MB, which is the limit for this kind of file.", path.display(), megabytes(*max_bytes))]
    TooLarge { path: PathBuf, max_bytes: u64 },
    #[error("{}, {problem}", path.display())]
    NotText { path: PathBuf, problem: Box<Diagnostic> },
}

fn megabytes(bytes: u64) -> u64 {
    if bytes.is_multiple_of(1 << 20) { bytes >> 20 } else { bytes / 1_000_000 }
}

pub fn read(path: &Path, max_bytes: u64) -> Result<Vec<u8>, FileError> {
    let file = std::fs::File::open(path).map_err(|source| FileError::Unreadable { path: path.into(), source })?;
    match file.metadata() {
        Ok(found) if found.len() > max_bytes => Err(FileError::TooLarge { path: path.into(), max_bytes }),
        _ => read_stream(file, path, max_bytes),
    }
}

/// For a pipe too, which has no size until it has been read.
pub fn read_stream(stream: impl Read, path: &Path, max_bytes: u64) -> Result<Vec<u8>, FileError> {
    let mut bytes = Vec::new();
    match stream.take(max_bytes + 1).read_to_end(&mut bytes) {
        Ok(size) if size as u64 > max_bytes => Err(FileError::TooLarge { path: path.into(), max_bytes }),
        Ok(_) => Ok(bytes),
        Err(source) => Err(FileError::Unreadable { path: path.into(), source }),
    }
}

pub fn read_text(path: &Path, max_bytes: u64) -> Result<String, FileError> {
    decode(&read(path, max_bytes)?, path)
}

pub fn decode(bytes: &[u8], path: &Path) -> Result<String, FileError> {
    crate::case::decode(bytes).map_err(|problem| FileError::NotText { path: path.into(), problem: problem.into() })
}

/// A problem in a file as a compiler would show it: the cause, the place, the line and the fix.
pub fn describe(file: &str, found: &Diagnostic) -> String {
    let Diagnostic { line, column, cause, fix, excerpt } = found;
    let excerpt = excerpt
        .as_ref()
        .map(|(text, before)| format!("\n   | {text}\n   | {}^", " ".repeat(*before)))
        .unwrap_or_default();
    format!("{cause}\n  --> {file}:{line}:{column}{excerpt}\n   = fix: {fix}")
}

/// The same as a note of its own, where `severity` is "error" or "warning".
pub fn diagnostic(severity: &str, file: &str, found: &Diagnostic) -> String {
    format!("{severity}: {}\n", describe(file, found))
}
