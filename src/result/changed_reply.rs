//! A reply that still passes, but says something else than in the baseline.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChangedReply {
    pub category: String,
    pub question: String,
    pub before_response: String,
    pub now_response: String,
    /// Never empty.
    pub differences: Vec<Difference>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    pub kind: DifferenceKind,
    /// The sentence, link, button or language of the baseline. None if it is new.
    pub old: Option<String>,
    /// The same of this run. None if it is gone.
    pub new: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DifferenceKind {
    Language,
    Value,
    ReferenceFormat,
    Claim,
    Link,
    Button,
}

impl Difference {
    /// Such as "a button is gone".
    pub fn summary(&self) -> String {
        let what = match self.kind {
            DifferenceKind::Language => "the language",
            DifferenceKind::Value => "a value",
            DifferenceKind::ReferenceFormat => "the format of a reference",
            DifferenceKind::Claim => "a claim",
            DifferenceKind::Link => "a link",
            DifferenceKind::Button => "a button",
        };
        match (&self.old, &self.new) {
            (None, _) => format!("{what} is new"),
            (_, None) => format!("{what} is gone"),
            _ => format!("{what} has changed"),
        }
    }
}

impl ChangedReply {
    /// Each kind of difference once.
    pub fn summary(&self) -> String {
        let summaries: indexmap::IndexSet<_> = self.differences.iter().map(Difference::summary).collect();
        Vec::from_iter(summaries).join(", ")
    }
}

impl std::fmt::Display for Difference {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let texts: Vec<_> = self.old.iter().chain(&self.new).map(|text| format!("\"{text}\"")).collect();
        write!(formatter, "{}: {}", self.summary(), texts.join(" → "))
    }
}
