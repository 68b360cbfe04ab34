//! Finds the causes of a failure that lie on our side, so that the bot is not blamed for them.

use crate::browser::{AccessFailure, Browser, NetworkAccess, Page};
use crate::result::{RateLimit, Stop, StopCause};
use std::time::Duration;

pub fn too_many_requests(what: &str, retry_after: Option<Duration>) -> Stop {
    let detail = format!("{what} answered with HTTP 429: too many requests.");
    Stop { rate_limit: Some(RateLimit { retry_after }), ..Stop::new(StopCause::Case, detail) }
}

/// `failure` names a request and its error.
pub fn access_failure(failure: &str) -> Option<Stop> {
    AccessFailure::of(failure).map(|kind| Stop::new(StopCause::Case, kind.explain(failure)))
}

/// For a page whose chat is missing or dead, though no request of ours is known to have failed.
pub fn earlier_access_failure(page: &Page) -> Option<String> {
    Some(page.access_failures().join(" ")).filter(|failures| !failures.is_empty())
}

pub async fn dead_proxy(browser: &Browser, access: &NetworkAccess) -> Option<Stop> {
    // A browser on another machine may reach a proxy that we cannot.
    let proxy = access.proxy.as_ref().filter(|_| browser.is_local())?;
    proxy.is_down().await.then(|| Stop::new(StopCause::Case, AccessFailure::Proxy.explain("it takes no connections")))
}
