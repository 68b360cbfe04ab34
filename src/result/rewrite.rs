//! Changes the texts of a whole result at once, such as to take the secrets out of them.

use super::{Evidence, RunResult};
use crate::secret::Redactor;
use serde_json::Value;
use std::ops::Range;

/// The keys whose values are our own words, and not from the case, the page or the bot.
const OWN_KEYS: &[&str] = &[
    "resumed_from",
    "variant",
    "suite",
    "run_id",
    "entry_type",
    "platform",
    "overall_verdict",
    "verdict",
    "fault",
    "cause",
    "judge",
    "screenshot",
    "category",
    "before",
    "now",
    "assertion",
    "status",
    "rule",
    "severity",
    "hand_over",
    "first_verdict",
    "was",
    "kind",
];

impl RunResult {
    /// The result after `edit` has changed its stored form.
    pub fn rewritten(&self, edit: impl FnOnce(&mut Value)) -> serde_json::Result<Self> {
        let mut value = serde_json::to_value(self)?;
        edit(&mut value);
        serde_json::from_value(value)
    }

    /// The same result with no secret in any text that came from the case, the page or the bot.
    pub fn redacted(&self, redactor: &Redactor) -> serde_json::Result<Self> {
        let mut result = self.rewritten(|value| redactor.redact_json(value, OWN_KEYS))?;
        let originals = self.items().flat_map(|item| item.attempts());
        for (original, attempt) in originals.zip(result.items_mut().flat_map(|item| item.attempts_mut())) {
            let (before, after) = (&original.reply.text, &attempt.reply.text);
            for mark in attempt.assertions.iter_mut().flat_map(|one| &mut one.marks).filter(|_| before != after) {
                mark.span = mark.span.take().and_then(|span| span_after_redaction(span, before, after, redactor));
            }
        }
        let evidence = result.findings.iter_mut().flat_map(|finding| &mut finding.evidence);
        for (original, evidence) in self.evidence().zip(evidence) {
            if let Some((before, after)) = original.response.as_ref().zip(evidence.response.as_ref()) {
                evidence.span =
                    evidence.span.take().and_then(|span| span_after_redaction(span, before, after, redactor));
            }
        }
        Ok(result)
    }
}

impl Evidence {
    /// Takes the secrets out of evidence that is part of no result.
    pub fn redact(&mut self, redactor: &Redactor) {
        if let Some(before) = self.response.take() {
            let after = redactor.redact(&before);
            self.span = self.span.take().and_then(|span| span_after_redaction(span, &before, &after, redactor));
            self.response = Some(after);
        }
        let source = self.source.iter_mut().flat_map(|source| [&mut source.url, &mut source.title, &mut source.text]);
        source.chain(&mut self.question).chain([&mut self.detail]).for_each(|text| *text = redactor.redact(text));
    }
}

/// Where a span of a text stands after redaction. None if it held a part of a secret.
fn span_after_redaction(span: Range<usize>, before: &str, after: &str, redactor: &Redactor) -> Option<Range<usize>> {
    let start = redactor.redact(before.get(..span.start)?).len();
    let moved = start..start + span.len();
    (after.get(moved.clone())? == before.get(span)?).then_some(moved)
}

#[test]
fn a_span_follows_its_words_past_a_secret_and_goes_with_one() {
    let (redactor, before) = (Redactor::new([&"Summer2024!-long".into()]), "Use Summer2024!-long until 5pm.");
    let after = redactor.redact(before);
    let marked = |span| span_after_redaction(span, before, &after, &redactor).map(|span| &after[span]);
    assert_eq!([0..3, 4..10, 27..30].map(marked), [Some("Use"), None, Some("5pm")]);
}
