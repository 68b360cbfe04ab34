//! A conversation of many messages, whose answer is passed on as it comes.

use super::{Answer, Error, Model, failure, truncation};
use crate::net::{Failure, Notify, Retries};
use futures_util::StreamExt;
use genai::chat::{ChatMessage, ChatOptions, ChatRequest, ChatStreamEvent, ContentPart, MessageContent, StopReason};
use serde::{Deserialize, Serialize};

/// Far more than a model's limit of tokens allows, for a server that has none.
const LONGEST_ANSWER: usize = 400_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image {
    pub media_type: String,
    pub base64: String,
}

#[derive(Debug, Default)]
pub struct Message {
    pub is_assistant: bool,
    pub text: String,
    pub images: Vec<Image>,
}

impl Message {
    fn for_client(&self) -> ChatMessage {
        if self.is_assistant {
            return ChatMessage::assistant(&self.text);
        }
        let images =
            self.images.iter().map(|image| ContentPart::from_binary_base64(&image.media_type, &*image.base64, None));
        let parts: Vec<_> = [ContentPart::from_text(&self.text)].into_iter().chain(images).collect();
        ChatMessage::user(MessageContent::from_parts(parts))
    }
}

impl Model {
    /// `show` is given the whole answer so far, which starts anew when the request is tried again.
    pub async fn converse(
        &self,
        instructions: &str,
        messages: &[Message],
        show: Notify<'_>,
        notify: Notify<'_>,
    ) -> Result<Answer, Error> {
        let request = ChatRequest::new(messages.iter().map(Message::for_client).collect()).with_system(instructions);
        let mut retries = Retries::new(notify);
        loop {
            self.usage().requests += 1;
            match self.stream(request.clone(), show).await {
                Ok(answer) => return Ok(answer),
                Err(Failure::TooLong(why)) => return Err(Error::Content(why)),
                Err(failure) => retries.wait(failure).await.map_err(Error::Service)?,
            }
        }
    }

    async fn stream(&self, request: ChatRequest, show: Notify<'_>) -> Result<Answer, Failure> {
        let classified = |error| failure::classify(&error, &self.settings);
        let options = ChatOptions { capture_usage: Some(true), ..self.options() };
        let started = self.client.exec_chat_stream(self.settings.target(), request.clone(), Some(&options)).await;
        let (mut events, mut text) = (started.map_err(classified)?.stream, String::new());
        while let Some(event) = events.next().await {
            match event.map_err(classified)? {
                ChatStreamEvent::Chunk(_) if text.len() > LONGEST_ANSWER => {
                    return Ok(Answer { text, truncation: truncation(Some(&StopReason::MaxTokens(String::new()))) });
                }
                ChatStreamEvent::Chunk(chunk) => {
                    text.push_str(&chunk.content);
                    show(&text);
                }
                ChatStreamEvent::End(end) if !text.is_empty() || end.captured_stop_reason.is_some() => {
                    self.count(&end.captured_usage.unwrap_or_default());
                    return Ok(Answer { text, truncation: truncation(end.captured_stop_reason.as_ref()) });
                }
                _ => {}
            }
        }
        if !text.is_empty() {
            return Err(Failure::Unsure("The model's answer broke off.".into()));
        }
        // Some proxies do not stream.
        let whole = self.client.exec_chat(self.settings.target(), request, Some(&self.options())).await;
        Ok(self.read(whole.map_err(classified)?))
    }
}
