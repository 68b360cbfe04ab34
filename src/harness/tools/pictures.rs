//! The tools that take pictures of the app, with no secret or private data in them.

use crate::browser::Page;
use crate::harness::{Error, Harness, Result};
use crate::llm::Image;
use crate::widget::{self, controls};
use base64::Engine;

impl Harness {
    pub(super) async fn viewer_picture(&self, page: &Page) -> Result<Image> {
        let missing = Error::Target("the page shows no canvas, and nothing that `viewerSelector` matches".into());
        self.viewer_picture_if_any(page).await?.ok_or(missing)
    }

    /// The user's `viewerSelector` decides, or else the app's adapter, or else the largest canvas is taken.
    pub(in crate::harness) async fn viewer_picture_if_any(&self, page: &Page) -> Result<Option<Image>> {
        let selector = self.settings.viewer_selector.as_deref();
        if let (None, Some(adapter)) = (selector, self.server.adapter())
            && let Some(picture) = adapter.viewer_picture(self, page).await?
        {
            return Ok(Some(picture));
        }
        let Some(area) = controls::picture_of(page, selector).await? else { return Ok(None) };
        self.screenshot(page, Some(area)).await.map(Some)
    }

    pub(in crate::harness) async fn screenshot(&self, page: &Page, part: Option<[f64; 4]>) -> Result<Image> {
        let _lock = self.screenshot_lock.lock().await;
        let redactor = self.redactor.for_screenshots();
        let png = self
            .without_private_images(page, widget::capture(page, &redactor, widget::ScreenshotKind::Png(part)))
            .await??;
        Ok(Image { media_type: "image/png".into(), base64: base64::engine::general_purpose::STANDARD.encode(png) })
    }
}
