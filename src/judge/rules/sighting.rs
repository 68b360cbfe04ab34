//! Where in a reply each term stands, for a report to mark.

use super::Exchange;
use super::terms::{self, Presence};
use crate::case::{Expectation, Term};
use crate::result::Reply;
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// In a longer reply, a term in another spelling is not looked for.
const MOST_WORDS: usize = 2000;

pub struct Sighting<'a> {
    pub term: &'a Term,
    pub is_forbidden: bool,
    pub presence: Presence,
    /// In bytes. None too for a term that only a link's target holds.
    pub place: Option<Range<usize>>,
}

pub fn sight<'a>(question: &str, expect: &'a Expectation, reply: &Reply) -> Vec<Sighting<'a>> {
    let exchange = Exchange::new(question, expect, reply);
    let terms = expect
        .must_contain
        .iter()
        .map(|term| (term, false))
        .chain(expect.must_not_contain.iter().map(|term| (term, true)));
    let sighting = |(term, is_forbidden)| {
        let presence = terms::presence(term, &exchange);
        let place = (presence != Presence::Absent)
            .then(|| as_written(term, &reply.text).or_else(|| narrowed(term, &reply.text)))
            .flatten();
        Sighting { term, is_forbidden, presence, place }
    };
    terms.map(sighting).collect()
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
    let holds = |part: Range<usize>| {
        let reply = Reply { text: text[part].into(), ..Reply::default() };
        terms::is_mentioned(term, &Exchange::new("", &Expectation::default(), &reply))
    };
    let last = words.partition_point(|word| !holds(0..word.end));
    let end = words.get(last)?.end;
    Some(words[words[..=last].partition_point(|word| holds(word.start..end)).checked_sub(1)?].start..end)
}

#[test]
fn a_term_is_found_in_the_replys_own_spelling() {
    let terms = ["monday", "5pm", "Café", "refund"].map(|text| Term::One(text.into()));
    let expect = Expectation { must_contain: terms.into(), ..Expectation::default() };
    let reply =
        Reply { text: "Our CAFE (Mondayville) opens on Monday, from nine until 17:00.".into(), ..Reply::default() };
    let marked: Vec<_> =
        sight("When?", &expect, &reply).into_iter().map(|one| one.place.map(|place| &reply.text[place])).collect();
    assert_eq!(marked, [Some("Monday"), Some("17:00"), Some("CAFE"), None]);
}
