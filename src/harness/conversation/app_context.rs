//! What a model is told before a prompt: the seed once for a conversation, and the new log lines and a screenshot for each run.

use super::{PromptOptions, TranscriptEntry};
use crate::bounded_log::{BoundedLog, Level, Line, PageLimit};
use crate::harness::manifest::WORKSPACE;
use crate::harness::script::truncate;
use crate::harness::tools::DEFAULT_TOTAL_CHARS;
use crate::harness::workspace::ReadLimits;
use crate::harness::{Harness, Mode, Result};

const MAX_LINES: usize = 120;
const MAX_CHARACTERS: usize = 12_000;
/// Up to this many errors are kept, however much was logged after them.
const KEPT_ERRORS: usize = 20;
const MAX_LINE_LENGTH: usize = 1000;
const MAX_STATUS_LENGTH: usize = 2000;

/// How much of each log the model has been sent.
#[derive(Clone, Copy, Default)]
pub struct LogCursors {
    server: u64,
    console: u64,
}

impl Harness {
    pub(super) async fn seed(&self, mode: Mode) -> Vec<TranscriptEntry> {
        let seed =
            |title: &str, text: &str| TranscriptEntry::Seed { title: title.into(), text: self.redactor.redact(text) };
        let place = if mode == Mode::Host { "in its page" } else { "in a sandbox" };
        let mut entries =
            vec![seed("Introduction", &format!("The app is open at {} and scripts run {place}.", self.server.url))];
        entries.push(match self.server.status(false).await {
            Ok(status) => {
                seed("Server status", &truncate(&self.redactor.redact(&status.to_string()), MAX_STATUS_LENGTH))
            }
            Err(why) => self.omission_notice("The server's status", &why),
        });
        let profile = self.server.adapter().map(|adapter| adapter.profile()).filter(|_| mode == Mode::Host);
        entries.extend(profile.map(|profile| seed(profile.name, profile.host_note)));
        entries.extend(self.redactor.withheld_data().map(|data| seed(data.title, data.note_when_withheld)));
        if !self.settings.default_include_workspace_docs {
            return entries;
        }
        if mode == Mode::Scripting && !self.consent.grants(WORKSPACE) {
            entries.push(seed("Workspace", "No file is sent, since the namespace `workspace` is not granted."));
            return entries;
        }
        let limits =
            ReadLimits { offset: 0, per_file: self.settings.bootstrap_max_file_chars, total: DEFAULT_TOTAL_CHARS };
        let read = self.seed_files(true, true, Vec::new(), limits);
        for file in read.files {
            let rest = file.next_offset.map(|offset| format!("\n[… the file goes on at offset {offset}]"));
            entries.push(seed(&format!("{} ({})", file.path, file.kind), &(file.content + &rest.unwrap_or_default())));
        }
        if !read.omitted_paths.is_empty() {
            entries
                .push(seed("Left out for lack of room", &truncate(&read.omitted_paths.join("\n"), MAX_STATUS_LENGTH)));
        }
        entries.extend(read.errors.iter().map(|failure| self.omission_notice(&failure.path, &failure.error)));
        entries
    }

    /// The log lines and the screenshot that the user chose to attach, and the cursors after those lines.
    pub(super) async fn new_context(
        &self,
        mut cursors: LogCursors,
        choices: PromptOptions,
    ) -> (Vec<TranscriptEntry>, LogCursors) {
        let mut entries = Vec::new();
        let lines = |title: &str, log, cursor: &mut u64| {
            let text = summarize_log(log, cursor, |line| self.redacted(line));
            (!text.is_empty()).then(|| TranscriptEntry::Context { title: title.into(), text, images: Vec::new() })
        };
        if choices.server_logs {
            entries.extend(match self.server.pull_log().await {
                Ok(()) => lines("New server log lines", &*self.server.log, &mut cursors.server),
                Err(why) => Some(self.omission_notice("The server's log", &why)),
            });
        }
        if choices.console_logs {
            entries.extend(lines("New console lines", &self.activity.console, &mut cursors.console));
        }
        if choices.screenshot {
            entries.push(
                self.screenshot_entry().await.unwrap_or_else(|error| self.omission_notice("The screenshot", &error)),
            );
        }
        (entries, cursors)
    }

    /// In most apps the largest canvas is only a chart, so the viewer is taken only where there is known to be one.
    async fn screenshot_entry(&self) -> Result<TranscriptEntry> {
        let page = self.checked_page().await?;
        let has_viewer = self.settings.viewer_selector.is_some()
            || self.server.adapter().is_some_and(|adapter| adapter.profile().has_viewer);
        let viewer = if has_viewer { self.viewer_picture_if_any(&page).await? } else { None };
        let images = vec![match viewer {
            Some(picture) => picture,
            None => self.screenshot(&page, None).await?,
        }];
        Ok(TranscriptEntry::Context {
            title: "Screenshot".into(),
            text: page.url().map(|url| self.redactor.redact(&url))?,
            images,
        })
    }

    fn omission_notice(&self, what: &str, why: &impl ToString) -> TranscriptEntry {
        let why = why.to_string();
        TranscriptEntry::Notice {
            text: self.redactor.redact(&format!("{what} is left out: {}.", why.trim_end_matches('.'))),
        }
    }
}

/// The newest lines after the cursor, with repeats folded and all that is missing counted.
fn summarize_log(log: &BoundedLog<Line>, cursor: &mut u64, redacted: impl Fn(&Line) -> Line) -> String {
    let page = log.after(*cursor, &PageLimit::of(usize::MAX), |line| Some(line.clone()));
    *cursor = page.next;
    let is_repeat =
        |(_, one): &(u64, Line), (_, other): &(u64, Line)| (one.level, &one.text) == (other.level, &other.text);
    let runs: Vec<_> = page.entries.chunk_by(is_repeat).collect();
    let newest_first = || runs.iter().rev().copied();
    let errors = newest_first().filter(|run| run[0].1.level == Level::Error).take(KEPT_ERRORS);
    let (mut kept, mut size, mut told) = (std::collections::BTreeMap::new(), 0, 0);
    for run in errors.chain(newest_first()) {
        let (number, line) = &run[0];
        if kept.len() >= MAX_LINES || size > MAX_CHARACTERS {
            break;
        }
        kept.entry(number).or_insert_with(|| {
            let times = if run.len() > 1 { format!(" [{} times]", run.len()) } else { String::new() };
            let text = truncate(&redacted(line).to_string(), MAX_LINE_LENGTH) + &times;
            (size, told) = (size + text.len(), told + run.len());
            text
        });
    }
    let missing =
        [(page.dropped as usize, "were dropped from the buffer"), (page.entries.len() - told, "are left out here")];
    let marks =
        missing.into_iter().filter(|(count, _)| *count > 0).map(|(count, fate)| format!("[{count} lines {fate}]"));
    marks.chain(kept.into_values()).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_outlasts_the_chatter_after_it_and_no_line_comes_twice() {
        let (log, mut cursor) = (BoundedLog::new(1000), 0);
        log.push(Line::now(Level::Error, "a", "boom"));
        for number in 0..500 {
            log.push(Line::now(Level::Log, "a", &format!("tick {number}")));
        }
        let text = summarize_log(&log, &mut cursor, Line::clone);
        let lines: Vec<_> = text.lines().collect();
        assert_eq!((lines.len(), lines[0]), (MAX_LINES + 1, "[381 lines are left out here]"));
        assert!(lines[1].ends_with("boom") && lines[2].ends_with("tick 381") && text.ends_with("tick 499"));
        assert_eq!(summarize_log(&log, &mut cursor, Line::clone), "");
    }
}
