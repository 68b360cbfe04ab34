//! Shows on standard error what a run is doing: a live line on a terminal, plain lines elsewhere.

use super::console;
use crate::checks::Progress;
use crate::report::{for_terminal, title};
use crate::result::seconds;
use crate::secret::Redactor;
use indicatif::{ProgressBar, ProgressStyle};
use std::cell::RefCell;
use std::time::Duration;

pub struct Display<'a> {
    /// Hidden when standard error is not a terminal.
    spinner: ProgressBar,
    redactor: &'a Redactor,
    current: RefCell<String>,
}

impl<'a> Display<'a> {
    pub fn start(name: &str, redactor: &'a Redactor) -> Self {
        console::note(&redactor.redact(&format!("Testing {name}")));
        let style = ProgressStyle::with_template("{spinner} {wide_msg} {elapsed}")
            .unwrap_or_else(|_| ProgressStyle::default_spinner());
        let spinner = ProgressBar::new_spinner().with_style(style).with_message("Starting the browser");
        if !spinner.is_hidden() {
            spinner.enable_steady_tick(Duration::from_millis(100));
        }
        Self { spinner, redactor, current: RefCell::default() }
    }

    pub fn show(&self, progress: Progress) {
        match progress {
            Progress::Opening => {
                self.begin("Opening the chat".into());
                if self.spinner.is_hidden() {
                    console::note("  Opening the chat");
                }
            }
            Progress::Sending { stage, message } => {
                self.begin(format!("{stage:<11}  {}", title(&self.redactor.redact(&message))))
            }
            Progress::Replied { duration_ms, trouble } => {
                let line =
                    format!("  {}  [{}]", self.current.borrow(), trouble.unwrap_or_else(|| seconds(duration_ms)));
                self.spinner.suspend(|| console::note(&self.redactor.redact(&line)));
            }
        }
    }

    fn begin(&self, activity: String) {
        self.spinner.reset_elapsed();
        self.spinner.set_message(for_terminal(&activity));
        self.current.replace(activity);
    }
}

impl Drop for Display<'_> {
    fn drop(&mut self) {
        self.spinner.finish_and_clear();
        console::note("");
    }
}
