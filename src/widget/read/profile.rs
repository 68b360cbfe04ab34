//! What the turns so far have shown about this widget.

use super::busy_sign::SignKey;
use super::done_hint::DoneHint;
use super::end_detector::Millis;
use super::end_frame::Shape;
use super::lines::{Label, ReplyStyle};
use std::collections::{HashSet, VecDeque};

const MOST_REMEMBERED: usize = 2000;
const KEPT_MESSAGES: usize = 200;

#[derive(Debug, Default)]
pub struct WidgetProfile {
    /// How the bot's text is drawn.
    pub reply_style: Option<ReplyStyle>,
    /// How our own messages are drawn, if that differs from the bot's.
    pub own_style: Option<String>,
    /// The keys of our latest messages.
    pub sent: VecDeque<String>,
    /// A reply appears above the message that it answers.
    pub replies_above: bool,
    /// New messages are added at the top.
    pub newest_first: bool,
    /// The element that holds the messages.
    pub list: Option<u64>,
    /// The texts around messages, such as names and times.
    pub labels: HashSet<Label>,
    /// The styles of labels that hold a time, whose words change by themselves.
    pub time_styles: HashSet<String>,
    /// Texts that were shown in place of a reply, and then disappeared.
    pub placeholders: HashSet<String>,
    /// The keys of lines that the page posts by itself when a visitor stays silent.
    pub nudges: HashSet<String>,
    /// Elements whose content changes by itself.
    pub self_changing: HashSet<u64>,
    /// Signs that appeared while the bot was at work, and disappeared when it finished.
    pub reliable_signs: HashSet<SignKey>,
    /// Signs that stayed after the work was over.
    pub ignored_signs: HashSet<SignKey>,
    /// The longest that the bot has paused with no sign of work, and then gone on.
    pub longest_pause: Millis,
    /// It has done so even after its request or its socket had shown the reply to be over.
    pub outlasts_delivery: bool,
    /// The frames that have followed every reply so far, once a reply has come in frames.
    pub end_frames: Option<Vec<Shape>>,
    /// Replies can be recognised in the network's traffic.
    pub has_readable_traffic: bool,
    /// The page types a reply out after it has all of it.
    pub has_typewriter: bool,
    /// The first reply came in the response to its message.
    pub replies_in_response: bool,
    /// The connection that brings a reply is cut after each, so that is no accident.
    pub drops_connection: bool,
    /// The reply to the probe, which shows how the bot speaks of itself.
    pub first_reply: String,
    /// The delays of timers that the page sets in a turn, and that bring no text.
    pub idle_timer_delays: HashSet<Millis>,
    /// The places in its code that set them, since a delay may differ from turn to turn.
    pub idle_timer_origins: HashSet<u32>,
    /// How often a timer was waited for and brought nothing.
    pub wasted_timer_waits: usize,
    pub hint: Option<DoneHint>,
    pub uses_reply_selector: bool,
    pub turns: usize,
}

impl WidgetProfile {
    pub fn note_sent(&mut self, key: String) {
        self.sent.push_back(key);
        if self.sent.len() > KEPT_MESSAGES {
            self.sent.pop_front();
        }
    }
}

/// Adds to a set that a hostile or ever-changing page could otherwise grow without end.
pub fn remember<T: std::hash::Hash + Eq>(set: &mut HashSet<T>, items: impl IntoIterator<Item = T>) {
    set.extend(items.into_iter().take(MOST_REMEMBERED.saturating_sub(set.len())));
}
