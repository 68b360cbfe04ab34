//! The app's source, read-only. It is opened through `cap_std`, so neither `..` nor a link leads out of it.

mod error;
mod policy;
mod secrets;
pub mod sign_in;
#[cfg(test)]
mod tests;
mod tracked;
mod upload;

pub use error::SIGN_IN;
pub use secrets::secrets_among;

use crate::secret::Redactor;
use cap_std::fs::Dir;
use error::ReadError;
use policy::Policy;
use regex::Regex;
use serde::Serialize;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use tracked::TrackedFiles;

/// A file is redacted whole before it is cut, so that no offset splits a secret.
const MAX_FILE_BYTES: u64 = 4 << 20;
const MIN_PER_FILE: usize = 800;
const SEARCH_TIMEOUT: Duration = Duration::from_secs(5);

static PRIVATE_KEY: LazyLock<Regex> =
    crate::pattern!(r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(\s|\\n)*[A-Za-z0-9+/:-]{10}");

pub struct Workspace {
    pub path: PathBuf,
    folder: Dir,
    roots: Vec<PathBuf>,
    tracked: TrackedFiles,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DirEntry {
    pub path: String,
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    size_bytes: Option<u64>,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FileExcerpts {
    pub files: Vec<FileExcerpt>,
    pub omitted_paths: Vec<String>,
    pub errors: Vec<ReadFailure>,
    pub total_chars: usize,
    max_total_chars: usize,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FileExcerpt {
    pub path: String,
    pub kind: &'static str,
    pub content: String,
    truncated: bool,
    size_chars: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
}

#[derive(Debug, Serialize)]
pub struct ReadFailure {
    pub path: String,
    pub error: String,
}

/// In characters.
#[derive(Clone, Copy)]
pub struct ReadLimits {
    pub offset: usize,
    pub per_file: usize,
    pub total: usize,
}

impl Workspace {
    pub fn open(path: &Path, roots: &[String]) -> Result<Self, String> {
        let failure = |error| format!("cannot open the workspace {}: {error}", path.display());
        let folder = Dir::open_ambient_dir(path, cap_std::ambient_authority()).map_err(failure)?;
        let path = path.canonicalize().map_err(failure)?;
        let mut workspace = Self { path, folder, roots: Vec::new(), tracked: TrackedFiles::default() };
        for root in roots {
            let relative_path = workspace
                .relative_path(root)
                .filter(|root| root.as_os_str().is_empty() || workspace.folder.exists(root));
            workspace
                .roots
                .push(relative_path.ok_or(format!("the root {root:?} is not in the workspace; correct `roots`"))?);
        }
        Ok(workspace)
    }

    /// The path from the workspace's top, with `..` resolved. Stack traces give both `/src/a.js` and absolute paths.
    fn relative_path(&self, written: &str) -> Option<PathBuf> {
        let written = PathBuf::from(written.replace('\\', "/"));
        let mut path = PathBuf::new();
        for part in written.strip_prefix(&self.path).unwrap_or(&written).components() {
            match part {
                Component::Normal(name) => path.push(name),
                Component::ParentDir => path.pop().then_some(())?,
                Component::Prefix(_) => return None,
                Component::RootDir | Component::CurDir => {}
            }
        }
        Some(path)
    }

    fn policy(&self) -> Policy<'_> {
        Policy::new(&self.folder, &self.path, &self.roots, &self.tracked)
    }

    /// Follows links. The policy must allow both the path and its target.
    fn resolve(&self, path: &Path, is_folder: bool, policy: &mut Policy) -> Result<PathBuf, ReadError> {
        policy.check(path, is_folder)?;
        let real = self.folder.canonicalize(Path::new(".").join(path)).map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => ReadError::NotFound,
            std::io::ErrorKind::PermissionDenied if error.raw_os_error().is_none() => ReadError::OutsideWorkspace,
            _ => error.into(),
        })?;
        policy.check(real.strip_prefix(".").unwrap_or(&real), is_folder)?;
        Ok(real)
    }

    /// One level, folders first.
    pub fn list(&self, written: &str) -> Result<Vec<DirEntry>, ReadError> {
        let path = self.relative_path(written).ok_or(ReadError::OutsideWorkspace)?;
        self.entries(&path, &mut self.policy())
    }

    fn entries(&self, path: &Path, policy: &mut Policy) -> Result<Vec<DirEntry>, ReadError> {
        let real = self.resolve(path, true, policy)?;
        let mut entries = Vec::new();
        for entry in self.folder.read_dir(&real)?.flatten() {
            let Ok(metadata) = entry.metadata() else { continue };
            let path = real.strip_prefix(".").unwrap_or(&real).join(entry.file_name());
            if (metadata.is_dir() || metadata.is_file()) && policy.check(&path, metadata.is_dir()).is_ok() {
                let (kind, size_bytes) = if metadata.is_dir() { ("dir", None) } else { ("file", Some(metadata.len())) };
                entries.push(DirEntry { path: with_slashes(&path), kind, size_bytes });
            }
        }
        entries.sort_by(|one, other| (one.kind, &one.path).cmp(&(other.kind, &other.path)));
        Ok(entries)
    }

    fn text(&self, path: &Path, policy: &mut Policy, redactor: &Redactor) -> Result<String, ReadError> {
        let real = self.resolve(path, false, policy)?;
        if self.folder.metadata(&real).is_ok_and(|metadata| metadata.len() > MAX_FILE_BYTES) {
            return Err(ReadError::TooLarge);
        }
        let text = self.read_unchecked(&real)?;
        match text {
            _ if text.contains('\0') => Err(ReadError::NotText),
            _ if PRIVATE_KEY.is_match(&text) => Err(ReadError::PrivateKey),
            _ if !sign_in::values_in(&text).is_empty() => Err(ReadError::SignIn),
            _ => Ok(redactor.redact(&text)),
        }
    }

    /// Up to `MAX_FILE_BYTES` bytes, whatever the policy says.
    fn read_unchecked(&self, path: &Path) -> std::io::Result<String> {
        // Opening a pipe would wait for ever.
        if !self.folder.metadata(path)?.is_file() {
            return Err(std::io::Error::other("not a file"));
        }
        let mut bytes = Vec::new();
        self.folder.open(path)?.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
        Ok(crate::case::decode_lossy(&bytes))
    }

    pub fn read(&self, paths: &[String], limits: ReadLimits, redactor: &Redactor) -> FileExcerpts {
        let (mut read, mut policy) =
            (FileExcerpts { max_total_chars: limits.total, ..FileExcerpts::default() }, self.policy());
        let mut seen = std::collections::HashSet::new();
        for written in paths {
            let relative_path = self.relative_path(written);
            let path = relative_path.as_deref().map_or_else(|| written.clone(), with_slashes);
            let room = limits.per_file.min(limits.total - read.total_chars);
            if !seen.insert(path.clone()) {
                continue;
            }
            if room < MIN_PER_FILE {
                read.omitted_paths.push(path);
                continue;
            }
            match relative_path
                .ok_or(ReadError::OutsideWorkspace)
                .and_then(|relative_path| self.text(&relative_path, &mut policy, redactor))
            {
                Ok(text) => {
                    let content: String = text.chars().skip(limits.offset).take(room).collect();
                    let (size_chars, length) = (text.chars().count(), content.chars().count());
                    let next_offset = Some(limits.offset.saturating_add(length)).filter(|end| *end < size_chars);
                    read.total_chars += length;
                    read.files.push(FileExcerpt {
                        kind: kind_of(&path),
                        path,
                        content,
                        truncated: next_offset.is_some(),
                        size_chars,
                        next_offset,
                    });
                }
                Err(error) => read.errors.push(ReadFailure { path, error: error.to_string() }),
            }
        }
        read
    }

    pub fn has(&self, path: &str) -> bool {
        self.resolve(Path::new(path), false, &mut self.policy()).is_ok()
    }

    /// Lines as `path:number: text`, and whether the search was cut short.
    pub fn search(
        &self,
        words: &str,
        under: &str,
        most: usize,
        redactor: &Redactor,
    ) -> Result<(Vec<String>, bool), ReadError> {
        let (started, mut policy, words) = (Instant::now(), self.policy(), words.to_lowercase());
        let mut waiting = self.entries(&self.relative_path(under).ok_or(ReadError::OutsideWorkspace)?, &mut policy)?;
        let mut found = Vec::new();
        while let Some(DirEntry { path, kind, .. }) = waiting.pop() {
            if kind == "dir" {
                waiting.extend(self.entries(Path::new(&path), &mut policy).unwrap_or_default());
                continue;
            }
            let text = self.text(Path::new(&path), &mut policy, redactor).unwrap_or_default();
            let lines = (1..).zip(text.lines()).filter(|(_, line)| line.to_lowercase().contains(&words));
            let format_match = |(number, line): (u32, &str)| {
                format!("{path}:{number}: {}", line.trim().chars().take(200).collect::<String>())
            };
            found.extend(lines.take(most + 1).map(format_match));
            if found.len() > most || started.elapsed() > SEARCH_TIMEOUT {
                found.truncate(most);
                return Ok((found, true));
            }
        }
        Ok((found, false))
    }
}

fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

fn kind_of(path: &str) -> &'static str {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    match name.rsplit('.').next().unwrap_or_default() {
        _ if ["agents.md", "claude.md", "contributing.md", "llm_coding_guidelines.md"].contains(&&*name) => {
            "guidelines"
        }
        "md" | "rst" => "readme",
        "json" | "toml" | "yaml" | "yml" | "ini" | "xml" => "config",
        ending if ["txt", "log", "csv", &name].contains(&ending) => "text",
        _ => "source",
    }
}
