//! What can go wrong in the harness, by whose fault it is.

use crate::browser;
use crate::widget::controls;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The server does not report development mode, so nothing more may run.
    #[error("{0}")]
    NotInDevelopment(String),
    /// The page shows another origin, which this holds.
    #[error("The page has left the app for {0}, so nothing was done.")]
    LeftTheApp(String),
    /// The app's server, page or chatbot failed.
    #[error("{0}")]
    App(String),
    /// A script or a tool call is wrong, or asks for what is not allowed.
    #[error("{0}")]
    Script(String),
    /// An element is missing, hidden or disabled. That may be the app's fault or the script's.
    #[error("{0}")]
    Target(String),
    /// The user must change a setting, or start again.
    #[error("{0}")]
    Usage(String),
    /// The model failed, or refused the request.
    #[error("{0}")]
    Model(String),
    /// This program failed, or the machine that it runs on.
    #[error("{0}")]
    Internal(String),
    #[error("The call was cancelled.")]
    Cancelled,
    #[error(transparent)]
    Browser(#[from] browser::Error),
}

pub type Result<T> = std::result::Result<T, Error>;

impl From<controls::Error> for Error {
    fn from(error: controls::Error) -> Self {
        match error {
            controls::Error::Browser(error) => Self::Browser(error),
            controls::Error::Target(why) => Self::Target(why),
        }
    }
}
