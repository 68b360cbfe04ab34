//! Opens a case's chat, and opens it anew whenever a conversation is spoiled or a fresh one is wanted.

use super::chat::Chat;
use super::composer::Composer;
use super::find::{Adviser, Consent, Obstacles, Scene, Search, Seat, best_composer, bot_wall, sign_in, sign_in_link};
use super::read::{DoneHint, Experience};
use super::words::{SIGN_IN, Says};
use super::{Journal, Picture, SCRIPT, screenshot};
use crate::browser::{self, Access, BasicAuth, Browser, Page, PageOptions};
use crate::case::{Action, Case};
use crate::result::{Fault, Stop, StopCause, Turn, Wait};
use crate::secret::{HostPolicy, Redactor};
use secrecy::SecretString;
use serde_json::json;
use std::sync::Arc;
use std::time::Duration;

pub const USUAL_VIEWPORT: (u32, u32) = (1280, 800);
const LOAD_LIMIT: Duration = Duration::from_secs(45);

const TOO_MANY: &str = "The page answered with HTTP 429: too many requests. Lower `--workers` or `--rate`.";
const EXPIRED: &str =
    "The saved sign-in has expired, or is not for this site. Save a new one with `chatbot-tester login`.";

/// What lets the browser in, and where it may go.
#[derive(Clone)]
pub struct Pass {
    pub login: Option<Login>,
    pub hosts: HostPolicy,
    pub access: Arc<Access>,
}

#[derive(Clone)]
pub struct Login {
    pub username: Option<String>,
    pub password: SecretString,
}

pub struct Session<'a> {
    browser: &'a Browser,
    case: &'a Case,
    pass: Pass,
    adviser: Option<Adviser<'a>>,
    consent: Consent,
    chat: Option<Chat>,
    /// The page on which opening failed, kept for a screenshot.
    failed_page: Option<Page>,
    /// Waits here between two conversations.
    experience: Experience,
    /// The conversation may still get a reply to an earlier message, or no longer works.
    is_spoiled: bool,
    journal: Journal,
}

impl<'a> Session<'a> {
    pub fn new(browser: &'a Browser, case: &'a Case, pass: Pass, adviser: Option<Adviser<'a>>) -> Self {
        let experience = Experience {
            hint: case.widget.response_done_hint.as_deref().map(DoneHint::new),
            uses_reply_selector: case.widget.selectors.reply.is_some(),
            ..Experience::default()
        };
        Self {
            browser,
            case,
            pass,
            adviser,
            consent: Consent::Reject,
            chat: None,
            failed_page: None,
            experience,
            is_spoiled: false,
            journal: Journal::default(),
        }
    }

    /// Starts a new conversation, in a browser context with no cookies or storage.
    pub async fn open(&mut self) -> Result<(), Stop> {
        self.close();
        loop {
            let page = self.failed_page.insert(self.browser.new_page(self.page_options()).await?);
            let mut obstacles = Obstacles::new(self.consent);
            let reached = reach(page, self.case, &self.pass, &mut obstacles, self.adviser.as_mut()).await;
            self.journal.append(std::mem::take(&mut obstacles.journal));
            match (reached, self.failed_page.take()) {
                (Ok(seat), Some(page)) => return self.sit(page, seat, obstacles).await,
                (Err(stop), _) if stop.cause == StopCause::Unavailable && obstacles.has_refused => {
                    self.journal.note("No chat appeared with consent refused, so the page was opened again.");
                    self.consent = Consent::Accept;
                }
                (reached, page) => {
                    self.failed_page = page;
                    return reached.map(drop);
                }
            }
        }
    }

    async fn sit(&mut self, page: Page, seat: Seat, obstacles: Obstacles) -> Result<(), Stop> {
        let composer = Composer::new(seat, self.case.widget.selectors.clone());
        let chat =
            self.chat.insert(Chat::new(page, composer, obstacles, std::mem::take(&mut self.experience), self.case));
        self.is_spoiled = false;
        chat.await_greeting().await?;
        if chat.shows_old_conversation() {
            self.journal.warn("The site brought the earlier conversation back, so a new one did not start empty.");
        }
        Ok(())
    }

    fn close(&mut self) {
        if let Some(chat) = self.chat.take() {
            self.journal.append(chat.obstacles.journal);
            self.experience = Experience { list: None, ..chat.experience };
        }
    }

