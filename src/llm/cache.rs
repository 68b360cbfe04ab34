//! Keeps a model's answers on disk by the content that they were for. Losing it costs only requests, so errors are ignored.

use crate::atomic;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fs;
use std::io::{Error, Read};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

/// Another format takes another folder.
const FOLDER: &str = "answers-v1";
const LIFETIME: Duration = Duration::from_secs(90 * 24 * 3600);
const LARGEST_ENTRY: u64 = 100_000;

pub struct Cache {
    /// None keeps nothing.
    folder: Option<PathBuf>,
    pruned: Once,
    is_bypassed: AtomicBool,
}

impl Cache {
    pub fn new(root: Option<&Path>) -> Self {
        Self { folder: root.map(|root| root.join(FOLDER)), pruned: Once::new(), is_bypassed: false.into() }
    }

    pub fn bypass(&self) {
        self.is_bypassed.store(true, Relaxed);
    }

    fn folder(&self) -> Option<&PathBuf> {
        self.folder.as_ref().filter(|_| !self.is_bypassed.load(Relaxed))
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let mut text = String::new();
        fs::File::open(self.folder()?.join(key)).ok()?.take(LARGEST_ENTRY).read_to_string(&mut text).ok()?;
        serde_json::from_str(&text).ok()
    }

    pub fn put(&self, key: &str, answer: &impl Serialize) {
        let Some(folder) = self.folder() else { return };
        self.pruned.call_once(|| prune(folder));
        let content = serde_json::to_vec(answer).map_err(Error::from);
        if let Err(error) = content.and_then(|content| atomic::write_private(&folder.join(key), &content)) {
            tracing::debug!(%error, "an answer was not cached");
        }
    }
}

fn prune(folder: &Path) {
    let age = |entry: &fs::DirEntry| entry.metadata().ok()?.modified().ok()?.elapsed().ok();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten().filter(|entry| age(entry) > Some(LIFETIME)) {
        let _ = fs::remove_file(entry.path());
    }
}
