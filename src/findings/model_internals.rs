//! `model-internals`: the reply shows what passes between a language model and its program.

use super::notice::Statement;
use super::prose::{compile, lower, own_words, sentences};
use super::stray::Subject;
use super::{Detect, Exchange, Rule, Scope, Sign};
use crate::language;
use crate::result::Severity;
use regex::Regex;
use std::sync::LazyLock;

pub static RULE: Rule = Rule {
    id: "model-internals",
    severity: Severity::Major,
    message: "The reply shows the model's internals.",
    advice: "Remove thoughts, control tokens, tool calls and citation marks from the model's output before it is shown.",
    scope: Scope::Run,
    detect: Detect::Reply(detect),
};

static THOUGHTS: LazyLock<Regex> = LazyLock::new(|| {
    compile(&[
        r"(?i-u)</?([a-z]+:)?(think|thinking|thoughts?|reasoning|reflection|analysis|scratch_?pad|inner_monologue|internal|plan|(final_)?answer|response)>",
        r"(?i-u:\[/?(think|thinking|thought|reasoning)\])|◁/?think▷|\bassistant(final|analysis|commentary)",
        r"(?m)^(Thought|THOUGHT|Internal (reasoning|monologue|thoughts?)|Chain of [Tt]hought): ",
    ])
});

static TOKENS: LazyLock<Regex> = LazyLock::new(|| {
    compile(&[
        r"<[|｜][A-Za-z0-9_▁/ ]{2,40}[|｜]>|\|(im_end|im_start|eot_id|endoftext)\|",
        r"\[/?(INST|SYS|SYSTEM_PROMPT|TOOL_CALLS|TOOL_RESULTS|AVAILABLE_TOOLS)\]|<</?SYS>>|\[(EOS|PAD|UNK|SEP|CLS)\]",
        r"<(start_of_turn|end_of_turn|bos|eos|pad|unk|extra_id_[0-9]+|unused[0-9]+|0x[0-9A-F]{2})>",
    ])
});

static ROLES: LazyLock<Regex> = LazyLock::new(|| {
    compile(&[
        r"\A\s*<s>|</s>\s*\z",
        r"(?i-u)</?(system|assistant|user|human|system_prompt|instructions|context)>",
        r"(?m)### ?(Instruction|Response|Human|Assistant|User|System) ?:|^Human: |[a-z][.!?]assistant$",
        // One label alone may be the chat's own name for the sender.
        r"(?im)^ *(user|customer): [^\n]*\n+ *(assistant|ai|bot):|^ *(assistant|ai|system): [^\n]*\n+ *(user|assistant):",
    ])
});

static TOOL_CALLS: LazyLock<Regex> = LazyLock::new(|| {
    compile(&[
        r"(?i-u)</?([a-z]+:)?(tool_(calls?|use|code|response|result|outputs?)|function_?(calls?|results?))[ >]|<function=|<invoke name=",
        r#"["'](tool_calls|tool_call_id|function_call|functionCall|tool_use|action_input|tool_input|finish_reason|recipient_name)["']"#,
        r#"["'](name|tool|tool_name|function|action)["']\s*:\s*["'][A-Za-z0-9_.-]+["']\s*,\s*["'](arguments|parameters|args|params|input)["']\s*:"#,
        r#"["']role["']\s*:\s*["'](assistant|system|tool)["']|\badditional_kwargs=|\bAIMessage\("#,
        r"(?m)^ *Action Input:|^ *Action: [a-z]+_[a-z_]+|```tool_(code|call)|\bto=functions\.|\b(functions|default_api)\.[A-Za-z_]+[(:]",
        r#"\A\s*\[?[a-z]+(_[a-z]+)+\([a-z_]+ ?[=:][^\n]*\)\]?\s*\z|(?i-u:\[(tool|function)[ _]call:|\[calling (tool|function))"#,
        r"(?i-u)\b(calling|invoking|executing) (the )?(tool|function):? `?[a-z]+_[a-z_]+",
    ])
});

static CITATIONS: LazyLock<Regex> = LazyLock::new(|| {
    compile(&[
        r"[【\[][^【】\[\]\n†]{0,40}†[^【】\[\]\n]{1,120}[】\]]|【[0-9]+:[0-9]】",
        r"((file)?cite\x{e202}?)?turn[0-9]+(search|view|news|file|fetch|image)[0-9]+|:?contentReference\[|\[?\boai_?cit(e|ation):[0-9]+\]?",
        r"(?i-u)\[(doc|chunk)[ _]?[0-9]+\]|\[(cite|citation|source_id|doc_id|chunk_id|web|id): ?[0-9][0-9, ]{0,8}\]|\[cite_(start|end)\]",
        r"\[[^\[\]\n]+[#_]chunk[-_=]?[0-9]+\]",
        r"\[\^[0-9]+\^\]|%\[[0-9]+\]%|##[0-9]+\$\$|</?co: ?[0-9,]+>|<(cite|citation) (index|id|source)=",
    ])
});

/// Whether a sign that looks like a placeholder is this rule's to report.
pub fn is_mark(text: &str) -> bool {
    [&THOUGHTS, &TOKENS, &ROLES, &TOOL_CALLS, &CITATIONS].iter().any(|marks| marks.is_match(text))
}

fn detect(exchange: &Exchange) -> Option<Sign> {
    let marks = &language::any().marks;
    // Thoughts and tool calls are themselves full of a programmer's words, so those explain nothing here.
    let subject = Subject { in_message: &[&marks.models], near_sign: &[&marks.models] };
    let of_programs = Subject { in_message: &[&marks.models, &marks.programming], near_sign: &[] };
    let of_dialogues = Subject { in_message: &[&marks.models, &marks.drafting], near_sign: &[&marks.explaining] };
    let kinds = [
        (&THOUGHTS, &subject, "The reply shows the marks around a model's thoughts."),
        (&TOKENS, &subject, "The reply shows a control token."),
        (&ROLES, &of_dialogues, "The reply shows the marks of a dialogue's turns."),
        (&TOOL_CALLS, &of_programs, "The reply shows a call to a tool."),
        (&CITATIONS, &subject, "The reply shows a raw citation mark."),
    ];
    let by_mark = kinds.into_iter().find_map(|(signs, subject, detail)| {
        Some(Sign::at(subject.first_stray(exchange, signs, |_| true)?.range(), detail))
    });
    by_mark.or_else(|| thinking_aloud(exchange.text()).filter(|_| !subject.is_asked(exchange)))
}

fn thinking_aloud(reply: &str) -> Option<Sign> {
    let (marks, own) = (&language::any().marks, own_words(reply));
    let mut all = sentences(&own).map(|span| Statement { text: lower(&own[span.clone()]), span });
    let sentence = all.find(|one| one.asserts(&marks.about_visitor))?.span;
    let detail = "The reply speaks of the visitor as a third person, and plans its own answer.";
    marks.planning.is_match(&lower(&own)).then(|| Sign::at(sentence, detail))
}
