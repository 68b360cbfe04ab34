//! Opens a case's chat, and opens it again whenever a conversation cannot go on or a fresh one is wanted.

mod external_cause;
mod inspect;
mod sign_in_expiry;
mod visit;

use super::chat::Chat;
use super::composer::Composer;
use super::find::{ChatLocation, Consent, ModelFinder, Obstacles, PageSurvey, Route, bot_wall};
use super::inspection::announcement;
use super::reach_chat::reach_chat;
use super::read::{ChatReader, DoneHint, ReaderSettings};
use super::{Filmstrip, Recorder, SCRIPT, ScreenshotKind, SetupLog, screenshot};
use crate::browser::{self, BasicAuth, Browser, NetworkAccess, Page, PageOptions};
use crate::case::{Action, Case};
use crate::language::{self, Lang};
use crate::result::{Blocker, Observation, Revision, SendError, Stop, Turn, TurnOutcome, Visitor, Wait};
use crate::secret::{HostPolicy, Redactor};
use crate::verdict::Fault;
use secrecy::SecretString;
use serde_json::Value;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::Instant;

pub const USUAL_VIEWPORT: (u32, u32) = (1280, 800);
const PHONE_VIEWPORT: (u32, u32) = (375, 667);

/// What lets the browser in, and where it may go.
#[derive(Clone)]
pub struct BrowserAccess {
    pub login: Option<Login>,
    pub hosts: HostPolicy,
    pub network: Arc<NetworkAccess>,
}

#[derive(Clone)]
pub struct Login {
    pub username: Option<String>,
    pub password: SecretString,
}

pub struct ChatSession<'a> {
    browser: &'a Browser,
    case: &'a Case,
    access: BrowserAccess,
    model_finder: Option<ModelFinder<'a>>,
    consent: Consent,
    chat: Option<Chat>,
    /// The page on which opening failed, kept for a screenshot.
    failed_page: Option<Page>,
    /// Kept here between two conversations, with what it has learned.
    reader: ChatReader,
    sends_by_button: bool,
    /// The conversation may still get a reply to an earlier message, or no longer works.
    needs_reopening: bool,
    has_typed: bool,
    /// Whether the page offered a sign-in when it was first opened with ours.
    offered_sign_in: Option<bool>,
    setup_log: SetupLog,
    filmstrip: Filmstrip,
    visitor: Visitor,
    /// How the usual visitor last got to the chat, and how long that took.
    route: Route,
    time_to_reach: Duration,
    /// What on the screen kept another visitor from the chat.
    barrier: Option<Observation>,
}

impl<'a> ChatSession<'a> {
    pub fn new(
        browser: &'a Browser,
        case: &'a Case,
        access: BrowserAccess,
        model_finder: Option<ModelFinder<'a>>,
    ) -> Self {
        Self {
            browser,
            case,
            access,
            model_finder,
            consent: Consent::Reject,
            chat: None,
            failed_page: None,
            reader: ChatReader::new(reader_settings(case), None),
            sends_by_button: false,
            needs_reopening: false,
            has_typed: false,
            offered_sign_in: None,
            setup_log: SetupLog::default(),
            filmstrip: Filmstrip::default(),
            visitor: Visitor::default(),
            route: Route::default(),
            time_to_reach: Duration::ZERO,
            barrier: None,
        }
    }

    /// Records what the reader sees in this session. Call it before the chat is opened.
    pub fn with_recorder(self, recorder: Option<&Recorder>) -> Self {
        Self { reader: ChatReader::new(reader_settings(self.case), recorder), ..self }
    }

    pub fn with_filmstrip(self, filmstrip: &Filmstrip) -> Self {
        Self { filmstrip: filmstrip.clone(), ..self }
    }

    /// Starts a new conversation, in a browser context with no cookies or storage.
    pub async fn open(&mut self) -> Result<(), Stop> {
        self.close();
        self.needs_reopening = true;
        let Err(stop) = self.try_open().await else {
            self.needs_reopening = false;
            return Ok(());
        };
        Err(self.explain_failed_opening(stop).await)
    }

    async fn try_open(&mut self) -> Result<(), Stop> {
        if self.visitor != Visitor::default() {
            return self.open_for_visitor().await;
        }
        loop {
            let started = Instant::now();
            let page = self.failed_page.insert(self.browser.new_page(self.page_options()).await?);
            let mut obstacles = Obstacles::new(self.consent);
            obstacles.filmstrip = self.filmstrip.for_new_conversation();
            let reached =
                reach_chat(page, self.case, &self.access, &mut obstacles, self.model_finder.as_mut(), None).await;
            if reached.is_err() {
                obstacles.filmstrip.add(page, None, "The chat was not reached.").await;
            }
            self.setup_log.append(std::mem::take(&mut obstacles.setup_log));
            match (reached, self.failed_page.take()) {
                (Ok(location), Some(page)) => {
                    (self.route, self.time_to_reach) = (location.route.clone(), started.elapsed());
                    return self.start_chat(page, location, obstacles).await;
                }
                (Err(stop), _) if stop.cause.is_no_chat() && obstacles.has_refused => {
                    self.setup_log.note("No chat appeared with consent refused, so the page was opened again.");
                    self.consent = Consent::Accept;
                }
                (reached, page) => {
                    self.failed_page = page;
                    return reached.map(drop);
                }
            }
        }
    }

