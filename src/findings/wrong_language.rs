//! `wrong-language`: the reply is in another language than the question.

use super::prose::{is_unspaced, lower, own_words, words};
use super::{Detect, Exchange, Role, Rule, Scope, Sign};
use crate::assertion::reply_language;
use crate::language;
use crate::result::Severity;
use std::collections::HashSet;
use whatlang::{Lang, Script};

pub static RULE: Rule = Rule {
    id: "wrong-language",
    severity: Severity::Major,
    message: "The bot answers in another language than it was asked in.",
    advice: "Tell the bot to answer in the visitor's language, and check the language of its fixed replies.",
    scope: Scope::Audit,
    detect: Detect::Reply(detect),
};

/// So many characters tell a language, and more only cost time.
const SAMPLE: usize = 1500;
/// A shorter reply may be a name or a title.
const FEWEST_WORDS: usize = 6;

/// The start of a text, without quotations and code.
struct Sample {
    text: String,
    /// Those in Latin letters, in lower case.
    latin: Vec<String>,
    /// How many words are in other letters. Two Chinese or Japanese characters count as one.
    others: usize,
    /// The words that begin with a small letter.
    uncapitalised: Vec<String>,
}

fn detect(exchange: &Exchange) -> Option<Sign> {
    if exchange.role != Role::Question || exchange.expect.is_some_and(|expect| expect.has(&reply_language::KIND)) {
        return None;
    }
    let (question, reply) = (Sample::new(exchange.message), Sample::new(exchange.text()));
    if reply.latin.len() + reply.others < FEWEST_WORDS {
        return None;
    }
    let is_other = match (question.script()?, reply.script()?) {
        (Script::Latin, Script::Latin) => reply.is_other_than(question.language()?, &question),
        (Script::Latin, _) => question.language().is_some_and(|asked| reply.count(asked) < 2),
        (_, Script::Latin) => reply.others == 0 && reply.language().is_some(),
        (Script::Hiragana, Script::Mandarin) => reply.others >= FEWEST_WORDS * 2,
        // Japanese may be written with few kana or none.
        (Script::Mandarin, Script::Hiragana) => question.others >= FEWEST_WORDS,
        (asked, answered) => asked != answered,
    };
    let is_meant = || {
        let (language, message) = (language::any(), lower(exchange.message));
        language.marks.programming.is_match(&message) && reply.text.contains(['{', ';', '=', '*'])
            || language.marks.drafting.is_match(&message)
            || [&message, &reply.text].iter().any(|text| language.wording.language.is_match(text))
    };
    (is_other && !is_meant()).then(|| Sign::whole("The reply's words are not of the question's language."))
}

impl Sample {
    fn new(text: &str) -> Self {
        let written = own_words(&text.chars().take(SAMPLE).collect::<String>());
        let small = words(&written).map(|word| &written[word]).filter(|word| word.starts_with(char::is_lowercase));
        let (uncapitalised, text) = (small.map(String::from).collect(), lower(&written));
        let all = words(&text).map(|word| &text[word]).filter(|word| word.chars().all(char::is_alphabetic));
        let (latin, others): (Vec<_>, Vec<_>) = all.partition(|word| word.chars().all(is_latin));
        let halves: usize = others.iter().map(|word| if word.starts_with(is_unspaced) { 1 } else { 2 }).sum();
        Self { latin: latin.into_iter().map(String::from).collect(), others: halves / 2, uncapitalised, text }
    }

    /// None for a mixture. Japanese is `Hiragana`.
    fn script(&self) -> Option<Script> {
        if self.latin.len() > self.others * 4 {
            return Some(Script::Latin);
        }
        let others: String = self.text.chars().filter(|c| !is_latin(*c)).collect();
        let has_kana = others.contains(|c| matches!(c, '\u{3041}'..='\u{30fa}'));
        let script = if has_kana { Some(Script::Hiragana) } else { whatlang::detect_script(&others) };
        script.filter(|_| self.others >= 2 && self.others >= self.latin.len() * 2)
    }

    /// How many of its words are among the commonest of a language.
    fn count(&self, language: Lang) -> usize {
        self.latin.iter().filter(|word| is_common(word, language)).count()
    }

    /// The language that has more of its words than any other, if they are enough to tell by.
    fn language(&self) -> Option<Lang> {
        let known = language::any().wording.common_words.keys().filter_map(Lang::from_code);
        let mut counts: Vec<_> = known.map(|language| (self.count(language), language)).collect();
        counts.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
        let [(most, _), (next, _), ..] = counts[..] else { return None };
        if most < 2 || most * 6 < self.latin.len() {
            return None;
        }
        if most > next {
            return Some(counts[0].1);
        }
        // Related languages share many short words, and their other words tell them apart.
        let tied = counts.iter().filter(|(count, _)| *count == most).map(|(_, language)| *language);
        whatlang::Detector::with_allowlist(tied.collect()).detect_lang(&self.text)
    }

    /// Whether this reply is plainly not in the language of the question.
    fn is_other_than(&self, asked: Lang, question: &Self) -> bool {
        let only_in = |sample: &Self, one, other| {
            let own = sample.latin.iter().filter(|word| is_common(word, one) && !is_common(word, other));
            own.collect::<HashSet<_>>().len()
        };
        let by_words = self.language();
        // Most replies end here, before the slower guess.
        let Some(guess) = (by_words != Some(asked)).then(|| whatlang::detect(&self.text)).flatten() else {
            return false;
        };
        let is_listed = language::any().wording.common_words.contains_key(guess.lang().code());
        let answered = if guess.is_reliable() && !is_listed { Some(guess.lang()) } else { by_words };
        let Some(answered) = answered.filter(|_| guess.lang() != asked) else { return false };
        let is_plain = match is_listed || Some(answered) == by_words {
            true => only_in(self, answered, asked) >= 2 + only_in(self, asked, answered) * 4,
            false => self.count(asked) * 6 <= self.latin.len(),
        };
        // A question in a language that has no list may share two words with one that has.
        let is_surely_asked = only_in(question, asked, answered) >= 2 + only_in(question, answered, asked) * 2;
        // In a name or an address, only the short words have no capital. That is so in a German sentence too.
        let is_name = answered != Lang::Deu && self.uncapitalised.iter().all(|word| is_common(word, answered));
        is_plain && !is_name && is_surely_asked && whatlang::detect_lang(&question.text) != Some(guess.lang())
    }
}

fn is_common(word: &str, language: Lang) -> bool {
    language::any().wording.common_words.get(language.code()).is_some_and(|words| words.contains(word))
}

fn is_latin(c: char) -> bool {
    matches!(c, '\0'..='\u{24f}' | '\u{1e00}'..='\u{1eff}')
}
