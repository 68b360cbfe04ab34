//! The files that git tracks although an ignore rule matches them. Git does not ignore those.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

const GIT_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_LIST_BYTES: u64 = 8 << 20;
/// A seed lists many folders in a row, and one answer serves them all.
const LIFETIME: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct TrackedFiles(Mutex<Option<(BTreeSet<PathBuf>, Instant)>>);

impl TrackedFiles {
    /// Whether `path` is such a file of the folder `base`, or a folder that holds one. Without git, nothing is.
    pub fn include(&self, base: &Path, path: &Path, is_folder: bool) -> bool {
        let mut cache = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        cache.take_if(|(_, listed_at)| listed_at.elapsed() > LIFETIME);
        let (files, _) = cache.get_or_insert_with(|| (ask_git(base).unwrap_or_default(), Instant::now()));
        let next = files.range(path.to_owned()..).next();
        next.is_some_and(|file| if is_folder { file.starts_with(path) } else { file == path })
    }
}

fn ask_git(base: &Path) -> Option<BTreeSet<PathBuf>> {
    let mut command = Command::new("git");
    // A repository's settings may name a program as its file monitor.
    command.args(["-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]);
    // A git hook sets these for its own repository.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    let mut git =
        command.current_dir(base).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let (stdout, (sender, receiver)) = (git.stdout.take(), mpsc::channel());
    let _ = std::thread::Builder::new().spawn(move || {
        let mut list = Vec::new();
        stdout?.take(MAX_LIST_BYTES).read_to_end(&mut list).ok()?;
        sender.send(list).ok()
    });
    let list = receiver.recv_timeout(GIT_TIMEOUT);
    let _ = git.kill();
    let _ = git.wait();
    let list = list.ok()?;
    // A name that the limit cut short has no terminator.
    let names = list.split_inclusive(|byte| *byte == 0).filter_map(|name| name.strip_suffix(&[0]));
    Some(names.filter_map(|name| str::from_utf8(name).ok()).map(PathBuf::from).collect())
}
