//! `accept` and `overrule`: what a person decides about the replies of a saved result.

use super::args::{AcceptArgs, OverruleArgs};
use super::error::{Error, Result};
use super::exit::Exit;
use super::flags::OVERRULES_FILE;
use super::{console, files, settings};
use crate::changes::Comparer;
use crate::checks::{self, Filter};
use crate::job;
use crate::report::{ReportInput, for_terminal, json, title};
use crate::result::{self, Item, RunResult};
use crate::secret::{EnvVars, Redactor};
use crate::verdict::ItemVerdict;
use std::collections::HashMap;
use std::path::PathBuf;

/// A reply that could go into the baseline.
struct Candidate<'a> {
    check: &'a str,
    item: &'a Item,
    /// Its counterpart's place among the items of that check.
    replaces: Option<usize>,
    description: String,
}

/// The passing replies that have changed, and those that the baseline has no passing reply for.
async fn candidates<'a>(
    result: &'a RunResult,
    baseline: &RunResult,
    only: &[Filter],
    comparer: Comparer<'_>,
) -> Vec<Candidate<'a>> {
    let (changed, note) = comparer.changes(baseline, result).await;
    let changed: HashMap<_, _> = changed.into_iter().collect();
    note.iter().for_each(|note| console::note(note));
    let candidate = |(place, item, before): (result::Place<'a>, &'a Item, Option<(result::Place, &Item)>)| {
        let is_picked = only.is_empty() || only.iter().any(|filter| filter.takes_item(place, item));
        let lines = match (changed.get(&place), before) {
            _ if !is_picked || !item.is_from_case() || item.verdict() != ItemVerdict::Pass => return None,
            (Some(change), _) => {
                let differences = change.differences.iter().map(|one| format!("  {}\n", title(&one.to_string())));
                format!(
                    "{}  Was: {}\n",
                    differences.collect::<String>(),
                    change.before_response.replace('\n', "\n       ")
                )
            }
            (None, Some((_, before))) if before.verdict() == ItemVerdict::Pass => return None,
            (None, _) => "  The baseline has no passing reply to this.\n".into(),
        };
        let now = item.worst().reply.text.replace('\n', "\n       ");
        let description = for_terminal(&format!("\n{}\n{lines}  Now: {now}", title(&item.message)));
        Some(Candidate { check: place.0, item, replaces: before.map(|((_, at), _)| at), description })
    };
    result::pairs(result, baseline).into_iter().filter_map(candidate).collect()
}

/// None if the user wants to stop.
fn ask() -> Option<bool> {
    loop {
        console::note("Accept it? Type y for yes, n for no, or q to stop here.");
        let mut line = String::new();
        std::io::stdin().read_line(&mut line).ok().filter(|read| *read > 0)?;
        match &*line.trim().to_lowercase() {
            "y" | "yes" => return Some(true),
            "n" | "no" => return Some(false),
            "q" | "quit" => return None,
            _ => {}
        }
    }
}

pub async fn accept(
    AcceptArgs { file, baseline: baseline_file, all, only }: &AcceptArgs,
    env: &EnvVars,
) -> Result<Exit> {
    let ((results, _), (mut baseline, as_array)) = (files::read_results(file)?, files::read_results(baseline_file)?);
    let only: Vec<_> = only.iter().flat_map(|written| Filter::parse(written)).collect();
    let settings = settings::judge_of(&results);
    let (model, redactor) = (settings.model(env)?, &Redactor::new(&env.always_hidden()));
    let comparer = Comparer { judge: &settings.judge(model.as_ref(), env), redactor, notify: &console::note };
    let (mut offered, mut accepted, mut has_stopped) = (0, 0, false);
    for result in &results {
        let own = job::counterpart(result, &baseline, results.len() > 1);
        let Some(place) = own.and_then(|own| baseline.iter().position(|earlier| std::ptr::eq(earlier, own))) else {
            console::note(&for_terminal(&format!(
                "The baseline has no run of {}, so none of its replies can go there.",
                result.chatbot_name
            )));
            continue;
        };
        let earlier = &mut baseline[place];
        for Candidate { check, item, replaces, description } in candidates(result, earlier, &only, comparer).await {
            offered += 1;
            if has_stopped {
                continue;
            }
            console::print(&description);
            let answer = if *all || !only.is_empty() { Some(true) } else { ask() };
            has_stopped = answer.is_none();
            if answer == Some(true) {
                accepted += 1;
                checks::take_over(earlier, check, item, replaces);
            }
        }
    }
    if accepted > 0 {
        baseline.iter_mut().for_each(checks::tally_all);
        let input = ReportInput { results: &baseline, screenshots: &[], as_array, allow_partial: false };
        let text = (json::FORMAT.render)(&input).map_err(|error| Error::Tester(error.to_string()))?;
        files::save(baseline_file, text.as_bytes())?;
    }
    match offered {
        0 if !only.is_empty() => {
            return Err(Error::usage("--only picks no reply that has changed, so the baseline stays as it is."));
        }
        0 => console::print("No reply has changed, so the baseline stays as it is."),
        _ => console::print(&format!("\nAccepted into {}: {accepted} of {offered}.", baseline_file.display())),
    }
    Ok(Exit::Passed)
}

pub fn overrule(args: &OverruleArgs) -> Result<Exit> {
    let path = args.overrules.clone().unwrap_or(PathBuf::from(OVERRULES_FILE));
    let mut overrules = if path.exists() { files::read_overrules(Some(&path))? } else { Default::default() };
    let ((results, _), only) = (files::read_results(&args.file)?, Filter::parse(&args.only));
    let verdict = if args.verdict == "pass" { ItemVerdict::Pass } else { ItemVerdict::Fail };
    if args.reason.trim().is_empty() {
        return Err(Error::usage("--reason is empty. Say why the judge is wrong, since every report will show it."));
    }
    let all =
        results.iter().flat_map(|result| result::comparable(result).map(move |(place, item)| (result, place, item)));
    let picked: Vec<_> =
        all.filter(|(_, place, item)| only.iter().any(|filter| filter.takes_item(*place, item))).collect();
    let differing: Vec<_> =
        picked.iter().filter(|(.., item)| item.verdict() != verdict && item.worst().judge.is_some()).collect();
    let (result, _, item) = match differing[..] {
        [only] => only,
        [] if picked.is_empty() => {
            return Err(Error::Usage(format!("--only {} picks no message of this result.", args.only)));
        }
        [] => {
            return Err(Error::Usage(format!(
                "--only {} picks no judged reply whose verdict is other than that.",
                args.only
            )));
        }
        _ => {
            let titles: String =
                differing.iter().take(8).map(|(.., item)| format!("\n  {}", title(&item.message))).collect();
            return Err(Error::Usage(for_terminal(&format!(
                "--only picks {} replies. Name one by its id or by more of its words:{titles}",
                differing.len()
            ))));
        }
    };
    overrules.add(result, item, verdict, args.reason.trim());
    files::save(&path, format!("{:#}\n", serde_json::json!(overrules)).as_bytes())?;
    let (was, is, question) = (item.verdict().label(), verdict.label(), title(&item.message));
    console::print(&for_terminal(&format!(
        "{question}\n  {was} becomes {is} while the reply stays the same.\nOverrules: {}",
        path.display()
    )));
    Ok(Exit::Passed)
}
