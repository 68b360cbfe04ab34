//! The history of results, in a folder or a git repository.

mod folder;
mod git;
mod readme;
mod remote;

pub use git::Remote;

use crate::result::RunResult;
use std::path::{Path, PathBuf};

pub enum Place {
    Folder(PathBuf),
    Git(Remote),
}

pub struct Stored {
    /// The run's own, or that with a suffix if it was taken.
    pub run_id: String,
    /// The JSON file, from the root of the place.
    pub path: String,
    pub warnings: Vec<String>,
}

impl Place {
    /// Whether it can be read.
    pub async fn check(&self) -> Result<(), String> {
        self.read(|_| ()).await
    }

    /// The newest run of the same case in which the bot answered.
    pub async fn baseline(&self, result: &RunResult) -> Result<Option<RunResult>, String> {
        self.read(|root| folder::baseline(root, result)).await
    }

    pub async fn holds(&self, result: &RunResult) -> Result<bool, String> {
        self.read(|root| folder::holds(root, result)).await
    }

    async fn read<T>(&self, look: impl FnOnce(&Path) -> T) -> Result<T, String> {
        match self {
            Self::Folder(root) => Ok(look(root)),
            Self::Git(remote) => remote::read(remote, look).await,
        }
    }

    /// The error is the cause, with what to do about it.
    pub async fn add(&self, result: &RunResult) -> Result<Stored, String> {
        match self {
            Self::Folder(root) => folder::add_exclusively(root, result).await.map_err(|error| error.to_string()),
            Self::Git(remote) => remote::add(remote, result).await,
        }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Folder(root) => root.display().fmt(formatter),
            Self::Git(remote) => remote.url.fmt(formatter),
        }
    }
}
