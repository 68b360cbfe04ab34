//! Runs one case from start to result.

use super::page_chat::PageChat;
use super::progress_file::{ProgressKeys, Saved};
use super::{Job, RunContext, baseline, prerequisites};
use crate::case::{Case, SetupStep};
use crate::checks::{self, Examiner, Plan, Progress, Restored, ScreenshotStore, Transcript};
use crate::llm::Model;
use crate::result::{FORMAT_VERSION, ModelUsage, RunResult, Screenshot, Shard, Stop, Turn};
use crate::secret::tokens_in;
use crate::verdict::Verdict;
use crate::widget::{BrowserAccess, ChatSession, ModelFinder, SetupLog};
use std::collections::BTreeMap;
use std::time::Instant;

/// The result has every secret redacted.
pub async fn run(job: &Job, context: &RunContext<'_>) -> serde_json::Result<(RunResult, Vec<Screenshot>)> {
    let (run_id, started) = (jiff::Timestamp::now().strftime("%Y-%m-%dT%H-%M-%SZ").to_string(), Instant::now());
    let screenshots = ScreenshotStore::new(&job.file_stem, &run_id, context.options.screenshot_every_turn);
    let (transcript, SetupLog { setup, warnings }) =
        converse(job, context, &screenshots).await.unwrap_or_else(|stop| (stop.into(), SetupLog::default()));
    let mut result = RunResult {
        format_version: FORMAT_VERSION,
        run_id,
        chatbot_name: job.case.name.clone(),
        chatbot_url: job.case.url.clone(),
        entry_type: job.source.kind,
        entry_id: job.source.id.clone(),
        platform: job.source.kind.platform(),
        overall_verdict: Verdict::NotRun,
        fault: None,
        comparison: None,
        shard: job.shard.clone().map(|shard| Shard { timings: checks::timings(&transcript), ..shard }),
        selected: context.options.is_partial(),
        resumed_from: None,
        variant: Some(job.variant.clone()),
        duration_ms: 0,
        judge: context.judge.kind().into(),
        judge_notes: Vec::new(),
        model_usage: None,
        setup,
        warnings: job.warnings.iter().cloned().chain(warnings).chain(screenshots.warning()).collect(),
        findings: Vec::new(),
        rules: Vec::new(),
        audit: job.case.audit.map(|_| Default::default()),
        checks: checks::collect(&job.case, &transcript),
        stopped: transcript.stop.clone(),
    };
    context.observer.progress(Progress::Judging);
    let notify = |text: &str| context.observer.note(text);
    let examiner =
        Examiner { judge: &context.judge, redactor: context.redactor, cancel: context.cancel, notify: &notify };
    let notes = examiner.examine(&mut result, checks::dialogue(&job.case, &transcript, None)).await;
    checks::judge(&mut result, &context.judge, context.redactor, context.cancel, &notify).await;
    result.judge_notes.extend(notes);
    // A baseline is stored redacted, so it is compared with a redacted result.
    let mut result = result.redacted(context.redactor)?;
    result.model_usage = context.model.map(Model::take_usage).filter(ModelUsage::is_used);
    result.duration_ms = started.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
    baseline::add_comparison(&mut result, context).await;
    Ok((result.redacted(context.redactor)?, screenshots.into_screenshots()))
}

/// The error is why no page could be opened.
async fn converse(
    job: &Job,
    context: &RunContext<'_>,
    screenshots: &ScreenshotStore,
) -> Result<(Transcript, SetupLog), Stop> {
    let (case, &RunContext { model, redactor, cancel, observer, .. }) = (&job.case, context);
    tracing::debug!(?case);
    let login = prerequisites::check(job, context)?;
    // After an interrupt, the ticket's other cases start no browser and are reported as not tested.
    let browser =
        cancel.run_until_cancelled(context.browser.new_browser(redactor)).await.ok_or_else(Stop::interrupted)??;
    let keys = ProgressKeys::new(job, context);
    let save_reply = |slot: usize, turn: &Turn| {
        let screenshot = turn.reply.screenshot.as_deref().and_then(|file| screenshots.get(file));
        let saved = context.options.progress_file.save_reply(&keys, slot, turn, screenshot.as_ref(), redactor);
        saved.unwrap_or_else(|error| observer.warning(&error.to_string()));
    };
    let questions = checks::question_count(case);
    let plan = Plan::new(questions, context.options.run, restore(&keys, questions, context, screenshots), &save_reply);
    let access = BrowserAccess { login, hosts: context.env.allowed_hosts(), network: context.access.clone() };
    let chat = || {
        let model_finder = model.map(|model| ModelFinder::new(model, redactor, case));
        let session = ChatSession::new(&browser, case, access.clone(), model_finder);
        PageChat { session: session.with_recorder(context.options.recorder.as_ref()), redactor }
    };
    let (mut main, mut helpers) = (chat(), (1..plan.workers()).map(|_| chat()).collect::<Vec<_>>());
    let progress = &|progress| observer.progress(progress);
    let shared = checks::Context {
        case,
        plan,
        sources: None,
        is_known_visitor: is_known_visitor(case, &access),
        screenshots,
        model,
        redactor,
        progress,
    };
    let mut transcript = checks::converse(&shared, &mut main, &mut helpers, cancel).await;
    let mut setup_log = SetupLog::default();
    [main].into_iter().chain(helpers).for_each(|chat| setup_log.append(chat.session.finish()));
    transcript.warnings.drain(..).for_each(|warning| setup_log.warn(warning));
    browser.close().await;
    Ok((transcript, setup_log))
}

/// Whether the site can tell that all conversations are one person's.
fn is_known_visitor(case: &Case, access: &BrowserAccess) -> bool {
    access.login.is_some()
        || access.network.state.is_some()
        || !access.network.headers.is_empty()
        || !tokens_in(&case.url).is_empty()
        || case.widget.before_chat.iter().any(|step| matches!(step, SetupStep::Fill { .. }))
}

/// The replies that an unfinished run had got, by their slot.
fn restore(
    keys: &ProgressKeys,
    questions: usize,
    context: &RunContext,
    screenshots: &ScreenshotStore,
) -> BTreeMap<usize, Restored> {
    let mut restored = BTreeMap::new();
    for (slot, key) in keys.replies.iter().enumerate().take(questions * context.options.run.repeat) {
        if let Some(Saved { content: turn, screenshots: own, time }) = context.options.progress_file.take_reply(key) {
            restored.insert(slot, Restored { turn, time });
            screenshots.extend(own);
        }
    }
    if !restored.is_empty() {
        context.observer.note(&format!("  Resuming with {} saved replies", restored.len()));
    }
    restored
}
