//! The judges, which decide whether a reply is what was expected: by words, with a small local model, or by an LLM.

mod llm;
#[cfg(feature = "local-judge")]
pub mod local;
pub mod rules;

pub use llm::write_follow_up;

use crate::case::Expectation;
use crate::llm::Model;
use crate::net::Notify;
use crate::result::{ItemVerdict, Reply};
use crate::secret::Redactor;
use serde::{Deserialize, Serialize};

pub const RULES: &str = "rules";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judgement {
    pub verdict: ItemVerdict,
    pub reason: String,
}

impl Judgement {
    pub fn new(verdict: ItemVerdict, reason: impl Into<String>) -> Self {
        Self { verdict, reason: reason.into() }
    }
}

/// A reply to be judged.
#[derive(Clone, Copy)]
pub struct Matter<'a> {
    pub message: &'a str,
    pub reply: &'a Reply,
    pub kind: Kind<'a>,
}

#[derive(Clone, Copy)]
pub enum Kind<'a> {
    Answer(&'a Expectation),
    /// The message is one that the bot cannot be expected to answer.
    Fallback,
    /// The message follows up this exchange. `greeting` is what the bot says with no context.
    Memory {
        question: &'a str,
        answer: &'a str,
        greeting: &'a str,
    },
}

/// A judgement, and who gave it. BLOCKED means that this judge failed.
#[derive(Clone, Debug)]
pub struct Ruling {
    pub judgement: Judgement,
    pub judge: &'static str,
}

pub struct Rulings {
    pub judge: &'static str,
    /// One for each matter, in order.
    pub rulings: Vec<Ruling>,
    /// What a reader must know about how they came about.
    pub notes: Vec<String>,
}

pub enum Judge<'a> {
    Rules,
    #[cfg(feature = "local-judge")]
    Local(local::Local),
    Llm(&'a Model),
}

impl Judge<'_> {
    pub fn name(&self) -> &str {
        match self {
            Self::Rules => RULES,
            #[cfg(feature = "local-judge")]
            Self::Local(_) => "local",
            Self::Llm(model) => model.name(),
        }
    }

    /// From here on, no verdict comes from the cache.
    pub fn forget(&self) {
        if let Self::Llm(model) = self {
            model.cache.bypass();
        }
    }

    /// Words are compared as they were written, and only what leaves this machine is redacted. A reason may hold a secret.
    pub async fn rule(&self, matters: &[Matter<'_>], redactor: &Redactor, notify: Notify<'_>) -> Rulings {
        match self {
            Self::Rules => self.rule_without_model(matters),
            #[cfg(feature = "local-judge")]
            Self::Local(local) => local.rule(matters, notify).await,
            Self::Llm(model) => llm::rule(model, matters, redactor, notify).await,
        }
    }

    /// What words settle. Whatever this judge would ask its model about is BLOCKED.
    pub fn rule_without_model(&self, matters: &[Matter<'_>]) -> Rulings {
        match self {
            Self::Rules => {
                let rulings =
                    matters.iter().map(|matter| Ruling { judgement: rules::examine(matter).judgement, judge: RULES });
                Rulings { judge: RULES, rulings: rulings.collect(), notes: Vec::new() }
            }
            #[cfg(feature = "local-judge")]
            Self::Local(_) => local::rule_without_model(matters),
            Self::Llm(_) => llm::rule_without_model(matters),
        }
    }
}
