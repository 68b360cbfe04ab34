//! The development harness: a browser on an app in development mode, with its logs and its source.

mod adapter;
mod consent;
pub mod conversation;
mod error;
mod manifest;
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
pub use server::{AppServer, HOW_TO_REPORT};
pub use settings::{Mode, Settings};
pub use workspace::{SIGN_IN, Workspace, secrets_among, sign_in};

use crate::browser::{self, Activity, Browser, LaunchOptions, Page, PageOptions};
use crate::secret::HostPolicy;
use crate::widget::{self, AttachedChat, controls};
use redaction::Redaction;
use secrecy::SecretString;
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep};
use url::Url;

const LOAD_TIMEOUT: Duration = Duration::from_secs(60);
/// A page has settled once no request is pending and it has not changed for this long.
const QUIET_PERIOD: Duration = Duration::from_millis(200);
/// A page with a clock or an animation never stops changing, so it counts as settled this long after its last request.
const MAX_ANIMATION_WAIT: Duration = Duration::from_millis(1500);
const SETTLE_TIMEOUT: Duration = Duration::from_secs(10);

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
    /// Held for each screenshot, because capturing a part of the page briefly changes the viewport.
    screenshot_lock: Mutex<()>,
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
            viewport: widget::USUAL_VIEWPORT,
            hosts,
            activity: Some(activity.clone()),
            ..PageOptions::default()
        };
        let page = browser.new_page(page_options.clone()).await?.into();
        let ((chat, screenshot_lock), browser) = (Default::default(), Some(browser).into());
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
            screenshot_lock,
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

    /// Opens an address of the app, or with None reloads the page. It also recovers a page that has crashed or left the app.
    pub async fn navigate(&self, address: Option<&str>) -> Result<Url> {
        self.server.in_development().await.map_err(Error::NotInDevelopment)?;
        let (app, is_own) = (&self.server.url, |url: &Url| url.origin() == self.server.url.origin());
        let url = match address {
            Some(address) => {
                let outside =
                    || Error::Script(format!("{address:?} is not an address of the app; give a path such as /cart"));
                app.join(address).ok().filter(is_own).ok_or_else(outside)?
            }
            None => self.page().url().ok().and_then(|url| url.parse().ok()).filter(is_own).unwrap_or(app.clone()),
        };
        let page = self.page();
        self.recover_page(&page, async || page.ping().await).await;
        if self.page().url().is_err() {
            self.replace_page().await?;
        }
        self.page().close_popups().await?;
        // Going to the same address with a fragment would only scroll.
        if url.fragment().is_some() && self.page().url()? == url.as_str() {
            self.page().navigate("about:blank", LOAD_TIMEOUT).await?.ok();
        }
        self.load(&url).await.map(|()| url)
    }

    /// This loses the cookies and the storage, so it is the last resort.
    async fn replace_page(&self) -> Result<()> {
        let mut held = self.browser.lock().await;
        let browser = held.as_mut().ok_or(browser::Error::Closed)?;
        if !browser.is_alive() {
            *browser = Browser::launch(&self.launch_options).await?;
        }
        let page = browser.new_page(self.page_options.clone()).await?;
        *self.page.write().unwrap_or_else(PoisonError::into_inner) = page;
        Ok(())
    }

    async fn load(&self, url: &Url) -> Result<()> {
        let page = self.page();
        let loaded = page.navigate(url.as_str(), LOAD_TIMEOUT).await?;
        if let Some(why) = page.take_refusal().or(loaded.err()) {
            return Err(Error::App(self.redactor.redact(&format!("{url} did not load: {why}."))));
        }
        self.settle(&page).await
    }

    /// Waits until the page has finished reacting to an action, so that scripts need no sleeps.
    async fn settle(&self, page: &Page) -> Result<()> {
        let (started, mut busy_at) = (Instant::now(), Instant::now());
        while started.elapsed() < SETTLE_TIMEOUT && busy_at.elapsed() < MAX_ANIMATION_WAIT {
            if page.is_loading() || self.activity.is_waiting() {
                busy_at = Instant::now();
            } else if busy_at.elapsed() > QUIET_PERIOD && controls::stillness(page).await? > QUIET_PERIOD {
                break;
            }
            sleep(Duration::from_millis(25)).await;
        }
        Ok(())
    }
}
