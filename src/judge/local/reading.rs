//! What the model is asked about a reply, and what its answers amount to.

use super::models::ModelName;
use super::network::Probabilities;
use crate::assertion::{Assessment, ClaimPlace, JudgeInput};
use crate::judge::Pair;
use crate::language::{self, Language};
use crate::matching::{self, Support};
use std::ops::Range;

/// The model was trained on premises of a sentence or a few.
const WINDOW_WORDS: usize = 70;
const MOST_WINDOWS: usize = 32;
/// The least odds at which the model is believed.
const ENTAILED: f32 = 0.5;
const SURE: f32 = 0.85;
const CONTRADICTED: f32 = 0.9;
/// The model may take a denied term for a stated one. Where words cannot check it, an entailment in this range decides nothing.
const UNSURE: Range<f32> = 0.3..0.9;

/// Whether a reply needs the model.
pub enum ModelNeed {
    /// Words have decided every claim, or no model knows the language.
    Settled,
    Open(ClaimsInDoubt),
}

pub struct ClaimsInDoubt {
    pub model: ModelName,
    claims: Vec<ClaimInDoubt>,
}

/// One claim in doubt, as a hypothesis, with the parts of the reply as premises.
struct ClaimInDoubt {
    place: ClaimPlace,
    hypothesis: String,
    premises: Vec<String>,
    may_be_denied: bool,
    /// The last premise has the question before the reply, and counts only if the model is sure.
    tries_question: bool,
}

impl ModelNeed {
    pub fn of(input: &JudgeInput, assessment: &Assessment) -> Self {
        let doubts = assessment.doubts();
        if doubts.is_empty() {
            return Self::Settled;
        }
        let lang = language::of_reply(input.message, &input.reply.text);
        let other = doubts.iter().map(|(_, text)| language::of_text_beside(text, lang)).find(|own| *own != lang);
        let Some(model) = ModelName::reading([lang, other.unwrap_or(lang)]) else { return Self::Settled };
        let language = language::words_of(lang);
        let windows = windows(&matching::without_markdown(&input.reply.text));
        let doubt = |(place, text): (ClaimPlace, &str)| {
            let is_fragment = !matching::is_statement(text, language);
            let question = format!("{}?", input.message.trim().trim_end_matches(['?', '？', ' ']));
            // With no content word beyond the question's, only its pronouns tell the claim from another answer.
            let rests_on_pronouns =
                matching::shared_words(text, &question, language) == matching::shared_words(text, text, language);
            let framed = |text: &str| match (is_fragment, rests_on_pronouns) {
                (true, _) => format!("{question} {text}"),
                (_, true) if model == ModelName::English => in_third_person(text),
                _ => text.to_owned(),
            };
            let mut premises: Vec<_> =
                closest(&windows, &format!("{question} {text}"), language).into_iter().map(framed).collect();
            // A reply that opens with a yes makes the question's words its own.
            // Across two languages, the model also needs the question to tell what a reply is about.
            let needs_question =
                other.is_some() || windows.first().is_some_and(|opening| matching::opens_with_yes(opening, language));
            let tries_question = !is_fragment && !needs_question && model == ModelName::Multilingual;
            let opening = windows.first().filter(|_| !is_fragment && (needs_question || tries_question));
            premises.extend(opening.map(|opening| format!("{question} {opening}")));
            let may_be_denied = is_fragment && !language::is_known(lang);
            ClaimInDoubt { place, hypothesis: framed(text), premises, may_be_denied, tries_question }
        };
        Self::Open(ClaimsInDoubt { model, claims: doubts.into_iter().map(doubt).collect() })
    }
}

impl ClaimsInDoubt {
    /// Each premise with its hypothesis, in the order in which `decide` takes their probabilities.
    pub fn pairs(&self) -> Vec<Pair> {
        let pairs = |doubt: &ClaimInDoubt| {
            Vec::from_iter(doubt.premises.iter().map(|premise| (premise.clone(), doubt.hypothesis.clone())))
        };
        self.claims.iter().flat_map(pairs).collect()
    }

    pub fn decide(self, assessment: &mut Assessment, probabilities: Vec<Probabilities>) {
        let probabilities = &mut probabilities.into_iter();
        for doubt in self.claims {
            let mut probabilities: Vec<_> = probabilities.take(doubt.premises.len()).collect();
            probabilities.pop_if(|last| doubt.tries_question && last.entailment < SURE);
            let entailment = probabilities.iter().map(|one| one.entailment).fold(0.0, f32::max);
            if doubt.may_be_denied && UNSURE.contains(&entailment) {
                continue;
            }
            if entailment >= ENTAILED {
                assessment.settle(doubt.place, Support::Entailed);
            } else if probabilities.first().is_some_and(|closest| closest.contradiction >= CONTRADICTED) {
                assessment.settle(doubt.place, Support::Refuted);
            } else if self.model == ModelName::Multilingual {
                assessment.settle(doubt.place, Support::Missing);
            }
        }
    }
}

/// The model does not know that "we" are the company and "you" the customer.
fn in_third_person(text: &str) -> String {
    let persons = language::english().replies.third_person.iter();
    persons.fold(text.to_owned(), |text, (person, pronouns)| pronouns.replace_all(&text, person).into_owned())
}

/// Runs of whole sentences, each starting with the last sentence of the one before.
fn windows(reply: &str) -> Vec<String> {
    let sentences =
        matching::split_sentences(reply).into_iter().map(|sentence| sentence.split_whitespace().collect::<Vec<_>>());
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
fn closest<'a>(windows: &'a [String], claim: &str, language: &'static Language) -> Vec<&'a str> {
    let mut ranked: Vec<_> = windows.iter().map(String::as_str).collect();
    ranked.dedup();
    ranked.sort_by_cached_key(|window| std::cmp::Reverse(matching::shared_words(claim, window, language)));
    ranked.truncate(MOST_WINDOWS);
    ranked
}
