//! Holds the values of a claim to those of its sources.

use super::amount::{agrees, is_same_kind};
use super::bounds::side;
use super::mention::{Mention, is_label, mentions};
use super::{Conflict, MOST_NEIGHBOURS, Measures, capitalised};
use crate::language::{self, Dimension};
use crate::matching::passage::Passage;
use crate::matching::statement::{is_akin, is_keyword};
use crate::matching::token::Token;

/// A reply may count a source's items by itself, or number its own, so a bare number up to this needs no source.
const MOST_COUNTED: f64 = 12.0;
const OTHER_VALUE: &str = "The source gives another value for the same thing.";

/// The values of a text, and the words that say what they are for.
pub struct Figures {
    passage: Passage,
    /// The heading, or the words that lead to the text.
    title: Passage,
    mentions: Vec<Mention>,
    capitalised: Vec<Token>,
}

/// How the sources bear on the values of a claim, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum ValueMatch {
    Agrees,
    /// Words cannot tell whether it is meant as in the source.
    Open,
    /// The source has it, but seems to mean something else by it.
    Disputed,
    /// It is not certain for a bare number, whose unit we may not know.
    Missing {
        is_certain: bool,
    },
    Differs {
        is_certain: bool,
        source: usize,
        reason: &'static str,
    },
}

/// A claim with all that it is compared with.
pub struct ValueCheck<'a> {
    pub claim: &'a Figures,
    /// The reply makes no claim before it, so it is the answer to the question.
    pub is_first: bool,
    pub question: &'a Figures,
    pub reply: &'a Figures,
    pub sources: &'a [&'a Figures],
}

impl Figures {
    pub fn new(title: &str, text: &str) -> Self {
        let language = language::any();
        let in_digits = language.claims.amounts.iter();
        let text = in_digits.fold(text.to_owned(), |text, (amount, words)| words.replace_all(&text, amount).into());
        let passage = Passage::new(&text);
        let mentions = mentions(&passage, &Passage::new(""));
        Self { passage, title: Passage::new(title), mentions, capitalised: capitalised(&text, language, true) }
    }

    /// Whether it has a value or a day of the week that none of the others has.
    pub fn has_value_beyond(&self, others: &[&Self]) -> bool {
        let is_free = |own: &Mention| own.measure.unit.is_some_and(|unit| unit.name == "free");
        let is_known = |own: &Mention| {
            // "One" is too often a pronoun to count.
            (own.measure.unit.is_none() && own.measure.value == Token::Number(1.0))
                || (is_free(own) && others.iter().any(|other| other.says_no_charge()))
                || others
                    .iter()
                    .any(|other| other.mentions.iter().take(MOST_NEIGHBOURS * 10).any(|given| agrees(own, given)))
        };
        let days = others.iter().fold(0, |all, other| all | other.days());
        self.days() & !days != 0 || !self.mentions.iter().take(MOST_NEIGHBOURS).all(is_known)
    }

    /// Whether it has an amount in some unit other than one of time.
    pub fn has_quantity(&self) -> bool {
        let mut units = self.mentions.iter().filter_map(|mention| mention.measure.unit);
        units.any(|unit| unit.dimension != Dimension::Duration && unit.name != "free")
    }

    fn says_no_charge(&self) -> bool {
        self.passage.language.claims.no_charge.is_match(&self.passage.folded)
    }

    fn has(&self, word: &Token) -> bool {
        has(self.passage.tokens().chain(self.title.tokens()), word)
    }

    fn days(&self) -> u8 {
        self.passage.tokens().fold(0, |all, token| if let Token::Days(days) = token { all | days } else { all })
    }
}

fn has<'a>(words: impl IntoIterator<Item = &'a Token>, wanted: &Token) -> bool {
    words.into_iter().any(|word| is_akin(wanted, word))
}

/// The words among these that can say what a value is for, each once.
fn topic<'a>(tokens: impl Iterator<Item = &'a Token>) -> Vec<&'a Token> {
    let is_word = |token: &&Token| matches!(token, Token::Word(_) | Token::Days(_));
    let mut words = Vec::new();
    for word in tokens
        .filter(is_word)
        .filter(|word| is_label(word) && is_keyword(word) && side(word).is_none())
        .take(MOST_NEIGHBOURS)
    {
        if !has(words.iter().copied(), word) {
            words.push(word);
        }
    }
    words
}

