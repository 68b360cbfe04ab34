//! Reads and writes the files that flags name. Each error is a sentence for the user.

use crate::result::{self, RunResult, Screenshot};
use crate::secret::Redactor;
use std::io::Read;
use std::path::Path;

pub const LARGEST_RESULT: u64 = 200 << 20;
const LARGEST_PICTURE: u64 = 20 << 20;

pub fn read(path: &Path, most_bytes: u64) -> Result<Vec<u8>, String> {
    let file = std::fs::File::open(path).map_err(|error| unreadable(path, &error))?;
    match file.metadata() {
        Ok(found) if found.len() > most_bytes => Err(too_large(path, most_bytes)),
        _ => read_stream(file, path, most_bytes),
    }
}

/// A pipe has no size until it has been read.
fn read_stream(stream: impl Read, path: &Path, most_bytes: u64) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let size = stream.take(most_bytes + 1).read_to_end(&mut bytes).map_err(|error| unreadable(path, &error))?;
    if size as u64 > most_bytes { Err(too_large(path, most_bytes)) } else { Ok(bytes) }
}

fn unreadable(path: &Path, error: &std::io::Error) -> String {
    format!("cannot read {}: {error}", path.display())
}

fn too_large(path: &Path, most_bytes: u64) -> String {
    let megabytes = if most_bytes.is_multiple_of(1 << 20) { most_bytes >> 20 } else { most_bytes / 1_000_000 };
    format!("{} is larger than {megabytes} MB", path.display())
}

pub fn read_text(path: &Path, most_bytes: u64) -> Result<String, String> {
    decode(&read(path, most_bytes)?, path)
}

/// The file of `judge`, where `-` is standard input.
pub fn read_input(path: &Path) -> Result<String, String> {
    match path == Path::new("-") {
        true => decode(&read_stream(std::io::stdin(), path, LARGEST_RESULT)?, path),
        false => read_text(path, LARGEST_RESULT),
    }
}

fn decode(bytes: &[u8], path: &Path) -> Result<String, String> {
    crate::case::decode(bytes).map_err(|problem| format!("{}, {problem}", path.display()))
}

/// The runs, and whether they stood in an array.
pub fn read_results(path: &Path) -> Result<(Vec<RunResult>, bool), String> {
    let saved =
        result::read_saved(&read_text(path, LARGEST_RESULT)?).map_err(|why| format!("{}: {why}", path.display()))?;
    let (results, as_array) =
        saved.ok_or(format!("{} is not a saved result; give a file that --json wrote", path.display()))?;
    // Whatever wrote the file may have left tokens in its addresses.
    let cleared = results.iter().map(|result| result.redacted(&Redactor::default())).collect::<Result<_, _>>();
    Ok((cleared.map_err(|error| format!("{}: {error}", path.display()))?, as_array))
}

/// A shard that was dealt nothing writes an empty list.
pub fn read_shard(path: &Path) -> Result<Vec<RunResult>, String> {
    let is_empty = read_text(path, 64).is_ok_and(|text| text.split_whitespace().collect::<String>() == "[]");
    if is_empty { Ok(Vec::new()) } else { Ok(read_results(path)?.0) }
}

/// Those of a saved result that still lie beside its file.
pub fn read_screenshots(result: &RunResult, file: &Path) -> Vec<Screenshot> {
    let names: std::collections::BTreeSet<_> =
        result.screenshots().filter(|name| Screenshot::is_own_name(name)).collect();
    let found = |name: &str| {
        Some(Screenshot { file: name.into(), content: read(&file.with_file_name(name), LARGEST_PICTURE).ok()? })
    };
    names.into_iter().filter_map(found).collect()
}

pub fn save(path: &Path, content: &[u8]) -> Result<(), String> {
    crate::atomic::write(path, content)
        .map_err(|error| format!("cannot write {}: {error}. Choose a folder that can be written to.", path.display()))
}

pub fn refuse_to_replace(path: &Path, is_forced: bool) -> Result<(), String> {
    if path.exists() && !is_forced {
        Err(format!("{} exists; choose another --output, or add --force", path.display()))
    } else {
        Ok(())
    }
}
