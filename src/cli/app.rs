//! Sets up the harness for `dev` and `mcp`: the workspace, its settings, the server, and the first wall.

use super::args::AppOptions;
use super::exit::Exit;
use super::{console, environment, files};
use crate::digest;
use crate::harness::{
    self, AppServer, Consent, HOW_TO_REPORT, Harness, Parts, Settings, Workspace, secrets_among, settings, sign_in,
};
use crate::secret::{Redactor, Vault, tokens_in};
use secrecy::SecretString;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use url::Url;

const LARGEST_SETTINGS: u64 = 1 << 20;
const LARGEST_SIGN_IN: u64 = 20 << 20;

pub struct Refusal {
    pub exit: Exit,
    pub why: String,
}

impl From<String> for Refusal {
    fn from(why: String) -> Self {
        Self { exit: Exit::Usage, why }
    }
}

pub struct Project {
    pub settings: Settings,
    pub redactor: Redactor,
    secrets: Vec<SecretString>,
    workspace: Workspace,
}

impl Project {
    pub fn read(options: &AppOptions, url: &Url, vault: &Vault) -> Result<Self, String> {
        let settings = read_settings(options)?;
        let workspace = Workspace::open(&options.workspace, &settings.roots)?;
        let tokens = tokens_in(url.as_str()).into_iter().map(SecretString::from).collect();
        let secrets =
            [vault.always_hidden(), secrets_among(environment::variables()), workspace.secrets(), tokens].concat();
        Ok(Self { settings, redactor: Redactor::new(&secrets), secrets, workspace })
    }

    /// The files that every run reads.
    pub fn inputs(&self, options: &AppOptions) -> Vec<PathBuf> {
        let seed = self.workspace.seed_paths(true, Some(&self.settings.sources));
        let inside = seed.iter().chain(&self.settings.server_log_file).map(|path| options.workspace.join(path));
        inside.chain(settings_file(options)).collect()
    }

    pub async fn server(&self, url: Url, command: &[OsString]) -> Result<Arc<AppServer>, Refusal> {
        if let Some(refusal) = environment::vault().allowed_hosts().refusal(url.as_str()) {
            return Err(format!("the app was not opened: {refusal}").into());
        }
        let server = AppServer::start(url, command, &self.settings, &self.workspace.path).await;
        Ok(Arc::new(server.map_err(|why| self.redactor.redact(&why))?))
    }

    pub async fn open(self, server: Arc<AppServer>, options: &AppOptions) -> Result<Harness, Refusal> {
        let Self { settings, redactor, secrets, workspace } = self;
        let refuse = |exit, why: &str| Refusal { exit, why: redactor.redact(why) };
        server.await_start().await.map_err(|why| refuse(Exit::Blocked, &why))?;
        // The first wall, which stands before a browser is even looked for.
        let proof =
            server.in_development().await.map_err(|why| refuse(Exit::Blocked, &format!("{why}\n{HOW_TO_REPORT}")))?;
        console::note(&redactor.redact(&format!("{} is in development mode, by {proof}.", server.url)));
        let app = digest::of_json(&serde_json::json!([
            workspace.path.to_string_lossy(),
            server.url.origin().ascii_serialization()
        ]));
        let file = environment::state_folder().map(|folder| folder.join("consent").join(format!("{app}.json")));
        let parts = Parts {
            consent: Consent::load(file, options.grant.clone(), &settings),
            browser: environment::launch_options(options.headed, &redactor),
            hosts: environment::vault().allowed_hosts(),
            secrets,
            server,
            settings,
            workspace,
        };
        let harness = Harness::open(parts).await.map_err(|error| {
            refuse(
                if matches!(error, harness::Error::Browser(_)) { Exit::TesterFailed } else { Exit::Blocked },
                &error.to_string(),
            )
        })?;
        warn_of_unknown_grants(&harness, &options.grant).await;
        Ok(harness)
    }
}

pub fn holds_sign_in(path: &Path) -> bool {
    // A pipe can be read only once.
    let bytes = path.is_file().then(|| files::read(path, LARGEST_SIGN_IN).ok()).flatten();
    bytes.is_some_and(|bytes| !sign_in::values_in(&crate::case::decode_lossy(&bytes)).is_empty())
}

async fn warn_of_unknown_grants(harness: &Harness, grants: &[String]) {
    for grant in grants {
        if harness.namespaces().await.is_ok_and(|known| known.iter().all(|known| known.namespace != *grant)) {
            console::note(&format!("warning: --grant {grant} names no namespace of this app"));
        }
    }
}

fn settings_file(options: &AppOptions) -> Option<PathBuf> {
    let usual = || settings::FILES.into_iter().map(|name| options.workspace.join(name)).find(|path| path.is_file());
    options.settings.clone().or_else(usual)
}

fn read_settings(options: &AppOptions) -> Result<Settings, String> {
    let Some(path) = settings_file(options) else { return Ok(Settings::default()) };
    let name = path.strip_prefix(".").unwrap_or(&path).display().to_string();
    match Settings::read(
        &files::read(&path, LARGEST_SETTINGS)?,
        path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json")),
    ) {
        Ok((settings, warnings)) => {
            warnings.iter().for_each(|warning| console::diagnostic("warning", &name, warning));
            Ok(settings)
        }
        Err(error) => Err(console::worded(&name, &error)),
    }
}
