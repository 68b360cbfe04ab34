//! The few lines that a terminal shows when a run is over.

use super::changed_reply::{self, Change};
use super::entry::{self, Entry};
use super::quote::{Quote, shortened};
use super::{findings, for_terminal, label, left_out, policy, remarks, title, whose_fault};
use crate::checks;
use crate::result::{Comparison, Finding, RunResult, Severity, seconds};
use crate::verdict::Verdict;

const MOST_ITEMS: usize = 8;
const MOST_CHANGES: usize = 30;
const MOST_DIFFERENCES: usize = 5;
const LONGEST_EXCERPT: usize = 240;
const LONGEST_QUOTE: usize = 100;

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
    lines.extend(left_out::messages(result).iter().map(|sentence| format!("  {}", line(sentence))));
    let entries = entry::list(result);
    if let Some(comparison) = &result.comparison {
        lines.extend(since_baseline(comparison, &changed_reply::list(result, &entries)));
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
    lines.extend(coverage(result));
    let failures = entry::failures(result, &entries);
    lines.extend((!failures.is_empty()).then(String::new));
    for (_, entry) in failures.iter().take(MOST_ITEMS) {
        let verdict = entry.item.verdict();
        lines.push(format!("  {}  {}", paint(verdict.into(), verdict.label()), line(&heading(entry))));
        let facts = entry.facts().into_iter().filter(|(name, _)| *name != "Severity");
        let facts = facts.map(|(name, text)| format!("{name}: {}", shortened(&text, LONGEST_QUOTE)));
        let details = [entry.item.worst().reason.clone()].into_iter().chain(facts);
        lines.extend(details.map(|text| format!("           {}", line(&text))));
    }
    lines.extend(more(failures.len(), MOST_ITEMS));
    for (list, rows) in [policy::known_failures(&entries), policy::overruled(&entries)] {
        lines.extend((!rows.is_empty()).then(|| format!("\n  {list}:")));
        lines.extend(rows.iter().take(MOST_ITEMS).map(|(name, what)| format!("    {} ({})", line(name), line(what))));
        lines.extend(more(rows.len(), MOST_ITEMS));
    }
    for finding in findings::sorted(result) {
        let tone = match finding.severity {
            Severity::Major => Verdict::Failed,
            Severity::Minor => Verdict::Partial,
            Severity::Review => Verdict::NotRun,
        };
        let severity = paint(tone, &finding.severity.label().to_uppercase());
        let frequency = findings::frequency(finding).map(|words| format!(" ({words})")).unwrap_or_default();
        lines.push(format!("\n  {severity}  {}: {}{frequency}", line(&finding.rule), line(&finding.message)));
        lines.extend(facts(finding).map(|(name, text)| format!("           {name:<7} {}", line(&text))));
    }
    lines.extend(stop(result));
    lines.extend(result.notices().iter().map(|warning| format!("\nWarning: {}", line(warning))));
    let fault = result.fault.map(|fault| format!(" ({})", whose_fault(fault))).unwrap_or_default();
    let verdict = paint(result.overall_verdict, result.overall_verdict.label());
    let reason = findings::verdict_reason(result).map(|reason| line(&reason) + "\n").unwrap_or_default();
    lines.push(format!("\n{reason}{} in {}{fault}\n", verdict.replace(' ', ""), seconds(result.duration_ms)));
    lines.join("\n")
}

fn heading(entry: &Entry) -> String {
    let repeat = entry.item.repeat().map(|repeat| repeat.to_string());
    let remarks: Vec<_> = repeat.as_deref().into_iter().chain(entry.flags()).collect();
    if remarks.is_empty() { entry.name() } else { format!("{}  ({})", entry.name(), remarks.join(", ")) }
}

fn since_baseline(comparison: &Comparison, changes: &[Change]) -> Vec<String> {
    let mut lines = vec![format!("  {}", line(&comparison.to_string()))];
    for (list, rows) in comparison.lists() {
        if list == changed_reply::TITLE {
            lines.extend(changes.iter().take(MOST_CHANGES).flat_map(change));
            lines.extend(more(changes.len(), MOST_CHANGES));
        } else {
            let row = |(question, what): &(&str, String)| format!("    {list}: {} ({what})", line(&title(question)));
            lines.extend(rows.iter().take(MOST_ITEMS).map(row));
            lines.extend(more(rows.len(), MOST_ITEMS));
        }
    }
    lines
}

fn change(change: &Change) -> Vec<String> {
    let excerpts = change.reply.differences.iter().take(MOST_DIFFERENCES).flat_map(|difference| {
        ["Before:", "Now:"].into_iter().zip(changed_reply::as_text(changed_reply::excerpts(difference)))
    });
    let excerpts = excerpts.filter(|(_, text)| !text.is_empty());
    let excerpts = excerpts.map(|(side, text)| format!("      {side:<7} {}", line(&shortened(&text, LONGEST_EXCERPT))));
    [format!("    Changed: {} ({})", line(&change.name), change.reply.summary())].into_iter().chain(excerpts).collect()
}

/// One line on the rules. An audit has many more rules, so each note on them then gets a line.
fn coverage(result: &RunResult) -> Vec<String> {
    let rules = findings::rules_tally(&result.rules).into_iter().chain(findings::rule_notes(&result.rules));
    let lines: Vec<_> = match &result.audit {
        Some(audit) => findings::coverage(audit).into_iter().chain(rules).collect(),
        None => rules.reduce(|all, next| format!("{all} {next}")).into_iter().collect(),
    };
    let gap = result.audit.is_some().then(String::new);
    gap.into_iter().chain(lines.iter().map(|text| format!("  {}", line(text)))).collect()
}

/// The first piece of evidence and the advice, each line with its label.
fn facts(finding: &Finding) -> impl Iterator<Item = (&'static str, String)> {
    let evidence = finding.evidence.first();
    let source = evidence.and_then(|one| one.source.as_ref());
    let facts = [
        ("Asked:", evidence.and_then(|one| one.question.as_deref()).map(title)),
        ("Reply:", evidence.and_then(|one| Quote::of(one, LONGEST_QUOTE)).map(|quote| quote.text())),
        ("Source:", source.map(|source| shortened(&source.text, LONGEST_QUOTE))),
        ("From:", source.map(|source| source.url.clone())),
        ("Seen:", evidence.map(|one| one.detail.clone())),
        ("To do:", Some(finding.advice.clone())),
    ];
    facts.into_iter().filter_map(|(name, text)| Some((name, text.filter(|text| !text.is_empty())?)))
}

/// A line for each of several cases.
pub fn overview(results: &[RunResult]) -> String {
    let row = |result: &RunResult| {
        format!("\n  {:<7}  {}{}", result.overall_verdict.label(), title(&label(result)), remarks(result))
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

fn more(count: usize, shown: usize) -> Option<String> {
    (count > shown).then(|| format!("  and {} more, in the report", count - shown))
}

/// CI systems take `##[` and `##vso[` for a command, wherever they stand in a line of the log.
fn line(text: &str) -> String {
    for_terminal(text).replace('\n', " ").replace("##[", "## [").replace("##vso[", "## vso[")
}

/// What ended the run early, if anything did.
pub fn stop(result: &RunResult) -> Vec<String> {
    let Some(stop) = &result.stopped else { return Vec::new() };
    let facts = stop.evidence.iter().map(|fact| format!("  {}", line(fact)));
    let picture = stop.screenshot.iter().map(|file| format!("  Screenshot: {}", line(file)));
    [format!("\n{}: {}", stop.cause.title(), line(&stop.detail))].into_iter().chain(facts).chain(picture).collect()
}
