//! What a judge's model makes of the claims that two replies put in different words.

use crate::judge::{Judge, Pair, Relation};
use crate::net::Notify;
use crate::secret::Redactor;
use indexmap::IndexSet;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;

#[derive(Default)]
pub struct Opinions {
    /// None where the model could not tell.
    given: HashMap<Pair, Option<Relation>>,
    wanted: RefCell<IndexSet<Pair>>,
    /// Whether one was wanted since `is_lacking` was last called.
    is_lacking: Cell<bool>,
    /// The model will still be asked.
    pub is_open: bool,
}

impl Opinions {
    pub fn open() -> Self {
        Self { is_open: true, ..Self::default() }
    }

    /// None if words must decide. A claim that awaits the model is taken to follow, so that no more is compared than is needed.
    pub fn on(&self, reply: &str, claim: &str) -> Option<Relation> {
        let pair = (reply.to_owned(), claim.to_owned());
        match self.given.get(&pair) {
            Some(given) => *given,
            None if self.is_open => {
                self.wanted.borrow_mut().insert(pair);
                self.is_lacking.set(true);
                Some(Relation::Follows)
            }
            None => None,
        }
    }

    pub fn is_lacking(&self) -> bool {
        self.is_lacking.take()
    }

    /// Gives a note if the model failed.
    pub async fn fetch(&mut self, judge: &Judge<'_>, redactor: &Redactor, notify: Notify<'_>) -> Option<String> {
        let wanted = Vec::from_iter(self.wanted.take());
        let (relations, failure) = judge.relate(&wanted, redactor, notify).await;
        self.given.extend(wanted.into_iter().zip(relations));
        self.is_open &= failure.is_none();
        failure.map(|why| format!("Some replies were compared with the baseline by their words alone. {why}"))
    }
}
