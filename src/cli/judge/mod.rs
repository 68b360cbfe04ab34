//! The `judge` command: rows of replies, or a saved result, with no browser.

mod rows;
mod saved;

use super::error::Error;
use super::exit::Exit;
use super::flags::ReportFlags;
use super::{console, files, log, signals};
use crate::case::Case;
use crate::checks::Overrules;
use crate::job::targets::TargetError;
use crate::judge::Judge;
use crate::llm::Model;
use crate::result;
use crate::secret::Redactor;
use std::path::Path;

/// The cases of `--case`. What is wrong with them matters only if the file to judge is a saved result.
type Cases = Option<Result<Vec<Case>, TargetError>>;

pub struct JudgeCommand<'a> {
    pub judge: &'a Judge<'a>,
    pub model: Option<&'a Model>,
    pub redactor: &'a Redactor,
    pub overrules: &'a Overrules,
    pub reports: &'a ReportFlags,
}

impl JudgeCommand<'_> {
    pub async fn judge_file(&self, file: &Path, cases: Cases) -> Exit {
        log::start(self.redactor);
        let name = file.display().to_string();
        // Until it is read, a signal ends the program by itself, which a wait for standard input needs.
        let text = match files::read_input(file) {
            Ok(text) => text,
            Err(problem) => return self.fail(&problem),
        };
        let judging = async {
            match result::read_saved(&text).map_err(|why| Error::Usage(format!("{name} cannot be used: {why}")))? {
                Some((results, as_array)) => self.judge_results(file, results, as_array, cases).await,
                None if cases.is_some() || self.reports.names_a_file() || self.reports.baseline.is_some() => {
                    Err(Error::Usage(format!(
                        "{name} is not a saved result. --case and the flags for reports need a file that --json wrote."
                    )))
                }
                None => Ok(self.judge_rows(&name, &text).await),
            }
        };
        match signals::cancel_on_signal().run_until_cancelled(judging).await {
            Some(Ok(exit)) => exit,
            Some(Err(problem)) => self.fail(&problem),
            None => Exit::Interrupted,
        }
    }

    fn fail(&self, error: &Error) -> Exit {
        console::error(self.redactor.redact(&error.to_string()));
        Exit::of_error(error)
    }

    fn note(&self, text: &str) {
        console::note(&self.redactor.redact(text));
    }
}
