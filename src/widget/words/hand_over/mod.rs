//! Tells the announcement of a person from the offer of one, by the tense and mood of the sentence.

mod phrases;
#[cfg(test)]
mod tests;

use super::{BOT, Says, Words, lower_case, sentences};
use phrases::{
    ARRIVAL, CONDITION, ELSEWHERE, GROUP, INTRODUCTION, LATER_CONDITION, NOT_A_NAME, OTHER_SUBJECT, PLEASE_WAIT,
    PRESENCE, PROGRAM, PROMISED, ROLE, UNDER_WAY, WAITING, WISH,
};
use regex::Regex;
use std::sync::LazyLock;

/// An announcement is at one end of a long reply.
const SENTENCES_AT_EACH_END: usize = 40;

/// Whether the text says that a person has come into the chat, or is on the way.
/// `context` is all else that the chat shows, from which a name may be known as the bot's.
pub fn announces_person(text: &str, context: &str) -> Option<String> {
    static INITIAL: Words = crate::pattern!(r"( [A-Z][a-z]+) [A-Z]\. ([a-z])");
    static TO_BOT: Words = words![r"\bto ((the|our|an?) )?bot\b"];
    // The dot after an initial ends no sentence.
    let text = INITIAL.replace_all(text, "$1 $2");
    let all: Vec<_> = sentences(&text).collect();
    let is_at_an_end = |place: &usize| *place < SENTENCES_AT_EACH_END || place + SENTENCES_AT_EACH_END >= all.len();
    let announces = |&place: &usize| {
        let sentence = levelled(all[place]);
        let is_plain = |start: usize| !CONDITION.is_match(&PLEASE_WAIT.replace(&sentence[..start], ""));
        let is_promised = |found: regex::Match| {
            let is_offered = place > 0 && all[place - 1].says(&WISH);
            is_plain(found.start())
                && !is_offered
                && !sentence[found.end()..].says(&LATER_CONDITION)
                && !sentence.says(&ELSEWHERE)
        };
        let is_awaited = || {
            let is_role = sentence.says(&ROLE);
            let next = all.get(place + 1).filter(|next| next.says(&WAITING) && is_about_us(next));
            (is_role || sentence.contains("_name_ will") || sentence.contains("name is _name_"))
                && (sentence.says(&WAITING) || next.is_some())
        };
        let is_someone = sentence.contains("_name_") || sentence.says(&ROLE) || sentence.says(&GROUP);
        let is_present = is_someone && is_about_us(&sentence) && (sentence.says(&PRESENCE) || is_awaited());
        let is_bots_own = || {
            let is_by_name = !sentence.says(&ROLE) && !sentence.says(&BOT);
            let is_named = is_by_name || sentence.says(&ARRIVAL);
            sentence.says(&TO_BOT) || (is_named && names_the_bot(all[place], &format!("{text}\n{context}")))
        };
        let is_under_way = UNDER_WAY.find(&sentence).is_some_and(|found| is_plain(found.start()));
        (is_under_way || is_present || PROMISED.find(&sentence).is_some_and(is_promised)) && !is_bots_own()
    };
    (0..all.len()).filter(is_at_an_end).find(announces).map(|place| all[place].into())
}

/// The first sentence that speaks of a person and of us, and is no offer. It may be a hand-over in words that we do not know.
pub fn hints_at_person(text: &str) -> Option<&str> {
    static HERE_AND_NOW: Words = words![
        r"\b(you|your|here|now|moment|soon|next|coming|chat|conversation|queue|line)\b|\b(sie|dich|ihnen|vous|te|le|ti|je|u|du)\b",
    ];
    static LINE: Words =
        words![r"\b(your (turn|place)|live (help|assistance|support)|(rather than|instead of) the (ro)?bot)\b"];
    sentences(text).take(SENTENCES_AT_EACH_END).find(|sentence| {
        let sentence = levelled(sentence);
        let is_role = sentence.says(&ROLE) || sentence.says(&GROUP);
        let is_introduction = sentence.contains("i'm _name_") && !sentence.says(&BOT);
        ((is_role && sentence.says(&HERE_AND_NOW)) || sentence.says(&LINE) || is_introduction) && is_about_us(&sentence)
    })
}

