//! Opens a case's chat, and opens it anew whenever a conversation is spoiled or a fresh one is wanted.

use super::chat::Chat;
use super::composer::Composer;
use super::find::{Adviser, Consent, Obstacles, Scene, Search, Seat, best_composer, bot_wall, sign_in};
use super::read::{DoneHint, Experience};
use super::words::{SIGN_IN, Says};
use super::{Journal, SCRIPT, screenshot};
use crate::browser::{self, BasicAuth, Browser, Page, PageOptions};
use crate::case::{Action, Case};
use crate::result::{Fault, Stop, StopCause, Turn, Wait};
use crate::secret::{HostPolicy, Redactor};
use secrecy::SecretString;
use serde_json::json;
use std::time::Duration;

pub const USUAL_VIEWPORT: (u32, u32) = (1280, 800);
const LOAD_LIMIT: Duration = Duration::from_secs(45);

#[derive(Clone)]
pub struct Login {
    pub username: Option<String>,
    pub password: SecretString,
}

pub struct Session<'a> {
    browser: &'a Browser,
    case: &'a Case,
    login: Option<Login>,
    hosts: HostPolicy,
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
    pub fn new(
        browser: &'a Browser,
        case: &'a Case,
        login: Option<Login>,
        hosts: HostPolicy,
        adviser: Option<Adviser<'a>>,
    ) -> Self {
        let experience = Experience {
            hint: case.widget.response_done_hint.as_deref().map(DoneHint::new),
            uses_reply_selector: case.widget.selectors.reply.is_some(),
            ..Experience::default()
        };
        Self {
            browser,
            case,
            login,
            hosts,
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
            let reached =
                reach(page, self.case, self.login.as_ref(), &self.hosts, &mut obstacles, self.adviser.as_mut()).await;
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
        let basic_auth = self.login.clone().zip(origin).map(|(login, origin)| BasicAuth {
            origin,
            username: login.username.unwrap_or_default(),
            password: login.password,
        });
        PageOptions {
            script: SCRIPT,
            viewport: self.case.viewport.unwrap_or(USUAL_VIEWPORT),
            locale: self.case.locale.clone(),
            user_agent: self.case.user_agent.clone(),
            hosts: self.hosts.clone(),
            basic_auth,
            activity: None,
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
        if let Err(error) = chat.say(action, wait, turns).await {
            let reason = format!("The reply was lost: {error}.");
            turns.push(Turn {
                crashed: matches!(error, browser::Error::Crashed),
                ..Turn::blocked(Fault::Tester, reason)
            });
        }
        let Some(turn) = turns.last_mut() else { return Ok(()) };
        turn.alerts = chat.page.take_dialogs();
        let is_harmless = turn.refused
            && (wait == Wait::Briefly || turn.blocker.as_ref().is_some_and(|blocker| blocker.fault == Fault::Case));
        // What a blank message has done to the widget is what the next message must find out.
        let is_ignored_blank =
            wait == Wait::Briefly && turn.blocker.as_ref().is_some_and(|blocker| blocker.fault == Fault::Bot);
        self.is_spoiled = !turn.is_finished() && !is_harmless && !is_ignored_blank;
        if !self.browser.is_alive() {
            return Err(browser::Error::Closed.into());
        }
        let scene =
            if self.is_spoiled { Scene::survey(&chat.page, &self.case.widget.selectors).await.ok() } else { None };
        scene.as_ref().and_then(bot_wall).map_or(Ok(()), Err)
    }

    /// Gives the last turn a little longer.
    pub async fn linger(&mut self, turns: &mut [Turn], time: Duration) {
        if let Some(chat) = self.chat.as_mut().filter(|_| !self.is_spoiled) {
            self.is_spoiled = chat.catch_up(turns, time).await.is_err();
        }
    }

    pub async fn screenshot(&self, redactor: &Redactor) -> Option<Vec<u8>> {
        let page = self.chat.as_ref().map(|chat| &chat.page).or(self.failed_page.as_ref())?;
        screenshot::capture(page, redactor, None).await.ok()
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
    login: Option<&Login>,
    hosts: &HostPolicy,
    obstacles: &mut Obstacles,
    adviser: Option<&mut Adviser<'_>>,
) -> Result<Seat, Stop> {
    load(page, case, login.is_some()).await?;
    if let Some(login) = login {
        sign_in(page, login, hosts, obstacles).await?;
        obstacles
            .journal
            .note(login.username.as_ref().map_or("Signed in.".into(), |username| format!("Signed in as {username}.")));
        return_to_url(page, case).await?;
    }
    Search::new(page, &case.widget, obstacles, adviser).run().await.map_err(|stop| match page.status() {
        status @ 400.. if stop.cause == StopCause::Unavailable => {
            Stop { detail: format!("The page answered with HTTP {status}, and holds no chat."), ..stop }
        }
        _ => stop,
    })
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
        _ if wants_basic && has_login => {
            Err(Stop::new(StopCause::SignIn, "The server refused the user name and password (HTTP 401)."))
        }
        _ if wants_basic => Err(Stop::new(
            StopCause::SignIn,
            "The server asks for a sign-in (HTTP 401). Run a case file that has `credentials`.",
        )),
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
