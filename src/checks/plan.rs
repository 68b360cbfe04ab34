//! How a case's questions are shared out among conversations, and how fast they are sent.

use crate::result::{Stop, StopCause, Turn};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;
use tokio::time::Instant;

#[derive(Clone, Copy, Debug)]
pub struct Manner {
    pub workers: usize,
    /// How often each question is asked.
    pub repeat: usize,
    /// Each question gets a new conversation.
    pub fresh: bool,
    /// The least time between two messages.
    pub spacing: Duration,
}

impl Default for Manner {
    fn default() -> Self {
        Self { workers: 1, repeat: 1, fresh: false, spacing: Duration::ZERO }
    }
}

/// What all conversations of a run share. An asking's number is its question's place, plus the questions of earlier rounds.
pub struct Plan<'a> {
    pub(super) manner: Manner,
    /// The replies that an earlier, unfinished run had got.
    pub(super) restored: BTreeMap<usize, Turn>,
    /// Is told of each finished reply to an asking, and again if it grows.
    pub(super) keep: &'a dyn Fn(usize, &Turn),
    waiting: RefCell<BTreeSet<usize>>,
    next_message: Cell<Instant>,
    /// What one conversation has met, and ends them all.
    pub(super) stop: RefCell<Option<Stop>>,
}

impl<'a> Plan<'a> {
    pub fn new(
        questions: usize,
        manner: Manner,
        restored: BTreeMap<usize, Turn>,
        keep: &'a dyn Fn(usize, &Turn),
    ) -> Self {
        let waiting =
            RefCell::new((0..questions * manner.repeat).filter(|asking| !restored.contains_key(asking)).collect());
        Self { manner, restored, keep, waiting, next_message: Instant::now().into(), stop: RefCell::default() }
    }

    pub fn waiting(&self) -> usize {
        self.waiting.borrow().len()
    }

    pub(super) fn take(&self) -> Option<usize> {
        self.waiting.borrow_mut().pop_first()
    }

    pub(super) fn give_back(&self, asking: usize) {
        self.waiting.borrow_mut().insert(asking);
    }

    /// Ends every conversation, if this is a reason to send nothing more.
    pub(super) fn spread(&self, stop: &Stop) {
        if matches!(stop.cause, StopCause::HandedOver | StopCause::BotWall | StopCause::SignIn) {
            self.stop.borrow_mut().get_or_insert(stop.clone());
        }
    }

    pub(super) fn hold_back(&self, pause: Duration) {
        self.next_message.set(self.next_message.get().max(Instant::now() + pause));
    }

    pub(super) async fn await_turn(&self) -> Result<(), Stop> {
        let due = self.next_message.get().max(Instant::now());
        self.next_message.set(due + self.manner.spacing);
        if due > Instant::now() {
            tokio::time::sleep_until(due).await;
        }
        self.stop.borrow().clone().map_or(Ok(()), Err)
    }
}
