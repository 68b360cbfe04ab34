//! Everything that is decided about a chat from what its page shows, with the time passed in.
//!
//! A live chat and the replay of a recording drive the same `ChatReader`. Each method that changes it records its
//! arguments first, so a recording holds all that the reader knew.

mod catch_up;
mod timers;
mod withdrawal;

pub use catch_up::CatchUp;
pub use timers::PendingTimer;

use super::done_hint::DoneHint;
use super::end_detector::{Millis, TurnEnd, TurnLimits};
use super::network::NetworkLog;
use super::profile::WidgetProfile;
use super::recording::{RecordedEvent, Recorder, SessionLog, TurnStage};
use super::suggestions::suggestions;
use super::turn::TurnReader;
use super::view::View;
use crate::browser::Traffic;
use crate::reply::HandOver;
use crate::result::{Revision, Turn, Wait};
use serde::{Deserialize, Serialize};

/// How long the chat must be gone after a whole reply before the turn ends without it.
const LEFT_LIMIT: Millis = 3000;

/// What the case says about reading.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ReaderSettings {
    pub done_hint: Option<String>,
    pub uses_reply_selector: bool,
}

/// Reads the conversations of one session, and carries what it learns about the widget from each to the next.
#[derive(Default)]
pub struct ChatReader {
    profile: WidgetProfile,
    network: NetworkLog,
    /// The page before the message was typed.
    idle: View,
    /// The turn of the last message. It stays open to a late bubble until the next one is sent.
    turn: TurnReader,
    state: TurnState,
    closed: withdrawal::ClosedTurns,
    log: SessionLog,
}

/// What the reader keeps between its calls in one turn.
struct TurnState {
    wait: Wait,
    /// When the chat was last seen on the page.
    seen_at: Option<Millis>,
    /// The end that the turn has unless a timer is worth waiting for.
    pending_end: Option<TurnEnd>,
    awaited_timer: Option<timers::AwaitedTimer>,
    /// The timers that were set as the probe's reply came to a halt.
    probe_timers: Vec<timers::AwaitedTimer>,
    /// The text of the reply when catching up began.
    text_before: String,
    /// The version of the view in which a hand-over was last looked for.
    checked_version: u64,
}

impl Default for TurnState {
    fn default() -> Self {
        let (seen_at, pending_end, awaited_timer, probe_timers, text_before, checked_version) = Default::default();
        Self { wait: Wait::Reply, seen_at, pending_end, awaited_timer, probe_timers, text_before, checked_version }
    }
}

pub enum TurnProgress {
    Waiting,
    /// The reply looks complete. Pass the page's timers to `check_timers`, since one of them may bring more.
    NeedsTimers,
    /// This element must be pressed for the rest of the reply to be shown.
    NeedsPress(u64),
    Ended(TurnEnd),
}

/// A turn that is over, with what it means for the conversation.
#[derive(Default)]
pub struct TurnReport {
    pub turn: Turn,
    pub has_chat_left: bool,
    /// The widget keeps the request open after its reply is complete.
    pub leaves_request_open: bool,
    /// The sentence that may have called a person.
    pub hint_at_person: Option<String>,
    pub shows_signed_out: bool,
    /// The panel and the long list to which later views can be limited.
    pub scope: Option<(u64, Option<u64>)>,
}

impl ChatReader {
    pub fn new(settings: ReaderSettings, recorder: Option<&Recorder>) -> Self {
        let profile = WidgetProfile {
            hint: settings.done_hint.as_deref().map(DoneHint::new),
            uses_reply_selector: settings.uses_reply_selector,
            ..WidgetProfile::default()
        };
        let mut log = recorder.map(Recorder::new_session).unwrap_or_default();
        log.add(|| RecordedEvent::Session(settings));
        Self { profile, log, ..Self::default() }
    }

    pub fn profile(&self) -> &WidgetProfile {
        &self.profile
    }

    pub fn network(&self) -> &NetworkLog {
        &self.network
    }

    pub fn turn(&self) -> &TurnReader {
        &self.turn
    }

    /// The chat has been opened in a new page.
    pub fn start_conversation(&mut self) {
        self.log.add(|| RecordedEvent::Conversation {});
        (self.profile.list, self.network) = Default::default();
        self.closed.forget();
    }

    /// The earlier replies that the page has replaced since the last call.
    pub fn take_revisions(&mut self) -> Vec<Revision> {
        std::mem::take(&mut self.closed.revisions)
    }

    /// The keys of the suggestions that typing has brought up.
    pub fn suggestions(&self, typed: &View) -> Vec<String> {
        suggestions(&self.idle, typed, &self.profile)
    }

    /// Takes the ids of the elements that changed by themselves before anything was sent.
    pub fn set_self_changing(&mut self, ids: Vec<u64>) {
        self.log.add(|| RecordedEvent::SelfChanging(ids.clone()));
        self.profile.self_changing = ids.into_iter().collect();
    }

    pub fn add_traffic(&mut self, traffic: Vec<Traffic>) {
        self.log.add_traffic(&traffic, &self.network);
        self.network.add_traffic(traffic);
    }

