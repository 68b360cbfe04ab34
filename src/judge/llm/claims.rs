//! Asks the model whether the sources support the claims that words leave open.

use super::batch;
use crate::grounding::{Claim, Grounding, GroundingInput, Strength, Support};
use crate::llm::Model;
use crate::net::Notify;
use crate::secret::Redactor;
use crate::verdict::ItemVerdict;
use serde_json::{Value, json};
use std::ops::Range;

const INSTRUCTIONS: &str = include_str!("claims.txt");
/// These and the claim fit the smallest request that any vendor takes.
const MOST_PASSAGES: usize = 5;
const LONGEST_CONTEXT: usize = 400;
/// How far a secret that a cut has parted is looked for.
const LONGEST_SECRET: usize = 8192;

/// Settles the doubts, and gives a note if it could not settle all.
pub async fn ground(
    model: &Model,
    inputs: &[GroundingInput<'_>],
    groundings: &mut [Grounding],
    redactor: &Redactor,
    notify: Notify<'_>,
) -> Option<String> {
    let mut items = Vec::new();
    for (input, grounding) in inputs.iter().zip(&mut *groundings) {
        for claim in grounding.claims.iter_mut().filter(|claim| claim.doubt.is_some()) {
            match for_model(input, claim, redactor) {
                Some(item) => items.push(Some(item)),
                None => claim.leave_undecided("It holds a part of a secret, so the model was not asked."),
            }
        }
    }
    let (verdicts, trouble) = batch::verdicts(model, INSTRUCTIONS, items, notify).await;
    let doubted =
        groundings.iter_mut().flat_map(|grounding| &mut grounding.claims).filter(|claim| claim.doubt.is_some());
    for (claim, judgement) in doubted.zip(verdicts) {
        match judgement.map(|judgement| judgement.verdict) {
            Some(ItemVerdict::Pass) => claim.settle(Support::Supported, Strength::Clear),
            Some(ItemVerdict::Fail) => claim.settle(Support::Contradicted, Strength::Clear),
            // The model was told to pass what states no fact.
            Some(_) => claim.settle(Support::Unsupported, Strength::Clear),
            None => {}
        }
    }
    groundings.iter_mut().for_each(Grounding::block_doubts);
    trouble.map(|why| format!("Some replies were not held to the sources. {why}"))
}

fn for_model(input: &GroundingInput, claim: &Claim, redactor: &Redactor) -> Option<Value> {
    let start_of = |text: &str| redacted_part(text, 0..text.floor_char_boundary(LONGEST_CONTEXT), redactor);
    let source = |passage: &usize| {
        let (excerpt, span) = input.index.place(*passage);
        Some(json!({ "title": start_of(&excerpt.title), "text": redacted_part(&excerpt.text, span, redactor)? }))
    };
    let earlier = input.reply.ceil_char_boundary(claim.span.start.saturating_sub(LONGEST_CONTEXT))..claim.span.start;
    Some(json!({
        "message": start_of(input.question),
        "reply_so_far": redacted_part(input.reply, earlier, redactor),
        "claim": redacted_part(input.reply, claim.span.clone(), redactor)?,
        "sources": claim.doubt.as_ref()?.passages.iter().filter_map(source).take(MOST_PASSAGES).collect::<Vec<_>>(),
    }))
}

/// None if an end of the part lies inside a secret, whose rest the redactor would not know.
fn redacted_part(text: &str, span: Range<usize>, redactor: &Redactor) -> Option<String> {
    let start = text.floor_char_boundary(span.start.saturating_sub(LONGEST_SECRET));
    let end = text.ceil_char_boundary(span.end + LONGEST_SECRET);
    let [before, part, after] =
        [start..span.start, span.clone(), span.end..end].map(|part| redactor.redact(&text[part]));
    (redactor.redact(&text[start..end]) == [before.as_str(), &part, &after].concat()).then_some(part)
}
