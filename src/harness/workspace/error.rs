//! Why a path of the workspace cannot be read or listed. Each message follows the path.

pub const SIGN_IN: &str = "not readable: it holds a saved sign-in";

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("not found")]
    NotFound,
    #[error("not readable: it leads out of the workspace")]
    OutsideWorkspace,
    #[error("not readable: it is outside `roots`")]
    OutsideRoots,
    #[error("not readable: it may hold secrets")]
    SecretName,
    #[error("not readable: it is not the app's own source")]
    NotOwnSource,
    #[error("not readable: git ignores it")]
    GitIgnored,
    #[error("not readable: it holds a private key")]
    PrivateKey,
    #[error("{}", SIGN_IN)]
    SignIn,
    #[error("larger than 4 MB")]
    TooLarge,
    #[error("not text")]
    NotText,
    #[error(transparent)]
    Io(#[from] std::io::Error),
}
