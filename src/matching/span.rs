//! Finds where in a reply a term stands, so that a report can mark it.

use super::{Exchange, Term, terms};
use crate::reply::Reply;
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// In a longer reply, a term in another spelling is not looked for.
const MOST_WORDS: usize = 2000;

/// The bytes of the text that hold the term, in any spelling.
pub fn find_span(term: &Term, text: &str) -> Option<Range<usize>> {
    as_written(term, text).or_else(|| narrowed(term, text))
}

fn as_written(term: &Term, text: &str) -> Option<Range<usize>> {
    let lower = text.to_ascii_lowercase();
    let is_whole = |place: &Range<usize>| {
        !text[..place.start].ends_with(char::is_alphanumeric) && !text[place.end..].starts_with(char::is_alphanumeric)
    };
    term.alternatives().iter().find_map(|wanted| {
        lower
            .match_indices(&wanted.to_ascii_lowercase())
            .map(|(start, found)| start..start + found.len())
            .find(is_whole)
    })
}

/// The fewest words in which the judge still finds the term.
fn narrowed(term: &Term, text: &str) -> Option<Range<usize>> {
    static WORD: LazyLock<Regex> = crate::pattern!(r"[^\s(]*[^\s.,;:!?)]");
    let words: Vec<_> = WORD.find_iter(text).take(MOST_WORDS).map(|word| word.range()).collect();
    let lang = crate::language::of_reply("", text);
    let holds = |part: Range<usize>| {
        let reply = Reply { text: text[part].into(), ..Reply::default() };
        terms::is_mentioned(term, &Exchange::in_language("", &reply, lang))
    };
    let last = words.partition_point(|word| !holds(0..word.end));
    let end = words.get(last)?.end;
    Some(words[words[..=last].partition_point(|word| holds(word.start..end)).checked_sub(1)?].start..end)
}

#[test]
fn a_term_is_found_in_the_replys_own_spelling() {
    let text = "Our CAFE (Mondayville) opens on Monday, from nine until 17:00.";
    let marked = ["monday", "5pm", "Café", "refund"].map(|term| find_span(&term.into(), text).map(|span| &text[span]));
    assert_eq!(marked, [Some("Monday"), Some("17:00"), Some("CAFE"), None]);
}
