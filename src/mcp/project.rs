//! Opens an app for `mcp` and `dev`: it reads the workspace and its settings, starts the server and opens the harness.

use crate::digest;
use crate::harness::{
    self, AppAccess, AppServer, Consent, HOW_TO_REPORT, Harness, HarnessConfig, ServerOptions, Settings, Workspace,
    settings,
};
use crate::job::{BrowserProvider, files};
use crate::secret::{HostPolicy, Redactor, tokens_in};
use secrecy::SecretString;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use url::{Origin, Url};

const LARGEST_SETTINGS: u64 = 1 << 20;
const ACCESS_WITHHELD: &str = "The saved sign-in, the headers and --allow-local-network were not used. They are for the \
    app on the command line, or for the hosts in `CHATBOT_ALLOWED_HOSTS` if that is set.";

/// What the flags and the variables say about the app under test.
pub struct AppSettings {
    pub workspace: PathBuf,
    /// With None, the workspace is searched for one.
    pub settings_file: Option<PathBuf>,
    pub grants: Vec<String>,
    /// Starts the app's server, unless it is empty.
    pub command: Vec<OsString>,
    /// Where the user's consent is remembered, and the script that Node preloads is kept.
    pub state_folder: Option<PathBuf>,
    /// The secrets among the variables.
    pub secrets: Vec<SecretString>,
    pub hosts: HostPolicy,
    /// The error names the flag, the variable or the file that is wrong.
    pub access: Result<AppAccess, String>,
    /// If an agent may choose the app, these are the only origins that get the sign-in and the headers.
    pub access_origins: Option<Vec<Origin>>,
    /// The user's own `NODE_OPTIONS`.
    pub node_options: String,
    pub browser: BrowserProvider,
    /// Shows a note to the user.
    pub notify: fn(&str),
}

/// The variant says whose fault it is. Its text has been redacted.
#[derive(Debug, thiserror::Error)]
pub enum AppError {
    /// A flag, a variable or the settings file is wrong.
    #[error("{0}")]
    Settings(String),
    /// The app did not start, or is not in development mode.
    #[error("{0}")]
    App(String),
    #[error("{0}")]
    Browser(String),
}

/// A workspace and its settings, as they were when they were read.
pub struct Project<'a> {
    pub settings: Settings,
    pub redactor: Redactor,
    app: &'a AppSettings,
    secrets: Vec<SecretString>,
    workspace: Workspace,
}

impl AppSettings {
    pub fn access(&self) -> Result<&AppAccess, AppError> {
        self.access.as_ref().map_err(|why| AppError::Settings(why.clone()))
    }

    fn withholds_access_from(&self, url: &Url) -> bool {
        self.access.as_ref().is_ok_and(AppAccess::is_privileged)
            && self.access_origins.as_ref().is_some_and(|origins| !origins.contains(&url.origin()))
    }

    fn find_settings_file(&self) -> Option<PathBuf> {
        let mut defaults = settings::FILES.into_iter().map(|name| self.workspace.join(name));
        self.settings_file.clone().or_else(|| defaults.find(|path| path.is_file()))
    }

    fn read_settings_file(&self) -> Result<Settings, AppError> {
        let Some(path) = self.find_settings_file() else { return Ok(Settings::default()) };
        let name = path.strip_prefix(".").unwrap_or(&path).display().to_string();
        let bytes = files::read(&path, LARGEST_SETTINGS).map_err(|error| AppError::Settings(error.to_string()))?;
        let is_json = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
        let (settings, warnings) =
            Settings::read(&bytes, is_json).map_err(|problem| AppError::Settings(files::describe(&name, &problem)))?;
        warnings.iter().for_each(|warning| (self.notify)(&files::diagnostic("warning", &name, warning)));
        Ok(settings)
    }
}

impl<'a> Project<'a> {
    pub fn read(app: &'a AppSettings, url: &Url) -> Result<Self, AppError> {
        let settings = app.read_settings_file()?;
        let workspace = Workspace::open(&app.workspace, &settings.roots).map_err(AppError::Settings)?;
        let tokens = tokens_in(url.as_str()).into_iter().map(SecretString::from).collect();
        let secrets = [app.secrets.clone(), app.access()?.secrets(), workspace.secrets(), tokens].concat();
        Ok(Self { settings, redactor: Redactor::new(&secrets), app, secrets, workspace })
    }

    /// The files that every run reads.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let seed = self.workspace.seed_paths(true, Some(&self.settings.sources));
        let inside = seed.iter().chain(&self.settings.server_log_file).map(|path| self.app.workspace.join(path));
        inside.chain(self.app.find_settings_file()).collect()
    }

    /// With an empty command, the server is one that runs already.
    pub async fn start_server(&self, url: Url, command: &[OsString]) -> Result<Arc<AppServer>, AppError> {
        if let Some(refusal) = self.app.hosts.refusal(url.as_str()) {
            return Err(AppError::Settings(format!("The app was not opened: {refusal}.")));
        }
        let access = self.app.access()?;
        let options = ServerOptions {
            access: if self.app.withholds_access_from(&url) { access.unprivileged() } else { access.clone() },
            probe_folder: self.app.state_folder.clone(),
            node_options: self.app.node_options.clone(),
        };
        let server = AppServer::start(url, command, &self.settings, &self.workspace.path, options).await;
        server.map(Arc::new).map_err(|why| AppError::Settings(self.redactor.redact(&why)))
    }

    pub async fn open(self, server: Arc<AppServer>) -> Result<Harness, AppError> {
        let Self { settings, redactor, app, secrets, workspace } = self;
        let unavailable = |why: &str| AppError::App(redactor.redact(why));
        server.await_start().await.map_err(|why| unavailable(&why))?;
        // No browser starts for an app that is not in development mode.
        let withheld =
            if app.withholds_access_from(&server.url) { format!(" {ACCESS_WITHHELD}") } else { String::new() };
        let proof =
            server.in_development().await.map_err(|why| unavailable(&format!("{why}{withheld}\n{HOW_TO_REPORT}")))?;
        (app.notify)(&redactor.redact(&format!("{} is in development mode, by {proof}.{withheld}", server.url)));
        let id = digest::of_json(&serde_json::json!([
            workspace.path.to_string_lossy(),
            server.url.origin().ascii_serialization()
        ]));
        let file = app.state_folder.as_ref().map(|folder| folder.join("consent").join(format!("{id}.json")));
        let parts = HarnessConfig {
            consent: Consent::load(file, app.grants.clone(), &settings),
            browser: app.browser.launch_options(&redactor),
            hosts: app.hosts.clone(),
            secrets,
            server,
            settings,
            workspace,
        };
        let harness = Harness::open(parts).await.map_err(|error| match error {
            harness::Error::Browser(_) => AppError::Browser(redactor.redact(&error.to_string())),
            _ => unavailable(&error.to_string()),
        })?;
        for grant in &app.grants {
            if harness.namespaces().await.is_ok_and(|known| known.iter().all(|known| known.namespace != *grant)) {
                (app.notify)(&format!("warning: --grant {grant} names no namespace of this app, so it has no effect."));
            }
        }
        Ok(harness)
    }
}
