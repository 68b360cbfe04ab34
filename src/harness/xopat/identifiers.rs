//! Replaces what identifies a patient in xOpat: a slide's name becomes its viewer's handle, as in xOpat's own chat.

use percent_encoding::percent_decode_str;
use regex::{Captures, Regex, RegexBuilder};
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;
use url::Url;

const MASK: &str = "[patient data]";
const MAX_IDENTIFIERS: usize = 5000;
const MAX_IDENTIFIER_LENGTH: usize = 300;
/// A shorter one counts only as a whole word.
const DISTINCT_LENGTH: usize = 6;
/// Addresses, ids and DICOM names each join the same words in their own way.
const SEPARATOR: &str = r"(?:%(?:25)?[0-7][0-9a-f]|[[:punct:] ])*";

/// The part of an address that holds slides or a whole session.
static SESSION: LazyLock<Regex> =
    crate::pattern!(r#"([?&](?:slides|masks|visuali[sz]ation)=)[^\s"&#\[][^\s"&#]*|(#)(?:%(?:25)?7[Bb]|\{%22|\{")\S*"#);

/// What the page lists.
#[derive(Default, Deserialize)]
pub struct Listed {
    /// The id and the name of each viewer's slide.
    viewers: Vec<Vec<String>>,
    paths: Vec<String>,
    others: Vec<String>,
}

/// They are kept after their slide is closed, since the logs still name it.
#[derive(Default)]
pub struct Identifiers {
    texts: BTreeSet<String>,
    /// By the `letters` of a text.
    handles: BTreeMap<String, String>,
    pattern: Option<Regex>,
}

impl Identifiers {
    pub fn texts(&self) -> impl Iterator<Item = &String> {
        self.texts.iter()
    }

    pub fn add_address(&mut self, address: &Url) {
        let lists = address.query_pairs().filter(|(name, _)| name == "slides" || name == "masks");
        let paths = lists.flat_map(|(_, list)| list.split(',').map(str::to_owned).collect::<Vec<_>>()).collect();
        self.add(Listed { paths, ..Listed::default() });
    }

    pub fn add(&mut self, Listed { viewers, paths, others }: Listed) {
        for (number, names) in (1..).zip(&viewers) {
            self.handles.extend(names.iter().map(|name| (letters(name), format!("viewer-{number}"))));
        }
        let all = viewers
            .iter()
            .flatten()
            .chain(&others)
            .map(String::as_str)
            .chain(paths.iter().flat_map(|path| parts(path)));
        let texts: BTreeSet<_> = all
            .filter(|text| can_identify(text))
            .map(|text| text.trim().chars().take(MAX_IDENTIFIER_LENGTH).collect::<String>())
            .collect();
        if texts.is_subset(&self.texts) {
            return;
        }
        if self.texts.len() > MAX_IDENTIFIERS {
            self.texts.clear();
            self.handles.retain(|key, _| viewers.iter().flatten().any(|name| letters(name) == *key));
        }
        self.texts.extend(texts);
        let mut longest_first: Vec<_> = self.texts.iter().collect();
        longest_first.sort_by_key(|text| std::cmp::Reverse(text.len()));
        // Our own marks match first, so that a text may be redacted twice.
        let marks = [regex::escape(MASK), r"(?-u:\b)viewer-[0-9]+(?-u:\b)".into()];
        let forms: Vec<_> = marks.into_iter().chain(longest_first.into_iter().map(|text| form(text))).collect();
        let mut builder = RegexBuilder::new(&forms.join("|"));
        // With no limit on its size, a pattern made of escaped text always compiles.
        self.pattern =
            Some(builder.case_insensitive(true).size_limit(usize::MAX).build().expect("the pattern is valid"));
    }

    pub fn replace(&self, text: &str) -> String {
        let text = SESSION.replace_all(text, format!("${{1}}${{2}}{MASK}"));
        let Some(pattern) = &self.pattern else { return text.into_owned() };
        let replacement = |found: &Captures| match &found[0] {
            handle if handle.strip_prefix("viewer-").is_some_and(|number| number.parse::<u16>().is_ok()) => {
                handle.into()
            }
            other => self.handles.get(&letters(other)).map_or(MASK, String::as_str).to_owned(),
        };
        pattern.replace_all(&text, replacement).into_owned()
    }
}

/// A path, its folder, and its file's name with and without the ending.
fn parts(path: &str) -> [&str; 4] {
    let (folder, file) = path.rsplit_once(['/', '\\']).unwrap_or_default();
    let file = if file.is_empty() { path } else { file };
    // A folder of one plain word, such as `slides`, is in every address.
    let is_plain = folder.trim_matches('/').chars().all(|letter| letter.is_ascii_lowercase());
    [path, if is_plain { "" } else { folder }, file, file.rsplit_once('.').map_or(file, |(stem, _)| stem)]
}

/// An index or a letter for a sex is in every text, and so are the words that xOpat has for no slide.
fn can_identify(text: &str) -> bool {
    let letters = letters(text);
    let least = if letters.chars().all(|letter| letter.is_ascii_digit()) { 4 } else { 2 };
    letters.chars().count() >= least && !["empty", "unknown", "undefined", "default"].contains(&&*letters)
}

/// What is the same in every spelling of a text.
fn letters(text: &str) -> String {
    let once = percent_decode_str(text).decode_utf8_lossy();
    percent_decode_str(&once).decode_utf8_lossy().to_lowercase().chars().filter(|one| one.is_alphanumeric()).collect()
}

fn form(text: &str) -> String {
    let plain_or_encoded = |letter: char| match letter.is_ascii() {
        true => regex::escape(&letter.to_string()),
        false => {
            let encoded: String = letter.to_string().bytes().map(|byte| format!("%(?:25)?{byte:02x}")).collect();
            format!("(?:{letter}|{encoded})")
        }
    };
    let words = text.split(|letter: char| letter.is_ascii() && !letter.is_ascii_alphanumeric());
    let words: Vec<String> =
        words.filter(|word| !word.is_empty()).map(|word| word.chars().map(plain_or_encoded).collect()).collect();
    let joined = words.join(SEPARATOR);
    if text.len() < DISTINCT_LENGTH && text.is_ascii() { format!(r"(?-u:\b){joined}(?-u:\b)") } else { joined }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn identifiers() -> Identifiers {
        let mut identifiers = Identifiers::default();
        let texts = |texts: &[&str]| texts.iter().map(|text| (*text).to_owned()).collect::<Vec<_>>();
        identifiers.add(Listed {
            viewers: vec![texts(&["__empty__"]), texts(&["Růžena Bílá, liver"])],
            paths: texts(&["ward 7/B-2291/stain.v2.svs", "0", "slides/k9.tif"]),
            others: texts(&["Bílá^Růžena", "F", "19440203", "data"]),
        });
        identifiers
    }

    #[test]
    fn each_spelling_is_replaced_and_a_second_pass_changes_nothing() {
        let cases = [
            ("Opened RŮŽENA BÍLÁ, LIVER.", "Opened viewer-2."),
            ("/info?id=ward%207%2FB-2291%2Fstain.v2.svs&z=0", "/info?id=[patient data]&z=0"),
            ("#v0_ward7B2291stainv2svs_opacity", "#v0_[patient data]_opacity"),
            ("ward-7-B-2291-stain-v2-svs", "[patient data]"),
            ("ls ward 7/B-2291: stain.v2_files", "ls [patient data]: [patient data]_files"),
            ("B%C3%ADl%C3%A1%20R%C5%AF%C5%BEena, F, 19440203", "[patient data], F, [patient data]"),
            ("/v3/slides/info has an empty k9, k90", "/v3/slides/info has an empty [patient data], k90"),
            ("http://a.test/?slides=x.svs,y.svs&lang=cs", "http://a.test/?slides=[patient data]&lang=cs"),
            ("at http://a.test/#%7B%22other%22%7D now", "at http://a.test/#[patient data] now"),
        ];
        let identifiers = identifiers();
        for (text, replaced) in cases {
            assert_eq!(identifiers.replace(text), replaced);
            assert_eq!(identifiers.replace(replaced), replaced);
        }
    }

    #[test]
    fn the_slides_of_an_address_are_known_before_the_page_lists_them() {
        let mut identifiers = Identifiers::default();
        identifiers.add_address(&"http://a.test/?slides=a%2FKral_55.svs,Holub_56.svs".parse().unwrap());
        assert_eq!(identifiers.replace("Kral_55 and Holub_56.svs"), "[patient data] and [patient data]");
    }
}