    fn page_options(&self) -> PageOptions {
        let origin = url::Url::parse(&self.case.url).ok().map(|url| url.origin());
        let basic_auth = self.pass.login.clone().zip(origin.clone()).map(|(login, origin)| BasicAuth {
            origin,
            username: login.username.unwrap_or_default(),
            password: login.password,
        });
        PageOptions {
            script: SCRIPT,
            page_script: Some(super::timers::SCRIPT),
            viewport: self.case.viewport.unwrap_or(USUAL_VIEWPORT),
            locale: self.case.locale.clone(),
            user_agent: self.case.user_agent.clone(),
            hosts: self.pass.hosts.clone(),
            basic_auth,
            activity: None,
            access: self.pass.access.clone(),
            home: origin,
        }
    }

    /// The first answer on offer, if the bot takes no typing just now.
    pub fn only_buttons(&self) -> Option<String> {
        self.chat.as_ref().filter(|chat| !self.is_spoiled && !chat.composer.is_usable())?.composer.first_answer()
    }

    /// Adds exactly one turn to `turns`, unless the chat cannot be opened again.
    pub async fn say(&mut self, action: &Action, wait: Wait, turns: &mut Vec<Turn>) -> Result<(), Stop> {
        if self.is_spoiled || self.chat.is_none() {
            self.open().await?;
        }
        let Some(chat) = &mut self.chat else { return Err(browser::Error::Closed.into()) };
        chat.page.take_console_errors();
        let said = chat.say(action, wait, turns).await;
        let is_hung = matches!(said, Err(browser::Error::Timeout(_)));
        if let Err(error) = said {
            let reason = format!("The reply was lost: {error}.");
            turns.push(Turn {
                crashed: matches!(error, browser::Error::Crashed),
                ..Turn::blocked(Fault::Tester, reason)
            });
        }
        let Some(turn) = turns.last_mut() else { return Ok(()) };
        turn.alerts = chat.page.take_dialogs();
        turn.reply.console_errors = chat.page.take_console_errors();
        let was_turned_away = turn.reply.failed_requests.iter().any(|failure| failure.contains("HTTP 401"));
        if self.pass.access.state.is_some() && was_turned_away && (turn.is_error_notice || !turn.is_finished()) {
            turn.blocker = Turn::blocked(Fault::Case, EXPIRED).blocker;
            return Err(Stop::new(StopCause::SignIn, EXPIRED));
        }
        let is_harmless = turn.refused
            && (wait == Wait::Briefly || turn.blocker.as_ref().is_some_and(|blocker| blocker.fault == Fault::Case));
        // What a blank message has done to the widget is what the next message must find out.
        let is_ignored_blank =
            wait == Wait::Briefly && turn.blocker.as_ref().is_some_and(|blocker| blocker.fault == Fault::Bot);
        self.is_spoiled = chat.is_spent || (!turn.is_finished() && !is_harmless && !is_ignored_blank);
        if !self.browser.is_alive() {
            return Err(browser::Error::Closed.into());
        }
        let scene = if self.is_spoiled && !is_hung {
            Scene::survey(&chat.page, &self.case.widget.selectors).await.ok()
        } else {
            None
        };
        scene.as_ref().and_then(bot_wall).map_or(Ok(()), Err)
    }

    /// Gives the last turn a little longer.
    pub async fn linger(&mut self, turns: &mut [Turn], time: Duration) {
        if let Some(chat) = self.chat.as_mut().filter(|_| !self.is_spoiled) {
            self.is_spoiled = chat.catch_up(turns, time).await.is_err();
        }
    }

    pub async fn screenshot(&self, redactor: &Redactor, wanted: Picture) -> Option<Vec<u8>> {
        let page = self.chat.as_ref().map(|chat| &chat.page).or(self.failed_page.as_ref())?;
        screenshot::capture(page, redactor, wanted).await.ok()
    }

    pub fn finish(mut self) -> Journal {
        self.close();
        self.journal.warnings.extend(self.experience.hint.as_ref().and_then(DoneHint::warning));
        self.journal
    }
}

