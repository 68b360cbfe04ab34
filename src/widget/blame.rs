//! Finds the causes of a failure that lie on our side, so that the bot is not blamed for them.

use crate::browser::{Access, Browser, Denial, Page};
use crate::result::{RateLimit, Stop, StopCause};
use std::time::Duration;

pub fn too_many_requests(what: &str, retry_after: Option<Duration>) -> Stop {
    let detail = format!("{what} answered with HTTP 429: too many requests.");
    Stop { rate_limit: Some(RateLimit { retry_after }), ..Stop::new(StopCause::Case, detail) }
}

/// `failure` names a request and its error.
pub fn denial(failure: &str) -> Option<Stop> {
    Denial::of(failure).map(|denial| Stop::new(StopCause::Case, denial.explain(failure)))
}

/// For a page whose chat is missing or dead, though no request of ours is known to have failed.
pub fn earlier_denial(page: &Page) -> Option<String> {
    Some(page.denials().join(" ")).filter(|denials| !denials.is_empty())
}

pub async fn dead_proxy(browser: &Browser, access: &Access) -> Option<Stop> {
    // A browser on another machine may reach a proxy that we cannot.
    let proxy = access.proxy.as_ref().filter(|_| browser.is_local())?;
    proxy.is_down().await.then(|| Stop::new(StopCause::Case, Denial::Proxy.explain("it takes no connections")))
}
