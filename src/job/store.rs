//! Adds results to the histories.

use super::Setting;
use super::publish::with_grace;
use crate::result::RunResult;

/// With `may_be_stored`, an earlier try may have got this far.
pub async fn store(results: &mut [RunResult], may_be_stored: bool, setting: &Setting<'_>) {
    // A run that was cut short says nothing about the chatbot, and would lower its pass rates.
    for result in results.iter_mut().filter(|result| result.has_case() && !result.was_interrupted()) {
        store_one(result, may_be_stored, setting).await;
    }
}

/// A failure here is a warning: the verdict stands, and the result is kept locally.
async fn store_one(result: &mut RunResult, may_be_stored: bool, setting: &Setting<'_>) {
    let (mut warnings, mut is_kept) = (Vec::new(), false);
    for place in setting.histories {
        if setting.dry_run || setting.is_partial || setting.is_sharded {
            let why = if setting.dry_run { "Dry run" } else { "Only a part was run" };
            setting.observer.note(&format!("{why}: nothing is added to {place}."));
            continue;
        }
        if may_be_stored && with_grace(setting, place.holds(result)).await == Ok(true) {
            continue;
        }
        match with_grace(setting, place.add(result)).await {
            Ok(stored) => {
                setting.observer.delivered("History", &format!("{} in {place}", stored.path));
                result.run_id = stored.run_id;
                warnings.extend(stored.warnings);
            }
            Err(why) => {
                warnings.push(format!("The result was not added to {place}: {}.", why.trim_end_matches('.')));
                if !std::mem::replace(&mut is_kept, true) {
                    warnings.push(match setting.spare_history.add(result).await {
                        Ok(kept) => format!("The result is kept as {}/{}.", setting.spare_history, kept.path),
                        Err(why) => format!("The result could not be kept in {} either: {why}.", setting.spare_history),
                    });
                }
            }
        }
    }
    for warning in warnings {
        setting.observer.note(&format!("warning: {warning}"));
        result.warnings.push(setting.redactor.redact(&warning));
    }
}