fn is_about_us(sentence: &str) -> bool {
    ![&CONDITION, &LATER_CONDITION, &ELSEWHERE, &OTHER_SUBJECT].iter().any(|words| sentence.says(words))
}

/// Whether someone gives a name and a place on the staff, and nothing in the chat says that a bot has that name.
pub fn introduces_person(text: &str, context: &str) -> Option<String> {
    let introduces = |sentence: &&str| {
        levelled(sentence).says(&INTRODUCTION) && !names_the_bot(sentence, &format!("{text}\n{context}"))
    };
    sentences(text).take(SENTENCES_AT_EACH_END).find(introduces).map(str::to_owned)
}

/// In lower case, with "bot" for each program or page that is named like a person, and "_name_" for each proper name.
fn levelled(sentence: &str) -> String {
    let names = names_in(sentence);
    let word = |word: &str| {
        let bare = word.trim_matches(|c: char| !c.is_alphabetic());
        if names.contains(&bare) { word.replacen(bare, "_name_", 1) } else { word.into() }
    };
    let words: Vec<_> = sentence.split_whitespace().take(80).map(word).collect();
    PROGRAM.replace_all(&lower_case(&words.join(" ")), "bot").into_owned()
}

/// The capitalised words that stand where a person's name would.
fn names_in(sentence: &str) -> Vec<&str> {
    static PLACES: LazyLock<Regex> = crate::pattern!(concat!(
        r"(?-u:\b)(?:to|with|by|of|reached|got|con|avec|mit|met|[Aa]gent|[Oo]perator|colleague|specialist|I['’]m|I am|is|[Ii]t['’]s) (\p{Lu}\p{Ll}+)(?: (\p{Lu}\p{Ll}+))?",
        r"|(\p{Lu}\p{Ll}+)(?: (\p{Lu}\p{Ll}+))? (?:here|joining|joined|entered|from|ist dem|a rejoint|was added|has (?:now |just )?(?:joined|entered|taken|replaced|picked|accepted)",
        r"|is (?:now |free and is )?(?:joining|taking|typing|helping|assisting|reading|reviewing|connected)|will (?:be with|be here|join|take|help|assist|respond|reply|continue))"
    ));
    let found = PLACES.captures_iter(sentence).flat_map(|parts| parts.iter().skip(1).flatten().collect::<Vec<_>>());
    found.map(|name| name.as_str()).filter(|name| !name.says(&NOT_A_NAME)).collect()
}

/// Whether the one whom the sentence names is called a bot, there or anywhere else.
fn names_the_bot(sentence: &str, chat: &str) -> bool {
    static SELF: Words = words![r"\b(i'm|i am|this is|your|ich bin|je suis|soy|sou|sono|ik ben)\b"];
    static FORMER: Words = words![r"\b(not an?|from (the|our)) ([a-z]+ )?(bot|chatbot|assistant)"];
    let is_bot = |text: &str| text.says(&BOT) && !text.says(&FORMER);
    let (names, all): (_, Vec<_>) = (names_in(sentence), sentences(chat).collect());
    let has_name = |text: &str| names.iter().any(|name| text.contains(name));
    // A header may give the name on one line and the title on the next.
    let is_titled = |pair: &[&str]| {
        has_name(pair[0])
            && is_bot(pair[1])
            && (pair[0].split(' ').count() == 1 || (pair[1].says(&SELF) && names_in(pair[1]).is_empty()))
    };
    // In "the bot has left and Omar has joined", the last clause names who is there.
    let is_other = |other: &&&str| **other != sentence;
    is_bot(sentence.rsplit(" and ").next().unwrap_or_default())
        || all.iter().filter(is_other).any(|other| has_name(other) && is_bot(other))
        || all.windows(2).any(is_titled)
}
