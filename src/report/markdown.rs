//! The report for people, in Markdown.

use super::changed_reply::{self, Change};
use super::escape::{code, fenced, inline};
use super::item_block::{self, ItemBlock, Medium, Shape};
use super::{
    Format, badge, change_block, entry, finding_block, findings, label, left_out, policy, remarks, title, whose_fault,
};
use crate::checks;
use crate::result::{Comparison, RunResult, Stop, StopCause, seconds};

pub const BETWEEN_RUNS: &str = "\n---\n\n";
const MOST_CHANGES: usize = 10;
/// A comment that is cut lists so many lines under a title, and shows so many changed replies whole.
const MOST_LINES_WHEN_CUT: usize = 30;
const MOST_TABLES_WHEN_CUT: usize = 3;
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
    let medium = Medium { can_fold: true, is_file: true, is_served: false, is_cut: false };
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
    blocks.extend(policy::pass_rate(result).map(policy::pass_rate_sentence));
    let [facts, table] = categories(result);
    blocks.extend(result.has_case().then_some(facts));
    let (entries, most_lines) = (entry::list(result), if medium.is_cut { MOST_LINES_WHEN_CUT } else { usize::MAX });
    let changes = changed_reply::list(result, &entries);
    blocks.extend(titled_list("Left out", left_out::all(result), most_lines).filter(|_| result.has_case()));
    blocks.extend(
        result.comparison.iter().flat_map(|comparison| since_baseline(comparison, &changes, medium, most_lines)),
    );
    for (list, rows) in policy::lists(&entries) {
        blocks.extend(titled_list(list, rows.iter().map(|(name, what)| format!("{name} ({what})")), most_lines));
    }
    if result.has_case() {
        let found = findings::sorted(result).into_iter().map(|finding| finding_block::render(finding, medium));
        blocks.extend(section("Findings", found));
        let tables = changes.iter().take(if medium.is_cut { MOST_TABLES_WHEN_CUT } else { usize::MAX });
        blocks.extend(section("Changed replies", tables.map(change_block::render)));
        blocks.extend((!result.findings.is_empty() || !changes.is_empty()).then(|| "## Categories".into()));
        blocks.push(table);
        blocks.extend(section("What was covered", bullets(&coverage(result))));
    }
    blocks.extend(section("Warnings", bullets(&at_most(result.notices(), most_lines))));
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

/// Every changed reply is named while there is room, because nothing else points to it.
fn since_baseline(comparison: &Comparison, changes: &[Change], medium: Medium, most_lines: usize) -> Vec<String> {
    let most = if medium.is_file { usize::MAX } else { MOST_CHANGES };
    let lists = comparison.lists().into_iter().filter_map(|(list, rows)| match list {
        changed_reply::TITLE => {
            titled_list(list, changes.iter().map(|one| format!("{} ({})", one.name, one.reply.summary())), most_lines)
        }
        _ => titled_list(list, rows.iter().map(|(question, what)| format!("{} ({what})", title(question))), most),
    });
    [inline(&comparison.to_string())].into_iter().chain(lists).collect()
}

fn titled_list(title: &str, lines: impl IntoIterator<Item = String>, most: usize) -> Option<String> {
    Some(format!("**{title}**\n\n{}", bullets(&at_most(lines.into_iter().collect(), most))?))
}

fn at_most(mut lines: Vec<String>, most: usize) -> Vec<String> {
    let rest = lines.len().saturating_sub(most);
    lines.truncate(most);
    lines.extend((rest > 0).then(|| format!("and {rest} more")));
    lines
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
