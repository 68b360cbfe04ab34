//! What a model is told before a prompt: the seed of a conversation, and the news of each run.

use super::{Choices, Entry};
use crate::harness::manifest::WORKSPACE;
use crate::harness::script::cut;
use crate::harness::tools::USUAL_TOTAL;
use crate::harness::workspace::Budget;
use crate::harness::{Harness, Mode, Result};
use crate::logbook::{Level, Line, Logbook, Portion};

const MOST_LINES: usize = 120;
const MOST_CHARACTERS: usize = 12_000;
/// Errors are given this many of the lines, however much was logged after them.
const KEPT_ERRORS: usize = 20;
const LONGEST_LINE: usize = 1000;
const LONGEST_STATUS: usize = 2000;

/// How far a conversation has been told of each log.
#[derive(Clone, Copy, Default)]
pub struct Cursors {
    server: u64,
    console: u64,
}

impl Harness {
    pub(super) async fn seed(&self, mode: Mode) -> Vec<Entry> {
        let seed = |title: &str, text: &str| Entry::Seed { title: title.into(), text: self.redactor.redact(text) };
        let place = if mode == Mode::Host { "in its page" } else { "in a sandbox" };
        let mut entries =
            vec![seed("Introduction", &format!("The app is open at {} and scripts run {place}.", self.server.url))];
        entries.push(match self.server.status(false).await {
            Ok(status) => seed("Server status", &cut(&self.redactor.redact(&status.to_string()), LONGEST_STATUS)),
            Err(why) => self.lack("The server's status", &why),
        });
        entries.extend(self.redactor.withheld_data().map(|data| seed(data.title, data.note_when_withheld)));
        if !self.settings.default_include_workspace_docs {
            return entries;
        }
        if mode == Mode::Scripting && !self.consent.grants(WORKSPACE) {
            entries.push(seed("Workspace", "No file is sent, since the namespace `workspace` is not granted."));
            return entries;
        }
        let budget = Budget { offset: 0, per_file: self.settings.bootstrap_max_file_chars, total: USUAL_TOTAL };
        let read = self.seed_files(true, true, Vec::new(), budget);
        for file in read.files {
            let rest = file.next_offset.map(|offset| format!("\n[… the file goes on at offset {offset}]"));
            entries.push(seed(&format!("{} ({})", file.path, file.kind), &(file.content + &rest.unwrap_or_default())));
        }
        if !read.omitted_paths.is_empty() {
            entries.push(seed("Left out for lack of room", &cut(&read.omitted_paths.join("\n"), LONGEST_STATUS)));
        }
        entries.extend(read.errors.iter().map(|unread| self.lack(&unread.path, &unread.error)));
        entries
    }

    /// What is ticked and new, and the cursors that follow it.
    pub(super) async fn news(&self, mut cursors: Cursors, choices: Choices) -> (Vec<Entry>, Cursors) {
        let mut entries = Vec::new();
        let lines = |title: &str, log, cursor: &mut u64| {
            let text = digest(log, cursor, |line| self.redacted(line));
            (!text.is_empty()).then(|| Entry::Context { title: title.into(), text, images: Vec::new() })
        };
        if choices.server_logs {
            entries.extend(match self.server.pull_log().await {
                Ok(()) => lines("New server log lines", &*self.server.log, &mut cursors.server),
                Err(why) => Some(self.lack("The server's log", &why)),
            });
        }
        if choices.console_logs {
            entries.extend(lines("New console lines", &self.activity.console, &mut cursors.console));
        }
        if choices.screenshot {
            entries.push(self.snapshot().await.unwrap_or_else(|error| self.lack("The screenshot", &error)));
        }
        (entries, cursors)
    }

    /// In most apps the largest canvas is only a chart, so the viewer is taken only where there is known to be one.
    async fn snapshot(&self) -> Result<Entry> {
        let page = self.guard().await?;
        let has_viewer = self.settings.viewer_selector.is_some()
            || self.server.adapter().is_some_and(|adapter| adapter.profile().has_viewer);
        let part = if has_viewer { self.viewer(&page).await? } else { None };
        let images = vec![self.picture(&page, part).await?];
        Ok(Entry::Context {
            title: "Screenshot".into(),
            text: page.url().map(|url| self.redactor.redact(&url))?,
            images,
        })
    }

    fn lack(&self, what: &str, why: &impl ToString) -> Entry {
        let why = why.to_string();
        Entry::Notice { text: self.redactor.redact(&format!("{what} is left out: {}.", why.trim_end_matches('.'))) }
    }
}

/// The newest lines after the cursor, with repeats folded and all that is missing counted.
fn digest(log: &Logbook<Line>, cursor: &mut u64, redacted: impl Fn(&Line) -> Line) -> String {
    let reading = log.after(*cursor, &Portion::of(usize::MAX), |line| Some(line.clone()));
    *cursor = reading.next;
    let is_repeat =
        |(_, one): &(u64, Line), (_, other): &(u64, Line)| (one.level, &one.text) == (other.level, &other.text);
    let runs: Vec<_> = reading.entries.chunk_by(is_repeat).collect();
    let newest_first = || runs.iter().rev().copied();
    let errors = newest_first().filter(|run| run[0].1.level == Level::Error).take(KEPT_ERRORS);
    let (mut kept, mut size, mut told) = (std::collections::BTreeMap::new(), 0, 0);
    for run in errors.chain(newest_first()) {
        let (number, line) = &run[0];
        if kept.len() >= MOST_LINES || size > MOST_CHARACTERS {
            break;
        }
        kept.entry(number).or_insert_with(|| {
            let times = if run.len() > 1 { format!(" [{} times]", run.len()) } else { String::new() };
            let text = cut(&redacted(line).to_string(), LONGEST_LINE) + &times;
            (size, told) = (size + text.len(), told + run.len());
            text
        });
    }
    let missing = [
        (reading.dropped as usize, "were dropped from the buffer"),
        (reading.entries.len() - told, "are left out here"),
    ];
    let marks =
        missing.into_iter().filter(|(count, _)| *count > 0).map(|(count, fate)| format!("[{count} lines {fate}]"));
    marks.chain(kept.into_values()).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_outlasts_the_chatter_after_it_and_no_line_comes_twice() {
        let (log, mut cursor) = (Logbook::new(1000), 0);
        log.push(Line::now(Level::Error, "a", "boom"));
        for number in 0..500 {
            log.push(Line::now(Level::Log, "a", &format!("tick {number}")));
        }
        let text = digest(&log, &mut cursor, Line::clone);
        let lines: Vec<_> = text.lines().collect();
        assert_eq!((lines.len(), lines[0]), (MOST_LINES + 1, "[381 lines are left out here]"));
        assert!(lines[1].ends_with("boom") && lines[2].ends_with("tick 381") && text.ends_with("tick 499"));
        assert_eq!(digest(&log, &mut cursor, Line::clone), "");
    }
}
