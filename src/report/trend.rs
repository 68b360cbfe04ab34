//! A chatbot's section in the README of a results repository: pass rates as a table and a chart, and the findings.

use super::escape::inline;
use super::{changed_reply, entry, findings, policy};
use crate::checks::CHECKS;
use crate::result::{Finding, RuleResult, RunResult};
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::HashMap;

const MOST_ROWS: usize = 30;

/// The part of a stored run that the section needs. The plugin that came before wrote the same categories.
#[derive(Deserialize)]
pub struct PastRun {
    /// The digits of its id, of which there are at least those of the date.
    #[serde(skip)]
    pub time: String,
    categories: HashMap<String, PastCategory>,
    #[serde(default)]
    findings: Vec<Finding>,
    #[serde(default)]
    rules: Vec<RuleResult>,
    audit: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct PastCategory {
    verdict: Option<String>,
}

impl PastRun {
    fn date(&self) -> String {
        [0..4, 4..6, 6..8].map(|digits| self.time.get(digits).unwrap_or_default()).join("-")
    }

    /// None if no rule looked at this run.
    fn findings_row(&self) -> Option<String> {
        let [major, minor, review] = findings::counts(&self.findings, &self.rules)?;
        let clock = self.time.get(8..10).zip(self.time.get(10..12)).map(|(hour, minute)| format!(" {hour}:{minute}"));
        let kind = if self.audit.is_some() { "audit" } else { "run" };
        Some(format!("| {}{} | {kind} | {major} | {minor} | {review} |\n", self.date(), clock.unwrap_or_default()))
    }

    /// None if the category was not run.
    fn passed(&self, id: &str) -> Option<bool> {
        let verdict = self.categories.get(id)?.verdict.as_deref()?.trim().to_uppercase().replace(' ', "_");
        (verdict != "NOT_RUN").then(|| verdict == "PASSED" || verdict == "PASS")
    }
}

pub fn heading(name: &str) -> String {
    format!("## {}", inline(name).trim())
}

/// What stands under the heading, for runs with the newest first. No text from a case or a page is part of it.
pub fn section(runs: &[PastRun]) -> String {
    let rows: String = runs.iter().filter_map(PastRun::findings_row).collect();
    if rows.is_empty() {
        return pass_rates(runs);
    }
    format!(
        "{}\n| Started (UTC) | Kind | Major findings | Minor findings | For review |\n|---|---|---|---|---|\n{rows}",
        pass_rates(runs)
    )
}

/// What the last run changed, and what its policy made of it. A table's cell keeps a text from ending the section.
pub fn last_run(result: &RunResult) -> String {
    let entries = entry::list(result);
    let changes = changed_reply::list(result, &entries).into_iter().map(|change| (change.name, change.reply.summary()));
    let lists = [("Changed replies", changes.collect())].into_iter().chain(policy::lists(&entries));
    let tables = lists.filter(|(_, rows): &policy::List| !rows.is_empty()).map(|(list, rows)| {
        let row = |(name, what): &(String, String)| format!("| {} | {} |\n", inline(name), inline(what));
        let rest = (rows.len() > MOST_ROWS).then(|| format!("| and {} more | |\n", rows.len() - MOST_ROWS));
        let rows: String = rows.iter().take(MOST_ROWS).map(row).chain(rest).collect();
        format!("\n| {list} in the last run | Detail |\n|---|---|\n{rows}")
    });
    let rate = policy::pass_rate(result).map(|rate| format!("\n**Last run:** {}\n", policy::pass_rate_sentence(rate)));
    rate.into_iter().chain(tables).collect()
}

fn pass_rates(runs: &[PastRun]) -> String {
    let last_tested = runs.first().map(PastRun::date).unwrap_or_default();
    let window = if runs.len() == 1 { "the only run".into() } else { format!("the last {} runs", runs.len()) };
    let (mut rows, mut labels, mut rates) = (String::new(), Vec::new(), Vec::new());
    // Only an audit has its own check.
    for check in CHECKS.iter().filter(|check| runs.iter().any(|run| run.categories.contains_key(check.id))) {
        let outcomes: Vec<_> = runs.iter().filter_map(|run| run.passed(check.id)).collect();
        let (passed, total) = (outcomes.iter().filter(|passed| **passed).count(), outcomes.len());
        let rate = (passed * 100 + total / 2).checked_div(total);
        let shown = rate.map_or("not run".into(), |rate| format!("{rate}%"));
        rows += &format!("| {} | {shown} | {passed}/{total} |\n", check.title);
        // A bar of no height would read as a category that always fails.
        if let Some(rate) = rate {
            labels.push(format!("\"{}\"", check.short_title));
            rates.push(rate.to_string());
        }
    }
    let table = format!(
        "**Last tested:** {last_tested}\n\n| Category | Pass rate over {window} | Passed |\n|---|---|---|\n{rows}"
    );
    if rates.is_empty() {
        return table;
    }
    format!(
        "{table}\n```mermaid\nxychart-beta\n    title \"Pass rate over {window}\"\n    x-axis [{}]\n    y-axis \"Percent\" 0 --> 100\n    bar [{}]\n```\n",
        labels.join(", "),
        rates.join(", ")
    )
}
