//! What is kept from a model: secrets, the values of saved sign-ins, and patient data that the user has not granted.

mod patient;

use super::{Consent, Error, Harness, Result};
use crate::browser::{self, Exchange, Page};
use crate::logbook::Portion;
use crate::secret::Redactor;
use patient::Identifiers;
use secrecy::SecretString;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use url::Url;

/// xOpat's name for the namespace.
pub const PATIENT: &str = "patient";
const PROGRAM: &str = include_str!("patient.js");
/// Searching for tokens costs time by their number and length. One is of no use without its start.
const MOST_TOKENS: usize = 200;
const LONGEST_TOKEN: usize = 200;

#[derive(Default)]
pub struct Redaction {
    consent: Arc<Consent>,
    secrets: Vec<SecretString>,
    known: RwLock<Known>,
    /// How far the network log has been searched for sign-ins, and how many requests were for one.
    requests_seen: AtomicU64,
    sign_ins_requested: AtomicU64,
}

#[derive(Default)]
struct Known {
    /// Of saved sign-ins, the newest last.
    tokens: Vec<String>,
    redactor: Redactor,
    /// None unless the app is xOpat.
    identifiers: Option<Identifiers>,
}

impl Redaction {
    pub fn new(secrets: Vec<SecretString>, consent: Arc<Consent>) -> Self {
        let known = Known { redactor: Redactor::new(&secrets), ..Known::default() }.into();
        Self { consent, secrets, known, requests_seen: 0.into(), sign_ins_requested: 0.into() }
    }

    pub fn redact(&self, text: &str) -> String {
        let known = self.known();
        match known.identifiers.as_ref().filter(|_| !self.consent.grants(PATIENT)) {
            Some(identifiers) => identifiers.replace(&known.redactor.redact(text)),
            None => known.redactor.redact(text),
        }
    }

    pub fn redact_json(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.redact(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact_json(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.redact_json(field)),
            _ => {}
        }
    }

    pub fn has_patient_data(&self) -> bool {
        self.known().identifiers.is_some()
    }

    pub fn withholds_patient_data(&self) -> bool {
        self.has_patient_data() && !self.consent.grants(PATIENT)
    }

    /// Leaves patient data, which the user may name in a prompt and a script may hold by chance.
    pub fn of_secrets(&self) -> Redactor {
        self.known().redactor.clone()
    }

    pub fn sign_ins_requested(&self) -> u64 {
        self.sign_ins_requested.load(Relaxed)
    }

    /// Tells which elements a picture must not show.
    pub fn for_pictures(&self) -> Redactor {
        let known = self.known();
        match known.identifiers.as_ref().filter(|_| !self.consent.grants(PATIENT)) {
            Some(identifiers) => self.redactor_with(known.tokens.iter().chain(identifiers.texts())),
            None => known.redactor.clone(),
        }
    }

    pub fn add_sign_in(&self, values: &[String]) {
        let mut known = self.known_mut();
        let tokens = values.iter().flat_map(|value| super::workspace::sign_in::tokens(value));
        let fresh: BTreeSet<_> = tokens
            .map(|token| token[..token.len().min(LONGEST_TOKEN)].to_owned())
            .filter(|token| !known.tokens.contains(token))
            .take(MOST_TOKENS)
            .collect();
        if !fresh.is_empty() {
            let excess = (known.tokens.len() + fresh.len()).saturating_sub(MOST_TOKENS);
            known.tokens.drain(..excess);
            known.tokens.extend(fresh);
            known.redactor = self.redactor_with(known.tokens.iter());
        }
    }

    /// The address that the user gave names slides before any page does.
    pub fn expect_patient_data(&self, address: &Url) {
        self.known_mut().identifiers.get_or_insert_default().add_address(address);
    }

    fn redactor_with<'a>(&self, more: impl Iterator<Item = &'a String>) -> Redactor {
        let more: Vec<SecretString> = more.map(|text| text.as_str().into()).collect();
        Redactor::new(self.secrets.iter().chain(&more))
    }

    fn known(&self) -> RwLockReadGuard<'_, Known> {
        self.known.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn known_mut(&self) -> RwLockWriteGuard<'_, Known> {
        self.known.write().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Harness {
    /// With `statusUrl` set, only the page shows that the app is xOpat.
    pub(super) async fn detect_patient_data(&self) {
        if self.ask_about_patients(&self.page(), "detect").await.is_ok_and(|found| found == true) {
            self.redactor.expect_patient_data(&self.server.url);
        }
    }

    /// Learns what there is to hide by now. After a failure, nothing that the page has said may be passed on.
    pub(super) async fn update_redaction(&self) -> Result<()> {
        self.note_served_sign_ins();
        if !self.redactor.has_patient_data() {
            return Ok(());
        }
        let page = self.page();
        let Some(address) = page.url()?.parse().ok().filter(|url: &Url| url.origin() == self.server.url.origin())
        else {
            return Ok(());
        };
        let listed = match self.ask_about_patients(&page, "list").await {
            Err(Error::Browser(browser::Error::Gone)) => {
                self.settle(&page).await?;
                self.ask_about_patients(&page, "list").await
            }
            listed => listed,
        };
        let listed = serde_json::from_value(listed?).map_err(|_| "xOpat's slides cannot be listed".to_owned())?;
        let mut known = self.redactor.known_mut();
        let identifiers = known.identifiers.get_or_insert_default();
        identifiers.add_address(&address);
        identifiers.add(listed);
        Ok(())
    }

    /// A development server gives out the workspace's files too, also one that was saved after our start.
    fn note_served_sign_ins(&self) {
        let Redaction { requests_seen, sign_ins_requested, .. } = &self.redactor;
        let path = |exchange: &Exchange| {
            let url = Url::parse(&exchange.url).ok().filter(|url| url.origin() == self.server.url.origin())?;
            Some(url.path().to_owned())
        };
        let reading = self.activity.network.after(requests_seen.load(Relaxed), &Portion::of(usize::MAX), path);
        requests_seen.store(reading.next, Relaxed);
        for path in reading.entries.into_iter().map(|(_, path)| path).collect::<BTreeSet<_>>() {
            let values = self.workspace.sign_in_served_at(&path);
            sign_ins_requested.fetch_add(u64::from(!values.is_empty()), Relaxed);
            self.redactor.add_sign_in(&values);
        }
    }

    /// Takes a picture while the page shows no image but its slides, since a slide's label bears the patient's name.
    pub(super) async fn without_labels<T>(&self, page: &Page, capture: impl Future<Output = T>) -> Result<T> {
        if !self.redactor.withholds_patient_data() {
            return Ok(capture.await);
        }
        self.ask_about_patients(page, "hide").await?;
        let picture = capture.await;
        self.ask_about_patients(page, "show").await?;
        Ok(picture)
    }

    async fn ask_about_patients(&self, page: &Page, task: &str) -> Result<Value> {
        self.evaluate(page, PROGRAM, json!(task)).await
    }
}
