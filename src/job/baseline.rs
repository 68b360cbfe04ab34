//! Finds the run that a result is compared with.

use super::Setting;
use crate::result::{Comparison, RunResult};

/// The run of the same name, or else the only one, so that staging can be held against production.
pub fn compare(result: &mut RunResult, baseline: &[RunResult]) {
    let named = baseline.iter().rfind(|earlier| earlier.chatbot_name == result.chatbot_name);
    match named.or(baseline.first().filter(|_| baseline.len() == 1)) {
        Some(earlier) => result.comparison = Some(Comparison::new(result, earlier)),
        None => result.warnings.push("The baseline has no run of this name, so nothing was compared.".into()),
    }
}

/// With no baseline given, the last run in a history is one.
pub async fn add(result: &mut RunResult, setting: &Setting<'_>) {
    if !result.has_case() || result.shard.is_some() {
        return;
    }
    if let Some(baseline) = setting.baseline {
        return compare(result, baseline);
    }
    for place in setting.histories.iter().filter(|_| result.responsiveness_probe.is_some()) {
        match setting.cancel.run_until_cancelled(place.latest(&result.chatbot_name)).await {
            Some(Ok(Some(earlier))) => return compare(result, &[earlier]),
            Some(Err(why)) => setting.observer.note(&format!("warning: no baseline could be read from {place}: {why}")),
            _ => {}
        }
    }
}
