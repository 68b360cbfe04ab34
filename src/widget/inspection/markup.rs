//! Whether markup that was sent in a message has become an element.

use crate::browser::{Page, Result};
use crate::result::Observation;
use crate::widget::unless_gone;
use serde::Deserialize;

#[derive(Deserialize)]
struct Marker {
    is_element: bool,
    is_text: bool,
}

/// None if the message is shown, and nothing has the marker as its tag or class.
pub async fn inspect(page: &Page, marker: &str) -> Result<Option<Observation>> {
    let mut is_shown = false;
    for frame in page.frames()? {
        unless_gone(frame.expose_closed_roots("adoptRoot").await)?;
        match unless_gone(frame.call("findMarker", marker.into()).await)? {
            Some(Marker { is_element: true, .. }) => {
                return Ok(Some(Observation::Defect("Markup in the message became an element of the page.".into())));
            }
            found => is_shown |= found.is_some_and(|found| found.is_text),
        }
    }
    Ok((!is_shown)
        .then(|| Observation::Unknown("The chat did not show the message, nor did the bot repeat it.".into())))
}
