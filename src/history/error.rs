//! Why a history could not be read or written.

use std::io;

/// Each message follows a colon, and a variant's text is what git said.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Folder(io::Error),
    #[error("no temporary folder could be made for its clone: {0}")]
    NoTemporaryFolder(io::Error),
    #[error("its clone could not be written to: {0}")]
    CloneUnwritable(io::Error),
    #[error("the `git` program was not found. Please install git 2.31 or later")]
    GitMissing,
    #[error("git could not be started: {0}")]
    GitNotStarted(io::Error),
    #[error("`git {command}` did not finish within 2 minutes")]
    GitTimeout { command: String },
    #[error("the token was refused. Set `CHATBOT_RESULTS_GITHUB_TOKEN` to one that has not expired")]
    TokenRefused,
    #[error(
        "git has no credentials for it. Sign in with git, or name the repository in `CHATBOT_RESULTS_REPO` and give a token"
    )]
    NoCredentials,
    #[error("{0}. The token needs the permission `Contents read and write` on that repository")]
    NoPermission(String),
    #[error("{0}. Give the repository's new name, because it has moved")]
    Moved(String),
    #[error("{0}. SSH cannot ask questions during a run, so connect once by hand, and keep the key in an SSH agent")]
    Ssh(String),
    #[error("{0}")]
    Git(String),
    #[error("other runs kept pushing first for 3 minutes: {0}")]
    Contended(Box<Self>),
    #[error("the run was interrupted before that was done")]
    Interrupted,
}
