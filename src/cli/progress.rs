//! Shows on standard error what a run is doing: a live line on a terminal, plain lines elsewhere.

use super::{console, environment};
use crate::checks::Progress;
use crate::job::Observer;
use crate::report::{for_terminal, summary, title};
use crate::result::{RunResult, seconds};
use crate::secret::Redactor;
use indicatif::{ProgressBar, ProgressStyle};
use std::cell::RefCell;
use std::time::Duration;

pub struct Display<'a> {
    /// Hidden between cases, and when standard error is not a terminal.
    spinner: RefCell<ProgressBar>,
    redactor: &'a Redactor,
    current: RefCell<String>,
}

impl<'a> Display<'a> {
    pub fn new(redactor: &'a Redactor) -> Self {
        Self { spinner: ProgressBar::hidden().into(), redactor, current: RefCell::default() }
    }

    fn begin(&self, activity: String) {
        self.spinner.borrow().reset_elapsed();
        self.spinner.borrow().set_message(for_terminal(&activity));
        self.current.replace(activity);
    }
}

impl Observer for Display<'_> {
    fn started(&self, name: &str) {
        self.note(&format!("Testing {}", title(&self.redactor.redact(name))));
        let style = ProgressStyle::with_template("{spinner} {wide_msg} {elapsed}")
            .unwrap_or_else(|_| ProgressStyle::default_spinner());
        let spinner = ProgressBar::new_spinner().with_style(style).with_message("Starting the browser");
        if !spinner.is_hidden() {
            spinner.enable_steady_tick(Duration::from_millis(100));
        }
        self.spinner.replace(spinner);
    }

    fn progress(&self, progress: Progress) {
        match progress {
            Progress::Opening => {
                self.begin("Opening the chat".into());
                if self.spinner.borrow().is_hidden() {
                    self.note("  Opening the chat");
                }
            }
            Progress::Sending { stage, message } => {
                self.begin(format!("{stage:<11}  {}", title(&self.redactor.redact(&message))))
            }
            Progress::Replied { duration_ms, trouble } => {
                self.note(&format!(
                    "  {}  [{}]",
                    self.current.borrow(),
                    trouble.unwrap_or_else(|| seconds(duration_ms))
                ));
            }
        }
    }

    fn finished(&self, result: &RunResult) {
        self.spinner.replace(ProgressBar::hidden()).finish_and_clear();
        console::note("");
        console::print(&summary::render(result, environment::wants_colour()));
    }

    fn delivered(&self, what: &str, place: &str) {
        console::print(&for_terminal(&self.redactor.redact(&format!("{what}: {place}"))));
    }

    fn note(&self, text: &str) {
        self.spinner.borrow().suspend(|| console::note(&self.redactor.redact(text)));
    }
}
