//! promptfoo's tests, from its tables and from its YAML, JSON and JSON Lines.

use super::{Document, Import, Place};
use crate::assertion::{Expectation, expected_answer, must_contain, must_not_contain};
use crate::case::Node;
use crate::case::sheet::{Row, is_question_heading};
use crate::matching::Term;
use regex::Regex;
use std::sync::LazyLock;

/// A cell that starts with none of these types is compared for equality.
static CELL: LazyLock<Regex> = crate::pattern!(
    r"(?s)^((?:not-)?(?:i?contains(?:-\w+)*|is-[\w-]+|equals|similar|regex|starts-with|grade|llm-rubric|g-eval|factuality|javascript|fn|eval|python|ruby|file|webhook|latency|cost|levenshtein|rouge-\w|bleu|gleu|meteor|perplexity[\w-]*|classifier|moderation|answer-relevance|context-\w+|model-graded-[\w-]+))(\([\d.]+\))?(?::\s*(.*))?$"
);

pub fn is_header(row: &Row) -> bool {
    row.cells.iter().any(|cell| cell.starts_with("__expected"))
}

pub fn read_table(file: &str, header: &Row, rows: &[Row], import: &mut Import) {
    for row in rows {
        let (place, mut variables, mut expect) = (Place { file, line: row.number }, Vec::new(), Expectation::default());
        for (column, cell) in row.filled() {
            match header.cell(column) {
                name if name.starts_with("__expected") => {
                    let found = CELL.captures(cell);
                    let part = |index| found.as_ref().and_then(|found| found.get(index)).map(|part| part.as_str());
                    let (kind, value) = part(1).map_or(("equals", cell), |kind| (kind, part(3).unwrap_or_default()));
                    let is_list = kind.ends_with("-all") || kind.ends_with("-any");
                    let values = if is_list { value.split(',').map(str::trim).collect() } else { vec![value] };
                    assertion(kind, &values, part(2).is_some(), &mut expect)
                        .into_iter()
                        .for_each(|change| import.leave(&place, change));
                }
                name if name.starts_with("__") => import.leave(&place, format!("`{name}` has no equivalent")),
                name => variables.push((name, cell)),
            }
        }
        add(&place, &variables, expect, import);
    }
}

/// Whether it is a configuration, a list of tests or one test.
pub fn read_document(document: &Document, node: &Node, import: &mut Import) -> bool {
    let tests = node.get("tests").unwrap_or(node).items();
    if node.get("tests").is_none() && tests.iter().all(|test| test.get("vars").is_none()) {
        return false;
    }
    for (key, value) in node
        .entries()
        .filter(|(key, _)| node.get("tests").is_some() && !["tests", "defaultTest", "description"].contains(key))
    {
        import.leave(&document.place(value), format!("`{key}` has no equivalent"));
    }
    for test in tests {
        if let Some(reference) = test.text() {
            import.leave(
                &document.place(test),
                format!("The tests of {reference} are left out; import that file itself"),
            );
            continue;
        }
        let (mut variables, mut expect) = (Vec::<(&str, &str)>::new(), Expectation::default());
        for (key, value) in [Some(test), node.get("defaultTest")].into_iter().flatten().flat_map(Node::entries) {
            match key {
                "vars" => {
                    let fresh: Vec<_> =
                        value.entries().filter(|(name, _)| variables.iter().all(|(own, _)| own != name)).collect();
                    variables.extend(
                        fresh
                            .into_iter()
                            .flat_map(|(name, given)| given.texts().into_iter().map(move |text| (name, text))),
                    );
                }
                "assert" => {
                    for stated in value.items() {
                        let is_moot = |(key, value): &(&str, &Node)| {
                            *key == "transform" || (*key == "weight" && value.text() == Some("0"))
                        };
                        if let Some((key, _)) = stated.entries().find(is_moot) {
                            import.leave(&document.place(stated), format!("This check is left out, for its `{key}`"));
                            continue;
                        }
                        let (kind, values) = (
                            stated.get("type").and_then(Node::text).unwrap_or("$ref"),
                            stated.get("value").map(Node::texts),
                        );
                        let change = assertion(
                            kind,
                            &values.unwrap_or_default(),
                            stated.get("threshold").is_some(),
                            &mut expect,
                        );
                        change.into_iter().for_each(|change| import.leave(&document.place(stated), change));
                    }
                }
                "description" => {}
                _ => import.leave(&document.place(value), format!("`{key}` has no equivalent")),
            }
        }
        add(&document.place(test), &variables, expect, import);
    }
    true
}

/// The question is the variable that is named like one, or else the only one. A list of values gives a question each.
fn add(place: &Place, variables: &[(&str, &str)], expect: Expectation, import: &mut Import) {
    let only = variables.first().filter(|(first, _)| variables.iter().all(|(name, _)| name == first));
    let Some((asked, _)) = variables.iter().find(|(name, _)| is_question_heading(name)).or(only) else {
        return import
            .leave(place, "The test is left out: none of its variables is named `question`, `input` or `query`");
    };
    for (name, text) in variables {
        match name == asked {
            true if text.starts_with("file://") || text.contains("{{") => {
                import.leave(place, format!("\"{text}\" is left out: it names a file or is a template"))
            }
            true => import.add_question(place, text, expect.clone()),
            false => import.leave(place, format!("The variable `{name}` is not sent")),
        }
    }
}

/// Adds what it can, and says what was changed or left out.
fn assertion(kind: &str, values: &[&str], has_threshold: bool, expect: &mut Expectation) -> Option<String> {
    let texts: Vec<_> =
        values.iter().filter(|value| !value.trim().is_empty()).map(|value| value.trim().to_owned()).collect();
    let each = texts.iter().cloned().map(Term::One);
    let is_plain = !texts.is_empty() && !texts.iter().any(|text| text.contains("{{") || text.starts_with("file://"));
    let change = match &*kind.replace("icontains", "contains") {
        _ if !is_plain => Some("has no equivalent"),
        "contains" | "contains-all" => {
            expect.add(&must_contain::KIND, each);
            None
        }
        "contains-any" => {
            expect.add(&must_contain::KIND, Term::any_of(texts.clone()));
            None
        }
        "not-contains" | "not-contains-any" => {
            expect.add(&must_not_contain::KIND, each);
            None
        }
        "starts-with" => {
            expect.add(&must_contain::KIND, each);
            Some("is checked anywhere in the reply")
        }
        "equals" | "similar" | "factuality" | "model-graded-factuality" if !expect.has(&expected_answer::KIND) => {
            expect.add(&expected_answer::KIND, each);
            (kind == "equals")
                .then_some("is judged by meaning")
                .or(has_threshold.then_some("is judged by meaning, with no threshold"))
        }
        _ => Some("has no equivalent"),
    };
    change.map(|change| format!("The check `{kind}` {change}"))
}
