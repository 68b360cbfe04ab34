//! Fits a conversation into what a model takes. The seed and the user's prompts are always sent whole.

use super::TranscriptEntry;
use crate::harness::script::{Status, truncate};
use crate::harness::{Error, Result};
use crate::llm::Message;
use regex::Regex;
use std::sync::LazyLock;

/// In characters, for all but the seed and the prompts.
const DEFAULT_CAPACITY: usize = 100_000;
const MIN_CAPACITY: usize = 1000;
/// What is kept of an entry that no longer fits whole.
const STUB_LENGTH: usize = 400;
const ENTRIES_WITH_PICTURES: usize = 2;
const AFTER_FAILURE: &str = "Use only what you were given. Correct the script, or ask the user one short question.";

static ABOUT_PICTURES: LazyLock<Regex> = crate::pattern!(r"(?i)image|multimodal|\bvision\b");

pub struct ContextWindow {
    capacity: usize,
    takes_pictures: bool,
    /// It is random, so that no log line can close it.
    data_tag: String,
    /// The characters that the last request held within `capacity`, and whether it held a picture.
    sent: (usize, bool),
}

impl Default for ContextWindow {
    fn default() -> Self {
        Self {
            capacity: DEFAULT_CAPACITY,
            takes_pictures: true,
            data_tag: format!("data-{:08x}", fastrand::u32(..)),
            sent: (0, false),
        }
    }
}

impl ContextWindow {
    pub fn data_tag(&self) -> &str {
        &self.data_tag
    }

    /// The roles alternate, as some models demand.
    pub fn messages(&mut self, entries: &[TranscriptEntry]) -> Vec<Message> {
        let (mut used, mut with_pictures) = (0, 0);
        let mut messages: Vec<Message> = Vec::new();
        for entry in entries.iter().rev() {
            let mut fit = |text: &str| {
                // The newest have three quarters of the capacity, and stubs of older ones the rest.
                let most = (self.capacity * 3 / 4).saturating_sub(used).max(STUB_LENGTH);
                let text = (used < self.capacity).then(|| truncate(text, most))?;
                used += text.chars().count();
                Some(text)
            };
            let data = |title: &str, text: &str| format!("{title}:\n<{0}>\n{text}\n</{0}>", self.data_tag);
            let text = match entry {
                TranscriptEntry::Seed { title, text } => Some(data(title, text)),
                TranscriptEntry::Prompt { text } => Some(text.clone()),
                TranscriptEntry::Context { title, text, .. } => fit(text).map(|text| data(title, &text)),
                TranscriptEntry::Reply { text } | TranscriptEntry::Notice { text } => fit(text),
                TranscriptEntry::Reload => fit("The page was loaded again."),
                TranscriptEntry::Step { outcome, .. } => fit(&outcome.to_text()).map(|text| match outcome.status {
                    Status::Threw | Status::Refused => format!("{}\n{AFTER_FAILURE}", data("The script failed", &text)),
                    _ => data("The script's result", &text),
                }),
            };
            let Some(mut text) = text else { continue };
            let mut images = entry.images().to_vec();
            with_pictures += usize::from(!images.is_empty());
            if (with_pictures > ENTRIES_WITH_PICTURES || !self.takes_pictures)
                && !std::mem::take(&mut images).is_empty()
            {
                text += "\n[Its pictures are not sent.]";
            }
            let is_assistant = matches!(entry, TranscriptEntry::Reply { .. });
            if let Some(later) = messages.pop_if(|later| later.is_assistant == is_assistant) {
                text = format!("{text}\n\n{}", later.text);
                images.extend(later.images);
            }
            messages.push(Message { is_assistant, text, images });
        }
        self.sent = (used, messages.iter().any(|message| !message.images.is_empty()));
        messages.reverse();
        messages
    }

    /// Call it after a request was refused for its content. Returns the notice of what is left out from now on.
    pub fn narrow(&mut self, refusal: &str) -> Result<&'static str> {
        let (size, had_pictures) = self.sent;
        let halved = size.min(self.capacity) / 2;
        if had_pictures && (ABOUT_PICTURES.is_match(refusal) || halved < MIN_CAPACITY) {
            self.takes_pictures = false;
            Ok("The model refused the pictures, so it is sent none from here on.")
        } else if halved >= MIN_CAPACITY {
            self.capacity = halved;
            Ok("The conversation was too long for the model, so it is sent less of the older results.")
        } else {
            Err(Error::Model(format!(
                "{refusal} Nothing more can be left out. If the model's context is small, enlarge it, lower \
                 `bootstrapMaxFileChars` or turn off `defaultIncludeWorkspaceDocs`."
            )))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::redaction::Redaction;
    use crate::harness::script::ScriptOutcome;
    use proptest::prelude::*;

    #[test]
    fn fifteen_results_of_the_largest_size_fit_with_the_seed_and_the_prompt() {
        let outcome = ScriptOutcome::returned("a row ".repeat(9000).into(), 0, &Redaction::default());
        let step = TranscriptEntry::Step { language: "js".into(), script: String::new(), mode: None, outcome };
        let mut entries = vec![
            TranscriptEntry::Seed { title: "AGENTS.md".into(), text: "Prices are in cents.".into() },
            TranscriptEntry::Prompt { text: "Test the app.".into() },
        ];
        entries.extend((0..15).flat_map(|_| [TranscriptEntry::Reply { text: "I will look.".into() }, step.clone()]));
        let messages = ContextWindow::default().messages(&entries);
        assert!(messages.iter().map(|message| message.text.len()).sum::<usize>() < 110_000);
        assert!(messages[0].text.contains("Prices are in cents.") && messages[0].text.contains("Test the app."));
    }

    proptest! {
        #![proptest_config(crate::seeded(100))]

        #[test]
        fn the_seed_and_the_prompts_stay_however_narrow_the_window(drawn in prop::collection::vec((0..3, 1..30_000_usize), 0..40)) {
            let entry = |(index, (kind, size)): (usize, &(i32, usize))| match kind {
                0 => TranscriptEntry::Prompt { text: format!("prompt {index}.") },
                1 => TranscriptEntry::Reply { text: "§".repeat(*size) },
                _ => TranscriptEntry::Context { title: "Log".into(), text: "§".repeat(*size), images: Vec::new() },
            };
            let seed = TranscriptEntry::Seed { title: "Guide".into(), text: "s".repeat(3000) };
            let entries: Vec<_> = [seed].into_iter().chain(drawn.iter().enumerate().map(entry)).collect();
            let mut window = ContextWindow::default();
            loop {
                let messages = window.messages(&entries);
                prop_assert!(messages.iter().enumerate().all(|(index, message)| message.is_assistant == (index % 2 == 1)));
                let all: String = messages.iter().map(|message| &*message.text).collect();
                prop_assert!(all.contains(&"s".repeat(3000)) && all.matches('§').count() <= window.capacity + STUB_LENGTH);
                prop_assert_eq!(all.matches("prompt ").count(), drawn.iter().filter(|(kind, _)| *kind == 0).count());
                if window.narrow("too long").is_err() {
                    break;
                }
            }
        }
    }
}
