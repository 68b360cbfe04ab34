//! The few lines that a terminal shows when a run is over.

use super::{for_terminal, label, resumed_mark, title, whose_fault};
use crate::checks;
use crate::result::{Item, ItemKind, RunResult, seconds};
use crate::verdict::{ItemVerdict, Verdict};

const MOST_ITEMS: usize = 8;

pub fn render(result: &RunResult, in_colour: bool) -> String {
    let paint = |verdict: Verdict, label: &str| {
        let colour = match verdict {
            Verdict::Passed => 32,
            Verdict::Failed => 31,
            Verdict::Partial | Verdict::Blocked => 33,
            Verdict::NotRun => 2,
        };
        if in_colour { format!("\u{1b}[{colour}m{label:<7}\u{1b}[0m") } else { format!("{label:<7}") }
    };
    let mut lines = vec![format!("{}  {}", line(&result.chatbot_name), line(&result.chatbot_url))];
    lines.extend(result.resumption().map(|sentence| format!("  {}", line(&sentence))));
    if let Some(comparison) = &result.comparison {
        lines.push(format!("  {}", line(&comparison.to_string())));
        for (list, changes) in comparison.lists() {
            lines.extend(
                changes
                    .iter()
                    .take(MOST_ITEMS)
                    .map(|(question, what)| format!("    {list}: {} ({what})", line(&title(question)))),
            );
            lines.extend(more(changes.len()));
        }
        lines.push(String::new());
    }
    for (id, found) in result.checks.iter().filter(|_| result.has_case()) {
        lines.push(format!(
            "  {}  {:<23}  {}",
            paint(found.verdict, found.verdict.label()),
            line(checks::title(id)),
            line(&found.detail)
        ));
    }
    let is_notable = |item: &&Item| match item.verdict() {
        _ if item.kind == ItemKind::Greeting => false,
        ItemVerdict::Blocked => result.stopped.is_none() || item.worst().was_sent(),
        verdict => matches!(verdict, ItemVerdict::Fail | ItemVerdict::Partial),
    };
    let notable: Vec<_> = result.items().filter(is_notable).collect();
    lines.extend((!notable.is_empty()).then(String::new));
    for item in notable.iter().take(MOST_ITEMS) {
        let verdict = paint(item.verdict().into(), item.verdict().label());
        let repeat = item.repeat().map(|repeat| format!("  ({repeat})")).unwrap_or_default();
        lines.push(format!(
            "  {verdict}  {}{repeat}\n           {}",
            line(&title(&item.message)),
            line(&item.worst().reason)
        ));
    }
    lines.extend(more(notable.len()));
    lines.extend(stop(result));
    lines.extend(
        result.judge_notes.iter().chain(&result.warnings).map(|warning| format!("\nWarning: {}", line(warning))),
    );
    let fault = result.fault.map(|fault| format!(" ({})", whose_fault(fault))).unwrap_or_default();
    let verdict = paint(result.overall_verdict, result.overall_verdict.label());
    lines.push(format!("\n{} in {}{fault}\n", verdict.replace(' ', ""), seconds(result.duration_ms)));
    lines.join("\n")
}

/// A line for each of several cases.
pub fn overview(results: &[RunResult]) -> String {
    let row = |result: &RunResult| {
        format!("\n  {:<7}  {}{}", result.overall_verdict.label(), title(&label(result)), resumed_mark(result))
    };
    let passes = results.iter().filter(|result| result.overall_verdict == Verdict::Passed).count();
    for_terminal(&format!(
        "{passes} of {} cases passed{}\n",
        results.len(),
        results.iter().map(row).collect::<String>()
    ))
}

/// The cases of the baseline that the suite no longer has, with their questions.
pub fn removed_cases(cases: &[&RunResult]) -> String {
    let case = |case: &&RunResult| {
        let questions = case.case_messages();
        let named: String =
            questions.iter().take(MOST_ITEMS).map(|question| format!("\n    Gone: {}", title(question))).collect();
        let rest = (questions.len() > MOST_ITEMS).then(|| format!("\n    and {} more", questions.len() - MOST_ITEMS));
        let (name, verdict) = (title(&label(case)), case.overall_verdict.label());
        format!("In the baseline, but not in this run: {name} (was {verdict}){named}{}\n", rest.unwrap_or_default())
    };
    for_terminal(&cases.iter().map(case).collect::<String>())
}

fn more(count: usize) -> Option<String> {
    (count > MOST_ITEMS).then(|| format!("  and {} more, in the report", count - MOST_ITEMS))
}

fn line(text: &str) -> String {
    for_terminal(text).replace('\n', " ")
}

/// What ended the run early, if anything did.
pub fn stop(result: &RunResult) -> Vec<String> {
    let Some(stop) = &result.stopped else { return Vec::new() };
    let facts = stop.evidence.iter().map(|fact| format!("  {}", line(fact)));
    let picture = stop.screenshot.iter().map(|file| format!("  Screenshot: {}", line(file)));
    [format!("\n{}: {}", stop.cause.title(), line(&stop.detail))].into_iter().chain(facts).chain(picture).collect()
}
