//! Turns a heading into a question, where that gives a natural one.

use super::Origin;
use crate::language::{self, Language};
use crate::site::extract::{Document, Section};
use crate::site::words;
use crate::widget::HasWords;
use regex::Regex;
use std::sync::LazyLock;

/// A longer text is about more than one question can ask.
const LONGEST_ANSWER: usize = 1500;
const LONGEST_FACT: usize = 600;
const SAMPLE: usize = 600;

/// The words of the document's language, if it has templates of its own.
pub fn language_of(document: &Document) -> Option<&'static Language> {
    let sample: String =
        document.sections.iter().flat_map(|section| section.text.chars().chain([' '])).take(SAMPLE).collect();
    let lang = language::of_page(document.language.as_deref().unwrap_or_default(), &sample);
    language::is_known(lang).then(|| language::words_of(lang))
}

pub fn question(Section { title, text, .. }: &Section, language: &'static Language) -> Option<(String, Origin)> {
    static PLAIN: LazyLock<Regex> = crate::pattern!(r"^[\p{L}][\p{L}\d'’&, -]+$");
    static FIGURE: LazyLock<Regex> = crate::pattern!(r"[$€£¥₹] ?\d|\d ?[%€]|\d[:.]\d\d ?[ap-]|\d ?[ap]m\b");
    let (site, title) = (&language.site, title.trim_end_matches([':', '.']));
    if !PLAIN.is_match(title) || text.len() > LONGEST_ANSWER || language::word_count(text) < 4 {
        return None;
    }
    let subject = in_running_text(title, text, language);
    let has_figure = FIGURE.is_match(text) || text.has_words(&words().quantity);
    let template = site.templates.iter().find(|(heading, _)| heading.is_match(&subject));
    let (question, origin) = match template {
        Some((heading, question)) => (heading.replace(&subject, question).into_owned(), Origin::Template),
        None if has_figure && text.len() <= LONGEST_FACT && names_subject(title, language) => {
            (site.about.replace("$1", &subject), Origin::Subject)
        }
        None => return None,
    };
    let mut letters = question.chars();
    Some((letters.next()?.to_uppercase().chain(letters).collect(), origin))
}

fn names_subject(title: &str, language: &Language) -> bool {
    let is_command = title.has_words(&language.labels.order) || title.has_words(&words().command);
    title.split(' ').count() <= 4
        && !title.contains(char::is_numeric)
        && !is_command
        && !title.has_words(&language.site.no_subject)
}

/// As a reader would write it: a word keeps its capital only if it is a name in the text below.
fn in_running_text(title: &str, text: &str, language: &Language) -> String {
    let is_name = |word: &str| {
        let is_shouted = !title.contains(char::is_lowercase) && word.len() > 3;
        let follows_word = |(at, _): (usize, &str)| text[..at].trim_end_matches(' ').ends_with(char::is_lowercase);
        word == "I"
            || language.spelling.capitalises_nouns
            || (!is_shouted && word.chars().skip(1).any(char::is_uppercase))
            || text.match_indices(word).any(follows_word)
    };
    let reworded = title.split(' ').map(|word| {
        let lower = word.to_lowercase();
        match language.site.first_person.iter().find(|(theirs, _)| *theirs == lower) {
            Some((_, ours)) => ours.clone(),
            None if is_name(word) => word.into(),
            None => lower,
        }
    });
    reworded.collect::<Vec<_>>().join(" ")
}
