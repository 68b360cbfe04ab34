//! Tells the language of a text, where its words allow that.

use crate::language;
use whatlang::{Lang, Script};

/// So many characters tell a language, and more only cost time.
const SAMPLE: usize = 1500;

/// Letters alone mislead in a short text, so a language's commonest words have a say too.
pub fn language_of(text: &str) -> Option<Lang> {
    let prose = text.split_whitespace().filter(|word| !word.contains(['/', '@', '_']));
    let sample: String = prose.flat_map(|word| word.chars().chain([' '])).take(SAMPLE).collect();
    let (guess, lower) = (whatlang::detect(&sample)?, sample.to_lowercase());
    if guess.script() != Script::Latin {
        return guess.is_reliable().then(|| guess.lang());
    }
    let lists = &language::any().wording.common_words;
    let count = |(code, common): (&String, &language::Words)| {
        let own = lower.split(|sign: char| !sign.is_alphabetic()).filter(|word| common.contains(word));
        Some((own.count(), Lang::from_code(code)?))
    };
    let counts: Vec<_> = lists.iter().filter_map(count).collect();
    let most = counts.iter().map(|(count, _)| *count).max()?;
    let best: Vec<_> = counts.iter().filter(|(count, _)| *count == most).map(|(_, language)| *language).collect();
    match best[..] {
        _ if guess.is_reliable() && (most == 0 || !lists.contains_key(guess.lang().code())) => Some(guess.lang()),
        _ if most > 0 && best.contains(&guess.lang()) => Some(guess.lang()),
        [only] if most > 1 => Some(only),
        _ if most > 1 => whatlang::Detector::with_allowlist(best).detect_lang(&sample),
        _ => None,
    }
}

#[test]
fn a_short_reply_has_a_language_only_if_its_words_show_one() {
    let texts = [
        "We open at 9am on weekdays.",
        "Abrimos a las nueve de la mañana.",
        "Wir sind ab 9 Uhr für Sie da.",
        "9時に開店します。",
    ];
    assert_eq!(texts.map(language_of), [Lang::Eng, Lang::Spa, Lang::Deu, Lang::Jpn].map(Some));
    assert_eq!(["OK", "€4.90", "https://example.com/the/and/of"].map(language_of), [None; 3]);
}
