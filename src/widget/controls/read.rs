//! Reads what the page shows.

use super::locate::{Matches, frames_in_view, retry_on_match};
use super::{Locator, MatchBy, Result};
use crate::browser::{self, Frame, Page};
use crate::widget::target::Target;
use crate::widget::unless_gone;
use serde_json::{Value, json};
use std::time::Duration;

const LONGEST_TEXT: usize = 100_000;

/// What can be clicked, in all frames, with the title and the focus of the main one.
pub async fn overview(page: &Page, most: usize) -> Result<Value> {
    let mut views: Vec<Value> = Vec::new();
    for frame in frames_in_view(page).await? {
        views.extend(unless_gone(frame.call("overview", most.into()).await)?);
    }
    let clickables = views.iter().filter_map(|view| view["clickables"].as_array()).flatten();
    let (shown, hidden): (Vec<_>, Vec<_>) = clickables.partition(|node| node["visible"] == true);
    let main = views.first().ok_or(browser::Error::Gone)?;
    Ok(json!({
        "mode": "overview",
        "title": main["title"],
        "activeElement": main["activeElement"],
        "clickableCount": views.iter().filter_map(|view| view["clickableCount"].as_u64()).sum::<u64>(),
        "clickables": shown.into_iter().chain(hidden).take(most).collect::<Vec<_>>(),
    }))
}

async fn text_of(frame: &Frame, id: Option<u64>) -> browser::Result<String> {
    frame.call("readText", json!({ "id": id, "most": LONGEST_TEXT })).await
}

impl Matches {
    pub async fn texts(&self) -> Result<Vec<String>> {
        let mut texts = Vec::new();
        for found in &self.targets {
            texts.push(unless_gone(text_of(&found.frame, Some(found.id)).await)?.unwrap_or_default());
        }
        Ok(texts)
    }
}

/// The text of one element or, with no target, of all that is shown.
pub async fn read(page: &Page, target: Option<Locator<'_>>) -> Result<String> {
    if let Some(target) = target {
        let act = async |found: &Target, _: &Value| text_of(&found.frame, Some(found.id)).await.map(Ok);
        return Ok(retry_on_match(page, target, MatchBy::Anything, act).await?.0);
    }
    let mut texts = Vec::new();
    for frame in frames_in_view(page).await? {
        texts.extend(unless_gone(text_of(&frame, None).await)?);
    }
    Ok(texts.join("\n"))
}

/// Where in the document the element of this selector is, or else the largest canvas.
pub async fn picture_of(page: &Page, selector: Option<&str>) -> Result<Option<[f64; 4]>> {
    let frames = frames_in_view(page).await?;
    Ok(frames.first().ok_or(browser::Error::Gone)?.call("pictureOf", json!(selector)).await?)
}

/// For how long the main document has been loaded and unchanged.
pub async fn stillness(page: &Page) -> Result<Duration> {
    let frames = page.frames()?;
    let still = frames.first().ok_or(browser::Error::Gone)?.call::<f64>("stillness", Value::Null).await;
    Ok(Duration::try_from_secs_f64(unless_gone(still)?.unwrap_or_default() / 1000.0).unwrap_or_default())
}
