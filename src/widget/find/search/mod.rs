//! Presses the likeliest launcher, checks that a chat appeared, and otherwise undoes it and tries the next.

mod ask_model;
mod failure;
mod keys;
mod ready;
mod undo;

use super::advice::{FollowedAdvice, ModelFinder};
use super::hint::Hint;
use super::obstacles::Obstacles;
use super::rank::{self, PLAUSIBLE, SURE, SearchContext, ranked};
use super::survey::{Element, PageSurvey};
use super::{Route, before_chat, explain};
use crate::browser::{Key, Page};
use crate::case::{SetupStep, Widget};
use crate::result::{Observation, Stop, StopCause};
use crate::widget::target::Target;
use crate::widget::words::{CHAT, HasWords, masked};
use std::collections::{HashMap, HashSet};
use std::time::Duration;
use tokio::time::{Instant, sleep};

const POLL: Duration = Duration::from_millis(80);
const SEARCH_LIMIT: Duration = Duration::from_secs(60);
/// How long a page must stay the same before a doubtful control is tried, and before the search ends.
const SETTLED: Duration = Duration::from_secs(2);
const EXHAUSTED: Duration = Duration::from_secs(8);
/// How long a chat that is opening may take to become usable.
const OPENING: Duration = Duration::from_secs(15);
const MOST_PRESSES: usize = 12;
const DEEPEST_MENU: usize = 4;

/// Where on the page the chat is.
pub struct ChatLocation {
    /// The composer or, in a chat that has only buttons, the area that holds them.
    pub target: Target,
    pub has_composer: bool,
    pub route: Route,
}

/// A press whose effect is being watched.
struct Press {
    control: Element,
    target: Target,
    description: String,
    before: HashSet<u64>,
    url: String,
    at: Instant,
    is_sure: bool,
    /// The case or its own label says that it leads to a chat.
    promises_chat: bool,
    advice: Option<FollowedAdvice>,
    /// Why it was clicked, if it was to be pressed by keys.
    observation: Option<Observation>,
}

pub struct Search<'a, 'm> {
    page: &'a Page,
    widget: &'a Widget,
    obstacles: &'a mut Obstacles,
    model_finder: Option<&'a mut ModelFinder<'m>>,
    /// The route whose launchers are to be pressed by keys.
    by_keys: Option<&'a Route>,
    triggers: Vec<Hint>,
    ready: Option<Hint>,
    steps: &'a [SetupStep],
    presses: Vec<Press>,
    tries: HashMap<String, u8>,
    failed: Vec<String>,
    form: Option<Stop>,
    /// The fields that look like public boxes, each with what the report says of it.
    public_fields: HashMap<u64, String>,
    has_model_failed: bool,
    started: Instant,
    changed_at: Instant,
    composer_seen_at: Option<Instant>,
}

impl<'a, 'm> Search<'a, 'm> {
    pub fn new(
        page: &'a Page,
        widget: &'a Widget,
        obstacles: &'a mut Obstacles,
        model_finder: Option<&'a mut ModelFinder<'m>>,
    ) -> Self {
        Self {
            page,
            widget,
            obstacles,
            model_finder,
            by_keys: None,
            triggers: widget.trigger_hints.iter().map(|hint| Hint::new(hint)).collect(),
            ready: widget.ready_hint.as_deref().map(Hint::new),
            steps: &widget.before_chat,
            presses: Vec::new(),
            tries: HashMap::new(),
            failed: Vec::new(),
            form: None,
            public_fields: HashMap::new(),
            has_model_failed: false,
            started: Instant::now(),
            changed_at: Instant::now(),
            composer_seen_at: None,
        }
    }

