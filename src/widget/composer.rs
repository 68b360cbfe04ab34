//! Reads the open chat, and finds its input and buttons again when the page redraws them.

use super::find::{ChatLocation, PageSurvey, best_composer, send_control, send_controls, signs_of_public_posting};
use super::geometry::Rect;
use super::read::{ItemKind, View, ViewItem};
use super::target::Target;
use super::unless_gone;
use super::words::{CLOSE, HasWords, NOT_SEND, SEND, TOOL, key, only_informs};
use crate::browser::{Frame, Page, Result};
use crate::case::Selectors;
use serde_json::json;
use std::time::Duration;
use tokio::time::Instant;

/// A change of style alone is not announced, so the page is read in full at least this often.
const FULL_LOOK: Duration = Duration::from_millis(200);
/// The page has not been drawn again since a look that is this recent.
const FRAME: Duration = Duration::from_millis(16);
const SEARCH_INTERVAL: Duration = Duration::from_millis(1000);
/// How much of a long list is read.
const NEWEST_ROWS: i64 = 120;

/// The control that is likeliest to send the composer's text.
pub struct SendControl {
    pub target: Target,
    pub is_enabled: bool,
    /// It says that it sends, or is an icon on the composer's own row. Any other may do something else.
    pub is_certain: bool,
    pub is_on_row: bool,
}

pub struct Composer {
    pub target: Target,
    /// False in a chat that has only buttons.
    pub exists: bool,
    /// The frame that shows the messages, which is nearly always the composer's.
    pub message_frame: Frame,
    pub view: View,
    scope: Option<u64>,
    rows: serde_json::Value,
    /// The classes of message bubbles that react to clicks.
    bubbles: Vec<String>,
    selectors: Selectors,
    last_rect: Option<Rect>,
    looked_at: Option<Instant>,
    searched_at: Instant,
}

impl Composer {
    pub fn new(location: ChatLocation, selectors: Selectors) -> Self {
        let ChatLocation { target, has_composer, .. } = location;
        let (view, rows, bubbles) = Default::default();
        let message_frame = target.frame.clone();
        Self {
            target,
            exists: has_composer,
            message_frame,
            view,
            scope: None,
            rows,
            bubbles,
            selectors,
            last_rect: None,
            looked_at: None,
            searched_at: Instant::now(),
        }
    }

    /// Confines later looks to the chat's panel, and to the newest end of its list if that is long.
    pub fn limit_view_to(&mut self, (panel, list): (u64, Option<u64>), newest_first: bool) {
        let (from, to) = if newest_first { (0, NEWEST_ROWS) } else { (-NEWEST_ROWS, i64::from(i32::MAX)) };
        self.rows = json!(list.map(|list| json!({ "list": list, "from": from, "to": to })));
        self.scope = Some(panel).filter(|_| self.exists && self.view.composer_node().is_some()).or(self.scope);
    }

    pub fn read_as_text(&mut self, class: String) {
        if !self.bubbles.contains(&class) {
            self.bubbles.push(class);
            self.looked_at = None;
        }
    }

    pub async fn look_afresh(&mut self, page: &Page) -> Result<bool> {
        self.looked_at = None;
        self.look(page).await
    }

    /// Reads the page in full, unless that has just been done and nothing has been announced since.
    pub async fn look_in_full(&mut self, page: &Page) -> Result<bool> {
        self.looked_at = self.looked_at.filter(|at| at.elapsed() < FRAME);
        self.look(page).await
    }

    /// Brings `view` up to date. False when the frame is between documents, or gone.
    pub async fn look(&mut self, page: &Page) -> Result<bool> {
        let is_read = self.read().await?;
        if self.view.composer.is_some() && is_read {
            return Ok(true);
        }
        if self.find_again(page).await? {
            self.looked_at = None;
            return self.read().await;
        }
        Ok(is_read)
    }

    async fn read(&mut self) -> Result<bool> {
        let since = self.looked_at.filter(|at| at.elapsed() < FULL_LOOK).map(|_| self.view.version);
        let Some(view) = unless_gone(self.view_of(&self.message_frame, since).await)? else { return Ok(false) };
        if let Some(view) = view {
            (self.view, self.looked_at) = (view, Some(Instant::now()));
        }
        if self.message_frame != self.target.frame {
            self.view.composer = unless_gone(self.target.state().await)?;
        }
        self.last_rect =
            self.view.composer.as_ref().filter(|state| state.shown).map(|state| state.rect).or(self.last_rect);
        Ok(true)
    }

    pub async fn view_of(&self, frame: &Frame, since: Option<u64>) -> Result<Option<View>> {
        let composer = json!({ "id": self.target.id, "typed": self.exists });
        frame.call("view", json!({ "composer": composer, "scope": self.scope, "rows": self.rows, "bubbles": self.bubbles, "since": since, "selectors": self.selectors })).await
    }

    /// Many widgets replace their input on every turn. The new one is in the same column.
    async fn find_again(&mut self, page: &Page) -> Result<bool> {
        let is_successor = |item: &&ViewItem| {
            let rect = self.view.element(item).rect;
            item.kind == ItemKind::Field
                && self.last_rect.is_some_and(|last| {
                    rect.shared_width(last) > last.width.max(rect.width) * 0.7 && rect.distance(last) < 40.0
                })
        };
        let successor = self.view.items.iter().rfind(is_successor).map(|item| self.view.element(item).id);
        if let Some(id) = successor.filter(|id| self.exists && *id != self.target.id) {
            self.target.id = id;
            return Ok(true);
        }
        if self.searched_at.elapsed() < SEARCH_INTERVAL { Ok(false) } else { self.search(page).await }
    }

