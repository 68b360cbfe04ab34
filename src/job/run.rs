//! Runs one case from start to result.

use super::page_chat::PageChat;
use super::{Job, Screenshot, Setting};
use crate::browser::Browser;
use crate::checks::{self, Progress, Transcript};
use crate::judge::{self, Judge};
use crate::llm::Model;
use crate::result::{self, FORMAT_VERSION, ModelUsage, RunResult, Stop, StopCause};
use crate::secret::Vault;
use crate::widget::{Adviser, Journal, Login, Session};
use secrecy::SecretString;
use std::time::{Duration, Instant};

const SCREENSHOT_LIMIT: Duration = Duration::from_secs(10);

#[derive(Default)]
struct Record {
    transcript: Transcript,
    setup: Vec<String>,
    warnings: Vec<String>,
    screenshots: Vec<Screenshot>,
}

/// The result has every secret redacted.
pub async fn run(job: &Job, setting: &Setting<'_>) -> serde_json::Result<(RunResult, Vec<Screenshot>)> {
    let (run_id, started) = (jiff::Timestamp::now().strftime("%Y-%m-%dT%H-%M-%SZ").to_string(), Instant::now());
    let mut record = Record { warnings: job.warnings.clone(), ..Record::default() };
    record.transcript.stop = converse(job, setting, &mut record).await.err();
    let Record { transcript, setup, mut warnings, screenshots } = record;
    let categories = checks::assess(&job.case, &transcript);
    warnings.extend(checks::final_hand_over(&transcript));
    let (overall_verdict, fault) = result::overall(transcript.stop.as_ref(), categories.values());
    let result = RunResult {
        format_version: FORMAT_VERSION,
        run_id,
        chatbot_name: job.case.name.clone(),
        chatbot_url: job.case.url.clone(),
        entry_type: job.entry.kind,
        entry_id: job.entry.id.clone(),
        platform: job.entry.kind.platform(),
        overall_verdict,
        fault,
        duration_ms: 0,
        judge: judge::RULES.into(),
        judge_notes: Vec::new(),
        model_usage: None,
        setup,
        warnings,
        responsiveness_probe: checks::assess_probe(&transcript),
        categories,
        stopped: transcript.stop,
    };
    // A model sees no secret, and what it or its server says may hold one.
    let mut result = result.redacted(setting.redactor)?;
    review(&mut result, setting).await;
    result.model_usage = setting.model.map(Model::take_usage).filter(ModelUsage::is_used);
    result.duration_ms = started.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
    Ok((result.redacted(setting.redactor)?, screenshots))
}

/// The rules have judged every reply so far. Another judge now goes over them.
async fn review(result: &mut RunResult, setting: &Setting<'_>) {
    if matches!(setting.judge, Judge::Rules) {
        return;
    }
    setting.observer.progress(Progress::Judging);
    let notify = |text: &str| setting.observer.note(text);
    if setting.cancel.run_until_cancelled(checks::review(result, setting.judge, &notify)).await.is_none() {
        result.judge_notes.push("The run was interrupted, so its verdicts rest on words alone.".into());
    }
}

async fn converse(job: &Job, setting: &Setting<'_>, record: &mut Record) -> Result<(), Stop> {
    tracing::debug!(case = ?job.case);
    let login = check_prerequisites(job, setting)?;
    let interrupted = || Stop::new(StopCause::Interrupted, "The run was interrupted. What had been captured is kept.");
    let launching = Browser::launch(setting.browser.as_ref().map_err(Clone::clone)?);
    // After an interrupt, the cases that are left start no browser and are reported as not tested.
    let browser = setting.cancel.run_until_cancelled(launching).await.ok_or_else(interrupted)??;
    let adviser = setting.model.map(|model| Adviser::new(model, setting.redactor, &job.case));
    let session = Session::new(&browser, &job.case, login, setting.hosts.clone(), adviser);
    let mut chat = PageChat::new(session, setting.model, setting.redactor, &job.file_stem);
    let progress = |progress| setting.observer.progress(progress);
    let conversation = checks::converse(&job.case, &mut chat, &mut record.transcript, &progress);
    let mut outcome = setting.cancel.run_until_cancelled(conversation).await.unwrap_or_else(|| Err(interrupted()));
    if let Err(stop) = &mut outcome {
        let picture = tokio::time::timeout(SCREENSHOT_LIMIT, chat.capture());
        stop.screenshot = setting.cancel.run_until_cancelled(picture).await.and_then(Result::ok).flatten();
    }
    let Journal { setup, warnings } = chat.session.finish();
    record.warnings.extend(warnings.into_iter().chain(chat.warnings));
    (record.setup, record.screenshots) = (setup, chat.screenshots);
    browser.close().await;
    outcome
}

fn check_prerequisites(job: &Job, setting: &Setting) -> Result<Option<Login>, Stop> {
    if let Some(invalid) = &job.invalid {
        return Err(invalid.clone());
    }
    if let Some(refusal) = setting.hosts.refusal(&job.case.url) {
        return Err(Stop::new(StopCause::Case, format!("The page was not opened: {refusal}.")));
    }
    let Some(credentials) = &job.case.credentials else { return Ok(None) };
    let Some(password) = job.password(setting.vault)? else {
        let name = &credentials.password_env;
        let detail = format!(
            "`password_env` names the variable `{name}`, which has no value. Set it, as `{}` in a shell.",
            name.replace('-', "_")
        );
        return Err(Stop::new(StopCause::Case, detail));
    };
    Ok(Some(Login { username: credentials.username.clone(), password }))
}

impl Job {
    /// The value of the secret that the case names, if it may name it.
    pub fn password(&self, vault: &Vault) -> Result<Option<SecretString>, Stop> {
        let Some(name) = self.case.credentials.as_ref().map(|credentials| &credentials.password_env) else {
            return Ok(None);
        };
        match vault.refusal(name).filter(|_| self.entry.kind.is_ticket()) {
            Some(refusal) => Err(Stop::new(StopCause::Case, refusal)),
            None => Ok(vault.get(name)),
        }
    }
}
