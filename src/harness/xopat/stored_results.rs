//! Keeps a result that is too long for the model in xOpat, where `application.readScriptResult` reads it in parts.

use super::call;
use crate::browser::Page;
use crate::harness::redaction::Redaction;
use crate::harness::script::ScriptOutcome;
use crate::harness::{Harness, Result};
use regex::Regex;
use serde_json::{Value, json};
use std::sync::LazyLock;

static CUT_MARK: LazyLock<Regex> = crate::pattern!(r"\[… (\d+ more \w+|nested deeper)\]");

/// Gives a result that will be cut a handle. The handle comes first, so that no cut removes it.
pub async fn with_handle(harness: &Harness, page: &Page, result: Value) -> Result<Value> {
    if !CUT_MARK.is_match(&ScriptOutcome::returned(result.clone(), 0, &harness.redactor).text) {
        return Ok(result);
    }
    // A part may begin in the middle of a name or a secret, where it could no longer be recognised.
    harness.update_redaction().await?;
    let handle: String = call(harness, page, "storeResult", redacted(&result, &harness.redactor)).await?;
    let note = "`result` is cut. Read any part of it with \
        `await application.readScriptResult(handle, { path, offset, maxChars: 4000 })`. A path starts inside `result`.";
    Ok(json!({ "handle": handle, "note": note, "result": result }))
}

fn redacted(value: &Value, redactor: &Redaction) -> Value {
    match value {
        Value::String(text) if text.starts_with("data:image/") => "[an image]".into(),
        Value::String(text) => redactor.redact(text).into(),
        Value::Array(items) => items.iter().map(|item| redacted(item, redactor)).collect(),
        Value::Object(fields) => {
            Value::Object(fields.iter().map(|(key, field)| (redactor.redact(key), redacted(field, redactor))).collect())
        }
        other => other.clone(),
    }
}
