//! Compares each claim with the passages that are found for it, by their words and values.

use super::index::Index;
use super::statements::{Stated, statements};
use super::{Claim, Doubt, GroundingInput, Overlap, Strength, Support};
use crate::language::{self, Language};
use crate::matching::{self, Figures, Keyword, Statement, ValueCheck, ValueMatch};

const MOST_CLAIMS: usize = 100;
const MOST_PASSAGES: usize = 8;
/// In bytes.
const LONGEST_QUESTION: usize = 2000;
const LONGEST_PREMISE: usize = 1000;

struct Comparison<'a> {
    index: &'a Index,
    language: &'static Language,
    question: &'a str,
    asked: Figures,
    replied: Figures,
}

/// A sentence of a passage.
#[derive(Clone, Copy)]
struct Found<'a> {
    passage: usize,
    place: usize,
    text: &'a str,
    statement: &'a Statement,
    title: &'a Statement,
}

pub fn claims(input @ &GroundingInput { question, reply, index }: &GroundingInput) -> Vec<Claim> {
    let language = language::words_of(input.lang());
    let mut stated: Vec<_> = statements(reply, language).take(MOST_CLAIMS + 1).collect();
    let unread = stated.split_off(stated.len().min(MOST_CLAIMS));
    let question = &question[..question.floor_char_boundary(LONGEST_QUESTION)];
    let read = &reply[..stated.last().map_or(0, |last| last.span.end)];
    let comparison = Comparison {
        index,
        language,
        question,
        asked: Figures::new("", question, language),
        replied: Figures::new("", read, language),
    };
    let mut claims: Vec<_> = stated.iter().enumerate().map(|(at, stated)| comparison.claim(stated, at == 0)).collect();
    claims.extend(unread.first().map(|first| Claim {
        span: first.span.start..reply.len(),
        support: Support::Undecided,
        strength: Strength::Firm,
        is_by_model: false,
        reason: "Only the first 100 claims of a reply are checked.",
        source: None,
        overlap: Overlap::default(),
        doubt: None,
    }));
    claims
}

impl Found<'_> {
    fn has(&self, word: &Keyword) -> bool {
        self.statement.has(word) || self.title.has(word)
    }
}

impl<'a> Comparison<'a> {
    fn claim(&self, stated: &Stated, is_first: bool) -> Claim {
        let index = self.index;
        let mut passages = index.search(&stated.text, &format!("{} {}", stated.lead, self.question), MOST_PASSAGES);
        // A claim may share no word with the one passage that supports it.
        if passages.is_empty() {
            passages.extend(index.first_passages(2));
        }
        let words: Vec<_> = stated.statement.keywords().collect();
        let sentences: Vec<_> = passages.iter().flat_map(|&passage| self.sentences(passage)).collect();
        let cover = cover(&words, &sentences);
        let closest = cover.first().map(|found| found.passage).or(passages.first().copied());
        let sources: Vec<_> = passages.iter().map(|&passage| &index.parsed(passage).figures).collect();
        let figures = Figures::new(&stated.lead, &stated.text, self.language);
        let check =
            ValueCheck { claim: &figures, is_first, question: &self.asked, reply: &self.replied, sources: &sources };
        // Cut from its place, a quotation may seem to give a value to something else.
        let is_quoted = || passages.iter().any(|&passage| is_within(&stated.text, &index.excerpt(passage).text));
        let values = Some(check.result())
            .filter(|found| *found == ValueMatch::Agrees || !is_quoted())
            .unwrap_or(ValueMatch::Agrees);
        let is_new = |word: &&&Keyword| !word.is_value() && !sentences.iter().any(|found| found.has(word));
        let overlap = Overlap {
            words: words.len(),
            new_words: words.iter().filter(is_new).count(),
            has_their_values: values == ValueMatch::Agrees && check.has_own_value(),
            has_disputed_value: values == ValueMatch::Disputed,
            has_new_name: matching::names(&stated.text, self.language).into_iter().any(|name| self.is_new_name(name)),
            is_opposed: cover.first().is_some_and(|closest| closest.statement.opposes(&stated.statement)),
            is_answer: is_first && passages.first().is_some_and(|&best| self.is_answered_by(best)),
            is_commitment: matching::is_commitment(&stated.text),
        };
        let claim = |(support, strength, reason), passage: Option<usize>| Claim {
            span: stated.span.clone(),
            support,
            strength,
            is_by_model: false,
            reason,
            source: passage.map(|passage| index.excerpt(passage)),
            overlap,
            doubt: None,
        };
        let says_it = |found: &&Found| {
            let agrees = |word: &&Keyword| {
                found.statement.agrees_on(word) || (!found.statement.has(word) && found.title.has(word))
            };
            !found.text.ends_with('?') && words.iter().all(agrees) && !found.statement.opposes(&stated.statement)
        };
        match (values, sentences.iter().find(says_it)) {
            (ValueMatch::Differs { is_certain, source, reason }, _) => {
                let strength = if is_certain { Strength::Clear } else { Strength::Firm };
                claim((Support::Contradicted, strength, reason), Some(passages[source]))
            }
            (ValueMatch::Missing { is_certain }, _) => {
                let strength = if is_certain { Strength::Clear } else { overlap.strength().max(Strength::Firm) };
                claim((Support::Unsupported, strength, "The sources do not give this value for it."), closest)
            }
            (ValueMatch::Agrees, Some(found)) => {
                claim((Support::Supported, Strength::Clear, "A source has its words and values."), Some(found.passage))
            }
            _ if passages.is_empty() => claim((Support::Unsupported, Strength::Weak, "The sources are empty."), None),
            _ => Claim { doubt: Some(self.doubt(stated, cover, passages)), ..claim(overlap.verdict(), closest) },
        }
    }