    pub async fn run(&mut self) -> Result<ChatLocation, Stop> {
        let (mut seen, mut has_loaded) = (HashSet::new(), false);
        loop {
            let survey = PageSurvey::take(self.page, &self.widget.selectors).await?;
            if let Some(refusal) = self.page.take_refusal().filter(|_| self.presses.is_empty()) {
                return Err(Stop::new(StopCause::Case, format!("The page was not opened: {refusal}.")));
            }
            if survey.is_parsed() && !std::mem::replace(&mut has_loaded, true) {
                self.obstacles.filmstrip.add(self.page, None, "The page has loaded.").await;
            }
            let known = seen.len();
            seen.extend(survey.fields.iter().chain(&survey.clickables).map(identity));
            if seen.len() > known || !survey.is_parsed() || (self.page.is_loading() && self.started.elapsed() < OPENING)
            {
                self.changed_at = Instant::now();
            }
            if self.obstacles.answer_consent(self.page, &survey).await? {
                self.changed_at = Instant::now();
            } else if let Some(location) = self.advance(&survey).await? {
                self.note_presses();
                let input = survey.fields.iter().find(|field| field.id == location.target.id);
                input.inspect(|input| {
                    tracing::debug!(
                        "The input has the score {}",
                        rank::composer(input, &survey, self.composer_context())
                    );
                    self.obstacles.setup_log.note(format!("Found the input: {}.", explain::describe(input, &survey)))
                });
                self.confirm_advice(input, &survey);
                return Ok(ChatLocation { route: self.route_to(input), ..location });
            }
            let is_exhausted =
                self.presses.is_empty() && self.composer_seen_at.is_none() && self.quiet() > self.wait_limit(&survey);
            let is_over = is_exhausted || self.started.elapsed() > SEARCH_LIMIT;
            if is_over && (explain::bot_wall(&survey).is_some() || !self.ask_model(&survey).await) {
                return Err(self.failure(&survey));
            }
            // What a press brings is often there at once.
            sleep((self.quiet() / 8).clamp(POLL / 4, POLL)).await;
        }
    }

    fn note_presses(&mut self) {
        for press in &self.presses {
            let advice = if press.advice.is_some() { ", which the model chose" } else { "" };
            self.obstacles.setup_log.note(format!("Pressed {}{advice}.", press.description));
        }
    }

    /// How long nothing has appeared and nothing was pressed.
    fn quiet(&self) -> Duration {
        self.changed_at.elapsed()
    }

    /// A page that is still blank is an application that has not started yet.
    fn wait_limit(&self, survey: &PageSurvey) -> Duration {
        if survey.fields.is_empty() && survey.clickables.is_empty() { EXHAUSTED * 3 } else { EXHAUSTED }
    }

