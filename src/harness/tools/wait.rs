//! The tool that waits for a condition.

use super::Arguments;
use crate::browser::Page;
use crate::harness::{Error, Result};
use crate::widget::controls::{self, Locator, MatchBy};
use crate::widget::single_spaced;
use serde_json::{Value, json};
use std::time::Duration;
use tokio::time::{Instant, sleep};

const POLL: Duration = Duration::from_millis(50);
const MAX_MATCHES: usize = 50;

pub async fn wait_for(page: &Page, target: Locator<'_>, arguments: &Arguments) -> Result<Value> {
    let (state, text, url) =
        (arguments.text("state").unwrap_or("shown"), arguments.text("text"), arguments.text("url"));
    let (has_target, wants_hidden) = (!target.target.is_empty(), state == "hidden");
    if !["shown", "hidden", "enabled"].contains(&state) {
        return Err(Error::Script(format!("{state:?} is not one of shown, hidden and enabled")));
    } else if !has_target && text.or(url).is_none() {
        return Err(Error::Script("give a target, a `text` or a `url` to wait for".into()));
    }
    let is_shown = async || -> Result<bool> {
        if !has_target {
            return Ok(
                single_spaced(&controls::read(page, None).await?).contains(&single_spaced(text.unwrap_or_default()))
            );
        }
        let matches = controls::find(page, target, MatchBy::Anything, MAX_MATCHES).await?;
        let texts = matches.texts().await?;
        let fits = |(node, shown): (&Value, &String)| {
            (state != "enabled" || node["disabled"] != true)
                && single_spaced(shown).contains(&single_spaced(text.unwrap_or_default()))
        };
        Ok(matches.nodes.iter().zip(&texts).any(fits))
    };
    let (started, limit) = (Instant::now(), arguments.number("timeoutMs", 10_000, 0..=30_000));
    loop {
        let unmet = match url {
            Some(url) if !page.url()?.contains(url) => format!("the address did not come to hold {url:?}"),
            _ if (has_target || text.is_some()) && is_shown().await? == wants_hidden => {
                let subject = if has_target { target.target } else { text.unwrap_or_default() };
                let detail =
                    text.filter(|_| has_target).map(|text| format!(" with the text {text:?}")).unwrap_or_default();
                format!("{subject:?}{detail} was not {state}")
            }
            _ => return Ok(json!({ "waitedMs": started.elapsed().as_millis() })),
        };
        if started.elapsed().as_millis() >= limit as u128 {
            return Err(Error::Target(format!("{unmet} within {limit} ms")));
        }
        sleep(POLL).await;
    }
}
