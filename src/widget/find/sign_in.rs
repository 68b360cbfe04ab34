//! Signs in through a one-step or two-step form, on whichever origin it is.

use super::explain::bot_wall;
use super::obstacles::Obstacles;
use super::rank::best_composer;
use super::sign_up::{is_sign_up, signs_up};
use super::survey::{Element, PageSurvey};
use crate::browser::{Key, Page, RefusedSignIns, Traffic};
use crate::case::Selectors;
use crate::digest;
use crate::result::{Stop, StopCause};
use crate::secret::HostPolicy;
use crate::widget::words::{HasWords, OTHER_FORM, PROCEED, RISKY, SECOND_FACTOR, SIGN_IN, SIGN_IN_REFUSED, USERNAME};
use crate::widget::{Login, blame, unless_gone};
use secrecy::ExposeSecret;
use serde_json::json;
use std::time::Duration;
use tokio::time::{Instant, sleep};

const POLL: Duration = Duration::from_millis(80);
/// How long a form may take to appear, or to answer.
const STEP_LIMIT: Duration = Duration::from_secs(15);
/// How long a loaded page is given to show a form before it is taken to have none.
const FORM_LIMIT: Duration = Duration::from_secs(6);
/// How long Enter is given before the form's button is tried.
const ENTER_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Stage {
    Start,
    FollowedLink,
    GaveUsername,
    GavePassword,
}

/// A password, and where it may be tried.
#[derive(Clone, Copy)]
pub struct Credentials<'a> {
    pub login: &'a Login,
    pub hosts: &'a HostPolicy,
    pub refusals: &'a RefusedSignIns,
}

impl Credentials<'_> {
    fn key(&self, address: &str) -> String {
        let origin = url::Url::parse(address).map(|url| url.origin().ascii_serialization()).unwrap_or_default();
        digest::of_json(&json!([origin, self.login.username, self.login.password.expose_secret()]))
    }

    pub fn note_refusal(&self, address: &str, refusal: &Stop) {
        self.refusals.note(self.key(address), refusal.detail.clone());
    }

    pub fn check_not_refused(&self, address: &str) -> Result<(), Stop> {
        self.refusals.reason(&self.key(address)).map_or(Ok(()), |reason| {
            let detail = format!("The password was not tried again, so as not to lock the account. {reason}");
            Err(Stop::new(StopCause::SignIn, detail))
        })
    }
}

struct SignInAttempt<'a> {
    page: &'a Page,
    credentials: Credentials<'a>,
    /// The address of the form that was given the password.
    tried_at: Option<String>,
    was_refused_in_words: bool,
    stage: Stage,
    since: Instant,
    /// The field that was submitted last, until its form has been pressed too or has answered.
    awaiting: Option<u64>,
    text_before: String,
    links_followed: u8,
}

pub async fn sign_in(page: &Page, credentials: Credentials<'_>, obstacles: &mut Obstacles) -> Result<(), Stop> {
    let mut attempt = SignInAttempt {
        page,
        credentials,
        tried_at: None,
        was_refused_in_words: false,
        stage: Stage::Start,
        since: Instant::now(),
        awaiting: None,
        links_followed: 0,
        text_before: String::new(),
    };
    let outcome = attempt.run(obstacles).await;
    let Some(address) = &attempt.tried_at else { return outcome };
    let key = credentials.key(address);
    match &outcome {
        Ok(()) => credentials.refusals.note_success(key),
        Err(_) if page.status() == 429 => return Err(blame::too_many_requests("The sign-in", page.retry_after())),
        // A password that has worked is not at fault for a slow server, or a limit on sign-ins, unless the page says so.
        Err(_) if credentials.refusals.has_succeeded(&key) && !attempt.was_refused_in_words => {}
        Err(stop) if matches!(stop.cause, StopCause::SignIn | StopCause::BotWall) => {
            credentials.note_refusal(address, stop)
        }
        Err(_) => {}
    }
    outcome
}

