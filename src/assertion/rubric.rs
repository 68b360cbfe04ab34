//! `rubric`: a requirement in plain words, which only an LLM can judge.

use super::{AssertionKind, Evaluation, Syntax};
use crate::verdict::{ItemVerdict, Judgement};

pub static KIND: AssertionKind = AssertionKind {
    key: "rubric",
    title: "Rubric",
    description: "What the reply must be like, in plain words. It needs the LLM judge.",
    syntax: Syntax::Single(|_| Ok(())),
    evaluate: |_| Evaluation::by_words(Judgement::new(ItemVerdict::Blocked, NEEDS_LLM), None),
};

const NEEDS_LLM: &str = "Only an LLM can judge a rubric. Set `CHATBOT_MODEL`, and use the judge `llm`.";
