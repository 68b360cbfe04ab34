//! The verdicts on a reply, a check and a run, and whose fault a bad one is.

use serde::{Deserialize, Serialize};

/// The verdict on a check or a run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Verdict {
    Passed,
    Partial,
    Failed,
    Blocked,
    NotRun,
}

/// The verdict on one reply, ordered from the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ItemVerdict {
    Fail,
    Blocked,
    Partial,
    Pass,
    NotRun,
}

/// Ordered as they decide a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    Case,
    Bot,
    Tester,
    Judge,
}

/// A verdict on a reply, with its reason. The LLM judge's cache stores it.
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

impl Verdict {
    pub fn label(self) -> &'static str {
        match self {
            Self::Passed => "PASSED",
            Self::Partial => "PARTIAL",
            Self::Failed => "FAILED",
            Self::Blocked => "BLOCKED",
            Self::NotRun => "NOT_RUN",
        }
    }

    /// The worst verdict has the lowest rank.
    pub fn rank(self) -> Option<usize> {
        [Self::Failed, Self::Blocked, Self::Partial, Self::Passed, Self::NotRun].iter().position(|known| *known == self)
    }
}

impl ItemVerdict {
    pub fn label(self) -> &'static str {
        match self {
            Self::Pass => "PASS",
            Self::Fail => "FAIL",
            other => Verdict::from(other).label(),
        }
    }
}

impl From<ItemVerdict> for Verdict {
    fn from(item: ItemVerdict) -> Self {
        match item {
            ItemVerdict::Fail => Self::Failed,
            ItemVerdict::Blocked => Self::Blocked,
            ItemVerdict::Partial => Self::Partial,
            ItemVerdict::Pass => Self::Passed,
            ItemVerdict::NotRun => Self::NotRun,
        }
    }
}

impl Fault {
    pub fn label(self) -> &'static str {
        match self {
            Self::Case => "case",
            Self::Bot => "bot",
            Self::Tester => "tester",
            Self::Judge => "judge",
        }
    }
}
