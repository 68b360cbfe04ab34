//! One thing that a reply states, and how a model's opinion changes what words made of it.

use crate::result::Excerpt;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Support {
    Supported,
    Contradicted,
    /// The sources do not say.
    Unsupported,
    /// It needed a model, which was missing or cannot read the language.
    Undecided,
}

#[derive(Clone, Debug)]
pub struct Claim {
    /// Its bytes in the reply.
    pub span: Range<usize>,
    pub support: Support,
    /// A contradiction is beyond doubt, or what is unsupported is a real fact: an amount, a name, a promise or a condition.
    pub is_clear: bool,
    pub is_by_model: bool,
    /// One sentence, which quotes nothing.
    pub reason: &'static str,
    /// The passage that is closest to it.
    pub source: Option<Excerpt>,
    /// Set while a model may still change `support`.
    pub doubt: Option<Doubt>,
}

/// What a model needs to settle a claim, and what words have shown of it.
#[derive(Clone, Debug)]
pub struct Doubt {
    /// The claim as a plain sentence.
    pub hypothesis: String,
    /// The closest passage, and then the sentences of several passages if they have more of the claim's words.
    pub premises: Vec<String>,
    /// The places in the index of the passages that were found for it, best first.
    pub passages: Vec<usize>,
    /// How many words of meaning the claim has, and how many of them the passages lack.
    pub words: usize,
    pub new_words: usize,
    /// It denies what the closest sentence asserts, or the other way round.
    pub is_opposed: bool,
    pub has_new_name: bool,
    /// It promises something, or sets a condition.
    pub is_commitment: bool,
}

impl Doubt {
    /// Its few new words may be padding, or other words for the same thing.
    pub fn is_close(&self) -> bool {
        !self.has_new_name && self.new_words * 4 <= self.words
    }

    /// Whether it is more than a friendly remark, should the sources not support it.
    pub fn adds_fact(&self) -> bool {
        let is_mostly_new = self.new_words >= 3 && self.new_words * 2 > self.words;
        self.has_new_name || (is_mostly_new && (self.is_commitment || self.new_words >= 6))
    }

    /// What words alone make of it: its support, whether that is clear, and why.
    pub(super) fn by_words(&self) -> (Support, bool, &'static str) {
        match self {
            _ if self.is_opposed && self.new_words == 0 => {
                (Support::Contradicted, false, "Only one of the reply and the source has a denial.")
            }
            _ if self.has_new_name => (Support::Unsupported, true, "The sources do not have a name that it gives."),
            _ if self.is_close() || (self.new_words == 1 && self.words > 1) => {
                (Support::Supported, false, "The sources have nearly all of its words.")
            }
            _ => (Support::Unsupported, self.adds_fact(), "The sources lack many of its words."),
        }
    }
}

impl Claim {
    /// Records a model's verdict. `is_certain` matters only for a contradiction.
    pub fn settle(&mut self, support: Support, is_certain: bool) {
        let Some(doubt) = self.doubt.take() else { return };
        (self.is_clear, self.reason) = match support {
            Support::Supported => (true, "The sources say this in other words."),
            Support::Contradicted => (is_certain, "The source says otherwise."),
            Support::Unsupported | Support::Undecided => (doubt.adds_fact(), "The sources do not say this."),
        };
        (self.support, self.is_by_model) = (support, true);
    }

    pub fn leave_undecided(&mut self, reason: &'static str) {
        (self.support, self.is_clear, self.reason, self.doubt) = (Support::Undecided, false, reason, None);
    }
}
