//! All that has been read, with what repeats from page to page kept once.

use super::extract::{Document, Section};
use crate::result::Excerpt;
use std::collections::{HashMap, HashSet};

/// A line is boilerplate if it is on this many pages, and on half of all.
const FEWEST_REPEATS: usize = 3;

#[derive(Default)]
pub struct Knowledge {
    /// Pages and source files.
    pub pages_read: usize,
    /// A sentence for each bound that cut the reading short.
    pub limits_hit: Vec<String>,
    pub warnings: Vec<String>,
    /// In an audit, the chat's page is first.
    pub(super) documents: Vec<Document>,
    places: HashSet<String>,
}

impl Knowledge {
    pub fn excerpts(&self) -> impl Iterator<Item = Excerpt> {
        self.documents.iter().flat_map(|document| document.sections.iter().map(|section| document.excerpt(section)))
    }

    /// Of the pages that have text, without the files.
    pub fn addresses(&self) -> Vec<String> {
        let pages = self.documents.iter().filter(|document| !document.is_empty() && document.place.contains("://"));
        pages.map(|document| document.place.clone()).collect()
    }

    pub fn add(&mut self, mut document: Document) {
        if self.places.insert(document.place.clone()) {
            document.links = Vec::new();
            self.documents.push(document);
            self.pages_read += 1;
        }
    }

    pub(super) fn note_limit(&mut self, sentence: String) {
        if !self.limits_hit.contains(&sentence) {
            self.limits_hit.push(sentence);
        }
    }

    /// Call it once everything has been added.
    pub fn without_repeats(mut self) -> Self {
        let boilerplate = self.boilerplate();
        let (mut seen_lines, mut seen_sections) = (HashSet::new(), HashSet::new());
        for document in &mut self.documents {
            for Section { text, .. } in &mut document.sections {
                // Right under a heading, the same words are a fact about another subject.
                let mut is_kept = |(place, line): &(usize, &str)| {
                    !boilerplate.contains(*line) || seen_lines.insert((*line).to_owned()) || *place == 0
                };
                *text =
                    text.lines().enumerate().filter(&mut is_kept).map(|(_, line)| line).collect::<Vec<_>>().join("\n");
            }
            document.sections.retain(|section| seen_sections.insert(fingerprint(&(&section.title, &section.text))));
        }
        self
    }

    fn boilerplate(&self) -> HashSet<String> {
        let mut pages = HashMap::<&str, usize>::new();
        for document in &self.documents {
            let lines: HashSet<_> = document.sections.iter().flat_map(|section| section.text.lines()).collect();
            lines.into_iter().for_each(|line| *pages.entry(line).or_default() += 1);
        }
        let fewest = FEWEST_REPEATS.max(self.documents.len() / 2);
        pages.into_iter().filter(|(_, count)| *count >= fewest).map(|(line, _)| line.to_owned()).collect()
    }
}

pub(super) fn fingerprint(value: &impl std::hash::Hash) -> u64 {
    std::hash::BuildHasher::hash_one(&std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default(), value)
}

#[cfg(test)]
impl Knowledge {
    pub(super) fn of_html(pages: &[&str]) -> Self {
        let mut knowledge = Self::default();
        for (number, html) in pages.iter().enumerate() {
            knowledge.add(Document::read(format!("https://example.com/{number}"), html, super::Format::Html));
        }
        knowledge.without_repeats()
    }
}

#[test]
fn what_every_page_repeats_is_kept_once_and_a_shared_fact_stays_with_each_subject() {
    let pages = ["Oolong", "Sencha", "Assam"]
        .map(|tea| format!("<h2>{tea}</h2><p>It costs £5.<p>Spring sale now on!<h2>Our promise</h2><p>Always fresh."));
    let knowledge = Knowledge::of_html(&pages.each_ref().map(String::as_str));
    let excerpts: Vec<_> = knowledge.excerpts().map(|excerpt| format!("{}: {}", excerpt.title, excerpt.text)).collect();
    let first = "Oolong: It costs £5.\nSpring sale now on!";
    assert_eq!(excerpts, [first, "Our promise: Always fresh.", "Sencha: It costs £5.", "Assam: It costs £5."]);
}
