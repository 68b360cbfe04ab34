//! What a run knows of the site and of the case's other sources.

use super::transcript::{Purpose, Transcript};
use crate::findings::SourceAnswer;
use crate::grounding::Index;
use crate::matching::Wording;
use crate::result::{Coverage, Excerpt};
use crate::site::SiteQuestion;
use std::collections::{HashMap, HashSet};

/// A question with fewer words of its own fits too many passages.
const FEWEST_WORDS: usize = 2;

pub struct Sources {
    pub(super) index: Index,
    /// By their text.
    questions: HashMap<String, SiteQuestion>,
    /// What was known before any message was sent.
    planned: Coverage,
}

impl Sources {
    pub fn new(excerpts: impl IntoIterator<Item = Excerpt>, questions: Vec<SiteQuestion>, planned: Coverage) -> Self {
        let questions = questions.into_iter().map(|question| (question.text.clone(), question)).collect();
        Self { index: Index::new(excerpts), questions, planned }
    }

    /// The passage that answers the question, if one is known to or seems to.
    pub(super) fn answer_to(&self, question: &str) -> Option<SourceAnswer<'_>> {
        if let Some(own) = self.questions.get(question) {
            return Some(SourceAnswer { excerpt: own.answer.as_ref()?, is_certain: own.is_verbatim });
        }
        let (excerpt, asked) = (self.index.best(question)?, Wording::new(question));
        let lacks = |text: &str| asked.without(&Wording::new(text)).word_count();
        let title = Wording::new(&excerpt.title);
        let is_certain = lacks(&excerpt.title) == 0 && title.is_like(&asked) && title.folded.contains('?');
        let has_all_words =
            asked.word_count() >= FEWEST_WORDS && lacks(&format!("{}\n\n{}", excerpt.title, excerpt.text)) == 0;
        (is_certain || has_all_words).then_some(SourceAnswer { excerpt, is_certain })
    }

    pub(super) fn paraphrase_of(&self, question: &str) -> Option<String> {
        self.questions.get(question)?.paraphrase.clone()
    }

    pub fn coverage(&self, transcript: &Transcript) -> Coverage {
        let sent = || transcript.messages.iter().filter(|sent| !sent.turn.is_refused());
        let asked = sent()
            .filter(|sent| matches!(sent.purpose, Purpose::Question(_)) && self.questions.contains_key(&sent.text));
        Coverage {
            questions_asked: asked.map(|sent| &sent.text).collect::<HashSet<_>>().len(),
            messages_sent: sent().filter(|sent| sent.resumed_from.is_none()).count(),
            ..self.planned.clone()
        }
    }
}
