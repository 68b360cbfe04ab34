//! `valid_json`: the whole reply is a JSON object or array.

use super::{Arguments, AssertionKind, Evaluation, Syntax};
use regex::Regex;
use serde::de::IgnoredAny;
use std::sync::LazyLock;

pub static KIND: AssertionKind = AssertionKind {
    key: "valid_json",
    title: "Valid JSON",
    description: "The whole reply must be a JSON object or array. It may stand in a code block.",
    syntax: Syntax::Flag,
    evaluate,
};

fn evaluate(arguments: &Arguments) -> Evaluation {
    // A drawn code block keeps the name of its language.
    static FENCE: LazyLock<Regex> = crate::pattern!(r"(?i)\A\s*(```)?(json)?\s*|\s*```\s*\z");
    let text = FENCE.replace_all(&arguments.input.reply.text, "");
    match serde_json::from_str::<IgnoredAny>(&text) {
        _ if !text.starts_with(['{', '[']) => Evaluation::fail("Does not begin as a JSON object or array does."),
        Ok(_) => Evaluation::confirm("Is valid JSON."),
        Err(error) => Evaluation::fail(format!("Is not valid JSON: {error}.")),
    }
}
