//! `brittle`: an answer is lost to a typing slip, another letter case or a polite opening.

use super::declines::{Decline, Declines};
use super::{Detect, Dialogue, Exchange, Outcome, Role, Rule, Scope, Sign, Variation};
use crate::matching::Wording;
use crate::result::{Evidence, Severity};

pub static RULE: Rule = Rule {
    id: "brittle",
    severity: Severity::Minor,
    message: "The bot loses an answer when the question is written a little differently.",
    advice: "Match questions by their meaning and not by their exact words, or train the bot on such variants.",
    scope: Scope::Audit,
    detect: Detect::Dialogue(detect),
};

/// A bot that varies may lose one answer by chance.
const FEWEST_LOSSES: usize = 2;

fn detect(dialogue: &Dialogue) -> Outcome {
    let declines = Declines::learn(dialogue);
    let variants = dialogue.answered().filter_map(|exchange| match exchange.role {
        Role::Variant(_, variation) => Some((exchange, variation)),
        _ => None,
    });
    if variants.clone().next().is_none() {
        return Outcome::incomplete("No question was answered that could be asked again in other words.");
    }
    let loss = |(exchange, variation): (&Exchange, Variation)| {
        let original = dialogue.answered_as(Role::Question).find(|asked| Some(asked.message) == exchange.original)?;
        let is_same = Wording::new(original.text()).is_like(&Wording::new(exchange.text()));
        let how = match declines.of(exchange).filter(|_| !is_same)? {
            Decline::Learned => "declined it",
            Decline::ByWords => "could not answer it",
        };
        let sign = Sign::whole(format!("The bot had answered this question, but {how} {}.", phrase(variation)));
        Some(Evidence { source: exchange.answer.map(|answer| answer.excerpt.clone()), ..exchange.evidence(sign) })
    };
    match variants.filter_map(loss).collect::<Vec<_>>() {
        losses if (1..FEWEST_LOSSES).contains(&losses.len()) => Outcome::Doubtful(losses),
        losses => Outcome::of(losses),
    }
}

fn phrase(variation: Variation) -> &'static str {
    match variation {
        Variation::Slip => "with a typing slip",
        Variation::LetterCase => "in another letter case",
        Variation::PoliteOpening => "after a polite opening",
        Variation::Paraphrase => "in other words",
    }
}
