//! Finds, reads and works any control that a script names by selector or by its words, in every frame and shadow root.

use super::target::Target;
use super::unless_gone;
use crate::browser::{self, Frame, Page};
use serde::Deserialize;
use serde_json::{Value, json};
use std::time::Duration;
use tokio::time::{Instant, sleep};

const POLL: Duration = Duration::from_millis(80);
/// How long a control is given to appear and become usable.
const READY_LIMIT: Duration = Duration::from_secs(5);
const LONGEST_TEXT: usize = 100_000;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Browser(#[from] browser::Error),
    #[error("{0}")]
    Target(String),
}

type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, PartialEq)]
pub enum MatchBy {
    /// Whatever matches a selector, even if it is hidden.
    Selector,
    Anything,
    Field,
}

#[derive(Default)]
pub struct Matches {
    pub count: usize,
    pub nodes: Vec<Value>,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Located {
    rank: usize,
    count: usize,
    nodes: Vec<(u64, Value)>,
}

/// The frames that are drawn, with their closed shadow roots opened to our script.
async fn frames_in_view(page: &Page) -> Result<Vec<Frame>> {
    let mut shown: Vec<Frame> = Vec::new();
    for frame in page.frames()? {
        let is_shown = match frame.parent() {
            None => true,
            Some(parent) if shown.contains(&parent) => {
                frame.call_on_owner::<Value>("frameFacts", Value::Null).await.is_ok_and(|facts| !facts.is_null())
            }
            Some(_) => false,
        };
        if is_shown && unless_gone(frame.expose_closed_roots("adoptRoot").await)?.is_some() {
            shown.push(frame);
        }
    }
    Ok(shown)
}

pub async fn find(page: &Page, target: &str, match_by: MatchBy, most: usize) -> Result<Matches> {
    let request = json!({ "target": target, "strict": match_by == MatchBy::Selector, "typed": match_by == MatchBy::Field, "most": most });
    let mut all = Vec::new();
    for frame in frames_in_view(page).await? {
        if match_by == MatchBy::Selector
            && unless_gone(frame.call("isValidSelector", target.into()).await)? == Some(false)
        {
            return Err(Error::Target(format!("{target:?} is not a CSS selector")));
        }
        let located: Option<Located> = unless_gone(frame.call("locate", request.clone()).await)?.flatten();
        all.extend(located.map(|located| (frame, located)));
    }
    let best = all.iter().map(|(_, located)| located.rank).min();
    let mut matches = Matches::default();
    for (frame, located) in all.into_iter().filter(|(_, located)| Some(located.rank) == best) {
        matches.count += located.count;
        for (id, node) in located.nodes.into_iter().take(most - matches.nodes.len()) {
            matches.targets.push(Target { frame: frame.clone(), id });
            matches.nodes.push(node);
        }
    }
    Ok(matches)
}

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

/// Tries `act` on the match with this index until it is done, and gives that match. `act` says what is in the way.
async fn retry_on_match<T>(
    page: &Page,
    (target, index): (&str, usize),
    match_by: MatchBy,
    act: impl AsyncFn(&Target, &Value) -> browser::Result<std::result::Result<T, &'static str>>,
) -> Result<(T, Value)> {
    let deadline = Instant::now() + READY_LIMIT;
    loop {
        let matches = find(page, target, match_by, index + 1).await?;
        let obstacle = match matches.targets.get(index).zip(matches.nodes.get(index)) {
            Some((found, node)) => match unless_gone(act(found, node).await)? {
                Some(Ok(done)) => return Ok((done, json!({ "element": node, "matches": matches.count }))),
                Some(Err(obstacle)) => obstacle.to_owned(),
                None => "keeps being replaced".into(),
            },
            None if matches.count > 0 => format!("has only {} matches", matches.count),
            None => "matches nothing that is shown, as a selector or as words".into(),
        };
        if Instant::now() > deadline {
            return Err(Error::Target(format!("{target:?} {obstacle}")));
        }
        sleep(POLL).await;
    }
}

pub async fn click(page: &Page, target: (&str, usize)) -> Result<Value> {
    let act = async |found: &Target, node: &Value| match node["disabled"] == true {
        true => Ok(Err("is disabled")),
        false => Ok(found.click(page).await?.then_some(()).ok_or("lies under another element")),
    };
    Ok(retry_on_match(page, target, MatchBy::Anything, act).await?.1)
}

/// Replaces a field's content, or picks the option of a list.
pub async fn fill(page: &Page, target: (&str, usize), text: &str) -> Result<Value> {
    let act = async |found: &Target, node: &Value| {
        if node["tag"] == "select" {
            let is_chosen: bool = found.frame.call("chooseOption", json!({ "id": found.id, "label": text })).await?;
            return Ok(is_chosen.then_some(()).ok_or("has no such option"));
        }
        let request = json!({ "id": found.id, "value": text });
        if let Some(is_set) = found.frame.call::<Option<bool>>("setPicker", request).await? {
            return Ok(is_set.then_some(()).ok_or("takes only the form 2026-03-05, 14:30 or 2026-03-05T14:30"));
        }
        if node.get("label").is_none() || found.state().await?.locked || !found.focus(page).await? {
            return Ok(Err("cannot be typed in"));
        }
        // A field may format or refuse what is typed, which is for the script to judge.
        found.fill(page, text).await.map(|_| Ok(()))
    };
    Ok(retry_on_match(page, target, MatchBy::Field, act).await?.1)
}

/// The text of one element or, with no target, of all that is shown.
pub async fn read(page: &Page, target: Option<(&str, usize)>) -> Result<String> {
    let text_of = async |frame: &Frame, id: Option<u64>| {
        frame.call::<String>("readText", json!({ "id": id, "most": LONGEST_TEXT })).await
    };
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

#[derive(Default)]
pub struct References;
