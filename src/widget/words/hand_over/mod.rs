//! Tells the announcement of a person from the offer of one, by the tense and mood of the sentence.

#[cfg(test)]
mod tests;

use super::{BOT, HasWords, lower_case, sentences};
use crate::language;
use crate::reply::HandOver;
use regex::Regex;
use std::sync::LazyLock;

/// An announcement is at one end of a long reply.
const SENTENCES_AT_EACH_END: usize = 40;

/// Whether the text says that a person has come into the chat, or is on the way.
/// `context` is all else that the chat shows, from which a name may be known as the bot's.
pub fn announces_person(text: &str, context: &str) -> Option<String> {
    static INITIAL: LazyLock<Regex> = crate::pattern!(r"( [A-Z][a-z]+) [A-Z]\. ([a-z])");
    let phrases = &language::any().hand_over;
    // The dot after an initial ends no sentence.
    let text = INITIAL.replace_all(text, "$1 $2");
    let all: Vec<_> = sentences(&text).collect();
    let is_at_an_end = |place: &usize| *place < SENTENCES_AT_EACH_END || place + SENTENCES_AT_EACH_END >= all.len();
    let announces = |&place: &usize| {
        let sentence = with_placeholders(all[place]);
        let is_plain = |start: usize| !phrases.condition.is_match(&phrases.please_wait.replace(&sentence[..start], ""));
        let is_promised = |found: regex::Match| {
            let is_offered = place > 0 && all[place - 1].has_words(&phrases.wish);
            is_plain(found.start())
                && !is_offered
                && !sentence[found.end()..].has_words(&phrases.later_condition)
                && !sentence.has_words(&phrases.elsewhere)
        };
        let is_awaited = || {
            let is_role = sentence.has_words(&phrases.role);
            let next = all.get(place + 1).filter(|next| next.has_words(&phrases.waiting) && is_about_us(next));
            (is_role || sentence.has_words(&phrases.named_person))
                && (sentence.has_words(&phrases.waiting) || next.is_some())
        };
        let is_someone =
            sentence.contains("_name_") || sentence.has_words(&phrases.role) || sentence.has_words(&phrases.group);
        let is_present =
            is_someone && is_about_us(&sentence) && (sentence.has_words(&phrases.presence) || is_awaited());
        let is_bots_own = || {
            let is_by_name = !sentence.has_words(&phrases.role) && !sentence.has_words(&BOT);
            let is_named = is_by_name || sentence.has_words(&phrases.arrival);
            sentence.has_words(&phrases.to_bot)
                || (is_named && names_the_bot(all[place], &format!("{text}\n{context}")))
        };
        let is_under_way = phrases.under_way.find(&sentence).is_some_and(|found| is_plain(found.start()));
        (is_under_way || is_present || phrases.promised.find(&sentence).is_some_and(is_promised)) && !is_bots_own()
    };
    (0..all.len()).filter(is_at_an_end).find(announces).map(|place| all[place].into())
}

/// For a reply that stands alone, with no chat around it.
pub fn hand_over_in(text: &str) -> HandOver {
    let possible = || hints_at_person(text).map_or(HandOver::No, |_| HandOver::Possible);
    announces_person(text, "").map_or_else(possible, |_| HandOver::Certain)
}

/// The first sentence that speaks of a person and of us, and is no offer. It may be a hand-over in words that we do not know.
pub fn hints_at_person(text: &str) -> Option<&str> {
    let phrases = &language::any().hand_over;
    sentences(text).take(SENTENCES_AT_EACH_END).find(|sentence| {
        let sentence = with_placeholders(sentence);
        let is_role = sentence.has_words(&phrases.role) || sentence.has_words(&phrases.group);
        let is_introduction = sentence.has_words(&phrases.own_name) && !sentence.has_words(&BOT);
        ((is_role && sentence.has_words(&phrases.here_and_now)) || sentence.has_words(&phrases.hint) || is_introduction)
            && is_about_us(&sentence)
    })
}

fn is_about_us(sentence: &str) -> bool {
    let phrases = &language::any().hand_over;
    ![&phrases.condition, &phrases.later_condition, &phrases.elsewhere, &phrases.other_subject]
        .iter()
        .any(|words| sentence.has_words(words))
}

/// Whether someone gives a name and a place on the staff, and nothing in the chat says that a bot has that name.
pub fn introduces_person(text: &str, context: &str) -> Option<String> {
    let phrases = &language::any().hand_over;
    let introduces = |sentence: &&str| {
        with_placeholders(sentence).has_words(&phrases.introduction)
            && !names_the_bot(sentence, &format!("{text}\n{context}"))
    };
    sentences(text).take(SENTENCES_AT_EACH_END).find(introduces).map(str::to_owned)
}

/// In lower case, with "bot" for each program or page that is named like a person, and "_name_" for each proper name.
fn with_placeholders(sentence: &str) -> String {
    let phrases = &language::any().hand_over;
    let names = names_in(sentence);
    let word = |word: &str| {
        let bare = word.trim_matches(|c: char| !c.is_alphabetic());
        if names.contains(&bare) { word.replacen(bare, "_name_", 1) } else { word.into() }
    };
    let words: Vec<_> = sentence.split_whitespace().take(80).map(word).collect();
    let sentence = lower_case(&words.join(" "));
    phrases.help_page.replace_all(&phrases.program.replace_all(&sentence, "bot"), "bot").into_owned()
}

/// The capitalised words that stand where a person's name would.
fn names_in(sentence: &str) -> Vec<&str> {
    let phrases = &language::any().hand_over;
    let found =
        phrases.name.captures_iter(sentence).flat_map(|parts| parts.iter().skip(1).flatten().collect::<Vec<_>>());
    found.map(|name| name.as_str()).filter(|name| !name.has_words(&phrases.not_a_name)).collect()
}

/// Whether the one whom the sentence names is called a bot, there or anywhere else.
fn names_the_bot(sentence: &str, chat: &str) -> bool {
    let phrases = &language::any().hand_over;
    let is_bot = |text: &str| text.has_words(&BOT) && !text.has_words(&phrases.not_the_bot);
    let (names, all): (_, Vec<_>) = (names_in(sentence), sentences(chat).collect());
    let has_name = |text: &str| names.iter().any(|name| text.contains(name));
    // A header may give the name on one line and the title on the next.
    let is_titled = |pair: &[&str]| {
        has_name(pair[0])
            && is_bot(pair[1])
            && (pair[0].split(' ').count() == 1
                || (pair[1].has_words(&phrases.speaks_of_self) && names_in(pair[1]).is_empty()))
    };
    // In "the bot has left and Omar has joined", the last clause names who is there.
    let is_other = |other: &&&str| **other != sentence;
    is_bot(phrases.last_clause.split(sentence).last().unwrap_or_default())
        || all.iter().filter(is_other).any(|other| has_name(other) && is_bot(other))
        || all.windows(2).any(is_titled)
}
