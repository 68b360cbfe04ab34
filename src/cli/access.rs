//! Reads the flags that get the browser to a site that is not public.

use super::args::Reach;
use super::environment;
use super::files::read_text;
use crate::browser::{self, Access, LaunchOptions, Proxy, Refusals, SavedState};
use crate::secret::{HostPolicy, Redactor, Vault};
use base64::Engine;
use regex::Regex;
use reqwest::header::{HeaderName, HeaderValue};
use secrecy::SecretString;
use std::path::Path;
use std::sync::{Arc, LazyLock};

const LARGEST_STATE: u64 = 50 << 20;
const LARGEST_AUTHORITY: u64 = 5 << 20;

/// The runs of a server share them, since each case of a scheduled folder is a run of its own.
static REFUSALS: LazyLock<Refusals> = LazyLock::new(Refusals::default);

#[derive(Default)]
pub struct Way {
    pub access: Arc<Access>,
    pub headed: bool,
    authorities: Vec<String>,
}

impl Way {
    pub fn read(reach: &Reach, state: Option<&Path>, headed: bool, vault: &Vault) -> Result<Self, String> {
        let read_state = |file: &Path| {
            SavedState::read(&read_text(file, LARGEST_STATE)?)
                .map_err(|why| format!("{} cannot be used: {why}", file.display()))
        };
        let listed = vault.text("CHATBOT_HEADERS").unwrap_or_default();
        let headers =
            listed.lines().filter(|line| !line.trim().is_empty()).chain(reach.header.iter().map(String::as_str));
        let hosts = HostPolicy::new(&reach.header_host.join(","));
        let access = Access {
            state: state.map(read_state).transpose()?,
            headers: headers.map(header).collect::<Result<_, _>>()?,
            header_hosts: Some(hosts).filter(|hosts| !hosts.allows_all()),
            proxy: reach.proxy.clone().or(vault.text("CHATBOT_PROXY")).as_deref().map(Proxy::read).transpose()?,
            allows_local_network: reach.allow_local_network,
            refusals: REFUSALS.clone(),
        };
        let authorities = reach.ca.iter().map(|file| authorities(file)).collect::<Result<Vec<_>, _>>()?.concat();
        Ok(Self { access: Arc::new(access), headed, authorities })
    }

    pub fn launch_options(&self, redactor: &Redactor) -> browser::Result<LaunchOptions> {
        Ok(LaunchOptions {
            authorities: self.authorities.clone(),
            ..environment::launch_options(self.headed, redactor)?
        })
    }
}

/// The error does not repeat it, since it may be a secret.
fn header(written: &str) -> Result<(String, SecretString), &'static str> {
    let is_valid =
        |(name, value): &(&str, &str)| HeaderName::try_from(*name).is_ok() && HeaderValue::from_str(value).is_ok();
    let parts = written.split_once(':').map(|(name, value)| (name.trim(), value.trim())).filter(is_valid);
    parts.map(|(name, value)| (name.into(), value.into())).ok_or("a header is not valid; write it as 'Name: value'")
}

/// Each certificate of a PEM or DER file, in base64.
fn authorities(file: &Path) -> Result<Vec<String>, String> {
    static PEM: LazyLock<Regex> =
        crate::pattern!(r"-----BEGIN CERTIFICATE-----([A-Za-z0-9+/=\s]+)-----END CERTIFICATE-----");
    let bytes = super::files::read(file, LARGEST_AUTHORITY)?;
    if bytes.starts_with(&[0x30, 0x82]) {
        return Ok(vec![base64::engine::general_purpose::STANDARD.encode(bytes)]);
    }
    let text = crate::case::decode_lossy(&bytes);
    let found: Vec<String> = PEM.captures_iter(&text).map(|found| found[1].split_whitespace().collect()).collect();
    Some(found)
        .filter(|found| !found.is_empty())
        .ok_or(format!("{} holds no certificate; give the authority's .pem, .crt or .cer file", file.display()))
}
