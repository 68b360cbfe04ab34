//! The settings that all runs of a process share. They are plain values, so a server can hand them to its threads.

use super::{BrowserProvider, JudgeSettings};
use crate::browser::{NetworkAccess, Proxy, RefusedSignIns, SavedState};
use crate::history::HistorySettings;
use crate::secret::{EnvVars, HostPolicy};
use crate::{llm, tracker};
use reqwest::header::{HeaderName, HeaderValue};
use secrecy::SecretString;

/// `Runner::new` combines them with the variables of one run.
pub struct RunSettings {
    pub browser: BrowserProvider,
    /// With None, the browser gets no headers, proxy or sign-in, whatever the variables say.
    pub access: Option<AccessSettings>,
    /// With None, the rules judge decides and no model is used.
    pub judge: Option<JudgeSettings>,
    pub history: HistorySettings,
}

/// How the browser reaches a site that is not public.
#[derive(Default)]
pub struct AccessSettings {
    pub state: Option<SavedState>,
    /// Each is written as `Name: value`.
    pub headers: Vec<String>,
    pub header_hosts: Vec<String>,
    pub proxy: Option<String>,
    pub allows_local_network: bool,
    /// All runs share them, because a server would otherwise try a refused password again in each run.
    pub refused_sign_ins: RefusedSignIns,
}

#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    /// The message does not repeat the header, which may be a secret.
    #[error("A header in --header or CHATBOT_HEADERS is not valid. Write it as 'Name: value'.")]
    Header,
    #[error("{0}")]
    Proxy(String),
    #[error("--judge llm needs a language model. To choose one, set CHATBOT_MODEL to vendor/model.")]
    NoModel,
    #[error("This build has no local judge. Install chatbot-tester with the cargo feature local-judge.")]
    NoLocalJudge,
    #[error(transparent)]
    Model(#[from] llm::SettingsError),
    #[error(transparent)]
    Tracker(#[from] tracker::AddressError),
}

impl RunSettings {
    /// Settings that use nothing but the browser.
    pub fn new(browser: BrowserProvider) -> Self {
        Self { browser, access: None, judge: None, history: HistorySettings::default() }
    }
}

impl AccessSettings {
    /// Adds the headers and the proxy that the variables name.
    pub fn resolve(&self, env: &EnvVars) -> Result<NetworkAccess, SettingsError> {
        let listed = env.text("CHATBOT_HEADERS").unwrap_or_default();
        let headers =
            listed.lines().filter(|line| !line.trim().is_empty()).chain(self.headers.iter().map(String::as_str));
        let proxy = self.proxy.clone().or(env.text("CHATBOT_PROXY"));
        Ok(NetworkAccess {
            state: self.state.clone(),
            headers: headers.map(parse_header).collect::<Option<_>>().ok_or(SettingsError::Header)?,
            header_hosts: Some(HostPolicy::new(&self.header_hosts.join(","))).filter(|hosts| !hosts.allows_all()),
            proxy: proxy
                .as_deref()
                .map(Proxy::read)
                .transpose()
                .map_err(|why| SettingsError::Proxy(why.to_string()))?,
            allows_local_network: self.allows_local_network,
            refusals: self.refused_sign_ins.clone(),
        })
    }
}

fn parse_header(written: &str) -> Option<(String, SecretString)> {
    let (name, value) = written.split_once(':').map(|(name, value)| (name.trim(), value.trim()))?;
    (HeaderName::try_from(name).is_ok() && HeaderValue::from_str(value).is_ok()).then(|| (name.into(), value.into()))
}