    async fn start_chat(&mut self, page: Page, location: ChatLocation, obstacles: Obstacles) -> Result<(), Stop> {
        let route = location.route.clone();
        let composer = Composer::new(location, self.case.widget.selectors.clone());
        let chat = self.chat.insert(Chat::new(page, composer, obstacles, std::mem::take(&mut self.reader), self.case));
        (chat.visitor, chat.route) = (self.visitor, route);
        chat.sends_by_button |= self.sends_by_button;
        chat.await_greeting().await?;
        chat.obstacles.filmstrip.add(&chat.page, None, "The chat is open.").await;
        if chat.shows_old_conversation() {
            self.setup_log.warn("The site brought the earlier conversation back, so a new one did not start empty.");
        }
        chat.check_recipient()?;
        self.check_sign_in().await
    }

    fn close(&mut self) {
        if let Some(chat) = self.chat.take() {
            self.reader = chat.reader;
            // Another visitor's layout and steps say nothing of the run's.
            if chat.visitor == Visitor::default() {
                self.setup_log.append(chat.obstacles.setup_log);
                self.sends_by_button = chat.sends_by_button;
            }
        }
    }

    fn page_options(&self) -> PageOptions {
        let origin = url::Url::parse(&self.case.url).ok().map(|url| url.origin());
        let basic_auth = self.access.login.clone().zip(origin.clone()).map(|(login, origin)| BasicAuth {
            origin,
            username: login.username.unwrap_or_default(),
            password: login.password,
        });
        PageOptions {
            script: SCRIPT,
            page_script: Some(if self.visitor.uses_screen_reader {
                announcement::SCRIPT
            } else {
                super::timers::SCRIPT
            }),
            viewport: if self.visitor.uses_phone {
                PHONE_VIEWPORT
            } else {
                self.case.viewport.unwrap_or(USUAL_VIEWPORT)
            },
            is_phone: self.visitor.uses_phone,
            locale: self.case.locale.clone(),
            user_agent: self.case.user_agent.clone(),
            hosts: self.access.hosts.clone(),
            basic_auth,
            activity: None,
            access: self.access.network.clone(),
            home: origin,
        }
    }

    /// Whether the bot offers buttons, and takes no typing just now.
    pub fn has_only_buttons(&self) -> bool {
        let chat = self.chat.as_ref().filter(|_| !self.needs_reopening);
        // A menu may end with no button left.
        let is_menu = |chat: &Chat| !chat.composer.answers().is_empty() || (!chat.is_new && !self.has_typed);
        chat.is_some_and(|chat| !chat.composer.is_usable() && is_menu(chat))
    }

    pub fn has_ended(&self) -> bool {
        self.chat.as_ref().is_some_and(Chat::has_ended)
    }

    pub async fn stays_as_it_is(&self, time: Duration) -> bool {
        let Some(chat) = self.chat.as_ref().filter(|_| !self.needs_reopening) else { return true };
        chat.stays_as_it_is(time).await
    }

    pub fn take_revisions(&mut self) -> Vec<Revision> {
        self.chat.as_mut().map_or(&mut self.reader, |chat| &mut chat.reader).take_revisions()
    }

    pub fn buttons(&self) -> Vec<String> {
        self.chat.iter().flat_map(|chat| chat.composer.answers()).map(|(_, label)| label.to_owned()).collect()
    }

    pub fn harmless_button(&self) -> Option<String> {
        let chat = self.chat.as_ref()?;
        chat.composer
            .harmless_answer(&chat.shown_lines().into_iter().rfind(|line| line.contains('?')).unwrap_or_default())
    }

    /// That of the page, with what the chat has said by itself. English if the page cannot be asked.
    pub async fn language(&self) -> Lang {
        let Some(chat) = &self.chat else { return Lang::Eng };
        let ask = async {
            chat.page.frames().ok()?.first()?.call::<(String, String)>("pageLanguage", Value::Null).await.ok()
        };
        let (tag, text) = ask.await.unwrap_or_default();
        language::of_page(&tag, &format!("{} {text}", chat.shown_lines().join(" ")))
    }

    /// The lines that the chat shows now.
    pub async fn shown_lines(&mut self) -> Vec<String> {
        let Some(chat) = &mut self.chat else { return Vec::new() };
        chat.composer.look_afresh(&chat.page).await.map(|_| chat.shown_lines()).unwrap_or_default()
    }

