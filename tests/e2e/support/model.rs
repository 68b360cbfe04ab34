//! A stand-in for a language model, in each vendor's wire format.

use super::{Server, Tester, streams};
use axum::extract::Request;
use axum::http::{HeaderMap, HeaderName, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

pub const MODEL_KEY: &str = "model-k3y-planted-6604";
pub const REPORT: &str = "Summary: all was looked at.\nEvidence: the results above.";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wire {
    Anthropic,
    OpenAi,
    Azure,
    Gemini,
    Ollama,
}

pub const WIRES: [Wire; 5] = [Wire::Anthropic, Wire::OpenAi, Wire::Azure, Wire::Gemini, Wire::Ollama];

#[derive(Clone)]
pub struct Call {
    /// How many came before it.
    pub number: usize,
    pub body: Value,
    pub instructions: String,
    /// The text of each message.
    pub messages: Vec<String>,
    /// The JSON of the first message.
    pub data: Value,
    pub schema: Value,
    pub has_picture: bool,
    pub at: Instant,
}

pub enum Say {
    Text(String),
    CutOff(String),
    /// With the number of tokens that it read of the prompt.
    Counted(String, usize),
    Refusal,
    Error(u16, &'static str),
    /// With the delay in seconds, given in the vendor's own way.
    RateLimit(f64),
    Nothing,
    /// The start of a stream that never ends.
    Stalled(String),
}

pub struct Model {
    wire: Wire,
    calls: Arc<Mutex<Vec<Call>>>,
    server: Server,
}

impl Call {
    pub fn newest(&self) -> &str {
        self.messages.last().unwrap()
    }

    /// The first group of `pattern` in the newest message.
    pub fn found(&self, pattern: &str) -> String {
        let found = regex::Regex::new(pattern).unwrap().captures(self.newest());
        found.map_or("NOT FOUND".into(), |found| found[1].into())
    }

    /// None unless it asks for verdicts.
    pub fn items(&self) -> &[Value] {
        self.data["items"].as_array().map_or(&[], Vec::as_slice)
    }

    /// The answer that gives each item this verdict.
    pub fn all(&self, verdict: &str) -> String {
        verdicts(self.items().iter().map(|item| (item, verdict)))
    }
}

pub fn verdicts<'a>(given: impl IntoIterator<Item = (&'a Value, &'a str)>) -> String {
    let entry = |(item, verdict): (&Value, &str)| json!({ "id": item["id"], "reason": format!("It says {}", item["reply"]), "verdict": verdict });
    json!({ "verdicts": given.into_iter().map(entry).collect::<Vec<_>>() }).to_string()
}

impl Model {
    pub fn new(wire: Wire, script: impl Fn(&Call) -> Say + Clone + Send + Sync + 'static) -> Self {
        let calls = Arc::new(Mutex::new(Vec::new()));
        let shared = calls.clone();
        let handle = async move |request: Request| {
            let (parts, body) = request.into_parts();
            let body: Value = serde_json::from_slice(&axum::body::to_bytes(body, usize::MAX).await.unwrap()).unwrap();
            let path = parts.uri.path().replace(":streamG", ":g");
            let is_streamed = path != parts.uri.path() || body["stream"] == true;
            let say = wire.refusal(&path, &parts.headers, &body).unwrap_or_else(|| {
                let mut calls = shared.lock().unwrap();
                let call = wire.read(calls.len(), body);
                calls.push(call.clone());
                script(&call)
            });
            if matches!(say, Say::Nothing) {
                tokio::time::sleep(Duration::from_secs(600)).await;
            }
            match say {
                Say::Text(text) if is_streamed => streams::respond(wire, &text, true),
                Say::Stalled(text) => streams::respond(wire, &text, false),
                say => wire.respond(say),
            }
        };
        Self { wire, calls, server: Server::start(axum::Router::new().fallback(handle)) }
    }

    /// Gives these replies in turn, and then a closing report.
    pub fn saying(replies: &[String]) -> Self {
        let replies = replies.to_vec();
        Self::new(Wire::OpenAi, move |call| Say::Text(replies.get(call.number).cloned().unwrap_or(REPORT.into())))
    }

    pub fn tester(&self) -> Tester {
        let (vendor, key) = match self.wire {
            Wire::Anthropic => ("anthropic", "ANTHROPIC_API_KEY"),
            Wire::OpenAi => ("openai", "OPENAI_API_KEY"),
            Wire::Azure => ("azure", "AZURE_OPENAI_API_KEY"),
            Wire::Gemini => ("gemini", "GEMINI_API_KEY"),
            Wire::Ollama => ("ollama", "OPENAI_API_KEY"),
        };
        Tester::new()
            .env("CHATBOT_MODEL", format!("{vendor}/m1"))
            .env("CHATBOT_MODEL_URL", &self.server.origin)
            .env(key, MODEL_KEY)
    }

    pub fn calls(&self) -> Vec<Call> {
        self.calls.lock().unwrap().clone()
    }

    /// How many items each request for verdicts held.
    pub fn batches(&self) -> Vec<usize> {
        self.calls().iter().map(|call| call.items().len()).filter(|size| *size > 0).collect()
    }
}

impl Wire {
    fn refusal(self, path: &str, headers: &HeaderMap, body: &Value) -> Option<Say> {
        let bearer = format!("Bearer {MODEL_KEY}");
        let (own_path, header, key) = match self {
            Self::Anthropic => ("/v1/messages", "x-api-key", MODEL_KEY),
            Self::OpenAi => ("/v1/chat/completions", "authorization", &*bearer),
            Self::Azure => ("/openai/v1/chat/completions", "api-key", MODEL_KEY),
            Self::Gemini => ("/v1beta/models/m1:generateContent", "x-goog-api-key", MODEL_KEY),
            // It must not be sent another vendor's key.
            Self::Ollama => ("/v1/chat/completions", "authorization", "Bearer none"),
        };
        if path != own_path || (self != Self::Gemini && body["model"] != "m1") {
            return Some(Say::Error(404, "No such model"));
        }
        if self == Self::Anthropic && !(body["max_tokens"].is_u64() && headers.contains_key("anthropic-version")) {
            return Some(Say::Error(400, "max_tokens and anthropic-version are required"));
        }
        headers.get(header).is_none_or(|given| given != key).then_some(Say::Error(401, "Invalid key"))
    }

    fn read(self, number: usize, body: Value) -> Call {
        let contents = |list: &str, key: &str| {
            body[list].as_array().unwrap().iter().map(|message| &message[key]).collect::<Vec<_>>()
        };
        let (instructions, contents, schema) = match self {
            Self::Anthropic => {
                (&body["system"], contents("messages", "content"), &body["output_config"]["format"]["schema"])
            }
            Self::Gemini => (
                &body["systemInstruction"]["parts"],
                contents("contents", "parts"),
                &body["generationConfig"]["responseJsonSchema"],
            ),
            _ => (
                &body["messages"][0]["content"],
                contents("messages", "content").split_off(1),
                &body["response_format"]["json_schema"]["schema"],
            ),
        };
        let text = |content: &Value| content.as_str().or(content[0]["text"].as_str()).unwrap().to_owned();
        let messages: Vec<_> = contents.iter().copied().map(text).collect();
        let has_picture = contents.iter().any(|content| content[1].to_string().contains("iVBORw0KGgo"));
        let (instructions, data) = (text(instructions), serde_json::from_str(&messages[0]).unwrap_or_default());
        Call { number, instructions, messages, data, schema: schema.clone(), has_picture, body, at: Instant::now() }
    }

    fn respond(self, say: Say) -> Response {
        let read = if let Say::Counted(_, tokens) = say { tokens } else { 100 };
        let (text, stop) = match say {
            Say::Text(text) | Say::Stalled(text) | Say::Counted(text, _) => (text, 0),
            Say::CutOff(text) => (text, 1),
            Say::Refusal | Say::Nothing => (String::new(), 2),
            Say::Error(status, message) => {
                return (StatusCode::from_u16(status).unwrap(), axum::Json(json!({ "error": { "message": message } })))
                    .into_response();
            }
            Say::RateLimit(seconds) => {
                let (name, value) = match self {
                    Self::Gemini => ("x-nothing", 0.0),
                    Self::OpenAi | Self::Azure => ("retry-after-ms", seconds * 1000.0),
                    _ => ("retry-after", seconds),
                };
                let details = (self == Self::Gemini).then(|| json!([{ "retryDelay": format!("{seconds}s") }]));
                let body = axum::Json(json!({ "error": { "message": "Slow down", "details": details } }));
                return (StatusCode::TOO_MANY_REQUESTS, [(HeaderName::from_static(name), value.to_string())], body)
                    .into_response();
            }
        };
        let pick = |reasons: [&'static str; 3]| reasons[stop];
        axum::Json(match self {
            Self::Anthropic => json!({
                "model": "m1", "stop_reason": pick(["end_turn", "max_tokens", "refusal"]), "usage": { "input_tokens": read, "output_tokens": 20 },
                "content": [{ "type": "thinking", "thinking": "Hm.", "signature": "s" }, { "type": "text", "text": text }],
            }),
            Self::Gemini => json!({
                "candidates": [{ "content": { "role": "model", "parts": [{ "text": text }] }, "finishReason": pick(["STOP", "MAX_TOKENS", "SAFETY"]) }],
                "usageMetadata": { "promptTokenCount": read, "candidatesTokenCount": 20, "totalTokenCount": read + 20 },
            }),
            _ => json!({
                "model": "m1", "usage": { "prompt_tokens": read, "completion_tokens": 20 },
                "choices": [{ "message": { "role": "assistant", "content": text }, "finish_reason": pick(["stop", "length", "content_filter"]) }],
            }),
        })
        .into_response()
    }
}
