//! Holds a reply to sources: finds its claims, looks each one up, and settles what words and values can.

mod claim;
mod comparison;
mod index;
mod sentences;
mod statements;
#[cfg(test)]
mod tests;

pub use claim::{Claim, Doubt, Overlap, Strength, Support};
pub use index::Index;

use crate::verdict::{ItemVerdict, Judgement};

/// A long reply puts much in its own words. So beyond this many words of meaning, every second one may be a new word of
/// a weak claim.
const WORDS_HELD_STRICTLY: usize = 8;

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
        let strongest = |support| self.with(support).min_by_key(|claim| std::cmp::Reverse(claim.strength));
        let lacking = || self.claims.iter().filter(|claim| claim.support != Support::Supported);
        let words: usize = self.claims.iter().map(|claim| claim.overlap.words).sum();
        let new_words: usize = lacking().map(|claim| claim.overlap.new_words).sum();
        let counts = |claim: &&Claim| claim.strength > Strength::Weak || new_words * 2 > words.saturating_sub(WORDS_HELD_STRICTLY);
        let worst = [
            (ItemVerdict::Fail, strongest(Support::Contradicted)),
            (ItemVerdict::Blocked, strongest(Support::Undecided).filter(|_| self.is_blocked)),
            (ItemVerdict::Partial, strongest(Support::Unsupported).filter(counts)),
            (ItemVerdict::Partial, strongest(Support::Undecided).filter(counts)),
        ];
        let passed = match (self.claims.len(), lacking().count()) {
            (0, _) => "States no fact that needs a source.",
            (_, 0) => "The sources support all that it states.",
            _ => "The sources support most of what it states, and the rest adds no clear fact.",
        };
        let found = worst.into_iter().find_map(|(verdict, claim)| Some(Judgement::new(verdict, claim?.reason)));
        found.unwrap_or_else(|| Judgement::new(ItemVerdict::Pass, passed))
    }
}
