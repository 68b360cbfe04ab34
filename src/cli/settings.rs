//! Turns flags and variables into the plain values that the modules below `cli` work from.

use super::error::{Error, Result};
use super::flags::{AccessFlags, AppFlags, JudgeFlags};
use super::{console, environment};
use crate::browser::{LaunchOptions, SavedState};
use crate::harness::{AppAccess, secrets_among};
use crate::history::HistorySettings;
use crate::job::JudgeName;
use crate::job::{AccessSettings, BrowserProvider, JudgeSettings, RunSettings, files};
use crate::mcp::AppSettings;
use crate::result::RunResult;
use crate::secret::EnvVars;
use base64::Engine;
use regex::Regex;
use std::ffi::OsString;
use std::path::Path;
use std::sync::LazyLock;

const LARGEST_STATE: u64 = 50 << 20;
const LARGEST_AUTHORITY: u64 = 5 << 20;

pub fn browser(headed: bool) -> BrowserProvider {
    BrowserProvider::new(environment::launch_options(headed))
}

/// Settings with which the browser can reach the site, and with no model and no history.
pub fn with_access(flags: &AccessFlags, state_file: Option<&Path>, headed: bool) -> Result<RunSettings> {
    let access = access(flags, state_file)?;
    Ok(RunSettings { access: Some(access), ..RunSettings::new(browser_trusting(authorities(flags)?, headed)) })
}

pub fn access(flags: &AccessFlags, state_file: Option<&Path>) -> Result<AccessSettings> {
    Ok(AccessSettings {
        state: state_file.map(read_state).transpose()?,
        headers: flags.header.clone(),
        header_hosts: flags.header_host.clone(),
        proxy: flags.proxy.clone(),
        allows_local_network: flags.allow_local_network,
        ..AccessSettings::default()
    })
}

fn authorities(flags: &AccessFlags) -> Result<Vec<String>> {
    Ok(flags.ca.iter().map(|file| read_authorities(file)).collect::<Result<Vec<_>>>()?.concat())
}

fn browser_trusting(authorities: Vec<String>, headed: bool) -> BrowserProvider {
    BrowserProvider::new(environment::launch_options(headed).map(|options| LaunchOptions { authorities, ..options }))
}

pub fn judge(flags: &JudgeFlags) -> JudgeSettings {
    JudgeSettings {
        name: flags.judge,
        cache_folder: environment::cache_folder().filter(|_| !flags.no_cache),
        #[cfg(feature = "local-judge")]
        local_model: local_model(),
    }
}

/// The judge that these results had, for comparing them with a baseline. If that was an LLM, the variables decide.
pub fn judge_of(results: &[RunResult]) -> JudgeSettings {
    let name = match results.first().map(|result| &*result.judge) {
        Some("llm") => None,
        Some("local") if cfg!(feature = "local-judge") => Some(JudgeName::Local),
        _ => Some(JudgeName::Rules),
    };
    judge(&JudgeFlags { judge: name, no_cache: false })
}

/// The results repository of the variables, and the history that `--results` names.
pub fn history(location: Option<&OsString>) -> HistorySettings {
    let count = environment::text("GIT_CONFIG_COUNT").and_then(|count| count.parse::<u16>().ok());
    HistorySettings {
        location: location.cloned(),
        uses_results_repo: true,
        git_config_count: count.unwrap_or(0).into(),
    }
}

pub fn app(flags: &AppFlags, env: &EnvVars) -> AppSettings {
    let access = app_access(flags, env).map_err(|error| error.to_string());
    let authorities = access.as_ref().map(|access| access.authorities.clone()).unwrap_or_default();
    AppSettings {
        workspace: flags.workspace.clone(),
        settings_file: flags.settings.clone(),
        grants: flags.grant.clone(),
        command: flags.command.clone(),
        state_folder: environment::state_folder(),
        secrets: [env.always_hidden(), secrets_among(environment::variables())].concat(),
        hosts: env.allowed_hosts(),
        access,
        access_origins: None,
        node_options: env.text("NODE_OPTIONS").unwrap_or_default(),
        browser: browser_trusting(authorities, flags.headed),
        notify: console::note,
    }
}

fn app_access(flags: &AppFlags, env: &EnvVars) -> Result<AppAccess> {
    let network = access(&flags.access, flags.state.as_deref())?.resolve(env)?;
    Ok(AppAccess { network: network.into(), authorities: authorities(&flags.access)? })
}

#[cfg(feature = "local-judge")]
fn local_model() -> crate::judge::local::Source {
    use crate::judge::local::{Hub, Source};
    use environment::{home, path, text};

    let is_on = |name: &str| {
        text(name).is_some_and(|value| ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str()))
    };
    let default_home = || Some(path("XDG_CACHE_HOME").or(home().map(|home| home.join(".cache")))?.join("huggingface"));
    let hub = || Hub {
        endpoint: text("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
        cache: path("HF_HUB_CACHE")
            .or(path("HUGGINGFACE_HUB_CACHE"))
            .or(path("HF_HOME").or_else(default_home).map(|home| home.join("hub"))),
        token: None,
        is_offline: is_on("HF_HUB_OFFLINE"),
        patience: std::time::Duration::from_secs(
            text("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse().ok()).unwrap_or(30).clamp(1, 3600),
        ),
        progress: if is_on("HF_HUB_DISABLE_PROGRESS_BARS") { |_| Box::new(|_| {}) } else { super::progress::download },
    };
    path("CHATBOT_LOCAL_MODEL").map_or_else(|| Source::Hub(hub()), Source::Folder)
}

fn read_state(file: &Path) -> Result<SavedState> {
    SavedState::read(&files::read_text(file, LARGEST_STATE)?)
        .map_err(|why| Error::Usage(format!("{} cannot be used as a saved sign-in: {why}", file.display())))
}

/// Each certificate of a PEM or DER file, in base64.
fn read_authorities(file: &Path) -> Result<Vec<String>> {
    static PEM: LazyLock<Regex> =
        crate::pattern!(r"-----BEGIN CERTIFICATE-----([A-Za-z0-9+/=\s]+)-----END CERTIFICATE-----");
    let bytes = files::read(file, LARGEST_AUTHORITY)?;
    if bytes.starts_with(&[0x30, 0x82]) {
        return Ok(vec![base64::engine::general_purpose::STANDARD.encode(bytes)]);
    }
    let text = crate::case::decode_lossy(&bytes);
    let found: Vec<String> = PEM.captures_iter(&text).map(|found| found[1].split_whitespace().collect()).collect();
    Some(found).filter(|found| !found.is_empty()).ok_or_else(|| {
        Error::Usage(format!(
            "{} holds no certificate. Give --ca the authority's .pem, .crt or .cer file.",
            file.display()
        ))
    })
}
