//! Follows one turn from the sending of its message to its end.

mod events;
mod lessons;

use super::anchor::{self, Anchor, Baseline, Bounds};
use super::clock::{Clock, Ending, Facts, Hold, Millis, Patience, Proof, Sign};
use super::experience::{Experience, remember};
use super::lines::{Label, Line};
use super::reply::{self, Sorted, Sorter};
use super::signs::{self, CARRIER, Witness};
use super::view::{Item, Kind, View};
use super::wire::{Exchange, Role, Wire};
use crate::result::Reply;
use crate::widget::words::{DANGLING, HOLDING, Says, ends_sentence, key};
use std::collections::HashSet;

const LONGEST_REPLY: usize = 1_000_000;
/// The pause that ends a turn with no proof: for a bot behind a network, and for one that lives in the page.
const REMOTE_QUIET: Millis = 3000;
const LOCAL_QUIET: Millis = 1500;
/// The least pause after a reply that promises more, and after one that breaks off.
const PROMISE_QUIET: Millis = 6000;
const BROKEN_OFF_QUIET: Millis = 3000;
/// The probe lingers, to learn whether this bot sends more after it has seemed to finish.
const PROBE_QUIET: Millis = 1000;

pub struct Watch {
    message: String,
    baseline: Baseline,
    idle: HashSet<String>,
    was_unlocked: bool,
    is_first: bool,
    pub clock: Clock,
    /// Our message where it was last seen.
    anchor: Option<Anchor>,
    is_anchored: bool,
    is_above: bool,
    /// What stood above our message when it first appeared, and so cannot answer it.
    above_at_first: Option<HashSet<String>>,
    bounds: Option<Bounds>,
    sorted: Sorted,
    lines: Vec<String>,
    /// Lines that the list has dropped since we read them.
    dropped: Vec<String>,
    /// The short texts that were seen at any time, and did not come over the wire.
    passing_texts: HashSet<Label>,
    content_key: String,
    first_text_at: Option<Millis>,
    changed_at: Option<Millis>,
    looked_at: Millis,
    is_heard: bool,
    has_blank_bubble: bool,
    /// The connection that brought the reply has been cut.
    has_hung_up: bool,
    document: u64,
    /// What had been read when the page was loaded anew, with more still to come.
    before_reload: Option<String>,
    /// When a timer of the page is due that may bring more.
    pub timer_due_at: Millis,
}

impl Watch {
    /// `idle` is the page before typing, and `typed` the page just before sending.
    pub fn new(message: &str, idle: &View, typed: &View, patience: Patience, experience: &Experience) -> Self {
        let marks = |view: &View| view.items.iter().map(|item| signs::mark(view, item)).collect::<Vec<_>>();
        Self {
            message: message.into(),
            baseline: Baseline::new(typed, message, experience),
            idle: marks(idle).into_iter().chain(marks(typed)).collect(),
            was_unlocked: typed.composer.as_ref().is_some_and(|composer| !composer.locked && composer.shown),
            clock: Clock::new(patience, experience.longest_lull),
            is_first: experience.turns == 0,
            anchor: None,
            is_anchored: false,
            is_above: experience.replies_above,
            above_at_first: None,
            bounds: None,
            sorted: Sorted::default(),
            lines: Vec::new(),
            dropped: Vec::new(),
            passing_texts: HashSet::new(),
            content_key: String::new(),
            first_text_at: None,
            changed_at: None,
            looked_at: 0,
            is_heard: false,
            has_blank_bubble: false,
            has_hung_up: false,
            document: typed.document,
            before_reload: None,
            timer_due_at: 0,
        }
    }

    pub fn has_anchor(&self) -> bool {
        self.anchor.is_some()
    }

    pub fn has_reply(&self) -> bool {
        self.changed_at.is_some()
    }

    /// The bot answered with a bubble that holds nothing.
    pub fn is_blank(&self) -> bool {
        self.has_blank_bubble
    }

    pub fn shows_message(&self, view: &View, experience: &Experience) -> bool {
        anchor::find(view, &self.message, &Baseline::default(), None, experience).is_some()
    }

    /// The chat has left the page, and has taken our message and what had come of its reply along.
    pub fn is_lost_in(&self, view: &View, experience: &Experience) -> bool {
        let shows =
            |line: &Line| view.texts().any(|(_, item)| item.text.len() > 8 && line.text.starts_with(&item.text));
        self.has_anchor()
            && (self.has_reply() || self.looked_at > 0 && view.document != self.document && view.composer.is_none())
            && (view.composer.is_none() || view.document != self.document)
            && !self.shows_message(view, experience)
            && (view.document != self.document || !self.sorted.content.iter().any(shows))
    }

    /// The page was loaded anew while the bot was at work, and the rest never came.
    pub fn was_cut_by_reload(&self) -> bool {
        self.before_reload.as_ref() == Some(&self.content_key)
    }

