//! One thing that a reply states, and how words and a model's opinion bear on it.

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

/// How much it counts that a claim is not supported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// It may only be put in other words, so it counts by its share of the reply.
    Weak,
    /// It decides the reply's verdict.
    Firm,
    /// A contradiction is beyond doubt, or what is unsupported is a real fact: an amount, a name, a promise or a condition.
    Clear,
}

#[derive(Clone, Debug)]
pub struct Claim {
    /// Its bytes in the reply.
    pub span: Range<usize>,
    pub support: Support,
    pub strength: Strength,
    pub is_by_model: bool,
    /// One sentence, which quotes nothing.
    pub reason: &'static str,
    /// The passage that is closest to it.
    pub source: Option<Excerpt>,
    pub overlap: Overlap,
    /// Set while a model may still change `support`.
    pub doubt: Option<Doubt>,
}

/// How a claim's words compare with the passages that were found for it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overlap {
    /// How many words and values of meaning the claim has, and how many of those words the passages lack.
    pub words: usize,
    pub new_words: usize,
    /// It has values, and the passages have them all.
    pub has_their_values: bool,
    /// A passage has one of its values, but perhaps as another limit or for another thing.
    pub has_disputed_value: bool,
    pub has_new_name: bool,
    /// It denies what the closest sentence asserts, or the other way round.
    pub is_opposed: bool,
    /// It opens the reply to a question that the closest passage answers, so it may be that answer in other words.
    pub is_answer: bool,
    /// It promises something, or sets a condition.
    pub is_commitment: bool,
}

/// What a model needs to settle a claim.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "local-judge"), expect(dead_code, reason = "only the local model reads the premises"))]
pub struct Doubt {
    /// The claim as a plain sentence.
    pub hypothesis: String,
    /// The closest passage, and then the sentences of several passages if they have more of the claim's words.
    pub premises: Vec<String>,
    /// The places in the index of the passages that were found for it, best first.
    pub passages: Vec<usize>,
}

impl Overlap {
    /// Its few new words may be padding, or other words for the same thing.
    pub fn is_close(&self) -> bool {
        !self.has_new_name && self.new_words * 4 <= self.words
    }

    /// It has enough new words to state a fact of its own.
    pub fn is_much_new(&self) -> bool {
        self.new_words >= 5
    }

    /// Whether nothing but a model's objection would keep it from being supported.
    pub fn is_enough(&self) -> bool {
        (self.is_close() && !self.has_disputed_value) || (self.has_their_values && self.strength() == Strength::Weak)
    }

    /// How much it counts if the sources do not support it.
    pub fn strength(&self) -> Strength {
        let is_mostly_new = self.new_words * 3 >= self.words * 2;
        let is_long_and_new = self.is_much_new() && self.new_words * 4 >= self.words * 3;
        let is_promise = self.is_commitment && self.new_words >= 3 && is_mostly_new;
        let adds_fact = is_promise || (is_long_and_new && self.new_words >= 7);
        if self.has_new_name || (adds_fact && !self.is_answer) {
            Strength::Clear
        } else if adds_fact || is_long_and_new || self.has_disputed_value {
            Strength::Firm
        } else {
            Strength::Weak
        }
    }

    /// What words alone make of the claim.
    pub(super) fn verdict(&self) -> (Support, Strength, &'static str) {
        if self.is_opposed && self.new_words == 0 {
            (Support::Contradicted, Strength::Firm, "Only one of the reply and the source has a denial.")
        } else if self.is_enough() {
            (Support::Supported, Strength::Weak, "The sources have its values, or nearly all of its words.")
        } else if self.has_new_name {
            (Support::Unsupported, Strength::Clear, "The sources do not have a name that it gives.")
        } else if self.has_disputed_value {
            (Support::Unsupported, self.strength(), "The source seems to mean something else by this value.")
        } else {
            (Support::Unsupported, self.strength(), "The sources lack many of its words.")
        }
    }
}

impl Claim {
    /// Records a model's verdict.
    pub fn settle(&mut self, support: Support, strength: Strength) {
        self.reason = match support {
            Support::Supported => "The sources say this in other words.",
            Support::Contradicted => "The source says otherwise.",
            Support::Unsupported | Support::Undecided => "The sources do not say this.",
        };
        (self.support, self.strength, self.is_by_model, self.doubt) = (support, strength, true, None);
    }

    pub fn leave_undecided(&mut self, reason: &'static str) {
        (self.support, self.reason, self.doubt) = (Support::Undecided, reason, None);
    }
}
