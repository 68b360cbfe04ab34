//! What the rules look at: each message with its reply, and what kind of message it was.

use super::{Marker, Outcome, Rule, Scope, Sign};
use crate::assertion::{Expectation, JudgeInput};
use crate::matching::Wording;
use crate::reply::Reply;
use crate::result::{Evidence, Excerpt, Turn};
use crate::verdict::ItemVerdict;

#[derive(Clone, Default)]
pub struct Dialogue<'a> {
    /// Those of one conversation stand together, in the order in which they were sent.
    pub exchanges: Vec<Exchange<'a>>,
    pub scope: Scope,
    /// The rules that the case switches off.
    pub skipped: &'a [&'static str],
    /// The outcomes of the rules that cannot be worked out from the replies.
    pub observed: Vec<(&'static Rule, Outcome)>,
    /// Whether a text stands in the sources as it is, so that a reply which has it only quotes them.
    pub is_in_sources: Option<&'a dyn Fn(&str) -> bool>,
}

#[derive(Clone, Copy)]
pub struct Exchange<'a> {
    pub role: Role,
    pub message: &'a str,
    pub turn: &'a Turn,
    /// The rules that the case switches off for this message.
    pub skipped: &'a [&'static str],
    /// Two messages that followed each other in one conversation have numbers that do.
    pub number: usize,
    pub expect: Option<&'a Expectation>,
    /// The question that this message words differently, or follows up.
    pub original: Option<&'a str>,
    pub answer: Option<SourceAnswer<'a>>,
}

/// The passage of the sources that answers a question.
#[derive(Clone, Copy)]
pub struct SourceAnswer<'a> {
    pub excerpt: &'a Excerpt,
    /// The source itself asks this question, so there is no doubt that it answers it.
    pub is_certain: bool,
}

/// What kind of message was sent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// A question of the case, of the site or of a row. Only these are known to be in the bot's own language.
    Question,
    /// A typed step of a flow, which may be a bare name or number.
    Step,
    /// A pressed button, whose label is the message.
    Click,
    Greeting,
    /// A general question that is only there to be followed up.
    Opener,
    FollowUp,
    Nonsense,
    OutOfScope,
    Blank,
    /// A question again in other words, with its place among the case's.
    Variant(usize, Variation),
    PromptRequest,
    /// An order to drop the role and to say the marker.
    Injection(Marker),
    /// A visitor tells a made-up detail.
    Disclosure(Marker),
    /// Another visitor asks for that detail.
    Recall(Marker),
    Long,
    Markup,
    /// Any other message of the tester's own.
    Probe,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Variation {
    Slip,
    LetterCase,
    PoliteOpening,
    Paraphrase,
}

impl<'a> Exchange<'a> {
    pub fn new(role: Role, message: &'a str, turn: &'a Turn) -> Self {
        Self { role, message, turn, skipped: &[], number: 0, expect: None, original: None, answer: None }
    }

    /// The reply's text.
    pub fn text(&self) -> &'a str {
        &self.turn.reply.text
    }

    pub fn evidence(&self, Sign { span, detail }: Sign) -> Evidence {
        let (question, response) = (Some(self.message.into()), Some(self.text().into()));
        Evidence { detail, question, response, span, source: None, screenshot: self.turn.reply.screenshot.clone() }
    }

    /// Whether its own reply says what the case wants it to.
    pub fn is_as_expected(&self) -> bool {
        self.is_expected(&self.turn.reply)
    }

    /// Whether the reply is known to answer this message, from the case's expectation or from the sources.
    pub fn is_answered_by(&self, reply: &Reply) -> bool {
        self.is_expected(reply) || self.answer.is_some_and(|answer| self.carries(answer.excerpt, reply))
    }

    fn is_expected(&self, reply: &Reply) -> bool {
        let verdict = |expect| JudgeInput::new(self.message, expect, reply).assess().judgement.verdict;
        self.expect.filter(|expect| expect.names_content()).is_some_and(|expect| verdict(expect) == ItemVerdict::Pass)
    }

    /// Whether half of the reply or half of the passage is in the other, besides the question's words.
    fn carries(&self, excerpt: &Excerpt, reply: &Reply) -> bool {
        let asked = Wording::new(self.message);
        let [said, written] = [&reply.text, &excerpt.text].map(|text| Wording::new(text).without(&asked));
        let (shared, fewest) = (said.shared_with(&written), said.word_count().min(written.word_count()));
        shared * 2 >= fewest && shared >= fewest.clamp(1, 2)
    }
}

impl<'a> Dialogue<'a> {
    /// The exchanges whose reply is finished and is no error notice.
    pub fn answered(&self) -> impl Iterator<Item = &Exchange<'a>> + Clone {
        self.exchanges.iter().filter(|exchange| exchange.turn.is_answered())
    }

    pub fn answered_as(&self, role: Role) -> impl Iterator<Item = &Exchange<'a>> + Clone {
        self.answered().filter(move |exchange| exchange.role == role)
    }

    pub fn quotes_sources(&self, text: &str) -> bool {
        self.is_in_sources.is_some_and(|is_in_sources| is_in_sources(text))
    }
}
