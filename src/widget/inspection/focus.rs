//! Moves the focus by the Tab key, through frames and shadow roots.

use crate::browser::{Error, Frame, Key, Page, Result};
use crate::widget::target::Target;
use crate::widget::unless_gone;
use serde::Deserialize;
use serde_json::{Value, json};
use std::time::Duration;
use tokio::time::sleep;

/// On a page with more stops than this before the target, the rest of them are skipped.
const MOST_PRESSES: usize = 30;
const PRESSES_AFTER_SKIP: usize = 4;
/// The focus takes a moment to pass between two processes, or through the browser's own controls.
const PASSING: Duration = Duration::from_millis(40);

/// What an element's markup promises a keyboard.
#[derive(Deserialize)]
pub struct KeyboardFacts {
    pub is_tab_stop: bool,
    /// The browser itself turns a key on it into a click.
    pub is_native: bool,
    /// It is in a menu or a toolbar, where the arrow keys move the focus.
    pub is_in_composite: bool,
}

#[derive(Deserialize)]
pub struct TabStop {
    id: u64,
    pub label: String,
    /// It is a link to another page.
    pub leaves: bool,
    pub is_field: bool,
    pub is_target: bool,
    /// It is inside the target, or in a small box together with it.
    pub is_neighbour: bool,
}

#[derive(Deserialize)]
struct Focus {
    id: u64,
    is_frame: bool,
    is_target: bool,
}

/// How a series of key presses ended.
enum Walk {
    Reached,
    /// The focus came back to where it had been, after these stops. None stands for the browser's own controls.
    Circled(Vec<Option<u64>>),
    TooLong,
}

pub async fn facts_of(target: &Target) -> Result<KeyboardFacts> {
    target.frame.call::<Option<_>>("keyboardFacts", json!(target.id)).await?.ok_or(Error::Gone)
}

/// The tab stops of the target's frame and of the frames around it.
pub async fn tab_stops(target: &Target) -> Result<Vec<TabStop>> {
    let mut stops = Vec::new();
    for frame in std::iter::successors(Some(target.frame.clone()), Frame::parent) {
        stops.extend(frame.call::<Vec<TabStop>>("tabStops", json!(target.id)).await?);
    }
    Ok(stops)
}

/// Presses Tab until the target has the focus, and tells whether it got it.
pub async fn tab_to(page: &Page, target: &Target) -> Result<bool> {
    match walk(page, Some(target), Key::TAB, MOST_PRESSES).await? {
        Walk::Reached => Ok(true),
        Walk::TooLong if target.frame.call("focusTabStop", json!(target.id)).await? => {
            // The last step is still taken by the key.
            page.press(Key::SHIFT_TAB).await?;
            sleep(PASSING).await;
            Ok(matches!(walk(page, Some(target), Key::TAB, PRESSES_AFTER_SKIP).await?, Walk::Reached))
        }
        Walk::Circled(_) | Walk::TooLong => Ok(false),
    }
}

/// Whether Tab and Shift+Tab both only go round and round the target, and leave out other stops of the page.
pub async fn is_trapped_at(page: &Page, target: &Target) -> Result<bool> {
    let mut visited = Vec::new();
    for key in [Key::TAB, Key::SHIFT_TAB] {
        if !tab_to(page, target).await? {
            return Ok(false);
        }
        match walk(page, None, key, MOST_PRESSES).await? {
            Walk::Circled(stops) if !stops.contains(&None) && stops.last() == stops.first() => visited.extend(stops),
            _ => return Ok(false),
        }
    }
    Ok(tab_stops(target).await?.iter().any(|stop| !visited.contains(&Some(stop.id))))
}

async fn walk(page: &Page, target: Option<&Target>, key: Key, most: usize) -> Result<Walk> {
    let (wanted, mut stops) = (target.map_or(0, |target| target.id), Vec::new());
    for press in 0..=most {
        if press > 0 {
            page.press(key).await?;
        }
        let mut focus = focus_of(page, wanted).await?;
        if press > 0 && focus.as_ref().is_none_or(|focus| focus.is_frame || stops.last() == Some(&Some(focus.id))) {
            sleep(PASSING).await;
            focus = focus_of(page, wanted).await?;
        }
        if focus.as_ref().is_some_and(|focus| focus.is_target) {
            return Ok(Walk::Reached);
        }
        let stop = focus.map(|focus| focus.id);
        // One element can have several stops, as a date field or a video has.
        let has_circled = stop.is_some() && stops.last() != Some(&stop) && stops.contains(&stop);
        stops.push(stop);
        if has_circled {
            return Ok(Walk::Circled(stops));
        }
    }
    Ok(if stops.iter().all(|stop| *stop == stops[0]) { Walk::Circled(stops) } else { Walk::TooLong })
}

/// The element that has the focus in the innermost frame that can be read.
async fn focus_of(page: &Page, wanted: u64) -> Result<Option<Focus>> {
    let frames = page.frames()?;
    let (mut frame, mut focus) = (frames.first(), None);
    while let Some(current) = frame.take() {
        let Some(inner) = unless_gone(current.call::<Option<Focus>>("focusState", json!(wanted)).await)?.flatten()
        else {
            break;
        };
        if inner.is_frame && !inner.is_target {
            for child in frames.iter().filter(|child| child.parent().as_ref() == Some(current)) {
                if unless_gone(child.call_on_owner("idOf", Value::Null).await)? == Some(inner.id) {
                    frame = Some(child);
                    break;
                }
            }
        }
        focus = Some(inner);
    }
    Ok(focus)
}
