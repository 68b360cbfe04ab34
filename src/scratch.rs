//! Temporary folders that do not outlive their run for long, even if it is killed.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

const PREFIX: &str = "chatbot-tester-";
/// Locked for as long as the folder's owner lives.
const LOCK: &str = "chatbot-tester.lock";

pub struct Scratch {
    root: PathBuf,
    path: PathBuf,
    lock: Option<File>,
}

impl Scratch {
    pub fn new() -> std::io::Result<Self> {
        Self::make(&std::env::temp_dir())
    }

    /// For a program that cannot see the system's temporary folder.
    pub fn inside(parent: &Path) -> std::io::Result<Self> {
        fs::create_dir_all(parent).and_then(|()| Self::make(parent))
    }

    /// First removes what killed runs have left.
    fn make(parent: &Path) -> std::io::Result<Self> {
        sweep(parent);
        let root = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?.keep();
        let mut scratch = Self { path: root.join("files"), root, lock: None };
        // It gets its name only once it is locked, so no sweep can find it free.
        let draft = scratch.root.join("draft");
        if scratch.lock.insert(File::create(&draft)?).try_lock().is_ok() {
            fs::rename(draft, scratch.root.join(LOCK))?;
        }
        fs::create_dir(&scratch.path)?;
        Ok(scratch)
    }

    /// An empty folder.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        self.lock = None;
        // A dying process can still write one more file.
        for _ in 0..40 {
            if remove(&self.root).is_ok() || !self.root.exists() {
                break;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}

fn sweep(parent: &Path) {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX)) {
        let lock = entry.path().join(LOCK);
        let is_left =
            || lock.is_file() && File::options().write(true).open(&lock).is_ok_and(|lock| lock.try_lock().is_ok());
        if entry.metadata().is_ok_and(|found| found.is_dir() && is_own(&found)) && is_left() {
            let _ = remove(&entry.path());
        }
    }
}

fn remove(root: &Path) -> std::io::Result<()> {
    // Where this folder's path is too long for it, Chromium keeps its single-instance socket in a second one.
    let socket = fs::read_link(root.join("files/SingletonSocket")).ok();
    if let Some(socket) = socket.filter(|socket| socket.ends_with("SingletonSocket")) {
        let _ = fs::remove_file(&socket);
        let _ = fs::remove_file(socket.with_file_name("SingletonCookie"));
        let _ = socket.parent().map(fs::remove_dir);
    }
    fs::remove_dir_all(root)
}

#[cfg(unix)]
fn is_own(folder: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::uid(folder) == user_id()
}

/// Each user has a temporary folder of their own there.
#[cfg(not(unix))]
fn is_own(_: &fs::Metadata) -> bool {
    true
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "std does not expose the user id")]
pub fn user_id() -> u32 {
    // SAFETY: geteuid has no preconditions.
    unsafe { libc::geteuid() }
}
