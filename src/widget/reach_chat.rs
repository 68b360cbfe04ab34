//! Gets from a blank page to the chat: loads the page, signs in and searches, and says whose fault it is if that fails.

use super::find::{
    ChatLocation, Credentials, ModelFinder, Obstacles, PageSurvey, Route, Search, best_composer, sign_in, sign_in_link,
};
use super::signed_in::expired;
use super::words::{HasWords, SIGN_IN};
use super::{BrowserAccess, blame};
use crate::browser::Page;
use crate::case::Case;
use crate::result::{Stop, StopCause};
use serde_json::json;
use std::time::Duration;

const LOAD_LIMIT: Duration = Duration::from_secs(45);

pub async fn reach_chat(
    page: &Page,
    case: &Case,
    access: &BrowserAccess,
    obstacles: &mut Obstacles,
    model_finder: Option<&mut ModelFinder<'_>>,
    by_keys: Option<&Route>,
) -> Result<ChatLocation, Stop> {
    let (BrowserAccess { login, hosts, network }, url) = (access, url::Url::parse(&case.url).ok());
    if let Some((state, url)) = network.state.as_ref().zip(url.as_ref()) {
        if state.has_expired_for(url) {
            return Err(expired());
        }
        obstacles.setup_log.note("Used the saved sign-in.");
    }
    let credentials = login.as_ref().map(|login| Credentials { login, hosts, refusals: &network.refusals });
    load(page, case, credentials).await?;
    if let Some(credentials @ Credentials { login, .. }) = credentials {
        sign_in(page, credentials, obstacles).await?;
        obstacles
            .setup_log
            .note(login.username.as_ref().map_or("Signed in.".into(), |username| format!("Signed in as {username}.")));
        return_to_url(page, case).await?;
    }
    let stop = match Search::new(page, &case.widget, obstacles, model_finder).by_keys(by_keys).run().await {
        Ok(location) => return Ok(location),
        Err(stop) => stop,
    };
    let is_away = page.url()?.parse().ok().map(|shown: url::Url| shown.origin()) != url.map(|url| url.origin());
    let offers_sign_in = async || {
        PageSurvey::take(page, &case.widget.selectors).await.is_ok_and(|survey| sign_in_link(&survey).is_some())
    };
    Err(match page.status() {
        _ if stop.cause == StopCause::SignIn && network.state.is_some() => expired(),
        _ if !stop.cause.is_no_chat() => stop,
        status if network.state.is_some() && (is_away || matches!(status, 401 | 403) || offers_sign_in().await) => {
            expired()
        }
        status @ 400.. => blame::access_failure(&format!("HTTP {status}")).unwrap_or_else(|| Stop {
            cause: StopCause::Unavailable,
            detail: format!("The page answered with HTTP {status}, and holds no chat."),
            ..stop
        }),
        _ => stop,
    })
}

pub async fn load(page: &Page, case: &Case, credentials: Option<Credentials<'_>>) -> Result<(), Stop> {
    let selectors = json!(case.widget.selectors);
    for (name, selector) in selectors.as_object().into_iter().flatten().filter(|(_, selector)| selector.is_string()) {
        if let Some(main) = page.frames()?.first()
            && main.call("isValidSelector", selector.clone()).await.ok() == Some(false)
        {
            return Err(Stop::new(
                StopCause::Case,
                format!("`widget.selectors.{name}` is not a CSS selector: {selector}."),
            ));
        }
    }
    credentials.map_or(Ok(()), |credentials| credentials.check_not_refused(&case.url))?;
    let loaded = page.navigate(&case.url, LOAD_LIMIT).await?;
    if let Some(refusal) = page.take_refusal() {
        return Err(Stop::new(StopCause::Case, format!("The page was not opened: {refusal}.")));
    }
    let wants_basic = loaded.as_ref().is_err_and(|error| error.contains("AUTH"))
        || (page.status() == 401 && (page.used_basic_auth() || loaded.is_err()));
    if let Some(access_failure) = loaded
        .as_ref()
        .err()
        .and_then(|error| blame::access_failure(if page.status() == 407 { "HTTP 407" } else { error }))
    {
        return Err(access_failure);
    }
    match loaded {
        _ if wants_basic && credentials.is_some() => {
            let refusal = Stop::new(StopCause::SignIn, "The server refused the user name and password (HTTP 401).");
            credentials.inspect(|credentials| credentials.note_refusal(&case.url, &refusal));
            Err(refusal)
        }
        _ if wants_basic => Err(Stop::new(
            StopCause::SignIn,
            "The server asks for a sign-in (HTTP 401). Run a case file that has `credentials`.",
        )),
        _ if page.status() == 429 => Err(blame::too_many_requests("The page", page.retry_after())),
        Err(_) if page.status() >= 400 => {
            Err(Stop::new(StopCause::Unavailable, format!("The page answered with HTTP {}.", page.status())))
        }
        Err(error) => Err(Stop::new(StopCause::Unavailable, format!("The page did not load: {error}."))),
        Ok(()) => Ok(()),
    }
}

/// Some sites end a sign-in on their home page rather than the one that was asked for.
async fn return_to_url(page: &Page, case: &Case) -> Result<(), Stop> {
    let survey = PageSurvey::take(page, &case.widget.selectors).await?;
    let (Ok(wanted), Ok(shown)) = (url::Url::parse(&case.url), url::Url::parse(survey.url())) else { return Ok(()) };
    let is_sign_in_page = wanted.path().replace(['-', '_'], "").has_words(&SIGN_IN);
    let is_elsewhere =
        wanted.origin() == shown.origin() && !shown.path().starts_with(wanted.path()) && shown.query().is_none();
    if is_elsewhere && !is_sign_in_page && best_composer(&survey, false).is_none() {
        page.navigate(&case.url, LOAD_LIMIT).await?.ok();
    }
    Ok(())
}
