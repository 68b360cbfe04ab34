//! A chatbot's section in the README of a results repository: pass rates as a table and a chart.

use super::escape::inline;
use crate::checks::CHECKS;
use serde::Deserialize;
use std::collections::HashMap;

/// The part of a stored run that the rates need. The plugin that came before wrote the same fields.
#[derive(Deserialize)]
pub struct PastRun {
    categories: HashMap<String, PastCategory>,
}

#[derive(Deserialize)]
struct PastCategory {
    verdict: Option<String>,
}

impl PastRun {
    /// None if the category was not run.
    fn passed(&self, id: &str) -> Option<bool> {
        let verdict = self.categories.get(id)?.verdict.as_deref()?.trim().to_uppercase().replace(' ', "_");
        (verdict != "NOT_RUN").then(|| verdict == "PASSED" || verdict == "PASS")
    }
}

pub fn heading(name: &str) -> String {
    format!("## {}", inline(name).trim())
}

/// What stands under the heading. No text from a case or a page is part of it.
pub fn section(last_tested: &str, runs: &[PastRun]) -> String {
    let window = if runs.len() == 1 { "the only run".into() } else { format!("the last {} runs", runs.len()) };
    let (mut rows, mut labels, mut rates) = (String::new(), Vec::new(), Vec::new());
    for check in CHECKS {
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
