//! Finds where a reply has the expected number and still says something else by it.

mod amount;
mod bounds;
mod figures;
mod measure;
mod mention;
mod topic;
mod units;

pub use figures::{Figures, ValueCheck, ValueMatch};
pub use units::frequency;

use super::passage::Passage;
use super::token::{List, Token, fold, leading_phrase};
use crate::language::Language;
use bounds::Wording;
use measure::Measure;
use mention::{Mention, is_label, mentions};
use topic::{Topic, has_label};

/// In a reply with more values, only this many on either side of one are set against it.
const MOST_NEIGHBOURS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Conflict {
    Unit,
    /// The number measures something else, so the expected value may yet be there in another unit.
    Dimension,
    Rate,
    Bound,
    Sequence,
    Superseded,
    Topic,
}

impl Conflict {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Unit | Self::Dimension => "Gives the expected number in another unit.",
            Self::Rate => "Gives the expected amount at another rate.",
            Self::Bound => "Gives the expected value as another kind of limit.",
            Self::Sequence => "Gives another order of events than the expected answer.",
            Self::Superseded => "Gives the expected value only as one that no longer holds.",
            Self::Topic => "Gives the expected value for something else.",
        }
    }
}

/// The values of a reply, read once for all expectations.
pub struct ReplyValues {
    mentions: Vec<Mention>,
    /// Its words that have a capital.
    capitalised: Vec<Token>,
}

/// The values of an expectation beside those of a reply.
pub struct Measures<'a> {
    wanted: Vec<Mention>,
    given: Vec<&'a Mention>,
    question: &'a Passage,
    answer: &'a Passage,
    names: Vec<Token>,
    capitalised: &'a [Token],
}

impl<'a> Measures<'a> {
    pub fn new(text: &str, expected: &Passage, exchange: &'a super::Exchange) -> Self {
        let (question, answer, wanted) =
            (&exchange.question, &exchange.answer, mentions(expected, &Passage::new("", expected.language)));
        let mut measures = Self { wanted, given: Vec::new(), question, answer, names: Vec::new(), capitalised: &[] };
        if !measures.wanted.is_empty() {
            let read = || ReplyValues {
                mentions: mentions(answer, question),
                capitalised: capitalised(&exchange.reply.text, answer.language, true),
            };
            let values = exchange.values.get_or_init(read);
            (measures.given, measures.capitalised) = (values.mentions.iter().collect(), &values.capitalised);
            measures.names = [text, exchange.message]
                .into_iter()
                .flat_map(|text| capitalised(text, question.language, false))
                .collect();
        }
        measures
    }

