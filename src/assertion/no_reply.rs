//! `no_reply`: the bot says nothing to this step of a flow.

use super::{AssertionKind, Evaluation, Syntax};

pub static KIND: AssertionKind = AssertionKind {
    key: "no_reply",
    title: "No reply",
    description: "The bot must stay silent. The tester waits 3 s, or `limits.quiet_seconds` if that is longer.",
    syntax: Syntax::Flag,
    evaluate: |arguments| match arguments.input.reply.text.trim().is_empty() {
        true => Evaluation::confirm("Stays silent."),
        false => Evaluation::fail("Replies, though it should stay silent."),
    },
};
