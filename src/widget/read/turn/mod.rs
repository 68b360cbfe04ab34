//! Follows one turn from the sending of its message to its end.

mod chat_end;
mod conclude;
mod learn;
mod notices;
mod position;
mod text;
mod unfold;

use super::anchor::{self, Baseline};
use super::busy_sign::{BusySign, Evidence, SignKey, SignKind, Timeout};
use super::end_detector::{EndDetector, Millis, Observation, TurnEnd, TurnLimits};
use super::lines::Line;
use super::network::{NetworkLog, Request, Role};
use super::profile::WidgetProfile;
use super::reply::{self, Classified};
use super::signs::{self, SignDetector};
use super::view::{ItemKind, View, ViewItem};
use crate::reply::{Reply, ReplyPart};
use crate::widget::words::{DANGLING, HOLDING, HasWords, key, speaks_of_failure};
use position::MessagePosition;
use std::collections::HashSet;
use text::ReplyText;

/// The pause that ends a turn with no evidence: for a bot behind a network, and for one that lives in the page.
const REMOTE_QUIET: Millis = 3000;
const LOCAL_QUIET: Millis = 1500;
/// The least pause after a reply that promises more, and after one that breaks off.
const PROMISE_QUIET: Millis = 6000;
const BROKEN_OFF_QUIET: Millis = 3000;
/// The probe waits longer, to learn whether this bot sends more after it has seemed to finish.
const PROBE_QUIET: Millis = 1000;
/// Stands for a reply that is only a picture with no alternative text.
const PICTURE: &str = "[image]";

#[derive(Default)]
pub struct TurnReader {
    message: String,
    is_first: bool,
    before: PageBefore,
    position: MessagePosition,
    /// What the last view showed in answer to the message.
    classified: Classified,
    text: ReplyText,
    delivery: Delivery,
    changes_after_delivery: usize,
    reloads: Reloads,
    unfolding: unfold::Unfolding,
    /// The last view said that the conversation is over.
    has_ended: bool,
    pub end_detector: EndDetector,
    /// When a timer of the page is due that may bring more.
    pub timer_due_at: Millis,
}

/// The page before the message was sent, to tell what is new.
#[derive(Default)]
struct PageBefore {
    baseline: Baseline,
    /// The fingerprints of its items.
    idle: HashSet<String>,
    was_unlocked: bool,
    /// The composer's element and its placeholder.
    composer: Option<(u64, String)>,
}

/// What the traffic says about the reply in the last view.
#[derive(Default)]
struct Delivery {
    is_in_traffic: bool,
    /// The request that brought the reply has ended as it should.
    is_complete: bool,
    /// It is a frame that has shown this.
    has_end_frame: bool,
    /// We could tell if some of its words had not been drawn yet.
    is_checked: bool,
    is_connection_cut: bool,
    /// The bot answered with a bubble that holds nothing.
    is_blank: bool,
}

/// Notices when the page is loaded again during the turn.
#[derive(Default)]
struct Reloads {
    document: u64,
    /// What had been read when the page was loaded again, with more still to come.
    interrupted_text: Option<String>,
}

impl Delivery {
    fn of(detector: &SignDetector) -> Self {
        let (SignDetector { view, network, profile, fresh, .. }, source) = (detector, detector.source());
        let is_empty_answer =
            |request: &Request| request.role == Role::Message && !request.is_open && request.payload.has_empty_value;
        let is_empty_bubble = |item: &ViewItem| {
            item.kind == ItemKind::Shape
                && !item.moving
                && profile.reply_style.as_ref().is_some_and(|style| style.holds(view, item))
        };
        Self {
            is_in_traffic: source.is_some(),
            is_complete: detector.is_delivered(),
            has_end_frame: detector.has_end_frame() && !source.is_some_and(Request::is_complete),
            is_checked: !profile.ignored_signs.contains(&SignKey::PartlyShown)
                && source.is_some_and(|source| source.payload.fields.iter().any(|field| field.is_prose)),
            is_connection_cut: source.is_some_and(|source| source.is_broken && !source.payload.is_final),
            is_blank: network.requests().any(is_empty_answer)
                && !network.has_failed()
                && !network.has_prose()
                && fresh.iter().any(|&index| is_empty_bubble(&view.items[index])),
        }
    }
}

