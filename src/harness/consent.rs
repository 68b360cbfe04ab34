//! Which namespaces the user has granted. A run borrows more by asking `lends`, so it has nothing to put back.

use super::manifest::Namespace;
use super::settings::Settings;
use super::{Error, Result};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ConsentMode {
    #[default]
    AllButSensitive,
    All,
    Custom,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub mode: ConsentMode,
    /// Counts in the mode `custom`.
    pub granted: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
struct Remembered {
    format_version: u32,
    expires: String,
    #[serde(flatten)]
    choice: Choice,
}

#[derive(Default)]
pub struct Consent {
    choice: Mutex<Choice>,
    /// Granted for as long as this process lives.
    passing: Vec<String>,
    /// None remembers nothing.
    file: Option<PathBuf>,
    lifetime: SignedDuration,
}

impl Consent {
    /// A choice that has expired, or cannot be read, gives way to the default.
    pub fn load(file: Option<PathBuf>, passing: Vec<String>, settings: &Settings) -> Self {
        let file = file.filter(|_| settings.remember_consent);
        let remembered = file.as_ref().and_then(|file| serde_json::from_slice(&std::fs::read(file).ok()?).ok());
        let holds = |remembered: &Remembered| {
            remembered.format_version == FORMAT_VERSION
                && remembered.expires.parse().is_ok_and(|expires: Timestamp| expires > Timestamp::now())
        };
        let usual = Choice { mode: settings.default_script_consent_mode, granted: BTreeSet::new() };
        let choice = remembered.filter(holds).map_or(usual, |remembered| remembered.choice).into();
        let lifetime = SignedDuration::from_hours(24 * i64::from(settings.consent_remember_days));
        Self { choice, passing, file, lifetime }
    }

    pub fn choice(&self) -> Choice {
        self.held().clone()
    }

    /// The choice holds from now on, even if it cannot be remembered.
    pub fn choose(&self, choice: Choice) -> Result<()> {
        *self.held() = choice.clone();
        let Some(file) = &self.file else { return Ok(()) };
        let expires = Timestamp::now().saturating_add(self.lifetime).unwrap_or(Timestamp::MAX).to_string();
        let remembered = Remembered { format_version: FORMAT_VERSION, expires, choice };
        let write = || crate::atomic::write_private(file, &serde_json::to_vec_pretty(&remembered)?);
        write().map_err(|error| {
            Error::Internal(format!("The choice applies now, but could not be saved in {}: {error}.", file.display()))
        })
    }

    /// Whether a run has this namespace.
    pub fn lends(&self, namespace: &Namespace) -> bool {
        !namespace.sensitive || self.grants(&namespace.namespace)
    }

    /// Whether the user has granted the sensitive namespace of this name.
    pub fn grants(&self, name: &str) -> bool {
        let choice = self.held();
        let is_chosen =
            choice.mode == ConsentMode::All || (choice.mode == ConsentMode::Custom && choice.granted.contains(name));
        is_chosen || self.is_passing(name)
    }

    pub fn is_passing(&self, name: &str) -> bool {
        self.passing.iter().any(|passing| passing == name)
    }

    fn held(&self) -> MutexGuard<'_, Choice> {
        self.choice.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_beats_the_default_until_it_expires() {
        let folder = tempfile::tempdir().unwrap();
        let load = |text: &str| {
            let settings = Settings::read(format!("[dev]\n{text}").as_bytes(), false).unwrap().0;
            Consent::load(Some(folder.path().join("new/consent.json")), Vec::new(), &settings)
        };
        let choice = Choice { mode: ConsentMode::Custom, granted: ["workspace".into()].into() };
        load("").choose(choice.clone()).unwrap();
        assert_eq!(load("defaultScriptConsentMode = 'all'").choice(), choice);
        assert_eq!(load("rememberConsent = false").choice().mode, ConsentMode::AllButSensitive);
        load("consentRememberDays = 0").choose(choice).unwrap();
        assert_eq!(load("defaultScriptConsentMode = 'all'").choice().mode, ConsentMode::All);
    }
}
