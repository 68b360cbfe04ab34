//! Copilot Studio's evaluation sets, and the test sets of its Kit.

use super::{Import, Place};
use crate::assertion::{Expectation, expected_answer, must_contain, must_not_contain};
use crate::case::Action;
use crate::case::sheet::{Row, heading, is_question_heading, terms};
use crate::matching::Term;

const EXPECTED: [&str; 2] = ["expectedresponse", "expectedanswer"];
const METHOD: [&str; 2] = ["testingmethod", "testmethod"];
/// They are read, or only label a test.
const OTHER_KNOWN: [&str; 9] = [
    "name",
    "agenttestset",
    "copilottestset",
    "testtype",
    "comparisonoperator",
    "order",
    "parent",
    "parenttest",
    "criticality",
];

pub fn is_header(row: &Row) -> bool {
    row.cells.iter().any(|cell| is_question_heading(cell))
        && row.cells.iter().any(|cell| EXPECTED.contains(&&*heading(cell)))
}

pub fn read_table(file: &str, header: &Row, rows: &[Row], import: &mut Import) {
    let headings: Vec<_> = header.cells.iter().map(|cell| heading(cell)).collect();
    let asked = header.cells.iter().position(|cell| is_question_heading(cell)).unwrap_or_default();
    let mut conversations: Vec<(&str, Vec<_>)> = Vec::new();
    for row in rows {
        let place = Place { file, line: row.number };
        let cell = |names: &[&str]| {
            headings.iter().position(|name| names.contains(&&**name)).map_or("", |column| row.cell(column))
        };
        if heading(cell(&["testtype"])) == "multiturn" {
            conversations.push((cell(&["name"]), Vec::new()));
            continue;
        }
        for (column, _) in row.filled().filter(|(column, _)| *column != asked) {
            let name = headings.get(column).map_or("", String::as_str);
            if !(EXPECTED.contains(&name) || METHOD.contains(&name) || OTHER_KNOWN.contains(&name)) {
                import.leave(&place, format!("\"{}\" has no equivalent in a browser", header.cell(column)));
            }
        }
        let method =
            if heading(cell(&["testtype"])) == "generativeanswers" { "generative answers" } else { cell(&METHOD) };
        let method =
            [method, cell(&["comparisonoperator"]), if cell(&["testtype"]).is_empty() { "" } else { "Equals" }]
                .into_iter()
                .find(|method| !method.is_empty())
                .unwrap_or_default();
        let (expect, change) = expectation(method, cell(&EXPECTED));
        change.into_iter().for_each(|change| import.leave(&place, change));
        // A child test names its parent, or else follows it.
        let parent = cell(&["parent", "parenttest"]);
        let conversation = conversations.iter_mut().rfind(|(name, _)| parent.is_empty() || *name == parent);
        match (cell(&["order"]).parse::<u32>(), conversation) {
            (Ok(order), Some((_, turns))) if !row.cell(asked).is_empty() => {
                turns.push((order, (place, Action::Type(row.cell(asked).into()), expect)))
            }
            (Ok(_), None) => import.leave(&place, "This step is left out: no Multi-turn test stands above it"),
            _ => import.add_question(&place, row.cell(asked), expect),
        }
    }
    for (name, mut turns) in conversations {
        turns.sort_by_key(|(order, _)| *order);
        import.add_conversation(name, turns.into_iter().map(|(_, turn)| turn).collect());
    }
}

/// Also says how it differs from the original, if it does.
fn expectation(method: &str, expected: &str) -> (Expectation, Option<String>) {
    let (mut expect, whole) = (Expectation::default(), Term::One(expected.into()));
    let change = match &*heading(method) {
        _ if expected.is_empty() => return (expect, None),
        "keywordmatch" => return (expect.and(&must_contain::KIND, terms(expected)), None),
        name @ ("contains" | "beginswith" | "endswith") => {
            expect.add(&must_contain::KIND, [whole]);
            (name != "contains").then_some("is checked anywhere in the reply")
        }
        name if name.starts_with("doesnot") => {
            expect.add(&must_not_contain::KIND, [whole]);
            (name != "doesnotcontain").then_some("is checked anywhere in the reply")
        }
        name => {
            expect.add(&expected_answer::KIND, [whole]);
            match name {
                "" | "comparemeaning" | "similarity" | "textsimilarity" => None,
                "generativeanswers" => Some("is taken to hold a sample answer; rewrite it if it holds instructions"),
                _ => Some("is judged by meaning against the expected response"),
            }
        }
    };
    (expect, change.map(|change| format!("\"{method}\" {change}")))
}
