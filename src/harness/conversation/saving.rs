//! Makes a test of a conversation: it keeps the steps that matter, and replays them once.

use super::record::Replayed;
use super::{Conversation, RunStatus, SharedConversation, Transcript, TranscriptEntry};
use crate::harness::Harness;
use crate::harness::script::{Block, Script, Status, prepare};
use crate::widget::controls::References;
use std::collections::HashSet;
use tokio_util::sync::CancellationToken;

impl Transcript {
    /// Without the steps that checked nothing and changed nothing, and without the replies that held them.
    fn without_exploration(&self) -> Self {
        let checks = self.checks();
        let counting: HashSet<_> =
            checks.iter().filter(|check| check.withdrawn_because.is_none()).map(|check| check.step).collect();
        let (mut kept, mut references, mut number) = (Vec::new(), HashSet::new(), self.step_count());
        let mut entries = self.entries.iter().rev().peekable();
        while let Some(entry) = entries.next() {
            if let TranscriptEntry::Step { language, script, outcome, .. } = entry {
                let withdrawn: Vec<_> =
                    checks.iter().filter(|check| check.step == number).map(|check| &check.text).collect();
                // An `expect` that is reached only when the app is broken has left no trace.
                let does_more = |script: Script| {
                    !script.only_reads || script.sites.iter().any(|site| !withdrawn.contains(&&site.description))
                };
                let matters = counting.contains(&number)
                    || !outcome.withdrawals.is_empty()
                    // Without this step, its withdrawal would take back the earlier one.
                    || checks.iter().any(|check| check.step < number && withdrawn.contains(&&check.text))
                    // The page may have left the app, and been opened again.
                    || outcome.status == Status::Refused
                    || prepare(&Block::new(language, script)).is_ok_and(does_more)
                    // An element may have changed its name between this snapshot and the use of its reference.
                    || outcome.references().any(|reference| references.contains(reference));
                number -= 1;
                if !matters {
                    entries.next_if(|earlier| matches!(earlier, TranscriptEntry::Reply { .. }));
                    continue;
                }
                references.extend(References::all_in(script));
            }
            kept.push(entry.clone());
        }
        let mut test = self.clone();
        test.entries = kept.into_iter().rev().collect();
        test.set_status(self.status);
        test
    }

    /// Says whether the saved test is red now. None if it was not replayed.
    pub fn replay_note(&self) -> Option<String> {
        let Replayed { status, failures } = self.replayed.as_ref()?;
        let steps = format!("Steps in the test: {}. It was replayed once.", self.step_count());
        let doubt = "so it depends on what the server has stored, on timing or on something that was done by hand.";
        Some(match failures.first() {
            _ if !status.is_complete() => "The test could not be replayed to its end.".into(),
            None if self.failures.is_empty() => format!("{steps} It is green now."),
            None => format!("{steps} It is green now although it failed at first, {doubt}"),
            Some(first) if self.failures.is_empty() => {
                format!("{steps} It is red now although it passed at first, {doubt} {first}")
            }
            Some(first) => format!("{steps} It is red now. {first}"),
        })
    }
}

impl Conversation<'_> {
    /// Says in the conversation whether the test is red.
    pub async fn make_test(&self, stop: &CancellationToken) -> Transcript {
        self.phase("Replaying the test before it is saved".into());
        let record = self.shared.state().record.clone();
        let test = self.harness.test_of(&record, stop).await;
        test.replay_note().inspect(|note| self.notice(&format!("Saved. {note}")));
        self.phase(String::new());
        test
    }
}

impl Harness {
    /// The page in use stays as it is, but the app's server sees every action a second time.
    pub async fn test_of(&self, record: &Transcript, stop: &CancellationToken) -> Transcript {
        let mut test = record.without_exploration();
        if test.has_script_that_ran() && !stop.is_cancelled() {
            let shared = SharedConversation::default();
            let status =
                self.in_fresh_page(Box::pin(Conversation::new(self, &shared, test.mode).replay(&test, stop))).await;
            let failures = shared.state().record.failures.clone();
            test.replayed = Some(Replayed { status: status.unwrap_or(RunStatus::Failed), failures });
        }
        test
    }
}
