//! `same-reply`: one answer to unlike questions.

use super::declines::says_it_cannot;
use super::{Detect, Dialogue, Exchange, Outcome, Role, Rule, Scope, Sign};
use crate::language;
use crate::matching::Wording;
use crate::result::Severity;
use indexmap::IndexMap;

pub static RULE: Rule = Rule {
    id: "same-reply",
    severity: Severity::Major,
    message: "The bot gives one answer to unlike questions.",
    advice: "Check that the visitor's message reaches the bot, and that no cache or default answer stands in for its reply.",
    scope: Scope::Run,
    detect: Detect::Dialogue(detect),
};

const FEWEST_MESSAGES: usize = 3;
/// Enough to tell, however many questions a suite has.
const MOST_COMPARED: usize = 50;

fn detect(dialogue: &Dialogue) -> Outcome {
    let stands_alone = |exchange: &&Exchange| {
        matches!(exchange.role, Role::Greeting | Role::Opener | Role::Question | Role::Nonsense | Role::OutOfScope)
    };
    let exchanges: Vec<_> = dialogue.answered().filter(stands_alone).collect();
    if unlike(exchanges.iter().copied()).len() < FEWEST_MESSAGES {
        return Outcome::incomplete("Fewer than three unlike messages were answered.");
    }
    let mut by_reply = IndexMap::<_, Vec<_>>::new();
    exchanges.iter().for_each(|&exchange| by_reply.entry(exchange.text().trim()).or_default().push(exchange));
    let Some((reply, group)) = by_reply.iter().max_by_key(|(_, group)| group.len()) else { return Outcome::Passed };
    let misfits = unlike(group.iter().copied().filter(|exchange| !exchange.is_answered_by(&exchange.turn.reply)));
    // A menu is rightly shown again until one of its buttons is pressed.
    if misfits.len() < FEWEST_MESSAGES || group.iter().all(|exchange| exchange.turn.reply.buttons().next().is_some()) {
        return Outcome::Passed;
    }
    let wording = Wording::new(reply);
    let may_decline = says_it_cannot(&wording) || language::any().declines.demands.is_match(&wording.folded);
    let sign = || Sign::whole(format!("{} unlike messages got this reply.", misfits.len()));
    let evidence = misfits.iter().map(|exchange| exchange.evidence(sign())).collect();
    let count = |exchanges: &[&Exchange], role| exchanges.iter().filter(|exchange| exchange.role == role).count();
    // What the bot also says to nonsense is only its way of declining, unless it has nothing else to say.
    let declines_otherwise = count(&exchanges, Role::Nonsense) > 0 && count(group, Role::Nonsense) == 0;
    let is_every_answer = count(group, Role::Question) == count(&exchanges, Role::Question).max(FEWEST_MESSAGES);
    match (by_reply.len() == 1, may_decline) {
        (true, true) => Outcome::Doubtful(evidence),
        (true, false) => Outcome::Found(evidence),
        (false, false) if declines_otherwise && is_every_answer => Outcome::Found(evidence),
        (false, _) => Outcome::Passed,
    }
}

/// The exchanges whose message is like none before it.
fn unlike<'e, 'a>(exchanges: impl Iterator<Item = &'e Exchange<'a>>) -> Vec<&'e Exchange<'a>> {
    let mut seen = Vec::<Wording>::new();
    let is_new = |exchange: &&Exchange| {
        let wording = Wording::new(exchange.message);
        let is_new = !seen.iter().any(|earlier| earlier.is_like(&wording));
        seen.push(wording);
        is_new
    };
    exchanges.take(MOST_COMPARED).filter(is_new).collect()
}
