//! How a case's questions are shared out among the workers, and how fast messages are sent.
//!
//! A slot is one question in one round of `--repeat`. Slots are numbered through the first round, then the second.

use crate::result::{Stop, StopCause, Turn};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;
use tokio::time::Instant;

#[derive(Clone, Copy, Debug)]
pub struct RunOptions {
    pub workers: usize,
    /// How often each question is asked.
    pub repeat: usize,
    /// Each question gets a new conversation.
    pub fresh: bool,
    /// The least time between two messages.
    pub spacing: Duration,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self { workers: 1, repeat: 1, fresh: false, spacing: Duration::ZERO }
    }
}

/// A reply that an earlier, unfinished run had got, and when.
pub struct Restored {
    pub turn: Turn,
    pub time: String,
}

pub struct Plan<'a> {
    pub(super) options: RunOptions,
    /// By slot.
    pub(super) restored: BTreeMap<usize, Restored>,
    /// Is called with each slot's finished reply, and again if that grows.
    pub(super) save_reply: &'a dyn Fn(usize, &Turn),
    waiting: RefCell<BTreeSet<usize>>,
    next_message: Cell<Instant>,
    /// What one conversation has met, and ends them all.
    stop: RefCell<Option<Stop>>,
}

impl<'a> Plan<'a> {
    pub fn new(
        questions: usize,
        options: RunOptions,
        restored: BTreeMap<usize, Restored>,
        save_reply: &'a dyn Fn(usize, &Turn),
    ) -> Self {
        let waiting =
            RefCell::new((0..questions * options.repeat).filter(|slot| !restored.contains_key(slot)).collect());
        Self { options, restored, save_reply, waiting, next_message: Instant::now().into(), stop: RefCell::default() }
    }

    /// How many chats the run can use.
    pub fn workers(&self) -> usize {
        self.options.workers.min(self.waiting()).max(1)
    }

    pub(super) fn waiting(&self) -> usize {
        self.waiting.borrow().len()
    }

    pub(super) fn take_slot(&self) -> Option<usize> {
        self.waiting.borrow_mut().pop_first()
    }

    pub(super) fn return_slot(&self, slot: usize) {
        self.waiting.borrow_mut().insert(slot);
    }

    /// Ends every conversation, if this is a reason to send nothing more.
    pub(super) fn share_stop(&self, stop: &Stop) {
        if matches!(stop.cause, StopCause::HandedOver | StopCause::BotWall | StopCause::SignIn | StopCause::UsageLimit)
        {
            self.stop.borrow_mut().get_or_insert(stop.clone());
        }
    }

    pub(super) fn check_stop(&self) -> Result<(), Stop> {
        self.stop.borrow().clone().map_or(Ok(()), Err)
    }

    pub(super) fn pause_all(&self, pause: Duration) {
        self.next_message.set(self.next_message.get().max(Instant::now() + pause));
    }

    /// Waits until the next message may be sent.
    pub(super) async fn wait_to_send(&self) -> Result<(), Stop> {
        let due = self.next_message.get().max(Instant::now());
        self.next_message.set(due + self.options.spacing);
        if due > Instant::now() {
            tokio::time::sleep_until(due).await;
        }
        self.check_stop()
    }
}
