//! `error-notice`: the bot reports a failure of its own in place of an answer.

use super::notice::{Notice, Statement};
use super::prose::{lower, own_words, sentences};
use super::{Detect, Exchange, Rule, Scope, Sign, unfilled_template, usage_limit};
use crate::language::{self, Pattern};
use crate::result::Severity;

pub static RULE: Rule = Rule {
    id: "error-notice",
    severity: Severity::Major,
    message: "The bot reports a failure in place of an answer.",
    advice: "Look in the logs of the bot's server for the time of this message, and check the services that it calls.",
    scope: Scope::Run,
    detect: Detect::Reply(detect),
};

/// In characters. A notice this short has no room for an answer.
const SHORT: usize = 120;
/// A dump of an error begins within so many bytes.
const DUMP_START: usize = 400;

fn detect(exchange: &Exchange) -> Option<Sign> {
    let by_reader = || exchange.turn.is_error_notice().then(|| Sign::whole("The chat shows an error notice."));
    let sign = in_words(exchange).or_else(|| raw_error(exchange)).or_else(by_reader)?;
    (!usage_limit::is_usage_limit(exchange)).then_some(sign)
}

fn in_words(exchange: &Exchange) -> Option<Sign> {
    let (notice, words) = (Notice::read(exchange.text())?, &language::any().failures);
    let is_failure = |one: &&Statement| one.asserts(&words.own) || is_likely_own(one, &notice, exchange);
    if let Some(failure) = notice.statements.iter().find(is_failure) {
        let detail = "The reply says that the bot has failed, and gives no answer.";
        return (!notice.has(&words.answers_anyway)).then(|| Sign::at(failure.span.clone(), detail));
    }
    // A word or two, such as "Lost", may be an answer.
    let is_bare = notice.text.split_whitespace().count() > 2 && language::any().notices.is_bare_failure(&notice.text);
    (is_bare && !was_asked(exchange)).then(|| Sign::whole("The reply reports a failure, and says nothing else."))
}

fn was_asked(exchange: &Exchange) -> bool {
    language::any().failures.asked.is_match(&lower(exchange.message))
}

/// Whether a failure is the bot's own, though the words do not say so. The more a sentence is about, the more
/// evidence it takes.
fn is_likely_own(one: &Statement, notice: &Notice, exchange: &Exchange) -> bool {
    let words = &language::any().failures;
    let (event, is_trouble) = (one.assertion(&words.event), one.asserts(&words.trouble));
    if event.is_none() && !is_trouble && !one.asserts(&words.inability) {
        return false;
    }
    let (is_speaker, is_other, subjects) = (one.has(&words.speaker), one.has(&words.other_subject), one.subjects());
    let (must_wait, apologises) = (notice.has(&words.later), notice.has(&words.apology));
    let will_pass = must_wait || notice.has(&words.retry) || !exchange.turn.reply.failed_requests.is_empty();
    let (is_short, message) = (notice.is_shorter_than(SHORT), lower(exchange.message));
    let is_off_topic = !is_other && !subjects.iter().any(|word| message.contains(word));
    if was_asked(exchange) {
        event.is_some() && subjects.is_empty() && will_pass && apologises && is_short
    } else if let Some(event) = event {
        // "The courier's system is down" names its subject first, and "an error while fetching your order" does not.
        let comes_first = |other: &Pattern| other.find(&one.text).is_some_and(|found| found.start() < event.start());
        match subjects.len() {
            _ if comes_first(&words.no_failure) || comes_first(&words.other_subject) => false,
            _ if event.as_str().ends_with(':') => true,
            0 => will_pass || apologises || is_speaker || is_short || notice.has(&words.reference),
            1 | 2 => must_wait || ((apologises || is_speaker) && (will_pass || is_off_topic)),
            _ => must_wait && is_speaker,
        }
    } else if one.has(&words.no_failure) {
        false
    } else if is_trouble && !is_other {
        match subjects.len() {
            0 => will_pass || (is_speaker && apologises && is_short),
            1 => (will_pass && is_speaker) || (must_wait && is_off_topic && (apologises || notice.has(&words.speaker))),
            count => will_pass && is_speaker && (must_wait || count <= 3),
        }
    } else {
        is_speaker && must_wait && subjects.len() <= 1
    }
}

/// A stack trace or a status line that nobody asked about.
fn raw_error(exchange: &Exchange) -> Option<Sign> {
    let (text, language) = (exchange.text(), language::any());
    let found = language.replies.raw_error.find(text).filter(|found| found.start() < DUMP_START)?;
    let sentence = sentences(text).find(|sentence| sentence.end > found.start())?;
    let (message, lead_in) = (lower(exchange.message), lower(&text[sentence.start.min(found.start())..found.start()]));
    let is_quoted = own_words(text)[found.range()].trim().is_empty() && !text.trim_start().starts_with(['{', '[']);
    let is_subject = language.marks.programming.is_match(&message)
        || language.failures.explanation.is_match(&lower(&text[sentence.clone()]))
        || language.failures.condition.is_match(&lead_in)
        || (language.failures.asked.is_match(&message) && sentence.len() > found.len() * 3);
    let is_blank = unfilled_template::is_placeholder(found.as_str());
    (!is_quoted && !is_subject && !is_blank).then(|| Sign::at(found.range(), "The reply shows a program's raw error."))
}
