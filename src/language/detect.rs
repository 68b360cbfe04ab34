//! Tells the language of a text, where its words allow that.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;
use whatlang::{Detector, Lang, Script};

/// So many characters tell a language, and more only cost time.
const SAMPLE: usize = 1500;
/// A shorter reply may be a name or a title, so its message has a say too.
const FEWEST_WORDS: usize = 4;
/// Many pages declare the language of their template. So many words of text show their real one.
const WORDS_OF_A_PAGE: usize = 30;

/// So many different words of a language show it in a text of any length.
const MOST_NEEDED: usize = 10;

static COMMON: LazyLock<HashMap<&str, Vec<Lang>>> = LazyLock::new(|| {
    let mut languages = HashMap::<_, Vec<_>>::new();
    for (code, words) in &super::any().wording.common_words {
        words.iter().for_each(|word| languages.entry(word).or_default().extend(Lang::from_code(code)));
    }
    languages
});

/// Two characters of a script without spaces count as one word.
pub fn word_count(text: &str) -> usize {
    let is_unspaced = |sign: &char| matches!(sign, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}');
    text.split_whitespace().count() + text.chars().filter(is_unspaced).count() / 2
}

/// Letters alone mislead in a short text, so a language's commonest words have a say too.
pub fn of(text: &str) -> Option<Lang> {
    let prose = text.split_whitespace().filter(|word| !word.contains(['/', '@', '_']) || !word.is_ascii());
    let sample: String = prose.flat_map(|word| word.chars().chain([' '])).take(SAMPLE).collect();
    if sample.chars().filter(|sign| matches!(sign, 'ぁ'..='ゖ')).count() * 10 > sample.chars().count() {
        return Some(Lang::Jpn);
    }
    let lower = sample.to_lowercase();
    let words: Vec<_> = lower.split(|sign: char| !sign.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let mut counts = HashMap::<_, usize>::new();
    HashSet::<_>::from_iter(&words)
        .into_iter()
        .filter_map(|word| COMMON.get(*word))
        .flatten()
        .for_each(|lang| *counts.entry(*lang).or_default() += 1);
    let ordinary: String = sample.split_whitespace().filter(|word| !word.starts_with(char::is_uppercase)).collect();
    let shown = super::any().wording.own_letters.iter().filter(|(_, own)| ordinary.contains(|sign| own.contains(sign)));
    shown.filter_map(|(code, _)| Lang::from_code(code)).for_each(|lang| *counts.entry(lang).or_default() += 1);
    let most = counts.values().copied().max().unwrap_or_default();
    let best: Vec<_> = Lang::all().iter().copied().filter(|lang| counts.get(lang) == Some(&most)).collect();
    // Most texts end here, before the slower guess.
    if best == [Lang::Eng] && most > 1 && (most * 6 >= words.len() || most >= MOST_NEEDED) {
        return Some(Lang::Eng);
    }
    let guess = whatlang::detect(&sample)?;
    let is_listed = super::any().wording.common_words.contains_key(guess.lang().code());
    match best[..] {
        // Their letters are much alike, and these two are the likeliest.
        _ if guess.script() == Script::Cyrillic && !guess.is_reliable() => {
            Detector::with_allowlist(vec![Lang::Rus, Lang::Ukr]).detect_lang(&sample)
        }
        _ if guess.script() != Script::Latin => {
            (guess.is_reliable() || words.len() >= FEWEST_WORDS).then(|| guess.lang())
        }
        _ if guess.is_reliable() && (most == 0 || !is_listed) => Some(guess.lang()),
        _ if best.contains(&Lang::Eng) && !guess.is_reliable() && words.iter().all(|word| word.is_ascii()) => {
            Some(Lang::Eng)
        }
        _ if best.contains(&guess.lang()) => Some(guess.lang()),
        [only] if most > 1 => Some(only),
        _ if most > 1 => Detector::with_allowlist(best).detect_lang(&sample),
        // English has no such letters, but in a name or two.
        _ if !counts.contains_key(&Lang::Eng)
            && words.iter().filter(|word| !word.is_ascii()).count() * 4 > words.len() =>
        {
            Some(guess.lang())
        }
        _ => None,
    }
}

/// None if it is too short to tell by, or has only names.
pub fn of_sentence(text: &str) -> Option<Lang> {
    let ordinary = text.split_whitespace().filter(|word| !word.starts_with(char::is_uppercase));
    let ordinary =
        ordinary.filter(|word| word.contains(char::is_alphabetic)).take(FEWEST_WORDS).map(word_count).sum::<usize>();
    (word_count(text) >= FEWEST_WORDS && ordinary > 1).then(|| of(text))?
}

/// How many of its words are among the commonest of a language.
fn count_in(text: &str, lang: Lang) -> usize {
    let lower = text[..text.floor_char_boundary(SAMPLE)].to_lowercase();
    let words = lower.split(|sign: char| !sign.is_alphabetic()).filter_map(|word| COMMON.get(word));
    words.filter(|languages| languages.contains(&lang)).count()
}

/// Its own, unless that is not `lead` times as likely as the one that its context suggests.
fn in_context(text: &str, own: Lang, likely: Lang, lead: usize) -> Lang {
    let has_its_script = || whatlang::detect_script(text).is_some_and(|script| script.langs().contains(&likely));
    let is_without_kana = (own, likely) == (Lang::Cmn, Lang::Jpn) && word_count(text) < WORDS_OF_A_PAGE;
    let is_unlisted = !super::any().wording.common_words.contains_key(own.code())
        && count_in(text, likely) == 0
        && word_count(text) >= FEWEST_WORDS * 2;
    let is_plain = is_unlisted || count_in(text, own) > count_in(text, likely) * lead || !has_its_script();
    if is_plain && !is_without_kana { own } else { likely }
}

/// That of a text which is usually in another's language, as an expected answer is in its reply's.
pub fn of_text_beside(text: &str, usual: Lang) -> Lang {
    of_sentence(text).filter(|own| *own != usual).map_or(usual, |own| in_context(text, own, usual, 2))
}

/// English, if neither shows another.
pub fn of_reply(message: &str, reply: &str) -> Lang {
    match of_sentence(reply) {
        Some(Lang::Eng) => Lang::Eng,
        Some(own) => of(&format!("{message} {reply}")).map_or(own, |of_both| in_context(reply, own, of_both, 1)),
        None => of_sentence(&format!("{message} {reply}")).or_else(|| of_sentence(message)).unwrap_or(Lang::Eng),
    }
}

/// That of a tag such as `de-CH`.
pub fn of_tag(tag: &str) -> Option<Lang> {
    let code = tag.split(['-', '_']).next()?.trim().to_lowercase();
    // Each of these stands for a group, of which one language is known.
    Lang::from_code(match isolang::Language::from_639_1(&code).map_or(&*code, |language| language.to_639_3()) {
        "zho" => "cmn",
        "nor" => "nob",
        "fas" => "pes",
        code => code,
    })
}

/// By its text, or else by the tag that it declares.
pub fn of_page(tag: &str, text: &str) -> Lang {
    // Names and initials are common words in some language or other.
    let words = text.split(|sign: char| !sign.is_alphabetic()).filter(|word| word.starts_with(char::is_lowercase));
    let distinct = Vec::from_iter(HashSet::<_>::from_iter(words.take(SAMPLE / 10))).join(" ");
    let is_shown = |lang: &Lang| {
        let is_listed = super::any().wording.common_words.contains_key(lang.code()) && *lang != Lang::Jpn;
        *lang == Lang::Eng || !is_listed || count_in(&distinct, *lang) > count_in(&distinct, Lang::Eng).max(1)
    };
    let by_text = of_sentence(text).filter(is_shown);
    by_text.filter(|_| word_count(text) >= WORDS_OF_A_PAGE).or_else(|| of_tag(tag)).or(by_text).unwrap_or(Lang::Eng)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_reply_has_a_language_only_if_its_words_show_one() {
        let texts = [
            "We open at 9am on weekdays.",
            "Abrimos a las nueve de la mañana.",
            "Wir sind ab 9 Uhr für Sie da.",
            "9時に開店します。",
        ];
        assert_eq!(texts.map(of), [Lang::Eng, Lang::Spa, Lang::Deu, Lang::Jpn].map(Some));
        assert_eq!(["OK", "€4.90", "https://example.com/the/and/of"].map(of), [None; 3]);
    }

    #[test]
    fn a_name_or_a_value_is_in_the_language_of_its_question() {
        let pairs = [
            ("Who painted it?", "Leonardo da Vinci", Lang::Eng),
            ("Do you fly to São Paulo?", "Yes, daily from Rio de Janeiro.", Lang::Eng),
            ("Hours?", "Mon-Fri 9am to 5pm, Saturday mornings, closed Sundays.", Lang::Eng),
            ("", "Parking costs £4 a day.", Lang::Eng),
            ("Pode me informar?", "A sessão dura meia hora no total.", Lang::Por),
            ("Was kostet der Versand?", "4,90 €", Lang::Deu),
            ("Do you take PayPal?", "Nous n'acceptons pas PayPal.", Lang::Fra),
            ("Tar ni PayPal?", "Vi tar inte PayPal.", Lang::Swe),
            ("Сколько стоит доставка?", "Она бесплатная.", Lang::Rus),
        ];
        assert_eq!(pairs.map(|(message, reply, _)| of_reply(message, reply)), pairs.map(|(.., lang)| lang));
    }

    #[test]
    fn a_page_s_text_outweighs_its_tag_once_there_is_enough_of_it() {
        assert_eq!(of_page("", "Tea House Hae New cups in stock. OK Mia MI Avaa keskustelu"), Lang::Eng);
        let text = "Wir sind ab 9 Uhr für Sie da. ";
        assert_eq!(
            [of_page("en", &text.repeat(4)), of_page("fr-CA", text), of_page("", text)],
            [Lang::Deu, Lang::Fra, Lang::Deu]
        );
    }
}
