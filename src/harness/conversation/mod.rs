//! A conversation with a model about the app: its runs, their steps, and its replay.

mod briefing;
mod context;
mod instructions;
mod record;
mod replay;
mod verdict;

pub use record::{Ending, Entry, Record};

use super::script::{self, Block, Status};
use super::{Error, Harness, Mode, Result, Settings};
use crate::llm::{self, Answer, Model};
use briefing::Cursors;
use context::Window;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

const MOST_ENTRIES: usize = 2000;
/// Starts the notice of a run that used up its steps. A replay looks for it in saved conversations, so it must not change.
const STEP_LIMIT_NOTICE: &str = "The step limit has been reached";
const CLOSING_REQUEST: &str = "and no further block will run. Give the closing report now: \
    summary, evidence, likely root cause, next manual check.";

/// What a user chooses for each run.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Choices {
    pub screenshot: bool,
    pub server_logs: bool,
    pub console_logs: bool,
    pub steps: u32,
}

impl From<&Settings> for Choices {
    fn from(settings: &Settings) -> Self {
        Self {
            screenshot: settings.default_attach_screenshot,
            server_logs: settings.default_include_server_logs,
            console_logs: settings.default_include_console_logs,
            steps: settings.max_automation_steps,
        }
    }
}

/// All that someone who watches a conversation sees.
#[derive(Default)]
pub struct Board {
    pub record: Record,
    /// The reply that is coming in. It has not been redacted yet.
    pub draft: String,
    pub phase: String,
    /// Counts the conversations that have been on it.
    pub number: u64,
    /// Counts its changes.
    pub revision: u64,
}

#[derive(Clone, Default)]
pub struct Screen(watch::Sender<Board>);

impl Screen {
    pub fn watch(&self) -> watch::Receiver<Board> {
        self.0.subscribe()
    }

    pub fn board(&self) -> watch::Ref<'_, Board> {
        self.0.borrow()
    }

    pub fn change(&self, change: impl FnOnce(&mut Board)) {
        self.0.send_modify(|board| {
            change(board);
            board.revision += 1;
        });
    }
}

pub struct Conversation<'a> {
    harness: &'a Harness,
    screen: &'a Screen,
    mode: Mode,
    cursors: Cursors,
    window: Window,
    is_seeded: bool,
    /// The sensitive namespaces that the last run had.
    grants: Vec<String>,
    /// The entries before this one may hold what the user has withdrawn since.
    first_sent: usize,
}

impl<'a> Conversation<'a> {
    /// Clears the screen.
    pub fn new(harness: &'a Harness, screen: &'a Screen, mode: Mode) -> Self {
        let record = Record::new(harness.redactor.redact(harness.server.url.as_str()), mode);
        screen.change(|board| {
            *board = Board { record, number: board.number + 1, revision: board.revision, ..Board::default() }
        });
        let (cursors, window, grants) = Default::default();
        Self { harness, screen, mode, cursors, window, is_seeded: false, grants, first_sent: 0 }
    }

    pub async fn run(&mut self, model: &Model, prompt: &str, choices: Choices, stop: &CancellationToken) -> Ending {
        self.screen.change(|board| {
            (board.record.model, board.record.report) = (Some(model.name().into()), None);
            board.record.set_status(None);
        });
        let ending = self.converse(model, prompt, choices, stop).await;
        self.end(ending)
    }

    /// Loads the page again, as its replay will.
    pub async fn reload(&self) {
        match self.harness.navigate(None).await {
            Ok(_) if self.screen.board().record.entries.is_empty() => {}
            Ok(_) => self.add(Entry::Reload),
            Err(error) => self.notice(&error.to_string()),
        }
    }

    async fn return_to_app(&self) -> Result<()> {
        match self.harness.guard().await {
            Err(Error::Elsewhere(_) | Error::Browser(_)) => self.reload().await,
            other => drop(other?),
        }
        Ok(())
    }

    /// What the user or the model wrote, as it may be kept and run.
    fn cleared(&self, text: &str) -> String {
        let redactor = self.harness.redactor.of_secrets();
        if redactor.reveals(text) {
            self.notice("The next message held a secret, which was replaced. To sign in, use --headed or a password that is no secret.");
        }
        redactor.redact(text)
    }