impl SignInAttempt<'_> {
    async fn run(&mut self, obstacles: &mut Obstacles) -> Result<(), Stop> {
        loop {
            let survey = PageSurvey::take(self.page, &Selectors::default()).await?;
            if let Some(refusal) = self.page.take_refusal() {
                return Err(Stop::new(StopCause::Case, format!("The sign-in was not completed: {refusal}.")));
            }
            if survey.is_parsed()
                && !obstacles.answer_consent(self.page, &survey).await?
                && self.advance(&survey).await?
            {
                return Ok(());
            }
            if self.since.elapsed() > STEP_LIMIT {
                return Err(self.failure(&survey));
            }
            sleep((self.since.elapsed() / 8).clamp(POLL / 4, POLL)).await;
        }
    }

    /// Takes the next step, and tells whether the sign-in is done.
    async fn advance(&mut self, survey: &PageSurvey) -> Result<bool, Stop> {
        let password = passwords(survey).find(|field| !is_sign_up(field, submit_control(field, survey), survey));
        let waited = self.since.elapsed();
        if self.stage >= Stage::GaveUsername
            && self.refusal(survey).is_some()
            && survey.fields.iter().any(|field| field.kind == "password" || is_username(field, survey))
        {
            self.was_refused_in_words = true;
            return Err(self.failure(survey));
        }
        match (self.stage, password) {
            (Stage::GavePassword, None) if !self.page.is_loading() || waited > FORM_LIMIT => {
                let asks_for_code = survey
                    .fields
                    .iter()
                    .any(|field| field.wording().has_words(&SECOND_FACTOR) || field.words.has_words(&SECOND_FACTOR));
                let is_back_at_start =
                    survey.fields.iter().any(|field| is_username(field, survey)) && survey.fields.len() == 1;
                if asks_for_code || matches!(self.page.status(), 401 | 403) {
                    return Err(self.failure(survey));
                }
                return Ok(!is_back_at_start && waited > POLL * 3);
            }
            (Stage::GavePassword, _) => self.press_if_ignored(survey).await?,
            (_, Some(password)) => {
                let username = survey
                    .sibling_fields(password)
                    .filter(|field| is_text(field) && field.rect.y <= password.rect.y + 8.0)
                    .last();
                let address = survey.address_of(password);
                self.credentials.check_not_refused(address)?;
                if self.fill_username(survey, username).await?
                    && self.fill(survey, password, self.credentials.login.password.expose_secret()).await?
                {
                    self.submit(survey, password, Stage::GavePassword).await?;
                    self.tried_at = Some(address.into());
                }
            }
            (Stage::GaveUsername, None) => self.press_if_ignored(survey).await?,
            (_, None) => {
                if let Some(field) = survey.fields.iter().find(|field| is_username(field, survey)) {
                    if self.fill_username(survey, Some(field)).await? {
                        self.submit(survey, field, Stage::GaveUsername).await?;
                    }
                } else if self.page.used_basic_auth()
                    && (waited > FORM_LIMIT / 4 || best_composer(survey, false).is_some())
                {
                    return Ok(true);
                } else if let Some(link) = sign_in_link(survey).filter(|_| self.may_follow_link(waited)) {
                    if unless_gone(survey.target(link).click(self.page).await)? == Some(true) {
                        (self.stage, self.since) = (Stage::FollowedLink, Instant::now());
                        self.links_followed += 1;
                    }
                } else if waited > FORM_LIMIT && !self.page.is_loading() {
                    return Err(self.failure(survey));
                }
            }
        }
        Ok(false)
    }

    /// The link gets a second press, since the page may not have been listening yet.
    fn may_follow_link(&self, waited: Duration) -> bool {
        match self.stage {
            Stage::Start => waited > POLL * 4,
            Stage::FollowedLink => self.links_followed < 2 && waited > FORM_LIMIT / 2 && !self.page.is_loading(),
            _ => false,
        }
    }

    async fn fill_username(&self, survey: &PageSurvey, field: Option<&Element>) -> Result<bool, Stop> {
        match (field.filter(|field| !field.readonly && !field.disabled), &self.credentials.login.username) {
            (Some(field), Some(username)) => self.fill(survey, field, username).await,
            (Some(_), None) => {
                Err(Stop::new(StopCause::SignIn, "The form asks for a user name. Add `username` to `credentials`."))
            }
            (None, _) => Ok(true),
        }
    }

    async fn fill(&self, survey: &PageSurvey, field: &Element, text: &str) -> Result<bool, Stop> {
        let (hosts, address) = (self.credentials.hosts, survey.address_of(field));
        let hostless =
            (address.is_empty() && !hosts.allows_all()).then(|| "the form is in a window with no host".into());
        if let Some(refusal) = hosts.refusal(address).or(hostless) {
            return Err(Stop::new(StopCause::Case, format!("The credentials were not typed: {refusal}.")));
        }
        Ok(unless_gone(survey.target(field).fill(self.page, text).await)? == Some(true))
    }

    async fn submit(&mut self, survey: &PageSurvey, field: &Element, stage: Stage) -> Result<(), Stop> {
        if let Some(wall) = bot_wall(survey) {
            return Err(wall);
        }
        self.text_before = survey.documents.iter().map(|document| document.text.as_str()).collect();
        self.page.take_traffic();
        // Enter presses a form's first button, which may be the one that creates an account.
        let may_sign_up =
            |control: &Element| control.submits && control.form == field.form && signs_up(control.label());
        let button = submit_control(field, survey).filter(|_| survey.clickables.iter().any(may_sign_up));
        // A sign-in window may close itself before the key is up.
        match button {
            Some(button) => drop(unless_gone(survey.target(button).click(self.page).await)?),
            None => drop(unless_gone(self.page.press(Key::Enter).await)?),
        }
        (self.stage, self.since, self.awaiting) = (stage, Instant::now(), button.is_none().then_some(field.id));
        Ok(())
    }

    /// A form that Enter did nothing to is sent by its button. One that has been sent is never sent again.
    async fn press_if_ignored(&mut self, survey: &PageSurvey) -> Result<(), Stop> {
        let field = survey.fields.iter().find(|field| Some(field.id) == self.awaiting);
        let (Login { username, password }, is_in_form) =
            (self.credentials.login, field.is_some_and(|field| field.form.is_some()));
        let holds_login = |body: &str| {
            let body = percent_encoding::percent_decode_str(body).decode_utf8_lossy();
            username.as_deref().into_iter().chain([password.expose_secret()]).any(|part| body.contains(part))
        };
        let is_post = |step: &Traffic| matches!(step, Traffic::Started { method, body, .. } if method != "GET" && (is_in_form || holds_login(body)));
        let was_sent = field.is_some() && self.page.take_traffic().iter().any(is_post);
        if was_sent || self.page.is_loading() {
            self.awaiting = None;
        } else if let Some(field) = field.filter(|_| self.since.elapsed() > ENTER_PATIENCE) {
            self.awaiting = None;
            if let Some(button) = submit_control(field, survey) {
                unless_gone(survey.target(button).click(self.page).await)?;
            }
        }
        Ok(())
    }

    /// A sentence that has appeared since the form was sent, and reads as a refusal.
    fn refusal<'s>(&self, survey: &'s PageSurvey) -> Option<&'s str> {
        let sentences = survey.documents.iter().flat_map(|document| document.text.split_inclusive(['.', '!']));
        let is_new = |sentence: &&str| sentence.has_words(&SIGN_IN_REFUSED) && !self.text_before.contains(*sentence);
        sentences.map(str::trim).find(is_new)
    }

    fn failure(&self, survey: &PageSurvey) -> Stop {
        let detail = match (self.stage, self.refusal(survey)) {
            (Stage::Start | Stage::FollowedLink | Stage::GaveUsername, None) if passwords(survey).next().is_some() => {
                "The only form that asks for a password seems to create an account, so it was not sent. Point `url` at the sign-in page, or save a sign-in with `chatbot-tester login`.".into()
            }
            (Stage::Start | Stage::FollowedLink, _) => {
                "The case has `credentials`, but no sign-in form was found. Point `url` at a page that asks for them, or remove them.".into()
            }
            (_, Some(words)) => format!("The sign-in was refused. The page says: \"{}\"", words.chars().take(200).collect::<String>()),
            (Stage::GaveUsername, None) => "The user name was sent, but no password field followed. Check `username`.".into(),
            _ if survey.documents.iter().any(|document| document.text.has_words(&SECOND_FACTOR)) => {
                "The sign-in asks for a second factor. Use a test account that has none.".into()
            }
            _ => "The sign-in was refused: its form is still there. Check the user name and the password.".into(),
        };
        bot_wall(survey).unwrap_or_else(|| Stop::new(StopCause::SignIn, detail))
    }
}

