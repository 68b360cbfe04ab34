//! Shows a conversation of `dev` in the terminal: its steps on standard error as they come, and its closing words.

use super::console;
use crate::harness::conversation::{Check, CheckKind, RunStatus, SharedConversation, Transcript, TranscriptEntry};
use crate::harness::script::truncate;
use crate::report::for_terminal;

const LONGEST_RESULT: usize = 1000;

pub async fn print_steps(shared: &SharedConversation, run: impl Future<Output = RunStatus>) -> RunStatus {
    let (mut watcher, mut run) = (shared.watch(), std::pin::pin!(run));
    let (mut printed, mut steps) = (0, 0);
    loop {
        let ending = tokio::select! {
            ending = &mut run => Some(ending),
            _ = watcher.changed() => None,
        };
        for entry in shared.state().record.entries.iter().skip(printed) {
            printed += 1;
            match entry {
                TranscriptEntry::Step { script, outcome, .. } => {
                    steps += 1;
                    let result = truncate(&outcome.to_text(), LONGEST_RESULT);
                    console::note(&format!(
                        "\nStep {steps}\n{}\n{}",
                        prefixed("  | ", script),
                        prefixed("  ", &result)
                    ));
                }
                TranscriptEntry::Notice { text } => console::note(&format!("\n{text}")),
                _ => {}
            }
        }
        if let Some(ending) = ending {
            return ending;
        }
    }
}

fn prefixed(prefix: &str, text: &str) -> String {
    text.trim_end().lines().map(|line| format!("{prefix}{line}")).collect::<Vec<_>>().join("\n")
}

pub fn summary(record: &Transcript) -> String {
    let checks = record.checks();
    let stated = checks.iter().filter(|check| check.is_expectation());
    let (held, stated) = (stated.clone().filter(|check| check.kind == CheckKind::Held).count(), stated.count());
    let withdrawal = |check: &Check| {
        Some(format!("WITHDRAWN  Step {}: {} ({})\n", check.step, check.text, check.withdrawn_because.as_ref()?))
    };
    let withdrawn: String = checks.iter().filter_map(withdrawal).collect();
    let report = record.report.as_ref().map(|report| format!("{}\n\n", report.trim())).unwrap_or_default();
    let failures: String = record.failures.iter().map(|failure| format!("FAILED  {failure}\n")).collect();
    for_terminal(&format!(
        "\n{report}{withdrawn}{failures}Steps: {}. Expectations that held: {held} of {stated}.",
        record.step_count()
    ))
}