    /// The reply stops in mid-sentence, where its connection was cut.
    pub fn has_broken_off(&self, experience: &Experience) -> bool {
        self.has_hung_up
            && !self.is_first
            && !experience.hangs_up
            && !self.lines.last().is_some_and(|line| ends_sentence(line))
    }

    /// The class of a message that was taken for a button, because the whole bubble reacts to clicks.
    pub fn pressable_bubble<'a>(&self, view: &'a View) -> Option<&'a str> {
        let is_new = |item: &&Item| {
            item.kind == Kind::Control
                && !item.outside
                && self.baseline.count(&item.text) == 0
                && view.element(item).tag != "button"
        };
        let mut new = view.items.iter().filter(is_new);
        let own = new.clone().find(|item| item.text.starts_with(&self.message) && self.anchor.is_none());
        let is_said = |item: &&Item| {
            self.sorted.content.is_empty()
                && item.text.contains(['.', '!', ',', '。'])
                && item.text.chars().count() > 15
        };
        own.or_else(|| new.find(is_said)).map(|item| view.element(item).class.as_str())
    }

    /// Takes one look, `at` milliseconds after sending.
    pub fn observe(&mut self, at: Millis, view: &View, wire: &Wire, experience: &Experience) -> Option<Ending> {
        if std::mem::replace(&mut self.document, view.document) != view.document
            && self.has_reply()
            && self.clock.is_held()
        {
            self.before_reload = Some(self.content_key.clone());
        }
        let found = anchor::find(view, &self.message, &self.baseline, self.anchor.as_ref(), experience);
        let bounds = anchor::bounds(view, found.as_ref(), experience);
        let (fresh, sorted) = self.read(view, found.as_ref(), bounds, wire, experience);
        self.is_anchored = found.is_some();
        self.anchor = found.or(self.anchor.take());
        self.record_text(at, view, &sorted, wire);

        let has_unlocked = self.clock.released().any(|sign| sign.proof >= Proof::Unlock && sign.name != CARRIER);
        let witness = Witness {
            view,
            bounds,
            fresh: &fresh,
            sorted: &sorted,
            idle: &self.idle,
            was_unlocked: self.was_unlocked,
            has_unlocked,
            wire,
            experience,
        };
        let (mut signs, delivered) = (witness.signs(), witness.is_delivered());
        if at < self.timer_due_at {
            let hold = Hold::For(self.timer_due_at);
            signs.push(Sign { key: "timer".into(), name: "a timer of the page", hold, proof: Proof::Nothing });
        }
        self.is_heard = witness.source().is_some();
        self.has_hung_up = witness.source().is_some_and(|source| source.is_broken && !source.payload.is_final);
        let is_empty_answer = |exchange: &Exchange| {
            exchange.role == Role::Carrier && !exchange.is_open && exchange.payload.has_empty_value
        };
        let is_bubble = |index: &usize| {
            experience.body.as_ref().is_some_and(|body| body.holds(view, &view.items[*index]))
                && !view.items[*index].moving
        };
        self.has_blank_bubble = wire.exchanges().any(is_empty_answer)
            && !wire.has_failed()
            && !wire.has_prose()
            && fresh.iter().any(|index| view.items[*index].kind == Kind::Shape && is_bubble(index));

        let last = sorted.content.last().map_or("", |line| line.text.as_str());
        let quiets = [
            (last.len() < 160 && last.says(&HOLDING), if delivered { BROKEN_OFF_QUIET } else { PROMISE_QUIET }),
            (
                !delivered && (last.says(&DANGLING) || last.ends_with(':')) && sorted.buttons.is_empty(),
                BROKEN_OFF_QUIET,
            ),
            (sorted.content.is_empty() && !self.is_heard, BROKEN_OFF_QUIET),
        ];
        let facts = Facts {
            at,
            changed_at: self.changed_at,
            signs,
            delivered,
            dead_end: wire.has_failed() || self.has_blank_bubble,
            unproven_quiet: if wire.is_involved() || self.is_heard { REMOTE_QUIET } else { LOCAL_QUIET },
            usual_quiet: if experience.turns == 0 { PROBE_QUIET } else { 0 },
            least_quiet: quiets
                .iter()
                .filter(|(applies, _)| *applies)
                .map(|(_, quiet)| *quiet)
                .max()
                .unwrap_or_default(),
        };
        tracing::trace!(at, anchored = self.is_anchored, lines = ?self.lines, ?facts);
        (self.sorted, self.bounds, self.looked_at) = (sorted, Some(bounds), at);
        self.clock.step(&facts)
    }

    fn read(
        &mut self,
        view: &View,
        anchor: Option<&Anchor>,
        bounds: Bounds,
        wire: &Wire,
        experience: &Experience,
    ) -> (Vec<usize>, Sorted) {
        let Some(anchor) = anchor else {
            if experience.own_dress.is_none() && self.anchor.is_none() {
                self.baseline.forget_vanished(view);
            }
            let fresh = anchor::unanchored(view, bounds, &self.baseline);
            let sorted = Sorter { view, anchor: None, bounds, baseline: &self.baseline, wire, experience }.sort(&fresh);
            return (fresh, sorted);
        };
        let sorter = Sorter { view, anchor: Some(anchor), bounds, baseline: &self.baseline, wire, experience };
        let side = |above| {
            let fresh = anchor::answering(view, anchor, above, bounds, &self.baseline, experience);
            let sorted = sorter.sort(&fresh);
            (fresh, sorted)
        };
        let usual = side(experience.replies_above);
        if experience.body.is_some() {
            return usual;
        }
        // The first reply shows on which side replies come. A greeting that raced our message also stands above it.
        let above = side(true);
        let texts = |sorted: &Sorted| sorted.content.iter().map(|line| line.text.clone()).collect::<HashSet<_>>();
        let has_history_below = view.texts().any(|(index, item)| {
            index >= anchor.items.end
                && self.baseline.count(&item.text) > 0
                && view.contains(above.1.list.unwrap_or(bounds.list), item.node)
        });
        let is_later = !texts(&above.1).is_subset(self.above_at_first.get_or_insert_with(|| texts(&above.1)));
        let is_heard =
            |sorted: &Sorted| sorted.content.iter().any(|line| !line.is_short() && wire.source_of(&line.key).is_some());
        let is_near =
            above.1.list.is_some_and(|list| list != bounds.panel || bounds.list != bounds.panel || is_heard(&above.1));
        self.is_above = is_near
            && (is_later || has_history_below)
            && (usual.1.content.iter().all(|line| self.baseline.count(&line.text) > 0)
                || (is_heard(&above.1) && !is_heard(&usual.1)));
        if self.is_above { above } else { usual }
    }

    fn record_text(&mut self, at: Millis, view: &View, sorted: &Sorted, wire: &Wire) {
        let lines = reply::render(view, &sorted.content);
        if !self.is_anchored && self.anchor.is_some() {
            // Our message has left the list, and the start of the reply may have gone with it.
            let kept = lines.first().and_then(|first| self.lines.iter().position(|line| line.trim() == first.trim()));
            self.dropped.extend(self.lines.drain(..kept.unwrap_or_default()));
        } else {
            self.dropped.clear();
        }
        let passing = sorted
            .content
            .iter()
            .chain(&sorted.rest)
            .filter(|line| line.is_short() && wire.source_of(&line.key).is_none());
        remember(&mut self.passing_texts, passing.map(|line| Label::of(view, line.main(view), &line.text)));
        // Suggestions that are drawn again after every message are not its reply.
        let is_offered = sorted.buttons.iter().filter(|button| self.baseline.count(button) == 0).count() > 1
            || sorted.buttons.iter().any(|button| wire.source_of(&key(button)).is_some());
        let content_key: String = self.dropped.iter().chain(&lines).map(|line| line.trim()).collect();
        let content_key = if content_key.is_empty() && (is_offered || sorted.has_picture) {
            format!("{:?}", sorted.buttons)
        } else {
            content_key
        };
        if content_key != self.content_key {
            let changed_at = at.saturating_sub(view.age_ms).max(self.looked_at);
            let goes_on = self.first_text_at.is_some() && key(&content_key).starts_with(&key(&self.content_key));
            self.changed_at = (!content_key.is_empty()).then_some(changed_at);
            self.first_text_at = if goes_on { self.first_text_at } else { self.changed_at };
        }
        (self.lines, self.content_key) = (lines, content_key);
    }

    /// Whether only its open request keeps a reply that reads as complete from being finished.
    pub fn is_held_by_request_alone(&self, ending: &Ending) -> bool {
        let text = self.lines.last().map_or("", String::as_str);
        *ending == Ending::Unfinished(vec![CARRIER]) && ends_sentence(text) && !text.says(&HOLDING)
    }

    /// Whether words have come over the network that the page has yet to show.
    pub fn has_unshown_words(&self) -> bool {
        self.clock.remaining().any(|sign| sign.key == "unshown")
    }

    /// The text that has appeared in this turn, but belongs to the one before.
    pub fn late_text(&self, view: &View) -> String {
        reply::render(view, &self.sorted.late).concat()
    }

    pub fn reply(&self) -> Reply {
        let mut text = self
            .dropped
            .iter()
            .chain(&self.lines)
            .map(String::as_str)
            .collect::<String>()
            .trim_start_matches('\n')
            .to_owned();
        if text.len() > LONGEST_REPLY {
            text.truncate((0..=LONGEST_REPLY).rev().find(|&at| text.is_char_boundary(at)).unwrap_or_default());
            text.push_str(" [cut at 1 MB]");
        }
        Reply {
            text,
            duration_ms: self.changed_at.unwrap_or_default(),
            first_text_ms: self.first_text_at.unwrap_or_default(),
            links: self.sorted.links.clone(),
            quick_replies: self.sorted.buttons.clone(),
            ..Reply::default()
        }
    }
}
