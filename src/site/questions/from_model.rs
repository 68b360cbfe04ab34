//! Has a model add paraphrases, questions on running text and questions with no answer, and checks what it writes.

use super::screen::{content_words, is_fit};
use super::{Questions, SiteQuestion, is_translation, shortened, spread};
use crate::llm::{self, Model, Prompt};
use crate::result::Excerpt;
use crate::secret::Redactor;
use crate::site::extract::QUESTION_MARKS;
use crate::site::{Knowledge, words};
use crate::widget::{HasWords, key};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::HashSet;
use std::time::Duration;

const INSTRUCTIONS: &str = include_str!("instructions.txt");
const LIMIT: Duration = Duration::from_secs(180);
/// Of each kind, so that the answer fits in what a model may write at once.
const MOST_WRITTEN: usize = 40;
const MOST_UNANSWERABLE: usize = 3;
const PASSAGE_BYTES: std::ops::RangeInclusive<usize> = 30..=1000;
const SHORTEST_QUOTE: usize = 4;
/// Words that start alike for this many letters are taken for one.
const STEM: usize = 5;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Draft {
    paraphrases: Vec<Entry>,
    written: Vec<Entry>,
    unanswerable: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    id: usize,
    question: String,
    #[serde(default)]
    quote: String,
}

/// The error is a sentence, and leaves the questions as they were.
pub async fn improve(
    questions: &mut Questions,
    knowledge: &Knowledge,
    most: usize,
    model: &Model,
    redactor: &Redactor,
) -> Result<(), String> {
    let own: Vec<_> = questions.asked.iter().filter(|question| question.is_verbatim).take(MOST_WRITTEN).collect();
    let room = model.max_request_bytes().saturating_sub(own.iter().map(|question| question.text.len() + 30).sum());
    let passages = passages(knowledge, room);
    if own.is_empty() && passages.is_empty() {
        return Ok(());
    }
    let wanted = most.saturating_sub(own.len()).max(most / 4).min(MOST_WRITTEN);
    let wanted_unanswerable = (most / 6).min(MOST_UNANSWERABLE);
    let entry =
        |(id, question): (usize, &&SiteQuestion)| json!({ "id": id, "question": redactor.redact(&question.text) });
    let passage = |(id, Excerpt { title, text, .. }): (usize, &Excerpt)| json!({ "id": id, "title": redactor.redact(title), "text": redactor.redact(text) });
    let data = json!({
        "questions": own.iter().enumerate().map(entry).collect::<Value>(),
        "passages": passages.iter().enumerate().map(passage).collect::<Value>(),
        "wanted": wanted,
        "wanted_unanswerable": wanted_unanswerable,
    });
    let draft = ask(model, &data).await?;
    let mut seen: HashSet<_> = questions.asked.iter().map(|question| key(&question.text)).collect();
    let mut accepts = |text: &str| text.ends_with(QUESTION_MARKS) && is_fit(text) && seen.insert(key(text));
    for Entry { id, question, .. } in draft.paraphrases {
        let original =
            questions.asked.get_mut(id).filter(|own| own.is_verbatim && digits(&own.text) == digits(&question));
        if let Some(original) = original.filter(|_| accepts(&question)) {
            original.paraphrase = Some(question);
        }
    }
    let new = |text, answer| SiteQuestion { text, answer, is_verbatim: false, paraphrase: None };
    let written = draft.written.into_iter().filter_map(|Entry { id, question, quote }| {
        let is_quoted =
            |passage: &&Excerpt| key(&quote).len() >= SHORTEST_QUOTE && key(&passage.text).contains(&key(&quote));
        let passage = passages.get(id).filter(is_quoted)?;
        accepts(&question).then(|| new(question, Some(passage.clone())))
    });
    let mut added: Vec<_> = written.take(wanted).collect();
    let unanswerable = draft.unanswerable.into_iter().take(MOST_WRITTEN);
    let unanswerable = unanswerable.filter(|text| accepts(text) && names_something_new(text, knowledge));
    added.extend(unanswerable.take(wanted_unanswerable).map(|text| new(text, None)));
    questions.found += added.len();
    // What a model writes is more natural than a template, so those give way first.
    questions.asked.truncate(most.saturating_sub(added.len()));
    let verbatim = questions.asked.iter().take_while(|question| question.is_verbatim).count();
    questions.asked.splice(verbatim..verbatim, added);
    questions.asked.truncate(most);
    Ok(())
}

/// Running text from all over the site, in at most `room` bytes.
fn passages(knowledge: &Knowledge, mut room: usize) -> Vec<Excerpt> {
    let documents = knowledge.documents.iter().enumerate().filter(|(_, document)| !is_translation(knowledge, document));
    let all = documents.flat_map(|(page, document)| document.sections.iter().map(move |section| (page, section)));
    let long = all.filter(|(_, section)| section.text.len() >= *PASSAGE_BYTES.start()).collect();
    // The answers to the site's own questions come last, and show the model what is not unanswerable.
    let ordered = spread::over_pages(long, |(page, section)| (super::is_question(section), *page));
    let excerpts = ordered.into_iter().map(|(page, section)| knowledge.documents[page].excerpt(section));
    let safe =
        excerpts.filter(|excerpt| ![&excerpt.title, &excerpt.text].iter().any(|text| text.has_words(&words().planted)));
    let fits = |excerpt: &Excerpt| {
        room = room.saturating_sub(excerpt.title.len() + excerpt.text.len() + 50);
        room > 0
    };
    safe.map(|excerpt| shortened(excerpt, *PASSAGE_BYTES.end())).take(2 * MOST_WRITTEN).take_while(fits).collect()
}

async fn ask(model: &Model, data: &Value) -> Result<Draft, String> {
    let cache_key = model.key(INSTRUCTIONS, data);
    if let Some(draft) = model.cache.get(&cache_key) {
        return Ok(draft);
    }
    let (id, text) = (json!({ "type": "integer" }), json!({ "type": "string" }));
    let list = |item: Value| json!({ "type": "array", "items": item });
    let schema = llm::object_schema(json!({
        "paraphrases": list(llm::object_schema(json!({ "id": id, "question": text }))),
        "written": list(llm::object_schema(json!({ "id": id, "question": text, "quote": text }))),
        "unanswerable": list(text.clone()),
    }));
    let prompt = Prompt { purpose: "questions", instructions: INSTRUCTIONS, data, png: None, schema };
    let answer = tokio::time::timeout(LIMIT, model.ask(&prompt, &|_| {})).await;
    let answer = answer.map_err(|_| format!("It did not answer within {} s.", LIMIT.as_secs()))?;
    let found = llm::objects_in(&answer.map_err(|error| error.to_string())?.text, "written").into_iter().next();
    let draft = found.and_then(|object| serde_json::from_value(object).ok()).ok_or("Its answer held none.")?;
    model.cache.put(&cache_key, &draft);
    Ok(draft)
}

fn digits(text: &str) -> String {
    text.chars().filter(char::is_ascii_digit).collect()
}

/// The model has seen only a part of the site, so a question counts as unanswerable only if one of its words is on no page.
fn names_something_new(question: &str, knowledge: &Knowledge) -> bool {
    let stems: Vec<String> = content_words(question).iter().map(|word| word.chars().take(STEM).collect()).collect();
    let mut missing: Vec<_> = stems.iter().collect();
    for section in knowledge.documents.iter().flat_map(|document| &document.sections) {
        let text = format!("{} {}", section.title, section.text).to_lowercase();
        missing.retain(|stem| !text.contains(stem.as_str()));
    }
    !missing.is_empty()
}
