//! The tools that take pictures of the app, with no secret or private data in them.

use crate::browser::Page;
use crate::harness::{Error, Harness, Result};
use crate::llm::Image;
use crate::widget::{self, controls};
use base64::Engine;

impl Harness {
    pub(super) async fn viewer_picture(&self, page: &Page) -> Result<Image> {
        let missing = Error::Target("the page shows no canvas, and nothing that `viewerSelector` matches".into());
        self.screenshot(page, Some(self.viewer_area(page).await?.ok_or(missing)?)).await
    }

    pub(in crate::harness) async fn viewer_area(&self, page: &Page) -> Result<Option<[f64; 4]>> {
        Ok(controls::picture_of(page, self.settings.viewer_selector.as_deref()).await?)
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
