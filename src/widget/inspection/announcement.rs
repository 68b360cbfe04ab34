//! Whether a screen reader is told of a reply.

use super::comes_true;
use crate::browser::{Frame, Page, Result};
use crate::reply::Reply;
use crate::result::Observation;
use crate::widget::unless_gone;
use crate::widget::words::{HasWords, NEW_MESSAGE, is_stamp, is_working, key};
use serde::Deserialize;
use serde_json::Value;
use std::time::Duration;

/// What a page must be opened with, in place of the usual script, for its calls of `ariaNotify` to be seen.
pub const SCRIPT: &str = concat!(include_str!("../timers/timers.js"), include_str!("aria_notify.js"));
/// A page may announce a reply a little after it has drawn it.
const DELAY_LIMIT: Duration = Duration::from_millis(2500);
/// A reply is compared by so many pieces of this many letters, since its announcement may be cut or in Markdown.
const PIECES: usize = 8;
const PIECE_LENGTH: usize = 16;

#[derive(Default, Deserialize)]
struct Heard {
    regions: Vec<Region>,
    notified: Vec<String>,
    /// The text of the element that has the focus, unless that is the composer or holds it.
    focused: String,
}

#[derive(Default, Deserialize)]
struct Region {
    live: String,
    roles: String,
    is_hidden: bool,
    text: String,
    /// Each text that it has gained since the message was sent.
    added: Vec<String>,
}

impl Region {
    fn is_live(&self) -> bool {
        let has_live_role = self.roles.split_whitespace().any(|role| matches!(role, "log" | "status" | "alert"));
        matches!(self.live.as_str(), "polite" | "assertive") || (has_live_role && self.live != "off")
    }

    fn has_gained(&self, reply: &Reply) -> bool {
        !self.added.is_empty() && self.added.iter().chain([&self.text]).any(|text| holds(text, &reply.text))
    }
}

/// Starts to listen in every frame, before a message is sent.
pub async fn watch(page: &Page) -> Result<()> {
    for frame in page.frames()? {
        unless_gone(frame.expose_closed_roots("adoptRoot").await)?;
        unless_gone(frame.call::<Value>("watchRegions", Value::Null).await)?;
    }
    Ok(())
}

/// None if the reply to this message was announced.
pub async fn inspect(page: &Page, message: &str, reply: &Reply) -> Result<Option<Observation>> {
    if key(&reply.text).is_empty() {
        return Ok(Some(Observation::Unknown("The reply had no words to announce.".into())));
    }
    let is_announced = async || Ok(judge(&listen(page).await?, message, reply).is_none());
    match comes_true(page, DELAY_LIMIT, is_announced).await? {
        true => Ok(None),
        false => Ok(judge(&listen(page).await?, message, reply)),
    }
}

async fn listen(page: &Page) -> Result<Heard> {
    let mut all = Heard::default();
    for frame in page.frames()? {
        unless_gone(frame.expose_closed_roots("adoptRoot").await)?;
        let Some(heard) = unless_gone(frame.call::<Heard>("announcements", Value::Null).await)? else { continue };
        let mut is_hidden = false;
        for inner in std::iter::successors(Some(frame), Frame::parent).filter(|inner| inner.parent().is_some()) {
            is_hidden |= unless_gone(inner.call_on_owner("isUnspoken", Value::Null).await)? == Some(true);
        }
        let placed = |region: Region| Region { is_hidden: region.is_hidden || is_hidden, ..region };
        all.regions.extend(heard.regions.into_iter().map(placed));
        all.notified.extend(heard.notified);
        all.focused += &heard.focused;
    }
    Ok(all)
}