    async fn converse(
        &mut self,
        model: &Model,
        prompt: &str,
        choices: Choices,
        stop: &CancellationToken,
    ) -> Result<Ending> {
        self.phase("Reading the app".into());
        let Some(instructions) = stop.run_until_cancelled(self.open_run(prompt, choices)).await.transpose()? else {
            return Ok(Ending::Stopped);
        };
        for step in 1..=choices.steps + 1 {
            let is_closing = step > choices.steps;
            if is_closing {
                self.notice(&format!("{STEP_LIMIT_NOTICE}, {CLOSING_REQUEST}"));
            }
            let place = if is_closing { "Closing report".into() } else { format!("Step {step}/{}", choices.steps) };
            self.phase(format!("{place}: asking the model"));
            let Some(Answer { text, shortfall }) =
                stop.run_until_cancelled(self.ask(model, &instructions)).await.transpose()?
            else {
                return Ok(Ending::Stopped);
            };
            let text = self.cleared(&text);
            if text.trim().is_empty() {
                let cause = shortfall.map(|why| format!(": {why}")).unwrap_or_default();
                return Err(Error::Model(format!("The model gave an empty answer{cause}.")));
            }
            self.add(Entry::Reply { text: text.clone() });
            let Some(block) = script::choose(&text).filter(|_| !is_closing) else {
                shortfall.inspect(|why| self.notice(&format!("The model's answer may be incomplete: {why}.")));
                self.screen.change(|board| board.record.report = Some(report_in(text)));
                return Ok(if is_closing { Ending::StepLimit } else { Ending::Finished });
            };
            self.phase(format!("{place}: running the script"));
            if self.step(block, stop).await?.status == Status::Stopped {
                break;
            }
        }
        Ok(Ending::Stopped)
    }

    /// Gives the model's instructions for this run.
    async fn open_run(&mut self, prompt: &str, choices: Choices) -> Result<String> {
        let harness = self.harness;
        if self.screen.board().record.entries.len() > MOST_ENTRIES {
            return Err(Error::Usage("This conversation is full. Save it, and start a new one.".into()));
        }
        self.return_to_app().await?;
        harness.update_redaction().await?;
        self.follow_consent().await?;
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
        let (news, cursors) = harness.news(self.cursors, choices).await;
        self.cursors = cursors;
        news.into_iter().for_each(|entry| self.add(entry));
        self.add(Entry::Prompt { text: self.cleared(prompt) });
        Ok(instructions)
    }

    /// Each request repeats the conversation, so a grant that is withdrawn must take its results along.
    async fn follow_consent(&mut self) -> Result<()> {
        let consent = &self.harness.consent;
        let names = match self.mode {
            Mode::Host => self.harness.redactor.private_data().map(|data| data.namespace.into()).into_iter().collect(),
            Mode::Scripting => {
                let sensitive = self.harness.namespaces().await?.into_iter().filter(|namespace| namespace.sensitive);
                sensitive.map(|namespace| namespace.namespace).collect::<Vec<_>>()
            }
        };
        if let Some(name) = self.grants.iter().find(|name| !consent.grants(name)) {
            (self.first_sent, self.is_seeded) = (self.screen.board().record.entries.len(), false);
            self.notice(&format!("`{name}` is no longer granted, so the model is sent nothing of the earlier runs."));
        }
        self.grants = names.into_iter().filter(|name| consent.grants(name)).collect();
        Ok(())
    }

    /// Sends less until the model takes it.
    async fn ask(&mut self, model: &Model, instructions: &str) -> Result<Answer> {
        loop {
            let messages = self.window.messages(&self.screen.board().record.entries[self.first_sent..]);
            let show = |text: &str| self.screen.change(|board| board.draft = text.into());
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

    async fn step(&self, block: Block, stop: &CancellationToken) -> Result<script::Outcome> {
        let outcome = self.harness.run_script(self.mode, &block, stop).await?;
        self.add_step(&block, outcome.clone());
        Ok(outcome)
    }

    fn add_step(&self, block: &Block, outcome: script::Outcome) {
        let script = self.harness.redactor.of_secrets().redact(&block.code);
        self.add(Entry::Step { language: block.tag.clone(), script, outcome });
    }

    fn end(&self, ending: Result<Ending>) -> Ending {
        let ending = ending.unwrap_or_else(|error| {
            self.notice(&error.to_string());
            if matches!(error, Error::NotInDevelopment(_)) { Ending::NotInDevelopment } else { Ending::Failed }
        });
        if ending == Ending::Stopped {
            self.notice("Stopped by user.");
        }
        self.screen.change(|board| {
            board.record.set_status(Some(ending));
            board.phase.clear();
        });
        ending
    }

    fn add(&self, entry: Entry) {
        self.screen.change(|board| {
            board.draft.clear();
            board.record.add(entry);
        });
    }

    fn notice(&self, text: &str) {
        self.add(Entry::Notice { text: self.harness.redactor.redact(text) });
    }

    fn phase(&self, phase: String) {
        self.screen.change(|board| board.phase = phase);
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
