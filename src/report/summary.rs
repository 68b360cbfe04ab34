//! The few lines that a terminal shows when a run is over.

use super::{for_terminal, items, title, whose_fault};
use crate::result::{ItemVerdict, RunResult, Verdict, seconds};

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
    let line = |text: &str| for_terminal(text).replace('\n', " ");
    let mut lines = vec![format!("{}  {}", line(&result.chatbot_name), line(&result.chatbot_url))];
    for (category, found) in result.categories.iter().filter(|_| result.has_case()) {
        lines.push(format!(
            "  {}  {:<23}  {}",
            paint(found.verdict, found.verdict.label()),
            category.title(),
            line(&found.detail)
        ));
    }
    let is_notable = |(_, outcome): &(&str, &crate::result::Outcome)| match outcome.verdict {
        ItemVerdict::Blocked => result.stopped.is_none() || !outcome.reply.closed_by.is_empty(),
        verdict => matches!(verdict, ItemVerdict::Fail | ItemVerdict::Partial),
    };
    let notable: Vec<_> = items(result).filter(is_notable).collect();
    lines.extend((!notable.is_empty()).then(String::new));
    for (message, outcome) in notable.iter().take(MOST_ITEMS) {
        let verdict = paint(outcome.verdict.into(), outcome.verdict.label());
        lines.push(format!("  {verdict}  {}\n           {}", line(&title(message)), line(&outcome.judge_reasoning)));
    }
    if notable.len() > MOST_ITEMS {
        lines.push(format!("  and {} more, in the report", notable.len() - MOST_ITEMS));
    }
    if let Some(stop) = &result.stopped {
        lines.push(format!("\n{}: {}", stop.cause.title(), line(&stop.detail)));
        lines.extend(stop.evidence.iter().map(|fact| format!("  {}", line(fact))));
        lines.extend(stop.screenshot.iter().map(|file| format!("  Screenshot: {file}")));
    }
    lines.extend(
        result.judge_notes.iter().chain(&result.warnings).map(|warning| format!("\nWarning: {}", line(warning))),
    );
    let fault = result.fault.map(|fault| format!(" ({})", whose_fault(fault))).unwrap_or_default();
    let verdict = paint(result.overall_verdict, result.overall_verdict.label());
    lines.push(format!("\n{} in {}{fault}\n", verdict.replace(' ', ""), seconds(result.duration_ms)));
    lines.join("\n")
}
