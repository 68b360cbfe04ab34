//! What was done to reach the chat, and what a reader of the report should be warned of.

/// Opening the chat again repeats its steps, so each line is kept once.
#[derive(Debug, Default)]
pub struct SetupLog {
    pub setup: Vec<String>,
    pub warnings: Vec<String>,
}

impl SetupLog {
    pub fn note(&mut self, step: impl Into<String>) {
        add_once(&mut self.setup, step.into());
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        add_once(&mut self.warnings, warning.into());
    }

    pub fn append(&mut self, later: Self) {
        later.setup.into_iter().for_each(|step| self.note(step));
        later.warnings.into_iter().for_each(|warning| self.warn(warning));
    }
}

fn add_once(lines: &mut Vec<String>, line: String) {
    if !lines.contains(&line) {
        lines.push(line);
    }
}