    /// Leaves out the reply's values that these texts expect, since they compete with none of ours.
    pub fn without<'t>(mut self, texts: impl Iterator<Item = &'t String>) -> Self {
        for text in texts.take(if self.given.is_empty() { 0 } else { MOST_NEIGHBOURS }) {
            let other = Passage::new(text, self.answer.language);
            let is_wanted =
                |given: &Mention| self.wanted.iter().any(|wanted| wanted.measure.has_number_of(&given.measure));
            self.given.retain(|given| is_wanted(given) || !other.mentions(&given.measure.value));
        }
        self
    }

    pub fn conflict(&self) -> Option<Conflict> {
        self.wanted.iter().take(MOST_NEIGHBOURS).find_map(|wanted| self.conflict_of(wanted))
    }

    /// Whether the reply has this value with its unit, though other words or a heading may hold them apart.
    pub fn has(&self, value: &Token) -> bool {
        let is_given = |wanted: &Measure| {
            let mut given = self.given.iter().map(|given| &given.measure);
            given.any(|given| {
                wanted.equals(given) && (given.is_working != Some(true) || wanted.is_working == Some(true))
            })
        };
        self.wanted
            .iter()
            .any(|wanted| wanted.measure.value == *value && wanted.measure.unit.is_some() && is_given(&wanted.measure))
    }

    /// Whether a table or a list gives each of these values for just what the expectation gives it for.
    pub fn are_listed(&self, tokens: &[Token]) -> bool {
        let mut own = self.wanted.iter().filter(|wanted| tokens.contains(&wanted.measure.value)).peekable();
        own.peek().is_some()
            && own.all(|wanted| {
                let topic = self.topic(wanted, false);
                let mut entries = self.given.iter().filter(|given| given.is_listed && !given.is_denied());
                entries.any(|given| wanted.measure.equals(&given.measure) && topic.is_named_by(given))
            })
    }

    /// None if any mention of the value in the reply agrees with the wanted one.
    fn conflict_of(&self, wanted: &Mention) -> Option<Conflict> {
        let measure = &wanted.measure;
        let places = |test: &dyn Fn(&Measure) -> bool| -> Vec<usize> {
            (0..self.given.len()).filter(|at| test(&self.given[*at].measure)).take(MOST_NEIGHBOURS).collect()
        };
        let mut found = places(&|given| measure.equals(given));
        if found.is_empty() {
            found = places(&|given| measure.has_number_of(given));
            if measure.unit.is_some() && found.iter().any(|at| self.given[*at].measure.unit.is_some()) {
                let is_alike = found.iter().any(|at| self.given[*at].measure.is_like(measure));
                return Some(if is_alike { Conflict::Unit } else { Conflict::Dimension });
            }
        }
        let topic = self.topic(wanted, false);
        let conflicts: Option<Vec<_>> = found.into_iter().map(|at| self.compare(wanted, at, &topic)).collect();
        conflicts?.pop()
    }

    fn compare(&self, wanted: &Mention, at: usize, topic: &Topic) -> Option<Conflict> {
        let found = self.given[at];
        if let Some(conflict) = differs(&wanted.measure, &found.measure) {
            return Some(conflict);
        }
        if counts_instead(wanted, found) || counts_instead(found, wanted) {
            return Some(Conflict::Dimension);
        }
        if self.has_other_bound(wanted, found, topic) {
            return Some(Conflict::Bound);
        }
        let near = &self.given[at.saturating_sub(MOST_NEIGHBOURS)..self.given.len().min(at + MOST_NEIGHBOURS)];
        let mut rivals =
            near.iter().filter(|other| other.measure.is_like(&found.measure) && !found.measure.equals(&other.measure));
        let asks_for_past =
            self.question.tokens().chain(wanted.clause()).any(|word| word.is(|l| &l.changes.past)) || is_former(wanted);
        if !asks_for_past && rivals.clone().any(|rival| supersedes(rival, found, topic, &self.wanted)) {
            return Some(Conflict::Superseded);
        }
        let is_fit = |rival: &Mention| {
            let direction = |mention: &Mention| mention.measure.bound.map(|bound| bound.is_upper);
            let keeps_bound =
                direction(wanted).is_none() || direction(found).is_none() || direction(rival) == direction(found);
            keeps_bound && differs(&wanted.measure, &rival.measure).is_none() && !is_former(rival)
        };
        // Among the entries of a table or a list, any word of the question may name the one that is meant.
        let asked = found.is_listed.then(|| self.topic(wanted, true));
        let is_asked =
            |rival: &Mention| rival.is_listed && asked.as_ref().is_some_and(|asked| asked.prefers(rival, found));
        let is_anothers = rivals.any(|rival| is_fit(rival) && (topic.prefers(rival, found) || is_asked(rival)))
            || topic.is_replaced_in(found, wanted, self.capitalised, self.answer);
        is_anothers.then_some(Conflict::Topic)
    }

    fn has_other_bound(&self, wanted: &Mention, found: &Mention, topic: &Topic) -> bool {
        // "Bikes over £500 are not covered" agrees with "up to £500", and so may a sentence that goes on with "otherwise".
        let is_exception = || self.answer.has(|l| &l.bounds.otherwise) && !topic.is_all_of(found);
        if wanted.is_denied() != found.is_denied() || is_exception() {
            return false;
        }
        match (wanted.measure.bound, found.measure.bound) {
            (Some(ours), Some(theirs)) if ours.is_upper != theirs.is_upper => match [ours.wording, theirs.wording] {
                [Wording::UpTo, Wording::UpTo] => false,
                [Wording::After, Wording::Deadline] | [Wording::Deadline, Wording::After] => true,
                // What is kept for up to a year is deleted after a year.
                [Wording::After, _] | [_, Wording::After] => topic.is_named_by(found),
                _ => true,
            },
            (None, Some(theirs))
                if !theirs.is_upper
                    && wanted.measure.is_number()
                    && !matches!(theirs.wording, Wording::From | Wording::After) =>
            {
                let is_least =
                    wanted.clause().chain(self.question.tokens()).any(|word| word.is(|l| &l.bounds.required));
                !is_least && theirs.wording != Wording::Range && topic.is_all_of(found)
            }
            _ => false,
        }
    }

    /// What the wanted value is for. The question names it where the expectation does not.
    fn topic(&self, wanted: &Mention, with_whole_question: bool) -> Topic<'_> {
        let mut words: Vec<_> = wanted.labels().cloned().collect();
        let alike = self.wanted.iter().filter(|other| other.measure.is_like(&wanted.measure));
        let others: Vec<_> = alike.flat_map(Mention::labels).filter(|word| !has_label(&words, word)).cloned().collect();
        if others.is_empty() {
            let is_telling = |word: &&Token| {
                with_whole_question
                    || words.is_empty()
                    || has_label(&self.names, word)
                    || matches!(word, Token::Days(_))
            };
            let asked = self
                .question
                .tokens()
                .filter(|word| is_label(word) && !has_label(&words, word) && **word != wanted.measure.value);
            let asked: Vec<_> = asked.filter(is_telling).take(MOST_NEIGHBOURS).cloned().collect();
            words.extend(asked);
        }
        Topic { words, others, names: &self.names }
    }
}

