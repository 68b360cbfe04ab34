//! Recognises the everyday words of chats and web pages. The words themselves are in the files of `language`.
//!
//! They are one kind of evidence among several, so a language that is missing here costs time before it costs a reply.

use crate::language::{self, Pattern};
use regex::Regex;
use std::sync::LazyLock;
use unicode_normalization::UnicodeNormalization;

mod hand_over;
mod labels;
mod notices;

pub use hand_over::{announces_person, hand_over_in, hints_at_person, introduces_person};
pub use labels::{Risk, is_dismissal, is_name, only_informs, only_opens_chat, risk_of};
pub use notices::{is_error_notice, offline_notice, says_signed_out, speaks_of_failure};

type Words = LazyLock<&'static Pattern>;

/// Gives short names to keys of the language files. Each matches the words of every language.
macro_rules! named {
    ($($name:ident = $section:ident.$key:ident),+ $(,)?) => {
        $(pub static $name: Words = LazyLock::new(|| &language::any().$section.$key);)+
    };
}

named! {
    CHAT = page.chat,
    BOT = page.bot,
    HELP = page.help,
    NOT_LAUNCHER = page.not_launcher,
    START = page.start,
    START_CHAT = page.start_chat,
    GREETING = page.greeting,
    PROMPT = page.prompt,
    ASKING = page.asking,
    SEARCH = page.search,
    OTHER_FIELD = page.other_field,
    OTHER_FORM = page.other_form,
    SEND = page.send,
    NOT_SEND = page.not_send,
    CLOSE = page.close,
    CLOSE_CHAT = page.close_chat,
    CONSENT = page.consent,
    REJECT = page.reject,
    ACCEPT = page.accept,
    BOT_WALL = page.bot_wall,
    PUBLIC = page.public,
    PUBLICITY = page.publicity,
    PUBLISH = page.publish,
    POST_TOOL = page.post_tool,
    SIGN_IN = sign_in.sign_in,
    SIGN_OUT = sign_in.sign_out,
    SIGN_UP = sign_in.sign_up,
    NEW_PASSWORD = sign_in.new_password,
    OLD_PASSWORD = sign_in.old_password,
    USERNAME = sign_in.username,
    PROCEED = sign_in.proceed,
    SIGN_IN_REFUSED = sign_in.refused,
    SECOND_FACTOR = sign_in.second_factor,
    RISKY = labels.risky,
    ONESELF = messages.oneself,
    STOP = messages.stop,
    NEW_MESSAGE = messages.new_message,
    HOLDING = messages.holding,
    DANGLING = messages.dangling,
    REASONING = messages.reasoning,
    TOOL = messages.tool,
    TOOL_STEP = messages.tool_step,
    TOOL_CALL = messages.tool_call,
    READ_MORE = messages.read_more,
    READ_LESS = messages.read_less,
    NUDGE = messages.nudge,
    NOTICE = messages.notice,
    CHAT_ENDED = messages.chat_ended,
}

/// Compiles the patterns that nearly every conversation needs, which would otherwise hold up its first steps.
pub fn prepare() {
    let language = language::any();
    let of_page =
        [&CHAT, &BOT, &HELP, &NOT_LAUNCHER, &PROMPT, &ASKING, &SEARCH, &OTHER_FIELD, &SEND, &NOT_SEND, &CLOSE];
    let of_replies = [&POST_TOOL, &STOP, &HOLDING, &DANGLING, &TOOL_STEP, &NUDGE, &NOTICE, &CHAT_ENDED];
    for pattern in of_page.into_iter().chain(of_replies).map(|words| **words).chain([&language.messages.working]) {
        pattern.is_match("");
    }
}

pub trait HasWords {
    /// Whether the text has any of the words, in either case.
    fn has_words(&self, words: &Pattern) -> bool;
}

impl HasWords for str {
    fn has_words(&self, words: &Pattern) -> bool {
        !self.is_empty() && words.is_match(&lower_case(self))
    }
}

fn lower_case(text: &str) -> String {
    text.trim().to_lowercase().replace('’', "'")
}

/// The lines of a text, cut after each sentence.
fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(['.', '!', '?', '\n', '。', '！', '？'])
        .map(str::trim)
        .filter(|part| part.contains(char::is_alphabetic))
}

/// Only the letters and digits, so that wrapping, Markdown and escaping make no difference.
pub fn key(text: &str) -> String {
    let keep = |character: &char| character.is_alphanumeric();
    if text.is_ascii() {
        return text.chars().filter(keep).map(|character| character.to_ascii_lowercase()).collect();
    }
    text.nfc().filter(keep).flat_map(char::to_lowercase).collect()
}

/// The text with 0 for each number and without trailing dots, so that a label matches from one minute to the next.
pub fn masked(text: &str) -> String {
    static DIGITS: LazyLock<Regex> = crate::pattern!(r"\d+");
    DIGITS.replace_all(text.trim().trim_end_matches(['.', '…', ' ']), "0").into_owned()
}

pub fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether the whole text is a time, a date or a note such as "Delivered".
pub fn is_stamp(text: &str) -> bool {
    let messages = &language::any().messages;
    let words: Vec<_> = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).take(9).collect();
    let has_anchor = text.contains(char::is_numeric) || words.iter().any(|word| word.has_words(&messages.stamp));
    let has_clock = text.contains([':', '/', '.', '-']) || !words.is_empty();
    let is_tick = !text.is_empty() && text.chars().all(|c| "✓✔·•|— ".contains(c));
    is_tick
        || (text.len() < 60
            && has_anchor
            && has_clock
            && words.iter().all(|word| word.has_words(&messages.stamp) || word.has_words(&messages.stamp_word)))
}

pub fn is_working(text: &str) -> bool {
    text.len() < 120 && text.has_words(&language::any().messages.working)
}

pub fn ends_sentence(text: &str) -> bool {
    let text = text.trim_end_matches(['"', '”', '\'', ')', '*', ' ']);
    text.ends_with(['.', '!', '?', '。', '！', '？', '؟', '।']) && !text.ends_with("..")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    pub fn sorts(test: fn(&str) -> bool, yes: &[&str], no: &[&str]) {
        assert_eq!(yes.iter().filter(|text| !test(text)).collect::<Vec<_>>(), [&""; 0], "missed");
        assert_eq!(no.iter().filter(|text| test(text)).collect::<Vec<_>>(), [&""; 0], "taken wrongly");
    }

    #[test]
    fn placeholders_are_told_from_replies_that_share_their_words() {
        let yes = [
            "Thinking…",
            "...",
            "Robin is typing",
            "Writing a reply…",
            "Searching the docs...",
            "Mia schreibt …",
            "入力中…",
        ];
        sorts(
            is_working,
            &yes,
            &["Loading takes 2 days", "Working hours are 9 to 5.", "Thinking of a gift? Try a card.", "Well..."],
        );
    }

    #[test]
    fn stamps_are_told_from_answers_that_hold_a_time() {
        let yes = [
            "10:32",
            "9:05:11 PM",
            "Just now",
            "2 minutes ago",
            "Today at 14:02",
            "Dec 25, 2026",
            "Delivered",
            "午後3:05",
            "✓✓",
        ];
        sorts(is_stamp, &yes, &["We open at 10:30", "42", "Monday", "Read the manual", "30 euros"]);
    }
}
