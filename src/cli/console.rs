//! Writes to the terminal. A closed pipe is no reason to lose a run, so failures to print are ignored.

use super::error::Error;
use super::exit::Exit;
use crate::report::for_terminal;
use crate::secret::without_tokens;
use regex::Regex;
use std::borrow::Cow;
use std::io::{Write, stderr, stdout};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

static NOTES_GO_TO_LOG: AtomicBool = AtomicBool::new(false);

/// GitHub Actions and Azure Pipelines obey such lines in a job's log, whoever wrote them.
fn without_commands(text: &str) -> Cow<'_, str> {
    static COMMAND: LazyLock<Regex> = crate::pattern!(r"(?im)^(\s*:)(:)|(#)(#(?:vso)?\[)");
    COMMAND.replace_all(text, "${1}${3} ${2}${4}")
}

/// For the server, in whose log of JSON a plain line would be out of place.
pub fn send_notes_to_log() {
    NOTES_GO_TO_LOG.store(true, Ordering::Relaxed);
}

pub fn note(text: &str) {
    match NOTES_GO_TO_LOG.load(Ordering::Relaxed) {
        true => tracing::warn!(target: concat!(env!("CARGO_CRATE_NAME"), "::server"), note = text.trim(), "note"),
        false => log_entry(text),
    }
}

pub fn log_entry(text: &str) {
    let _ = writeln!(stderr(), "{}", without_commands(&for_terminal(&without_tokens(text))));
}

pub fn error(text: impl std::fmt::Display) {
    note(&format!("error: {text}"));
}

/// Shows the error, and gives its exit code.
pub fn fail(failure: &Error) -> Exit {
    error(failure);
    Exit::of_error(failure)
}

/// Whether they could be written. What a terminal or a CI log would act on is escaped, which leaves the JSON the same.
pub fn print_json_lines(values: &[serde_json::Value]) -> bool {
    static ACTIVE: LazyLock<Regex> = crate::pattern!(r"[#\x7f-\x9f\u2028\u2029]");
    let escape = |found: &regex::Captures| format!("\\u{:04x}", found[0].chars().next().map_or(0, u32::from));
    let lines: String = values.iter().map(|value| format!("{value}\n")).collect();
    stdout().write_all(ACTIVE.replace_all(&lines, escape).as_bytes()).is_ok()
}

/// For a document that is ours from end to end.
pub fn print_own(document: &[u8]) -> Exit {
    if stdout().write_all(document).is_ok() { Exit::Passed } else { Exit::TesterFailed }
}

/// For text that a renderer has already made safe.
pub fn print(text: &str) {
    let _ = writeln!(stdout(), "{}", without_commands(text));
}
