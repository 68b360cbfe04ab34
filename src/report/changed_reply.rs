//! A reply that has changed since the baseline: which item it is, and its old and new text with the difference marked.

use super::entry::Entry;
use super::quote::shortened;
use super::title;
use crate::result::{ChangedReply, Difference, DifferenceKind, RunResult};
use regex::Regex;
use serde::Serialize;
use similar::{Algorithm, DiffTag};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

/// That of their list among the lists of a comparison.
pub const TITLE: &str = "Changed";
/// In characters. It also bounds the time that marking takes.
const LONGEST_TEXT: usize = 3000;

pub struct Change<'a> {
    pub reply: &'a ChangedReply,
    /// Its item's place among those of the run. A result that was cut or edited may have lost it.
    pub place: Option<usize>,
    pub name: String,
}

/// One of the two replies.
#[derive(Serialize)]
pub struct Side {
    pub pieces: Vec<Piece>,
    /// The links and buttons that the other lacks, each with its kind.
    pub parts: Vec<(&'static str, String)>,
}

#[derive(Serialize)]
pub struct Piece {
    pub text: String,
    pub is_marked: bool,
}

pub fn list<'a>(result: &'a RunResult, entries: &[Entry]) -> Vec<Change<'a>> {
    let Some(comparison) = result.comparison.as_ref().filter(|found| !found.changed.is_empty()) else {
        return Vec::new();
    };
    let mut places = HashMap::<_, Vec<_>>::new();
    for (place, entry) in entries.iter().enumerate().rev() {
        for attempt in entry.item.attempts() {
            let same = places.entry((entry.check, &*entry.item.message, &*attempt.reply.text)).or_default();
            same.extend((same.last() != Some(&place)).then_some(place));
        }
    }
    let change = |reply: &'a ChangedReply| {
        let place = places.get_mut(&(&*reply.category, &*reply.question, &*reply.now_response)).and_then(Vec::pop);
        Change { reply, place, name: place.map_or_else(|| title(&reply.question), |place| entries[place].name()) }
    };
    comparison.changed.iter().map(change).collect()
}

/// The old reply and the new. What is only reworded is left unmarked, so that the change stands out.
pub fn sides(reply: &ChangedReply) -> [Side; 2] {
    let texts = [&reply.before_response, &reply.now_response].map(|text| shortened(text, LONGEST_TEXT));
    let (mut spans, mut parts) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()]);
    let mut has_unplaced = false;
    for difference in reply.differences.iter().filter(|one| one.kind != DifferenceKind::Language) {
        let quotes = quotes(difference);
        for (side, marks) in differing_words(&quotes).into_iter().enumerate().filter(|(at, _)| !quotes[*at].is_empty())
        {
            let start = texts[side].find(&quotes[side]);
            match difference.kind {
                DifferenceKind::Button => {
                    parts[side].push(("Button", quotes[side].clone()));
                    continue;
                }
                DifferenceKind::Link => parts[side].push(("Link", quotes[side].clone())),
                // A sentence is quoted without its references and addresses.
                _ => has_unplaced |= start.is_none(),
            }
            spans[side]
                .extend(start.into_iter().flat_map(|at| marks.iter().map(move |own| at + own.start..at + own.end)));
        }
    }
    if has_unplaced {
        spans = differing_words(&texts);
    }
    [0, 1].map(|side| Side { pieces: pieces(&texts[side], &spans[side]), parts: std::mem::take(&mut parts[side]) })
}

/// Only the words of one difference, old and new.
pub fn excerpts(difference: &Difference) -> [Side; 2] {
    let quotes = quotes(difference);
    let spans = differing_words(&quotes);
    [0, 1].map(|side| Side { pieces: pieces(&quotes[side], &spans[side]), parts: Vec::new() })
}

/// Each side on one line, marked as `git diff --word-diff` does.
pub fn as_text([old, new]: [Side; 2]) -> [String; 2] {
    [(old, "[-", "-]"), (new, "{+", "+}")]
        .map(|(side, open, close)| side.render(str::to_owned, |text| format!("{open}{text}{close}"), "; "))
}

impl Side {
    pub fn render(&self, plain: impl Fn(&str) -> String, marked: impl Fn(&str) -> String, gap: &str) -> String {
        let piece = |piece: &Piece| if piece.is_marked { marked(&piece.text) } else { plain(&piece.text) };
        let parts = self.parts.iter().map(|(kind, text)| format!("{gap}{kind}: {}", marked(text)));
        self.pieces.iter().map(piece).chain(parts).collect::<String>().replace('\n', " ")
    }
}

fn quotes(difference: &Difference) -> [String; 2] {
    [&difference.old, &difference.new].map(|text| shortened(text.as_deref().unwrap_or_default().trim(), LONGEST_TEXT))
}

