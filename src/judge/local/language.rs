//! Tells English, the only language that the model reads, from the rest.

use crate::language;
use whatlang::{Detector, Lang};

/// A text counts as English unless it clearly is not. A few words in Latin letters are seldom enough to tell.
pub fn is_english(text: &str) -> bool {
    let Some(guess) = whatlang::detect_lang(text).filter(|guess| *guess != Lang::Eng) else { return true };
    // The library's confidence is its lead over the runner-up, so English is made the runner-up.
    let against_english = Detector::with_allowlist(vec![guess, Lang::Eng]).detect(text);
    let is_clear = against_english.is_some_and(|found| found.lang() == guess && found.confidence() >= 1.0);
    !is_clear || is_rich_in_stop_words(text)
}

/// The library counts groups of letters, so in a short text a few names can make it sure of the wrong language.
fn is_rich_in_stop_words(text: &str) -> bool {
    let text = text.to_lowercase();
    let words: Vec<_> = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    words.iter().filter(|word| language::english().grammar.is_stop_word(word)).count() * 3 >= words.len()
}

#[test]
fn english_is_told_from_other_languages() {
    let english = [
        "Shipping cost? Free.",
        "Price? Ten euros.",
        "Do you fly to São Paulo? Yes, we fly to São Paulo daily from Lisbon.",
        "9-17",
        "Who owns the Café del Mar? It is run by Zoë.",
        "Hours? Mon-Fri 9am to 5pm, Saturday mornings, closed Sundays.",
    ];
    let other = [
        "Was kostet der Versand? Die Lieferung ist kostenlos.",
        "¿Puedo cancelar? Sí, puede cancelar con un clic.",
        "Paljonko toimitus maksaa? Toimitus kotiin tai noutopisteeseen maksaa viisi euroa.",
        "Wat kost de bezorging? De bezorging is gratis voor alle bestellingen in het hele land.",
        "送料は？ 無料です。",
        "Сколько стоит? Бесплатно.",
    ];
    assert_eq!((english.map(is_english), other.map(is_english)), ([true; 6], [false; 6]));
}
