//! Data sets of questions and reference answers: those of Ragas and DeepEval, and plain ones like them.

use super::document::{self, is_blank, text_at};
use super::notices::quoted;
use super::suite::Turn;
use super::text_match::{Extent, LetterCase, TextMatch};
use super::{Import, Place};
use crate::assertion::{expected_answer, rubric};
use crate::case::sheet::{self, Row, heading, is_question_heading};
use crate::case::{Node, NodeValue};
use crate::matching::Term;

// The names of fields, as `heading` gives them, with the likelier ones first.
const QUESTION: &str = "question userinput input query inputtext questiontext queries inputs instruction";
const REFERENCE: &str = "reference groundtruth groundtruths expectedoutput expectedanswer expectedresponse truth \
    referenceanswer groundtruthanswer expectedreply expectedresult idealanswer correctanswer goldanswer goldenanswer \
    expected ideal target";
/// These may also hold what a bot once said.
const ANSWER: &str = "answer answers response reply output outputtext botresponse a";
const KEYWORDS: &str = "expectedkeywords keywords mustcontain mustinclude";
const CONTEXT: &str = "context contexts retrievalcontext retrievedcontexts referencecontexts";
const TAGS: &str = "tags category";
/// They only label a test.
const LABELS: &str = "id name comments description column1 unnamed0";

/// The first of these fields that the record has, with its name as it is written.
pub fn field<'a>(record: &'a Node, names: &str) -> Option<(&'a str, &'a Node)> {
    let entries: Vec<_> = record.entries().map(|entry| (heading(entry.0), entry)).collect();
    names.split(' ').find_map(|name| entries.iter().find(|(own, _)| own == name).map(|(_, entry)| *entry))
}

pub fn is_among(name: &str, names: &str) -> bool {
    let name = heading(name);
    names.split(' ').any(|known| known == name)
}

pub fn question(record: &Node) -> Option<(&str, &Node)> {
    // "Question #" numbers the questions.
    let mut fields = record.entries().filter(|(name, _)| !name.contains('#'));
    QUESTION
        .split(' ')
        .find_map(|wanted| record.entries().find(|(name, _)| heading(name) == wanted && !name.contains('#')))
        .or_else(|| fields.find(|(name, _)| is_question_heading(name)))
}

pub fn is_header(row: &Row) -> bool {
    row.cells.iter().any(|cell| is_question_heading(cell) || is_among(cell, QUESTION) || is_among(cell, "turns"))
}

pub fn has_reference(record: &Node) -> bool {
    field(record, REFERENCE).is_some()
}

fn is_record(node: &Node) -> bool {
    question(node).is_some_and(|(_, asked)| asked.entries().next().is_none()) || field(node, "turns scenario").is_some()
}

/// Those of a list, of an object that wraps lists, or of an object that has a list for each field.
pub fn records(node: &Node) -> Vec<Node> {
    let unwrapped = |item: &Node| item.get("eval_sample").unwrap_or(item).clone();
    let listed = |list: &Node| {
        let items: Vec<_> = list.items().iter().map(unwrapped).collect();
        if items.iter().any(is_record) { items } else { Vec::new() }
    };
    let is_list = |value: &&Node| matches!(value.value, NodeValue::List(_));
    match question(node).map(|(_, asked)| asked).filter(is_list) {
        Some(asked) if asked.texts().len() == asked.items().len() => {
            let record = |(index, asked): (usize, &Node)| {
                let cells = node.entries().filter(|(_, column)| is_list(column));
                let cells = cells.filter_map(|(name, column)| Some((name, column.items().get(index)?.clone())));
                document::object(Place::of(asked), cells)
            };
            asked.items().iter().enumerate().map(record).collect()
        }
        _ => Some(listed(node))
            .filter(|records| !records.is_empty())
            .unwrap_or_else(|| node.entries().map(|(_, value)| value).filter(is_list).flat_map(listed).collect()),
    }
}

/// A table holds a list as the text of JSON or of Python.
fn structured(value: &Node) -> Node {
    let is_list = |text: &&str| ["['", "[\"", "[{", "{'", "{\""].iter().any(|start| text.starts_with(start));
    let inner = value.text().filter(is_list).and_then(|text| document::embedded(text, Place::of(value)));
    inner.unwrap_or_else(|| value.clone())
}

/// pandas writes a missing value as a word.
fn is_missing(value: &Node) -> bool {
    is_blank(value) || matches!(value.text(), Some("nan" | "NaN" | "N/A" | "n/a"))
}