fn judge(heard: &Heard, message: &str, reply: &Reply) -> Option<Observation> {
    let spoken = || heard.regions.iter().filter(|region| region.is_live() && !region.is_hidden);
    let notices = || spoken().flat_map(|region| &region.added).chain(&heard.notified);
    let is_announced = spoken().any(|region| region.has_gained(reply))
        || notices().any(|notice| holds(notice, &reply.text) || notice.has_words(&NEW_MESSAGE))
        || holds(&heard.focused, &reply.text)
        || reply.buttons().any(|label| !heard.focused.is_empty() && key(label) == key(&heard.focused));
    if is_announced {
        return None;
    }
    let is_about_other =
        |notice: &String| is_working(notice) || is_stamp(notice) || key(notice).is_empty() || holds(notice, message);
    if !notices().all(is_about_other) {
        let detail = "A screen reader is told something while the bot replies, but not the reply or that one has come.";
        return Some(Observation::Doubt(detail.into()));
    }
    let place = match heard.regions.iter().find(|region| region.has_gained(reply)) {
        Some(region) if region.is_hidden => "a live region that is hidden from screen readers",
        Some(_) => "a live region that is switched off",
        None => "no live region",
    };
    Some(Observation::Defect(format!(
        "The reply appears in {place}. Nothing else announces it, and the focus does not move to it."
    )))
}

/// Whether the text has the start of what was said, or half of its first pieces.
fn holds(text: &str, said: &str) -> bool {
    let (text, letters) = (key(text), key(said).chars().take(PIECES * PIECE_LENGTH).collect::<Vec<_>>());
    let found: Vec<_> = letters.chunks(PIECE_LENGTH).map(|piece| text.contains(&String::from_iter(piece))).collect();
    let whole = &found[..letters.len() / PIECE_LENGTH];
    found.first() == Some(&true) || (!whole.is_empty() && whole.iter().filter(|is| **is).count() * 2 >= whole.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    const REPLY: &str = "Good day! I can help you with orders, returns and our opening hours.";

    fn region(live: &str, roles: &str, added: &[&str]) -> Region {
        let added: Vec<String> = added.iter().map(|text| text.to_string()).collect();
        Region { live: live.into(), roles: roles.into(), is_hidden: false, text: added.concat(), added }
    }

    fn verdict(heard: Heard) -> &'static str {
        match judge(&heard, "Hello", &Reply { text: REPLY.into(), ..Reply::default() }) {
            None => "announced",
            Some(Observation::Defect(_)) => "silent",
            Some(_) => "unclear",
        }
    }

    fn of(region: Region) -> &'static str {
        verdict(Heard { regions: vec![region], ..Heard::default() })
    }

    #[test]
    fn a_reply_is_announced_by_a_live_region_a_notification_or_the_focus() {
        assert_eq!(of(region("", "log", &["Hello", REPLY])), "announced");
        assert_eq!(of(region("polite", "", &["Good ", "day! I can ", "help you with orders"])), "announced");
        assert_eq!(of(region("", "status", &["Mia said: **Good day!** I can help you…"])), "announced");
        assert_eq!(of(region("assertive", "", &["1 new message"])), "announced");
        assert_eq!(verdict(Heard { notified: vec![REPLY.into()], ..Heard::default() }), "announced");
        assert_eq!(verdict(Heard { focused: REPLY.into(), ..Heard::default() }), "announced");
    }

    #[test]
    fn a_region_that_is_off_hidden_or_about_something_else_announces_no_reply() {
        assert_eq!(verdict(Heard::default()), "silent");
        assert_eq!(of(region("off", "log", &[REPLY])), "silent");
        assert_eq!(of(region("", "timer", &[REPLY])), "silent");
        assert_eq!(of(Region { is_hidden: true, ..region("polite", "", &[REPLY]) }), "silent");
        assert_eq!(of(Region { text: REPLY.into(), ..region("polite", "", &[]) }), "silent");
        assert_eq!(of(region("", "status", &["You said: Hello", "Mia is typing…", "10:32"])), "silent");
        assert_eq!(of(region("", "status", &["Uusi viesti"])), "unclear");
    }
}
