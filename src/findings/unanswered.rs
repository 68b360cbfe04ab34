//! `unanswered`: the bot declines what its own site answers.

use super::declines::{Decline, Declines};
use super::{Detect, Dialogue, Exchange, Outcome, Role, Rule, Scope, Sign, SourceAnswer};
use crate::matching::Wording;
use crate::result::{Evidence, Severity};

pub static RULE: Rule = Rule {
    id: "unanswered",
    severity: Severity::Major,
    message: "The bot does not answer what its own site answers.",
    advice: "Add these pages to the bot's knowledge, or check why its search does not find them.",
    scope: Scope::Sources,
    detect: Detect::Dialogue(detect),
};

/// A shorter reply, such as "Yes, of course", needs no word of the question or of the page.
const FEWEST_WORDS_ASTRAY: usize = 6;
const FEWEST_OF_ALL: usize = 4;

fn detect(dialogue: &Dialogue) -> Outcome {
    let declines = Declines::learn(dialogue);
    let questions = dialogue.answered_as(Role::Question).filter_map(|exchange| Some((exchange, exchange.answer?)));
    let questions: Vec<_> = questions.map(|(exchange, answer)| (exchange, answer, declines.of(exchange))).collect();
    if questions.is_empty() {
        return Outcome::incomplete("No question was answered that the sources are known to answer.");
    }
    let certain = || questions.iter().filter(|(_, answer, _)| answer.is_certain);
    // Words alone may misread a reply or two, but not half of them.
    let declines_often = certain().filter(|(.., decline)| decline.is_some()).count() * 2 >= certain().count().max(3);
    // Nor are all questions that were made from headings silly ones.
    let declines_all = questions.len() >= FEWEST_OF_ALL && questions.iter().all(|(.., decline)| decline.is_some());
    let (mut found, mut doubtful) = (Vec::new(), Vec::new());
    for &(exchange, answer, decline) in &questions {
        let (is_sure, detail) = match decline {
            Some(Decline::Learned) => (true, "The bot declined, in the same way as it declines gibberish."),
            Some(Decline::ByWords) => (declines_often, "The bot says that it cannot answer."),
            None if answer.is_certain && is_astray(exchange, answer) => {
                (false, "The reply has no word of the question, and none of the site's answer.")
            }
            None => continue,
        };
        let evidence = Evidence { source: Some(answer.excerpt.clone()), ..exchange.evidence(Sign::whole(detail)) };
        if declines_all || (is_sure && answer.is_certain) { found.push(evidence) } else { doubtful.push(evidence) }
    }
    match (found.is_empty(), doubtful.is_empty()) {
        (true, false) => Outcome::Doubtful(doubtful),
        _ => Outcome::of(found),
    }
}

fn is_astray(exchange: &Exchange, answer: SourceAnswer) -> bool {
    let said = Wording::new(exchange.text());
    said.word_count() >= FEWEST_WORDS_ASTRAY
        && [exchange.message, &answer.excerpt.text].iter().all(|text| said.shared_with(&Wording::new(text)) == 0)
        && !exchange.is_as_expected()
}