pub fn read(record: &Node, import: &mut Import) {
    let (place, messages) = (Place::of(record), field(record, "turns").filter(|(_, turns)| !is_blank(turns)));
    let Some((asked_name, asked)) = messages.or(question(record)) else {
        return import.note(place, "This test is left out: it has no message. Write a scenario as one of `goals`");
    };
    let (mut turns, is_conversation) = turns(asked, import);
    let Some(last) = turns.last_mut() else {
        return import.note(place, "This test is left out: it has no message of the user");
    };
    let reference = field(record, REFERENCE).or(field(record, "expectedoutcome")).or(field(record, ANSWER));
    for (name, value) in record.entries().filter(|(name, value)| *name != asked_name && !is_missing(value)) {
        let (place, value) = (Place::of(value), structured(value));
        let texts = value.texts();
        if reference.is_some_and(|(own, _)| own == name) && !texts.is_empty() {
            let kind = if is_conversation { &rubric::KIND } else { &expected_answer::KIND };
            last.assertions.add(place, kind, &texts);
            if is_conversation {
                import
                    .note(place, format!("`{name}` is of the whole conversation, and is now the last reply's rubric"));
            } else if is_among(name, ANSWER)
                && (!is_among(name, "answer answers a") || field(record, CONTEXT).is_some())
            {
                import.note(place, format!("`{name}` is taken for the right answer, but may be what a bot once said"));
            } else if texts.len() > 1 {
                import.note(place, format!("A reply may agree with any one of the texts of `{name}`"));
            }
        } else if is_among(name, KEYWORDS) && !texts.is_empty() {
            let terms = value.text().map_or_else(|| texts.iter().copied().map(Term::from).collect(), sheet::terms);
            terms.iter().for_each(|term| last.assertions.require_any(place, keyword(term)));
            if is_among(name, "keywords") {
                import.note(place, format!("The reply must now hold all of `{name}`"));
            }
        } else if let Some((best, rest)) = best_grade(&value).filter(|_| is_among(name, "rubric rubrics")) {
            last.assertions.add(place, &rubric::KIND, [best]);
            if rest {
                import.note(place, format!("Only the highest score of `{name}` passes"));
            }
        } else if is_among(name, TAGS) {
            last.tags.extend(texts.into_iter().map(String::from));
        } else if is_among(name, CONTEXT) {
            import.note(
                place,
                format!("`{name}` is left out. To hold replies to your documents, name them in `sources`"),
            );
        } else if !is_among(name, LABELS) {
            import.note(place, format!("{} is left out", quoted(name)));
        }
    }
    import.add_conversation(text_at(record, "name").or(text_at(record, "scenario")).unwrap_or_default(), turns);
}

pub fn keyword(term: &Term) -> impl Iterator<Item = TextMatch> {
    term.alternatives().iter().map(|text| TextMatch::literal(text, Extent::Anywhere, LetterCase::Ignored))
}

/// A rubric's text, and whether it has others. Ragas describes each score under a key such as `score5_description`.
fn best_grade(rubric: &Node) -> Option<(&str, bool)> {
    let score = |key: &str| key.replace(|sign: char| !sign.is_ascii_digit(), "").parse::<u32>().ok();
    let graded = rubric.entries().filter_map(|(key, text)| Some((score(key)?, text.text()?)));
    rubric.text().map(|text| (text, false)).or(graded.max().map(|(_, text)| (text, true)))
}

/// The user's messages, and whether they come from a recorded conversation.
fn turns(asked: &Node, import: &mut Import) -> (Vec<Turn>, bool) {
    let messages = structured(asked);
    if !messages.items().iter().any(|message| message.get("content").or(message.get("input")).is_some()) {
        return (asked.texts().into_iter().map(|text| Turn::typed(Place::of(asked), text)).collect(), false);
    }
    let mut turns = Vec::new();
    for message in messages.items() {
        let role = text_at(message, "role").or(text_at(message, "type"));
        match (role, text_at(message, "content").or(text_at(message, "input"))) {
            (Some("user" | "human") | None, Some(text)) => turns.push(Turn::typed(Place::of(message), text)),
            _ => import.note(Place::of(message), "Only the user's messages of a recorded conversation are kept"),
        }
        if let Some((turn, expected)) = turns.last_mut().zip(text_at(message, "expected_output")) {
            turn.assertions.add(Place::of(message), &expected_answer::KIND, [expected]);
        }
    }
    let is_conversation = turns.len() > 1;
    (turns, is_conversation)
}

/// Whether it is a spreadsheet with this tester's own columns, which then keep their meaning.
pub fn read_own_sheet(bytes: &[u8], start: Place, import: &mut Import) -> bool {
    let sheet = sheet::read(bytes);
    let stated = || sheet.questions.iter().flat_map(|question| question.expect.iter());
    // Other tools have these columns too.
    if !sheet.errors.is_empty() || stated().all(|one| [&expected_answer::KIND, &rubric::KIND].contains(&one.kind)) {
        return false;
    }
    import.note_all(start, sheet.warnings);
    sheet.questions.into_iter().for_each(|question| import.add_question(start, question));
    true
}
