//! Lists the files of a folder and its subfolders, linked ones too.

use super::files::FileError;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

const DEEPEST_FOLDER: usize = 16;

#[derive(Default)]
pub struct Listing {
    /// In name order.
    pub files: Vec<PathBuf>,
    /// What may hold files that are not listed, and why.
    pub unread: Vec<(PathBuf, String)>,
    seen: HashSet<PathBuf>,
}

impl Listing {
    /// A file itself, or the files of a folder.
    pub fn of(path: &Path) -> Result<Self, FileError> {
        let mut listing = Self::default();
        match path.is_dir() {
            true => listing.add(path, 0).map_err(|source| FileError::Unreadable { path: path.into(), source })?,
            false => listing.files.push(path.into()),
        }
        Ok(listing)
    }

    fn add(&mut self, folder: &Path, depth: usize) -> std::io::Result<()> {
        // A link may lead back up, or to a folder that has been listed.
        if !self.seen.insert(folder.canonicalize()?) {
            return Ok(());
        }
        if depth > DEEPEST_FOLDER {
            return Err(std::io::Error::other(format!("it lies more than {DEEPEST_FOLDER} folders deep")));
        }
        let mut entries = std::fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()?;
        entries.sort_by_key(std::fs::DirEntry::file_name);
        for entry in entries {
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            if name.starts_with('.') || name == "node_modules" || name == crate::report::FILE {
                continue;
            }
            let added = path.metadata().and_then(|found| {
                self.files.extend(found.is_file().then(|| path.clone()));
                if found.is_dir() { self.add(&path, depth + 1) } else { Ok(()) }
            });
            self.unread.extend(added.err().map(|error| (path, error.to_string())));
        }
        Ok(())
    }
}
