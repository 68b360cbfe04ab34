//! Writes to the terminal. A closed pipe is no reason to lose a run, so failures to print are ignored.

use crate::case::Diagnostic;
use crate::report::for_terminal;
use std::io::{Write, stderr, stdout};

pub fn note(text: &str) {
    let _ = writeln!(stderr(), "{}", for_terminal(text));
}

pub fn error(text: &str) {
    note(&format!("error: {text}"));
}

/// For text that a renderer has already made safe.
pub fn print(text: &str) {
    let _ = writeln!(stdout(), "{text}");
}

pub fn diagnostic(severity: &str, file: &str, found: &Diagnostic) {
    let Diagnostic { line, column, cause, fix, excerpt } = found;
    let excerpt = excerpt
        .as_ref()
        .map(|(text, before)| format!("\n   | {text}\n   | {}^", " ".repeat(*before)))
        .unwrap_or_default();
    note(&format!("{severity}: {cause}\n  --> {file}:{line}:{column}{excerpt}\n   = fix: {fix}\n"));
}
