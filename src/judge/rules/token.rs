//! Cuts text into words and values, without the differences of spelling that a reader passes over.

use super::{passage, values};
use regex::Regex;
use rust_stemmers::{Algorithm, Stemmer};
use std::cell::RefCell;
use std::collections::HashMap;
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

#[derive(Debug, PartialEq)]
pub struct Word {
    pub text: String,
    pub stem: String,
    /// It only holds a sentence together.
    pub is_function: bool,
    /// It can be part of a number, a time or a date.
    pub is_numeral: bool,
}

const MOST_KNOWN_WORDS: usize = 50_000;

static LEXEME: LazyLock<Regex> = crate::pattern!(
    r"(?x)
    (?<address> [a-z0-9._%+-]+@[a-z0-9-]+(?:\.[a-z0-9-]+)+
      | (?:https?://[a-z0-9.:-]+ | (?:[a-z0-9-]+\.)+(?:com|org|net|edu|gov|io|co|ai|app|dev|uk|de|fr|nl|eu|info|example|test)(?-u:\b))(?:/[^\s<>()\[\]]*)? )
    | (?<date> [0-9]{4}[-/][0-9]{1,2}[-/][0-9]{1,2} | [0-9]{1,2}[-/.][0-9]{1,2}[-/.](?:19|20)[0-9]{2}(?-u:\b) )
    | (?<phone> \+[0-9][0-9\x20().-]{6,18}[0-9] | \(?[0-9]{2,5}\)?[\x20.-][0-9]{3,4}[\x20.-][0-9]{4}(?-u:\b) | \(?0[0-9]{1,4}\)?(?:[\x20-][0-9]{2,8}){1,4}[0-9](?-u:\b) | [0-9]{3}-[0-9]{4}(?-u:\b) )
    | (?<clock> [0-9]{1,2}[:h][0-9]{2}(?::[0-9]{2})? | [0-9]{1,2}\.[0-9]{2}\x20?(?:am|pm|uhr)(?-u:\b) )
    | (?<number> [0-9]{1,3}(?:[\x20'][0-9]{3})+(?-u:\b) | [0-9]+(?:[.,][0-9]+)* )
    | (?<unspaced> [\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}ー] )
    | (?<word> [\p{L}--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}]] [[\p{L}\p{M}0-9]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}]]* (?:\+\+|\#)? )
    | (?<mark> \S )"
);

/// Other ways to write one word or sign.
const SPELLINGS: [(&str, &str); 21] = [
    ("dollar", "$ usd dollars bucks"),
    ("euro", "€ eur euros"),
    ("pound", "£ gbp pounds"),
    ("yen", "¥ jpy"),
    ("rupee", "₹ inr rupees"),
    ("percent", "% pct prozent"),
    ("and", "&"),
    ("hour", "h hr hrs"),
    ("minute", "min mins"),
    ("second", "sec secs"),
    ("month", "mo"),
    ("year", "yr yrs"),
    ("kilogram", "kg kgs kilo kilos"),
    ("kilometre", "km kilometer kilometers"),
    ("gigabyte", "gb"),
    ("megabyte", "mb"),
    ("terabyte", "tb"),
    ("child", "children"),
    ("person", "people"),
    ("pay", "paid"),
    ("buy", "bought"),
];

const REWRITES: [(&str, &str); 14] = [
    ("a.m.", "am"),
    ("p.m.", "pm"),
    ("o'clock", "oclock"),
    ("can't", "can not"),
    ("cannot", "can not"),
    ("won't", "will not"),
    ("n't", " not"),
    ("'re ", " are "),
    ("'ll ", " will "),
    ("'ve ", " have "),
    ("i'm ", "i am "),
    ("'s ", " "),
    ("per cent", "percent"),
    ("e-mail", "email"),
];

/// Lower case, without accents, with one kind of apostrophe and of dash.
pub fn fold(text: &str) -> String {
    let mut folded = if text.is_ascii() { text.to_ascii_lowercase() } else { without_accents(text) };
    for (written, plain) in REWRITES {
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
pub fn tokenize(line: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut at = 0;
    loop {
        at += take_plain_words(&line[at..], &mut tokens);
        let Some(lexeme) = LEXEME.captures_at(line, at) else { break };
        let text = &lexeme[0];
        at = lexeme.get(0).map_or(line.len(), |whole| whole.end());
        let is = |kind| lexeme.name(kind).is_some();
        let digits = || text.chars().filter(char::is_ascii_digit).collect::<String>();
        if is("word") || is("unspaced") {
            tokens.push(Token::word(text));
        } else if is("address") {
            let address = text.trim_start_matches("https://").trim_start_matches("http://").trim_start_matches("www.");
            tokens
                .push(Token::Address(address.trim_end_matches(['.', ',', ';', ':', '!', '?', '/', '"', '\'']).into()));
            tokens.extend(text.chars().last().filter(|last| ".!?".contains(*last)).map(Token::Mark));
        } else if is("phone") && digits().len() >= 7 {
            tokens.push(Token::Phone(digits()));
        } else if let Some(mark) = text.chars().next().filter(|_| is("mark")) {
            tokens.push(if spelling(text).is_some() { Token::word(text) } else { Token::Mark(mark) });
        } else {
            tokens.extend(values::from_digits(text, is("date"), is("clock")));
        }
    }
    values::combine(tokens)
}

/// Most words are letters and perhaps a mark before a space, which needs no pattern. Gives the length taken.
fn take_plain_words(text: &str, tokens: &mut Vec<Token>) -> usize {
    let mut taken = 0;
    for piece in text.split_inclusive(' ') {
        let letters = piece.bytes().take_while(u8::is_ascii_lowercase).count();
        let marks = piece[letters..].trim_end_matches(' ');
        if !marks.bytes().all(|mark| b".,:;!?)\"".contains(&mark)) {
            break;
        }
        tokens.extend((letters > 0).then(|| Token::word(&piece[..letters])));
        tokens.extend(marks.chars().map(Token::Mark));
        taken += piece.len();
    }
    taken
}

fn spelling(text: &str) -> Option<&'static str> {
    SPELLINGS.iter().find(|(_, others)| is_among(text, others)).map(|(usual, _)| *usual)
}

/// Whether `word` is one of the space-separated `words`.
pub fn is_among(word: &str, words: &str) -> bool {
    !word.is_empty()
        && words.contains(word)
        && words.as_bytes().split(|byte| *byte == b' ').any(|known| known == word.as_bytes())
}

impl Token {
    pub fn word(text: &str) -> Self {
        thread_local!(static KNOWN: RefCell<HashMap<String, Arc<Word>>> = RefCell::default());
        KNOWN.with_borrow_mut(|known| {
            if let Some(word) = known.get(text) {
                return Self::Word(word.clone());
            }
            if known.len() >= MOST_KNOWN_WORDS {
                known.clear();
            }
            let usual = spelling(text).unwrap_or(text);
            let word = Arc::new(Word {
                text: usual.into(),
                stem: Stemmer::create(Algorithm::English).stem(usual).into_owned(),
                is_function: passage::is_function_word(usual),
                is_numeral: values::is_numeral(usual),
            });
            known.insert(text.into(), word.clone());
            Self::Word(word)
        })
    }

    /// Empty for anything but a word.
    pub fn text(&self) -> &str {
        if let Self::Word(word) = self { &word.text } else { "" }
    }

    pub fn is_one_of(&self, words: &str) -> bool {
        is_among(self.text(), words)
    }

    pub fn is_value(&self) -> bool {
        !matches!(self, Self::Word(_) | Self::Mark(_))
    }

    /// Whether a reader who looks for `self` would accept `found`.
    pub fn is_met_by(&self, found: &Self) -> bool {
        match (self, found) {
            // "Cans" are not found in "you can".
            (Self::Word(wanted), Self::Word(found)) => {
                wanted.stem == found.stem && wanted.is_function == found.is_function
            }
            (Self::Word(word), Self::Date { month, .. }) => values::month(&word.text) == Some(*month),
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