impl TurnReader {
    /// `idle` is the page before typing, and `typed` the page just before sending.
    pub fn new(message: &str, idle: &View, typed: &View, limits: TurnLimits, profile: &WidgetProfile) -> Self {
        let fingerprints = [idle, typed].map(|view| view.items.iter().map(move |item| signs::fingerprint(view, item)));
        let mut end_detector = EndDetector::new(limits, profile.longest_pause);
        end_detector.outlasts_delivery = profile.outlasts_delivery;
        Self {
            message: message.into(),
            is_first: profile.turns == 0,
            before: PageBefore {
                baseline: Baseline::new(typed, message, profile),
                idle: fingerprints.into_iter().flatten().collect(),
                was_unlocked: typed.takes_typing(),
                composer: chat_end::composer_of(typed),
            },
            position: MessagePosition::new(profile),
            reloads: Reloads { document: typed.document, interrupted_text: None },
            end_detector,
            ..Self::default()
        }
    }

    /// Whether our own message has appeared in the chat.
    pub fn has_anchor(&self) -> bool {
        self.position.was_found()
    }

    pub fn message(&self) -> &str {
        &self.message
    }

    /// The elements that hold the reply's first line of prose in `view`, which is the one that was observed last.
    pub fn opening_elements(&self, view: &View) -> Vec<u64> {
        let content = &self.classified.content;
        let line = content.iter().find(|line| !line.is_short()).or(content.first());
        let items = line.into_iter().flat_map(|line| &line.items).filter_map(|&index| view.items.get(index));
        items.map(|item| view.element(item).id).collect()
    }

    pub fn classified(&self) -> &Classified {
        &self.classified
    }

    /// The element that shows our message in the last view.
    pub fn own_element(&self) -> Option<u64> {
        self.position.anchor().map(|anchor| anchor.element)
    }

    /// Whether the request or the socket has shown the reply to be over, and the page does not type it out afterwards.
    pub fn is_drawn_as_delivered(&self, profile: &WidgetProfile) -> bool {
        self.delivery.is_complete && !profile.has_typewriter && !self.has_typewriter()
    }

    fn has_typewriter(&self) -> bool {
        self.changes_after_delivery > 2
    }

    pub fn has_reply(&self) -> bool {
        self.text.changed_at.is_some()
    }

    pub fn shows_message(&self, view: &View, profile: &WidgetProfile) -> bool {
        anchor::find(view, &self.message, &Baseline::default(), None, profile).is_some()
    }

    /// The chat has left the page, and has taken our message and what had come of its reply along.
    pub fn is_lost_in(&self, view: &View, profile: &WidgetProfile) -> bool {
        let shows =
            |line: &Line| view.texts().any(|(_, item)| item.text.len() > 8 && line.text.starts_with(&item.text));
        self.has_anchor()
            && (self.has_reply()
                || self.text.read_at > 0 && view.document != self.reloads.document && view.composer.is_none())
            && (view.composer.is_none() || view.document != self.reloads.document)
            && !self.shows_message(view, profile)
            && (view.document != self.reloads.document || !self.classified.content.iter().any(shows))
    }

