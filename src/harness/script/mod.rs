//! Runs one block: in the page, in our sandbox or in the app's own.

mod block;
mod host;
mod outcome;
mod sandbox;
mod sites;
mod source;

pub use block::{Block, choose, prose};
pub(super) use host::NO_LIMIT;
pub use outcome::{Outcome, Status, cut};
pub use source::prepare;

use super::adapter::PrivateData;
use super::tools::{Arguments, Id, Tool};
use super::{Error, Harness, Mode, Result, SIGN_IN};
use crate::browser;
use outcome::Expectation;
use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::time::Duration;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

pub(super) const COMMON: &str = include_str!("common.js");
const MOST_EXPECTATIONS: usize = 1000;
const LONGEST_DESCRIPTION: usize = 500;
const KEPT_PICTURES: usize = 8;
/// The wait for a chatbot is not the script's own time, up to this much in all.
const MOST_CHATTING: Duration = Duration::from_secs(900);

pub enum Ending {
    /// None when it returned nothing.
    Returned(Option<Value>),
    Threw(String),
    Navigated,
    TimedOut,
    Stopped,
}

impl From<Value> for Ending {
    fn from(mut ending: Value) -> Self {
        match ending["error"].as_str() {
            Some(error) => Self::Threw(error.into()),
            None => Self::Returned(ending.get_mut("value").map(Value::take)),
        }
    }
}

/// What a running script has done so far. It is kept out here, so that it outlasts a reload or a kill.
pub struct Step<'a> {
    harness: &'a Harness,
    stop: &'a CancellationToken,
    expectations: RefCell<Vec<Expectation>>,
    /// The numbers of the sites of `expect`.
    reached: RefCell<BTreeSet<usize>>,
    /// The pictures that helpers took, which show no private data.
    pictures: RefCell<Vec<Value>>,
    allowance: Cell<usize>,
    chatted: Cell<Duration>,
    is_chatting: Cell<bool>,
    /// Set when the server has withdrawn its word, which a script may not catch and carry on from.
    withdrawal: RefCell<Option<String>>,
}

impl Step<'_> {
    async fn use_tool(&self, tool: &Tool, values: Value) -> Result<Value> {
        let arguments = Arguments::by_position(tool, serde_json::from_value(values).unwrap_or_default())?;
        let started = Instant::now();
        self.is_chatting.set(tool.id == Id::AskChatbot);
        let result = self.harness.call(tool, &arguments).await;
        if self.is_chatting.replace(false) {
            self.chatted.set(self.chatted.get() + started.elapsed());
        }
        let value = self.note_walls(result)?;
        if matches!(tool.id, Id::ViewerPicture | Id::PagePicture) {
            let mut pictures = self.pictures.borrow_mut();
            pictures.truncate(KEPT_PICTURES - 1);
            pictures.insert(0, value.clone());
        }
        self.allowance.set(self.allowance.get().saturating_add(allowance(tool, &value)));
        Ok(value)
    }

    fn note_walls(&self, result: Result<Value>) -> Result<Value> {
        if let Err(Error::NotInDevelopment(why)) = &result {
            self.withdrawal.replace(Some(why.clone()));
        }
        result
    }

    /// Past the limit, a broken one takes the place of the last, so that none goes unseen.
    pub(super) fn expect(&self, stated: Value) -> Result<Value> {
        self.reached
            .borrow_mut()
            .extend(stated["site"].as_u64().and_then(|site| u16::try_from(site).ok()).map(usize::from));
        let Expectation { description, held } =
            serde_json::from_value(stated).map_err(|error| Error::Script(error.to_string()))?;
        let mut expectations = self.expectations.borrow_mut();
        if expectations.len() < MOST_EXPECTATIONS || !held {
            expectations.truncate(MOST_EXPECTATIONS - 1);
            expectations.push(Expectation { description: self.harness.described(&description), held });
        }
        Ok(Value::Null)
    }

    /// An image that the script took from the page may show private data, which cannot be redacted.
    fn drop_own_pictures(&self, value: &mut Value, data: &PrivateData) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.drop_own_pictures(item, data)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.drop_own_pictures(field, data)),
            Value::String(text)
                if text.starts_with("data:image/")
                    && !self.pictures.borrow().iter().any(|one| one == text.as_str()) =>
            {
                *text = format!(
                    "[an image that is withheld without the grant of `{}`; use a capture helper]",
                    data.namespace
                );
            }
            _ => {}
        }
    }

    /// The error is how the work was cut short.
    pub(super) async fn within_limits<T>(&self, work: impl Future<Output = T>) -> std::result::Result<T, Ending> {
        let due = Instant::now() + self.harness.settings.script_limit();
        let overdue = async {
            loop {
                let granted =
                    if self.is_chatting.get() { MOST_CHATTING } else { self.chatted.get().min(MOST_CHATTING) };
                if Instant::now() >= due + granted {
                    break;
                }
                sleep_until(Instant::now() + Duration::from_millis(100)).await;
            }
        };
        tokio::select! {
            done = work => Ok(done),
            () = overdue => Err(Ending::TimedOut),
            () = self.stop.cancelled() => Err(Ending::Stopped),
        }
    }
}

