//! The judges, which give a reply its verdict: by the assertions alone, with a small local model, or with an LLM.

mod llm;
#[cfg(feature = "local-judge")]
pub mod local;
mod relation;

pub use llm::write_follow_up;
pub use relation::{Pair, Relation};

use crate::assertion::{Assessment, JudgeInput};
use crate::grounding::{Grounding, GroundingInput};
use crate::llm::Model;
use crate::net::Notify;
use crate::secret::Redactor;

pub const RULES: &str = "rules";

pub enum Judge<'a> {
    Rules,
    #[cfg(feature = "local-judge")]
    Local(local::Local),
    Llm(&'a Model),
}

pub struct JudgeOutput {
    /// One for each input, in order.
    pub replies: Vec<JudgedReply>,
    /// What a reader must know about how the verdicts came about.
    pub notes: Vec<String>,
}

/// The verdict BLOCKED means that the judge failed.
pub struct JudgedReply {
    pub assessment: Assessment,
    /// Who decided. It is `rules` wherever words settled it.
    pub judge: &'static str,
}

impl JudgedReply {
    fn by_rules(assessment: Assessment) -> Self {
        Self { assessment, judge: RULES }
    }
}

impl Judge<'_> {
    /// Its name in `--judge` and in a result.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Rules => RULES,
            #[cfg(feature = "local-judge")]
            Self::Local(_) => local::NAME,
            Self::Llm(_) => llm::NAME,
        }
    }

    /// Its kind, or its LLM's name.
    pub fn name(&self) -> &str {
        if let Self::Llm(model) = self { model.name() } else { self.kind() }
    }

    /// From here on, no verdict comes from the cache.
    pub fn bypass_cache(&self) {
        if let Self::Llm(model) = self {
            model.cache.bypass();
        }
    }

    /// Words are compared as they were written, and only what leaves this machine is redacted. A reason may hold a secret.
    pub async fn judge(&self, inputs: &[JudgeInput<'_>], redactor: &Redactor, notify: Notify<'_>) -> JudgeOutput {
        match self {
            Self::Rules => self.judge_without_model(inputs),
            #[cfg(feature = "local-judge")]
            Self::Local(local) => local.judge(inputs, notify).await,
            Self::Llm(model) => llm::judge(model, inputs, redactor, notify).await,
        }
    }

    /// What words settle. Whatever this judge would ask its model about is BLOCKED.
    pub fn judge_without_model(&self, inputs: &[JudgeInput<'_>]) -> JudgeOutput {
        let each = |judge: fn(Assessment) -> JudgedReply| JudgeOutput {
            replies: inputs.iter().map(|input| judge(input.assess())).collect(),
            notes: Vec::new(),
        };
        match self {
            Self::Rules => each(JudgedReply::by_rules),
            #[cfg(feature = "local-judge")]
            Self::Local(_) => local::judge_without_model(inputs),
            Self::Llm(_) => each(llm::unanswered),
        }
    }

    /// Holds each reply to its sources. It gives one grounding for each input, and notes on how they came about.
    pub async fn ground(
        &self,
        inputs: &[GroundingInput<'_>],
        redactor: &Redactor,
        notify: Notify<'_>,
    ) -> (Vec<Grounding>, Vec<String>) {
        let mut groundings = Vec::new();
        for input in inputs {
            groundings.push(Grounding::by_rules(input));
            // The rules never wait, so this is where an interrupt is noticed.
            tokio::task::yield_now().await;
        }
        let notes = match self {
            Self::Rules => Vec::new(),
            #[cfg(feature = "local-judge")]
            Self::Local(local) => local.ground(inputs, &mut groundings, notify).await,
            Self::Llm(model) => Vec::from_iter(llm::ground(model, inputs, &mut groundings, redactor, notify).await),
        };
        (groundings, notes)
    }

    /// What words settle. Whatever this judge would ask its model about is undecided.
    pub fn ground_without_model(&self, inputs: &[GroundingInput<'_>]) -> Vec<Grounding> {
        let mut groundings: Vec<_> = inputs.iter().map(Grounding::by_rules).collect();
        if !matches!(self, Self::Rules) {
            groundings.iter_mut().for_each(Grounding::block_doubts);
        }
        groundings
    }
}
