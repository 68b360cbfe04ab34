//! Which namespaces the user has granted. A run only reads this, so there is nothing to restore when it ends.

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
pub struct ConsentChoice {
    pub mode: ConsentMode,
    /// Used only in the mode `custom`.
    pub granted: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
struct StoredChoice {
    format_version: u32,
    expires: String,
    #[serde(flatten)]
    choice: ConsentChoice,
}

#[derive(Default)]
pub struct Consent {
    choice: Mutex<ConsentChoice>,
    /// The namespaces of `--grant`, which are never stored.
    granted_by_flag: Vec<String>,
    /// Where the choice is stored, if it is.
    file: Option<PathBuf>,
    lifetime: SignedDuration,
}

impl Consent {
    /// A choice that has expired, or cannot be read, is replaced by the default.
    pub fn load(file: Option<PathBuf>, granted_by_flag: Vec<String>, settings: &Settings) -> Self {
        let file = file.filter(|_| settings.remember_consent);
        let stored = file.as_ref().and_then(|file| serde_json::from_slice(&std::fs::read(file).ok()?).ok());
        let is_valid = |stored: &StoredChoice| {
            stored.format_version == FORMAT_VERSION
                && stored.expires.parse().is_ok_and(|expires: Timestamp| expires > Timestamp::now())
        };
        let default = ConsentChoice { mode: settings.default_script_consent_mode, granted: BTreeSet::new() };
        let choice = stored.filter(is_valid).map_or(default, |stored| stored.choice).into();
        let lifetime = SignedDuration::from_hours(24 * i64::from(settings.consent_remember_days));
        Self { choice, granted_by_flag, file, lifetime }
    }

    pub fn choice(&self) -> ConsentChoice {
        self.lock_choice().clone()
    }

    /// The choice applies at once, even if it cannot be stored.
    pub fn choose(&self, choice: ConsentChoice) -> Result<()> {
        *self.lock_choice() = choice.clone();
        let Some(file) = &self.file else { return Ok(()) };
        let expires = Timestamp::now().saturating_add(self.lifetime).unwrap_or(Timestamp::MAX).to_string();
        let stored = StoredChoice { format_version: FORMAT_VERSION, expires, choice };
        let write = || crate::atomic::write_private(file, &serde_json::to_vec_pretty(&stored)?);
        write().map_err(|error| {
            Error::Internal(format!("The choice applies now, but could not be saved in {}: {error}.", file.display()))
        })
    }

    /// Whether scripts may use this namespace. Only a sensitive one needs a grant.
    pub fn allows(&self, namespace: &Namespace) -> bool {
        !namespace.sensitive || self.grants(&namespace.namespace)
    }

    /// Whether the user has granted the sensitive namespace of this name.
    pub fn grants(&self, name: &str) -> bool {
        let choice = self.lock_choice();
        let is_chosen =
            choice.mode == ConsentMode::All || (choice.mode == ConsentMode::Custom && choice.granted.contains(name));
        is_chosen || self.is_granted_by_flag(name)
    }

    pub fn is_granted_by_flag(&self, name: &str) -> bool {
        self.granted_by_flag.iter().any(|granted| granted == name)
    }

    fn lock_choice(&self) -> MutexGuard<'_, ConsentChoice> {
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
        let choice = ConsentChoice { mode: ConsentMode::Custom, granted: ["workspace".into()].into() };
        load("").choose(choice.clone()).unwrap();
        assert_eq!(load("defaultScriptConsentMode = 'all'").choice(), choice);
        assert_eq!(load("rememberConsent = false").choice().mode, ConsentMode::AllButSensitive);
        load("consentRememberDays = 0").choose(choice).unwrap();
        assert_eq!(load("defaultScriptConsentMode = 'all'").choice().mode, ConsentMode::All);
    }
}