/// How much a tool's result widens the limit on what is shown of it.
pub fn allowance(tool: &Tool, result: &Value) -> usize {
    if tool.is_budgeted() { result.to_string().len() } else { 0 }
}

impl Harness {
    /// Fails only when no further script could run either.
    pub async fn run_script(&self, mode: Mode, block: &Block, stop: &CancellationToken) -> Result<Outcome> {
        let (expectations, reached, pictures, allowance, chatted, is_chatting, withdrawal) = Default::default();
        let step =
            Step { harness: self, stop, expectations, reached, pictures, allowance, chatted, is_chatting, withdrawal };
        let said = |status, text| Outcome::said(status, text, &self.redactor);
        let mut sites = Vec::new();
        let code = prepare(block).map(|script| {
            sites = script.sites;
            script.code
        });
        let mut outcome = if mode == Mode::Scripting && block.is_for_host() {
            said(Status::Refused, "Host scripts are refused in this mode. Use an app-script block.")
        } else if !block.is_closed {
            said(Status::Refused, "The block was never closed, so it was not run. Send a shorter one.")
        } else {
            self.outcome_of(self.dispatch(mode, code, &step).await, &step).await?
        };
        if let Some(why) = step.withdrawal.take() {
            return Err(Error::NotInDevelopment(why));
        }
        let reached = step.reached.take();
        let unreached = sites::unreached(&sites, &reached, outcome.status == Status::Returned);
        outcome.unreached = unreached.map(|site| self.described(&site.description)).collect();
        // The script may have brought up more private data since it stated them, so they are redacted again.
        let again = |one: Expectation| Expectation { description: self.described(&one.description), ..one };
        outcome.expectations = step.expectations.take().into_iter().map(again).collect();
        Ok(outcome)
    }

    /// The outcome of a saved step that is not run again.
    pub fn pass_over(&self, block: &Block, saved: &Outcome) -> Outcome {
        let sites = prepare(block).map(|script| script.sites).unwrap_or_default();
        let unreached = sites.iter().map(|site| self.described(&site.description)).collect();
        Outcome { unreached, ..Outcome::said(saved.status, &saved.text, &self.redactor) }
    }

    fn described(&self, description: &str) -> String {
        cut(&self.redactor.redact(description), LONGEST_DESCRIPTION)
    }

    async fn dispatch(&self, mode: Mode, code: Result<String>, step: &Step<'_>) -> Result<Ending> {
        let (page, code) = (self.guard().await?, code?);
        self.update_redaction().await?;
        let sign_ins = self.redactor.sign_ins_requested();
        let mut ending = match (mode, self.app_sandbox()) {
            (Mode::Host, _) => self.run_in_page(&page, &code, step).await,
            (Mode::Scripting, Some(sandbox)) => sandbox.run(self, &page, &code, step).await,
            (Mode::Scripting, None) => self.run_in_sandbox(code, step).await,
        }?;
        let updated = self.update_redaction().await;
        if matches!(ending, Ending::Returned(_) | Ending::Threw(_)) {
            updated?;
        }
        match &mut ending {
            Ending::Returned(_) | Ending::Threw(_) if self.redactor.sign_ins_requested() > sign_ins => {
                ending =
                    Ending::Threw(format!("The result is withheld, since the page fetched a file that is {SIGN_IN}."));
            }
            Ending::Returned(Some(value)) if mode == Mode::Host => {
                if let Some(data) = self.redactor.withheld_data() {
                    step.drop_own_pictures(value, data);
                }
            }
            _ => {}
        }
        Ok(ending)
    }

    async fn outcome_of(&self, ending: Result<Ending>, step: &Step<'_>) -> Result<Outcome> {
        let said = |status, text: &str| Outcome::said(status, text, &self.redactor);
        Ok(match ending {
            Ok(Ending::Returned(Some(value))) => Outcome::returned(value, step.allowance.get(), &self.redactor),
            Ok(Ending::Returned(None)) => said(Status::Returned, "The script returned nothing."),
            Ok(Ending::Threw(error)) => said(Status::Threw, &error),
            Ok(Ending::Navigated) => said(
                Status::Navigated,
                "The page loaded a new document, which ended the script there. Any `expect` after that did not run; state it in the next step, in the same words.",
            ),
            Ok(Ending::Stopped) => said(Status::Stopped, "Stopped by user."),
            Ok(Ending::TimedOut) => said(
                Status::Threw,
                &format!("The script was ended after {} s.", self.settings.script_limit().as_secs()),
            ),
            Err(error @ Error::NotInDevelopment(_)) => return Err(error),
            Err(error @ (Error::Elsewhere(_) | Error::Browser(_))) => {
                let status = if matches!(error, Error::Elsewhere(_)) { Status::Refused } else { Status::Threw };
                if matches!(error, Error::Browser(browser::Error::Timeout(_))) {
                    let page = self.page();
                    self.regain(&page, async || page.ping().await).await;
                }
                self.navigate(None).await?;
                said(status, &format!("{}. The app was opened again.", error.to_string().trim_end_matches('.')))
            }
            Err(error) => said(Status::Threw, &error.to_string()),
        })
    }
}
