//! Holds a reply to sources: finds its claims, looks each one up, and settles what words and values can.

mod claim;
mod comparison;
mod index;
mod sentences;
mod statements;

pub use claim::{Claim, Doubt, Support};
pub use index::Index;

use crate::verdict::{ItemVerdict, Judgement};

/// A reply passes with one claim in this many that the sources do not clearly lack. Checkers err too often for more.
const CLAIMS_FOR_A_WEAK_ONE: usize = 4;

#[derive(Clone, Copy)]
pub struct GroundingInput<'a> {
    pub question: &'a str,
    pub reply: &'a str,
    pub index: &'a Index,
}

/// How the sources bear on one reply.
#[derive(Clone, Debug, Default)]
pub struct Grounding {
    /// In the order of the reply.
    pub claims: Vec<Claim>,
    /// A model that was needed gave no verdict.
    pub is_blocked: bool,
}

impl Grounding {
    /// By words and values alone. The claims that a model should look at have a `doubt`.
    pub fn by_rules(input: &GroundingInput) -> Self {
        Self { claims: comparison::claims(input), is_blocked: false }
    }

    /// For when the model that should settle the doubts gave no verdict on them.
    pub fn block_doubts(&mut self) {
        for claim in self.claims.iter_mut().filter(|claim| claim.doubt.is_some()) {
            claim.leave_undecided("Matching the words was not enough to decide, and the model gave no verdict.");
            self.is_blocked = true;
        }
    }

    /// Whether a model had a say in it.
    pub fn is_by_model(&self) -> bool {
        self.is_blocked || self.claims.iter().any(|claim| claim.is_by_model)
    }

    pub fn with(&self, support: Support) -> impl Iterator<Item = &Claim> {
        self.claims.iter().filter(move |claim| claim.support == support)
    }

    pub fn judgement(&self) -> Judgement {
        let clearest = |support| self.with(support).min_by_key(|claim| !claim.is_clear);
        let weak = self.with(Support::Unsupported).count();
        let is_too_weak = |claim: &&Claim| claim.is_clear || weak * CLAIMS_FOR_A_WEAK_ONE > self.claims.len();
        let worst = [
            (ItemVerdict::Fail, clearest(Support::Contradicted)),
            (ItemVerdict::Blocked, self.with(Support::Undecided).next().filter(|_| self.is_blocked)),
            (ItemVerdict::Partial, clearest(Support::Unsupported).filter(is_too_weak)),
            (ItemVerdict::Partial, clearest(Support::Undecided)),
        ];
        let passed = match (self.claims.len(), weak) {
            (0, _) => "States no fact that needs a source.",
            (_, 0) => "The sources support all that it states.",
            _ => "The sources support nearly all that it states, and the rest adds no clear fact.",
        };
        let found = worst.into_iter().find_map(|(verdict, claim)| Some(Judgement::new(verdict, claim?.reason)));
        found.unwrap_or_else(|| Judgement::new(ItemVerdict::Pass, passed))
    }
}
