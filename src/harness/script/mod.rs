//! Runs one block: in the page, in our sandbox or in the app's own.

mod block;
mod call_sites;
mod host;
mod outcome;
mod reading;
mod sandbox;
mod source;
mod stack;

pub use block::{Block, choose, prose};
pub(super) use host::NO_TIMEOUT;
pub use outcome::{ScriptOutcome, Status, Withdrawal, truncate};
pub use source::{Script, prepare};

use super::adapter::PrivateData;
use super::tools::{Arguments, Tool, ToolId};
use super::{Error, Harness, Mode, Result, SIGN_IN};
use crate::bounded_log::PageLimit;
use crate::browser::{self, Activity, UncaughtError};
use indexmap::IndexSet;
use outcome::ExpectCall;
use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

pub(super) const COMMON: &str = include_str!("common.js");
const MAX_EXPECTATIONS: usize = 1000;
const MAX_DESCRIPTION_LENGTH: usize = 500;
const MAX_UNCAUGHT: usize = 5;
const MAX_UNCAUGHT_LENGTH: usize = 1200;
const MAX_KEPT_SCREENSHOTS: usize = 8;
/// Waiting for a chatbot does not count against a script's timeout, up to this much in all.
const MAX_CHAT_TIME: Duration = Duration::from_secs(900);

pub enum ScriptEnd {
    /// None when it returned nothing.
    Returned(Option<Value>),
    Threw(String),
    Navigated,
    TimedOut,
    Stopped,
}

impl From<Value> for ScriptEnd {
    fn from(mut ending: Value) -> Self {
        match ending["error"].as_str() {
            Some(error) => Self::Threw(error.into()),
            None => Self::Returned(ending.get_mut("value").map(Value::take)),
        }
    }
}

/// What a running script has done so far. It is kept outside the page, so that a reload or a timeout does not lose it.
pub struct RunningScript<'a> {
    harness: &'a Harness,
    stop: &'a CancellationToken,
    expectations: RefCell<Vec<ExpectCall>>,
    withdrawals: RefCell<Vec<Withdrawal>>,
    /// The numbers of the `expect` call sites that were reached.
    reached: RefCell<BTreeSet<usize>>,
    /// The screenshots that helpers took, which show no private data.
    screenshots: RefCell<Vec<Value>>,
    allowance: Cell<usize>,
    chat_time: Cell<Duration>,
    is_chatting: Cell<bool>,
    /// Set when the server stops reporting development mode. It is kept here, because a script could catch the error.
    dev_mode_refusal: RefCell<Option<String>>,
}

impl RunningScript<'_> {
    async fn use_tool(&self, tool: &Tool, values: Value) -> Result<Value> {
        let arguments = Arguments::by_position(tool, serde_json::from_value(values).unwrap_or_default())?;
        let started = Instant::now();
        self.is_chatting.set(tool.id == ToolId::AskChatbot);
        let result = Box::pin(self.harness.call(tool, &arguments)).await;
        if self.is_chatting.replace(false) {
            self.chat_time.set(self.chat_time.get() + started.elapsed());
        }
        let value = self.note_refusal(result)?;
        if matches!(tool.id, ToolId::ViewerPicture | ToolId::PagePicture) {
            let mut screenshots = self.screenshots.borrow_mut();
            screenshots.truncate(MAX_KEPT_SCREENSHOTS - 1);
            screenshots.insert(0, value.clone());
        }
        self.allowance.set(self.allowance.get().saturating_add(allowance(tool, &value)));
        Ok(value)
    }

    fn note_refusal(&self, result: Result<Value>) -> Result<Value> {
        if let Err(Error::NotInDevelopment(why)) = &result {
            self.dev_mode_refusal.replace(Some(why.clone()));
        }
        result
    }

    /// Records an expectation. Past the limit, a failed one replaces the last, so that no failure is lost.
    pub(super) fn expect(&self, stated: Value) -> Result<Value> {
        if let Some((description, reason)) = stated["description"].as_str().zip(stated["withdrawnBecause"].as_str()) {
            let [description, reason] = [description, reason].map(|text| self.harness.clean_description(text));
            let mut withdrawals = self.withdrawals.borrow_mut();
            withdrawals.truncate(MAX_EXPECTATIONS - 1);
            withdrawals.push(Withdrawal { description, reason });
            return Ok(Value::Null);
        }
        self.reached
            .borrow_mut()
            .extend(stated["site"].as_u64().and_then(|site| u16::try_from(site).ok()).map(usize::from));
        let ExpectCall { description, held } =
            serde_json::from_value(stated).map_err(|error| Error::Script(error.to_string()))?;
        let mut expectations = self.expectations.borrow_mut();
        if expectations.len() < MAX_EXPECTATIONS || !held {
            expectations.truncate(MAX_EXPECTATIONS - 1);
            expectations.push(ExpectCall { description: self.harness.clean_description(&description), held });
        }
        Ok(Value::Null)
    }

    /// An image that the script took from the page may show private data, which cannot be redacted.
    fn drop_page_images(&self, value: &mut Value, data: &PrivateData) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.drop_page_images(item, data)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.drop_page_images(field, data)),
            Value::String(text)
                if text.starts_with("data:image/")
                    && !self.screenshots.borrow().iter().any(|one| one == text.as_str()) =>
            {
                *text = format!(
                    "[an image that is withheld without the grant of `{}`; use a capture helper]",
                    data.namespace
                );
            }
            _ => {}
        }
    }

    /// Fails with `TimedOut` or `Stopped` if the work is cut short.
    pub(super) async fn within_limits<T>(&self, work: impl Future<Output = T>) -> std::result::Result<T, ScriptEnd> {
        let due = Instant::now() + self.harness.settings.script_timeout();
        let overdue = async {
            loop {
                let granted =
                    if self.is_chatting.get() { MAX_CHAT_TIME } else { self.chat_time.get().min(MAX_CHAT_TIME) };
                if Instant::now() >= due + granted {
                    break;
                }
                sleep_until(Instant::now() + Duration::from_millis(100)).await;
            }
        };
        tokio::select! {
            done = work => Ok(done),
            () = overdue => Err(ScriptEnd::TimedOut),
            () = self.stop.cancelled() => Err(ScriptEnd::Stopped),
        }
    }
}

