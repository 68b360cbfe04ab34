//! Works a control as a person would, once it is there and nothing is in the way.

use super::locate::{Attempt, retry_on_match};
use super::{Error, Locator, MatchBy, Result};
use crate::browser::{Button, Page};
use crate::widget::target::Target;
use serde_json::{Value, json};

const DISABLED: &str = "is disabled";

#[derive(serde::Serialize)]
pub struct File {
    pub name: String,
    #[serde(rename = "type")]
    pub media_type: String,
    /// In base64.
    pub content: String,
}

async fn exposed_point(found: &Target) -> Attempt<(f64, f64)> {
    if let Some(point) = found.exposed_point().await? {
        return Ok(Ok(point));
    }
    let cover: Option<String> = found.frame.call("coverOf", found.id.into()).await?;
    Ok(Err(format!("is covered: it lies under {}", cover.as_deref().unwrap_or("another element"))))
}

async fn usable_point(found: &Target, node: &Value) -> Attempt<(f64, f64)> {
    if node["disabled"] == true { Ok(Err(DISABLED.into())) } else { exposed_point(found).await }
}

pub async fn click(page: &Page, locator: Locator<'_>, button: Button, times: u8) -> Result<Value> {
    let (point, result) = retry_on_match(page, locator, MatchBy::Anything, usable_point).await?;
    page.click_with(point, button, times).await?;
    Ok(result)
}

pub async fn hover(page: &Page, locator: Locator<'_>) -> Result<Value> {
    let (point, result) =
        retry_on_match(page, locator, MatchBy::Anything, async |found, _| exposed_point(found).await).await?;
    page.hover(point).await?;
    Ok(result)
}

/// Drags onto `goal`, or with None from where it is, and then on by `offset`.
pub async fn drag(page: &Page, source: Locator<'_>, goal: Option<Locator<'_>>, offset: (f64, f64)) -> Result<Value> {
    let reach = async |found: &Target, _: &Value| Ok(exposed_point(found).await?.map(|_| found.clone()));
    let goal = match goal {
        Some(goal) => Some(retry_on_match(page, goal, MatchBy::Anything, reach).await?.0),
        None => None,
    };
    let (from, result) = retry_on_match(page, source, MatchBy::Anything, usable_point).await?;
    let to = async {
        // What is being dragged may lie over the goal by now.
        let (x, y) = if let Some(goal) = &goal { goal.point().await? } else { from };
        Ok((x + offset.0, y + offset.1))
    };
    page.drag(from, to).await?;
    Ok(result)
}

async fn choose(found: &Target, node: &Value, labels: &[String]) -> Attempt<()> {
    if let Err(obstacle) = usable_point(found, node).await? {
        return Ok(Err(obstacle));
    }
    let refusal: Option<String> =
        found.frame.call("chooseOptions", json!({ "id": found.id, "labels": labels })).await?;
    Ok(refusal.map_or(Ok(()), Err))
}

/// A list that the page draws itself is opened by a click, and each option is then clicked.
pub async fn select(page: &Page, locator: Locator<'_>, labels: &[String]) -> Result<Value> {
    let act = async |found: &Target, node: &Value| match node["tag"] == "select" {
        true => Ok(choose(found, node, labels).await?.map(|()| None)),
        false => Ok(usable_point(found, node).await?.map(Some)),
    };
    let (point, result) = retry_on_match(page, locator, MatchBy::Anything, act).await?;
    if let Some((x, y)) = point {
        page.click(x, y).await?;
        for target in labels {
            click(page, Locator { target, index: None, ..locator }, Button::Left, 1).await?;
        }
    }
    Ok(result)
}

/// Replaces a field's content, picks the option of a list, or moves a slider.
pub async fn fill(page: &Page, locator: Locator<'_>, text: &str) -> Result<Value> {
    let act = async |found: &Target, node: &Value| {
        if node["tag"] == "select" {
            return choose(found, node, &[text.into()]).await;
        } else if node["disabled"] == true {
            return Ok(Err(DISABLED.into()));
        }
        // An editor may keep its field out of sight, and give it the focus itself.
        if !found.has_focus().await?
            && let Err(obstacle) = exposed_point(found).await?
        {
            return Ok(Err(obstacle));
        }
        let request = json!({ "id": found.id, "value": text });
        if let Some(refusal) = found.frame.call::<Option<String>>("setPicker", request).await? {
            return Ok(if refusal.is_empty() { Ok(()) } else { Err(refusal) });
        }
        if node.get("label").is_none() || found.state().await?.locked || !found.focus(page).await? {
            return Ok(Err("cannot be typed in".into()));
        }
        // A field may format or refuse what is typed, which is for the script to judge.
        found.fill(page, text).await.map(|_| Ok(()))
    };
    Ok(retry_on_match(page, locator, MatchBy::Field, act).await?.1)
}

/// The target is a field for files, which may be hidden, or anything that opens a file chooser when it is clicked.
pub async fn upload(page: &Page, locator: Locator<'_>, files: &[File]) -> Result<Value> {
    let act = async |found: &Target, node: &Value| match node["type"] == "file" && node["disabled"] != true {
        true => Ok(Ok((found.clone(), None))),
        false => Ok(usable_point(found, node).await?.map(|point| (found.clone(), Some(point)))),
    };
    let ((found, point), result) = retry_on_match(page, locator, MatchBy::Upload, act).await?;
    let refusal: Option<String> = match point {
        None => found.frame.call("giveFilesById", json!({ "id": found.id, "files": files })).await?,
        Some((x, y)) => match page.file_field_opened_by(page.click(x, y)).await? {
            Some((frame, field)) => frame.call_with_node(field, "giveFiles", json!(files)).await?,
            None => Some("is no field for files, and a click on it opened no file chooser".into()),
        },
    };
    refusal.map_or(Ok(result), |refusal| Err(Error::Target(format!("{:?} {refusal}", locator.target))))
}
