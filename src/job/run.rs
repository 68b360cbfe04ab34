//! Runs one case from start to result.

use super::converse::{self, Visit};
use super::{Job, RunContext, baseline};
use crate::case::Generated;
use crate::checks::{self, Examiner, Progress, Rerun, ScreenshotStore};
use crate::llm::Model;
use crate::result::{Coverage, FORMAT_VERSION, ModelUsage, RunResult, Screenshot, Shard, Still};
use crate::verdict::Verdict;
use crate::widget::SetupLog;
use std::time::Instant;

/// The result has every secret redacted.
pub async fn run(job: &Job, context: &RunContext<'_>) -> serde_json::Result<(RunResult, Vec<Screenshot>)> {
    let (run_id, started) = (jiff::Timestamp::now().strftime("%Y-%m-%dT%H-%M-%SZ").to_string(), Instant::now());
    let screenshots = ScreenshotStore::new(&job.file_stem, &run_id, context.options.screenshot_every_turn);
    let (earlier, mut whole, generated) = (context.options.earlier_run(job), job.case.clone(), Generated::new());
    whole.fill(&|name| generated.value(name));
    let (rerun, mut case) = (earlier.map(Rerun::new), whole.clone());
    rerun.iter().for_each(|rerun| rerun.narrow(&mut case));
    let Visit { case, sources, transcript, setup_log: SetupLog { setup, warnings }, filmstrip } =
        converse::visit(job, case, context, &screenshots).await;
    let (pictures, filmstrip_warning) = filmstrip.finish();
    let warnings = warnings.into_iter().chain(screenshots.warning()).chain(filmstrip_warning);
    let stills = pictures.into_iter().map(|picture| Still {
        conversation: picture.conversation,
        at_ms: picture.at.as_millis().try_into().unwrap_or(u64::MAX),
        caption: picture.caption,
        screenshot: screenshots.add_jpeg(picture.jpeg),
    });
    let coverage = |message_budget| match &sources {
        Some(sources) => sources.coverage(&transcript),
        None => Coverage { message_budget, ..Coverage::default() },
    };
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
        left_out: job.left_out.clone(),
        resumed_from: None,
        variant: Some(job.variant.clone()),
        duration_ms: 0,
        judge: context.judge.kind().into(),
        judge_notes: Vec::new(),
        model_usage: None,
        setup,
        warnings: job.warnings.iter().cloned().chain(warnings).collect(),
        filmstrip: stills.collect(),
        findings: Vec::new(),
        rules: Vec::new(),
        audit: case.audit.map(|audit| coverage(audit.messages)),
        checks: checks::collect(&case, &transcript),
        stopped: transcript.stop.clone(),
    };
    context.observer.progress(Progress::Judging);
    let notify = |text: &str| context.observer.note(text);
    let examiner =
        Examiner { judge: &context.judge, redactor: context.redactor, cancel: context.cancel, notify: &notify };
    let notes = examiner.examine(&mut result, &case, &transcript, sources.as_ref()).await;
    checks::judge(&mut result, &context.judge, context.redactor, context.cancel, &notify).await;
    result.judge_notes.extend(notes);
    // A baseline is stored redacted, so it is compared with a redacted result.
    let mut result = result.redacted(context.redactor)?;
    rerun.iter().for_each(|rerun| rerun.join(&mut result, &whole));
    context.options.overrules.apply(&mut result);
    result.duration_ms = started.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
    baseline::add_comparison(&mut result, context).await;
    result.model_usage = context.model.map(Model::take_usage).filter(ModelUsage::is_used);
    screenshots.extend(context.options.earlier_screenshots(&result));
    Ok((result.redacted(context.redactor)?, screenshots.into_screenshots()))
}
