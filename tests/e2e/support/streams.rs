//! A model's answer in pieces, as each vendor streams it.

use super::Wire;
use axum::body::Body;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use std::convert::Infallible;

pub fn respond(wire: Wire, text: &str, does_end: bool) -> Response {
    let piece = |text: &str| match wire {
        Wire::Anthropic => {
            json!({ "type": "content_block_delta", "index": 0, "delta": { "type": "text_delta", "text": text } })
        }
        Wire::Gemini => json!({ "candidates": [{ "content": { "role": "model", "parts": [{ "text": text }] } }] }),
        _ => json!({ "choices": [{ "index": 0, "delta": { "content": text }, "finish_reason": null }] }),
    };
    let (opening, closing) = match wire {
        Wire::Anthropic => (
            vec![
                json!({ "type": "message_start", "message": { "usage": { "input_tokens": 100 } } }),
                json!({ "type": "content_block_start", "index": 0, "content_block": { "type": "text", "text": "" } }),
            ],
            vec![
                json!({ "type": "content_block_stop", "index": 0 }),
                json!({ "type": "message_delta", "delta": { "stop_reason": "end_turn" }, "usage": { "output_tokens": 20 } }),
                json!({ "type": "message_stop" }),
            ],
        ),
        Wire::Gemini => (
            vec![],
            vec![
                json!({ "candidates": [{ "content": { "role": "model", "parts": [{ "text": "" }] }, "finishReason": "STOP" }] }),
            ],
        ),
        _ => (
            vec![],
            vec![json!({ "choices": [{ "index": 0, "delta": {}, "finish_reason": "stop" }] }), json!("[DONE]")],
        ),
    };
    let event = |data: Value| {
        let name = data["type"].as_str().map(|name| format!("event: {name}\n")).unwrap_or_default();
        Ok::<_, Infallible>(format!("{name}data: {}\n\n", data.as_str().map_or(data.to_string(), str::to_owned)))
    };
    let all =
        opening.into_iter().chain(text.split_inclusive(' ').map(piece)).chain(closing.into_iter().filter(|_| does_end));
    let events = stream::iter(all.map(event).collect::<Vec<_>>()).chain(stream::pending().take(usize::from(!does_end)));
    ([("content-type", "text/event-stream")], Body::from_stream(events)).into_response()
}
