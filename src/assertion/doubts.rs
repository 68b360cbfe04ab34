//! The claims of an expected answer that words leave open, for the local model to settle.

use super::assessment::{Assessment, of_content};
use super::evaluation::{Basis, Evaluation};
use crate::matching::{AnswerMatch, Support};
use crate::verdict::ItemVerdict;

/// Where a claim stands: its assertion, its alternative, and its place in that.
#[derive(Clone, Copy)]
pub struct ClaimPlace([usize; 3]);

impl Assessment {
    /// The claims that words leave open and that could change the verdict.
    pub fn doubts(&self) -> Vec<(ClaimPlace, &str)> {
        let is_proven =
            |one: &AnswerMatch| one.judgement().verdict == ItemVerdict::Pass && one.doubts().next().is_none();
        let mut doubts = Vec::new();
        for (assertion, (_, evaluation)) in self.evaluations.iter().enumerate() {
            match &evaluation.basis {
                _ if self.is_final => {}
                Basis::Claims(comparisons) if !comparisons.iter().any(is_proven) => {
                    for (alternative, one) in comparisons.iter().enumerate() {
                        doubts.extend(
                            one.doubts().map(|(claim, text)| (ClaimPlace([assertion, alternative, claim]), text)),
                        );
                    }
                }
                _ if evaluation.fails() => return Vec::new(),
                _ => {}
            }
        }
        doubts
    }

    /// Takes in what a model has found about a claim.
    pub fn settle(&mut self, ClaimPlace([assertion, alternative, claim]): ClaimPlace, support: Support) {
        let (_, evaluation) = &mut self.evaluations[assertion];
        if let Basis::Claims(comparisons) = &mut evaluation.basis {
            comparisons[alternative].settle(claim, support);
            *evaluation =
                Evaluation::by_claims(std::mem::take(comparisons)).with_marks(std::mem::take(&mut evaluation.marks));
        }
        let revised = of_content(self.evaluations.iter().map(|(_, evaluation)| evaluation));
        self.judgement = revised.unwrap_or(self.judgement.clone());
        self.block_if_undecided();
    }
}
