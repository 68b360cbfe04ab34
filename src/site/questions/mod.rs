//! Writes the questions that an audit asks, each with the passage that answers it.

mod from_heading;
mod from_model;
mod screen;
mod spread;
#[cfg(test)]
mod tests;

use super::address::{self, Promise};
use super::extract::{Document, QUESTION_MARKS, Section, TitleKind};
use super::{Knowledge, words};
use crate::llm::Model;
use crate::result::Excerpt;
use crate::secret::Redactor;
use crate::widget::{HasWords, key};
use indexmap::IndexMap;
use std::collections::HashSet;

const LONGEST_ANSWER: usize = 4000;
/// A question that has this many different answers depends on the page that it is on.
const MOST_ANSWERS: usize = 3;

#[derive(Debug, Default)]
pub struct Questions {
    /// The best are first, so any start of the list is a good choice.
    pub asked: Vec<SiteQuestion>,
    /// How many there were to choose from.
    pub found: usize,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SiteQuestion {
    pub text: String,
    /// None if the site cannot answer it. Only a model writes those.
    pub answer: Option<Excerpt>,
    /// The site asks it in these very words.
    pub is_verbatim: bool,
    /// The same question in a model's words.
    pub paraphrase: Option<String>,
}

/// Questions are asked in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    Site,
    /// The site asks it, but in a blog or the like, or about changing something of one's own.
    SiteAside,
    Template,
    Subject,
}

struct Candidate<'a> {
    text: String,
    origin: Origin,
    /// The number of its document.
    page: usize,
    section: &'a Section,
}

pub async fn write_questions(
    knowledge: &Knowledge,
    most: usize,
    model: Option<&Model>,
    redactor: &Redactor,
) -> Questions {
    let mut questions = by_rules(knowledge, most);
    if let Some(model) = model.filter(|_| most > 0)
        && let Err(why) = from_model::improve(&mut questions, knowledge, most, model, redactor).await
    {
        questions.warnings.push(format!("The model wrote no questions, so only the site's own were asked. {why}"));
    }
    questions
}

fn by_rules(knowledge: &Knowledge, most: usize) -> Questions {
    let mut found = Vec::new();
    for (page, document) in knowledge.documents.iter().enumerate() {
        found.extend(candidates(page, document));
    }
    // The bot may not speak the language of a translated page.
    let is_foreign = |candidate: &Candidate| is_translation(knowledge, &knowledge.documents[candidate.page]);
    if !found.iter().all(is_foreign) {
        found.retain(|candidate| !is_foreign(candidate));
    }
    let found = without_duplicates(found);
    let to_question = |Candidate { text, origin, page, section }| SiteQuestion {
        text,
        answer: Some(shortened(knowledge.documents[page].excerpt(section), LONGEST_ANSWER)),
        is_verbatim: origin <= Origin::SiteAside,
        paraphrase: None,
    };
    let count = found.len();
    let ordered = spread::over_pages(found, |candidate| (candidate.origin, candidate.page));
    Questions { asked: ordered.into_iter().take(most).map(to_question).collect(), found: count, warnings: Vec::new() }
}

fn is_translation(knowledge: &Knowledge, document: &Document) -> bool {
    let own = knowledge.documents.first().and_then(|first| first.language.as_ref());
    own.zip(document.language.as_ref()).is_some_and(|(own, other)| own != other)
}

fn candidates(page: usize, document: &Document) -> impl Iterator<Item = Candidate<'_>> {
    let promise = match url::Url::parse(&document.place) {
        Ok(url) if address::is_web(&url) => address::promise(&url, ""),
        _ => address::promise_of_name(document.place.rsplit(['/', '\\']).next().unwrap_or_default()),
    };
    let count = |kind| document.sections.iter().filter(|section| section.kind == kind).count();
    // Running text has questions too, which only lead on to its next point.
    let is_list_of_questions = count(TitleKind::Paragraph) >= count(TitleKind::Heading).max(2)
        || (promise == Promise::Faq && count(TitleKind::Paragraph) >= 2);
    let language =
        std::cell::LazyCell::new(move || from_heading::language_of(document).filter(|_| promise != Promise::Aside));
    document.sections.iter().filter_map(move |section| {
        let title = &section.title;
        let is_aside = || promise == Promise::Aside || title.has_words(&words().own_affair);
        let (text, origin) = match section.kind {
            TitleKind::Untitled => return None,
            TitleKind::Paragraph if !is_list_of_questions => return None,
            _ if is_question(section) => (title.clone(), if is_aside() { Origin::SiteAside } else { Origin::Site }),
            _ => from_heading::question(section, (*language)?)?,
        };
        let is_fit = screen::is_fit(&text) && !section.text.has_words(&words().planted);
        is_fit.then_some(Candidate { text, origin, page, section })
    })
}

fn is_question(Section { title, kind, .. }: &Section) -> bool {
    let asks = || title.has_words(&words().interrogative);
    let without_remark =
        title.rsplit_once(" (").filter(|_| title.ends_with(')')).map_or(title.as_str(), |(start, _)| start);
    without_remark.trim_end_matches(['"', '”']).ends_with(QUESTION_MARKS) || (*kind == TitleKind::Question && asks())
}

fn without_duplicates(mut found: Vec<Candidate>) -> Vec<Candidate> {
    found.sort_by_key(|candidate| candidate.origin);
    let mut by_wording = IndexMap::<String, (Candidate, HashSet<&str>)>::new();
    for candidate in found {
        let answer = candidate.section.text.as_str();
        by_wording.entry(wording(&candidate.text)).or_insert((candidate, HashSet::new())).1.insert(answer);
    }
    let is_clear = |(candidate, answers): &(Candidate, HashSet<&str>)| {
        answers.len() == 1 || (answers.len() < MOST_ANSWERS && candidate.origin <= Origin::SiteAside)
    };
    by_wording.into_values().filter(is_clear).map(|(candidate, _)| candidate).collect()
}

/// The same for two spellings of a question, but not for C and C++.
fn wording(question: &str) -> String {
    key(question) + &question.matches(['+', '#']).collect::<String>()
}

/// Cut after a line or a sentence.
fn shortened(mut excerpt: Excerpt, max_bytes: usize) -> Excerpt {
    if excerpt.text.len() > max_bytes {
        let start = &excerpt.text[..excerpt.text.floor_char_boundary(max_bytes)];
        let end = start.rfind('\n').max(start.rfind(". ").map(|at| at + 1)).unwrap_or(start.len());
        excerpt.text.truncate(end);
    }
    excerpt
}
