//! Decides whether the reply to a follow-up shows memory of the exchange before it.

use super::passage::{Passage, Sentence, without_markdown};
use super::token::{Token, fold};
use super::{fail_raw_error, raw_error, unread};
use crate::language::{self, Language};
use crate::verdict::{ItemVerdict, Judgement};

/// The weight of one word. Words are weighed because some scripts have no spaces to count them by.
const WORD: usize = 4;
/// With this many words of its own, a reply is about something in particular.
const FEWEST_SPECIFICS: usize = 5;
/// A reply that seems to have lost the thread still shows memory with this many words of the earlier exchange.
const FEWEST_RECALLED_WHEN_LOST: usize = 3;
/// A longer reply is an answer, even if it also declines something.
const LONGEST_REFUSAL: usize = 240;
const MOST_WORDS: usize = 2000;

/// Whether the bot turned the question down, which leaves it nothing to remember.
pub fn is_declined(reply: &str) -> bool {
    let (language, folded) = (language::any(), fold(&without_markdown(reply)));
    raw_error(reply).is_some()
        || (folded.len() < LONGEST_REFUSAL
            && (language.replies.declining.is_match(&folded) || language.replies.lost.is_match(&folded)))
}

/// Whether a follow-up gives away what it follows up, so that a bot with no memory could answer it.
pub fn names_topic(follow_up: &str, question: &str, answer: &str) -> bool {
    let language = language::words_of(language::of_reply(question, answer));
    let (earlier, follow_up) =
        (Passage::new(&format!("{question}\n\n{answer}"), language), Passage::new(follow_up, language));
    let is_small_talk = small_talk(follow_up.language);
    let is_topic = |token: &&Token| token.is_value() || (token.text().chars().count() > 3 && !is_small_talk(token));
    follow_up.content().filter(is_topic).any(|token| earlier.mentions(token))
}

/// A test for the words that any reply of a helpful bot may hold.
fn small_talk(language: &'static Language) -> impl Fn(&Token) -> bool {
    let words: Vec<_> = language.replies.small_talk.iter().map(|word| Token::word(word, language)).collect();
    move |token| words.iter().any(|word| word.is_met_by(token))
}

/// `greeting` is what the bot says with no context, so its words show no memory.
pub fn memory(question: &str, answer: &str, follow_up: &str, reply: &str, greeting: &str) -> Judgement {
    if let Some(failure) = fail_raw_error(reply) {
        return failure;
    }
    let lang = language::of_reply(answer, reply);
    let language = language::words_of(lang);
    let earlier = Passage::new(&format!("{question}\n\n{answer}"), language);
    let without_memory = Passage::new(&format!("{follow_up}\n\n{greeting}"), language);
    let reply = Passage::new(reply, language);
    let (replies, questions) = (&language::any().replies, &language.questions);
    let is_small_talk = small_talk(reply.language);
    let is_specific = |token: &&Token| !is_small_talk(token) && !without_memory.mentions(token);
    let specifics: Vec<_> = reply.content().filter(is_specific).take(MOST_WORDS).collect();
    let mut recalled: Vec<_> = specifics.iter().copied().filter(|token| recalls(token, &earlier)).collect();
    recalled.dedup();

    let is_lost = replies.lost.is_match(&reply.folded);
    let is_reset = replies.declining.is_match(&reply.folded) || replies.greeting.is_match(&reply.folded);
    let remembers = if is_lost || is_reset {
        // Such a bot often lists all that it can do, which may include the subject by chance.
        let asked = Passage::new(question, language);
        let outside_lists =
            reply.sentences.iter().filter(|sentence| !is_list(sentence)).flat_map(|sentence| &sentence.tokens);
        let from_question =
            outside_lists.take(MOST_WORDS).filter(|token| recalled.contains(token) && asked.mentions(token));
        weight(from_question) >= WORD || weight(recalled) >= FEWEST_RECALLED_WHEN_LOST * WORD
    } else {
        weight(recalled) >= WORD
    };
    let gives_asked_value =
        questions.for_value.is_match(&without_memory.folded) && specifics.iter().any(|token| token.is_value());
    // A bot with no memory seldom has anything in particular to say to a follow-up that names no topic.
    let gives_particulars = weight(specifics) >= FEWEST_SPECIFICS * WORD
        && (reply.has_subject_or_verb() || lang != language::Lang::Eng)
        && !replies.referral.is_match(&reply.folded);
    if remembers {
        Judgement::new(ItemVerdict::Pass, "Remembers the subject of the earlier question.")
    } else if is_lost {
        Judgement::new(ItemVerdict::Fail, "Asks what is meant, or says that it does not remember.")
    } else if is_reset {
        Judgement::new(ItemVerdict::Fail, "Starts over or declines, with no sign of memory.")
    } else if !language::is_known(lang) {
        unread(lang)
    } else if gives_particulars || gives_asked_value {
        Judgement::new(
            ItemVerdict::Pass,
            "Goes into particulars without asking what is meant. Words alone cannot tell whether they are on the same subject.",
        )
    } else {
        Judgement::new(
            ItemVerdict::Partial,
            "Gives few particulars, and no word of it points back to the earlier exchange.",
        )
    }
}

fn recalls(token: &Token, earlier: &Passage) -> bool {
    earlier.mentions(token)
        || earlier
            .tokens()
            .any(|known| (known.is_value() && known.is_met_by(token)) || has_same_root(known.text(), token.text()))
}

fn is_list(sentence: &Sentence) -> bool {
    sentence.is_list_item || sentence.tokens.iter().any(Token::is_and_or)
}

/// One character of a script without spaces is half a word, and a kana ending is none.
fn weight<'a>(tokens: impl IntoIterator<Item = &'a Token>) -> usize {
    let weight_of = |token: &Token| match token.text().chars().collect::<Vec<_>>()[..] {
        ['ぁ'..='ゟ'] => 0,
        [_] => WORD / 2,
        _ => WORD,
    };
    tokens.into_iter().map(weight_of).sum()
}

/// For the languages whose endings the stemmer does not know.
fn has_same_root(a: &str, b: &str) -> bool {
    let shared = a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count();
    shared >= 6 && shared + 3 >= a.chars().count().max(b.chars().count())
}

#[test]
fn a_subject_that_a_lost_bot_lists_among_others_is_no_memory() {
    let verdict = |reply| memory("How do I repot a fern?", "In spring.", "Tell me more.", reply, "Hi!").verdict;
    assert_eq!(verdict("Could you tell me which fern you mean?"), ItemVerdict::Pass);
    assert_eq!(verdict("I didn't understand. Ask me about roses, ferns or lawns."), ItemVerdict::Fail);
    assert_eq!(verdict("I didn't understand. Pick one:\n- Roses\n- Ferns\n- Lawns"), ItemVerdict::Fail);
}