/// In a script that has no spaces, each character is taken for a word.
fn words(text: &str) -> impl Iterator<Item = regex::Match<'_>> {
    static WORD: LazyLock<Regex> = crate::pattern!(r"[^\s\p{Han}\p{Hiragana}\p{Katakana}]+|\S");
    WORD.find_iter(text)
}

/// For each text, the places of the words that the other lacks.
fn differing_words(texts: &[String; 2]) -> [Vec<Range<usize>>; 2] {
    let found = texts.each_ref().map(|text| words(text).collect::<Vec<_>>());
    let [old, new] = found.each_ref().map(|words| words.iter().map(|word| word.as_str()).collect::<Vec<_>>());
    let mut spans = [Vec::new(), Vec::new()];
    for (tag, old, new) in similar::capture_diff_slices(Algorithm::Myers, &old, &new).iter().map(|op| op.as_tag_tuple())
    {
        for (side, run) in [old, new].into_iter().enumerate().filter(|_| tag != DiffTag::Equal) {
            let run = found[side].get(run).unwrap_or_default();
            spans[side].extend(run.first().zip(run.last()).map(|(first, last)| first.start()..last.end()));
        }
    }
    spans
}

/// A mark takes whole words, and neighbours share one.
fn pieces(text: &str, spans: &[Range<usize>]) -> Vec<Piece> {
    let (mut marks, mut follows_mark) = (Vec::<Range<usize>>::new(), false);
    for word in words(text) {
        let is_marked = spans.iter().any(|span| span.start < word.end() && word.start() < span.end);
        match marks.last_mut().filter(|_| follows_mark) {
            _ if !is_marked => {}
            Some(mark) => mark.end = word.end(),
            None => marks.push(word.range()),
        }
        follows_mark = is_marked;
    }
    let edges: Vec<_> =
        [0].into_iter().chain(marks.iter().flat_map(|mark| [mark.start, mark.end])).chain([text.len()]).collect();
    let pieces = edges.windows(2).enumerate().filter(|(_, edges)| edges[0] < edges[1]);
    pieces.map(|(at, edges)| Piece { text: text[edges[0]..edges[1]].into(), is_marked: at % 2 == 1 }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use DifferenceKind::{Button, Claim, Language, Link, Value};
    use proptest::prelude::*;

    fn changed(before: &str, now: &str, differences: &[(DifferenceKind, &str, &str)]) -> ChangedReply {
        let given = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        let differences =
            differences.iter().map(|&(kind, old, new)| Difference { kind, old: given(old), new: given(new) });
        let (category, question) = Default::default();
        let (before_response, now_response) = (before.into(), now.into());
        ChangedReply { category, question, before_response, now_response, differences: differences.collect() }
    }

    #[test]
    fn the_change_is_marked_and_the_rewording_is_not() {
        let differences = [
            (Value, "It costs £4.", "It costs £9."),
            (Claim, "", "You get a gift card."),
            (Button, "Hi", ""),
            (Link, "", "/gifts"),
        ];
        let reply = changed("Hi there! It costs £4.", "Hello! It costs £9. You get a gift card.", &differences);
        let wanted = [
            "Hi there! It costs [-£4.-]; Button: [-Hi-]",
            "Hello! It costs {+£9. You get a gift card.+}; Link: {+/gifts+}",
        ];
        assert_eq!(as_text(sides(&reply)), wanted);
    }

    #[test]
    fn a_sentence_that_is_not_quoted_whole_is_marked_by_its_words_and_another_language_not_at_all() {
        let reply = changed(
            "Order AB-1 takes 3 days.",
            "Order AB-1 takes 5 days.",
            &[(Value, "Order takes 3", "Order takes 5")],
        );
        assert_eq!(as_text(sides(&reply)), ["Order AB-1 takes [-3-] days.", "Order AB-1 takes {+5+} days."]);
        assert_eq!(as_text(sides(&changed("Hello", "Hola", &[(Language, "English", "Spanish")]))), ["Hello", "Hola"]);
        let reply = changed("运费是4元", "运费是9元", &[(Value, "运费是4元", "运费是9元")]);
        assert_eq!(as_text(sides(&reply)), ["运费是[-4-]元", "运费是{+9+}元"]);
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn marking_keeps_all_of_both_texts(texts in prop::array::uniform4("[aé店 \n]{0,12}")) {
            let [before, now, old, new] = &texts;
            let shown = sides(&changed(before, now, &[(Value, old, new)]))
                .map(|side| side.pieces.into_iter().map(|piece| piece.text).collect::<String>());
            prop_assert_eq!(&shown, &texts[..2]);
        }
    }
}
