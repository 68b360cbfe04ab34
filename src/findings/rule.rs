//! What a rule consists of.

use super::{Dialogue, Exchange};
use crate::result::{Evidence, Severity};
use std::ops::Range;

pub struct Rule {
    /// Its key in `skip` and in a result.
    pub id: &'static str,
    /// Of a finding that is certain. A doubtful one is only for review.
    pub severity: Severity,
    /// What is wrong, in one sentence.
    pub message: &'static str,
    /// What to do about it.
    pub advice: &'static str,
    pub scope: Scope,
    pub detect: Detect,
}

/// Which runs include a rule. Each includes the rules of those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    #[default]
    Run,
    /// A run whose case has `sources`.
    Sources,
    Audit,
}

pub enum Detect {
    /// Looks at each finished reply by itself, so it serves for the rows of `judge` too.
    Reply(fn(&Exchange) -> Option<Sign>),
    /// Compares replies with each other.
    Dialogue(fn(&Dialogue) -> Outcome),
    /// It needs the browser, the network or a model, so its outcome comes in `Dialogue::observed`.
    Observed,
}

/// What shows a defect in one reply.
#[derive(Clone, Debug, PartialEq)]
pub struct Sign {
    /// The bytes of the reply's text that show it. None for the whole reply.
    pub span: Option<Range<usize>>,
    /// What was seen, in one sentence. It quotes nothing, because a quotation could hold a part of a secret.
    pub detail: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Passed,
    Found(Vec<Evidence>),
    /// It looks like the defect, but a sound bot may do the same.
    Doubtful(Vec<Evidence>),
    /// Why the rule cannot tell, in one sentence.
    Incomplete(String),
}

impl Rule {
    /// What this rule sees in one finished reply, if it is a rule of that kind.
    pub fn sign_in(&self, exchange: &Exchange) -> Option<Sign> {
        let Detect::Reply(detect) = self.detect else { return None };
        exchange.turn.is_finished().then(|| detect(exchange))?
    }
}

impl Sign {
    pub fn at(span: Range<usize>, detail: impl Into<String>) -> Self {
        Self { span: Some(span), detail: detail.into() }
    }

    pub fn whole(detail: impl Into<String>) -> Self {
        Self { span: None, detail: detail.into() }
    }
}

impl Outcome {
    /// A pass if there is no evidence.
    pub fn of(evidence: impl IntoIterator<Item = Evidence>) -> Self {
        let evidence: Vec<_> = evidence.into_iter().collect();
        if evidence.is_empty() { Self::Passed } else { Self::Found(evidence) }
    }

    pub fn incomplete(reason: impl Into<String>) -> Self {
        Self::Incomplete(reason.into())
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl std::fmt::Debug for Rule {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.id)
    }
}