async fn reach(
    page: &Page,
    case: &Case,
    pass: &Pass,
    obstacles: &mut Obstacles,
    adviser: Option<&mut Adviser<'_>>,
) -> Result<Seat, Stop> {
    let (Pass { login, hosts, access }, url) = (pass, url::Url::parse(&case.url).ok());
    let expired = || Stop::new(StopCause::SignIn, EXPIRED);
    if let Some((state, url)) = access.state.as_ref().zip(url.as_ref()) {
        if state.has_expired_for(url) {
            return Err(expired());
        }
        obstacles.journal.note("Used the saved sign-in.");
    }
    load(page, case, login.is_some()).await?;
    if let Some(login) = login {
        sign_in(page, login, hosts, obstacles).await?;
        obstacles
            .journal
            .note(login.username.as_ref().map_or("Signed in.".into(), |username| format!("Signed in as {username}.")));
        return_to_url(page, case).await?;
    }
    let stop = match Search::new(page, &case.widget, obstacles, adviser).run().await {
        Ok(seat) => return Ok(seat),
        Err(stop) => stop,
    };
    let is_away = page.url()?.parse().ok().map(|shown: url::Url| shown.origin()) != url.map(|url| url.origin());
    let offers_sign_in =
        async || Scene::survey(page, &case.widget.selectors).await.is_ok_and(|scene| sign_in_link(&scene).is_some());
    Err(match (stop.cause, page.status()) {
        (StopCause::SignIn, _) if access.state.is_some() => expired(),
        (StopCause::Unavailable, status)
            if access.state.is_some() && (is_away || matches!(status, 401 | 403) || offers_sign_in().await) =>
        {
            expired()
        }
        (StopCause::Unavailable, 429) => Stop::new(StopCause::Case, TOO_MANY),
        (StopCause::Unavailable, 407) => refused_by_proxy("HTTP 407"),
        (StopCause::Unavailable, status @ 400..) => {
            Stop { detail: format!("The page answered with HTTP {status}, and holds no chat."), ..stop }
        }
        _ => stop,
    })
}

fn refused_by_proxy(error: &str) -> Stop {
    Stop::new(
        StopCause::Case,
        format!("The proxy did not let the browser through ({error}). Check its address and password."),
    )
}

async fn load(page: &Page, case: &Case, has_login: bool) -> Result<(), Stop> {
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
    let loaded = page.navigate(&case.url, LOAD_LIMIT).await?;
    if let Some(refusal) = page.take_refusal() {
        return Err(Stop::new(StopCause::Case, format!("The page was not opened: {refusal}.")));
    }
    let wants_basic = loaded.as_ref().is_err_and(|error| error.contains("AUTH"))
        || (page.status() == 401 && (page.used_basic_auth() || loaded.is_err()));
    match loaded {
        Err(error) if page.status() == 407 || error.contains("PROXY") || error.contains("TUNNEL") => {
            Err(refused_by_proxy(&error))
        }
        Err(error) if error.contains("CERT_AUTHORITY_INVALID") => Err(Stop::new(
            StopCause::Case,
            "The site's certificate is from an authority that the browser does not know. Name that authority's file with `--ca`.",
        )),
        _ if wants_basic && has_login => {
            Err(Stop::new(StopCause::SignIn, "The server refused the user name and password (HTTP 401)."))
        }
        _ if wants_basic => Err(Stop::new(
            StopCause::SignIn,
            "The server asks for a sign-in (HTTP 401). Run a case file that has `credentials`.",
        )),
        Err(_) if page.status() == 429 => Err(Stop::new(StopCause::Case, TOO_MANY)),
        Err(_) if page.status() >= 400 => {
            Err(Stop::new(StopCause::Unavailable, format!("The page answered with HTTP {}.", page.status())))
        }
        Err(error) => Err(Stop::new(StopCause::Unavailable, format!("The page did not load: {error}."))),
        Ok(()) => Ok(()),
    }
}

/// Some sites end a sign-in on their home page rather than the one that was asked for.
async fn return_to_url(page: &Page, case: &Case) -> Result<(), Stop> {
    let scene = Scene::survey(page, &case.widget.selectors).await?;
    let (Ok(wanted), Ok(shown)) = (url::Url::parse(&case.url), url::Url::parse(scene.url())) else { return Ok(()) };
    let is_sign_in_page = wanted.path().replace(['-', '_'], "").says(&SIGN_IN);
    let is_elsewhere =
        wanted.origin() == shown.origin() && !shown.path().starts_with(wanted.path()) && shown.query().is_none();
    if is_elsewhere && !is_sign_in_page && best_composer(&scene, false).is_none() {
        page.navigate(&case.url, LOAD_LIMIT).await?.ok();
    }
    Ok(())
}
