mod changes;
mod findings;
mod first_screen;
mod policy;

use super::{ReportInput, html, junit, markdown, summary};
use crate::checks;
use crate::result::RunResult;
use pulldown_cmark::{Event, Options, Parser, Tag};
use regex::Regex;
use serde_json::{Value, json};

const HOSTILE: &str =
    "```\n@ana ![a](https://x.example/a) [b](https://x.example) <img src=x> ##vso[task.complete] \u{1b}[31m";

/// A message that was answered, with these further fields.
fn asked(question: &str, verdict: &str, more: Value) -> Value {
    let fault = (verdict != "PASS").then_some("bot");
    let mut item = json!({
        "question": question, "actual_response": format!("On {question}"), "verdict": verdict, "fault": fault,
        "judge_reasoning": "So it is.", "closed_by": "it ended", "duration_ms": 200,
    });
    item.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    item
}

fn step(flow: &str, index: usize, mut item: Value) -> Value {
    (item["flow"], item["index"], item["clicked"]) = (flow.into(), index.into(), false.into());
    item["name"] = format!("step {}", index + 1).into();
    item
}

/// A run with these categories, whose verdicts follow from their items.
fn tallied(mut categories: Value) -> RunResult {
    for found in categories.as_object_mut().unwrap().values_mut().filter(|found| found["verdict"].is_null()) {
        (found["verdict"], found["detail"]) = ("NOT_RUN".into(), "".into());
    }
    let mut result = RunResult::example().rewritten(|stored| stored["categories"] = categories).unwrap();
    checks::tally_all(&mut result);
    result
}

fn asking(questions: impl IntoIterator<Item = Value>) -> RunResult {
    tallied(json!({ "functional_accuracy": { "qa_pairs": Vec::from_iter(questions) } }))
}

fn as_junit(result: &RunResult, allow_partial: bool) -> String {
    let results = std::slice::from_ref(result);
    (junit::FORMAT.render)(&ReportInput { results, screenshots: &[], as_array: false, allow_partial }).unwrap()
}

fn in_each_format(result: &RunResult) -> [String; 4] {
    let results = std::slice::from_ref(result);
    [
        summary::render(result, false),
        markdown::render(results),
        html::render(results, &[]).unwrap(),
        as_junit(result, false),
    ]
}

/// Each test's name, and what became of it.
fn junit_tests(xml: &str) -> Vec<String> {
    let test = Regex::new(r#"^name="([^"]*)""#).unwrap();
    let line = |case: &str| {
        let kind = ["failure", "error", "skipped"].into_iter().find(|kind| case.contains(&format!("<{kind}")));
        format!("{}: {}", &test.captures(case).unwrap()[1], kind.unwrap_or("passed"))
    };
    xml.split("<testcase ").skip(1).map(line).collect()
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    parts
        .iter()
        .fold(text, |rest, part| rest.split_once(part).unwrap_or_else(|| panic!("{part:?} is not next in:\n{text}")).1);
}

/// No link, picture, markup or mention has come of the texts in it.
fn assert_is_inert(markdown: &str) {
    let mut is_code = false;
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) | Event::Html(_) | Event::InlineHtml(_) => {
                panic!("{event:?}")
            }
            Event::Start(tag) => is_code = matches!(tag, Tag::CodeBlock(_)),
            Event::Text(text) => assert!(is_code || !(text.contains("@ana") || text.contains("https://")), "{text}"),
            _ => {}
        }
    }
}
