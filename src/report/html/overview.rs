//! The first screen: one verdict over all cases, its figures, and what was left out.

use super::{Run, figures};
use crate::report::{counted, dates, findings, left_out};
use crate::result::RunResult;
use crate::verdict::Verdict;
use indexmap::IndexMap;
use serde_json::{Value, json};

const LITE: &str = "Only a URL was given, so nothing here says whether the bot's answers are right. To hold them to the \
                    bot's own site, run chatbot-tester audit with the same URL.";

pub fn template_data(runs: &[Run], results: &[RunResult]) -> Value {
    let verdicts = || results.iter().map(|result| result.overall_verdict);
    let passes = verdicts().filter(|verdict| *verdict == Verdict::Passed).count();
    json!({
        "verdict": verdicts().min_by_key(|verdict| verdict.rank()).unwrap_or(Verdict::NotRun),
        "title": match results {
            [only] => only.chatbot_name.clone(),
            _ => format!("{passes} of {} cases passed", results.len()),
        },
        // A case that was resumed is older than the run.
        "date": results.iter().map(|result| &result.run_id).max().map(|id| dates::for_people(id)),
        "figures": figures::list(runs, results),
        "left_out": left_out(runs),
        "warnings": by_case(runs, RunResult::notices),
    })
}

fn left_out(runs: &[Run]) -> Vec<Value> {
    by_case(runs, |result| {
        let rules = findings::rule_notes(&result.rules).into_iter().filter(|note| note.starts_with("Switched off"));
        let resumption = result.resumption().map(|sentence| dates::for_people(&sentence));
        let lite = result.is_lite().then(|| LITE.to_owned());
        lite.into_iter().chain(left_out::all(result)).chain(resumption).chain(rules).collect()
    })
}

/// Each sentence once, with the case or the number of cases that it is true of.
fn by_case(runs: &[Run], sentences: impl Fn(&RunResult) -> Vec<String>) -> Vec<Value> {
    let mut cases = IndexMap::<_, Vec<_>>::new();
    for run in runs {
        sentences(run.result).into_iter().for_each(|sentence| cases.entry(sentence).or_default().push(run));
    }
    let line = |(sentence, cases): (String, Vec<&Run>)| {
        let whose = match &cases[..] {
            [_, _, _, _, ..] => Some(counted(cases.len(), "case")),
            _ => cases.iter().map(|run| run.case_label.clone()).collect::<Option<Vec<_>>>().map(|all| all.join(", ")),
        };
        json!({ "text": sentence, "case": whose })
    };
    cases.into_iter().map(line).collect()
}
