//! Finds, reads and works any control that a script names, in every frame and shadow root.

mod act;
mod locate;
mod read;
mod references;
mod snapshot;

pub use act::{File, click, drag, fill, hover, select, upload};
pub use locate::{Locator, MatchBy, find};
pub use read::{overview, picture_of, read, stillness};
pub use references::References;

use crate::browser;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Browser(#[from] browser::Error),
    #[error("{0}")]
    Target(String),
}

type Result<T> = std::result::Result<T, Error>;
