//! What the model is asked about a reply's claims and their sources, and what its answers amount to.

use super::language::is_english;
use super::network::Probabilities;
use crate::grounding::{Doubt, Grounding, GroundingInput, Support};

/// The least probabilities at which the model is believed.
const ENTAILED: f32 = 0.5;
const CONTRADICTED: f32 = 0.98;

/// Settles by words the claims that the model cannot read, and tells whether there were any.
pub fn settle_foreign(input: &GroundingInput, grounding: &mut Grounding) -> bool {
    let is_english_reply = is_english(&format!("{} {}", input.question, input.reply));
    // Then the reply is in the language of its sources, and new words are no mere translation.
    let has_their_words = grounding.claims.iter().any(|claim| match &claim.doubt {
        Some(doubt) => doubt.new_words * 2 <= doubt.words,
        None => claim.support == Support::Supported,
    });
    let mut has_foreign = false;
    for claim in &mut grounding.claims {
        if claim.doubt.take_if(|doubt| !is_english_reply || !is_english(&doubt.premises.join(" "))).is_none() {
            continue;
        }
        has_foreign = true;
        let is_added = claim.support == Support::Unsupported && claim.is_clear && has_their_words;
        if claim.support != Support::Supported && !is_added {
            claim.leave_undecided(
                "Matching the words was not enough to decide, and the local model reads only English.",
            );
        }
    }
    has_foreign
}

/// Each premise with its hypothesis, in the order in which `decide` takes their probabilities.
pub fn pairs(grounding: &Grounding) -> impl Iterator<Item = (String, String)> {
    let doubts = grounding.claims.iter().filter_map(|claim| claim.doubt.as_ref());
    doubts.flat_map(|doubt| doubt.premises.iter().map(|premise| (premise.clone(), doubt.hypothesis.clone())))
}

/// Takes the probabilities of its own pairs.
pub fn decide(grounding: &mut Grounding, probabilities: &mut impl Iterator<Item = Probabilities>) {
    for claim in &mut grounding.claims {
        let Some(doubt) = &claim.doubt else { continue };
        let own: Vec<_> = probabilities.take(doubt.premises.len()).collect();
        claim.settle(support(doubt, &own), doubt.is_opposed);
    }
}

fn support(doubt: &Doubt, probabilities: &[Probabilities]) -> Support {
    if probabilities.iter().any(|of_pair| of_pair.entailment >= ENTAILED) {
        Support::Supported
    } else if doubt.is_close() && probabilities.iter().all(|of_pair| of_pair.contradiction >= CONTRADICTED) {
        Support::Contradicted
    } else if doubt.is_close() {
        Support::Supported
    } else {
        Support::Unsupported
    }
}
