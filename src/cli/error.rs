//! Why a command could not do its work. `Exit::of_error` turns that into an exit code.

use crate::job::files::FileError;
use crate::job::targets::TargetError;
use crate::job::{ProgressError, SelectionError, SettingsError};
use crate::mcp::{AppError, ServeError};
use crate::server::{OpenError, ScheduleError};
use crate::tracker::AddressError;
use std::path::PathBuf;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A flag, a variable or an input is wrong in a way that has no variant of its own.
    #[error("{0}")]
    Usage(String),
    /// The site under test kept the command from finishing.
    #[error("{0}")]
    Blocked(String),
    /// The tester or its browser failed.
    #[error("{0}")]
    Tester(String),
    #[error("{0}")]
    Interrupted(String),
    #[error("The tester cannot write {}: {source}. Choose a folder that you can write to.", path.display())]
    Write { path: PathBuf, source: std::io::Error },
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Target(#[from] TargetError),
    #[error(transparent)]
    TrackerAddress(#[from] AddressError),
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Selection(#[from] SelectionError),
    #[error(transparent)]
    Progress(#[from] ProgressError),
    #[error(transparent)]
    Queue(#[from] OpenError),
    #[error(transparent)]
    Schedule(#[from] ScheduleError),
    #[error(transparent)]
    App(#[from] AppError),
    #[error(transparent)]
    Mcp(#[from] ServeError),
}

impl Error {
    pub fn usage(message: impl ToString) -> Self {
        Self::Usage(message.to_string())
    }
}
