//! Signs in through a one-step or two-step form, on whichever origin it is.

use super::explain::bot_wall;
use super::obstacles::Obstacles;
use super::rank::best_composer;
use super::scene::{Element, Scene};
use crate::browser::{Key, Page};
use crate::case::Selectors;
use crate::result::{Stop, StopCause};
use crate::secret::HostPolicy;
use crate::widget::words::{OTHER_FORM, PROCEED, RISKY, SECOND_FACTOR, SIGN_IN, SIGN_IN_REFUSED, Says, USERNAME};
use crate::widget::{Login, unless_gone};
use secrecy::ExposeSecret;
use std::time::Duration;
use tokio::time::{Instant, sleep};

const POLL: Duration = Duration::from_millis(80);
/// How long a form may take to appear, or to answer.
const STEP_LIMIT: Duration = Duration::from_secs(15);
/// How long a loaded page is given to show a form before it is taken to have none.
const FORM_PATIENCE: Duration = Duration::from_secs(6);
/// How long Enter is given before the form's button is tried.
const ENTER_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Stage {
    Start,
    FollowedLink,
    GaveUsername,
    GavePassword,
}

struct Attempt<'a> {
    page: &'a Page,
    login: &'a Login,
    hosts: &'a HostPolicy,
    stage: Stage,
    since: Instant,
    /// The field that was submitted last, until its form has been pressed too or has answered.
    awaiting: Option<u64>,
    text_before: String,
    links_followed: u8,
}

pub async fn sign_in(page: &Page, login: &Login, hosts: &HostPolicy, obstacles: &mut Obstacles) -> Result<(), Stop> {
    let mut attempt = Attempt {
        page,
        login,
        hosts,
        stage: Stage::Start,
        since: Instant::now(),
        awaiting: None,
        links_followed: 0,
        text_before: String::new(),
    };
    loop {
        let scene = Scene::survey(page, &Selectors::default()).await?;
        if let Some(refusal) = page.take_refusal() {
            return Err(Stop::new(StopCause::Case, format!("The sign-in was not completed: {refusal}.")));
        }
        if scene.is_parsed() && !obstacles.answer_consent(page, &scene).await? && attempt.advance(&scene).await? {
            return Ok(());
        }
        if attempt.since.elapsed() > STEP_LIMIT {
            return Err(attempt.failure(&scene));
        }
        sleep(POLL).await;
    }
}

