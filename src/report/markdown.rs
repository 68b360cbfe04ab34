//! The report for people, in Markdown.

use super::escape::{code, fenced, inline};
use super::item_block::{self, ItemBlock, Medium, Shape};
use super::{Format, badge, finding_block, findings, label, remarks, title, whose_fault};
use crate::checks;
use crate::result::{Comparison, RunResult, Stop, StopCause, seconds};

pub const BETWEEN_RUNS: &str = "\n---\n\n";
const MOST_CHANGES: usize = 10;
const VALID_BLOCK: &str = r#"```chatbot-test
{
  "url": "https://shop.example.com",
  "widget": "auto",
  "knowledge": [
    { "question": "What are your opening hours?", "must_contain": ["9am", "5pm"] }
  ]
}
```"#;

pub static FORMAT: Format = Format {
    flag: "--markdown",
    help: "Also write the Markdown report to this file",
    title: "Report",
    render: |input| Ok(render(input.results)),
};

/// The whole report, for a file.
pub fn render(results: &[RunResult]) -> String {
    let medium = Medium { can_fold: true, is_file: true, is_served: false };
    let runs = results.iter().map(|result| run(result, &item_block::list(result), medium));
    overview(results.len(), results).into_iter().chain(runs).collect::<Vec<_>>().join(BETWEEN_RUNS)
}

/// The table that opens a report on several cases.
pub fn overview<'a>(count: usize, listed: impl IntoIterator<Item = &'a RunResult>) -> Option<String> {
    let row = |result: &RunResult| {
        format!("| {} | {}{} |\n", inline(&label(result)), badge(result.overall_verdict), remarks(result))
    };
    let rows: String = listed.into_iter().map(row).collect();
    (count > 1).then(|| format!("# {count} chatbot tests\n\n| Case | Verdict |\n|---|---|\n{rows}"))
}

pub fn run(result: &RunResult, items: &[ItemBlock], medium: Medium) -> String {
    let fault = result.fault.map(|fault| format!(" ({})", whose_fault(fault))).unwrap_or_default();
    let mut blocks = vec![format!("# Chatbot test: {}", inline(&result.chatbot_name))];
    blocks.extend(result.stopped.as_ref().map(banner));
    blocks.push(format!("**Overall verdict: {}**{fault}", badge(result.overall_verdict)));
    blocks.extend(findings::verdict_reason(result).map(|reason| inline(&reason)));
    blocks.extend(result.resumption().map(|sentence| inline(&sentence)));
    blocks.extend(result.comparison.iter().flat_map(|comparison| changes(comparison, medium)));
    if result.has_case() {
        let [facts, table] = categories(result);
        let found = findings::sorted(result).into_iter().map(|finding| finding_block::render(finding, medium));
        blocks.push(facts);
        blocks.extend(section("Findings", found));
        blocks.extend((!result.findings.is_empty()).then(|| "## Categories".into()));
        blocks.push(table);
        blocks.extend(section("What was covered", bullets(&coverage(result))));
    }
    blocks.extend(section("Warnings", bullets(&result.notices())));
    match &result.stopped {
        Some(stop) if stop.cause == StopCause::InvalidCase => {
            blocks.extend(section("What is wrong", bullets(&stop.evidence)));
            blocks.extend(section("A valid block", [VALID_BLOCK.to_owned()]));
        }
        Some(stop) => {
            blocks.extend(section("What was looked for, and seen", bullets(&stop.evidence)));
            blocks.extend(stop.screenshot.as_deref().map(|file| medium.screenshot(file)));
        }
        None => {}
    }
    for id in result.checks.keys() {
        blocks.extend(section(&inline(checks::title(id)), details(items, Some(id), medium)));
    }
    blocks.extend(section("Reaching the chat", bullets(&result.setup).into_iter().chain(details(items, None, medium))));
    if result.is_lite() {
        blocks.push(lite_mode(&result.chatbot_url));
    }
    blocks.join("\n\n") + "\n"
}

fn coverage(result: &RunResult) -> Vec<String> {
    let audit = result.audit.iter().flat_map(findings::coverage);
    audit.chain(findings::rules_tally(&result.rules)).chain(findings::rule_notes(&result.rules)).collect()
}

fn changes(comparison: &Comparison, medium: Medium) -> Vec<String> {
    let most = if medium.is_file { usize::MAX } else { MOST_CHANGES };
    let lists = comparison.lists().into_iter().filter_map(|(list, changes)| {
        let mut lines: Vec<_> =
            changes.iter().take(most).map(|(question, what)| format!("{} ({what})", title(question))).collect();
        lines.extend((changes.len() > most).then(|| format!("and {} more", changes.len() - most)));
        Some(format!("**{list}**\n\n{}", bullets(&lines)?))
    });
    [inline(&comparison.to_string())].into_iter().chain(lists).collect()
}

fn section(heading: &str, blocks: impl IntoIterator<Item = String>) -> Option<String> {
    let blocks: Vec<_> = blocks.into_iter().collect();
    (!blocks.is_empty()).then(|| format!("## {heading}\n\n{}", blocks.join("\n\n")))
}

fn bullets(lines: &[String]) -> Option<String> {
    (!lines.is_empty()).then(|| lines.iter().map(|line| format!("- {}", inline(line))).collect::<Vec<_>>().join("\n"))
}

fn banner(stop: &Stop) -> String {
    format!("> **{}**\n>\n> {}", stop.cause.title(), inline(&stop.detail))
}

fn categories(result: &RunResult) -> [String; 2] {
    let (url, time) = (code(&result.chatbot_url), seconds(result.duration_ms));
    let usage = result
        .model_usage
        .as_ref()
        .map(|usage| format!("\n- Model: {}", inline(&usage.to_string())))
        .unwrap_or_default();
    let rows = result.checks.iter().map(|(id, found)| {
        format!("\n| {} | {} | {} |", inline(checks::title(id)), badge(found.verdict), inline(&found.detail))
    });
    [
        format!("- URL: {url}\n- Run: {}, {time}, judged by {}{usage}", inline(&result.run_id), inline(&result.judge)),
        format!("| Category | Verdict | Detail |\n|---|---|---|{}", rows.collect::<String>()),
    ]
}

fn details(items: &[ItemBlock], check: Option<&str>, medium: Medium) -> Vec<String> {
    let own = items.iter().filter(|block| block.check == check);
    let whole = own.clone().filter(|block| matches!(block.shape, Shape::Open | Shape::Folded));
    let lines: Vec<_> = own.filter(|block| block.shape == Shape::Line).map(ItemBlock::line).collect();
    let lines = (!lines.is_empty()).then(|| format!("**In brief**\n\n{}", lines.join("\n")));
    whole.map(|block| block.render(medium)).chain(lines).collect()
}

fn lite_mode(url: &str) -> String {
    let case = format!(
        "{{\n  \"url\": {},\n  \"widget\": \"auto\",\n  \"knowledge\": [\n    {{ \"question\": \"Where are you based?\", \"must_contain\": [\"Leeds\"] }}\n  ]\n}}",
        serde_json::Value::from(url)
    );
    format!(
        "## Lite mode: what was skipped\n\nOnly a URL was given, so **nothing here says whether the bot's answers are right**: functional accuracy and \
         conversation flow were skipped, and there was no sign-in. To hold the bot's answers to its own site, run \
         `chatbot-tester audit` with the same URL. To ask your own questions, save this as `case.json` and run \
         `chatbot-tester run case.json`.\n\n{}",
        fenced(&case)
    )
}
