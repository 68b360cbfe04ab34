//! A conversation with a model about the app: its runs, their steps, and its replay.

mod app_context;
mod context_window;
mod instructions;
mod record;
mod replay;
mod saving;
mod verdict;

pub use record::{RunStatus, Transcript, TranscriptEntry};
pub use verdict::{Check, CheckKind};

use super::script::{self, Block, Status};
use super::{Error, Harness, Mode, Result, Settings};
use crate::llm::{self, Answer, Model};
use app_context::LogCursors;
use context_window::ContextWindow;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

pub const MAX_ENTRIES: usize = 2000;
/// Starts the notice of a run that used up its steps. A replay looks for it in saved conversations, so it must not change.
const STEP_LIMIT_NOTICE: &str = "The step limit has been reached";
const CLOSING_REQUEST: &str = "and no further block will run. Give the closing report now: \
    summary, evidence, likely root cause, next manual check.";

/// What a user chooses for each run.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PromptOptions {
    pub screenshot: bool,
    pub server_logs: bool,
    pub console_logs: bool,
    pub steps: u32,
}

impl From<&Settings> for PromptOptions {
    fn from(settings: &Settings) -> Self {
        Self {
            screenshot: settings.default_attach_screenshot,
            server_logs: settings.default_include_server_logs,
            console_logs: settings.default_include_console_logs,
            steps: settings.max_automation_steps,
        }
    }
}

/// What the panel and the terminal show of a conversation.
#[derive(Default)]
pub struct ConversationState {
    pub record: Transcript,
    /// The reply that is coming in. It has not been redacted yet.
    pub draft: String,
    pub phase: String,
    /// Goes up with each new conversation.
    pub number: u64,
    /// Goes up with each change.
    pub revision: u64,
}

/// The state of a conversation, shared with those who watch it change.
#[derive(Clone, Default)]
pub struct SharedConversation(watch::Sender<ConversationState>);

impl SharedConversation {
    pub fn watch(&self) -> watch::Receiver<ConversationState> {
        self.0.subscribe()
    }

    pub fn state(&self) -> watch::Ref<'_, ConversationState> {
        self.0.borrow()
    }

    pub fn change(&self, change: impl FnOnce(&mut ConversationState)) {
        self.0.send_modify(|state| {
            change(state);
            state.revision += 1;
        });
    }
}

pub struct Conversation<'a> {
    harness: &'a Harness,
    shared: &'a SharedConversation,
    mode: Mode,
    cursors: LogCursors,
    window: ContextWindow,
    is_seeded: bool,
    /// The sensitive namespaces that the last run had.
    grants: Vec<String>,
    /// The entries before this one may hold what the user has withdrawn since.
    first_sent: usize,
}

impl<'a> Conversation<'a> {
    /// Clears the conversation.
    pub fn new(harness: &'a Harness, shared: &'a SharedConversation, mode: Mode) -> Self {
        let record = Transcript::new(harness.redactor.redact(harness.server.url.as_str()), mode);
        shared.change(|state| {
            *state = ConversationState {
                record,
                number: state.number + 1,
                revision: state.revision,
                ..ConversationState::default()
            }
        });
        let (cursors, window, grants) = Default::default();
        Self { harness, shared, mode, cursors, window, is_seeded: false, grants, first_sent: 0 }
    }

    pub async fn run(
        &mut self,
        model: &Model,
        prompt: &str,
        choices: PromptOptions,
        stop: &CancellationToken,
    ) -> RunStatus {
        self.shared.change(|state| {
            (state.record.model, state.record.report) = (Some(model.name().into()), None);
            state.record.set_status(None);
        });
        let ending = self.converse(model, prompt, choices, stop).await;
        self.end(ending)
    }

    /// Loads the page again, as its replay will.
    pub async fn reload(&self) {
        match self.harness.navigate(None).await {
            Ok(_) if self.shared.state().record.entries.is_empty() => {}
            Ok(_) => self.add(TranscriptEntry::Reload),
            Err(error) => self.notice(&error.to_string()),
        }
    }

    async fn return_to_app(&self) -> Result<()> {
        match self.harness.checked_page().await {
            Err(Error::LeftTheApp(_) | Error::Browser(_)) => self.reload().await,
            other => drop(other?),
        }
        Ok(())
    }