/// By how many characters this result raises the limit on a script's result.
fn allowance(tool: &Tool, result: &Value) -> usize {
    if tool.limits_its_result() { result.to_string().len() } else { 0 }
}

impl Harness {
    /// Fails only when no further script could run either.
    pub async fn run_script(&self, mode: Mode, block: &Block, stop: &CancellationToken) -> Result<ScriptOutcome> {
        let (expectations, withdrawals, reached, screenshots, allowance, chat_time, is_chatting, dev_mode_refusal) =
            Default::default();
        let step = RunningScript {
            harness: self,
            stop,
            expectations,
            withdrawals,
            reached,
            screenshots,
            allowance,
            chat_time,
            is_chatting,
            dev_mode_refusal,
        };
        let with_text = |status, text| ScriptOutcome::with_text(status, text, &self.redactor);
        let mut sites = Vec::new();
        let code = prepare(block).map(|script| {
            sites = script.sites;
            script.code
        });
        let mut outcome = if mode == Mode::Scripting && block.is_for_host() {
            with_text(Status::Refused, "Host scripts are refused in this mode. Use an app-script block.")
        } else if !block.is_closed {
            with_text(Status::Refused, "The block was never closed, so it was not run. Send a shorter one.")
        } else {
            self.outcome_of(Box::pin(self.dispatch(mode, code, &step)).await, &step).await?
        };
        if let Some(why) = step.dev_mode_refusal.take() {
            return Err(Error::NotInDevelopment(why));
        }
        let reached = step.reached.take();
        let unreached = call_sites::unreached(&sites, &reached, outcome.status == Status::Returned);
        outcome.unreached = unreached.map(|site| self.clean_description(&site.description)).collect();
        // The script may have brought up more private data since it stated them, so they are redacted again.
        let again = |one: ExpectCall| ExpectCall { description: self.clean_description(&one.description), ..one };
        outcome.expectations = step.expectations.take().into_iter().map(again).collect();
        outcome.withdrawals = step.withdrawals.take();
        outcome.uncaught = self.take_uncaught().await;
        Ok(outcome)
    }

    /// Calls one helper with no script around it.
    pub async fn run_helper(&self, tool: &Tool, arguments: &Arguments) -> Result<ScriptOutcome> {
        let mut value = Box::pin(self.call(tool, arguments)).await?;
        // The console's lines would otherwise be there twice.
        if let Some(fields) = value.as_object_mut().filter(|fields| fields.contains_key("lines")) {
            fields.remove("text");
        }
        let (size, uncaught) = (allowance(tool, &value), self.take_uncaught().await);
        Ok(ScriptOutcome { uncaught, ..ScriptOutcome::returned(value, size, &self.redactor) })
    }