/// How two measures with the same value differ.
fn differs(wanted: &Measure, found: &Measure) -> Option<Conflict> {
    fn are_unlike<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
        a.zip(b).is_some_and(|(a, b)| a != b)
    }
    let rates = |measure: &Measure| (measure.period.is_some(), measure.per.is_some());
    let is_other_basis =
        matches!((rates(wanted), rates(found)), ((true, false), (false, true)) | ((false, true), (true, false)));
    if are_unlike(wanted.is_working, found.is_working) {
        Some(Conflict::Unit)
    } else if are_unlike(wanted.period, found.period) || are_unlike(wanted.per, found.per) || is_other_basis {
        Some(Conflict::Rate)
    } else {
        are_unlike(wanted.side, found.side).then_some(Conflict::Sequence)
    }
}

/// "20 items" are not "20 kg". A noun with the unit's first letter may be a spelling of it that we do not know.
fn counts_instead(measured: &Mention, other: &Mention) -> bool {
    measured
        .measure
        .unit
        .zip(other.counted())
        .is_some_and(|(unit, noun)| noun.chars().next() != unit.name.chars().next())
}

/// Whether the text gives the value as one that held earlier.
fn is_former(mention: &Mention) -> bool {
    let Mention { measure, before, after, .. } = mention;
    let follows = |list: List| before.last().is_some_and(|word| word.is(list));
    let is_replaced = |word: &Token| word.is(|l| &l.changes.replaced);
    let is_age = |word: &Token| word.is(|l| &l.changes.age) && after.contains(word);
    measure.is_replaced
        || (before.iter().rev().take(2).any(is_replaced) && !follows(|l| &l.changes.replaced_by))
        || after.windows(2).any(|pair| pair[0].is(|l| &l.changes.before_replaced) && is_replaced(&pair[1]))
        || mention.clause().any(|word| word.is(|l| &l.changes.former) && !is_age(word))
        || (0..before.len()).any(|at| leading_phrase(&before[at..], |l| &l.changes.former_phrases).is_some())
        || follows(|l| &l.denials.of_verb)
        || (measure.bound.is_some_and(|bound| bound.wording == Wording::From) && follows(|l| &l.changes.before_from))
}

/// Whether the reply gives `rival` as the value that has taken the place of `found`.
fn supersedes(rival: &Mention, found: &Mention, topic: &Topic, expected: &[Mention]) -> bool {
    let says = |mention: &Mention, list: List| mention.clause().any(|word| word.is(list));
    let is_dated = |mention: &Mention, which: List| {
        let mut pairs = mention.before.windows(2).chain(mention.after.windows(2));
        pairs.any(|pair| pair[0].is(which) && pair[1].is(|l| &l.changes.periods))
    };
    let is_past = found.before.iter().any(|word| word.is(|l| &l.changes.past)) || is_dated(found, |l| &l.changes.last);
    let is_change = rival.before.last().is_some_and(|word| word.is(|l| &l.numbers.to))
        && rival.before.iter().any(measure::tells_of_change);
    let is_later = (rival.sentence, rival.measure.place.start) > (found.sentence, found.measure.place.start);
    let is_about_same = rival.labels().all(|word| has_label(found.labels().chain(&topic.words), word));
    let is_expected = expected.iter().any(|wanted| wanted.measure.equals(&rival.measure));
    let is_present = rival.head.is_empty() && rival.before.iter().any(|word| word.is(|l| &l.grammar.copulas));
    let is_bracketed = found.before.first() == Some(&Token::Mark('('));
    rival.sentence.abs_diff(found.sentence) <= 1
        && !is_former(rival)
        && !says(found, |l| &l.changes.present)
        && (is_former(found)
            || (is_past
                && (says(rival, |l| &l.changes.present)
                    || is_present
                    || is_dated(rival, |l| &l.changes.this)
                    || is_change
                    || is_bracketed))
            || (is_later && is_about_same && !is_expected && says(rival, |l| &l.changes.correcting)))
}

/// The words that have a capital. The first of a sentence always has one, so it counts only `with_openings`.
fn capitalised(text: &str, language: &'static Language, with_openings: bool) -> Vec<Token> {
    let (mut words, mut is_opening) = (Vec::new(), true);
    for written in text.split_whitespace().filter(|_| !language.spelling.capitalises_nouns) {
        let word = written.trim_matches(|c: char| !c.is_alphanumeric());
        if word.starts_with(char::is_uppercase) && (with_openings || !is_opening) && words.len() < 10 * MOST_NEIGHBOURS
        {
            words.push(Token::word(&fold(word), language));
        }
        is_opening = written.ends_with(['.', '!', '?', ':']) || word.is_empty();
    }
    words
}