    /// Redacts what the user or the model wrote, before it is stored or run.
    fn without_secrets(&self, text: &str) -> String {
        let redactor = self.harness.redactor.for_secrets();
        if redactor.reveals(text) {
            self.notice("The next message held a secret, which was replaced. To sign in, use --headed or a password that is not a secret.");
        }
        redactor.redact(text)
    }

    async fn converse(
        &mut self,
        model: &Model,
        prompt: &str,
        choices: PromptOptions,
        stop: &CancellationToken,
    ) -> Result<RunStatus> {
        self.phase("Reading the app".into());
        let Some(instructions) = stop.run_until_cancelled(self.start_run(prompt, choices)).await.transpose()? else {
            return Ok(RunStatus::Stopped);
        };
        for step in 1..=choices.steps + 1 {
            let is_closing = step > choices.steps;
            if is_closing {
                self.notice(&format!("{STEP_LIMIT_NOTICE}, {CLOSING_REQUEST}"));
            }
            let place = if is_closing { "Closing report".into() } else { format!("Step {step}/{}", choices.steps) };
            self.phase(format!("{place}: asking the model"));
            let Some(Answer { text, truncation }) = stop
                .run_until_cancelled(self.ask(model, &instructions, self.standing(step, choices.steps)))
                .await
                .transpose()?
            else {
                return Ok(RunStatus::Stopped);
            };
            let text = self.without_secrets(&text);
            if text.trim().is_empty() {
                let cause = truncation.map(|why| format!(": {why}")).unwrap_or_default();
                return Err(Error::Model(format!("The model gave an empty answer{cause}.")));
            }
            self.add(TranscriptEntry::Reply { text: text.clone() });
            let Some(block) = script::choose(&text).filter(|_| !is_closing) else {
                truncation.inspect(|why| self.notice(&format!("The model's answer may be incomplete: {why}.")));
                self.shared.change(|state| state.record.report = Some(report_in(text)));
                return Ok(if is_closing { RunStatus::StepLimit } else { RunStatus::Finished });
            };
            self.phase(format!("{place}: running the script"));
            if self.step(block, self.mode, stop).await?.status == Status::Stopped {
                break;
            }
        }
        Ok(RunStatus::Stopped)
    }

    /// Adds the context and the prompt, and returns the model's instructions for this run.
    async fn start_run(&mut self, prompt: &str, choices: PromptOptions) -> Result<String> {
        let harness = self.harness;
        if self.shared.state().record.entries.len() > MAX_ENTRIES {
            return Err(Error::Usage("This conversation is full. Save it, and start a new one.".into()));
        }
        self.return_to_app().await?;
        harness.update_redaction().await?;
        self.apply_consent().await?;
        let instructions = match self.mode {
            Mode::Host => instructions::for_host(self.window.data_tag(), choices.steps),
            Mode::Scripting => {
                instructions::for_sandbox(self.window.data_tag(), choices.steps, &harness.manifest().await?)
            }
        };
        if !self.is_seeded {
            harness.seed(self.mode).await.into_iter().for_each(|entry| self.add(entry));
            self.is_seeded = true;
        }
        harness.map_console().await;
        let (new_context, cursors) = harness.new_context(self.cursors, choices).await;
        self.cursors = cursors;
        new_context.into_iter().for_each(|entry| self.add(entry));
        self.add(TranscriptEntry::Prompt { text: self.without_secrets(prompt) });
        Ok(instructions)
    }

    /// Each request repeats the conversation, so once a grant is withdrawn, the earlier entries must no longer be sent.
    async fn apply_consent(&mut self) -> Result<()> {
        let consent = &self.harness.consent;
        let names = match self.mode {
            Mode::Host => self.harness.redactor.private_data().map(|data| data.namespace.into()).into_iter().collect(),
            Mode::Scripting => {
                let sensitive = self.harness.namespaces().await?.into_iter().filter(|namespace| namespace.sensitive);
                sensitive.map(|namespace| namespace.namespace).collect::<Vec<_>>()
            }
        };
        if let Some(name) = self.grants.iter().find(|name| !consent.grants(name)) {
            (self.first_sent, self.is_seeded) = (self.shared.state().record.entries.len(), false);
            self.notice(&format!("`{name}` is no longer granted, so the model is sent nothing of the earlier runs."));
        }
        self.grants = names.into_iter().filter(|name| consent.grants(name)).collect();
        Ok(())
    }

