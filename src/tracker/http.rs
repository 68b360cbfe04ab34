//! One request with a deadline and a bounded answer. Redirects are left to the caller, since requests carry a token.

use super::Error;
use crate::net::{self, Failure};
use reqwest::Method;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;
use std::time::Duration;
use url::Url;

/// Azure DevOps holds a throttled request for up to 30 s.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(45);
/// A page of a hundred comments of the greatest size.
const LARGEST_ANSWER: usize = 32 << 20;
const LONGEST_MESSAGE: usize = 300;

pub struct Client {
    client: reqwest::Client,
    /// The service's name, for messages.
    service: &'static str,
}

pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    /// Null when the body is not JSON.
    pub json: Value,
}

impl Client {
    pub fn new(service: &'static str, headers: &[(&'static str, &str)]) -> super::Result<Self> {
        let mut fixed = HeaderMap::new();
        for (name, value) in headers {
            let mut value = HeaderValue::from_str(value).map_err(|_| Error::MalformedToken { service })?;
            value.set_sensitive(true);
            fixed.insert(HeaderName::from_static(name), value);
        }
        let client = net::client().default_headers(fixed).timeout(REQUEST_TIMEOUT).build();
        let client = client.map_err(|error| Error::NoClient(net::cause(&error)))?;
        Ok(Self { client, service })
    }

    pub async fn send(
        &self,
        method: &Method,
        url: &Url,
        header: Option<(&str, &str)>,
        body: Option<&Value>,
    ) -> Result<Response, Failure> {
        let mut request = self.client.request(method.clone(), url.clone());
        if let Some((name, value)) = header {
            request = request.header(name, value);
        }
        if let Some(body) = body {
            request = request.header("content-type", "application/json").body(body.to_string());
        }
        let place = format!("{} at {}", self.service, url.origin().ascii_serialization());
        let failure = |error| net::failure(&place, &error);
        let mut response = request.send().await.map_err(failure)?;
        let bytes = net::body(&mut response, LARGEST_ANSWER).await.map_err(failure)?;
        let bytes = bytes.ok_or_else(|| Failure::Refused(format!("{place} answered with more than 32 MB.")))?;

        Ok(Response {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            json: net::parse_json(&bytes).unwrap_or_default(),
        })
    }
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        net::header(&self.headers, name)
    }

    /// The status and the service's own words, such as `404: Not Found`.
    pub fn summary(&self) -> String {
        let details = self.json["errors"].as_array().into_iter().flatten().map(|error| &error["message"]);
        let words: Vec<_> = [&self.json["message"]].into_iter().chain(details).filter_map(Value::as_str).collect();
        match words.join("; ").trim_end_matches('.').chars().take(LONGEST_MESSAGE).collect::<String>() {
            words if words.is_empty() => self.status.to_string(),
            words => format!("{}: {words}", self.status),
        }
    }
}
