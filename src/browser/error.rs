//! The ways in which the browser can fail us.

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Launch(String),
    #[error("the browser closed unexpectedly")]
    Closed,
    #[error("the page crashed")]
    Crashed,
    /// The frame navigated or was removed. Trying again on the new document is safe.
    #[error("the page changed while it was being read")]
    Gone,
    #[error("the page did not answer {0} in time")]
    Timeout(String),
    #[error("the browser refused {method}: {message}")]
    Protocol { method: String, message: String },
}
