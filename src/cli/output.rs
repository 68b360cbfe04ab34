//! Writes the reports. One file that cannot be written does not cost the others.

use super::args::Options;
use super::console;
use crate::job::Finished;
use crate::report::{FILE, markdown};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy)]
pub struct Wanted {
    /// No comment holds the whole report.
    pub needs_report: bool,
    pub as_array: bool,
}

/// Whether everything was written.
pub fn write(finished: &Finished, Wanted { needs_report, as_array }: Wanted, options: &Options) -> bool {
    let (results, usual) = (&finished.results[..], Path::new(FILE));
    let report = markdown::render(results);
    let mut files: Vec<(&str, PathBuf, Vec<u8>)> = Vec::new();
    for path in [usual].into_iter().chain(options.markdown.as_deref().filter(|path| *path != usual)) {
        if needs_report || Some(path) == options.markdown.as_deref() {
            files.push(("Report", path.into(), report.clone().into()));
        }
        files.extend(finished.screenshots.iter().map(|shot| ("", path.with_file_name(&shot.file), shot.png.clone())));
    }
    let json = match results {
        [only] if !as_array => serde_json::to_string_pretty(only),
        _ => serde_json::to_string_pretty(results),
    };
    let mut is_complete = json.is_ok();
    files.extend(options.json.clone().zip(json.ok()).map(|(path, json)| ("JSON", path, (json + "\n").into())));
    for (kind, path, content) in files {
        match save(&path, &content) {
            Ok(()) if kind.is_empty() => {}
            Ok(()) => console::print(&format!("{kind}: {}", path.display())),
            Err(error) => {
                console::error(&format!(
                    "cannot write {}: {error}. Choose a folder that can be written to.",
                    path.display()
                ));
                if path == usual && options.markdown.is_none() {
                    console::print(&report);
                }
                is_complete = false;
            }
        }
    }
    is_complete
}

pub fn save(path: &Path, content: &[u8]) -> std::io::Result<()> {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder)?;
    }
    std::fs::write(path, content)
}