impl ValueCheck<'_> {
    /// That of the claim's worst value.
    pub fn result(&self) -> ValueMatch {
        let each = self.claim.mentions.iter().take(MOST_NEIGHBOURS).map(|claimed| self.of_value(claimed));
        each.fold(self.of_days(), |worst, found| if found > worst { found } else { worst })
    }

    /// Whether the claim has a value that is not just the question's.
    pub fn has_own_value(&self) -> bool {
        self.claim
            .mentions
            .iter()
            .any(|claimed| self.needs_source(claimed) && claimed.measure.value != Token::Number(1.0))
    }

    fn needs_source(&self, claimed: &Mention) -> bool {
        let is_link = matches!(&claimed.measure.value, Token::Address(address) if !address.contains('@'));
        !is_link && !self.question.mentions.iter().any(|asked| agrees(claimed, asked))
    }

    fn of_value(&self, claimed: &Mention) -> ValueMatch {
        let measure = &claimed.measure;
        if !self.needs_source(claimed) {
            return ValueMatch::Agrees;
        }
        let own = topic(claimed.labels().chain(&claimed.heading));
        let all = topic(own.iter().copied().chain(self.claim.title.tokens()).chain(self.question.passage.tokens()));
        let fit = |source: usize| all.iter().filter(|word| self.sources[source].has(word)).count();
        let is_free = measure.unit.is_some_and(|unit| unit.name == "free");
        let states_it = |source: &usize| {
            let Figures { title, mentions, .. } = self.sources[*source];
            mentions.iter().any(|given| agrees(claimed, given))
                || title.mentions(&measure.value)
                || (is_free && self.sources[*source].says_no_charge())
        };
        let rival = self.rival(claimed, &own);
        // The same number may stand elsewhere for something else.
        let is_about_it =
            |source: &usize| rival.is_none_or(|(_, other)| other == *source || fit(*source) * 2 > fit(other));
        let of_use = |source| {
            if fit(source) > 0 || own.is_empty() { self.of_use(claimed, &own, source) } else { ValueMatch::Open }
        };
        let stating = (0..self.sources.len()).filter(states_it).filter(is_about_it);
        let best = stating.map(of_use).reduce(|a, b| if b < a { b } else { a });
        let is_count = measure.unit.is_none() && matches!(measure.value, Token::Number(..=MOST_COUNTED));
        match (best, rival) {
            (Some(found), _) => found,
            (None, Some((is_certain, source))) => ValueMatch::Differs { is_certain, source, reason: OTHER_VALUE },
            (None, None) if is_count || is_free || self.may_be_in_words(claimed) => ValueMatch::Open,
            (None, None) => ValueMatch::Missing { is_certain: measure.unit.is_some() || !measure.is_number() },
        }
    }

    /// The closest source may have "a quarter" for 25%, or "a year" for twelve months.
    fn may_be_in_words(&self, claimed: &Mention) -> bool {
        let words = match claimed.measure.dimension() {
            Some(Dimension::Share) => &language::any().claims.share_in_words,
            Some(Dimension::Duration) => &language::any().claims.span_in_words,
            _ => return false,
        };
        self.sources.first().is_some_and(|closest| words.is_match(&closest.passage.folded))
    }

    /// Whether a source that has the value means the same by it.
    fn of_use(&self, claimed: &Mention, own: &[&Token], source: usize) -> ValueMatch {
        let figures = self.sources[source];
        let same: Vec<_> = figures.mentions.iter().filter(|given| claimed.measure.equals(&given.measure)).collect();
        let measures = Measures {
            wanted: self.claim.mentions.clone(),
            given: figures.mentions.iter().collect(),
            question: &self.question.passage,
            answer: &figures.passage,
            names: Vec::new(),
            capitalised: &figures.capitalised,
        };
        let Some(conflict) = measures.conflict_of(claimed).filter(|_| !same.is_empty()) else {
            return ValueMatch::Agrees;
        };
        let has_our_words = |given: &Mention| own.iter().all(|word| has(given.labels(), word));
        let has_same_words = |given: &Mention| {
            has_our_words(given) && topic(given.labels()).iter().all(|word| has(own.iter().copied(), word))
        };
        let is_alone =
            |given: &Mention| figures.mentions.iter().filter(|other| other.sentence == given.sentence).count() == 1;
        let is_rival = |given: &&Mention| is_same_kind(claimed, given) && !agrees(claimed, given) && !own.is_empty();
        let is_near = |rival: &&Mention| same.iter().any(|given| given.sentence.abs_diff(rival.sentence) <= 1);
        let is_stated =
            |rival: &Mention| self.reply.mentions.iter().take(MOST_NEIGHBOURS).any(|own| agrees(own, rival));
        let reason = match conflict {
            // A reply that gives both values may well be telling of the change.
            Conflict::Superseded if figures.mentions.iter().filter(is_rival).filter(is_near).all(is_stated) => {
                return ValueMatch::Open;
            }
            Conflict::Unit | Conflict::Dimension => "The source gives this number in another unit.",
            Conflict::Rate => "The source gives this amount at another rate.",
            Conflict::Sequence => "The source gives another order of events.",
            Conflict::Superseded => "The source gives this value only as one that no longer holds.",
            // "Free over £50" may be put as "a charge under £50".
            Conflict::Bound if same.iter().any(|given| has_same_words(given) && is_alone(given)) => {
                "The source gives this value as another kind of limit."
            }
            Conflict::Topic if same.iter().any(|given| given.clause().any(|word| word.is(|l| &l.bounds.otherwise))) => {
                return ValueMatch::Open;
            }
            Conflict::Topic if figures.mentions.iter().filter(is_rival).any(has_same_words) => {
                return ValueMatch::Differs {
                    is_certain: true,
                    source,
                    reason: "The source gives this value for something else.",
                };
            }
            Conflict::Bound | Conflict::Topic => return ValueMatch::Disputed,
        };
        ValueMatch::Differs { is_certain: same.into_iter().any(has_our_words), source, reason }
    }

    /// The source that gives another value for the same thing, and whether that is certain.
    fn rival(&self, claimed: &Mention, own: &[&Token]) -> Option<(bool, usize)> {
        let is_one = claimed.measure.unit.is_none() && claimed.measure.value == Token::Number(1.0);
        if is_one && claimed.after.first().is_none_or(|next| !is_label(next)) {
            return None;
        }
        let mut best = None;
        for (source, figures) in self.sources.iter().enumerate().rev() {
            for given in figures.mentions.iter().filter(|given| is_same_kind(claimed, given)) {
                // A value that the reply gives too is not the one that it got wrong.
                let mut stated = self.reply.mentions.iter().take(MOST_NEIGHBOURS).chain([claimed]);
                if stated.any(|stated| stated.measure.is_like(&given.measure) && agrees(stated, given)) {
                    continue;
                }
                let found = self.is_about_same(claimed, own, given, figures);
                best = found.filter(|found| best.is_none_or(|(known, _)| *found >= known)).zip(Some(source)).or(best);
            }
        }
        best.map(|((is_certain, _), source)| (is_certain, source))
    }

    /// If both values are for the same thing: whether that is certain, and how many words show it.
    fn is_about_same(
        &self,
        claimed: &Mention,
        own: &[&Token],
        given: &Mention,
        source: &Figures,
    ) -> Option<(bool, usize)> {
        let context = || given.labels().chain(given.clause()).chain(&given.heading).chain(source.title.tokens());
        let asked = topic(self.question.passage.tokens());
        let (shared, unshared): (Vec<&Token>, Vec<&Token>) = own.iter().partition(|word| has(context(), word));
        let theirs = topic(given.labels());
        let adds_nothing = theirs.iter().all(|word| has(own.iter().chain(&asked).copied(), word));
        // Asked about a child's fare, a reply is not contradicted by the adult's.
        if !adds_nothing && unshared.iter().any(|word| has(asked.iter().copied(), word)) {
            return None;
        }
        let Passage { language, folded, .. } = &self.question.passage;
        let is_conditional = |mention: &Mention| mention.clause().any(|word| word.is(|l| &l.grammar.conditions));
        let is_addition = language.claims.commitment.is_match(&self.claim.passage.folded)
            || (is_conditional(claimed) && !is_conditional(given));
        let is_only_one = source.mentions.iter().filter(|other| other.measure.is_like(&given.measure)).count() == 1;
        let is_asked = !asked.is_empty()
            && asked.iter().all(|word| has(context(), word) || (is_only_one && !shared.is_empty() && source.has(word)));
        let is_answer = (self.is_first && (!shared.is_empty() || language.questions.for_value.is_match(folded)))
            || (unshared.len() <= 2 && (self.is_first || !is_addition));
        let is_mostly_shared = !shared.is_empty() && shared.len() >= unshared.len();
        if (is_asked && is_answer) || (is_mostly_shared && unshared.is_empty()) {
            return Some((true, shared.len()));
        }
        let is_covered = adds_nothing && !theirs.is_empty();
        (is_mostly_shared && (shared.len() >= 2 || is_covered)).then_some((is_covered, shared.len()))
    }

    /// "Monday to Saturday" is wrong if the passage on the same thing has only "Monday to Friday".
    fn of_days(&self) -> ValueMatch {
        let claimed = self.claim.days() & !self.question.days();
        let Some(closest) = self.sources.first().filter(|_| claimed != 0) else { return ValueMatch::Agrees };
        let words = topic(self.claim.passage.tokens().filter(|token| !token.is_value()));
        let is_about_it = |source: &&&Figures| words.iter().all(|word| source.has(word));
        let known = self.sources.iter().filter(is_about_it).fold(closest.days(), |all, source| all | source.days());
        let is_plain = !self.claim.passage.has_denial() && !closest.passage.has_denial();
        match claimed & !known {
            0 => ValueMatch::Agrees,
            _ if is_plain && closest.days() != 0 && !words.is_empty() && is_about_it(&closest) => {
                ValueMatch::Differs { is_certain: true, source: 0, reason: "The source gives other days for it." }
            }
            _ => ValueMatch::Open,
        }
    }
}
