//! What the turns so far have taught about this widget.

use super::clock::Millis;
use super::done_hint::DoneHint;
use super::lines::{Body, Label};
use std::collections::{HashSet, VecDeque};

const MOST_REMEMBERED: usize = 2000;
const KEPT_MESSAGES: usize = 200;

#[derive(Debug, Default)]
pub struct Experience {
    /// How the bot's text is drawn.
    pub body: Option<Body>,
    /// How our own messages are drawn, if that differs from the bot's.
    pub own_dress: Option<String>,
    /// The keys of our latest messages.
    pub sent: VecDeque<String>,
    /// A reply stands above the message that it answers.
    pub replies_above: bool,
    /// New messages are added at the top.
    pub newest_first: bool,
    /// The element that holds the messages.
    pub list: Option<u64>,
    /// The texts that stand around messages.
    pub labels: HashSet<Label>,
    /// The styles of labels that hold a time, whose words change by themselves.
    pub ticking: HashSet<String>,
    /// Texts that stood where a reply was due, and then went.
    pub placeholders: HashSet<String>,
    /// Elements whose content changes by itself.
    pub restless: HashSet<u64>,
    /// Signs that came with work and went with it.
    pub proven: HashSet<String>,
    /// Signs that stayed after the work was over.
    pub worthless: HashSet<String>,
    /// The longest that the bot has paused with no sign of work, and then gone on.
    pub longest_lull: Millis,
    /// Replies can be recognised in the network's traffic.
    pub wire_is_readable: bool,
    /// The connection that brings a reply is cut after each, so that is no accident.
    pub hangs_up: bool,
    /// The reply to the probe, which shows how the bot speaks of itself.
    pub first_reply: String,
    /// Enter does not send, or the case names a send control.
    pub sends_by_button: bool,
    /// The delays of timers that the page sets in a turn, and that bring no text.
    pub idle_timers: HashSet<Millis>,
    /// How often a timer was waited for in vain.
    pub vain_waits: usize,
    pub hint: Option<DoneHint>,
    pub uses_reply_selector: bool,
    pub turns: usize,
}

impl Experience {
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