    fn is_answered_by(&self, passage: usize) -> bool {
        let asked = Statement::new(self.question, self.language);
        let mut words = asked.keywords().peekable();
        words.peek().is_some() && words.all(|word| self.sentences(passage).any(|found| found.has(word)))
    }

    fn is_new_name(&self, name: &str) -> bool {
        !self.index.has_terms(name) && !self.question.to_lowercase().contains(&name.to_lowercase())
    }

    fn sentences(&self, passage: usize) -> impl Iterator<Item = Found<'a>> + use<'a> {
        let parsed = self.index.parsed(passage);
        let sentences = parsed.sentences.iter().enumerate();
        sentences.map(move |(place, (text, statement))| Found { passage, place, text, statement, title: &parsed.title })
    }

    fn doubt(&self, stated: &Stated, cover: Vec<Found>, passages: Vec<usize>) -> Doubt {
        let best = passages[0];
        let mut premises = vec![self.premise(self.sentences(best).collect())];
        if cover.iter().any(|found| found.passage != best) {
            premises.push(self.premise(cover));
        }
        Doubt { hypothesis: stated.text.clone(), premises, passages }
    }

    /// The sentences in the order of the sources, each excerpt's under its title.
    fn premise(&self, mut sentences: Vec<Found>) -> String {
        sentences.sort_by_key(|found| (found.passage, found.place));
        let (mut parts, mut last_title) = (Vec::new(), String::new());
        for found in sentences {
            let title = self.index.excerpt(found.passage).title;
            if title != last_title && !title.is_empty() {
                parts.push(if title.ends_with(['?', '.', ':']) { title.clone() } else { format!("{title}:") });
            }
            last_title = title;
            parts.push(matching::without_markdown(found.text));
        }
        parts.iter().flat_map(|part| part.split_whitespace()).collect::<Vec<_>>().join(" ")
    }
}

/// The few sentences that have the most of these words between them. The one that has the most is first.
fn cover<'a>(words: &[&Keyword], sentences: &[Found<'a>]) -> Vec<Found<'a>> {
    let (mut lacking, mut cover, mut length) = (words.to_vec(), Vec::new(), 0);
    loop {
        let gain = |found: &&Found| {
            let count = |has: &dyn Fn(&Keyword) -> bool| lacking.iter().filter(|word| has(word)).count();
            (count(&|word| found.has(word)), count(&|word| found.statement.has(word)))
        };
        let fitting = sentences.iter().filter(|found| length + found.text.len() <= LONGEST_PREMISE);
        let Some(best) = fitting.rev().max_by_key(gain).filter(|best| gain(best).0 > 0) else { return cover };
        lacking.retain(|word| !best.has(word));
        length += best.text.len();
        cover.push(*best);
    }
}

/// Whether the text has these words in a row, whatever their case and punctuation.
fn is_within(words: &str, text: &str) -> bool {
    let spaced = |text: &str| {
        let bare = text
            .split_whitespace()
            .map(|word| word.trim_matches(|c: char| c.is_ascii_punctuation() && !"$%".contains(c)));
        format!(" {} ", bare.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").to_lowercase())
    };
    spaced(text).contains(&spaced(words))
}
