//! The `judge` command: rows of replies, or a saved result, with no browser.

use super::error::{Error, Result};
use super::exit::Exit;
use super::flags::ReportFlags;
use super::output::{self, WriteOptions};
use super::{console, environment, files, log, signals};
use crate::case::{self, Case};
use crate::checks;
use crate::job::targets::TargetError;
use crate::job::{self, RunOutput};
use crate::judge::Judge;
use crate::llm::Model;
use crate::report::summary;
use crate::result::{self, RunResult};
use crate::secret::Redactor;
use crate::verdict::{ItemVerdict, Judgement};
use serde_json::json;
use std::collections::HashSet;
use std::path::Path;
use tokio_util::sync::CancellationToken;

/// Verdicts are printed after this many rows.
const ROWS_AT_ONCE: usize = 500;

/// The cases of `--case`. What is wrong with them matters only if the file to judge is a saved result.
type Cases = Option<std::result::Result<Vec<Case>, TargetError>>;

pub struct JudgeCommand<'a> {
    pub judge: &'a Judge<'a>,
    pub model: Option<&'a Model>,
    pub redactor: &'a Redactor,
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

    async fn judge_rows(&self, name: &str, text: &str) -> Exit {
        let (mut exit, mut rows, mut noted) = (Exit::Passed, Vec::new(), HashSet::new());
        if text.trim_start().starts_with('[') {
            return self.fail(&Error::Usage(format!(
                "{name} is one JSON array. Put each row on a line of its own, as `jq -c '.[]'` does."
            )));
        }
        let is_row = |line: &str| !line.is_empty() && !["```", "//", "#"].iter().any(|start| line.starts_with(start));
        let mut lines = (1..).zip(text.lines()).filter(|(_, line)| is_row(line.trim())).peekable();
        if lines.peek().is_none() {
            return self.fail(&Error::Usage(format!(
                "{name} is empty. Put one JSON object on each line, with `question` and `response`."
            )));
        }
        while lines.peek().is_some() {
            rows.clear();
            for (number, line) in lines.by_ref().take(ROWS_AT_ONCE) {
                match case::read_row(line, number) {
                    Ok(row) => rows.push(row),
                    Err(problems) => {
                        // A problem quotes its line.
                        let problems = case::read_row(&self.redactor.redact(line), number).err().unwrap_or_else(|| {
                            problems.into_iter().map(|problem| case::Diagnostic { excerpt: None, ..problem }).collect()
                        });
                        problems
                            .iter()
                            .for_each(|problem| console::note(&job::files::diagnostic("error", name, problem)));
                        exit = Exit::Usage;
                    }
                }
            }
            let inputs: Vec<_> = rows.iter().map(|row| row.input()).collect();
            let judged = self.judge.judge(&inputs, self.redactor, &|text| self.note(text)).await;
            judged
                .notes
                .into_iter()
                .filter(|note| noted.insert(note.clone()))
                .for_each(|note| self.note(&format!("warning: {note}")));
            let mut printed = Vec::new();
            for (row, reply) in rows.iter().zip(judged.replies) {
                let Judgement { verdict, reason } = reply.assessment.judgement;
                let mut line =
                    json!({ "id": row.id, "verdict": verdict, "judge": reply.judge, "judge_reasoning": reason });
                self.redactor.redact_json(&mut line, &["verdict", "judge"]);
                printed.push(line);
                exit = exit.min(match verdict {
                    ItemVerdict::Blocked => Exit::TesterFailed,
                    ItemVerdict::Fail => Exit::Failed,
                    ItemVerdict::Partial if !self.reports.allow_partial => Exit::Failed,
                    _ => Exit::Passed,
                });
            }
            if !console::print_json_lines(&printed) {
                return exit.min(Exit::TesterFailed);
            }
            // The rules never wait, so this is where an interrupt is noticed.
            tokio::task::yield_now().await;
        }
        self.model
            .map(Model::take_usage)
            .filter(|usage| usage.is_used())
            .inspect(|usage| self.note(&format!("Model: {usage}")));
        exit
    }

    async fn judge_results(&self, file: &Path, saved: Vec<RunResult>, as_array: bool, cases: Cases) -> Result<Exit> {
        let cases = cases.transpose()?;
        let baseline = files::read_baseline(self.reports.baseline.as_deref())?;
        let (mut run_output, mut exit) = (RunOutput::default(), Exit::Passed);
        let withheld =
            |error| Error::Usage(format!("The result is withheld, because its secrets could not be removed: {error}."));
        let is_suite = saved.len() > 1;
        for mut result in saved {
            if let Some(cases) = cases.as_deref().filter(|_| result.has_case()) {
                let case = case_of(&result, cases, as_array)?;
                checks::adopt_expectations(&mut result, case);
            }
            let notify = |text: &str| self.note(text);
            checks::judge(&mut result, self.judge, self.redactor, &CancellationToken::new(), &notify).await;
            let mut result = result.redacted(self.redactor).map_err(withheld)?;
            result.model_usage = self.model.map(Model::take_usage).filter(|usage| usage.is_used());
            // The old comparison rested on the old verdicts.
            result.comparison = None;
            baseline.iter().for_each(|baseline| job::compare(&mut result, baseline, is_suite));
            let result = result.redacted(self.redactor).map_err(withheld)?;
            run_output.screenshots.extend(files::read_screenshots(&result, file));
            console::print(&summary::render(&result, environment::wants_colour()));
            exit = exit.min(Exit::of(&result, self.reports.allow_partial));
            run_output.results.push(result);
        }
        let is_written = output::write(&run_output, WriteOptions { needs_report: true, as_array }, self.reports);
        Ok(if is_written { exit } else { exit.min(Exit::TesterFailed) })
    }
}

fn case_of<'a>(result: &RunResult, cases: &'a [Case], is_one_of_many: bool) -> Result<&'a Case> {
    let name = &result.chatbot_name;
    let named: Vec<_> = cases.iter().filter(|case| case.name == *name).collect();
    match (cases, &named[..]) {
        (_, [only]) => Ok(only),
        ([only], _) if !is_one_of_many => Ok(only),
        _ => Err(Error::Usage(format!(
            "The saved run is named \"{name}\", and {} cases have that name. Give that `name` to exactly one case.",
            named.len()
        ))),
    }
}
