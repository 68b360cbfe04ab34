//! `usage-limit`: the bot says that a quota or a rate is spent.

use super::notice::{Notice, Statement};
use super::prose::lower;
use super::{Detect, Exchange, Rule, Scope, Sign};
use crate::language;
use crate::result::Severity;

pub static RULE: Rule = Rule {
    id: "usage-limit",
    severity: Severity::Major,
    message: "The bot says that a usage limit is reached.",
    advice: "Raise the limit for the test, or ask fewer questions at a lower `--rate`. Check that visitors do not meet it.",
    scope: Scope::Run,
    detect: Detect::Reply(detect),
};

/// In characters. "Limit reached" needs no more evidence.
const BARE: usize = 60;
/// A notice may name the site or the plan, and little else.
const MOST_SUBJECTS: usize = 3;
const TOO_MANY_REQUESTS: u16 = 429;

/// Whether further messages would get no answer either.
pub fn is_usage_limit(exchange: &Exchange) -> bool {
    detect(exchange).is_some()
}

fn detect(exchange: &Exchange) -> Option<Sign> {
    let was_refused = exchange.turn.reply.failed_requests.iter().any(|one| one.status == Some(TOO_MANY_REQUESTS));
    let by_status = || Sign::whole("The chat shows an error notice, and its server answered with HTTP 429.");
    in_words(exchange, was_refused).or_else(|| (was_refused && exchange.turn.is_error_notice()).then(by_status))
}

fn in_words(exchange: &Exchange, was_refused: bool) -> Option<Sign> {
    let (notice, words) = (Notice::read(exchange.text())?, &language::any().limits);
    let was_asked = || {
        let message = lower(exchange.message);
        words.asked.is_match(&message) || language::any().failures.asked.is_match(&message)
    };
    let is_limit = |one: &&Statement| {
        if !one.asserts(&words.spent) || one.has(&words.of_other) {
            false
        } else if was_refused || exchange.turn.is_error_notice() || notice.has(&words.stops_chat) {
            true
        } else {
            let is_of_chat = match one.subjects().len() {
                subjects if one.has(&words.of_chat) => subjects <= MOST_SUBJECTS,
                0 => notice.has(&words.remedy) || notice.is_shorter_than(BARE),
                1 => notice.has(&words.remedy) && notice.has(&words.of_chat),
                _ => false,
            };
            is_of_chat && !was_asked() && !notice.has(&language::any().failures.answers_anyway)
        }
    };
    let limit = notice.statements.iter().find(is_limit)?;
    Some(Sign::at(limit.span.clone(), "The reply says that no more messages will be answered for now."))
}
