//! Writes the numbers of a text in digits, for the languages whose numerals a table of words cannot hold.

use crate::language::{Language, PerLanguage};
use regex::{Captures, Regex};
use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

/// A lone "one" is an article in these languages.
const SMALLEST: f64 = 2.0;

struct Piece<'a> {
    text: &'a str,
    is_other_word: bool,
}

impl text2num::Token for &Piece<'_> {
    fn text(&self) -> Cow<'_, str> {
        self.text.into()
    }

    fn text_lowercase(&self) -> Cow<'_, str> {
        self.text.into()
    }

    fn not_a_number_part(&self) -> bool {
        self.is_other_word
    }
}

/// The text is in lower case, and has its accents.
pub fn in_digits(text: String, language: &'static Language) -> String {
    static INTERPRETER: PerLanguage<Option<text2num::Language>> =
        PerLanguage::new(|language| text2num::get_interpreter_for(language.numbers.numerals.as_deref()?));
    static PIECE: LazyLock<Regex> = crate::pattern!(r"\p{L}+(?:-\p{L}+)*|[^\p{L}\s]+|\n");
    let Some(interpreter) = INTERPRETER.of(language) else {
        return if language.numbers.counters.iter().next().is_some() { of_kanji(&text, language) } else { text };
    };
    let spans: Vec<Range<usize>> = PIECE.find_iter(&text).map(|piece| piece.range()).collect();
    let piece = |span: &Range<usize>| {
        let is_other_word = language.numbers.not_numerals.contains(&text[span.clone()]);
        Piece { text: &text[span.clone()], is_other_word }
    };
    let pieces: Vec<_> = spans.iter().map(piece).collect();
    let (mut written, mut done) = (String::new(), 0);
    // An ordinal is as often a day of the week or a unit of time.
    for number in text2num::find_numbers(pieces.iter(), interpreter, SMALLEST).iter().filter(|one| !one.is_ordinal) {
        // "2 million" is left to the table of scales.
        if !text[..spans[number.start].start].trim_end_matches(' ').ends_with(|sign: char| sign.is_ascii_digit()) {
            written += &format!("{}{}", &text[done..spans[number.start].start], number.value);
            done = spans[number.end - 1].end;
        }
    }
    written + &text[done..]
}

/// These characters are in many other words too, so they count only before a counter.
fn of_kanji(text: &str, language: &Language) -> String {
    static NUMBER: LazyLock<Regex> =
        crate::pattern!(r"[0-9]*[〇一二三四五六七八九十百千万][0-9〇一二三四五六七八九十百千万]{0,15}");
    let digits = |found: &Captures| {
        let rest = &text[found.get_match().end()..];
        if !language.numbers.counters.iter().any(|counter| rest.starts_with(counter)) {
            return found[0].to_owned();
        }
        let (mut total, mut group, mut last) = (0.0, 0.0, None::<f64>);
        for sign in found[0].chars() {
            let place = |signs: &str| signs.chars().position(|own| own == sign);
            match (place("〇一二三四五六七八九").or(place("0123456789")), place("十百千")) {
                (Some(digit), _) => last = Some(last.unwrap_or_default() * 10.0 + digit as f64),
                (_, Some(power)) => group += last.take().unwrap_or(1.0) * 10_f64.powi(power as i32 + 1),
                _ => (total, group) = (total + (group + last.take().unwrap_or_default()).max(1.0) * 10_000.0, 0.0),
            }
        }
        (total + group + last.unwrap_or_default()).to_string()
    };
    NUMBER.replace_all(text, digits).into_owned()
}

#[test]
fn numerals_become_digits_and_other_words_stay() {
    use whatlang::Lang;
    let texts = [
        (Lang::Deu, "ein paket in einundzwanzig tagen, zwei oder drei", "ein paket in 21 tagen, 2 oder 3"),
        (Lang::Fra, "quatre-vingt-dix jours, 2 millions", "90 jours, 2 millions"),
        (Lang::Por, "na segunda-feira, trinta e cinco reais", "na segunda-feira, 35 reais"),
        (Lang::Jpn, "一律二千五百円で十四日、1万2000円", "一律2500円で14日、12000円"),
    ];
    for (lang, text, wanted) in texts {
        assert_eq!(in_digits(text.into(), crate::language::words_of(lang)), wanted);
    }
}