    /// An error in a script from another site, such as a tracker's, is not the app's. A bundler's server has its own port.
    async fn take_uncaught(&self) -> Vec<String> {
        let is_foreign = |url: url::Url| {
            url.scheme().starts_with("http") && url.host() != self.server.url.host() && !crate::net::is_loopback(&url)
        };
        let pick = |error: &UncaughtError| (!error.script.parse().is_ok_and(is_foreign)).then(|| error.text.clone());
        let Activity { uncaught, reported_errors, .. } = &*self.activity;
        let thrown = uncaught.after(reported_errors.load(Relaxed), &PageLimit::of(usize::MAX), pick);
        reported_errors.store(thrown.next, Relaxed);
        let distinct: IndexSet<_> = thrown.entries.into_iter().map(|(_, text)| text).collect();
        let mut texts: Vec<_> = distinct.into_iter().take(MAX_UNCAUGHT).collect();
        if !texts.is_empty() {
            self.map_console().await;
            self.map_stacks(&mut texts).await;
        }
        texts.iter().map(|text| truncate(&self.redactor.redact(text), MAX_UNCAUGHT_LENGTH)).collect()
    }

    /// The outcome of a saved step that is not run again.
    pub fn skipped_outcome(&self, block: &Block, saved: &ScriptOutcome) -> ScriptOutcome {
        let sites = prepare(block).map(|script| script.sites).unwrap_or_default();
        let unreached = sites.iter().map(|site| self.clean_description(&site.description)).collect();
        ScriptOutcome { unreached, ..ScriptOutcome::with_text(saved.status, &saved.text, &self.redactor) }
    }

    fn clean_description(&self, description: &str) -> String {
        truncate(&self.redactor.redact(description), MAX_DESCRIPTION_LENGTH)
    }

    async fn dispatch(&self, mode: Mode, code: Result<String>, step: &RunningScript<'_>) -> Result<ScriptEnd> {
        let (page, code) = (self.checked_page().await?, code?);
        self.update_redaction().await?;
        let sign_ins = self.redactor.sign_ins_requested();
        let mut ending = match (mode, self.app_sandbox()) {
            (Mode::Host, _) => self.run_in_page(&page, &code, step).await,
            (Mode::Scripting, Some(sandbox)) => sandbox.run(self, &page, &code, step).await,
            (Mode::Scripting, None) => self.run_in_sandbox(code, step).await,
        }?;
        let updated = self.update_redaction().await;
        if matches!(ending, ScriptEnd::Returned(_) | ScriptEnd::Threw(_)) {
            updated?;
        }
        match &mut ending {
            ScriptEnd::Returned(_) | ScriptEnd::Threw(_) if self.redactor.sign_ins_requested() > sign_ins => {
                ending = ScriptEnd::Threw(format!(
                    "The result is withheld, since the page fetched a file that is {SIGN_IN}."
                ));
            }
            ScriptEnd::Returned(Some(value)) if mode == Mode::Host => {
                if let Some(data) = self.redactor.withheld_data() {
                    step.drop_page_images(value, data);
                }
            }
            _ => {}
        }
        Ok(ending)
    }

    async fn outcome_of(&self, ending: Result<ScriptEnd>, step: &RunningScript<'_>) -> Result<ScriptOutcome> {
        let with_text = |status, text: &str| ScriptOutcome::with_text(status, text, &self.redactor);
        Ok(match ending {
            Ok(ScriptEnd::Returned(Some(value))) => {
                ScriptOutcome::returned(value, step.allowance.get(), &self.redactor)
            }
            Ok(ScriptEnd::Returned(None)) => with_text(Status::Returned, "The script returned nothing."),
            Ok(ScriptEnd::Threw(mut error)) => {
                self.map_stacks(std::slice::from_mut(&mut error)).await;
                with_text(Status::Threw, &error)
            }
            Ok(ScriptEnd::Navigated) => with_text(
                Status::Navigated,
                "The page loaded a new document, which ended the script there. Any `expect` after that did not run; state it in the next step, in the same words.",
            ),
            Ok(ScriptEnd::Stopped) => with_text(Status::Stopped, "Stopped by user."),
            Ok(ScriptEnd::TimedOut) => with_text(
                Status::Threw,
                &format!("The script was ended after {} s.", self.settings.script_timeout().as_secs()),
            ),
            Err(error @ Error::NotInDevelopment(_)) => return Err(error),
            Err(error @ (Error::LeftTheApp(_) | Error::Browser(_))) => {
                let status = if matches!(error, Error::LeftTheApp(_)) { Status::Refused } else { Status::Threw };
                if matches!(error, Error::Browser(browser::Error::Timeout(_))) {
                    let page = self.page();
                    self.recover_page(&page, async || page.ping().await).await;
                }
                self.navigate(None).await?;
                with_text(status, &format!("{}. The app was opened again.", error.to_string().trim_end_matches('.')))
            }
            Err(error) => with_text(Status::Threw, &error.to_string()),
        })
    }
}