    /// The class of a message that was taken for a button, because the whole bubble reacts to clicks.
    pub fn clickable_bubble<'a>(&self, view: &'a View) -> Option<&'a str> {
        let is_new = |item: &&ViewItem| {
            item.kind == ItemKind::Control
                && !item.outside
                && self.before.baseline.count(&item.text) == 0
                && view.element(item).tag != "button"
        };
        let mut new = view.items.iter().filter(is_new);
        let own = new.clone().find(|item| item.text.starts_with(&self.message) && !self.has_anchor());
        let is_message = |item: &&ViewItem| {
            self.classified.content.is_empty()
                && item.text.contains(['.', '!', ',', '。'])
                && item.text.chars().count() > 15
        };
        own.or_else(|| new.find(is_message)).map(|item| view.element(item).class.as_str())
    }

    /// Takes in one view, `at` milliseconds after sending.
    pub fn observe(
        &mut self,
        at: Millis,
        view: &View,
        network: &NetworkLog,
        profile: &WidgetProfile,
    ) -> Option<TurnEnd> {
        let is_reloaded = std::mem::replace(&mut self.reloads.document, view.document) != view.document;
        if is_reloaded && self.has_reply() && self.end_detector.is_held() {
            self.reloads.interrupted_text = Some(self.text.content.clone());
        }
        let bounds = self.position.update(view, &self.message, &mut self.before.baseline, profile);
        let (fresh, classified) = self.position.answer(view, bounds, &self.before.baseline, network, profile);
        self.classified = classified;
        self.text.note_short_texts(view, &self.classified, network);
        self.text.set_lines(reply::render(view, &self.classified.content), self.position.has_left_list());
        let changed_at = self.text.changed_at;
        self.text.note_time(at, view, self.answer_without_text(network));
        self.changes_after_delivery += usize::from(self.delivery.is_complete && self.text.changed_at != changed_at);
        self.has_ended = self.shows_end(view);

        let is_unlock =
            |sign: &BusySign| sign.evidence >= Evidence::InputUnlocked && sign.kind != SignKind::MessageRequest;
        let detector = SignDetector {
            view,
            bounds,
            fresh: &fresh,
            classified: &self.classified,
            idle: &self.before.idle,
            was_unlocked: self.before.was_unlocked,
            has_unlocked: self.end_detector.ended_signs().any(is_unlock),
            has_ended: self.has_ended,
            network,
            profile,
        };
        self.delivery = Delivery::of(&detector);
        let timer = (at < self.timer_due_at).then_some(BusySign {
            key: SignKey::Timer,
            kind: SignKind::Timer,
            timeout: Timeout::After(self.timer_due_at),
            evidence: Evidence::None,
        });
        let is_remote = network.has_turn_traffic() || self.delivery.is_in_traffic;
        let observation = Observation {
            at,
            changed_at: self.text.changed_at,
            signs: detector.signs().into_iter().chain(timer).collect(),
            delivered: self.delivery.is_complete.then_some(match self.delivery.has_end_frame {
                true => SignKind::EndFrame,
                false => SignKind::ReplyRequest,
            }),
            is_all_drawn: self.is_drawn_as_delivered(profile) && self.delivery.is_checked,
            is_typed_out: profile.has_typewriter,
            dead_end: network.has_failed() || self.delivery.is_blank || self.has_ended,
            quiet_without_evidence: if is_remote { REMOTE_QUIET } else { LOCAL_QUIET },
            usual_quiet: if profile.turns == 0 { PROBE_QUIET } else { 0 },
            least_quiet: self.least_quiet(),
        };
        tracing::trace!(at, anchored = self.position.anchor().is_some(), lines = ?self.text.lines, ?observation);
        self.end_detector.step(&observation)
    }

    /// What stands for the text of a reply that has only buttons or a picture.
    fn answer_without_text(&self, network: &NetworkLog) -> Option<String> {
        let Classified { buttons, has_picture, .. } = &self.classified;
        // Suggestions that are drawn again after every message are not its reply.
        let is_offered = buttons.iter().filter(|button| self.before.baseline.count(button) == 0).count() > 1
            || buttons.iter().any(|button| network.source_of(&key(button)).is_some());
        (is_offered || *has_picture).then(|| format!("{buttons:?}"))
    }

    /// The pause that a reply needs which does not read as complete, whatever the other evidence.
    fn least_quiet(&self) -> Millis {
        // A bot that takes its time may well turn typing off after "One moment".
        let is_complete = self.delivery.is_complete && !self.delivery.has_end_frame;
        let Classified { content, buttons, .. } = &self.classified;
        let last = content.last().map_or("", |line| line.text.as_str());
        let promises_more = last.len() < 160 && last.has_words(&HOLDING);
        let breaks_off = !is_complete && (last.has_words(&DANGLING) || last.ends_with(':')) && buttons.is_empty();
        let is_in_code = content.iter().map(|line| line.text.matches("```").count()).sum::<usize>() % 2 == 1;
        let is_notice = self.classified.main_traits.is_some_and(|traits| traits.is_notice) && !speaks_of_failure(last);
        if (promises_more || is_notice) && !is_complete {
            PROMISE_QUIET
        } else if promises_more || breaks_off || is_in_code || (content.is_empty() && !self.delivery.is_in_traffic) {
            BROKEN_OFF_QUIET
        } else {
            0
        }
    }

    /// Whether words have come over the network that the page has yet to show.
    pub fn has_unshown_words(&self) -> bool {
        self.end_detector.active_signs().any(|sign| sign.key == SignKey::PartlyShown)
    }

    /// The text that has appeared in this turn, but belongs to the one before.
    pub fn late_text(&self, view: &View) -> String {
        reply::render(view, &self.classified.late).concat()
    }

    pub fn reply(&self) -> Reply {
        let text = self.text.whole();
        Reply {
            text: if text.is_empty() && self.classified.has_picture { PICTURE.into() } else { text },
            duration_ms: self.unfolding.shown_at(self.text.changed_at.unwrap_or_default()),
            first_text_ms: self.text.first_at.unwrap_or_default(),
            parts: ReplyPart::list(self.classified.links.clone(), self.classified.buttons.clone()),
            ..Reply::default()
        }
    }
}
