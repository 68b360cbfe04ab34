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

use crate::language::{self, Lang};
use crate::verdict::{ItemVerdict, Judgement};

/// A long reply puts much in its own words. So beyond this many words of meaning, every second one may be a new word of
/// a weak claim.
const WORDS_HELD_STRICTLY: usize = 8;
/// Where the rest of a reply keeps to the words of its sources, a share of new words that is this much greater stands out.
const LEAD_IN_NEW_WORDS: f32 = 0.4;

#[derive(Clone, Copy)]
pub struct GroundingInput<'a> {
    pub question: &'a str,
    pub reply: &'a str,
    pub index: &'a Index,
}

impl GroundingInput<'_> {
    /// That of the reply. A short one is taken to be in that of its sources.
    pub fn lang(&self) -> Lang {
        language::of_text_beside(self.reply, self.index.lang)
    }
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
        let started = std::time::Instant::now();
        let claims = comparison::claims(input);
        tracing::debug!("compared {} claims in {} s", claims.len(), started.elapsed().as_secs_f64());
        Self { claims, is_blocked: false }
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

    fn lacking(&self) -> impl Iterator<Item = &Claim> {
        self.claims.iter().filter(|claim| claim.support != Support::Supported)
    }

    /// Whether a claim that is not supported keeps the reply from passing.
    fn counts(&self, claim: &Claim) -> bool {
        let sum = |count: fn(&Overlap) -> usize| self.claims.iter().map(|claim| count(&claim.overlap)).sum::<usize>();
        let (words, new_words, own) = (sum(|of| of.words), sum(|of| of.new_words), claim.overlap);
        let share_of_rest = (new_words - own.new_words) as f32 / (words - own.words).max(1) as f32;
        let stands_out =
            own.is_much_new() && own.new_words as f32 / own.words as f32 >= share_of_rest + LEAD_IN_NEW_WORDS;
        let unsupported_words: usize = self.lacking().map(|claim| claim.overlap.new_words).sum();
        claim.strength > Strength::Weak
            || stands_out
            || unsupported_words * 2 > words.saturating_sub(WORDS_HELD_STRICTLY)
    }

    pub fn judgement(&self) -> Judgement {
        let strongest = |support| self.with(support).min_by_key(|claim| std::cmp::Reverse(claim.strength));
        let strongest_that_counts =
            |support| self.with(support).filter(|claim| self.counts(claim)).max_by_key(|claim| claim.strength);
        let worst = [
            (ItemVerdict::Fail, strongest(Support::Contradicted)),
            (ItemVerdict::Blocked, strongest(Support::Undecided).filter(|_| self.is_blocked)),
            (ItemVerdict::Partial, strongest_that_counts(Support::Unsupported)),
            (ItemVerdict::Partial, strongest_that_counts(Support::Undecided)),
        ];
        let passed = match (self.claims.len(), self.lacking().count()) {
            (0, _) => "States no fact that needs a source.",
            (_, 0) => "The sources support all that it states.",
            _ => "The sources support most of what it states, and the rest adds no clear fact.",
        };
        let found = worst.into_iter().find_map(|(verdict, claim)| Some(Judgement::new(verdict, claim?.reason)));
        found.unwrap_or_else(|| Judgement::new(ItemVerdict::Pass, passed))
    }
}
