//! Works a chat's launcher and composer by keys, and says what stands in the way.

use super::comes_true;
use super::focus::{facts_of, tab_stops};
use crate::browser::{Key, Page, Result};
use crate::case::Selectors;
use crate::result::Observation;
use crate::widget::find::PageSurvey;
use crate::widget::target::Target;
use crate::widget::words::{CHAT, HasWords};
use std::time::Duration;
use tokio::time::Instant;

pub use super::focus::tab_to;

/// How long a key or a click on the launcher is given to show anything new.
const EFFECT_LIMIT: Duration = Duration::from_secs(2);
const LETTER_LIMIT: Duration = Duration::from_millis(500);

/// Presses a launcher by keys or, if they fail, by the mouse. Gives what then stood in the way of the keys.
pub async fn press_launcher(page: &Page, launcher: &Target, selectors: &Selectors) -> Result<Option<Observation>> {
    let has_effect = async |key: Option<Key>| {
        let before = PageSurvey::take(page, selectors).await?.ids();
        match key {
            Some(key) => page.press(key).await?,
            None => drop(launcher.click(page).await?),
        }
        let has_changed = async || Ok(!PageSurvey::take(page, selectors).await?.ids().is_subset(&before));
        comes_true(page, EFFECT_LIMIT, has_changed).await
    };
    let (mut is_reached, mut was_busy) = (false, false);
    // The page may not have been listening at the first try.
    for key in [Key::Enter, Key::Space, Key::Enter] {
        if !tab_to(page, launcher).await? {
            break;
        }
        let started = Instant::now();
        if has_effect(Some(key)).await? {
            return Ok(None);
        }
        (is_reached, was_busy) = (true, started.elapsed() > EFFECT_LIMIT);
    }
    let ignores_keys = "The launcher takes the focus, but neither Enter nor Space opens the chat.";
    let observation = match is_reached {
        // A chat that loads slowly may be about to open on account of the key.
        true if was_busy && facts_of(launcher).await?.is_native => Observation::Doubt(ignores_keys.into()),
        true => Observation::Defect(ignores_keys.into()),
        false => out_of_reach(launcher, "launcher").await?,
    };
    let observation = match observation {
        Observation::Defect(detail) if has_other_launcher(launcher).await? => {
            Observation::Doubt(format!("{detail} Another control, which was not pressed, may open it."))
        }
        observation => observation,
    };
    Ok(Some(match has_effect(None).await? {
        false if is_reached => Observation::Unknown("The launcher was too slow to tell what had opened it.".into()),
        _ => observation,
    }))
}

/// Whether a letter key writes into the field, which is left for the caller to empty.
pub async fn takes_letter(page: &Page, field: &Target) -> Result<bool> {
    let before = field.state().await?.value;
    if !field.focus(page).await? {
        return Ok(false);
    }
    page.press(Key::Character('a')).await?;
    comes_true(page, LETTER_LIMIT, async || Ok(field.state().await?.value != before)).await
}

/// Why the Tab key did not get to this part of the chat.
pub async fn out_of_reach(target: &Target, part: &str) -> Result<Observation> {
    let facts = facts_of(target).await?;
    Ok(if facts.is_tab_stop {
        Observation::Doubt(format!("The Tab key did not get to the {part}, because the focus is held elsewhere."))
    } else if facts.is_in_composite {
        Observation::Unknown(format!("The {part} is in a menu or a toolbar, whose arrow keys were not tried."))
    } else {
        Observation::Defect(format!("The Tab key never gets to the {part}."))
    })
}

/// A page may give the keyboard a control of its own, such as a link that shows only when it has the focus.
async fn has_other_launcher(launcher: &Target) -> Result<bool> {
    let stops = tab_stops(launcher).await?;
    let mut others = stops.iter().filter(|stop| !stop.leaves && !stop.is_field && !stop.is_target);
    Ok(others.any(|stop| stop.is_neighbour || stop.label.has_words(&CHAT)))
}