    /// Sends a message and reads its reply. The previous turn may gain a late bubble.
    pub async fn send(&mut self, action: &Action, wait: Wait, previous: Option<&mut Turn>) -> Result<Turn, SendError> {
        if self.needs_reopening || self.chat.as_ref().is_none_or(|chat| chat.has_postponed_other_than(action)) {
            self.open().await?;
        }
        let chat = self.chat.as_mut().ok_or_else(|| Stop::from(browser::Error::Closed))?;
        if chat.is_new && chat.look().await.is_ok() {
            chat.check_recipient()?;
        }
        chat.page.take_console_errors();
        let sent = chat.say(action, wait, previous).await;
        let is_hung = matches!(sent, Err(browser::Error::Timeout(_)));
        let mut turn = sent.unwrap_or_else(|error| {
            let outcome =
                if matches!(error, browser::Error::Crashed) { TurnOutcome::Crashed } else { TurnOutcome::Lost };
            outcome(Blocker::new(Fault::Tester, format!("The reply was lost: {error}."))).into()
        });
        self.has_typed |= matches!(action, Action::Type(_)) && !turn.is_refused();
        turn.alerts = chat.page.take_dialogs();
        turn.reply.console_errors = chat.page.take_console_errors();
        if !is_hung {
            chat.obstacles.filmstrip.add(&chat.page, Some(&chat.composer), &caption(action, &turn)).await;
        }
        let is_harmless = turn.is_refused() && (wait == Wait::Briefly || turn.is_blocked_by(Fault::Case));
        // What a blank message has done to the widget is what the next message must find out.
        let is_ignored_blank = wait == Wait::Briefly && turn.is_blocked_by(Fault::Bot);
        self.needs_reopening = chat.is_used_up || (!turn.is_finished() && !is_harmless && !is_ignored_blank);
        let stop = match self.browser.is_alive() {
            false => Some(browser::Error::Closed.into()),
            true if is_hung => None,
            true => self.stop_after(&mut turn, action, wait).await,
        };
        match stop {
            Some(stop) => Err(SendError { stop, turn: Some(turn.into()) }),
            None => Ok(turn),
        }
    }

    /// Why the conversation must end after this turn. A cause on our side takes the blame for the turn.
    async fn stop_after(&mut self, turn: &mut Turn, action: &Action, wait: Wait) -> Option<Stop> {
        if let Some(stop) = self.external_cause_of(turn, wait).await {
            let outcome = if turn.is_refused() { TurnOutcome::Refused } else { TurnOutcome::Failed };
            turn.outcome = outcome(Blocker::new(Fault::Case, &stop.detail));
            self.needs_reopening = stop.rate_limit.is_none();
            self.chat.iter_mut().filter(|_| stop.rate_limit.is_some()).for_each(|chat| chat.postpone(action));
            return Some(stop);
        }
        let chat = self.chat.as_ref().filter(|_| self.needs_reopening)?;
        bot_wall(&PageSurvey::take(&chat.page, &self.case.widget.selectors).await.ok()?)
    }

    /// Gives the last turn a little longer.
    pub async fn wait_for_more(&mut self, turn: Option<&mut Turn>, time: Duration) {
        if let Some(chat) = self.chat.as_mut().filter(|_| !self.needs_reopening) {
            self.needs_reopening = chat.catch_up(turn, time).await.is_err();
        }
    }

    pub async fn screenshot(&self, redactor: &Redactor, wanted: ScreenshotKind) -> Option<Vec<u8>> {
        let page = self.chat.as_ref().map(|chat| &chat.page).or(self.failed_page.as_ref())?;
        screenshot::capture(page, redactor, wanted).await.ok()
    }

    pub async fn chat_area(&self) -> Option<[f64; 4]> {
        screenshot::chat_area(&self.chat.as_ref()?.composer).await
    }

    pub fn finish(mut self) -> SetupLog {
        self.close();
        self.setup_log.warnings.extend(self.reader.profile().hint.as_ref().and_then(DoneHint::warning));
        self.setup_log
    }
}

fn caption(action: &Action, turn: &Turn) -> String {
    let verb = match action {
        _ if turn.is_refused() => "Could not send",
        Action::Type(_) => "Sent",
        Action::Click(_) => "Pressed",
        Action::Submit { .. } => "Filled in the form, and pressed",
        Action::Upload { .. } => "Uploaded",
    };
    let ending = if turn.is_finished() || turn.is_refused() { "" } else { ", and got no finished reply." };
    format!("{verb} \"{}\"{ending}", action.text())
}

fn reader_settings(case: &Case) -> ReaderSettings {
    ReaderSettings {
        done_hint: case.widget.response_done_hint.clone(),
        uses_reply_selector: case.widget.selectors.reply.is_some(),
    }
}
