//! The claims of an expected answer that words leave open, for the local model to settle.

use super::assessment::{Assessment, of_content};
use super::evaluation::{Basis, Evaluation};
use crate::matching::{AnswerMatch, Support};
use crate::verdict::ItemVerdict;

impl Assessment {
    /// The claims that words leave open and that could change the verdict: their alternative, their place in it,
    /// and their text.
    pub fn doubts(&self) -> Vec<(usize, usize, &str)> {
        let mut comparisons = &[][..];
        for (_, evaluation) in &self.evaluations {
            match &evaluation.basis {
                Basis::Claims(own) if !self.is_final => comparisons = own,
                _ if evaluation.fails() => return Vec::new(),
                _ => {}
            }
        }
        let is_proven =
            |one: &AnswerMatch| one.judgement().verdict == ItemVerdict::Pass && one.doubts().next().is_none();
        if comparisons.iter().any(is_proven) {
            return Vec::new();
        }
        let alternatives = comparisons.iter().enumerate();
        alternatives.flat_map(|(index, one)| one.doubts().map(move |(claim, text)| (index, claim, text))).collect()
    }

    /// Takes in what a model has found about a claim.
    pub fn settle(&mut self, alternative: usize, claim: usize, support: Support) {
        for (_, evaluation) in &mut self.evaluations {
            if let Basis::Claims(comparisons) = &mut evaluation.basis {
                comparisons[alternative].settle(claim, support);
                *evaluation = Evaluation::by_claims(std::mem::take(comparisons));
            }
        }
        let revised = of_content(self.evaluations.iter().map(|(_, evaluation)| evaluation));
        self.judgement = revised.unwrap_or(self.judgement.clone());
        self.block_if_undecided();
    }
}
