//! A defect that needs no expectation from the user, and what the rules that look for such defects have covered.

use crate::verdict::ItemVerdict;
use serde::{Deserialize, Serialize};
use std::ops::Range;

const MOST_EVIDENCE: usize = 10;

/// All that one rule has found in a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub rule: String,
    pub severity: Severity,
    /// What is wrong, in one sentence.
    pub message: String,
    /// What to do about it.
    pub advice: String,
    /// How many turns show it. `evidence` holds only the first few.
    pub count: usize,
    pub evidence: Vec<Evidence>,
}

/// Ordered from the gravest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The run is FAILED.
    Major,
    /// The run is PARTIAL.
    Minor,
    /// A person decides, so the verdict stays as it is.
    Review,
}

/// One turn that shows a defect, or one observation of the widget.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    /// What was seen, in one sentence.
    pub detail: String,
    /// What was sent. None if this is not about a turn.
    pub question: Option<String>,
    pub response: Option<String>,
    /// The part of `response` that is wrong, in bytes.
    pub span: Option<Range<usize>>,
    /// What the site says.
    pub source: Option<Excerpt>,
    pub screenshot: Option<String>,
}

/// A passage of a page or of a source file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Excerpt {
    /// The page's address, with the passage's fragment if it has one, or the file's path. Empty for a bare text.
    pub url: String,
    /// The heading or question under which it stands, or else the page's title.
    pub title: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleResult {
    pub rule: String,
    pub status: RuleStatus,
    /// Why it could not tell, or where it was switched off. A rule that is off for only some questions has this too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// Ordered as the results of several shards are joined: the first one wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RuleStatus {
    Found,
    Passed,
    /// It could not tell, which is neither a pass nor a finding.
    Incomplete,
    Off,
}

/// How much of the site and of the bot an audit has covered.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Coverage {
    /// Pages and source files.
    pub pages_read: usize,
    /// The addresses of the pages among them, first those that were asked about.
    pub pages: Vec<String>,
    pub questions_found: usize,
    pub questions_asked: usize,
    pub messages_sent: usize,
    pub message_budget: usize,
    /// A sentence for each limit that cut the reading short.
    pub limits_hit: Vec<String>,
}

impl Severity {
    /// The best verdict that a reply with such a finding can have. None if it changes nothing.
    pub fn verdict(self) -> Option<ItemVerdict> {
        match self {
            Self::Major => Some(ItemVerdict::Fail),
            Self::Minor => Some(ItemVerdict::Partial),
            Self::Review => None,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Major => "major",
            Self::Minor => "minor",
            Self::Review => "review",
        }
    }
}

impl Finding {
    /// Ends the reason of a reply whose verdict rests on this finding alone.
    pub fn citation(&self) -> String {
        format!("({}, {})", self.rule, self.severity.label())
    }

    /// Keeps only the first few pieces of evidence.
    pub fn shorten(&mut self) {
        self.evidence.truncate(MOST_EVIDENCE);
    }

    /// Adds what the same rule has found in another shard. What is certain outweighs what is doubtful.
    pub fn join(&mut self, other: &Self) {
        if other.severity < self.severity {
            *self = other.clone();
        } else if other.severity == self.severity {
            self.count += other.count;
            self.evidence.extend_from_slice(&other.evidence);
            self.shorten();
        }
    }
}

impl RuleResult {
    pub fn off(rule: &str) -> Self {
        Self { rule: rule.into(), status: RuleStatus::Off, reason: Some("The case switches it off.".into()) }
    }
}

impl Evidence {
    /// Of something other than a turn.
    pub fn observed(detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..Self::default() }
    }
}
