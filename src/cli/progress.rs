//! Shows on standard error what a run is doing: a live line on a terminal, plain lines elsewhere.

use super::{console, environment};
use crate::checks::Progress;
use crate::job::{Destination, Observer};
use crate::report::{for_terminal, summary, title};
use crate::result::{RunResult, seconds};
use crate::secret::{Redactor, without_tokens};
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use std::cell::RefCell;
use std::sync::LazyLock;
use std::time::Duration;

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

pub struct TerminalProgress<'a> {
    /// Hidden between cases, and when standard error is not a terminal.
    spinner: RefCell<ProgressBar>,
    redactor: &'a Redactor,
    has_summary: bool,
}

impl<'a> TerminalProgress<'a> {
    pub fn new(redactor: &'a Redactor) -> Self {
        Self { spinner: ProgressBar::hidden().into(), redactor, has_summary: true }
    }

    pub fn without_summary(self) -> Self {
        Self { has_summary: false, ..self }
    }

    fn sending(&self, stage: &str, message: &str) -> String {
        format!("{stage:<11}  {}", title(&self.redactor.redact(message)))
    }

    fn begin(&self, activity: String) {
        self.spinner.borrow().reset_elapsed();
        self.spinner.borrow().set_message(for_terminal(&activity));
    }
}

impl Observer for TerminalProgress<'_> {
    fn started(&self, name: &str) {
        self.note(&format!("Testing {}", title(&self.redactor.redact(name))));
        let style = ProgressStyle::with_template("{spinner} {wide_msg} {elapsed}")
            .unwrap_or_else(|_| ProgressStyle::default_spinner());
        let spinner = BARS.add(ProgressBar::new_spinner().with_style(style).with_message("Starting the browser"));
        if !spinner.is_hidden() {
            spinner.enable_steady_tick(Duration::from_millis(100));
        }
        self.spinner.replace(spinner);
    }

    fn progress(&self, progress: Progress) {
        match progress {
            Progress::Reading { url, done } => {
                let url = title(&self.redactor.redact(&without_tokens(&url)));
                self.begin(format!("Reading page {}  {url}", done + 1));
                if self.spinner.borrow().is_hidden() {
                    self.note(&format!("  Reading {url}"));
                }
            }
            Progress::Opening => {
                self.begin("Opening the chat".into());
                if self.spinner.borrow().is_hidden() {
                    self.note("  Opening the chat");
                }
            }
            Progress::Waiting(pause) => {
                self.note(&format!("  The site answered HTTP 429. Trying again in {} s.", pause.as_secs()))
            }
            Progress::Judging => self.begin("Judging".into()),
            Progress::Sending { stage, message, waiting } => {
                let rest = if waiting > 0 { format!("[{waiting} to go] ") } else { String::new() };
                self.begin(rest + &self.sending(stage, &message));
            }
            Progress::Replied { stage, message, duration_ms, trouble } => {
                self.note(&format!(
                    "  {}  [{}]",
                    self.sending(stage, &message),
                    trouble.unwrap_or_else(|| seconds(duration_ms))
                ));
            }
        }
    }

    fn finished(&self, result: &RunResult) {
        self.spinner.replace(ProgressBar::hidden()).finish_and_clear();
        console::note("");
        if self.has_summary {
            console::print(&summary::render(result, environment::wants_colour()));
        }
    }

    fn delivered(&self, destination: Destination, location: &str) {
        console::print(&for_terminal(&self.redactor.redact(&format!("{}: {location}", destination.label()))));
    }

    fn note(&self, text: &str) {
        BARS.suspend(|| console::note(&self.redactor.redact(text)));
    }
}

/// A bar for this many bytes, which goes when the function that moves it is dropped.
#[cfg(feature = "local-judge")]
pub fn download(total: u64) -> Box<dyn Fn(u64)> {
    let style = ProgressStyle::with_template("{wide_bar} {decimal_bytes}/{decimal_total_bytes} {eta}");
    let bar = ProgressBar::new(total).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let bar = BARS.add(bar.with_finish(indicatif::ProgressFinish::AndClear));
    Box::new(move |done| bar.set_position(done))
}
