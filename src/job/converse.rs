//! The part of a run that needs the browser: reading the site, holding the conversation and following its links.

use super::page_chat::PageChat;
use super::progress_file::{ProgressKeys, Saved};
use super::{Job, RunContext, knowledge, links, prerequisites};
use crate::browser::Browser;
use crate::case::{Case, Question, SetupStep};
use crate::checks::{self, Plan, Rerun, Restored, ScreenshotStore, Sources, Transcript};
use crate::result::{Coverage, Stop, Turn};
use crate::secret::tokens_in;
use crate::site::{self, Questions};
use crate::widget::{self, BrowserAccess, ChatSession, Filmstrip, ModelFinder, SetupLog};
use indexmap::IndexSet;
use std::collections::BTreeMap;

/// What there is to judge once the browser is no longer needed.
pub struct Visit {
    /// With an audit's questions after its own.
    pub case: Case,
    pub sources: Option<Sources>,
    pub transcript: Transcript,
    pub setup_log: SetupLog,
    pub filmstrip: Filmstrip,
}

/// `case` is the job's, as it is to be played this time.
pub async fn visit(job: &Job, case: Case, context: &RunContext<'_>, screenshots: &ScreenshotStore) -> Visit {
    tracing::debug!(case = ?job.case);
    let filmstrip = if context.options.has_filmstrip { Filmstrip::new(context.redactor) } else { Filmstrip::default() };
    let mut visit =
        Visit { case, sources: None, transcript: Transcript::default(), setup_log: SetupLog::default(), filmstrip };
    if let Err(stop) = visit.make(job, context, screenshots).await {
        visit.transcript = stop.into();
    }
    visit
}

impl Visit {
    /// The error is why no conversation began.
    async fn make(&mut self, job: &Job, context: &RunContext<'_>, screenshots: &ScreenshotStore) -> Result<(), Stop> {
        let (login, cancel) = (prerequisites::check(job, context)?, context.cancel);
        let access = BrowserAccess { login, hosts: context.env.allowed_hosts(), network: context.access.clone() };
        // After an interrupt, the ticket's other cases start no browser and are reported as not tested.
        let starting = cancel.run_until_cancelled(context.browser.take(context.redactor));
        // The browser's process starts up meanwhile.
        let (browser, ()) = tokio::join!(biased; starting, async { widget::prepare_words() });
        let browser = browser.ok_or_else(Stop::interrupted)??;
        let reading = cancel.run_until_cancelled(Box::pin(self.read_sources(job, context, &browser, &access)));
        let read = reading.await.unwrap_or(Err(Stop::interrupted()));
        if read.is_ok() {
            self.converse(job, context, &browser, &access, screenshots).await;
            cancel
                .run_until_cancelled(Box::pin(links::follow(job, &self.case, &mut self.transcript, &browser, &access)))
                .await;
        }
        // Whatever stopped this case may have been the browser's doing.
        match context.is_suite && read.is_ok() && self.transcript.stop.is_none() {
            true => context.browser.put_back(browser).await,
            false => browser.close().await,
        }
        read
    }

    async fn read_sources(
        &mut self,
        job: &Job,
        context: &RunContext<'_>,
        browser: &Browser,
        access: &BrowserAccess,
    ) -> Result<(), Stop> {
        if job.case.audit.is_none() && job.case.sources.is_empty() && job.trusted_sources.is_empty() {
            return Ok(());
        }
        if let Some(audit) = job.case.audit {
            let (pages, messages) = (audit.pages, audit.messages);
            context.observer.note(&format!(
                "  The audit reads up to {pages} pages, and sends up to {messages} messages of its own."
            ));
        }
        let knowledge = knowledge::gather(job, context, browser, access).await?;
        let is_later_shard = job.shard.as_ref().is_some_and(|shard| shard.part > 1);
        let Questions { mut asked, found, warnings } = match checks::question_budget(&job.case, &context.options.run) {
            most @ 1.. if !is_later_shard => {
                site::write_questions(&knowledge, most, context.model, context.redactor).await
            }
            _ => Questions::default(),
        };
        asked.retain(|question| job.case.knowledge.iter().all(|own| own.text != question.text));
        self.case.knowledge.extend(asked.iter().map(|question| Question::new(&question.text, Default::default())));
        let limits = knowledge.limits_hit.iter().filter(|_| job.case.audit.is_none());
        knowledge.warnings.iter().chain(&warnings).chain(limits).for_each(|warning| self.setup_log.warn(warning));
        let asked_about = asked.iter().filter_map(|question| question.answer.as_ref()?.url.split('#').next());
        let asked_about = asked_about.filter(|place| knowledge::is_address(place)).map(String::from);
        let planned = Coverage {
            pages_read: knowledge.pages_read,
            pages: asked_about.chain(knowledge.addresses()).collect::<IndexSet<_>>().into_iter().collect(),
            questions_found: found,
            message_budget: job.case.audit.map_or(0, |audit| audit.messages),
            limits_hit: knowledge.limits_hit.clone(),
            ..Coverage::default()
        };
        self.sources = Some(Sources::new(knowledge.excerpts(), asked, planned));
        Ok(())
    }

    async fn converse(
        &mut self,
        job: &Job,
        context: &RunContext<'_>,
        browser: &Browser,
        access: &BrowserAccess,
        screenshots: &ScreenshotStore,
    ) {
        let (case, &RunContext { model, redactor, cancel, observer, .. }) = (&self.case, context);
        let keys = ProgressKeys::new(job, context).with_questions_of(case, context);
        let save_reply = |slot: usize, turn: &Turn| {
            let screenshot = turn.reply.screenshot.as_deref().and_then(|file| screenshots.get(file));
            let saved = context.options.progress_file.save_reply(&keys, slot, turn, screenshot.as_ref(), redactor);
            saved.unwrap_or_else(|error| observer.warning(&error.to_string()));
        };
        let questions = checks::question_count(case);
        let mut restored = restore(&keys, questions, context, screenshots);
        if let Some(earlier) = context.options.earlier_run(job).filter(|_| questions > 0) {
            restored.extend(Rerun::new(earlier).replies(case, context.options.run.repeat));
        }
        let plan = Plan::new(questions, context.options.run, restored, &save_reply);
        let chat = || {
            let model_finder = model.map(|model| ModelFinder::new(model, redactor, case));
            let session = ChatSession::new(browser, case, access.clone(), model_finder).with_filmstrip(&self.filmstrip);
            PageChat { session: session.with_recorder(context.options.recorder.as_ref()), redactor }
        };
        let (mut main, mut helpers) = (chat(), (1..plan.workers()).map(|_| chat()).collect::<Vec<_>>());
        let (sources, is_known_visitor) = (self.sources.as_ref(), is_known_visitor(case, access));
        let progress = &|progress| observer.progress(progress);
        let shared = checks::Context { case, plan, sources, is_known_visitor, screenshots, model, redactor, progress };
        self.transcript = checks::converse(&shared, &mut main, &mut helpers, cancel).await;
        [main].into_iter().chain(helpers).for_each(|chat| self.setup_log.append(chat.session.finish()));
        self.transcript.warnings.drain(..).for_each(|warning| self.setup_log.warn(warning));
    }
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
