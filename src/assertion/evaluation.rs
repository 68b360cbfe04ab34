//! What one assertion makes of one reply.

use crate::matching::{AnswerMatch, Term};
use crate::verdict::{Fault, ItemVerdict, Judgement};
use serde::{Deserialize, Serialize};
use std::ops::Range;

pub struct Evaluation {
    pub(super) judgement: Judgement,
    pub(super) basis: Basis,
    pub(super) marks: Vec<Mark>,
}

/// What a judgement rests on, which decides what a model may change.
pub(super) enum Basis {
    /// No model can change it.
    Exact,
    /// The same for a pass that shows the reply to be the wanted one, even if it is empty or like a raw error.
    Confirmed,
    /// Nobody can tell, and this is whose problem that is.
    Undecided(Fault),
    /// A model may judge otherwise, but no better than the ceiling.
    Words { ceiling: Option<Judgement> },
    /// The claims of an expected answer, with one comparison for each alternative.
    Claims(Vec<AnswerMatch>),
}

/// A term of an assertion, and how it stands in the reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub term: Term,
    pub status: MarkStatus,
    /// In bytes of the reply's text. It is looked for when the result is stored, unless the assertion has set it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub span: Option<Range<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MarkStatus {
    Matched,
    /// As a button or a link.
    Offered,
    Missing,
    Denied,
    Echoed,
    Avoided,
    Forbidden,
}

impl Evaluation {
    /// This assertion holds. Its reason is given only if no assertion on the reply's content has one.
    pub fn pass(reason: impl Into<String>) -> Self {
        Self::new(Judgement::new(ItemVerdict::Pass, reason), Basis::Exact)
    }

    /// This assertion holds, and no reply but a wanted one could have met it.
    pub fn confirm(reason: impl Into<String>) -> Self {
        Self::new(Judgement::new(ItemVerdict::Pass, reason), Basis::Confirmed)
    }

    /// The reply is BLOCKED, unless it fails for another reason.
    pub fn undecided(fault: Fault, reason: impl Into<String>) -> Self {
        Self::new(Judgement::new(ItemVerdict::Blocked, reason), Basis::Undecided(fault))
    }

    /// The reply fails, whatever other assertions and models make of it.
    pub fn fail(reason: impl Into<String>) -> Self {
        Self::new(Judgement::new(ItemVerdict::Fail, reason), Basis::Exact)
    }

    /// A judgement by words, which an LLM may revise up to the ceiling.
    pub fn by_words(judgement: Judgement, ceiling: Option<Judgement>) -> Self {
        Self::new(judgement, Basis::Words { ceiling })
    }

    /// The alternative that the reply comes closest to decides.
    pub fn by_claims(comparisons: Vec<AnswerMatch>) -> Self {
        let none = || Judgement::new(ItemVerdict::Fail, "Does not give the expected answer.");
        Self::new(closest(&comparisons).map_or_else(none, AnswerMatch::judgement), Basis::Claims(comparisons))
    }

    pub fn with_marks(self, marks: impl IntoIterator<Item = Mark>) -> Self {
        Self { marks: marks.into_iter().collect(), ..self }
    }

    fn new(judgement: Judgement, basis: Basis) -> Self {
        Self { judgement, basis, marks: Vec::new() }
    }

    pub(super) fn is_exact(&self) -> bool {
        matches!(self.basis, Basis::Exact | Basis::Confirmed | Basis::Undecided(_))
    }

    pub(super) fn fails(&self) -> bool {
        self.judgement.verdict == ItemVerdict::Fail
    }

    /// It fails only because the expected words are not there, and nothing speaks against them.
    pub(super) fn only_lacks_words(&self) -> bool {
        let Basis::Claims(comparisons) = &self.basis else { return false };
        self.fails() && closest(comparisons).is_some_and(|closest| !closest.contradicts())
    }

    /// The best that a model may say.
    pub(super) fn ceiling(&self) -> Option<Judgement> {
        match &self.basis {
            Basis::Exact | Basis::Confirmed => None,
            Basis::Undecided(_) => Some(self.judgement.clone()),
            Basis::Words { ceiling } => ceiling.clone(),
            Basis::Claims(comparisons) => comparisons
                .iter()
                .all(AnswerMatch::has_other_value)
                .then(|| Judgement::new(ItemVerdict::Fail, "Gives another value than the expected answer.")),
        }
    }
}

fn closest(comparisons: &[AnswerMatch]) -> Option<&AnswerMatch> {
    comparisons.iter().max_by_key(|comparison| (comparison.judgement().verdict, !comparison.contradicts()))
}

impl Mark {
    pub fn new(term: &Term, status: MarkStatus) -> Self {
        Self { term: term.clone(), status, span: None }
    }
}

impl MarkStatus {
    pub fn is_good(self) -> bool {
        matches!(self, Self::Matched | Self::Offered | Self::Avoided)
    }

    pub fn is_in_reply(self) -> bool {
        !matches!(self, Self::Missing | Self::Offered | Self::Avoided)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Matched => "matched",
            Self::Offered => "offered",
            Self::Missing => "missing",
            Self::Denied => "denied",
            Self::Echoed => "only echoed",
            Self::Avoided => "avoided",
            Self::Forbidden => "forbidden",
        }
    }
}
