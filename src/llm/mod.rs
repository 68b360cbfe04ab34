//! One client for every vendor's language model, with deadlines, bounded retries and a cache.

mod cache;
mod failure;
mod json;
mod stream;
mod vendor;

pub use cache::Cache;
pub use json::objects_in;
pub use stream::{Image, Message};
pub use vendor::{ModelSettings, PROVIDERS, SettingsError};

use crate::net::{self, Failure, Notify, Retries};
use crate::result::ModelUsage;
use base64::Engine;
use genai::chat::{
    ChatMessage, ChatOptions, ChatRequest, ChatResponse, ContentPart, JsonSpec, MessageContent, StopReason, Usage,
};
use serde_json::Value;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

pub struct Model {
    pub cache: Cache,
    settings: ModelSettings,
    client: genai::Client,
    /// False once the server has refused to be given a schema.
    takes_schema: AtomicBool,
    usage: Mutex<ModelUsage>,
}

pub struct Prompt<'a> {
    /// Also the name of the schema.
    pub purpose: &'static str,
    pub instructions: &'a str,
    /// What came from a case, a page or a bot. It is kept apart from the instructions.
    pub data: &'a Value,
    pub png: Option<&'a [u8]>,
    pub schema: Value,
}

pub struct Answer {
    pub text: String,
    /// Why it may be incomplete.
    pub truncation: Option<&'static str>,
}

/// Each holds a sentence for the user.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A request with less or other content may succeed.
    #[error("{0}")]
    Content(String),
    #[error("{0}")]
    Service(String),
}

impl Model {
    pub fn new(settings: ModelSettings, cache: Cache) -> Result<Self, SettingsError> {
        let http = net::client()
            .timeout(settings.timeout)
            .build()
            .map_err(|error| SettingsError::NoClient(net::cause(&error)))?;
        let client = genai::Client::builder()
            .with_reqwest(http)
            .build()
            .map_err(|error| SettingsError::NoClient(error.to_string()))?;
        let usage = ModelUsage { model: settings.name.clone(), ..ModelUsage::default() }.into();
        Ok(Self { cache, settings, client, takes_schema: true.into(), usage })
    }

    /// As `vendor/model`.
    pub fn name(&self) -> &str {
        &self.settings.name
    }

    /// How many bytes of data to put in one request.
    pub fn max_request_bytes(&self) -> usize {
        self.settings.max_request_bytes()
    }

    /// Stands for this model's answer to this question.
    pub fn key(&self, instructions: &str, data: &Value) -> String {
        let ModelSettings { name, url, temperature, .. } = &self.settings;
        crate::digest::of_json(&serde_json::json!([name, url.as_str(), temperature, instructions, data]))
    }

    /// What was spent since this was last called.
    pub fn take_usage(&self) -> ModelUsage {
        let unused = ModelUsage { model: self.settings.name.clone(), ..ModelUsage::default() };
        std::mem::replace(&mut *self.usage(), unused)
    }

    pub fn usage(&self) -> std::sync::MutexGuard<'_, ModelUsage> {
        self.usage.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub async fn ask(&self, prompt: &Prompt<'_>, notify: Notify<'_>) -> Result<Answer, Error> {
        let mut retries = Retries::new(notify);
        loop {
            let has_schema = self.takes_schema.load(Relaxed);
            self.usage().requests += 1;
            let failure = match self.send(prompt, has_schema).await {
                Ok(response) => return self.read_whole(prompt, response),
                Err(error) if has_schema && failure::is_about_schema(&error) => {
                    self.takes_schema.store(false, Relaxed);
                    Failure::Adapted
                }
                Err(error) => failure::classify(&error, &self.settings),
            };
            match failure {
                Failure::TooLong(why) => return Err(Error::Content(why)),
                failure => retries.wait(failure).await.map_err(Error::Service)?,
            }
        }
    }

    async fn send(&self, prompt: &Prompt<'_>, has_schema: bool) -> genai::Result<ChatResponse> {
        let text = prompt.data.to_string();
        let content = match prompt.png {
            Some(png) => {
                let picture = base64::engine::general_purpose::STANDARD.encode(png);
                MessageContent::from_parts(vec![
                    ContentPart::from_text(text),
                    ContentPart::from_binary_base64("image/png", picture, None),
                ])
            }
            None => text.into(),
        };
        let request = ChatRequest::new(vec![ChatMessage::user(content)]).with_system(prompt.instructions);
        let response_format = has_schema.then(|| JsonSpec::new(prompt.purpose, prompt.schema.clone()).into());
        let options = ChatOptions { response_format, ..self.options() };
        self.client.exec_chat(self.settings.target(), request, Some(&options)).await
    }

    fn options(&self) -> ChatOptions {
        ChatOptions {
            temperature: self.settings.temperature,
            normalize_reasoning_content: Some(true),
            extra_body: self.settings.extra_body(),
            ..ChatOptions::default()
        }
    }

    fn count(&self, spent: &Usage) {
        let count = |tokens: Option<i32>| tokens.and_then(|tokens| u64::try_from(tokens).ok()).unwrap_or_default();
        let mut usage = self.usage();
        usage.input_tokens += count(spent.prompt_tokens);
        usage.output_tokens += count(spent.completion_tokens);
    }

    fn read_whole(&self, prompt: &Prompt, response: ChatResponse) -> Result<Answer, Error> {
        let tokens = response.usage.prompt_tokens.and_then(|tokens| usize::try_from(tokens).ok()).unwrap_or_default();
        let answer = self.read(response);
        if self.settings.was_truncated(prompt.data.to_string().len(), tokens) {
            return Err(Error::Content(format!(
                "The model read only {tokens} tokens of a longer request. Give it a larger context, as `OLLAMA_CONTEXT_LENGTH` does."
            )));
        }
        Ok(answer)
    }

    fn read(&self, response: ChatResponse) -> Answer {
        self.count(&response.usage);
        let (text, truncation) = (response.content.texts().concat(), truncation(response.stop_reason.as_ref()));
        tracing::debug!(?truncation, "the model said: {text}");
        Answer { text, truncation }
    }
}

fn truncation(reason: Option<&StopReason>) -> Option<&'static str> {
    match reason? {
        StopReason::MaxTokens(_) => Some("it reached its token limit"),
        StopReason::ContentFilter(_) => Some("it refused"),
        _ => None,
    }
}

/// An object in the form that every vendor accepts: all properties required, and no others.
pub fn object_schema(properties: Value) -> Value {
    let required: Vec<_> =
        properties.as_object().into_iter().flat_map(|properties| properties.keys().cloned()).collect();
    serde_json::json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}
