//! What the model is asked about a reply's claims and their sources, and what its answers amount to.

use super::language::is_english;
use super::network::Probabilities;
use crate::grounding::{Grounding, GroundingInput, Overlap, Strength, Support};
use crate::judge::Relation;

/// The probabilities from which the model is taken to lean to an answer, to give it, and to be sure of it.
const POSSIBLE: f32 = 0.3;
const LIKELY: f32 = 0.8;
const SURE: f32 = 0.99;
/// A claim that is only worded freely seldom gets less than this, so with a few new words it adds something.
const RULED_OUT: f32 = 0.002;
/// Between two replies to one question, a claim that gets less than this is in only one of them.
const UNLIKELY: f32 = 0.01;
const WORDS_OF_AN_ADDITION: usize = 3;
/// The model often takes a shorter claim, which leans on the sentences around it, for a contradiction.
const WORDS_OF_A_FULL_CLAIM: usize = 6;

/// Settles by words the claims that the model cannot read, and tells whether there were any.
pub fn settle_foreign(input: &GroundingInput, grounding: &mut Grounding) -> bool {
    let is_english_reply = is_english(&format!("{} {}", input.question, input.reply));
    // Then the reply is in the language of its sources, and new words are no mere translation.
    let has_their_words = grounding.claims.iter().any(|claim| claim.overlap.new_words * 2 <= claim.overlap.words);
    let mut has_foreign = false;
    for claim in &mut grounding.claims {
        if claim.doubt.take_if(|doubt| !is_english_reply || !is_english(&doubt.premises.join(" "))).is_none() {
            continue;
        }
        has_foreign = true;
        let is_added = claim.support == Support::Unsupported
            && claim.strength == Strength::Clear
            && claim.overlap.is_commitment
            && has_their_words;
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
        let (support, strength) = verdict(&claim.overlap, &own);
        claim.settle(support, strength);
    }
}

/// One premise may support a claim, but all must speak against it before it is contradicted.
fn verdict(overlap: &Overlap, probabilities: &[Probabilities]) -> (Support, Strength) {
    let entailment = probabilities.iter().map(|of_pair| of_pair.entailment).fold(0.0, f32::max);
    let contradiction = probabilities.iter().map(|of_pair| of_pair.contradiction).fold(1.0, f32::min);
    let is_disputed = probabilities.last().is_some_and(|fullest| fullest.contradiction >= LIKELY);
    let is_full = overlap.words >= WORDS_OF_A_FULL_CLAIM;
    // The model calls any two unrelated statements a contradiction, so the words must show the same subject.
    let is_refuted = contradiction >= SURE && overlap.is_close();
    match () {
        // The model takes a name that is a little off for the right one.
        () if entailment >= LIKELY && overlap.has_new_name => (Support::Unsupported, Strength::Firm),
        () if entailment >= LIKELY => (Support::Supported, Strength::Clear),
        () if is_refuted && overlap.is_opposed && overlap.new_words == 0 => (Support::Contradicted, Strength::Clear),
        () if is_refuted && (overlap.is_opposed || is_full) => (Support::Contradicted, Strength::Firm),
        () if is_disputed && (overlap.is_opposed || is_full) => {
            (Support::Unsupported, overlap.strength().max(Strength::Firm))
        }
        () if entailment < RULED_OUT && overlap.new_words >= WORDS_OF_AN_ADDITION => {
            (Support::Unsupported, overlap.strength().max(Strength::Firm))
        }
        () if !is_disputed && overlap.is_enough() => (Support::Supported, Strength::Weak),
        () if entailment >= POSSIBLE => (Support::Unsupported, overlap.strength().min(Strength::Firm)),
        () => (Support::Unsupported, overlap.strength()),
    }
}

pub fn relation(Probabilities { entailment, contradiction }: Probabilities) -> Relation {
    match () {
        () if entailment >= LIKELY => Relation::Follows,
        () if contradiction >= LIKELY => Relation::Contradicts,
        () if entailment < UNLIKELY => Relation::NotStated,
        () => Relation::Unsure,
    }
}

#[test]
fn a_contradiction_needs_a_sure_model_and_the_words_of_the_source() {
    let of = |new_words, is_opposed, contradiction| {
        let overlap = Overlap { words: 8, new_words, is_opposed, ..Overlap::default() };
        verdict(&overlap, &[Probabilities { entailment: 0.0, contradiction }])
    };
    assert_eq!(of(0, true, 0.999), (Support::Contradicted, Strength::Clear));
    assert_eq!(of(1, false, 0.999), (Support::Contradicted, Strength::Firm));
    assert_eq!(of(1, false, 0.9), (Support::Unsupported, Strength::Firm));
    assert_eq!(of(4, false, 0.999), (Support::Unsupported, Strength::Firm));
    assert_eq!(of(1, false, 0.5), (Support::Supported, Strength::Weak));
}

#[test]
fn a_few_new_words_in_a_long_claim_count_only_if_the_model_rules_the_claim_out() {
    let of = |new_words, entailment| {
        verdict(
            &Overlap { words: 20, new_words, ..Overlap::default() },
            &[Probabilities { entailment, contradiction: 0.0 }],
        )
        .0
    };
    assert_eq!(
        [of(3, 0.001), of(3, 0.02), of(2, 0.001)],
        [Support::Unsupported, Support::Supported, Support::Supported]
    );
}
