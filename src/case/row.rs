//! One line of the JSON Lines that the `judge` command reads: a reply, and what was expected of it.

use super::Ids;
use super::fields::{Checker, fold_key, unknown_key};
use super::json;
use super::problem::{Diagnostic, Problem};
use super::tree::{Node, Value};
use crate::assertion::{self, EarlierTurn, Expectation, JudgeInput, graceful, remembers};
use crate::reply::Reply;

/// Besides those of the assertions.
const KEYS: [&str; 9] = [
    "id",
    "skip",
    "question",
    "response",
    "actual_response",
    "kind",
    "sources",
    "earlier_question",
    "earlier_response",
];

pub struct Row {
    /// As it was written; the line's number if there is none.
    pub id: serde_json::Value,
    /// The rules to leave out.
    pub skip: Vec<&'static str>,
    /// The message is one that the bot should decline.
    pub is_fallback: bool,
    /// The texts that must support the reply.
    pub sources: Vec<String>,
    question: String,
    reply: Reply,
    expect: Expectation,
    earlier: Option<EarlierTurn>,
}

impl Row {
    pub fn reply_mut(&mut self) -> &mut Reply {
        &mut self.reply
    }

    pub fn input(&self) -> JudgeInput<'_> {
        JudgeInput { earlier: self.earlier.as_ref(), ..JudgeInput::new(&self.question, &self.expect, &self.reply) }
    }
}

#[derive(serde::Deserialize)]
struct Identity {
    id: serde_json::Value,
}

/// Other keys are the user's own, such as labels, and are passed over unless they are an expectation misspelt.
pub fn read_row(line: &str, number: usize, ids: &Ids) -> Result<Row, Vec<Diagnostic>> {
    let mut checker = Checker::default();
    let nodes = json::parse(line, 0).map_err(|problem| located(vec![problem], line, number))?;
    let [node] = &nodes[..] else {
        return Err(located(
            vec![Problem::new(0, "this is not one JSON object", "put exactly one on each line")],
            line,
            number,
        ));
    };
    let row = checker.row(node, line, number, ids);
    row.filter(|_| checker.errors.is_empty()).ok_or_else(|| located(checker.errors, line, number))
}

fn located(problems: Vec<Problem>, line: &str, number: usize) -> Vec<Diagnostic> {
    problems.into_iter().map(|problem| Diagnostic { line: number, ..problem.locate(line) }).collect()
}

impl Checker {
    fn row(&mut self, node: &Node, line: &str, number: usize, ids: &Ids) -> Option<Row> {
        let assertions = assertion::public_kinds().map(|kind| kind.key);
        let keys: Vec<_> = KEYS.into_iter().chain(assertions.clone()).collect();
        let (fields, others) = self.open_object(node, "the row", &keys)?;
        for known in assertions.filter(|key| fields.get(key).is_none()) {
            let typos = others.iter().filter(|entry| {
                entry.key.len() < 40 && strsim::osa_distance(&fold_key(&entry.key), &fold_key(known)) <= 2
            });
            self.refuse(typos.map(|entry| unknown_key(entry, Some(known))));
        }
        // A reply may be empty, and so may a probe.
        let mut text = |key: &str, node: Option<&Node>| match node.map(|node| (&node.value, node.at)) {
            Some((Value::Text(text), _)) => Some(text.clone()),
            found => {
                self.error(
                    found.map_or(fields.at, |(_, at)| at),
                    format!("`{key}` is missing, or is not text"),
                    format!("write \"{key}\": \"…\""),
                );
                None
            }
        };
        let question = text("question", fields.get("question"));
        let response = text("response", fields.get("response").or(fields.get("actual_response")));
        let earlier = fields
            .get("earlier_question")
            .map(|_| ["earlier_question", "earlier_response"].map(|key| text(key, fields.get(key))));
        let earlier =
            earlier.and_then(|[question, response]| Some(EarlierTurn { question: question?, answer: response? }));
        let is_fallback = fields.get("kind").is_some_and(|kind| kind.value == Value::Text("fallback".into()));
        let of_probe =
            fields.get("earlier_question").map(|_| &remembers::KIND).or(is_fallback.then_some(&graceful::KIND));
        let (mut expect, skip) =
            (self.expectation(&fields, fields.get("no_reply").is_some()), self.skip(&fields, &ids.rules, "rule"));
        of_probe.into_iter().for_each(|kind| expect.add(kind, []));
        let written = fields.get("id").map(|id| match (serde_json::from_str::<Identity>(line), &id.value) {
            (Ok(Identity { id }), _) => id,
            (_, Value::Text(text)) => text.as_str().into(),
            _ => number.into(),
        });
        let reply = Reply { text: response?, ..Reply::default() };
        Some(Row {
            id: written.unwrap_or(number.into()),
            skip,
            is_fallback,
            sources: self.texts(fields.items("sources"), "sources"),
            question: question?,
            reply,
            expect,
            earlier,
        })
    }
}
