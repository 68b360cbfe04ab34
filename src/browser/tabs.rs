//! The windows of one page's context, of which the foremost takes all input.

use super::events::Window;
use super::{Page, Result, lock};
use serde_json::json;

pub struct Tab {
    pub url: String,
    pub is_foremost: bool,
}

impl Page {
    /// In the order in which they were opened.
    fn windows(&self) -> Vec<Window> {
        let mut windows = lock(&self.handler.state).windows.clone();
        windows.sort_by_key(|window| window.opened_at);
        windows
    }

    pub fn tabs(&self) -> Result<Vec<Tab>> {
        let foremost = self.window()?.target;
        Ok(self
            .windows()
            .into_iter()
            .map(|window| Tab { is_foremost: window.target == foremost, url: window.url })
            .collect())
    }

    pub fn window_count(&self) -> usize {
        lock(&self.handler.state).windows.len()
    }

    /// Brings a blank tab to the front.
    pub async fn open_tab(&self) -> Result<()> {
        self.open_window().await?;
        self.select_tab(self.window_count().saturating_sub(1)).await
    }

    /// An index past the last tab changes nothing, here and in `close_tab`.
    pub async fn select_tab(&self, index: usize) -> Result<()> {
        if let Some(chosen) = self.windows().into_iter().nth(index) {
            let windows = &mut lock(&self.handler.state).windows;
            windows.retain(|window| window.target != chosen.target);
            windows.push(Window { is_chosen: true, ..chosen });
        }
        self.call("Page.bringToFront", json!({})).await.map(drop)
    }

    pub async fn close_tab(&self, index: usize) -> Result<()> {
        self.close_windows(self.windows().into_iter().nth(index)).await
    }

    /// Closes the windows that the page has opened, unless they have been selected since.
    pub async fn close_popups(&self) -> Result<()> {
        self.close_windows(self.windows().into_iter().skip(1).filter(|window| !window.is_chosen)).await
    }

    /// Leaves the first tab, with no mocks and on the device that it was opened for.
    pub async fn reset(&self) -> Result<()> {
        self.close_windows(self.windows().into_iter().skip(1)).await?;
        self.clear_mocks().await?;
        self.set_device(self.handler.first_device()).await
    }

    async fn close_windows(&self, windows: impl IntoIterator<Item = Window>) -> Result<()> {
        for closed in windows {
            self.handler.connection.call("", "Target.closeTarget", json!({ "targetId": closed.target })).await?;
            lock(&self.handler.state).windows.retain(|window| window.target != closed.target);
        }
        Ok(())
    }
}