impl Attempt<'_> {
    /// Takes the next step, and tells whether the sign-in is done.
    async fn advance(&mut self, scene: &Scene) -> Result<bool, Stop> {
        let passwords = || scene.fields.iter().filter(|field| field.kind == "password");
        // Two password fields in a form make it one for registering.
        let password = passwords().find(|field| !scene.companions(field).any(|other| other.kind == "password"));
        let waited = self.since.elapsed();
        if self.stage >= Stage::GaveUsername
            && self.refusal(scene).is_some()
            && scene.fields.iter().any(|field| field.kind == "password" || is_username(field, scene))
        {
            return Err(self.failure(scene));
        }
        match (self.stage, password) {
            (Stage::GavePassword, None) if !self.page.is_loading() || waited > FORM_PATIENCE => {
                let asks_for_code = scene
                    .fields
                    .iter()
                    .any(|field| field.wording().says(&SECOND_FACTOR) || field.words.says(&SECOND_FACTOR));
                let is_back_at_start =
                    scene.fields.iter().any(|field| is_username(field, scene)) && scene.fields.len() == 1;
                if asks_for_code || matches!(self.page.status(), 401 | 403) {
                    return Err(self.failure(scene));
                }
                return Ok(!is_back_at_start && waited > POLL * 3);
            }
            (Stage::GavePassword, _) => self.press_if_ignored(scene).await?,
            (_, Some(password)) => {
                let username = scene
                    .companions(password)
                    .filter(|field| is_text(field) && field.rect.y <= password.rect.y + 8.0)
                    .last();
                if self.fill_username(scene, username).await?
                    && self.fill(scene, password, self.login.password.expose_secret()).await?
                {
                    self.submit(scene, password, Stage::GavePassword).await?;
                }
            }
            (Stage::GaveUsername, None) => self.press_if_ignored(scene).await?,
            (_, None) => {
                if let Some(field) = scene.fields.iter().find(|field| is_username(field, scene)) {
                    if self.fill_username(scene, Some(field)).await? {
                        self.submit(scene, field, Stage::GaveUsername).await?;
                    }
                } else if self.page.used_basic_auth()
                    && (waited > FORM_PATIENCE / 4 || best_composer(scene, false).is_some())
                {
                    return Ok(true);
                } else if let Some(link) = sign_in_link(scene).filter(|_| self.may_follow_link(waited)) {
                    if unless_gone(scene.target(link).click(self.page).await)? == Some(true) {
                        (self.stage, self.since) = (Stage::FollowedLink, Instant::now());
                        self.links_followed += 1;
                    }
                } else if waited > FORM_PATIENCE && !self.page.is_loading() {
                    return Err(self.failure(scene));
                }
            }
        }
        Ok(false)
    }

    /// The link gets a second press, since the page may not have been listening yet.
    fn may_follow_link(&self, waited: Duration) -> bool {
        match self.stage {
            Stage::Start => waited > POLL * 4,
            Stage::FollowedLink => self.links_followed < 2 && waited > FORM_PATIENCE / 2 && !self.page.is_loading(),
            _ => false,
        }
    }

    async fn fill_username(&self, scene: &Scene, field: Option<&Element>) -> Result<bool, Stop> {
        match (field.filter(|field| !field.readonly && !field.disabled), &self.login.username) {
            (Some(field), Some(username)) => self.fill(scene, field, username).await,
            (Some(_), None) => {
                Err(Stop::new(StopCause::SignIn, "The form asks for a user name. Add `username` to `credentials`."))
            }
            (None, _) => Ok(true),
        }
    }

    async fn fill(&self, scene: &Scene, field: &Element, text: &str) -> Result<bool, Stop> {
        if let Some(refusal) = self.hosts.refusal(&scene.documents[field.document].url) {
            return Err(Stop::new(StopCause::Case, format!("The credentials were not typed: {refusal}.")));
        }
        Ok(unless_gone(scene.target(field).fill(self.page, text).await)? == Some(true))
    }

    async fn submit(&mut self, scene: &Scene, field: &Element, stage: Stage) -> Result<(), Stop> {
        if let Some(wall) = bot_wall(scene) {
            return Err(wall);
        }
        self.text_before = scene.documents.iter().map(|document| document.text.as_str()).collect();
        self.page.take_traffic();
        // A sign-in window may close itself before the key is up.
        unless_gone(self.page.press(Key::Enter).await)?;
        (self.stage, self.since, self.awaiting) = (stage, Instant::now(), Some(field.id));
        Ok(())
    }

    /// A form that Enter did nothing to is sent by its button. One that has been sent is never sent again.
    async fn press_if_ignored(&mut self, scene: &Scene) -> Result<(), Stop> {
        let is_post = |step: &crate::browser::Traffic| matches!(step, crate::browser::Traffic::Started { method, .. } if method != "GET");
        let field = scene.fields.iter().find(|field| Some(field.id) == self.awaiting);
        let has_left = field.is_some_and(|field| field.form.is_some()) && self.page.take_traffic().iter().any(is_post);
        if has_left || self.page.is_loading() {
            self.awaiting = None;
        } else if let Some(field) = field.filter(|_| self.since.elapsed() > ENTER_PATIENCE) {
            self.awaiting = None;
            if let Some(button) = submit_control(field, scene) {
                unless_gone(scene.target(button).click(self.page).await)?;
            }
        }
        Ok(())
    }

    /// A sentence that has appeared since the form was sent, and reads as a refusal.
    fn refusal<'s>(&self, scene: &'s Scene) -> Option<&'s str> {
        let sentences = scene.documents.iter().flat_map(|document| document.text.split_inclusive(['.', '!']));
        let is_new = |sentence: &&str| sentence.says(&SIGN_IN_REFUSED) && !self.text_before.contains(*sentence);
        sentences.map(str::trim).find(is_new)
    }

    fn failure(&self, scene: &Scene) -> Stop {
        let detail = match (self.stage, self.refusal(scene)) {
            (Stage::Start | Stage::FollowedLink, _) => {
                "The case has `credentials`, but no sign-in form was found. Point `url` at a page that asks for them, or remove them.".into()
            }
            (_, Some(words)) => format!("The sign-in was refused. The page says: \"{}\"", words.chars().take(200).collect::<String>()),
            (Stage::GaveUsername, None) => "The user name was sent, but no password field followed. Check `username`.".into(),
            _ if scene.documents.iter().any(|document| document.text.says(&SECOND_FACTOR)) => {
                "The sign-in asks for a second factor. Use a test account that has none.".into()
            }
            _ => "The sign-in was refused: its form is still there. Check the user name and the password.".into(),
        };
        bot_wall(scene).unwrap_or_else(|| Stop::new(StopCause::SignIn, detail))
    }
}

fn is_text(field: &Element) -> bool {
    matches!(field.kind.as_str(), "text" | "email" | "tel")
}

fn submit_control<'a>(field: &Element, scene: &'a Scene) -> Option<&'a Element> {
    let is_near = |control: &&Element| {
        control.document == field.document && control.form == field.form && control.rect.distance(field.rect) < 250.0
    };
    let controls = scene
        .pressables
        .iter()
        .filter(is_near)
        .filter(|control| control.href.is_none() && control.rect.bottom() > field.rect.y);
    let proceeds =
        |control: &&Element| control.label().says(&SIGN_IN) || control.label().says(&PROCEED) || control.submits;
    controls.filter(proceeds).min_by_key(|control| (!control.submits, control.label().len()))
}

/// The first step of a two-step form, as opposed to a newsletter's e-mail field.
fn is_username(field: &Element, scene: &Scene) -> bool {
    let Some(button) = submit_control(field, scene).map(Element::label) else { return false };
    let is_asked = field.kind == "email" || field.wording().says(&USERNAME) || field.words.says(&USERNAME);
    let is_titled = [&field.heading, &scene.documents[field.document].title].iter().any(|text| text.says(&SIGN_IN));
    let is_other =
        [button, &field.heading, &field.wording()].iter().any(|text| text.says(&OTHER_FORM)) || button.says(&RISKY);
    let is_alone = scene.fields.iter().filter(|other| other.takes_text()).count() == 1;
    let is_first_step =
        button.says(&SIGN_IN) || ((is_titled || is_alone) && button.says(&PROCEED)) || (is_titled && is_alone);
    is_text(field) && is_asked && !is_other && is_first_step
}

pub fn sign_in_link(scene: &Scene) -> Option<&Element> {
    let links = scene
        .pressables
        .iter()
        .filter(|control| control.label().says(&SIGN_IN) && !control.submits && !control.disabled);
    links.min_by_key(|control| control.label().len())
}
