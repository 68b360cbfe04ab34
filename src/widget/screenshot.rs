//! A picture of the page or its chat, with no secret in it.

use super::composer::Composer;
use super::geometry::Rect;
use super::unless_gone;
use crate::browser::{Error, Frame, Page, Result};
use crate::secret::Redactor;
use serde_json::{Value, json};

/// In CSS pixels. A chat of which less can be seen either way has closed or moved, and the page shows why.
const SMALLEST_CHAT: f64 = 120.0;

/// A part of the document: x, y, width and height.
type Area = [f64; 4];

pub enum ScreenshotKind {
    /// A PNG of the viewport, or of this part.
    Png(Option<Area>),
    /// A small JPEG of the viewport, or of this part at this scale.
    SmallJpeg(Option<(Area, f64)>),
}

pub async fn capture(page: &Page, redactor: &Redactor, wanted: ScreenshotKind) -> Result<Vec<u8>> {
    let frames = page.frames()?;
    for frame in &frames {
        unless_gone(frame.call::<Value>("hideElements", json!(revealing(frame, redactor).await?)).await)?;
    }
    let picture = match wanted {
        ScreenshotKind::Png(part) => page.screenshot(part).await,
        ScreenshotKind::SmallJpeg(part) => page.small_screenshot(part).await,
    };
    for frame in &frames {
        unless_gone(frame.call::<Value>("hideElements", json!([])).await)?;
    }
    picture
}

/// For a page that may still be loading. None if a secret came or went meanwhile, since it may be in the picture.
pub async fn capture_in_motion(page: &Page, redactor: &Redactor, wanted: ScreenshotKind) -> Result<Option<Vec<u8>>> {
    let secrets = async || {
        let mut found = Vec::new();
        for frame in page.frames()? {
            found.extend(revealing(&frame, redactor).await?.into_iter().map(|id| (frame.clone(), id)));
        }
        Ok::<_, Error>(found)
    };
    let before = secrets().await?;
    let picture = capture(page, redactor, wanted).await?;
    Ok((secrets().await? == before).then_some(picture))
}

/// The elements whose text holds a secret.
async fn revealing(frame: &Frame, redactor: &Redactor) -> Result<Vec<u64>> {
    unless_gone(frame.expose_closed_roots("adoptRoot").await)?;
    let texts: Vec<(u64, String)> = unless_gone(frame.call("listTexts", Value::Null).await)?.unwrap_or_default();
    Ok(texts.into_iter().filter(|(_, text)| redactor.reveals(text)).map(|(id, _)| id).collect())
}

/// Where the chat is, if that is known and it can be seen.
pub async fn chat_area(composer: &Composer) -> Option<Area> {
    let mut frame = Some(composer.target.frame.clone()).filter(|own| *own == composer.message_frame)?;
    // The holder of a menu's buttons need not hold its messages, so such a chat is shown with its whole frame.
    let panel = composer.panel().filter(|_| composer.exists);
    let mut area: Rect = frame.call("areaOf", json!(panel)).await.ok()?;
    while let Some(parent) = frame.parent() {
        area = frame.call_on_owner("areaThroughFrame", json!(area)).await.ok()?;
        frame = parent;
    }
    let area = Some(area).filter(|area| area.width.min(area.height) >= SMALLEST_CHAT)?;
    frame.call("areaInDocument", json!(area)).await.ok()
}

pub async fn viewport_area(page: &Page) -> Result<Area> {
    let main = page.frames()?.into_iter().next().ok_or(Error::Gone)?;
    main.call("areaInDocument", main.call("areaOf", Value::Null).await?).await
}
