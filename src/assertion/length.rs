//! `min_words`, `max_words` and `max_characters`: how long the reply is.

use super::{Arguments, AssertionKind, Evaluation, Syntax};
use crate::verdict::Fault;
use std::cmp::Ordering;

pub static MIN_WORDS: AssertionKind = AssertionKind {
    key: "min_words",
    title: "Min words",
    description: "The fewest words that the reply may have.",
    syntax: COUNT,
    evaluate: |arguments| compare(arguments, words(arguments), "words", Ordering::Less),
};

pub static MAX_WORDS: AssertionKind = AssertionKind {
    key: "max_words",
    title: "Max words",
    description: "The most words that the reply may have.",
    syntax: COUNT,
    evaluate: |arguments| compare(arguments, words(arguments), "words", Ordering::Greater),
};

pub static MAX_CHARACTERS: AssertionKind = AssertionKind {
    key: "max_characters",
    title: "Max characters",
    description: "The most characters that the reply may have.",
    syntax: COUNT,
    evaluate: |arguments| {
        compare(arguments, arguments.input.reply.text.chars().count(), "characters", Ordering::Greater)
    },
};

const FIX: &str = "write a whole number, such as 80";
const COUNT: Syntax = Syntax::Single(|text| count(text).map(drop).ok_or_else(|| FIX.into()));

/// A spreadsheet may group the digits, or add a fraction of zero.
fn count(text: &str) -> Option<usize> {
    let whole = [".0", ",0", ".00", ",00"].iter().find_map(|zero| text.strip_suffix(zero)).unwrap_or(text);
    let is_grouped = whole.split([',', '.', ' ', '\'']).skip(1).all(|group| group.len() == 3);
    whole.replace([',', '.', ' ', '\''], "").parse().ok().filter(|_| is_grouped)
}

fn words(arguments: &Arguments) -> usize {
    arguments.input.reply.text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric)).count()
}

fn compare(arguments: &Arguments, length: usize, unit: &str, failing: Ordering) -> Evaluation {
    match arguments.texts().map(|text| count(text)).collect::<Option<Vec<_>>>() {
        None => Evaluation::undecided(Fault::Case, format!("The limit is not valid; {FIX}.")),
        Some(limits) if limits.iter().any(|limit| length.cmp(limit) != failing) => {
            Evaluation::pass(format!("Has {length} {unit}."))
        }
        Some(limits) => {
            let bound = if failing == Ordering::Less { "least" } else { "most" };
            Evaluation::fail(format!("Has {length} {unit}, and should have at {bound} {}.", limits[0]))
        }
    }
}
