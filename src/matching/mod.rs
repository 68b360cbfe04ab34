//! Compares texts by their words and values, with no model.

mod claims;
mod clauses;
mod continuity;
mod expected;
mod fallback;
mod measures;
mod numerals;
mod passage;
mod sequence;
mod span;
mod statement;
mod term;
mod terms;
mod token;
mod values;
mod wording;

pub use claims::split_sentences;
pub use clauses::{asks_openly, numbers, stating_clauses};
pub use continuity::{is_declined, memory, names_topic};
pub use expected::{AnswerMatch, compare};
use fallback::raw_error;
pub use fallback::{fail_raw_error, gracefulness};
pub use measures::{Figures, ValueCheck, ValueMatch};
pub use passage::{is_stop_of_date, without_markdown};
pub use span::find_span;
pub use statement::{Keyword, Statement, for_each_term, is_commitment, is_small_talk, names};
pub use term::Term;
pub use terms::{Presence, has_rival, presence, shows_no_denial};
pub use wording::Wording;
#[cfg(feature = "local-judge")]
pub use {claims::is_statement, expected::Support, passage::shared_words, terms::opens_with_yes};

use crate::language::{self, Lang, Language};
use crate::reply::Reply;
use crate::verdict::{ItemVerdict, Judgement};
use measures::Measures;
use passage::Passage;
use std::cell::OnceCell;

/// A message and its reply, split into words once for all assertions.
pub struct Exchange<'a> {
    pub message: &'a str,
    pub reply: &'a Reply,
    /// That of the reply.
    pub lang: Lang,
    question: Passage,
    answer: Passage,
    /// Read once, and only for an expectation that has a value.
    values: OnceCell<measures::ReplyValues>,
    /// The question or the expectation is itself about what is not so.
    expects_denial: bool,
}

impl<'a> Exchange<'a> {
    pub fn new(message: &'a str, reply: &'a Reply) -> Self {
        Self::in_language(message, reply, language::of_reply(message, &reply.text))
    }

    fn in_language(message: &'a str, reply: &'a Reply, lang: Lang) -> Self {
        let language = language::words_of(lang);
        let (question, answer) = (Passage::new(message, language), Passage::new(&reply.text, language));
        Self { message, reply, lang, question, answer, values: OnceCell::new(), expects_denial: false }
    }

    /// The words by which the message, the reply and the terms are read.
    pub fn language(&self) -> &'static Language {
        self.answer.language
    }

    /// A denied term still counts as stated if the question asks for exceptions, or one of these texts has a denial.
    pub fn expecting<'t>(self, mut expected: impl Iterator<Item = &'t String>) -> Self {
        let expects_denial = self.question.asks_for_exceptions()
            || expected.any(|text| Passage::new(text, self.language()).has_denial());
        Self { expects_denial, ..self }
    }
}

/// Why a term's value, which the reply has, is not its answer to the question: it has another unit, for instance.
pub fn misuse(term: &Term, required: &[Term], exchange: &Exchange) -> Option<&'static str> {
    let [text] = term.alternatives() else { return None };
    let others = required.iter().filter(|other| *other != term).flat_map(Term::alternatives);
    Measures::new(text, &Passage::new(text, exchange.language()), exchange)
        .without(others)
        .conflict()
        .map(|conflict| conflict.reason())
}

/// The verdict where only a model can tell what a reply in this language says.
pub fn unread(lang: Lang) -> Judgement {
    let reason = format!(
        "Words cannot prove this of a reply in {}. Set `CHATBOT_MODEL`, so that an LLM judges it.",
        lang.eng_name()
    );
    Judgement::new(ItemVerdict::Blocked, reason)
}
