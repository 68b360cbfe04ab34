//! Loads the app's pages, and waits until they have settled.

use super::{Error, Harness, Result};
use crate::browser::{self, Browser, Page};
use crate::widget::controls::References;
use crate::widget::{Pause, Tickers, controls, has_nothing_scheduled, millis};
use std::sync::PoisonError;
use std::time::Duration;
use tokio::time::{Instant, sleep};
use url::Url;

const LOAD_TIMEOUT: Duration = Duration::from_secs(60);
/// A page has settled once no request is pending and it has not changed for this long.
const QUIET_PERIOD: Duration = Duration::from_millis(200);
/// The same for a page in which no timer, animation or answer is due: the time in which it draws what it has.
const DRAWING: Duration = Duration::from_millis(35);
const POLL: Duration = Duration::from_millis(12);
/// A page with a clock or an animation never stops changing, so it counts as settled this long after its last request.
const MAX_ANIMATION_WAIT: Duration = Duration::from_millis(1500);
const SETTLE_TIMEOUT: Duration = Duration::from_secs(10);

/// Puts the page back when it is dropped.
struct PageInUse<'a> {
    harness: &'a Harness,
    page: Page,
    references: References,
}

impl Drop for PageInUse<'_> {
    fn drop(&mut self) {
        *self.harness.page.write().unwrap_or_else(PoisonError::into_inner) = self.page.clone();
        self.harness.references.swap(&self.references);
        self.harness.activity.forget_errors();
    }
}

impl Harness {
    /// Opens an address of the app, or with None reloads the page. It also recovers a page that has crashed or left the app.
    pub async fn navigate(&self, address: Option<&str>) -> Result<Url> {
        self.server.in_development().await.map_err(Error::NotInDevelopment)?;
        let (app, is_own) = (&self.server.url, |url: &Url| url.origin() == self.server.url.origin());
        let url = match address {
            Some(address) => self.address_of(address)?,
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
            let loaded = self.page().reload(LOAD_TIMEOUT).await?;
            return self.finish_loading(&url, loaded).await.map(|()| url);
        }
        self.load(&url).await.map(|()| url)
    }

    /// Undoes what scripts have set up in the browser, and opens the app's own address, where a replay starts too.
    pub(super) async fn start_over(&self) -> Result<()> {
        // A page that has crashed is replaced below.
        self.page().reset().await.ok();
        self.activity.forget_errors();
        self.navigate(Some(self.server.url.as_str())).await.map(drop)
    }

    pub(super) fn address_of(&self, path: &str) -> Result<Url> {
        let outside = || Error::Script(format!("{path:?} is not an address of the app; give a path such as /cart"));
        self.server.url.join(path).ok().filter(|url| url.origin() == self.server.url.origin()).ok_or_else(outside)
    }

    /// Does the work in a page with no cookies or storage, at the app's own address, and then goes back to the page in use.
    pub(super) async fn in_fresh_page<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let earlier = PageInUse { harness: self, page: self.page(), references: References::default() };
        self.references.swap(&earlier.references);
        self.activity.forget_errors();
        self.replace_page().await?;
        self.chat.lock().await.take();
        self.load(&self.server.url).await?;
        let done = work.await;
        self.chat.lock().await.take();
        Ok(done)
    }

    /// This loses the cookies and the storage, so it is the last resort.
    pub(super) async fn replace_page(&self) -> Result<()> {
        let mut held = self.browser.lock().await;
        let browser = held.as_mut().ok_or(browser::Error::Closed)?;
        if !browser.is_alive() {
            *browser = Browser::launch(&self.launch_options).await?;
        }
        let page = browser.new_page(self.page_options.clone()).await?;
        *self.page.write().unwrap_or_else(PoisonError::into_inner) = page;
        Ok(())
    }

    pub(super) async fn load(&self, url: &Url) -> Result<()> {
        let loaded = self.page().navigate(url.as_str(), LOAD_TIMEOUT).await?;
        self.finish_loading(url, loaded).await
    }

    async fn finish_loading(&self, url: &Url, loaded: std::result::Result<(), String>) -> Result<()> {
        let page = self.page();
        if let Some(why) = page.take_refusal().or(loaded.err()) {
            return Err(Error::App(self.redactor.redact(&format!("{url} did not load: {why}."))));
        }
        self.settle(&page).await
    }

    /// Waits until the page has finished reacting to an action, so that scripts need no sleeps.
    pub(super) async fn settle(&self, page: &Page) -> Result<()> {
        let (started, mut busy_at) = (Instant::now(), Instant::now());
        while started.elapsed() < SETTLE_TIMEOUT && busy_at.elapsed() < MAX_ANIMATION_WAIT {
            if page.is_loading() || self.activity.is_waiting() {
                busy_at = Instant::now();
            } else if busy_at.elapsed() > DRAWING {
                let quiet = busy_at.elapsed().min(controls::stillness(page).await?);
                let (spent, left) = (millis(quiet), millis(QUIET_PERIOD.saturating_sub(quiet)));
                let pause = Pause { spent, left, sent_at: None, tickers: Tickers::AfterTickInPause };
                let is_at_rest = async || {
                    page.awaits_no_answer(QUIET_PERIOD + started.elapsed()) && has_nothing_scheduled(page, pause).await
                };
                if left == 0 || (quiet > DRAWING && is_at_rest().await) {
                    break;
                }
            }
            sleep(POLL).await;
        }
        Ok(())
    }
}
