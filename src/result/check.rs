//! What one check found. Reports and the stored format call a check a category.

use super::Item;
use crate::verdict::{Fault, Verdict};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug)]
pub struct CheckResult {
    pub verdict: Verdict,
    pub fault: Option<Fault>,
    pub detail: String,
    pub items: Vec<Item>,
    pub latency: Option<Latency>,
    /// The share of its items that must pass, if the case is content with less than all.
    pub required_pass_rate: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Latency {
    pub replies: usize,
    pub limit_ms: u64,
    pub median_first_text_ms: u64,
    pub median_ms: u64,
    pub p95_ms: u64,
    pub max_ms: u64,
}

impl CheckResult {
    pub fn new(verdict: Verdict, fault: Option<Fault>, detail: impl Into<String>) -> Self {
        Self { verdict, fault, detail: detail.into(), items: Vec::new(), latency: None, required_pass_rate: None }
    }

    pub fn not_run(reason: impl Into<String>) -> Self {
        Self::new(Verdict::NotRun, None, reason)
    }

    /// Its verdict follows from the items once they have been judged.
    pub fn of_items(items: impl IntoIterator<Item = Item>) -> Self {
        Self::not_run("There was nothing to send.").with_items(items)
    }

    pub fn with_items(self, items: impl IntoIterator<Item = Item>) -> Self {
        Self { items: items.into_iter().collect(), ..self }
    }
}
