//! Why the queue could not do something.

pub type Result<T> = std::result::Result<T, Error>;

/// It can be cloned, because the deliveries that share a transaction share its failure.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// In the words of the database or its driver.
    #[error("{0}")]
    Database(String),
    #[error("the database did not answer")]
    Timeout,
    #[error("the database server does not take connections")]
    NoConnection,
    #[error("it is neither a file nor a postgres:// address")]
    InvalidAddress,
    #[error("too many deliveries are waiting to be stored")]
    Overloaded,
    #[error("it has schema version {0}; install a newer chatbot-tester")]
    NewerSchema(i64),
}

#[derive(Debug, thiserror::Error)]
#[error("The queue {name} cannot be opened: {source}. You choose the queue with --queue or CHATBOT_QUEUE.")]
pub struct OpenError {
    /// The address, with no password in it.
    pub name: String,
    pub source: Error,
}

impl Error {
    pub(super) fn database(cause: impl std::fmt::Display) -> Self {
        Self::Database(cause.to_string())
    }
}
