//! Finds the element that a reference, some words or a selector mean, and waits until it can be used.

use super::{Error, References, Result};
use crate::browser::{self, Frame, Page};
use crate::widget::target::Target;
use crate::widget::unless_gone;
use serde::Deserialize;
use serde_json::{Value, json};
use std::time::Duration;
use tokio::time::{Instant, sleep};

const POLL: Duration = Duration::from_millis(50);
/// How long a control is given to appear and become usable.
const READY_LIMIT: Duration = Duration::from_secs(5);
/// While a page is redrawn, the old and the new copy of a control may both be there.
const AMBIGUITY_LIMIT: Duration = Duration::from_millis(500);
const LISTED_MATCHES: usize = 5;

#[derive(Clone, Copy)]
pub struct Locator<'a> {
    pub target: &'a str,
    /// With None, only one element may match.
    pub index: Option<usize>,
    pub references: &'a References,
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MatchBy {
    /// Whatever matches a selector, even if it is hidden.
    Selector,
    Anything,
    Field,
    /// Anything, or a field for files even if it is hidden.
    Upload,
}

#[derive(Default)]
pub struct Matches {
    pub count: usize,
    pub nodes: Vec<Value>,
    pub(super) targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Located {
    rank: usize,
    count: usize,
    nodes: Vec<(u64, Value)>,
}

/// What an action gives, or what is in its way, as in "is disabled".
pub type Attempt<T> = browser::Result<std::result::Result<T, String>>;

/// The frames that are drawn, with their closed shadow roots opened to our script.
pub async fn frames_in_view(page: &Page) -> Result<Vec<Frame>> {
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

pub async fn find(page: &Page, locator: Locator<'_>, match_by: MatchBy, most: usize) -> Result<Matches> {
    let (Locator { target, references, .. }, mut all) = (locator, Vec::new());
    let frames = frames_in_view(page).await?;
    if let Some((frame, node)) = references.resolve(&frames, target).await? {
        let located: Option<Located> =
            unless_gone(frame.call_with_node(node, "locateOne", Value::Null).await)?.flatten();
        all.extend(located.map(|located| (frame, located)));
    } else {
        let request = json!({ "target": target, "by": match_by, "most": most });
        for frame in frames {
            if match_by == MatchBy::Selector
                && unless_gone(frame.call("isValidSelector", target.into()).await)? == Some(false)
            {
                return Err(Error::Target(format!("{target:?} is not a CSS selector")));
            }
            let located: Option<Located> = unless_gone(frame.call("locate", request.clone()).await)?.flatten();
            all.extend(located.map(|located| (frame, located)));
        }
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

/// Tries `act` on the match until it is done, and gives that match.
pub async fn retry_on_match<T>(
    page: &Page,
    locator: Locator<'_>,
    match_by: MatchBy,
    act: impl AsyncFn(&Target, &Value) -> Attempt<T>,
) -> Result<(T, Value)> {
    let (started, index, mut ambiguous_since) = (Instant::now(), locator.index.unwrap_or_default(), None);
    let failure = |obstacle: String| Err(Error::Target(format!("{:?} {obstacle}", locator.target)));
    loop {
        let matches = find(page, locator, match_by, LISTED_MATCHES.max(index + 1)).await?;
        let is_ambiguous = locator.index.is_none() && matches.count > 1;
        ambiguous_since = ambiguous_since.or(Some(Instant::now())).filter(|_| is_ambiguous);
        let obstacle = match matches.targets.get(index).zip(matches.nodes.get(index)) {
            Some(_) if is_ambiguous => Some(ambiguity(&matches)),
            Some((found, node)) => match unless_gone(act(found, node).await)? {
                Some(Ok(done)) => return Ok((done, json!({ "element": node, "matches": matches.count }))),
                Some(Err(obstacle)) => Some(obstacle),
                None => Some("keeps being replaced".into()),
            },
            None => (matches.count > 0).then(|| format!("has only {} matches", matches.count)),
        };
        if started.elapsed() > READY_LIMIT || ambiguous_since.is_some_and(|since| since.elapsed() > AMBIGUITY_LIMIT) {
            return match obstacle {
                Some(obstacle) => failure(obstacle),
                None => failure(absence(page, locator).await?.into()),
            };
        }
        sleep(POLL).await;
    }
}

fn ambiguity(matches: &Matches) -> String {
    let describe = |(index, node): (usize, &Value)| {
        let place = node["within"].as_str().map(|row| format!(" in {row:?}")).unwrap_or_default();
        format!("{index}: <{}>{place}", node["tag"].as_str().unwrap_or_default())
    };
    let listed: Vec<_> = matches.nodes.iter().enumerate().map(describe).collect();
    let advice = "Give an index, a reference from a snapshot or a narrower selector";
    format!("is ambiguous: it matches {} elements ({}). {advice}", matches.count, listed.join("; "))
}

async fn absence(page: &Page, locator: Locator<'_>) -> Result<&'static str> {
    if References::is_reference(locator.target) {
        return Ok("is hidden or no longer on the page; take a new snapshot");
    }
    for frame in frames_in_view(page).await? {
        if unless_gone(frame.call("meansHidden", locator.target.into()).await)? == Some(true) {
            return Ok("is hidden, so it matches nothing that is shown");
        }
    }
    Ok("matches nothing that is shown, as a selector or as words")
}
