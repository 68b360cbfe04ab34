//! Adds results to the histories.

use super::publish::with_grace_period;
use super::{Destination, RunContext};
use crate::history::{Error::Interrupted, History};
use crate::result::RunResult;

/// The folder for a result that a history did not take.
const FALLBACK_FOLDER: &str = "chatbot-test-results";

/// With `may_be_stored`, an earlier try may have got this far.
pub async fn store(results: &mut [RunResult], may_be_stored: bool, context: &RunContext<'_>) {
    // A run that was cut short says nothing about the chatbot, and would lower its pass rates.
    for result in results.iter_mut().filter(|result| result.has_case() && !result.was_interrupted()) {
        store_one(result, may_be_stored, context).await;
    }
}

/// A failure here is a warning: the verdict stands, and the result is kept locally.
async fn store_one(result: &mut RunResult, may_be_stored: bool, context: &RunContext<'_>) {
    let (mut warnings, mut is_kept) = (Vec::new(), false);
    for history in context.histories {
        if context.options.dry_run || context.options.is_partial() || context.options.shard.is_some() {
            let why = if context.options.dry_run { "this is a dry run" } else { "only a part of the tests was run" };
            context.observer.note(&format!("Nothing is added to {history}, because {why}."));
            continue;
        }
        if may_be_stored && with_grace_period(context, Interrupted, history.contains(result)).await.unwrap_or(false) {
            continue;
        }
        match with_grace_period(context, Interrupted, history.add(result)).await {
            Ok(stored) => {
                context.observer.delivered(Destination::History, &format!("{} in {history}", stored.path));
                result.run_id = stored.run_id;
                warnings.extend(stored.warnings);
            }
            Err(why) => {
                warnings
                    .push(format!("The result was not added to {history}: {}.", why.to_string().trim_end_matches('.')));
                if !std::mem::replace(&mut is_kept, true) {
                    warnings.push(match History::Folder(FALLBACK_FOLDER.into()).add(result).await {
                        Ok(kept) => format!("The result is kept as {FALLBACK_FOLDER}/{}.", kept.path),
                        Err(why) => format!("The result could not be kept in {FALLBACK_FOLDER} either: {why}."),
                    });
                }
            }
        }
    }
    for warning in warnings {
        context.observer.warning(&warning);
        result.warnings.push(context.redactor.redact(&warning));
    }
}
