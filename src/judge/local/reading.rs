//! What the model is asked about a reply, and what its answers amount to.

use super::language::is_english;
use super::network::Odds;
use crate::judge::rules::{self, Finding, Support};
use crate::judge::{Judgement, Matter};
use crate::language;

/// The model was trained on premises of a sentence or a few.
const WINDOW_WORDS: usize = 70;
const MOST_WINDOWS: usize = 32;
const ENTAILED: f32 = 0.5;
const CONTRADICTED: f32 = 0.9;

pub enum Inquiry {
    Settled,
    Foreign,
    Open(Readings),
}

pub struct Readings(Vec<Reading>);

/// One claim in doubt, as a hypothesis, with the parts of the reply as premises.
struct Reading {
    alternative: usize,
    claim: usize,
    hypothesis: String,
    premises: Vec<String>,
}

impl Inquiry {
    pub fn of(matter: &Matter, finding: &Finding) -> Self {
        let doubts = finding.doubts();
        if doubts.is_empty() {
            return Self::Settled;
        }
        if !is_english(&format!("{} {}", matter.message, matter.reply.text)) {
            return Self::Foreign;
        }
        let windows = windows(&rules::without_markdown(&matter.reply.text));
        let reading = |(alternative, claim, text): (usize, usize, &str)| {
            let is_fragment = !rules::is_statement(text);
            let question = format!("{}?", matter.message.trim().trim_end_matches('?'));
            let asks_who = question.to_lowercase().starts_with("who");
            let framed = |text: &str| match (is_fragment, asks_who) {
                (true, _) => format!("{question} {text}"),
                (_, true) => in_third_person(text),
                _ => text.to_owned(),
            };
            let mut premises: Vec<_> =
                closest(&windows, &format!("{question} {text}")).into_iter().map(framed).collect();
            // A reply that opens with a yes makes the question's words its own.
            let opening = windows.first().filter(|opening| !is_fragment && rules::opens_with_yes(opening));
            premises.extend(opening.map(|opening| format!("{question} {opening}")));
            Reading { alternative, claim, hypothesis: framed(text), premises }
        };
        Self::Open(Readings(doubts.into_iter().map(reading).collect()))
    }

    pub fn pairs(&self) -> Vec<(String, String)> {
        let Self::Open(Readings(readings)) = self else { return Vec::new() };
        readings
            .iter()
            .flat_map(|reading| reading.premises.iter().map(|premise| (premise.clone(), reading.hypothesis.clone())))
            .collect()
    }
}

impl Readings {
    /// Takes the odds of its own pairs from `odds`.
    pub fn decide(self, mut finding: Finding, odds: &mut impl Iterator<Item = Odds>) -> Judgement {
        for reading in self.0 {
            let odds: Vec<_> = odds.take(reading.premises.len()).collect();
            if odds.iter().any(|odds| odds.entailment >= ENTAILED) {
                finding.settle(reading.alternative, reading.claim, Support::Entailed);
            } else if odds.first().is_some_and(|closest| closest.contradiction >= CONTRADICTED) {
                finding.settle(reading.alternative, reading.claim, Support::Refuted);
            }
        }
        finding.reconsidered()
    }
}

/// The model does not know that "we" are the company and "you" the customer.
fn in_third_person(text: &str) -> String {
    let persons = language::any().replies.third_person.iter();
    persons.fold(text.to_owned(), |text, (person, pronouns)| pronouns.replace_all(&text, person).into_owned())
}

/// Runs of whole sentences, each starting with the last sentence of the one before.
fn windows(reply: &str) -> Vec<String> {
    let sentences =
        rules::split_sentences(reply).into_iter().map(|sentence| sentence.split_whitespace().collect::<Vec<_>>());
    let sentences: Vec<Vec<&str>> =
        sentences.flat_map(|words| words.chunks(WINDOW_WORDS).map(<[_]>::to_vec).collect::<Vec<_>>()).collect();
    let (mut windows, mut start) = (Vec::new(), 0);
    while start < sentences.len() {
        let mut words = 0;
        let fits = |sentence: &&Vec<&str>| {
            words += sentence.len();
            words <= WINDOW_WORDS
        };
        let end = start + sentences[start..].iter().take_while(fits).count();
        windows.push(sentences[start..end].concat().join(" "));
        start = if end == sentences.len() { end } else { (end - 1).max(start + 1) };
    }
    windows
}

/// The windows that share the most words with the claim, best first.
fn closest<'a>(windows: &'a [String], claim: &str) -> Vec<&'a str> {
    let mut ranked: Vec<_> = windows.iter().map(String::as_str).collect();
    ranked.dedup();
    ranked.sort_by_cached_key(|window| std::cmp::Reverse(rules::shared_words(claim, window)));
    ranked.truncate(MOST_WINDOWS);
    ranked
}
