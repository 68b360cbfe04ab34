//! Sorts a vendor's error by what can be done about it.

use super::ModelSettings;
use crate::net::{self, Failure, Pause};
use genai::webc;
use regex::Regex;
use reqwest::header::HeaderMap;
use serde_json::Value;
use std::sync::LazyLock;
use std::time::Duration;

const LONGEST_MESSAGE: usize = 300;

static SCHEMA: LazyLock<Regex> =
    crate::pattern!(r"(?i)response_?format|json_?schema|output_config|structured output|json mode");
static CONTENT: LazyLock<Regex> = crate::pattern!(
    r"(?i)context[ _](length|size|window)|too (long|large)|too many tokens|token count|content[ _](filter|management)|image|multimodal|\bvision\b"
);
/// One request that is beyond the tokens allowed in a minute, which no wait lets through.
static OVERSIZED: LazyLock<Regex> = crate::pattern!(r"(?i)request too large|tokens must be reduced");
/// Waiting does not bring these back.
static QUOTA_EXHAUSTED: LazyLock<Regex> = crate::pattern!(r"(?i)insufficient_quota|per ?day");

fn refusal(error: &genai::Error) -> Option<(u16, &str, &HeaderMap)> {
    match error {
        genai::Error::WebModelCall {
            webc_error: webc::Error::ResponseFailedStatus { status, body, headers }, ..
        } => Some((status.as_u16(), body, headers)),
        genai::Error::HttpError { status, body, headers, .. } => Some((status.as_u16(), body, headers)),
        genai::Error::WebStream { error, .. } => refusal(error.downcast_ref()?),
        _ => None,
    }
}

fn transport_error(error: &genai::Error) -> Option<&reqwest::Error> {
    match error {
        genai::Error::WebModelCall { webc_error: webc::Error::Reqwest(error), .. } => Some(error),
        genai::Error::WebStream { error, .. } => error.downcast_ref(),
        _ => None,
    }
}

pub fn is_about_schema(error: &genai::Error) -> bool {
    refusal(error).is_some_and(|(status, body, _)| matches!(status, 400 | 422) && SCHEMA.is_match(body))
}

pub fn classify(error: &genai::Error, settings: &ModelSettings) -> Failure {
    let place = format!("The model at {}", settings.url.origin().ascii_serialization());
    if let Some((status, body, headers)) = refusal(error) {
        return classify_status(status, body, headers, &place, settings);
    }
    match (transport_error(error), error) {
        (Some(error), _) if error.is_timeout() && !error.is_connect() => {
            let seconds = settings.timeout.as_secs();
            Failure::Unsure(format!("{place} did not answer within {seconds} s, the limit of `CHATBOT_MODEL_TIMEOUT`."))
        }
        (Some(error), _) => net::failure(&place, error),
        (_, genai::Error::ChatResponse { body, .. }) => {
            Failure::Unsure(format!("{place} broke off its answer: {}.", shortened(&body.to_string())))
        }
        (_, genai::Error::WebModelCall { .. }) => {
            Failure::Refused(format!("{place} did not answer in JSON. Check `CHATBOT_MODEL_URL`."))
        }
        // The client's own message would quote the whole request.
        (_, genai::Error::ChatResponseGeneration { .. }) => {
            Failure::TooLong(format!("{place} gave an answer with no text in it."))
        }
        (_, other) => Failure::Refused(format!("{place} could not be asked: {}.", shortened(&other.to_string()))),
    }
}

fn classify_status(status: u16, body: &str, headers: &HeaderMap, place: &str, settings: &ModelSettings) -> Failure {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let message = [&json["error"]["message"], &json["error"], &json["message"]].into_iter().find_map(Value::as_str);
    let says = format!(
        "{place} answered {status}{}.",
        message.map(|message| format!(": {}", shortened(message))).unwrap_or_default()
    );
    let may_pass = match net::header(headers, "x-should-retry") {
        Some(advice) => advice == "true",
        None => matches!(status, 408 | 409 | 429 | 500..) && !QUOTA_EXHAUSTED.is_match(body),
    };
    match status {
        400 | 413 | 422 | 500 if status == 413 || CONTENT.is_match(body) => Failure::TooLong(says),
        429 if OVERSIZED.is_match(body) => Failure::TooLong(says),
        _ if may_pass => Failure::Later(says, delay(&json, headers).map_or(Pause::BRIEF, Pause::Exactly)),
        401 | 403 => Failure::Refused(format!("{says} Check the key in `{}`.", settings.key_variable)),
        300..=399 | 404 => Failure::Refused(format!("{says} Check `CHATBOT_MODEL` and `CHATBOT_MODEL_URL`.")),
        _ => Failure::Refused(says),
    }
}

/// Gemini says it in the body, the others in a header.
fn delay(json: &Value, headers: &HeaderMap) -> Option<Duration> {
    let in_milliseconds = net::header(headers, "retry-after-ms").and_then(net::seconds).map(|delay| delay / 1000);
    let mut details = json["error"]["details"].as_array().into_iter().flatten();
    in_milliseconds
        .or(net::retry_after(headers))
        .or(details.find_map(|detail| net::seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?)))
}

fn shortened(message: &str) -> String {
    message
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .trim_end_matches('.')
        .chars()
        .take(LONGEST_MESSAGE)
        .collect()
}
