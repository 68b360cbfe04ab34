//! The development harness: a browser on an app in development mode, with its logs and its source.

mod adapter;
mod consent;
pub mod conversation;
mod error;
mod manifest;
mod navigation;
pub mod panel;
mod redaction;
pub mod script;
mod server;
pub mod settings;
#[cfg(test)]
mod tests;
pub mod tools;
mod workspace;
mod xopat;

pub use consent::Consent;
pub use error::{Error, Result};
pub use manifest::describe;
pub use server::{AppAccess, AppServer, HOW_TO_REPORT, ServerOptions};
pub use settings::{Mode, Settings};
pub use workspace::{SIGN_IN, Workspace, secrets_among, sign_in};

use crate::browser::{self, Activity, Browser, LaunchOptions, Page, PageOptions};
use crate::secret::HostPolicy;
use crate::widget::{self, AttachedChat, controls};
use redaction::Redaction;
use secrecy::SecretString;
use std::sync::{Arc, PoisonError, RwLock};
use tokio::sync::Mutex;
use url::Url;

/// What a harness is built from.
pub struct HarnessConfig {
    pub server: Arc<AppServer>,
    pub settings: Settings,
    pub workspace: Workspace,
    pub consent: Consent,
    pub secrets: Vec<SecretString>,
    pub hosts: HostPolicy,
    pub browser: browser::Result<LaunchOptions>,
}

pub struct Harness {
    pub server: Arc<AppServer>,
    pub settings: Settings,
    pub redactor: Redaction,
    workspace: Workspace,
    consent: Arc<Consent>,
    activity: Arc<Activity>,
    page: RwLock<Page>,
    page_options: PageOptions,
    chat: Mutex<Option<AttachedChat>>,
    /// The elements that snapshots have named.
    references: controls::References,
    /// Held for each screenshot, because capturing a part of the page briefly changes the viewport.
    screenshot_lock: Mutex<()>,
    /// Held while source maps are looked up, since the page has one debugger.
    source_map_lock: Mutex<()>,
    /// None once it has been closed.
    browser: Mutex<Option<Browser>>,
    launch_options: LaunchOptions,
}

impl Harness {
    /// Starts a browser on the app. It checks development mode itself, so that no caller can forget to.
    pub async fn open(parts: HarnessConfig) -> Result<Self> {
        let HarnessConfig { server, settings, workspace, consent, secrets, hosts, browser } = parts;
        server.in_development().await.map_err(Error::NotInDevelopment)?;
        let launch_options = browser?;
        let browser = Browser::launch(&launch_options).await?;
        let consent = Arc::new(consent);
        let redactor = Redaction::new(secrets, consent.clone());
        redactor.add_sign_in(&workspace.sign_in_values());
        if let Some(adapter) = server.adapter() {
            redactor.add_privacy_filter(adapter, &server.url);
        }
        let activity = Arc::new(Activity::new(settings.console_log_buffer_size));
        let page_options = PageOptions {
            script: widget::SCRIPT,
            page_script: Some(widget::TIMERS_SCRIPT),
            viewport: widget::USUAL_VIEWPORT,
            hosts,
            activity: Some(activity.clone()),
            access: server.access.network.clone(),
            home: Some(server.url.origin()),
            ..PageOptions::default()
        };
        let page = browser.new_page(page_options.clone()).await?.into();
        let ((chat, references, screenshot_lock, source_map_lock), browser) =
            (Default::default(), Some(browser).into());
        let harness = Self {
            server,
            settings,
            redactor,
            workspace,
            consent,
            activity,
            page,
            page_options,
            chat,
            references,
            screenshot_lock,
            source_map_lock,
            browser,
            launch_options,
        };
        harness.load(&harness.server.url).await?;
        harness.detect_private_data().await;
        Ok(harness)
    }

    pub async fn close(&self) {
        if let Some(browser) = self.browser.lock().await.take() {
            browser.close().await;
        }
    }

    fn page(&self) -> Page {
        self.page.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The page, if the server still reports development mode and the page still shows the app. Every script and every
    /// helper call starts with this check.
    async fn checked_page(&self) -> Result<Page> {
        self.server.in_development().await.map_err(Error::NotInDevelopment)?;
        let page = self.page();
        match Url::parse(&page.url()?).map(|url| url.origin()) {
            Ok(origin) if origin == self.server.url.origin() => Ok(page),
            Ok(origin) if origin.is_tuple() => Err(Error::LeftTheApp(origin.ascii_serialization())),
            _ => Err(Error::LeftTheApp("a blank or an error page".into())),
        }
    }
}