    /// Tells the model what is left of its budget, and why the test would fail as it stands.
    fn standing(&self, step: u32, steps: u32) -> Option<String> {
        let left = (steps + 1).checked_sub(step).filter(|left| (1..steps).contains(left))?;
        let failing = self.shared.state().record.checks().iter().filter_map(Check::failure).count();
        let warning = if left == 1 { " Using it fails the test, so give the closing report if you can." } else { "" };
        Some(format!("Steps left: {left} of {steps}.{warning} Failures so far: {failing}."))
    }

    /// Asks the model, and sends less each time that it refuses the request as too large.
    async fn ask(&mut self, model: &Model, instructions: &str, standing: Option<String>) -> Result<Answer> {
        loop {
            let mut messages = self.window.messages(&self.shared.state().record.entries[self.first_sent..]);
            if let Some((last, standing)) = messages.last_mut().zip(standing.as_ref()) {
                last.text.extend(["\n\n", standing]);
            }
            let show = |text: &str| self.shared.change(|state| state.draft = text.into());
            let notify = |text: &str| self.phase(self.harness.redactor.redact(text));
            match model.converse(instructions, &messages, &show, &notify).await {
                Ok(answer) => return Ok(answer),
                Err(llm::Error::Service(why)) => return Err(Error::Model(why)),
                Err(llm::Error::Content(why)) => {
                    let change = self.window.narrow(&why)?;
                    self.notice(change);
                }
            }
        }
    }

    async fn step(&self, block: Block, mode: Mode, stop: &CancellationToken) -> Result<script::ScriptOutcome> {
        let outcome = self.harness.run_script(mode, &block, stop).await?;
        self.add_step(&block, mode, outcome.clone());
        Ok(outcome)
    }

    fn add_step(&self, block: &Block, mode: Mode, outcome: script::ScriptOutcome) {
        self.add(self.harness.step_entry(block, Some(mode).filter(|mode| *mode != self.mode), outcome));
    }

    fn end(&self, ending: Result<RunStatus>) -> RunStatus {
        // What had come of a reply that was stopped or broke off.
        let draft = self.shared.state().draft.clone();
        if !draft.trim().is_empty() {
            self.add(TranscriptEntry::Reply { text: self.harness.redactor.for_secrets().redact(&draft) });
        }
        let ending = ending.unwrap_or_else(|error| {
            self.notice(&error.to_string());
            if matches!(error, Error::NotInDevelopment(_)) { RunStatus::NotInDevelopment } else { RunStatus::Failed }
        });
        if ending == RunStatus::Stopped {
            self.notice("Stopped by user.");
        }
        self.shared.change(|state| {
            state.record.set_status(Some(ending));
            state.phase.clear();
        });
        ending
    }

    fn add(&self, entry: TranscriptEntry) {
        self.shared.change(|state| {
            state.draft.clear();
            state.record.add(entry);
        });
    }

    fn notice(&self, text: &str) {
        self.add(TranscriptEntry::Notice { text: self.harness.redactor.redact(text) });
    }

    fn phase(&self, phase: String) {
        self.shared.change(|state| state.phase = phase);
    }
}

impl Harness {
    /// `mode` is the step's own, if that is not the conversation's.
    pub fn step_entry(&self, block: &Block, mode: Option<Mode>, outcome: script::ScriptOutcome) -> TranscriptEntry {
        let script = self.redactor.for_secrets().redact(&block.code);
        TranscriptEntry::Step { language: block.tag.clone(), script, mode, outcome }
    }
}

/// A script in the closing reply was never run, and would read as if it had been.
fn report_in(reply: String) -> String {
    match script::choose(&reply).map(|_| script::prose(&reply)) {
        None => reply,
        Some(prose) => {
            format!("{}\n\nThe model asked for a further step, which was not run.", prose.trim()).trim().into()
        }
    }
}
