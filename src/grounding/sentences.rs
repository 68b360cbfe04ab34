//! Cuts a text into sentences, and keeps their places.

use crate::matching::is_stop_of_date;
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// In bytes. A longer run is cut at a space, so that no step takes long on text without stops.
const LONGEST: usize = 800;

static END: LazyLock<Regex> = crate::pattern!(r#"[.!?…]+["'”’»)*_]*[ \t\u{a0}]+|\n|[。！？]"#);

/// They have no space at either end, and none is empty.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut start) = (Vec::new(), 0);
    for end in END.find_iter(text).map(|end| end.range()).chain(std::iter::once(text.len()..text.len())) {
        if is_inside_sentence(&text[start..end.start], &text[end.clone()], &text[end.end..])
            || is_stop_of_date(text, end.start)
        {
            continue;
        }
        while start < end.end {
            let mut cut = end.end;
            if cut - start > LONGEST {
                cut = text.floor_char_boundary(start + LONGEST);
                cut = text[start..cut].rfind(' ').map_or(cut, |space| start + space + 1);
            }
            found.extend(Some(trimmed(text, start..cut)).filter(|sentence| !sentence.is_empty()));
            start = cut;
        }
    }
    found
}

pub fn trimmed(text: &str, span: Range<usize>) -> Range<usize> {
    let start = span.end - text[span.clone()].trim_start().len();
    start..start + text[start..span.end].trim_end().len()
}

/// A line that was only wrapped goes on, and so does a sentence after an abbreviation or the number of an item.
fn is_inside_sentence(before: &str, mark: &str, after: &str) -> bool {
    if mark == "\n" {
        let goes_on = after.trim_start_matches(' ').starts_with(char::is_lowercase);
        return goes_on && before.len() > 50 && before.ends_with(|c: char| c.is_alphanumeric() || c == ',');
    }
    if mark.trim_end() != "." {
        return false;
    }
    let tail = &before[before.ceil_char_boundary(before.len().saturating_sub(8))..];
    let word = tail.rsplit([' ', '(', '\n']).next().unwrap_or_default();
    let is_number = !word.is_empty() && word.len() <= 2 && word.bytes().all(|byte| byte.is_ascii_digit());
    let is_short = word.len() <= 4 && word.starts_with(char::is_alphabetic);
    let is_title = word.len() <= 2 && word.starts_with(char::is_uppercase) && before.len() > word.len();
    let is_abbreviation = word.contains('.') || word.starts_with(char::is_uppercase);
    (is_number && before.len() <= 8 && before.trim_start() == word)
        || is_title
        || crate::language::any().claims.abbreviations.contains(word)
        || (is_short && is_abbreviation && after.starts_with(char::is_lowercase))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_end_of_a_sentence_cuts() {
        let text = "We do. It is **£4.50**. Ask Dr. Lee, e.g. at 9 a.m. today!\n1. Pay\n送料は？無料です。";
        let cut: Vec<_> = sentences(text).into_iter().map(|span| &text[span]).collect();
        let wanted =
            ["We do.", "It is **£4.50**.", "Ask Dr. Lee, e.g. at 9 a.m. today!", "1. Pay", "送料は？", "無料です。"];
        assert_eq!(cut, wanted);
    }

    #[test]
    fn every_character_but_space_is_in_one_short_sentence() {
        let mut random = fastrand::Rng::with_seed(7);
        let pieces = ["é", "word", ". ", "A", "\n", "1", "。", " ", "?", "😊", "\u{a0}", &"ü".repeat(500)];
        for _ in 0..300 {
            let text: String = (0..random.usize(..40)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let spans = sentences(&text);
            let joined: String = spans.iter().map(|span| &text[span.clone()]).collect();
            assert_eq!(joined.replace(char::is_whitespace, ""), text.replace(char::is_whitespace, ""));
            assert!(spans.iter().all(|span| span.len() <= LONGEST));
        }
    }
}
