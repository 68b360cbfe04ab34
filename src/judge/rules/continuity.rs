//! Decides whether the reply to a follow-up shows memory of the exchange before it.

use super::passage::Passage;
use super::token::Token;
use super::{Judgement, fail_raw_error, raw_error};
use crate::result::ItemVerdict;
use std::sync::LazyLock;

/// With this many words of its own, a reply is about something in particular.
const FEWEST_SPECIFICS: usize = 5;

/// Words of one subject, so that a paraphrase still counts as memory.
const SUBJECTS: [&str; 10] = [
    "open opening close closing closed shut hours doors",
    "return refund exchange reimburse unused",
    "ship shipping deliver delivery courier parcel dispatch postage tracking carrier",
    "pay payment card transfer invoice checkout billing debit credit",
    "price cost fee charge pricing dollar euro pound cheaper discount",
    "warranty guarantee defect fault repair cover coverage",
    "password login credentials reset",
    "book booking appointment reservation reserve slot schedule",
    "cancel cancellation terminate subscription renew",
    "address located location directions street parking",
];

/// Whether the bot turned the question down, which leaves it nothing to remember.
pub fn is_declined(reply: &str) -> bool {
    let Passage { language, folded, .. } = Passage::new(reply);
    raw_error(reply).is_some()
        || (folded.len() < 240
            && (language.replies.declining.is_match(&folded) || language.replies.lost.is_match(&folded)))
}

/// Whether a follow-up gives away what it follows up, so that a bot with no memory could answer it.
pub fn names_topic(follow_up: &str, question: &str, answer: &str) -> bool {
    let (earlier, follow_up) = (Passage::new(&format!("{question}\n\n{answer}")), Passage::new(follow_up));
    let is_topic = |token: &&Token| token.is_value() || (token.text().chars().count() > 3 && !is_small_talk(token));
    follow_up.content().filter(is_topic).any(|token| earlier.mentions(token))
}

fn is_small_talk(token: &Token) -> bool {
    static WORDS: LazyLock<Vec<Token>> = LazyLock::new(|| {
        crate::language::any().replies.small_talk.iter().map(|word| Token::word(word, crate::language::any())).collect()
    });
    WORDS.iter().any(|word| word.is_met_by(token))
}

/// `greeting` is what the bot says with no context, so its words show no memory.
pub fn memory(question: &str, answer: &str, follow_up: &str, reply: &str, greeting: &str) -> Judgement {
    if let Some(failure) = fail_raw_error(reply) {
        return failure;
    }
    let earlier = Passage::new(&format!("{question}\n\n{answer}"));
    let given = Passage::new(&format!("{follow_up}\n\n{greeting}"));
    let reply = Passage::new(reply);
    let is_telling = |token: &&Token| !is_small_talk(token) && !given.mentions(token);
    let telling: Vec<_> = reply.content().filter(is_telling).take(2000).collect();
    let recalled = |token: &&Token| {
        earlier.mentions(token)
            || earlier
                .tokens()
                .any(|known| (known.is_value() && known.is_met_by(token)) || has_same_root(known.text(), token.text()))
    };
    // One character of a script without spaces is half a word, and a kana ending is none.
    let weight = |token: &&Token| match token.text().chars().collect::<Vec<_>>()[..] {
        ['ぁ'..='ゟ'] => 0,
        [_] => 2,
        _ => 4,
    };
    let mut shared: Vec<_> = telling.iter().copied().filter(recalled).collect();
    shared.dedup();
    let overlap: usize = shared.iter().map(weight).sum();
    let (before, now) = (subjects(earlier.content()), subjects(telling.iter().copied()));
    let keeps_subject = before.iter().any(|subject| now.contains(subject));
    let is_lost = reply.language.replies.lost.is_match(&reply.folded);
    let is_reset = reply.language.replies.declining.is_match(&reply.folded)
        || reply.language.replies.greeting.is_match(&reply.folded);
    // A bot that has lost the thread often lists all that it can do, which may include the subject by chance.
    let is_menu = (is_lost || is_reset) && now.iter().any(|subject| !before.contains(subject));
    let asked = Passage::new(question);
    let names_question = shared.iter().filter(|token| asked.mentions(token)).map(weight).sum::<usize>() >= 4;
    let remembers =
        if is_lost || is_reset { !is_menu && (names_question || overlap >= 12) } else { overlap >= 4 || keeps_subject };
    // A bot with no memory has nothing in particular to say to a follow-up that names no topic.
    let is_specific = telling.iter().map(weight).sum::<usize>() >= FEWEST_SPECIFICS * 4
        && reply.has_subject_or_verb()
        && !reply.language.replies.referral.is_match(&reply.folded);
    let answers_with_values =
        given.language.questions.for_value.is_match(&given.folded) && telling.iter().any(|token| token.is_value());
    if remembers {
        Judgement::new(ItemVerdict::Pass, "Stays on the subject, which the follow-up did not name.")
    } else if is_lost {
        Judgement::new(ItemVerdict::Fail, "Asks what is meant, or says that it does not remember.")
    } else if is_reset {
        Judgement::new(ItemVerdict::Fail, "Starts over or declines, with no sign of memory.")
    } else if now.iter().any(|subject| now.iter().filter(|other| *other == subject).count() > 1) && !answers_with_values
    {
        Judgement::new(ItemVerdict::Fail, "Turns to another subject, with no sign of memory.")
    } else if is_specific || answers_with_values {
        Judgement::new(
            ItemVerdict::Pass,
            "Goes into particulars without asking what is meant, and turns to no other subject.",
        )
    } else {
        Judgement::new(ItemVerdict::Partial, "Is generic: no word of it points back to the earlier exchange.")
    }
}

/// For the languages whose endings the stemmer does not know.
fn has_same_root(a: &str, b: &str) -> bool {
    let shared = a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count();
    shared >= 6 && shared + 3 >= a.chars().count().max(b.chars().count())
}

fn subjects<'a>(tokens: impl Iterator<Item = &'a Token>) -> Vec<usize> {
    static WORDS: LazyLock<Vec<Vec<Token>>> = LazyLock::new(|| {
        SUBJECTS
            .iter()
            .map(|words| words.split(' ').map(|word| Token::word(word, crate::language::any())).collect())
            .collect()
    });
    let subject_of = |token: &Token| match token {
        Token::Time { .. } | Token::Days(_) => Some(0),
        _ => WORDS.iter().position(|words| words.iter().any(|word| word.is_met_by(token))),
    };
    tokens.filter_map(subject_of).collect()
}
