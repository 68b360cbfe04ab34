//! What a run asked of a language model.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelUsage {
    pub model: String,
    /// Failed ones too.
    pub requests: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cached_verdicts: u64,
}

impl ModelUsage {
    pub fn plus(self, other: Self) -> Self {
        Self {
            model: self.model,
            requests: self.requests.saturating_add(other.requests),
            input_tokens: self.input_tokens.saturating_add(other.input_tokens),
            output_tokens: self.output_tokens.saturating_add(other.output_tokens),
            cached_verdicts: self.cached_verdicts.saturating_add(other.cached_verdicts),
        }
    }

    pub fn is_used(&self) -> bool {
        self.requests + self.cached_verdicts > 0
    }
}

impl std::fmt::Display for ModelUsage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { model, requests, input_tokens, output_tokens, cached_verdicts } = self;
        write!(
            formatter,
            "{model}; requests: {requests}, tokens: {input_tokens} in and {output_tokens} out, verdicts from the cache: {cached_verdicts}"
        )
    }
}
