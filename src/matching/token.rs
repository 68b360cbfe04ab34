//! Cuts text into words and values, without the differences of spelling that a reader passes over.

use super::{numerals, values};
use crate::language::{self, Language, Stemmer, Words};
use regex::Regex;
use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, LazyLock};
use unicode_normalization::UnicodeNormalization;

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Word(Arc<Word>),
    Number(f64),
    /// Minutes since midnight. With `either_half`, the text did not say am or pm.
    Time {
        minutes: u32,
        either_half: bool,
    },
    /// With `either_order`, day and month may be the other way round.
    Date {
        year: Option<u32>,
        month: u32,
        day: Option<u32>,
        either_order: bool,
    },
    /// One bit for each day, Monday first.
    Days(u8),
    Phone(String),
    /// An e-mail or web address, without its scheme and `www.`.
    Address(String),
    Mark(char),
}

pub struct Word {
    pub text: String,
    pub stem: String,
    /// It is a stop word, which only holds a sentence together.
    pub is_function: bool,
    /// It can be part of a number, a time or a date.
    pub is_numeral: bool,
    pub language: &'static Language,
}

impl PartialEq for Word {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl std::fmt::Debug for Word {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.text.fmt(formatter)
    }
}

/// Picks one list of a language, as `|l| &l.denials.words` does.
pub type List = fn(&'static Language) -> &'static Words;

const SHORTEST_STEM: usize = 3;
const MOST_KNOWN_WORDS: usize = 50_000;

static LEXEME: LazyLock<Regex> = crate::pattern!(&LEXEME_SOURCE.replace("AFTER_HOUR", &words_after_an_hour()));
const LEXEME_SOURCE: &str = r"(?x)
    (?<address> [a-z0-9._%+-]+@[a-z0-9-]+(?:\.[a-z0-9-]+)+
      | (?:https?://[a-z0-9.:-]+ | (?:[a-z0-9-]+\.)+(?:com|org|net|edu|gov|io|co|ai|app|dev|uk|de|fr|nl|eu|info|example|test)(?-u:\b))(?:/[^\s<>()\[\]]*)? )
    | (?<date> [0-9]{4}[-/][0-9]{1,2}[-/][0-9]{1,2} | [0-9]{1,2}[-/.][0-9]{1,2}[-/.](?:19|20)[0-9]{2}(?-u:\b) )
    | (?<phone> \+[0-9][0-9\x20().-]{6,18}[0-9] | \(?[0-9]{2,5}\)?[\x20.-][0-9]{3,4}[\x20.-][0-9]{4}(?-u:\b) | \(?0[0-9]{1,4}\)?(?:[\x20-][0-9]{2,8}){1,4}[0-9](?-u:\b) | [0-9]{3}-[0-9]{4}(?-u:\b) )
    | (?<clock> [0-9]{1,2}[:h][0-9]{2}(?::[0-9]{2})? | [0-9]{1,2}\.[0-9]{2}\x20?AFTER_HOUR(?-u:\b) )
    | (?<number> [0-9]{1,3}(?:[\x20'][0-9]{3})+(?:[.,][0-9]{1,2})?(?-u:\b) | [0-9]+(?:[.,][0-9]+)* )
    | (?<unspaced> \p{Katakana}[\p{Katakana}ー]* | [\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}ー] )
    | (?<word> [\p{L}--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}]] [[\p{L}\p{M}0-9]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}]]* (?:\+\+|\#)? )
    | (?<mark> \S )";

/// With one of these behind it, `9.30` is a time and not a number.
fn words_after_an_hour() -> String {
    let calendar = &language::english().calendar;
    Words::regex_of(&[&calendar.am, &calendar.pm, &language::any().calendar.hour_of_24])
}

/// Lower case, without accents, with one kind of apostrophe and of dash, and with English contractions written out.
pub fn fold(text: &str) -> String {
    written_out(if text.is_ascii() { text.to_ascii_lowercase() } else { without_accents(text) }, language::english())
}

/// The same by the rules of this language, with its numbers and times in one spelling.
pub fn respell(text: &str, language: &'static Language) -> String {
    let folded = match std::ptr::eq(language, language::english()) {
        true => fold(text),
        false => written_out(
            without_accents(&numerals::in_digits(text.nfkc().flat_map(char::to_lowercase).collect(), language)),
            language,
        ),
    };
    language.spelling.rewrites.iter().fold(folded, |text, (written, plain)| match written.replace_all(&text, plain) {
        Cow::Owned(rewritten) => rewritten,
        Cow::Borrowed(_) => text,
    })
}

fn written_out(mut folded: String, language: &Language) -> String {
    for (written, plain) in &language.spelling.contractions {
        if folded.contains(written) {
            folded = folded.replace(written, plain);
        }
    }
    folded
}

fn without_accents(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for character in text.nfkd().flat_map(char::to_lowercase) {
        match character {
            '\u{300}'..='\u{36f}' | '\u{64b}'..='\u{652}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{fe0f}' => {}
            '‘' | '’' | 'ʼ' => folded.push('\''),
            '‐'..='―' | '−' => folded.push('-'),
            'ß' => folded.push_str("ss"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'ς' => folded.push('σ'),
            '٠'..='٩' => folded.extend(char::from_digit(character as u32 - '٠' as u32, 10)),
            _ => folded.push(character),
        }
    }
    if folded.is_ascii() { folded } else { folded.nfc().collect() }
}

/// The tokens of one folded line.
pub fn tokenize(line: &str, language: &'static Language) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut at = 0;
    loop {
        at += take_plain_words(&line[at..], language, &mut tokens);
        let Some(lexeme) = LEXEME.captures_at(line, at) else { break };
        let text = &lexeme[0];
        at = lexeme.get(0).map_or(line.len(), |whole| whole.end());
        let is = |kind| lexeme.name(kind).is_some();
        let digits = || text.chars().filter(char::is_ascii_digit).collect::<String>();
        if is("word") || is("unspaced") {
            tokens.push(Token::word(text, language));
        } else if is("address") {
            let address = text.trim_start_matches("https://").trim_start_matches("http://").trim_start_matches("www.");
            tokens
                .push(Token::Address(address.trim_end_matches(['.', ',', ';', ':', '!', '?', '/', '"', '\'']).into()));
            tokens.extend(text.chars().last().filter(|last| ".!?".contains(*last)).map(Token::Mark));
        } else if is("phone") && digits().len() >= 7 {
            tokens.push(Token::Phone(digits()));
        } else if let Some(mark) = text.chars().next().filter(|_| is("mark")) {
            let is_word = language.spelling.variants.name_of(text).is_some();
            tokens.push(if is_word { Token::word(text, language) } else { Token::Mark(mark) });
        } else {
            tokens.extend(values::from_digits(text, is("date"), is("clock"), language));
        }
    }
    values::combine(tokens, language)
}

/// Most words are letters and perhaps a mark before a space, which needs no pattern. Gives the length taken.
fn take_plain_words(text: &str, language: &'static Language, tokens: &mut Vec<Token>) -> usize {
    let mut taken = 0;
    for piece in text.split_inclusive(' ') {
        let letters = piece.bytes().take_while(u8::is_ascii_lowercase).count();
        let marks = piece[letters..].trim_end_matches(' ');
        if !marks.bytes().all(|mark| b".,:;!?)\"".contains(&mark)) {
            break;
        }
        tokens.extend((letters > 0).then(|| Token::word(&piece[..letters], language)));
        tokens.extend(marks.chars().map(Token::Mark));
        taken += piece.len();
    }
    taken
}

/// The length of the first phrase of the list that the tokens start with.
pub fn leading_phrase(tokens: &[Token], list: List) -> Option<usize> {
    let is_start = |phrase: &&str| {
        let mut rest = tokens.iter();
        phrase.starts_with(tokens[0].text())
            && phrase.split(' ').all(|word| rest.next().is_some_and(|token| token.text() == word))
    };
    list(tokens.first()?.language()?).iter().find(is_start).map(|phrase| phrase.split(' ').count())
}

/// The first phrase of the list that the tokens end with.
pub fn trailing_phrase(tokens: &[Token], list: List) -> Option<&'static str> {
    let last = tokens.last()?;
    list(last.language()?).iter().find(|phrase| {
        let mut rest = tokens.iter().rev();
        phrase.ends_with(last.text())
            && phrase.rsplit(' ').all(|word| rest.next().is_some_and(|token| token.text() == word))
    })
}

impl Word {
    pub fn new(written: &str, language: &'static Language) -> Self {
        let text = language.spelling.variants.name_of(written).unwrap_or(written);
        let bases = language.spelling.endings.iter().filter_map(|ending| text.strip_suffix(ending));
        let base =
            bases.filter(|base| base.chars().count() >= SHORTEST_STEM).min_by_key(|base| base.len()).unwrap_or(text);
        Self {
            text: text.into(),
            stem: match language.spelling.stemmer {
                Stemmer::Snowball(algorithm) => rust_stemmers::Stemmer::create(algorithm).stem(base).into(),
                Stemmer::None => base.into(),
            },
            // Kana that stand between other characters are endings and particles.
            is_function: language.grammar.is_stop_word(text) || text.starts_with(|sign| matches!(sign, 'ぁ'..='ゟ')),
            is_numeral: values::is_numeral(text, language),
            language,
        }
    }

    /// Whether the other word is a compound that begins or ends with this one.
    fn is_part_of(&self, whole: &Self) -> bool {
        let (spelling, length) = (&whole.language.spelling, self.stem.len());
        if !spelling.has_compounds || self.is_function || length <= SHORTEST_STEM {
            return false;
        }
        let as_end = || whole.stem.strip_suffix(&self.stem).or(whole.text.strip_suffix(&self.text));
        let as_start = || whole.text.strip_prefix(&self.stem).filter(|_| length > SHORTEST_STEM + 1);
        as_end().or_else(as_start).is_some_and(|rest| {
            rest.len() >= SHORTEST_STEM && !spelling.reversing_parts.iter().any(|part| rest.contains(part))
        })
    }
}

impl Token {
    /// Words are cached, because stemming is slow and the same ones come again and again.
    pub fn word(text: &str, language: &'static Language) -> Self {
        thread_local!(static KNOWN: RefCell<HashMap<String, Arc<Word>>> = RefCell::default());
        KNOWN.with_borrow_mut(|known| {
            if let Some(word) = known.get(text).filter(|word| std::ptr::eq(word.language, language)) {
                return Self::Word(word.clone());
            }
            if known.len() >= MOST_KNOWN_WORDS {
                known.clear();
            }
            let word = Arc::new(Word::new(text, language));
            known.insert(text.into(), word.clone());
            Self::Word(word)
        })
    }

    /// None for anything but a word.
    pub fn language(&self) -> Option<&'static Language> {
        if let Self::Word(word) = self { Some(word.language) } else { None }
    }

    /// Empty for anything but a word.
    pub fn text(&self) -> &str {
        if let Self::Word(word) = self { &word.text } else { "" }
    }

    /// Whether it is a word of this list in its own language.
    pub fn is(&self, list: List) -> bool {
        matches!(self, Self::Word(word) if list(word.language).contains(&word.text))
    }

    /// The number that this table of its own language gives for the word.
    pub fn number_in(&self, table: fn(&Language) -> &BTreeMap<String, u32>) -> Option<u32> {
        table(self.language()?).get(self.text()).copied()
    }

    pub fn is_and_or(&self) -> bool {
        self.is(|l| &l.grammar.and) || self.is(|l| &l.grammar.or)
    }

    pub fn looks_plural(&self) -> bool {
        self.language()
            .is_some_and(|language| language.grammar.plural_endings.iter().any(|ending| self.text().ends_with(ending)))
    }

    pub fn is_value(&self) -> bool {
        !matches!(self, Self::Word(_) | Self::Mark(_))
    }

    /// Whether a reader who looks for `self` would accept `found`.
    pub fn is_met_by(&self, found: &Self) -> bool {
        match (self, found) {
            // "Cans" are not found in "you can".
            (Self::Word(wanted), Self::Word(found)) => {
                (wanted.stem == found.stem && wanted.is_function == found.is_function) || wanted.is_part_of(found)
            }
            (Self::Word(_), Self::Date { month, .. }) => values::month(self) == Some(*month),
            (Self::Word(word), Self::Address(address)) => {
                address.split(['.', '/', '@']).any(|part| part == word.text && part.len() > 4)
            }
            (Self::Time { minutes: a, either_half: a_open }, Self::Time { minutes: b, either_half: b_open }) => {
                a == b || ((*a_open || *b_open) && a % 720 == b % 720)
            }
            (
                Self::Date { year, month, day, either_order: a_open },
                Self::Date { year: y, month: m, day: d, either_order: b_open },
            ) => {
                let is_swapped = (*a_open || *b_open) && Some(*month) == *d && *day == Some(*m);
                (year.is_none() || year == y) && (is_swapped || (month == m && (day.is_none() || day == d)))
            }
            (Self::Number(number), Self::Date { year, day, .. }) => {
                [year, day].iter().any(|part| part.map(f64::from) == Some(*number))
            }
            (Self::Number(number), Self::Time { minutes, .. }) => {
                [*minutes, minutes % 720].iter().any(|&at| f64::from(at) == number * 60.0)
            }
            (Self::Number(number), Self::Phone(digits)) | (Self::Phone(digits), Self::Number(number)) => {
                is_same_phone(&number.to_string(), digits)
            }
            (Self::Phone(wanted), Self::Phone(found)) => is_same_phone(wanted, found),
            (Self::Days(wanted), Self::Days(found)) => wanted & found == *wanted,
            (Self::Address(wanted), Self::Address(found)) => is_within(wanted, found),
            _ => self == found,
        }
    }
}

/// One of the two may have a country code in place of the leading zero.
fn is_same_phone(a: &str, b: &str) -> bool {
    let (a, b) = (a.trim_start_matches('0'), b.trim_start_matches('0'));
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    short.len() >= 6 && long.ends_with(short) && long.len() - short.len() <= 4
}

/// Whether `found` is the `wanted` address, a page below it or a host inside it.
fn is_within(wanted: &str, found: &str) -> bool {
    found.match_indices(wanted).any(|(at, _)| {
        let (before, after) = (&found[..at], &found[at + wanted.len()..]);
        let starts_well =
            before.is_empty() || (!wanted.contains('@') && before.ends_with(['.', '@']) && !before.contains('/'));
        starts_well && (after.is_empty() || after.starts_with(['/', '?', '#']))
    })
}
