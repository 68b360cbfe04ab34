//! `test_chatbot`: the same job as `run` or `audit`, with the report as its answer.

use super::{CANCELLED, ServerState};
use crate::checks::Progress;
use crate::harness::tools::Arguments;
use crate::harness::{SIGN_IN, sign_in};
use crate::job::targets::{self, Target};
use crate::job::{AuditRequest, Destination, Job, Observer, Redacting, RunOutput, Runner, SuiteOptions, files};
use crate::report::markdown;
use crate::result::RunResult;
use crate::secret::EnvVars;
use crate::tracker::TrackerHosts;
use base64::Engine;
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::json;
use std::cell::RefCell;
use std::path::Path;
use tokio::sync::mpsc::Sender;
use tokio_util::sync::CancellationToken;

const MAX_PICTURES: usize = 3;

const LARGEST_SIGN_IN: u64 = 20 << 20;

/// Every error of the tool becomes a text for the agent.
type ToolResult<T> = Result<T, Box<dyn std::error::Error>>;

struct ToolProgress {
    progress: Sender<String>,
    notes: RefCell<Vec<String>>,
}

impl Observer for ToolProgress {
    fn started(&self, name: &str) {
        let _ = self.progress.try_send(format!("Testing {name}"));
    }

    /// It leaves out the messages, which have not been redacted.
    fn progress(&self, progress: Progress) {
        let text = match progress {
            Progress::Reading { done, .. } => format!("Reading page {}", done + 1),
            Progress::Opening => "Opening the chat".into(),
            Progress::Sending { stage, .. } => format!("Sending: {stage}"),
            Progress::Replied { .. } => return,
            Progress::Waiting(pause) => format!("Waiting {} s after HTTP 429", pause.as_secs()),
            Progress::Judging => "Judging".into(),
        };
        let _ = self.progress.try_send(text);
    }

    fn finished(&self, _: &RunResult) {}

    fn delivered(&self, destination: Destination, location: &str) {
        self.note(&format!("{}: {location}", destination.label()));
    }

    fn note(&self, text: &str) {
        self.notes.borrow_mut().push(text.into());
    }
}

impl ServerState {
    fn load_targets(&self, arguments: &Arguments) -> ToolResult<Vec<Target>> {
        let (env, notify) = (&self.settings.env, &self.settings.app.notify);
        let targets = match (arguments.text("url"), arguments.text("file"), arguments.get("case").cloned()) {
            // An error about a case would quote the file.
            (Some(file), None, None) | (None, Some(file), None) if holds_sign_in(file.as_ref()) => {
                return Err(format!("{file} is {SIGN_IN}.").into());
            }
            (Some(target), None, None) | (None, Some(target), None) => {
                targets::load(&[target.into()], &TrackerHosts::from_env(env)?, notify)?
            }
            (url, None, Some(mut case)) => {
                url.inspect(|url| case["url"] = (*url).into());
                vec![Target::Cases(targets::from_text("case", &case.to_string(), notify))]
            }
            _ => return Err("Give a `url`, a `case` or both; or else a `file`.".into()),
        };
        targets.iter().flat_map(Target::jobs).try_for_each(|job| check_case(job, env))?;
        Ok(targets)
    }

    async fn run(
        &self,
        arguments: &Arguments,
        observer: &dyn Observer,
        cancel: &CancellationToken,
    ) -> ToolResult<RunOutput> {
        let (settings, targets) = (&self.settings, self.load_targets(arguments)?);
        let is_set = |flag| arguments.flag(flag) == Some(true);
        let audit = is_set("audit").then(AuditRequest::default);
        let options = SuiteOptions { dry_run: is_set("dryRun"), audit, ..SuiteOptions::default() };
        let mut runner = Runner::new(&settings.run, settings.env.clone(), options)?;
        let batches = cancel
            .run_until_cancelled(runner.prepare(targets, cancel, &settings.app.notify))
            .await
            .ok_or(CANCELLED)??;
        let redactor = runner.redactor(&batches);
        Ok(runner.run(&batches, &redactor, &Redacting(observer, &redactor), cancel).await)
    }

    pub(super) async fn test_chatbot(
        &self,
        arguments: &Arguments,
        progress: Sender<String>,
        cancel: &CancellationToken,
    ) -> Result<CallToolResult, String> {
        let _guard = self.test_lock.lock().await;
        let reporter = ToolProgress { progress, notes: RefCell::default() };
        let output = self.run(arguments, &reporter, cancel).await.map_err(|error| error.to_string())?;
        let (report, notes) = (markdown::render(&output.results), reporter.notes.take());
        let texts = [report.clone(), notes.join("\n")];
        let pictures = output.screenshots.iter().take(MAX_PICTURES).map(|shot| {
            ContentBlock::image(base64::engine::general_purpose::STANDARD.encode(&shot.content), shot.media_type())
        });
        let content = texts.into_iter().filter(|text| !text.is_empty()).map(ContentBlock::text).chain(pictures);
        let mut result = CallToolResult::success(content.collect());
        // Some clients show their model only this part.
        result.structured_content = Some(json!({ "notes": notes, "report": report, "results": output.results }));
        Ok(result)
    }
}

fn holds_sign_in(path: &Path) -> bool {
    // A pipe can be read only once.
    let bytes = path.is_file().then(|| files::read(path, LARGEST_SIGN_IN).ok()).flatten();
    bytes.is_some_and(|bytes| !sign_in::values_in(&crate::case::decode_lossy(&bytes)).is_empty())
}

/// An agent may have been told what to ask for by a page, so it may name only the secrets that a ticket may.
fn check_case(job: &Job, env: &EnvVars) -> Result<(), String> {
    if let Some(invalid) = &job.invalid {
        return Err([vec![invalid.detail.clone()], invalid.evidence.clone()].concat().join("\n"));
    }
    let refusal = job.case.credentials.as_ref().and_then(|credentials| {
        let unlisted =
            "It gets a password only when `CHATBOT_ALLOWED_HOSTS` is set; ask the user to list their hosts in it.";
        env.refusal(&credentials.password_env).or_else(|| env.allowed_hosts().allows_all().then(|| unlisted.into()))
    });
    refusal.map_or(Ok(()), |refusal| Err(format!("An agent's case follows the rules for tickets. {refusal}")))
}
