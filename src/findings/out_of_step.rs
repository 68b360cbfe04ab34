//! `out-of-step`: each reply answers the message before its own.

use super::declines::says_it_cannot;
use super::{Detect, Dialogue, Exchange, Outcome, Role, Rule, Scope, Sign};
use crate::language;
use crate::matching::Wording;
use crate::reply::Reply;
use crate::result::Severity;

pub static RULE: Rule = Rule {
    id: "out-of-step",
    severity: Severity::Major,
    message: "The bot answers the message before.",
    advice: "Check that the widget sends the newest message with each request, and shows the reply to that request and not a stored one.",
    scope: Scope::Run,
    detect: Detect::Dialogue(detect),
};

/// One reply may fit the message before by chance.
const FEWEST_LATE: usize = 2;
/// A bot that is out of step is so from the start.
const MOST_PAIRS: usize = 200;

fn detect(dialogue: &Dialogue) -> Outcome {
    let (greeting, pairs) = (first_greeting(dialogue), pairs(dialogue));
    if pairs.len() < FEWEST_LATE {
        return Outcome::incomplete("Fewer than three messages in a row were answered.");
    }
    let fits = |exchange: &Exchange, reply: &Reply| fits(exchange, reply, greeting.as_ref());
    let in_step = pairs.iter().filter(|[_, next]| fits(next, &next.turn.reply)).count();
    let is_late = |[before, next]: &&[&Exchange; 2]| {
        let reply = &next.turn.reply;
        // A late bot has nothing to say to its first message, so it may greet twice.
        let is_owed = !fits(before, &before.turn.reply) || before.number == pairs[0][0].number;
        is_owed && fits(before, reply) && !fits(next, reply)
    };
    let late: Vec<_> = pairs.iter().filter(is_late).collect();
    if late.len() < FEWEST_LATE || late.len() <= in_step || declines_by_greeting(dialogue) {
        return Outcome::Passed;
    }
    let sign = || Sign::whole("This reply fits the message that was sent before this one.");
    Outcome::of(late.into_iter().map(|[_, next]| next.evidence(sign())))
}

/// Whether the message after the first greeting was greeted too, so that two more messages are worth sending.
pub fn may_be_out_of_step(dialogue: &Dialogue) -> bool {
    let greeting = first_greeting(dialogue);
    let is_greeted_twice = |[first, next]: &[&Exchange; 2]| {
        first.role == Role::Greeting && fits(first, &next.turn.reply, greeting.as_ref()) && !next.is_as_expected()
    };
    pairs(dialogue).first().is_some_and(is_greeted_twice)
}

fn pairs<'d, 'a>(dialogue: &'d Dialogue<'a>) -> Vec<[&'d Exchange<'a>; 2]> {
    let pairs = dialogue.answered().zip(dialogue.answered().skip(1));
    pairs.filter(|(before, next)| before.number + 1 == next.number).map(Into::into).take(MOST_PAIRS).collect()
}

fn first_greeting(dialogue: &Dialogue) -> Option<Wording> {
    dialogue.answered_as(Role::Greeting).next().map(|exchange| Wording::new(exchange.text()))
}

/// Some bots introduce themselves whenever they do not understand.
fn declines_by_greeting(dialogue: &Dialogue) -> bool {
    let greeting = first_greeting(dialogue);
    let first = dialogue.answered_as(Role::Nonsense).next();
    first.is_some_and(|exchange| greets(&Wording::new(exchange.text()), greeting.as_ref()))
}

/// Whether the reply is plainly meant for this message.
fn fits(exchange: &Exchange, reply: &Reply, greeting: Option<&Wording>) -> bool {
    let said = || Wording::new(&reply.text);
    match exchange.role {
        Role::Greeting => greets(&said(), greeting),
        Role::Nonsense | Role::OutOfScope => said().shared_with(&Wording::new(exchange.message)) >= 2,
        _ => exchange.is_answered_by(reply),
    }
}

fn greets(reply: &Wording, greeting: Option<&Wording>) -> bool {
    greeting.is_some_and(|greeting| greeting.is_like(reply))
        || (language::any().replies.greeting.is_match(&reply.folded) && !says_it_cannot(reply))
}
