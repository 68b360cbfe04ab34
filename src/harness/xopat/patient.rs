//! Keeps what identifies a patient from a model, unless the user grants xOpat's namespace `patient`.

use super::call;
use super::identifiers::Identifiers;
use crate::browser::Page;
use crate::harness::adapter::{PrivacyFilter, PrivateData};
use crate::harness::{Harness, Result};
use futures_util::future::BoxFuture;
use serde_json::Value;
use std::sync::{Mutex, MutexGuard, PoisonError};
use url::Url;

pub static PATIENT_DATA: PrivateData = PrivateData {
    namespace: "patient",
    title: "Patient data",
    description: "What identifies a patient.",
    note_when_withheld: "The namespace `patient` is not granted. A slide goes by its viewer's handle, such as viewer-1, \
        and whatever else identifies a patient is withheld.",
};

pub struct PatientFilter(Mutex<Identifiers>);

impl PatientFilter {
    /// The address that the user gave may name slides before any page does.
    pub fn new(url: &Url) -> Self {
        let mut identifiers = Identifiers::default();
        identifiers.add_address(url);
        Self(identifiers.into())
    }

    fn identifiers(&self) -> MutexGuard<'_, Identifiers> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl PrivacyFilter for PatientFilter {
    fn data(&self) -> &'static PrivateData {
        &PATIENT_DATA
    }

    fn learn<'a>(&'a self, harness: &'a Harness, page: &'a Page, url: &'a Url) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let listed = call(harness, page, "listIdentifiers", Value::Null).await?;
            let mut identifiers = self.identifiers();
            identifiers.add_address(url);
            identifiers.add(listed);
            Ok(())
        })
    }

    fn redact(&self, text: &str) -> String {
        self.identifiers().replace(text)
    }

    fn texts(&self) -> Vec<String> {
        self.identifiers().texts().cloned().collect()
    }

    fn hide_images<'a>(&self, harness: &'a Harness, page: &'a Page, is_hidden: bool) -> BoxFuture<'a, Result<()>> {
        Box::pin(call(harness, page, "hideLabels", is_hidden.into()))
    }
}
