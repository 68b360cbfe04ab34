//! Writes to the terminal. A closed pipe is no reason to lose a run, so failures to print are ignored.

use crate::case::Diagnostic;
use crate::report::for_terminal;
use regex::Regex;
use std::borrow::Cow;
use std::io::{Write, stderr, stdout};
use std::sync::LazyLock;

/// GitHub Actions and Azure Pipelines obey such lines in a job's log, whoever wrote them.
fn without_commands(text: &str) -> Cow<'_, str> {
    static COMMAND: LazyLock<Regex> = crate::pattern!(r"(?im)^(\s*:)(:)|(#)(#(?:vso)?\[)");
    COMMAND.replace_all(text, "${1}${3} ${2}${4}")
}

pub fn note(text: &str) {
    let _ = writeln!(stderr(), "{}", without_commands(&for_terminal(text)));
}

pub fn error(text: &str) {
    note(&format!("error: {text}"));
}

/// For text that a renderer has already made safe.
pub fn print(text: &str) {
    let _ = writeln!(stdout(), "{}", without_commands(text));
}

pub fn diagnostic(severity: &str, file: &str, found: &Diagnostic) {
    let Diagnostic { line, column, cause, fix, excerpt } = found;
    let excerpt = excerpt
        .as_ref()
        .map(|(text, before)| format!("\n   | {text}\n   | {}^", " ".repeat(*before)))
        .unwrap_or_default();
    note(&format!("{severity}: {cause}\n  --> {file}:{line}:{column}{excerpt}\n   = fix: {fix}\n"));
}
