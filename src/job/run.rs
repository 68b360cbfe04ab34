//! Runs one case from start to result.

use super::page_chat::PageChat;
use super::progress_file::{ProgressKeys, Saved};
use super::screenshots::{self, ScreenshotStore};
use super::{Job, RunContext, baseline};
use crate::checks::{self, Lane, Plan, Progress, Transcript};
use crate::judge::{self, Judge};
use crate::llm::Model;
use crate::result::{self, FORMAT_VERSION, ModelUsage, RunResult, Screenshot, Shard, Stop, StopCause, Turn};
use crate::secret::EnvVars;
use crate::widget::{Adviser, Journal, Login, Pass, Session};
use secrecy::SecretString;
use std::collections::BTreeMap;
use std::time::Instant;

#[derive(Default)]
struct Record {
    transcript: Transcript,
    journal: Journal,
    /// When each question that `--resume` spared was answered, by its place.
    resumed: BTreeMap<usize, String>,
}

/// The result has every secret redacted.
pub async fn run(job: &Job, context: &RunContext<'_>) -> serde_json::Result<(RunResult, Vec<Screenshot>)> {
    let (run_id, started) = (jiff::Timestamp::now().strftime("%Y-%m-%dT%H-%M-%SZ").to_string(), Instant::now());
    let (file_stem, screenshot_every_turn, redactor) =
        (&job.file_stem, context.options.screenshot_every_turn, context.redactor);
    let screenshot_store = ScreenshotStore {
        file_stem,
        run_id: &run_id.clone(),
        screenshot_every_turn,
        redactor,
        screenshots: Default::default(),
    };
    let mut record = Record::default();
    record.transcript.stop = converse(job, context, &screenshot_store, &mut record).await.err();
    let Record { transcript, journal: Journal { setup, warnings }, mut resumed } = record;
    let mut warnings: Vec<_> = job.warnings.iter().cloned().chain(warnings).chain(screenshot_store.warning()).collect();
    let mut categories = checks::assess(&job.case, &transcript, context.options.manner.repeat);
    for (place, pair) in categories.values_mut().flat_map(|found| &mut found.qa_pairs).enumerate() {
        pair.resumed_from = resumed.remove(&place);
    }
    warnings.extend(checks::final_hand_over(&transcript));
    let (overall_verdict, fault) = result::overall(transcript.stop.as_ref(), categories.values());
    let mut result = RunResult {
        format_version: FORMAT_VERSION,
        run_id,
        chatbot_name: job.case.name.clone(),
        chatbot_url: job.case.url.clone(),
        entry_type: job.source.kind,
        entry_id: job.source.id.clone(),
        platform: job.source.kind.platform(),
        overall_verdict,
        fault,
        comparison: None,
        shard: job.shard.clone().map(|shard| Shard { timings: checks::timings(&transcript), ..shard }),
        selected: context.options.is_partial(),
        resumed_from: None,
        variant: Some(job.variant.clone()),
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
    review(&mut result, context).await;
    // A baseline is stored redacted, so it is compared with a redacted result.
    let mut result = result.redacted(context.redactor)?;
    result.model_usage = context.model.map(Model::take_usage).filter(ModelUsage::is_used);
    result.duration_ms = started.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
    baseline::add_comparison(&mut result, context).await;
    Ok((result.redacted(context.redactor)?, screenshot_store.screenshots.into_inner()))
}

/// The rules have judged every reply so far. Another judge now goes over them.
async fn review(result: &mut RunResult, context: &RunContext<'_>) {
    if matches!(context.judge, Judge::Rules) {
        return;
    }
    context.observer.progress(Progress::Judging);
    let notify = |text: &str| context.observer.note(text);
    if !checks::review(result, &context.judge, context.redactor, context.cancel, &notify).await {
        result.judge_notes.push("The run was interrupted, so the replies that needed a model were not judged. `chatbot-tester judge` can judge the saved result again.".into());
        result.stopped.get_or_insert(Stop::new(
            StopCause::Interrupted,
            "The run was interrupted while its replies were being judged.",
        ));
        (result.overall_verdict, result.fault) = result::overall(result.stopped.as_ref(), result.categories.values());
    }
}

async fn converse(
    job: &Job,
    context: &RunContext<'_>,
    screenshot_store: &ScreenshotStore<'_>,
    record: &mut Record,
) -> Result<(), Stop> {
    tracing::debug!(case = ?job.case);
    let login = check_prerequisites(job, context)?;
    let interrupted = || Stop::new(StopCause::Interrupted, "The run was interrupted. What had been captured is kept.");
    let launching = context.browser.new_browser(context.redactor);
    // After an interrupt, the ticket's other cases start no browser and are reported as not tested.
    let browser = context.cancel.run_until_cancelled(launching).await.ok_or_else(interrupted)??;
    let keys = ProgressKeys::new(job, context);
    let keep = |asking: usize, turn: &Turn| {
        let kept = context.options.progress_file.save_reply(
            &keys,
            asking,
            turn,
            &screenshot_store.screenshots.borrow(),
            context.redactor,
        );
        kept.unwrap_or_else(|error| context.observer.warning(&error.to_string()));
    };
    let questions = job.case.asked_count();
    let restored = restore(&keys, questions, context, screenshot_store, record);
    let plan = Plan::new(questions, context.options.manner, restored, &keep);
    let pass = Pass { login, hosts: context.env.allowed_hosts(), access: context.access.clone() };
    let lane = || {
        let adviser = context.model.map(|model| Adviser::new(model, context.redactor, &job.case));
        let session = Session::new(&browser, &job.case, pass.clone(), adviser);
        Lane {
            chat: PageChat { session, screenshot_store, model: context.model, warnings: Vec::new() },
            transcript: Transcript::default(),
        }
    };
    let (mut main, mut helpers) =
        (lane(), (1..context.options.manner.workers.min(plan.waiting())).map(|_| lane()).collect::<Vec<_>>());
    let progress = |progress| context.observer.progress(progress);
    let conversation = checks::converse(&job.case, &mut main, &mut helpers, &plan, &progress);
    let mut outcome = context.cancel.run_until_cancelled(conversation).await.unwrap_or_else(|| Err(interrupted()));
    if let Err(stop) = &mut outcome {
        let picture =
            tokio::time::timeout(screenshots::CAPTURE_TIMEOUT, screenshot_store.capture_page(&main.chat.session));
        stop.screenshot = context.cancel.run_until_cancelled(picture).await.and_then(Result::ok).flatten();
    }
    record.transcript = std::mem::take(&mut main.transcript);
    for Lane { chat, transcript } in [main].into_iter().chain(helpers) {
        record.journal.append(chat.session.finish());
        let dropped_out = transcript
            .stop
            .iter()
            .map(|stop| format!("A worker dropped out, and the others took its questions. {}", stop.detail));
        chat.warnings.into_iter().chain(dropped_out).for_each(|warning| record.journal.warn(warning));
        record.transcript.absorb(transcript);
    }
    record.transcript.absorb(Transcript::restored(&job.case, plan));
    browser.close().await;
    outcome
}

/// The replies that an unfinished run had got, by their asking.
fn restore(
    keys: &ProgressKeys,
    questions: usize,
    context: &RunContext,
    screenshot_store: &ScreenshotStore,
    record: &mut Record,
) -> BTreeMap<usize, Turn> {
    let mut restored = BTreeMap::new();
    for (asking, key) in keys.replies.iter().enumerate().take(questions * context.options.manner.repeat) {
        let Some(Saved { content, screenshots, time }) = context.options.progress_file.take_reply(key) else {
            continue;
        };
        restored.insert(asking, content);
        screenshot_store.screenshots.borrow_mut().extend(screenshots);
        record.resumed.entry(asking % questions).or_insert(time);
    }
    if !restored.is_empty() {
        context.observer.note(&format!("  Resuming with {} saved replies", restored.len()));
    }
    restored
}

fn check_prerequisites(job: &Job, context: &RunContext) -> Result<Option<Login>, Stop> {
    if let Some(invalid) = &job.invalid {
        return Err(invalid.clone());
    }
    if job.case.tests_nothing() {
        let why = "`skip` leaves nothing to test. Take a category out of it, or add questions.".into();
        return Err(Stop::invalid_case(&job.source.id, vec![why]));
    }
    if let Some(refusal) = context.env.allowed_hosts().refusal(&job.case.url) {
        return Err(Stop::new(StopCause::Case, format!("The page was not opened: {refusal}.")));
    }
    // Whoever edits a ticket would otherwise choose where these go.
    let keep_from_ticket = |what: &str| match job.source.kind.is_ticket() && context.env.allowed_hosts().allows_all() {
        true => Err(Stop::new(
            StopCause::Case,
            format!(
                "{what} to a ticket's page only when `CHATBOT_ALLOWED_HOSTS` is set. List your own hosts in it where the test runs; in the Action, that is the input `allowed-hosts`."
            ),
        )),
        false => Ok(()),
    };
    if !context.access.headers.is_empty() {
        keep_from_ticket("Extra headers go")?;
    }
    if context.access.allows_local_network {
        keep_from_ticket("Access to the local network goes")?;
    }
    if context.access.state.is_some() {
        keep_from_ticket("A saved sign-in goes")?;
    }
    // A saved sign-in leaves no form to fill in.
    let Some(credentials) = job.case.credentials.as_ref().filter(|_| context.access.state.is_none()) else {
        return Ok(None);
    };
    let Some(password) = job.password(context.env)? else {
        let name = &credentials.password_env;
        let detail = format!(
            "`password_env` names the variable `{name}`, which has no value. Set it, as `{}` in a shell.",
            name.replace('-', "_")
        );
        return Err(Stop::new(StopCause::Case, detail));
    };
    keep_from_ticket("A password goes")?;
    Ok(Some(Login { username: credentials.username.clone(), password }))
}

impl Job {
    /// The value of the secret that the case names, if it may name it.
    pub fn password(&self, env: &EnvVars) -> Result<Option<SecretString>, Stop> {
        let Some(name) = self.case.credentials.as_ref().map(|credentials| &credentials.password_env) else {
            return Ok(None);
        };
        match env.refusal(name).filter(|_| self.source.kind.is_ticket()) {
            Some(refusal) => Err(Stop::new(StopCause::Case, refusal)),
            None => Ok(env.get(name)),
        }
    }
}
