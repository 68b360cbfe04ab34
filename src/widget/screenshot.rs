//! A picture of the page with no secret in it.

use super::unless_gone;
use crate::browser::{Page, Result};
use crate::secret::Redactor;
use serde_json::{Value, json};

pub enum ScreenshotKind {
    /// A PNG of the viewport, or of this part of the document.
    Png(Option<[f64; 4]>),
    /// A small JPEG of the viewport.
    SmallJpeg,
}

pub async fn capture(page: &Page, redactor: &Redactor, wanted: ScreenshotKind) -> Result<Vec<u8>> {
    let frames = page.frames()?;
    for frame in &frames {
        unless_gone(frame.expose_closed_roots("adoptRoot").await)?;
        let texts: Vec<(u64, String)> = unless_gone(frame.call("listTexts", Value::Null).await)?.unwrap_or_default();
        let revealing: Vec<_> = texts.iter().filter(|(_, text)| redactor.reveals(text)).map(|(id, _)| id).collect();
        unless_gone(frame.call::<Value>("hideElements", json!(revealing)).await)?;
    }
    let picture = match wanted {
        ScreenshotKind::Png(part) => page.screenshot(part).await,
        ScreenshotKind::SmallJpeg => page.small_screenshot().await,
    };
    for frame in &frames {
        unless_gone(frame.call::<Value>("hideElements", json!([])).await)?;
    }
    picture
}
