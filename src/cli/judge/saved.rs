//! Judges a saved result again, and writes its reports.

use super::{Cases, JudgeCommand};
use crate::case::Case;
use crate::changes::Comparer;
use crate::checks;
use crate::cli::error::{Error, Result};
use crate::cli::exit::Exit;
use crate::cli::output::{self, WriteOptions};
use crate::cli::{console, environment, files};
use crate::job::{self, RunOutput};
use crate::llm::Model;
use crate::report::summary;
use crate::result::RunResult;
use std::path::Path;
use tokio_util::sync::CancellationToken;

impl JudgeCommand<'_> {
    pub(super) async fn judge_results(
        &self,
        file: &Path,
        saved: Vec<RunResult>,
        as_array: bool,
        cases: Cases,
    ) -> Result<Exit> {
        let mut cases = cases.transpose()?;
        cases.iter_mut().flatten().for_each(Case::prepare);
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
            // The old comparison rested on the old verdicts.
            result.comparison = None;
            let notify = |text: &str| self.note(text);
            checks::judge(&mut result, self.judge, self.redactor, &CancellationToken::new(), &notify).await;
            let mut result = result.redacted(self.redactor).map_err(withheld)?;
            self.overrules.apply(&mut result);
            if let Some(baseline) = &baseline {
                let comparer = Comparer { judge: self.judge, redactor: self.redactor, notify: &notify };
                job::compare(&mut result, baseline, is_suite, self.reports.fail_on_change, comparer).await;
            }
            result.model_usage = self.model.map(Model::take_usage).filter(|usage| usage.is_used());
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
