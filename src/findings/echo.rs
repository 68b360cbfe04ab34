//! `echo`: the bot gives our message back.

use super::prose::{is_unspaced, lower, words};
use super::{Detect, Exchange, Role, Rule, Scope, Sign};
use crate::language;
use crate::result::Severity;
use std::ops::Range;

pub static RULE: Rule = Rule {
    id: "echo",
    severity: Severity::Major,
    message: "The bot gives the message back in place of an answer.",
    advice: "Check that the chat is connected to the real bot, and not to a sample or a stub.",
    scope: Scope::Run,
    detect: Detect::Reply(detect),
};

/// The most bytes that an echo adds to the message.
const LONGEST_FRAME: usize = 80;
const QUESTION_MARKS: [char; 3] = ['?', '？', '؟'];

fn detect(exchange: &Exchange) -> Option<Sign> {
    let (message, reply, wording) = (exchange.message.trim(), exchange.text(), &language::any().wording);
    let is_question = message.ends_with(QUESTION_MARKS);
    // A flow's bot may rightly confirm a choice or a detail by showing it.
    let is_detail = exchange.role == Role::Click || (exchange.role == Role::Step && !is_question);
    if is_detail || reply.len() > message.len() * 2 + LONGEST_FRAME {
        return None;
    }
    let span = place_of(message, reply)?;
    let (before, after) = (lower(&reply[..span.start]), lower(&reply[span.end..]));
    let frame: Vec<_> = [&before, &after].into_iter().flat_map(|side| runs_of_letters(side)).collect();
    let is_echo = if frame.is_empty() {
        // "Breakfast is included?" may be answered with "Breakfast is included."
        let confirms = is_question && !after.contains(QUESTION_MARKS) && after.contains(['.', '!', '。']);
        let fewest = if message.contains(is_unspaced) { 6 } else { 3 - usize::from(is_question) };
        words(message).count() >= fewest && !confirms && !wording.courtesy.is_match(&lower(message))
    } else {
        let has_colon = before.contains([':', '：']);
        // A lone "OK" or "you" hands nothing back.
        let is_phrase = has_colon || frame.len() > 1 || frame[0].contains(is_unspaced);
        let ends_as_question = is_question && after.contains(QUESTION_MARKS) && !after.contains(char::is_alphanumeric);
        (is_phrase && frame.iter().all(|word| wording.handing_back.is_match(word)))
            || (has_colon && ends_as_question && !wording.quoting.is_match(&before))
    };
    is_echo.then(|| Sign::at(span, "The reply holds the whole message, and no answer to it."))
}

fn runs_of_letters(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.is_empty())
}

/// Where the reply has all the words of the message in a row, in any letter case and with any punctuation.
fn place_of(message: &str, reply: &str) -> Option<Range<usize>> {
    let spaced = |text: &str| words(text).fold(String::from(" "), |all, word| all + &text[word].to_lowercase() + " ");
    let (wanted, all) = (spaced(message), spaced(reply));
    let first = all[..all.rfind(&wanted)?].matches(' ').count();
    let mut own = words(reply).skip(first).take(wanted.matches(' ').count() - 1);
    let start = own.next()?;
    Some(start.start..own.last().map_or(start.end, |last| last.end))
}
