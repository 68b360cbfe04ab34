//! A conversation as it is shown, saved and replayed.

use crate::harness::Mode;
use crate::harness::script::ScriptOutcome;
use crate::llm::Image;
use serde::{Deserialize, Serialize};

const FORMAT_VERSION: u64 = 1;
/// Past this many bytes, a conversation keeps no more pictures.
const MAX_PICTURE_BYTES: usize = 40 << 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Transcript {
    format_version: u64,
    #[serde(default)]
    pub url: String,
    pub mode: Mode,
    #[serde(default)]
    pub model: Option<String>,
    /// How the last run ended.
    #[serde(default)]
    pub status: Option<RunStatus>,
    #[serde(default)]
    pub report: Option<String>,
    /// What makes the exit code 1.
    #[serde(default)]
    pub failures: Vec<String>,
    /// How the steps did when they were replayed on saving.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replayed: Option<Replayed>,
    pub entries: Vec<TranscriptEntry>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Replayed {
    pub status: RunStatus,
    pub failures: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    Finished,
    StepLimit,
    Stopped,
    NotInDevelopment,
    /// The model or the browser failed.
    Failed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum TranscriptEntry {
    /// What a conversation starts with.
    Seed {
        title: String,
        text: String,
    },
    /// What a run starts with.
    Context {
        title: String,
        text: String,
        #[serde(default)]
        images: Vec<Image>,
    },
    Prompt {
        text: String,
    },
    Reply {
        text: String,
    },
    Step {
        language: String,
        script: String,
        /// Only if it differs from the conversation's.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        mode: Option<Mode>,
        #[serde(flatten)]
        outcome: ScriptOutcome,
    },
    /// The user loaded the page again.
    Reload,
    Notice {
        text: String,
    },
}

impl RunStatus {
    /// Whether the run got to its end, so that what it has not checked counts against it.
    pub fn is_complete(self) -> bool {
        matches!(self, Self::Finished | Self::StepLimit)
    }
}

impl TranscriptEntry {
    pub fn images(&self) -> &[Image] {
        match self {
            Self::Context { images, .. } | Self::Step { outcome: ScriptOutcome { images, .. }, .. } => images,
            _ => &[],
        }
    }
}

impl Transcript {
    pub fn new(url: String, mode: Mode) -> Self {
        Self { format_version: FORMAT_VERSION, url, mode, ..Self::default() }
    }

    /// The error has the place, the cause and the fix.
    pub fn read(bytes: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Version {
            format_version: u64,
        }
        let text = crate::case::decode(bytes).map_err(|problem| problem.to_string())?;
        let unreadable = |error| format!("{error}; give a file that --save or the panel's Save wrote");
        match serde_json::from_str::<Version>(&text).map_err(unreadable)?.format_version {
            FORMAT_VERSION => serde_json::from_str(&text).map_err(unreadable),
            other => Err(format!(
                "its format_version is {other}, and this release reads {FORMAT_VERSION}; upgrade chatbot-tester"
            )),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }

    pub fn outcomes(&self) -> impl Iterator<Item = &ScriptOutcome> {
        self.entries.iter().filter_map(|entry| match entry {
            TranscriptEntry::Step { outcome, .. } => Some(outcome),
            _ => None,
        })
    }

    /// For a test report.
    pub fn checks(&self) -> Vec<super::verdict::Check> {
        super::verdict::checks(self)
    }

    pub fn step_count(&self) -> usize {
        self.outcomes().count()
    }

    pub fn add(&mut self, mut entry: TranscriptEntry) {
        let held: usize = self.entries.iter().flat_map(TranscriptEntry::images).map(|image| image.base64.len()).sum();
        if let TranscriptEntry::Context { text, images, .. }
        | TranscriptEntry::Step { outcome: ScriptOutcome { text, images, .. }, .. } = &mut entry
            && held > MAX_PICTURE_BYTES
            && !std::mem::take(images).is_empty()
        {
            *text += "\n[This conversation has no room for more pictures.]";
        }
        self.entries.push(entry);
    }

    /// None while a run goes on.
    pub fn set_status(&mut self, status: Option<RunStatus>) {
        self.status = status;
        self.failures = super::verdict::failures(self);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_the_first_format_opens_whole() {
        let text = include_str!("../../../tests/data/released/conversation-v1.json");
        let read = serde_json::to_value(Transcript::read(text.as_bytes()).unwrap()).unwrap();
        assert_eq!(read, serde_json::from_str::<serde_json::Value>(text).unwrap());
    }

    #[test]
    fn another_file_is_refused_with_the_reason() {
        let problem = |text: &str| Transcript::read(text.as_bytes()).unwrap_err();
        assert!(problem(r#"{"format_version": 2, "entries": 1}"#).contains("upgrade"));
        assert!(problem("{\"format_version\": 1,\n\"mode\": \"x\"}").contains("line 2"));
    }
}
