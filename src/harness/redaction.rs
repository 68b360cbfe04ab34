//! Keeps secrets, the values of saved sign-ins and an app's private data from the model.

use super::adapter::{ADAPTERS, Adapter, PrivacyFilter, PrivateData};
use super::{Consent, Error, Harness, Result};
use crate::bounded_log::PageLimit;
use crate::browser::{self, LoggedRequest, Page};
use crate::secret::Redactor;
use secrecy::SecretString;
use serde_json::Value;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, PoisonError, RwLock, RwLockReadGuard};
use url::Url;

/// Searching for tokens costs time by their number and length. A token is useless without its start, so that is enough to hide.
const MAX_TOKENS: usize = 200;
const MAX_TOKEN_LENGTH: usize = 200;

#[derive(Default)]
pub struct Redaction {
    consent: Arc<Consent>,
    secrets: Vec<SecretString>,
    sign_ins: RwLock<SignInTokens>,
    /// Set once the app is known to have private data.
    privacy_filter: OnceLock<Box<dyn PrivacyFilter>>,
    /// How far the network log has been searched for sign-ins, and how many requests were for one.
    requests_seen: AtomicU64,
    sign_ins_requested: AtomicU64,
}

#[derive(Default)]
struct SignInTokens {
    /// The newest is last.
    tokens: Vec<String>,
    /// Hides these tokens and the secrets.
    redactor: Redactor,
}

impl Redaction {
    pub fn new(secrets: Vec<SecretString>, consent: Arc<Consent>) -> Self {
        let sign_ins = SignInTokens { redactor: Redactor::new(&secrets), ..SignInTokens::default() }.into();
        Self { consent, secrets, sign_ins, ..Self::default() }
    }

    pub fn redact(&self, text: &str) -> String {
        let text = self.sign_ins().redactor.redact(text);
        match self.active_filter() {
            Some(filter) => filter.redact(&text),
            None => text,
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

    /// The kind of private data that the app has, granted or not.
    pub fn private_data(&self) -> Option<&'static PrivateData> {
        self.privacy_filter.get().map(|filter| filter.data())
    }

    /// The same, but only while the user has not granted it.
    pub fn withheld_data(&self) -> Option<&'static PrivateData> {
        self.active_filter().map(PrivacyFilter::data)
    }

    fn active_filter(&self) -> Option<&dyn PrivacyFilter> {
        self.privacy_filter.get().map(Box::as_ref).filter(|filter| !self.consent.grants(filter.data().namespace))
    }

    /// This redactor leaves private data alone, because the user may name it in a prompt and a script may hold it by chance.
    pub fn for_secrets(&self) -> Redactor {
        self.sign_ins().redactor.clone()
    }

    pub fn sign_ins_requested(&self) -> u64 {
        self.sign_ins_requested.load(Relaxed)
    }

    /// A screenshot covers each element whose text this redactor would change.
    pub fn for_screenshots(&self) -> Redactor {
        let sign_ins = self.sign_ins();
        match self.active_filter() {
            Some(filter) => self.redactor_with(sign_ins.tokens.iter().chain(&filter.texts())),
            None => sign_ins.redactor.clone(),
        }
    }

    pub fn add_sign_in(&self, values: &[String]) {
        let mut sign_ins = self.sign_ins.write().unwrap_or_else(PoisonError::into_inner);
        let tokens = values.iter().flat_map(|value| super::workspace::sign_in::tokens(value));
        let fresh: BTreeSet<_> = tokens
            .map(|token| token[..token.len().min(MAX_TOKEN_LENGTH)].to_owned())
            .filter(|token| !sign_ins.tokens.contains(token))
            .take(MAX_TOKENS)
            .collect();
        if !fresh.is_empty() {
            let excess = (sign_ins.tokens.len() + fresh.len()).saturating_sub(MAX_TOKENS);
            sign_ins.tokens.drain(..excess);
            sign_ins.tokens.extend(fresh);
            sign_ins.redactor = self.redactor_with(sign_ins.tokens.iter());
        }
    }

    /// The first filter stays.
    pub fn add_privacy_filter(&self, adapter: &dyn Adapter, url: &Url) {
        if let Some(filter) = adapter.privacy_filter(url) {
            self.privacy_filter.get_or_init(|| filter);
        }
    }

    fn redactor_with<'a>(&self, more: impl Iterator<Item = &'a String>) -> Redactor {
        let more: Vec<SecretString> = more.map(|text| text.as_str().into()).collect();
        Redactor::new(self.secrets.iter().chain(&more))
    }

    fn sign_ins(&self) -> RwLockReadGuard<'_, SignInTokens> {
        self.sign_ins.read().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Harness {
    /// With `statusUrl` set, only the page shows which app it is.
    pub(super) async fn detect_private_data(&self) {
        for adapter in ADAPTERS {
            if adapter.is_in_page(self, &self.page()).await.unwrap_or(false) {
                self.redactor.add_privacy_filter(adapter, &self.server.url);
            }
        }
    }

    /// Learns what there is to hide by now. After a failure, nothing that came from the page may be passed on.
    pub(super) async fn update_redaction(&self) -> Result<()> {
        self.note_served_sign_ins();
        let Some(filter) = self.redactor.privacy_filter.get() else { return Ok(()) };
        let page = self.page();
        let Some(url) = page.url()?.parse().ok().filter(|url: &Url| url.origin() == self.server.url.origin()) else {
            return Ok(());
        };
        match filter.learn(self, &page, &url).await {
            Err(Error::Browser(browser::Error::Gone)) => {
                self.settle(&page).await?;
                filter.learn(self, &page, &url).await
            }
            learnt => learnt,
        }
    }

    /// A development server gives out the workspace's files too, also one that was saved after our start.
    fn note_served_sign_ins(&self) {
        let Redaction { requests_seen, sign_ins_requested, .. } = &self.redactor;
        let path = |exchange: &LoggedRequest| {
            let url = Url::parse(&exchange.url).ok().filter(|url| url.origin() == self.server.url.origin())?;
            Some(url.path().to_owned())
        };
        let page = self.activity.network.after(requests_seen.load(Relaxed), &PageLimit::of(usize::MAX), path);
        requests_seen.store(page.next, Relaxed);
        for path in page.entries.into_iter().map(|(_, path)| path).collect::<BTreeSet<_>>() {
            let values = self.workspace.sign_in_served_at(&path);
            sign_ins_requested.fetch_add(u64::from(!values.is_empty()), Relaxed);
            self.redactor.add_sign_in(&values);
        }
    }

    /// Runs `capture` while the images that may show withheld data are hidden.
    pub(super) async fn without_private_images<T>(&self, page: &Page, capture: impl Future<Output = T>) -> Result<T> {
        let Some(filter) = self.redactor.active_filter() else { return Ok(capture.await) };
        filter.hide_images(self, page, true).await?;
        let picture = capture.await;
        filter.hide_images(self, page, false).await?;
        Ok(picture)
    }
}
