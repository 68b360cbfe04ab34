//! Starts the browsers that runs need.

use crate::browser::{self, Browser, LaunchOptions};
use crate::secret::Redactor;
use std::cell::Cell;

#[derive(Clone)]
pub struct BrowserProvider {
    /// A browser that was not found is an error only for a case that gets as far as needing one.
    options: browser::Result<LaunchOptions>,
}

impl BrowserProvider {
    pub fn new(options: browser::Result<LaunchOptions>) -> Self {
        Self { options }
    }

    /// The browser's environment leaves out every variable that holds one of the redactor's secrets.
    pub fn launch_options(&self, redactor: &Redactor) -> browser::Result<LaunchOptions> {
        let mut options = self.options.clone()?;
        options
            .environment
            .retain(|(name, value)| name.eq_ignore_ascii_case("PATH") || !redactor.reveals(&value.to_string_lossy()));
        Ok(options)
    }

    pub async fn new_browser(&self, redactor: &Redactor) -> browser::Result<Browser> {
        Browser::launch(&self.launch_options(redactor)?).await
    }
}

/// The browser that the cases of one run use in turn. Each conversation has a context of its own in it.
pub struct SharedBrowser {
    provider: BrowserProvider,
    idle: Cell<Option<Browser>>,
}

impl SharedBrowser {
    pub fn new(provider: BrowserProvider) -> Self {
        Self { provider, idle: Cell::default() }
    }

    pub async fn take(&self, redactor: &Redactor) -> browser::Result<Browser> {
        match self.idle.take().filter(Browser::is_alive) {
            Some(browser) => Ok(browser),
            None => self.provider.new_browser(redactor).await,
        }
    }

    /// A remote browser is let go, since its session could time out while we judge, and others may be waiting for it.
    pub async fn put_back(&self, browser: Browser) {
        if browser.is_local() { self.idle.set(Some(browser)) } else { browser.close().await }
    }

    pub async fn close(&self) {
        if let Some(browser) = self.idle.take() {
            browser.close().await;
        }
    }
}
