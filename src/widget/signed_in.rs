//! Notices a sign-in that has expired, on a site that goes on showing its chat to visitors.

use super::chat::millis;
use super::find::{Hint, PageSurvey};
use super::timers::{Pause, Tickers, is_at_rest};
use super::words::{HasWords, SIGN_IN, SIGN_OUT};
use crate::browser::{Page, Result};
use crate::case::Selectors;
use crate::result::{Stop, StopCause};
use std::time::Duration;
use tokio::time::{Instant, sleep};

/// An application may offer a sign-in for this long, until it has asked its server.
const SETTLING: Duration = Duration::from_secs(3);
/// A page that has asked its server nothing for this long is not about to.
const QUIET: Duration = Duration::from_millis(600);
const POLL: Duration = Duration::from_millis(40);

pub fn expired() -> Stop {
    let detail = "The saved sign-in has expired, or is not for this site. Save a new one with `chatbot-tester login`.";
    Stop::new(StopCause::SignIn, detail)
}

pub fn ended_during_run(is_saved: bool) -> Stop {
    let stop = if is_saved {
        expired()
    } else {
        Stop::new(
            StopCause::SignIn,
            "The site ended the sign-in during the run. Give the test account a longer session, and use it nowhere else meanwhile.",
        )
    };
    Stop { evidence: vec!["The last replies may be those that a visitor gets.".into()], ..stop }
}

/// The label with which the page offers a sign-in, if it shows no sign of one. `shown` is the chat's own text.
async fn offer(page: &Page, shown: &[String]) -> Result<Option<String>> {
    let survey = PageSurvey::take(page, &Selectors::default()).await?;
    let labels = || survey.clickables.iter().map(|control| control.label());
    let is_signed_in =
        labels().chain(survey.documents.iter().map(|document| &*document.text)).any(|text| text.has_words(&SIGN_OUT));
    let is_offer = |label: &&str| is_sign_in_label(label) && !shown.iter().any(|text| text.contains(label));
    Ok(labels().find(is_offer).filter(|_| !is_signed_in).map(str::to_owned))
}

/// "Sign in" or "Log in / Register", and not "Sign-in history".
pub fn is_sign_in_label(label: &str) -> bool {
    let first = label.split(['/', '|']).next().unwrap_or_default().split(" or ").next().unwrap_or_default().trim();
    let words: Vec<_> = first.split(' ').collect();
    let without_last = words[..words.len() - 1].join(" ");
    words.len() <= 3 && first.has_words(&SIGN_IN) && (!without_last.has_words(&SIGN_IN) || first.starts_with("Iniciar"))
}

/// The offer of a sign-in that is still there once the page has had time to withdraw it.
pub async fn lasting_offer(page: &Page, shown: &[String], hint: Option<&str>) -> Result<Option<String>> {
    let deadline = Instant::now() + SETTLING;
    loop {
        let label =
            offer(page, shown).await?.filter(|label| !hint.is_some_and(|hint| Hint::new(hint).is_quoted_in(label)));
        if label.is_none() || Instant::now() > deadline {
            return Ok(label);
        }
        sleep(POLL).await;
    }
}

/// Loads the page, and tells whether it comes to offer a sign-in.
pub async fn offers_sign_in_at(page: &Page, url: &str) -> Result<bool> {
    if page.navigate(url, SETTLING * 5).await?.is_err() {
        return Ok(false);
    }
    let deadline = Instant::now() + SETTLING;
    while Instant::now() < deadline && (page.is_loading() || offer(page, &[]).await?.is_none()) {
        if let Some(quiet) = page.network_idle_time().filter(|_| !page.is_loading()) {
            let (spent, left) = (millis(quiet), millis(QUIET.saturating_sub(quiet)));
            let pause = Pause { spent, left, sent_at: None, tickers: Tickers::AfterTickInPause };
            if left == 0 || (quiet > POLL && is_at_rest(page, pause).await) {
                break;
            }
        }
        sleep(POLL).await;
    }
    Ok(lasting_offer(page, &[], None).await?.is_some())
}
