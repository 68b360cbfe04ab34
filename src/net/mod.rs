//! What every request to an outside service shares: its client, its deadlines and its retries.

mod json;
mod retry;

pub use json::{mend_surrogates, parse_json};
pub use retry::{Failure, Notify, Pause, Retries, retrying};

use jiff::Timestamp;
use reqwest::header::HeaderMap;
use std::error::Error;
use std::time::Duration;
use url::{Host, Url};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

/// It follows no redirect, since requests carry a token, and repeats nothing by itself.
pub fn client() -> reqwest::ClientBuilder {
    reqwest::Client::builder()
        .user_agent(concat!("chatbot-tester/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never())
        // A connection that idled through a whole test may be dead, which would leave a request in doubt.
        .pool_max_idle_per_host(0)
        .connect_timeout(CONNECT_TIMEOUT)
}

/// None if it is longer than `max_bytes`.
pub async fn body(response: &mut reqwest::Response, max_bytes: usize) -> reqwest::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > max_bytes {
            return Ok(None);
        }
    }
    Ok(Some(bytes))
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

pub fn cause(error: &reqwest::Error) -> String {
    let chain = std::iter::successors(Some(error as &dyn Error), |&error| error.source());
    chain.last().map(ToString::to_string).unwrap_or_default()
}

/// For a request that got no answer from `place`.
pub fn failure(place: &str, error: &reqwest::Error) -> Failure {
    match cause(error) {
        why if is_untrusted_certificate(error) => Failure::Refused(format!(
            "{place} is not trusted: {why}. Add its authority to the system's store, or name it in `SSL_CERT_FILE`."
        )),
        why if error.is_connect() => Failure::Later(format!("{place} cannot be reached: {why}."), Pause::BRIEF),
        why => Failure::Unsure(format!("{place} did not answer: {why}.")),
    }
}

fn is_untrusted_certificate(error: &(dyn Error + 'static)) -> bool {
    // `source` of an `io::Error` skips the error that it wraps.
    let inner = match error.downcast_ref::<std::io::Error>() {
        Some(io) => io.get_ref().map(|wrapped| wrapped as &dyn Error),
        None => error.source(),
    };
    matches!(error.downcast_ref(), Some(rustls::Error::InvalidCertificate(_)))
        || inner.is_some_and(is_untrusted_certificate)
}

pub fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}

/// The time by the server's clock, which need not agree with ours.
pub fn date(headers: &HeaderMap) -> Option<Timestamp> {
    http_date(header(headers, "date")?)
}

pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = header(headers, "retry-after")?;
    seconds(text).or_else(|| Some(until(http_date(text)?.as_second(), headers)))
}

pub fn rate_limit_reset(headers: &HeaderMap) -> Option<Duration> {
    Some(until(header(headers, "x-ratelimit-reset")?.parse().ok()?, headers))
}

pub fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.parse().ok()?).ok()
}

fn until(epoch_second: i64, headers: &HeaderMap) -> Duration {
    let now = date(headers).unwrap_or_else(Timestamp::now).as_second();
    Duration::from_secs(epoch_second.saturating_sub(now).max(0).unsigned_abs() + 1)
}

fn http_date(text: &str) -> Option<Timestamp> {
    jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok()
}

#[test]
fn only_loopback_is_loopback() {
    let is = |host: &str| is_loopback(&format!("http://{host}:1/").parse().unwrap());
    assert!(["localhost", "app.localhost", "127.0.0.2", "[::1]"].into_iter().all(is));
    assert!(!["localhost.example", "0.0.0.0", "192.0.2.1", "127.0.0.1.example"].into_iter().any(is));
}

#[test]
fn an_untrusted_certificate_is_found_inside_the_errors_that_wrap_it() {
    let wrapped = |error: rustls::Error| std::io::Error::other(std::io::Error::other(error));
    assert!(is_untrusted_certificate(&wrapped(rustls::CertificateError::UnknownIssuer.into())));
    assert!(!is_untrusted_certificate(&wrapped(rustls::Error::DecryptError)));
}
