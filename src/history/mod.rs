//! The history of results, in a folder or a git repository.

mod error;
mod folder;
mod git;
mod readme;
mod remote;
mod settings;

pub use error::Error;
pub use settings::HistorySettings;

use crate::result::RunResult;
use git::Remote;
use remote::Repository;
use secrecy::SecretString;
use std::path::{Path, PathBuf};

pub enum History {
    Folder(PathBuf),
    Git(Repository),
}

pub struct StoredRun {
    /// The run's own, or that with a suffix if it was taken.
    pub run_id: String,
    /// The JSON file, from the root of the history.
    pub path: String,
    pub warnings: Vec<String>,
}

/// Whether the bot answered at all. A bot with only buttons may have been sent no greeting.
pub fn bot_has_answered(run: &RunResult) -> bool {
    match run.greeting() {
        Some(greeting) => greeting.fault.is_none(),
        None => run.items().any(|item| item.worst().judge.is_some()),
    }
}

impl History {
    /// The secret that it signs in with.
    pub fn token(&self) -> Option<SecretString> {
        match self {
            Self::Folder(_) => None,
            Self::Git(repository) => repository.remote.login.clone().map(|(_, token)| token),
        }
    }

    /// Whether it can be read.
    pub async fn check(&self) -> Result<(), Error> {
        self.read(|_| ()).await
    }

    /// The newest run of the same case in which the bot answered. An audit prefers an audit, and a plain run a plain one.
    pub async fn baseline(&self, result: &RunResult) -> Result<Option<RunResult>, Error> {
        self.read(|root| folder::baseline(root, result)).await
    }

    pub async fn contains(&self, result: &RunResult) -> Result<bool, Error> {
        self.read(|root| folder::contains(root, result)).await
    }

    async fn read<T>(&self, look: impl FnOnce(&Path) -> T) -> Result<T, Error> {
        match self {
            Self::Folder(root) => Ok(look(root)),
            Self::Git(repository) => repository.read(look).await,
        }
    }

    pub async fn add(&self, result: &RunResult) -> Result<StoredRun, Error> {
        match self {
            Self::Folder(root) => folder::add_exclusively(root, result).await.map_err(Error::Folder),
            Self::Git(repository) => repository.add(result).await,
        }
    }
}

impl std::fmt::Display for History {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Folder(root) => root.display().fmt(formatter),
            Self::Git(repository) => repository.remote.url.fmt(formatter),
        }
    }
}
