//! One request with a deadline and a bounded answer. Redirects are left to the caller, since requests carry a token.

use super::retry::{Failure, Pause};
use jiff::Timestamp;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, redirect};
use serde_json::Value;
use std::error::Error;
use std::time::Duration;
use url::Url;

const CONNECT_LIMIT: Duration = Duration::from_secs(15);
/// Azure DevOps holds a throttled request for up to 30 s.
const REQUEST_LIMIT: Duration = Duration::from_secs(45);
/// A page of a hundred comments of the greatest size.
const LARGEST_ANSWER: usize = 32 << 20;
const LONGEST_MESSAGE: usize = 300;

pub struct Client {
    client: reqwest::Client,
    /// The service's name, for messages.
    service: &'static str,
}

pub struct Answer {
    pub status: u16,
    headers: HeaderMap,
    /// Null when the body is not JSON.
    pub json: Value,
}

impl Client {
    pub fn new(service: &'static str, headers: &[(&'static str, &str)]) -> super::Result<Self> {
        let mut fixed = HeaderMap::new();
        for (name, value) in headers {
            let mut value = HeaderValue::from_str(value)
                .map_err(|_| format!("The token for {service} holds a character that no token has. Copy it again."))?;
            value.set_sensitive(true);
            fixed.insert(HeaderName::from_static(name), value);
        }
        let builder = reqwest::Client::builder()
            .user_agent(concat!("chatbot-tester/", env!("CARGO_PKG_VERSION")))
            .default_headers(fixed)
            .redirect(redirect::Policy::none())
            .retry(reqwest::retry::never())
            // A connection that idled through a whole test may be dead, which would leave a post in doubt.
            .pool_max_idle_per_host(0)
            .connect_timeout(CONNECT_LIMIT)
            .timeout(REQUEST_LIMIT);
        let client = builder.build().map_err(|error| format!("No connection can be made: {}.", cause(&error)))?;
        Ok(Self { client, service })
    }

    pub async fn send(
        &self,
        method: &Method,
        url: &Url,
        header: Option<(&str, &str)>,
        body: Option<&Value>,
    ) -> Result<Answer, Failure> {
        let mut request = self.client.request(method.clone(), url.clone());
        if let Some((name, value)) = header {
            request = request.header(name, value);
        }
        if let Some(body) = body {
            request = request.header("content-type", "application/json").body(body.to_string());
        }
        let place = format!("{} at {}", self.service, url.origin().ascii_serialization());
        let failure = |error: reqwest::Error| match cause(&error) {
            why if why.contains("certificate") => Failure::Refused(format!(
                "{place} is not trusted: {why}. Add its authority to the system's store, or name it in `SSL_CERT_FILE`."
            )),
            why if error.is_connect() => Failure::Later(format!("{place} cannot be reached: {why}."), Pause::BRIEF),
            why => Failure::Unsure(format!("{place} did not answer: {why}.")),
        };
        let mut response = request.send().await.map_err(failure)?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(failure)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > LARGEST_ANSWER {
                return Err(Failure::Refused(format!("{place} answered with more than 32 MB.")));
            }
        }
        let json = serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes));
        Ok(Answer {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            json: json.unwrap_or_default(),
        })
    }
}

fn cause(error: &reqwest::Error) -> String {
    let chain = std::iter::successors(Some(error as &dyn Error), |&error| error.source());
    chain.last().map(ToString::to_string).unwrap_or_default()
}

impl Answer {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok().map(str::trim)
    }

    /// The status and the service's own words, such as `404: Not Found`.
    pub fn says(&self) -> String {
        let details = self.json["errors"].as_array().into_iter().flatten().map(|error| &error["message"]);
        let words: Vec<_> = [&self.json["message"]].into_iter().chain(details).filter_map(Value::as_str).collect();
        match words.join("; ").trim_end_matches('.').chars().take(LONGEST_MESSAGE).collect::<String>() {
            words if words.is_empty() => self.status.to_string(),
            words => format!("{}: {words}", self.status),
        }
    }

    /// The time by the server's clock, which need not agree with ours.
    pub fn date(&self) -> Option<Timestamp> {
        http_date(self.header("date")?)
    }

    pub fn retry_after(&self) -> Option<Duration> {
        let text = self.header("retry-after")?;
        let seconds = text.parse().ok().and_then(|seconds: f64| Duration::try_from_secs_f64(seconds.ceil()).ok());
        seconds.or_else(|| Some(self.until(http_date(text)?.as_second())))
    }

    pub fn rate_limit_reset(&self) -> Option<Duration> {
        Some(self.until(self.header("x-ratelimit-reset")?.parse().ok()?))
    }

    fn until(&self, epoch_second: i64) -> Duration {
        let now = self.date().unwrap_or_else(Timestamp::now).as_second();
        Duration::from_secs(epoch_second.saturating_sub(now).max(0).unsigned_abs() + 1)
    }
}

fn http_date(text: &str) -> Option<Timestamp> {
    jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok()
}
