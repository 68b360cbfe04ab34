//! A run as one row of a spreadsheet.

use super::{changed_reply, entry, findings, for_terminal, left_out, policy};
use crate::checks::CHECKS;
use crate::result::RunResult;
use crate::verdict::Verdict;

/// The columns of any later check come last, so that no released column moves.
const CHECKS_BEFORE_FINDINGS: usize = 7;
const CHECKS_BEFORE_POLICY: usize = 9;
/// A spreadsheet's cell holds only so much.
const MOST_NAMES: usize = 100;

pub fn render(result: &RunResult) -> csv::Result<Vec<u8>> {
    let word = |value: serde_json::Value| value.as_str().unwrap_or_default().to_owned();
    let facts = [
        ("timestamp", result.run_id.clone()),
        ("chatbot_name", result.chatbot_name.clone()),
        ("chatbot_url", result.chatbot_url.clone()),
        ("entry_type", word(serde_json::json!(result.entry_type))),
        ("entry_id", result.entry_id.clone()),
        ("platform", word(serde_json::json!(result.platform))),
        ("overall_verdict", result.overall_verdict.label().into()),
    ];
    let verdict = |id: &str| result.checks.get(id).map_or(Verdict::NotRun, |found| found.verdict);
    let mut verdicts: Vec<_> = CHECKS.iter().map(|check| (check.id, verdict(check.id).label().into())).collect();
    let last_verdicts = verdicts.split_off(CHECKS_BEFORE_POLICY);
    let later_verdicts = verdicts.split_off(CHECKS_BEFORE_FINDINGS);
    let counts = findings::counts(&result.findings, &result.rules).map(|counts| counts.map(|count| count.to_string()));
    let counts = ["major_findings", "minor_findings", "review_findings"].into_iter().zip(counts.unwrap_or_default());
    let columns =
        facts.into_iter().chain(verdicts).chain(counts).chain([("audit", result.audit.is_some().to_string())]);
    let (names, values): (Vec<_>, Vec<_>) =
        columns.chain(later_verdicts).chain(policy_columns(result)).chain(last_verdicts).unzip();
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(names)?;
    table.write_record(values.iter().map(|value| cell(value)))?;
    table.into_inner().map_err(|error| error.into_error().into())
}

/// A cell is empty where the run had no pass rate to reach, or no baseline.
fn policy_columns(result: &RunResult) -> [(&'static str, String); 10] {
    let (entries, rate, comparison) = (entry::list(result), policy::pass_rate(result), result.comparison.as_ref());
    let [critical, known, overruled] = policy::lists(&entries).map(|(_, rows)| rows.len().to_string());
    let share = |share: Option<f64>| share.map(|share| format!("{share:.4}")).unwrap_or_default();
    let count = |count: Option<usize>| count.map(|count| count.to_string()).unwrap_or_default();
    let changes = changed_reply::list(result, &entries);
    let names: Vec<_> = changes.iter().take(MOST_NAMES).map(|change| &*change.name).collect();
    [
        ("pass_rate", share(rate.map(|rate| rate.reached))),
        ("required_pass_rate", share(rate.map(|rate| rate.required))),
        ("critical_failures", critical),
        ("known_failures", known),
        ("overruled", overruled),
        ("passed_on_rerun", result.items().filter(|item| item.first_verdict.is_some()).count().to_string()),
        ("newly_failing", count(comparison.map(|found| found.newly_failing.len()))),
        ("changed_replies", count(comparison.map(|found| found.changed.len()))),
        ("changed_questions", names.join(" | ")),
        ("left_out", left_out::all(result).join(" ")),
    ]
}

/// Where `;` separates cells, a formula can also start behind one.
fn cell(text: &str) -> String {
    let line = for_terminal(text).replace(['\n', '\t'], " ");
    let starts_formula =
        |part: &str| part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    line.split(';')
        .map(|part| if starts_formula(part) { format!("'{part}") } else { part.into() })
        .collect::<Vec<_>>()
        .join(";")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cell_starts_a_formula() {
        let cells = ["=1+1", " @SUM(A1)", "\t-2", "a;+b", "a-b=c"].map(cell);
        assert_eq!(cells, ["'=1+1", "' @SUM(A1)", "' -2", "a;'+b", "a-b=c"]);
    }
}
