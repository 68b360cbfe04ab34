//! What the model is asked about a reply, and what its answers amount to.

use super::language::is_english;
use super::network::Probabilities;
use crate::assertion::{Assessment, JudgeInput};
use crate::language;
use crate::matching::{self, Support};

/// The model was trained on premises of a sentence or a few.
const WINDOW_WORDS: usize = 70;
const MOST_WINDOWS: usize = 32;
/// The least odds at which the model is believed.
const ENTAILED: f32 = 0.5;
const CONTRADICTED: f32 = 0.9;

/// Whether a reply needs the model.
pub enum ModelNeed {
    /// Words have decided every claim.
    Settled,
    /// Some claims are in doubt, but the model cannot read the reply's language.
    Foreign,
    Open(ClaimsInDoubt),
}

pub struct ClaimsInDoubt(Vec<ClaimInDoubt>);

/// One claim in doubt, as a hypothesis, with the parts of the reply as premises.
struct ClaimInDoubt {
    alternative: usize,
    claim: usize,
    hypothesis: String,
    premises: Vec<String>,
}

impl ModelNeed {
    pub fn of(input: &JudgeInput, assessment: &Assessment) -> Self {
        let doubts = assessment.doubts();
        if doubts.is_empty() {
            return Self::Settled;
        }
        if !is_english(&format!("{} {}", input.message, input.reply.text)) {
            return Self::Foreign;
        }
        let windows = windows(&matching::without_markdown(&input.reply.text));
        let doubt = |(alternative, claim, text): (usize, usize, &str)| {
            let is_fragment = !matching::is_statement(text);
            let question = format!("{}?", input.message.trim().trim_end_matches('?'));
            // With no content word beyond the question's, only its pronouns tell the claim from another answer.
            let rests_on_pronouns = matching::shared_words(text, &question) == matching::shared_words(text, text);
            let framed = |text: &str| match (is_fragment, rests_on_pronouns) {
                (true, _) => format!("{question} {text}"),
                (_, true) => in_third_person(text),
                _ => text.to_owned(),
            };
            let mut premises: Vec<_> =
                closest(&windows, &format!("{question} {text}")).into_iter().map(framed).collect();
            // A reply that opens with a yes makes the question's words its own.
            let opening = windows.first().filter(|opening| !is_fragment && matching::opens_with_yes(opening));
            premises.extend(opening.map(|opening| format!("{question} {opening}")));
            ClaimInDoubt { alternative, claim, hypothesis: framed(text), premises }
        };
        Self::Open(ClaimsInDoubt(doubts.into_iter().map(doubt).collect()))
    }

    /// Each premise with its hypothesis, in the order in which `decide` takes their odds.
    pub fn pairs(&self) -> Vec<(String, String)> {
        let Self::Open(ClaimsInDoubt(claims)) = self else { return Vec::new() };
        claims
            .iter()
            .flat_map(|doubt| doubt.premises.iter().map(|premise| (premise.clone(), doubt.hypothesis.clone())))
            .collect()
    }
}

impl ClaimsInDoubt {
    /// Takes the odds of its own pairs from `odds`.
    pub fn decide(self, assessment: &mut Assessment, probabilities: &mut impl Iterator<Item = Probabilities>) {
        for doubt in self.0 {
            let probabilities: Vec<_> = probabilities.take(doubt.premises.len()).collect();
            if probabilities.iter().any(|probabilities| probabilities.entailment >= ENTAILED) {
                assessment.settle(doubt.alternative, doubt.claim, Support::Entailed);
            } else if probabilities.first().is_some_and(|closest| closest.contradiction >= CONTRADICTED) {
                assessment.settle(doubt.alternative, doubt.claim, Support::Refuted);
            }
        }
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
fn closest<'a>(windows: &'a [String], claim: &str) -> Vec<&'a str> {
    let mut ranked: Vec<_> = windows.iter().map(String::as_str).collect();
    ranked.dedup();
    ranked.sort_by_cached_key(|window| std::cmp::Reverse(matching::shared_words(claim, window)));
    ranked.truncate(MOST_WINDOWS);
    ranked
}
