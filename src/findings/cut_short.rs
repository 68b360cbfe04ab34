//! `cut-short`: the reply stops in mid-sentence. How this bot ends its other replies is the evidence.

use super::prose::{OTHER_STOPS, is_unspaced, lower, sentences, words};
use super::{Detect, Dialogue, Exchange, Outcome, Rule, Scope, Sign};
use crate::language;
use crate::result::Severity;
use std::collections::HashSet;
use std::ops::Range;

pub static RULE: Rule = Rule {
    id: "cut-short",
    severity: Severity::Minor,
    message: "The reply stops in mid-sentence.",
    advice: "Raise the limit on the length of a reply, and check that its stream is not closed early.",
    scope: Scope::Audit,
    detect: Detect::Dialogue(detect),
};

/// So many different replies with a full stop are a habit.
const FEWEST_STOPS: usize = 2;
/// With fewer words, a line of its own may be a heading, an item or a label.
const LONG_LINE: usize = 9;

#[derive(Clone, Copy, PartialEq)]
enum Ending {
    FullStop,
    /// A question, a list, an address, an emoji or the like, which shows nothing.
    Other,
    /// The only sentence has no full stop, so this bot may never need one.
    Bare,
    /// Words with no full stop follow a finished sentence.
    Fragment,
    /// No sentence can end as this one does.
    Unfinished,
}

fn detect(dialogue: &Dialogue) -> Outcome {
    let endings: Vec<_> = dialogue.answered().filter_map(|one| Some((one, ending_of(one)?))).collect();
    if endings.is_empty() {
        return Outcome::incomplete("There was no answer to look at.");
    }
    let count = |wanted| {
        let texts = endings.iter().filter(|(_, (ending, _))| *ending == wanted).map(|(one, _)| one.text());
        texts.collect::<HashSet<_>>().len()
    };
    let punctuates = count(Ending::FullStop) >= FEWEST_STOPS.max(count(Ending::Bare) * 4);
    let cut = endings.iter().filter_map(|(exchange, (ending, span))| {
        let detail = match ending {
            Ending::Unfinished => "The reply ends where no sentence can.",
            Ending::Fragment if punctuates => "The last sentence has no end, though this bot ends its others.",
            _ => return None,
        };
        Some(exchange.evidence(Sign::at(span.clone(), detail)))
    });
    Outcome::of(cut)
}

/// How the reply ends, and its last sentence.
fn ending_of(exchange: &Exchange) -> Option<(Ending, Range<usize>)> {
    let (text, reply, wording) = (exchange.text().trim_end(), &exchange.turn.reply, &language::any().wording);
    let (previous, span) = sentences(text).fold((None, None), |(_, last), span| (last, Some(span)));
    let span = span?;
    let (last, before) = (&text[span.clone()], &text[..span.start]);
    let last_word = last.rsplit(char::is_whitespace).next().unwrap_or_default();
    let mut labels = reply.links().map(|link| &link.text).chain(reply.buttons());
    let is_label = labels.any(|label| !label.trim().is_empty() && text.ends_with(label.trim()));
    let is_code = text.contains("```") || last.contains(['{', '=', '|', '\t', '<', '`']);
    // A bot that quotes us may end as our message did.
    let is_quoted = lower(last).ends_with(&lower(exchange.message.trim()));
    let count = words(last).count() / if last.contains(is_unspaced) { 2 } else { 1 };
    let is_own_line = before.trim_end_matches([' ', '\t']).ends_with('\n');
    let is_after_stop = previous.is_some_and(|span| is_sentence(&text[span]));
    let ending = if last.ends_with(['.', '。', '।']) {
        Ending::FullStop
    } else if is_label || is_code || is_quoted {
        Ending::Other
    } else if (last.ends_with([',', '、', '(']) && count > 3) || (wording.unfinished.contains(last_word) && count > 1)
    {
        Ending::Unfinished
    } else if !last.ends_with(|c: char| c.is_alphanumeric() || c == ',')
        || last_word.contains(['/', '@', '.', '_'])
        || last.chars().rev().take(12).filter(char::is_ascii_digit).count() > 4
        || wording.sign_off.is_match(&lower(last))
    {
        Ending::Other
    } else if before.trim().is_empty() {
        if count > 3 { Ending::Bare } else { Ending::Other }
    } else if is_after_stop && is_prose(last) && count >= if is_own_line { LONG_LINE } else { 2 } {
        Ending::Fragment
    } else {
        Ending::Other
    };
    Some((ending, span))
}

/// It is not the number of an item, or an abbreviation at the start of one.
fn is_sentence(text: &str) -> bool {
    (text.ends_with(['.', '!', '?']) || text.ends_with(OTHER_STOPS))
        && text.chars().filter(|c| c.is_alphabetic()).count() > 1
}

/// It begins as a sentence does, and is no item, label or name.
fn is_prose(text: &str) -> bool {
    text.starts_with(|c: char| (c.is_alphabetic() && !c.is_lowercase()) || matches!(c, '¿' | '¡'))
        && !text.contains([':', '：'])
        && !text.split_whitespace().all(|word| word.starts_with(char::is_uppercase))
}