fn passwords(survey: &PageSurvey) -> impl Iterator<Item = &Element> {
    survey.fields.iter().filter(|field| field.kind == "password")
}

fn is_text(field: &Element) -> bool {
    matches!(field.kind.as_str(), "text" | "email" | "tel")
}

fn submit_control<'a>(field: &Element, survey: &'a PageSurvey) -> Option<&'a Element> {
    let is_near = |control: &&Element| {
        control.document == field.document && control.form == field.form && control.rect.distance(field.rect) < 250.0
    };
    let controls = survey
        .clickables
        .iter()
        .filter(is_near)
        .filter(|control| control.href.is_none() && control.rect.bottom() > field.rect.y);
    let proceeds = |control: &&Element| {
        control.label().has_words(&SIGN_IN)
            || control.label().has_words(&PROCEED)
            || signs_up(control.label())
            || control.submits
    };
    // Of two buttons side by side, the one that signs in is meant. One further down leads to the other form.
    let rank = |control: &&Element| {
        let row = (control.rect.centre().1 / 30.0) as i32;
        (
            !control.submits,
            signs_up(control.label()) && control.submits,
            row,
            signs_up(control.label()),
            control.label().len(),
        )
    };
    controls.filter(proceeds).min_by_key(rank)
}

/// The first step of a two-step form, as opposed to a newsletter's e-mail field.
fn is_username(field: &Element, survey: &PageSurvey) -> bool {
    let submit = submit_control(field, survey);
    let Some(button) = submit.map(Element::label) else { return false };
    let is_asked = field.kind == "email" || field.wording().has_words(&USERNAME) || field.words.has_words(&USERNAME);
    let is_titled =
        [&field.heading, &survey.documents[field.document].title].iter().any(|text| text.has_words(&SIGN_IN));
    let is_other = [button, &field.heading, &field.wording()].iter().any(|text| text.has_words(&OTHER_FORM))
        || button.has_words(&RISKY);
    let is_alone = survey.fields.iter().filter(|other| other.takes_text()).count() == 1;
    let is_first_step = button.has_words(&SIGN_IN)
        || ((is_titled || is_alone) && button.has_words(&PROCEED))
        || (is_titled && is_alone);
    is_text(field)
        && is_asked
        && !is_other
        && is_first_step
        && !is_sign_up(field, submit, survey)
        && !survey.sibling_fields(field).any(|other| other.kind == "password")
}

pub fn sign_in_link(survey: &PageSurvey) -> Option<&Element> {
    let links = survey
        .clickables
        .iter()
        .filter(|control| control.label().has_words(&SIGN_IN) && !control.submits && !control.disabled);
    links.min_by_key(|control| control.label().len())
}