    fn composer_context(&self) -> SearchContext<'_> {
        let is_hinted_open = self.triggers.first().is_some_and(Hint::says_already_open);
        SearchContext {
            hint: self.ready.as_ref(),
            by_selector: self.widget.selectors.input.is_some(),
            before: self.presses.first().map(|press| &press.before),
            expected: is_hinted_open
                || self.presses.iter().any(|press| press.promises_chat)
                || self.steps.len() < self.widget.before_chat.len(),
        }
    }

    fn launcher_context(&self) -> SearchContext<'_> {
        SearchContext {
            hint: self.triggers.get(self.presses.len()).filter(|hint| !hint.says_already_open()),
            by_selector: self.widget.selectors.trigger.is_some() && self.presses.is_empty(),
            before: self.presses.last().map(|press| &press.before),
            expected: false,
        }
    }

    async fn advance(&mut self, survey: &PageSurvey) -> Result<Option<ChatLocation>, Stop> {
        let launcher = self.next_launcher(survey);
        if self.play_step(survey, launcher.is_some()).await? {
            return Ok(None);
        }
        if let Some(field) = self.composer(survey, launcher) {
            let waited = self.composer_seen_at.get_or_insert_with(Instant::now).elapsed();
            if let Some(location) = self.accept_composer(field, survey, waited).await? {
                return Ok(Some(location));
            }
            // A composer that stays shut may be waiting for a button such as "Start chat".
            if waited > OPENING {
                return Err(self.form_in(survey).unwrap_or_else(|| self.unusable_composer(field, survey)));
            } else if waited < SETTLED || launcher.is_none() {
                return Ok(None);
            }
        } else {
            self.composer_seen_at = None;
        }
        let pause = if self.presses.is_empty() { Duration::ZERO } else { POLL * 4 };
        match launcher {
            Some((score, control)) if self.quiet() >= if score >= SURE { pause } else { SETTLED } => {
                let caption = format!("About to press {}.", explain::describe(control, survey));
                self.obstacles.filmstrip.add(self.page, None, &caption).await;
                self.press(control, score, survey).await?
            }
            Some(_) => {}
            None => {
                if let Some(location) = self.buttons_only(survey).filter(|_| self.quiet() > SETTLED) {
                    return Ok(Some(location));
                }
                self.undo_if_no_chat(survey).await?;
            }
        }
        Ok(None)
    }

    /// Whether a `before_chat` step could be done.
    async fn play_step(&mut self, survey: &PageSurvey, has_launcher: bool) -> Result<bool, Stop> {
        let Some(step) = self.steps.first() else { return Ok(false) };
        let is_first = self.steps.len() == self.widget.before_chat.len();
        let Some(element) = before_chat::element_of(step, survey, self.presses.first().map(|press| &press.before))
        else {
            return Ok(false);
        };
        // With nothing pressed yet, the match may be the page's own form, so launchers go first.
        let is_hinted_open = self.triggers.first().is_some_and(Hint::says_already_open);
        if is_first && self.presses.is_empty() && !is_hinted_open && (has_launcher || self.quiet() < SETTLED) {
            return Ok(false);
        }
        if before_chat::play(step, element, survey, self.page).await? {
            self.note_presses();
            let done = format!("Did the `before_chat` step {}.", before_chat::describe(step));
            self.obstacles.filmstrip.add(self.page, None, &done).await;
            self.obstacles.setup_log.note(done);
            self.steps = &self.steps[1..];
            (self.changed_at, self.composer_seen_at) = (Instant::now(), None);
            return Ok(true);
        }
        Ok(false)
    }

    fn next_launcher<'s>(&self, survey: &'s PageSurvey) -> Option<(f64, &'s Element)> {
        let context = self.launcher_context();
        let is_hinted_open = self.triggers.first().is_some_and(Hint::says_already_open) && self.presses.is_empty();
        let has_begun_steps = self.steps.len() < self.widget.before_chat.len();
        let is_at_form = !self.presses.is_empty() && context.hint.is_none() && self.form_in(survey).is_some();
        if (is_hinted_open && self.quiet() < SETTLED * 2)
            || has_begun_steps
            || is_at_form
            || self.presses.len() >= DEEPEST_MENU
        {
            return None;
        }
        let is_open = |control: &&Element| {
            let is_offered = self.presses.is_empty() || context.is_new(control.id);
            is_offered
                && self.tries.get(&identity(control)).is_none_or(|tries| *tries < 2)
                && (self.failed.len() < MOST_PRESSES || self.is_advised(control, survey))
        };
        // Inside something that we opened, "help" is more likely an article than the way to the chat.
        let least = if self.presses.is_empty() || context.hint.is_some() { PLAUSIBLE } else { PLAUSIBLE + 1.0 };
        let ranked = ranked(survey.clickables.iter().filter(is_open), |control| self.launcher_score(control, survey));
        ranked
            .into_iter()
            .filter(|(score, _)| *score >= least)
            .min_by_key(|(_, control)| self.tries.get(&identity(control)).copied())
    }

    async fn press(&mut self, control: &Element, score: f64, survey: &PageSurvey) -> Result<(), Stop> {
        tracing::debug!(
            "Pressing a launcher with the score {}",
            rank::launcher(control, survey, self.launcher_context())
        );
        let target = survey.target(control);
        let (is_pressed, observation) = self.activate(control, &target).await?;
        if !is_pressed && self.obstacles.uncover(self.page, survey, control).await? {
            return Ok(());
        }
        // A good launcher gets a second try, since the page may not have been listening yet.
        *self.tries.entry(identity(control)).or_default() += if score >= SURE || !is_pressed { 1 } else { 2 };
        let description = explain::describe(control, survey);
        if is_pressed {
            let (before, url, context) = (survey.ids(), survey.url().to_owned(), self.launcher_context());
            let advice = self.model_finder.as_ref().and_then(|model_finder| model_finder.note_use(control, survey));
            let is_named = advice.is_none() && (context.hint.is_some() || context.by_selector);
            let promises_chat = score >= SURE && (is_named || control.wording().has_words(&CHAT));
            self.presses.push(Press {
                control: control.clone(),
                target,
                description,
                before,
                url,
                at: Instant::now(),
                is_sure: score >= SURE,
                promises_chat,
                advice,
                observation,
            });
            (self.changed_at, self.composer_seen_at) = (Instant::now(), None);
        } else {
            self.failed.push(format!("Could not press {description}: something lies over it."));
            self.page.press(Key::Escape).await?;
        }
        Ok(())
    }
}

/// The same for a control that is drawn again, and for a wrapper and the button inside it.
fn identity(element: &Element) -> String {
    let (x, y) = element.rect.centre();
    let place =
        if element.floats || element.label().is_empty() { ((x / 24.0) as i32, (y / 24.0) as i32) } else { (0, 0) };
    format!("{place:?} {}", masked(if element.floats { &element.text } else { element.label() }))
}
