//! Why a ticket could not be read or commented on.

use url::Url;

/// Each message says what went wrong and what to do about it.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "There is no GitHub token to comment with. Set `GITHUB_TOKEN` to one with the permission `Issues read and write`, \
         or sign in with `gh auth login`. With `--dry-run`, a public issue needs no token."
    )]
    NoGitHubToken,
    #[error(
        "There is no Azure DevOps token. Set `AZURE_DEVOPS_TOKEN` to a personal access token with the scope \
         `Work Items read and write`."
    )]
    NoAzureToken,
    #[error("The token for {service} holds a character that no token has. Copy it again.")]
    MalformedToken { service: &'static str },
    #[error("No connection can be made: {0}.")]
    NoClient(String),
    /// The service refused the request, or still failed after the retries.
    #[error("{0}")]
    Request(String),
    #[error("{0} did not answer with an issue. Check `GITHUB_API_URL`.")]
    NotAnIssue(Url),
    #[error("Number {0} is a pull request, not an issue. Put the `chatbot-test` block in an issue.")]
    PullRequest(String),
    #[error("Azure DevOps did not answer with a work item. Check the address and `AZURE_DEVOPS_URL`.")]
    NotAWorkItem,
    #[error("The comment may or may not have been posted, so it was not sent again. {0}")]
    PerhapsPosted(Box<Self>),
    #[error("The run was interrupted before the service answered.")]
    Interrupted,
}

/// The address of a tracker, or of a ticket on it, cannot be used.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum AddressError {
    #[error("{0} is not a plain http(s) address. Write it as https://host/path, with no password.")]
    InvalidVariable(&'static str),
    #[error(
        "{url} is on github.com, but the token belongs to {server}. To use github.com, unset GITHUB_SERVER_URL and GITHUB_API_URL."
    )]
    OnPublicGitHub { url: String, server: String },
    #[error("{0} is a pull request. Put the `chatbot-test` block in an issue.")]
    PullRequest(String),
    #[error("{url} is in the cloud, but the token belongs to {server}. To use the cloud, unset AZURE_DEVOPS_URL.")]
    OnAzureCloud { url: String, server: String },
    #[error(
        "{url} is a work item on a server that no token belongs to. If you trust it, set AZURE_DEVOPS_URL={origin}"
    )]
    UnknownServer { url: String, origin: String },
    #[error("{0} names no organisation or collection. Copy the work item's whole address.")]
    NoCollection(String),
}
