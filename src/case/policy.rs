//! What names a question, a flow or a goal, and how much its failure counts.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Policy {
    /// A name of its own, for `--only`, by which a baseline knows it even after it has been reworded.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("type" = ["string", "number"]))]
    pub id: Option<String>,
    /// Names that it shares with others, for `--only`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("type" = ["array", "string"]))]
    pub tags: Vec<String>,
    /// How much its failure counts.
    #[serde(skip_serializing_if = "Importance::is_normal")]
    pub severity: Importance,
    /// Why it is known to fail. Its failure then does not count, and the report says when it passes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known_failure: Option<String>,
}

/// The gravest is first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Importance {
    /// No pass rate makes up for its failure.
    Critical,
    #[default]
    Normal,
    /// Its failure makes the run PARTIAL, and not FAILED.
    Minor,
}

impl Policy {
    /// Whether `--only` may call it so.
    pub fn is_named(&self, name: &str) -> bool {
        self.id.iter().chain(&self.tags).any(|own| own.to_lowercase() == name.to_lowercase())
    }
}

impl Importance {
    pub const FIX: &str = "write critical, normal or minor";

    pub fn parse(written: &str) -> Option<Self> {
        match &*written.trim().to_lowercase() {
            "critical" | "blocker" | "high" => Some(Self::Critical),
            "normal" | "major" | "medium" => Some(Self::Normal),
            "minor" | "low" => Some(Self::Minor),
            _ => None,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Critical => "critical",
            Self::Normal => "normal",
            Self::Minor => "minor",
        }
    }

    fn is_normal(&self) -> bool {
        *self == Self::Normal
    }
}

/// The tags in one text, which commas, semicolons or line breaks part.
pub fn tags_in(written: &str) -> impl Iterator<Item = String> {
    written.split([',', ';', '|', '\n']).map(|tag| tag.trim().to_owned()).filter(|tag| !tag.is_empty())
}

/// As a share from 0 to 1. A bare 95 is taken for a percentage, and a bare 1 for all.
pub fn parse_pass_rate(written: &str) -> Result<f64, &'static str> {
    let number = written.trim_end_matches(['%', ' ']).replace(',', ".").parse::<f64>();
    let share = number.map(|number| if written.contains('%') || number > 1.0 { number / 100.0 } else { number });
    share.ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("write a share of the questions, such as 95% or 0.95")
}

#[test]
fn a_pass_rate_is_a_percentage_or_a_share() {
    assert_eq!(["95%", "95", "0,95", "1", "1 %"].map(parse_pass_rate), [0.95, 0.95, 0.95, 1.0, 0.01].map(Ok));
    assert!(["101", "-1", "most", "NaN"].map(parse_pass_rate).iter().all(Result::is_err));
}
