//! An inverted index of the sources, ranked by BM25.

use super::sentences::sentences;
use crate::language::{self, Lang, Language};
use crate::matching::{self, Figures, Statement};
use crate::result::Excerpt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::OnceLock;
use std::time::Instant;

/// In bytes, which is about 80 words. The entailment model was trained on premises of a few sentences.
const PASSAGE_LENGTH: usize = 500;
const LONGEST_TITLE: usize = 300;
/// Only this many passages are scored, found by the rarest terms, so a search takes no longer in a larger index.
const MOST_CANDIDATES: usize = 400;
/// The language is told from the starts of so many excerpts, each of so many bytes.
const MOST_SAMPLES: usize = 8;
const SAMPLE_LENGTH: usize = 200;
const MOST_QUERY_TERMS: usize = 200;
/// What two neighbouring terms count for, beside each of them alone.
const PAIR_WEIGHT: f32 = 0.3;
/// What a term of a claim's question counts for, beside one of the claim.
const CONTEXT_WEIGHT: f32 = 0.4;
/// BM25's usual constants. A passage is short, so a term counts once however often it is there.
const K1: f32 = 1.2;
const B: f32 = 0.75;

pub struct Index {
    /// That of most of its text.
    pub lang: Lang,
    excerpts: Vec<Excerpt>,
    passages: Vec<Passage>,
    /// The hash of a term or a pair of terms, and a passage that has it. Sorted.
    postings: Vec<(u32, u32)>,
    mean_length: f32,
}

/// A few whole sentences of an excerpt.
struct Passage {
    excerpt: usize,
    span: Range<usize>,
    /// In terms.
    length: usize,
    /// Few passages are ever found, so each is parsed only then.
    parsed: OnceLock<Box<Parsed>>,
}

pub(super) struct Parsed {
    pub title: Statement,
    pub sentences: Vec<(String, Statement)>,
    pub figures: Figures,
}

/// The hashes of a text's terms and of each two that are neighbours, with their weights.
fn keys(text: &str, language: &'static Language) -> Vec<(u32, f32)> {
    let (mut keys, mut previous) = (Vec::new(), None::<u32>);
    matching::for_each_term(text, language, |term| {
        let mut hasher = DefaultHasher::new();
        term.hash(&mut hasher);
        let key = hasher.finish() as u32;
        keys.push((key, 1.0));
        keys.extend(previous.replace(key).map(|previous| (previous.rotate_left(13) ^ key, PAIR_WEIGHT)));
    });
    keys
}

fn short_title(excerpt: &Excerpt) -> &str {
    &excerpt.title[..excerpt.title.floor_char_boundary(LONGEST_TITLE)]
}

impl Index {
    pub fn new(excerpts: impl IntoIterator<Item = Excerpt>) -> Self {
        let started = Instant::now();
        let excerpts: Vec<_> = excerpts.into_iter().collect();
        let spread = excerpts.iter().step_by(excerpts.len() / MOST_SAMPLES + 1);
        let starts = spread.flat_map(|Excerpt { title, text, .. }| {
            [title, text].map(|text| &text[..text.floor_char_boundary(SAMPLE_LENGTH)])
        });
        let lang = language::of_reply("", &starts.collect::<Vec<_>>().join(" "));
        let language = language::words_of(lang);
        let (mut passages, mut postings) = (Vec::new(), Vec::new());
        for (place, excerpt) in excerpts.iter().enumerate() {
            let (title, mut spans) = (keys(short_title(excerpt), language), Vec::<Range<usize>>::new());
            for sentence in sentences(&excerpt.text) {
                match spans.last_mut().filter(|span| sentence.end - span.start <= PASSAGE_LENGTH) {
                    Some(span) => span.end = sentence.end,
                    None => spans.push(sentence),
                }
            }
            for span in spans {
                let own = keys(&excerpt.text[span.clone()], language);
                postings.extend(own.iter().chain(&title).map(|(key, _)| (*key, passages.len() as u32)));
                let length = (own.len() + title.len()).div_ceil(2);
                passages.push(Passage { excerpt: place, span, length, parsed: OnceLock::new() });
            }
        }
        postings.sort_unstable_by_key(|(key, passage)| u64::from(*key) << 32 | u64::from(*passage));
        postings.dedup();
        let total: usize = passages.iter().map(|passage| passage.length).sum();
        let mean_length = total.max(1) as f32 / passages.len().max(1) as f32;
        tracing::debug!("indexed {} passages in {} s", passages.len(), started.elapsed().as_secs_f64());
        Self { lang, excerpts, passages, postings, mean_length }
    }