    /// Looks through the whole page for the composer, which may be new, moved or in a new frame.
    pub async fn search(&mut self, page: &Page) -> Result<bool> {
        self.searched_at = Instant::now();
        let survey = PageSurvey::take(page, &self.selectors).await?;
        let is_same_chat = |field: &&super::find::Element| {
            let document = &survey.documents[field.document];
            let offset = Rect { x: -document.rect.x, y: -document.rect.y, ..Rect::default() };
            let is_ours =
                survey.target(field).frame == self.target.frame || !survey.frames.contains(&self.target.frame);
            is_ours && self.last_rect.is_none_or(|last| field.rect.moved(offset).shared_width(last) > 0.0)
        };
        let Some(field) = best_composer(&survey, self.selectors.input.is_some()).filter(is_same_chat) else {
            return Ok(false);
        };
        // With the chat gone, the best field on the page may be a box for comments.
        let is_confirmed = self.selectors.input.is_some() || field.id == self.target.id;
        if !is_confirmed
            && unless_gone(signs_of_public_posting(field, &survey, true).await)?
                .is_none_or(|reasons| !reasons.is_empty())
        {
            return Ok(false);
        }
        let target = survey.target(field);
        if self.message_frame == self.target.frame {
            self.message_frame = target.frame.clone();
        }
        (self.target, self.exists) = (target, true);
        Ok(true)
    }

    pub fn is_usable(&self) -> bool {
        self.exists && self.view.takes_typing()
    }

    pub async fn send_control(&self, page: &Page) -> Result<Option<SendControl>> {
        let survey = PageSurvey::take(page, &self.selectors).await?;
        let Some(field) = survey.fields.iter().find(|field| field.id == self.target.id) else { return Ok(None) };
        let Some(control) = send_controls(field, &survey).into_iter().next() else { return Ok(None) };
        tracing::debug!("The send control has the score {}", send_control(control, field));
        let is_on_row = control.rect.y < field.rect.bottom() && control.rect.bottom() > field.rect.y;
        let is_icon = control.submits || control.wording().trim().is_empty();
        let is_certain = control.wording().has_words(&SEND) || (is_on_row && is_icon);
        Ok(Some(SendControl { target: survey.target(control), is_enabled: !control.disabled, is_certain, is_on_row }))
    }

    /// The element that holds the whole chat.
    pub fn panel(&self) -> Option<u64> {
        self.scope.or(self.view.composer.as_ref().map(|state| state.panel))
    }

    /// The live buttons in the chat that could be answers, in reading order.
    pub fn choices(&self) -> Vec<(Target, &str)> {
        let view = &self.view;
        let panel = self.panel().and_then(|id| view.node_by_id(id)).unwrap_or(0);
        let is_live = |item: &&ViewItem| {
            item.kind == ItemKind::Control && !item.outside && !item.disabled && view.contains(panel, item.node)
        };
        fn label(item: &ViewItem) -> &str {
            if item.text.is_empty() { &item.name } else { &item.text }
        }
        let live = view.items.iter().filter(is_live).filter(|item| !label(item).is_empty());
        live.map(|item| (Target { frame: self.message_frame.clone(), id: view.element(item).id }, label(item)))
            .collect()
    }

    /// The same without the widget's own buttons.
    pub fn answers(&self) -> Vec<(Target, &str)> {
        let is_own = |label: &str| {
            [&TOOL, &CLOSE, &NOT_SEND].iter().any(|words| label.has_words(words))
                || (label.has_words(&SEND) && label.split_whitespace().count() <= 2)
        };
        self.choices().into_iter().filter(|(_, label)| !is_own(label)).collect()
    }

    /// The first answer that is safe to press unasked. `question` is what the bot said last.
    pub fn harmless_answer(&self, question: &str) -> Option<String> {
        self.answers()
            .into_iter()
            .map(|(_, label)| label)
            .find(|label| only_informs(label, question))
            .map(str::to_owned)
    }

    /// Whether it is a radio button or a check box beside a button that submits it.
    pub fn is_option(&self, choice: &Target) -> bool {
        let view = &self.view;
        let Some(option) = view.items.iter().find(|item| item.toggles && view.element(item).id == choice.id) else {
            return false;
        };
        let is_button = |item: &&ViewItem| item.kind == ItemKind::Control && !item.toggles && item.node > option.node;
        let form = view.items.iter().find(is_button).and_then(|button| view.common_ancestor(option.node, button.node));
        form.is_some_and(|form| view.composer_node().is_none_or(|composer| !view.contains(form, composer)))
    }

    /// The newest live button with this label, or else the newest that holds it.
    pub fn choice(&self, label: &str, newest_first: bool) -> Option<Target> {
        let mut choices = self.choices();
        if !newest_first {
            choices.reverse();
        }
        let wanted = key(label);
        let is_same = |text: &str| text == label || (!wanted.is_empty() && key(text) == wanted);
        let holds = |text: &str| format!(" {} ", text.to_lowercase()).contains(&format!(" {} ", label.to_lowercase()));
        let found = choices.iter().find(|(_, text)| is_same(text)).or(choices.iter().find(|(_, text)| holds(text)));
        found.map(|(target, _)| target.clone())
    }
}