    /// Takes the page as it is before the next message is typed.
    pub fn note_idle(&mut self, view: &View) {
        self.log.add_with_view(view, || RecordedEvent::Idle {});
        self.idle.clone_from(view);
    }

    /// Takes the page as it is just before the message is sent. Times count from here.
    pub fn start_turn(&mut self, message: &str, wait: Wait, limits: TurnLimits, view: &View) {
        self.log.add_with_view(view, || RecordedEvent::Message { text: message.into(), wait, limits });
        self.network.begin(message);
        self.closed.note_message(message);
        self.turn = TurnReader::new(message, &self.idle, view, limits, &self.profile);
        self.state = TurnState { wait, ..TurnState::default() };
    }

    pub fn change_limits(&mut self, change: impl FnOnce(&mut TurnLimits)) {
        let limits = &mut self.turn.end_detector.limits;
        change(limits);
        self.log.add(|| RecordedEvent::Limits(*limits));
    }

    /// Takes a view while it is not yet known whether the message was sent.
    pub fn observe_sending(&mut self, at: Millis, view: &View) {
        self.log.add_look(TurnStage::Sending, at, Some(view));
        self.turn.observe(at, view, &self.network, &self.profile);
    }

    /// Takes a view while the reply is awaited, or None if the page could not be read.
    pub fn follow(&mut self, at: Millis, view: Option<&View>) -> TurnProgress {
        self.log.add_look(TurnStage::Following, at, view);
        let Some(view) = view.filter(|view| !self.turn.is_lost_in(view, &self.profile)) else {
            let missing = at.saturating_sub(*self.state.seen_at.get_or_insert(at));
            // A bot may well end its reply by leading to another page.
            return if missing > LEFT_LIMIT && self.turn.has_reply() && !self.turn.end_detector.is_held() {
                TurnProgress::Ended(TurnEnd::ChatLeft)
            } else if missing > self.turn.end_detector.limits.missing {
                TurnProgress::Ended(TurnEnd::Lost)
            } else {
                TurnProgress::Waiting
            };
        };
        self.state.seen_at = Some(at);
        let end = self.turn.observe(at, view, &self.network, &self.profile);
        if let Some(control) = self.turn.take_unfolding_control(at, matches!(end, Some(TurnEnd::Finished(_)))) {
            return TurnProgress::NeedsPress(control);
        }
        end.map_or(TurnProgress::Waiting, |end| self.propose_end(end))
    }

    /// The page has nothing scheduled and no connection open, so a shorter pause will do.
    pub fn note_at_rest(&mut self) {
        self.log.add(|| RecordedEvent::AtRest {});
        self.turn.end_detector.note_at_rest();
    }

    /// Closes the turn. `view` is the one that was observed last. The previous turn may gain a late bubble.
    pub fn conclude(&mut self, at: Millis, view: &View, mut end: TurnEnd, previous: Option<&mut Turn>) -> TurnReport {
        let (wait, notices) = (self.state.wait, self.turn.notices(view));
        let mut report = TurnReport {
            has_chat_left: matches!(end, TurnEnd::ChatLeft | TurnEnd::Lost),
            leaves_request_open: wait == Wait::Probe && self.turn.is_held_by_request_alone(&end),
            ..TurnReport::default()
        };
        if report.leaves_request_open {
            end = TurnEnd::Finished("only the request was still open at the time limit".into());
        }
        tracing::debug!(?end, "turn over, in this view:\n{}", view.outline());
        let hand_over =
            if self.turn.is_hand_over(view, &notices, &self.profile) { HandOver::Certain } else { HandOver::No };
        let mut turn = self.turn.conclude(at, end, wait, hand_over, &self.network, &self.profile);
        if !report.has_chat_left {
            report.hint_at_person = self.turn.hint_at_person(&self.profile).filter(|_| !turn.has_handed_over());
            if report.hint_at_person.is_some() {
                turn.reply.hand_over = HandOver::Possible;
            }
            if let Some(previous) = previous {
                self.return_late_text(view, previous);
            }
            report.shows_signed_out = self.turn.shows_signed_out(view, &notices);
            // How an error notice is drawn says nothing of how the bot's words are.
            if turn.is_answered() || (turn.is_finished() && self.profile.turns > 0) {
                self.learn_idle_timers();
                self.turn.update_profile(view, &mut self.profile);
                self.turn.learn_end_frames(&self.network, &mut self.profile);
                report.scope = self.turn.scope(view);
            }
            self.closed.check(view, &self.profile);
            self.watch_for_withdrawal(&turn);
        }
        (self.state.seen_at, self.state.checked_version) = (None, view.version);
        self.log.add_with_view(view, || RecordedEvent::Concluded((&turn).into()));
        TurnReport { turn, ..report }
    }

    fn watch_for_withdrawal(&mut self, turn: &Turn) {
        if let Some(element) = self.turn.own_element().filter(|_| turn.is_answered()) {
            self.closed.add(self.turn.message(), element, &turn.reply.text, self.turn.classified());
        }
    }
}