    fn language(&self) -> &'static Language {
        language::words_of(self.lang)
    }

    /// The excerpt that best fits a question. None if they share no term.
    pub fn best(&self, question: &str) -> Option<&Excerpt> {
        let found = self.search(question, "", 10).into_iter().map(|at| &self.excerpts[self.passages[at].excerpt]);
        let asked = keys(question, self.language());
        found.min_by_key(|excerpt| keys(short_title(excerpt), self.language()) != asked)
    }

    /// Whether the text stands in the sources just as it is written. It reads them all, so it is for rare questions.
    pub fn holds(&self, text: &str) -> bool {
        !text.is_empty()
            && self.excerpts.iter().any(|excerpt| excerpt.text.contains(text) || excerpt.title.contains(text))
    }

    /// Whether each term of the text is somewhere in the sources.
    pub(super) fn has_terms(&self, text: &str) -> bool {
        keys(text, self.language())
            .iter()
            .filter(|(_, weight)| *weight > PAIR_WEIGHT)
            .all(|(key, _)| !self.postings_of(*key).is_empty())
    }

    fn postings_of(&self, key: u32) -> &[(u32, u32)] {
        let rest = &self.postings[self.postings.partition_point(|(known, _)| *known < key)..];
        &rest[..rest.partition_point(|(known, _)| *known == key)]
    }

    /// The places of the passages that best fit the text, best first.
    pub(super) fn search(&self, text: &str, context: &str, most: usize) -> Vec<usize> {
        let context = keys(context, self.language()).into_iter().map(|(key, weight)| (key, weight * CONTEXT_WEIGHT));
        let mut query: Vec<_> = keys(text, self.language()).into_iter().chain(context).take(MOST_QUERY_TERMS).collect();
        query.sort_by_key(|(key, _)| *key);
        query.dedup_by_key(|(key, _)| *key);
        let weighted = |(key, weight): (u32, f32)| {
            let postings = self.postings_of(key);
            let (all, having) = (self.passages.len() as f32, postings.len() as f32);
            (postings, weight * (1.0 + (all - having + 0.5) / (having + 0.5)).ln())
        };
        let mut lists: Vec<_> = query.into_iter().map(weighted).filter(|(postings, _)| !postings.is_empty()).collect();
        lists.sort_by_key(|(postings, _)| postings.len());
        let rarest = lists.iter().flat_map(|(postings, _)| *postings).take(MOST_CANDIDATES);
        let mut candidates: Vec<_> = rarest.map(|(_, passage)| *passage).collect();
        candidates.sort_unstable();
        candidates.dedup();
        let scored = |passage: u32| {
            let has = |postings: &[(u32, u32)]| postings.binary_search_by_key(&passage, |(_, known)| *known).is_ok();
            let sum: f32 = lists.iter().filter(|(postings, _)| has(postings)).map(|(_, weight)| weight).sum();
            let length = self.passages[passage as usize].length as f32 / self.mean_length;
            (passage as usize, sum / (1.0 + K1 * (1.0 - B + B * length)))
        };
        let mut ranked: Vec<_> = candidates.into_iter().map(scored).collect();
        ranked.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        ranked.into_iter().take(most).map(|(passage, _)| passage).collect()
    }

    /// The first few passages, which are all that a small source has.
    pub(super) fn first_passages(&self, most: usize) -> Range<usize> {
        0..self.passages.len().min(most)
    }

    /// The excerpt that a passage is part of, and its bytes in that excerpt's text.
    pub fn place(&self, passage: usize) -> (&Excerpt, Range<usize>) {
        let Passage { excerpt, span, .. } = &self.passages[passage];
        (&self.excerpts[*excerpt], span.clone())
    }

    /// A passage as an excerpt of its own.
    pub(super) fn excerpt(&self, passage: usize) -> Excerpt {
        let (whole, span) = self.place(passage);
        Excerpt { url: whole.url.clone(), title: short_title(whole).into(), text: whole.text[span].into() }
    }

    pub(super) fn parsed(&self, passage: usize) -> &Parsed {
        self.passages[passage].parsed.get_or_init(|| {
            let Excerpt { title, mut text, .. } = self.excerpt(passage);
            // A line break inside a sentence is only a wrapped line.
            let spans = sentences(&text);
            for span in &spans {
                let unwrapped = text[span.clone()].replace('\n', " ");
                text.replace_range(span.clone(), &unwrapped);
            }
            let parse =
                |span: Range<usize>| (text[span.clone()].to_owned(), Statement::new(&text[span], self.language()));
            let sentences = spans.into_iter().map(parse).collect();
            Box::new(Parsed {
                title: Statement::new(&title, self.language()),
                sentences,
                figures: Figures::new(&title, &text, self.language()),
            })
        })
    }
}
