//! Finds a run's defects, and gives a verdict to the replies of which nothing else was expected.

use super::{audit, review};
use crate::findings::{self, Dialogue, Examination};
use crate::judge::{self, Judge};
use crate::net::Notify;
use crate::result::{Attempt, Finding, ItemKind, RunResult, Stop, StopCause};
use crate::secret::Redactor;
use crate::verdict::ItemVerdict;
use std::collections::HashMap;
use tokio_util::sync::CancellationToken;

/// What can look at a reply more closely than the rules.
pub struct Examiner<'a> {
    pub judge: &'a Judge<'a>,
    pub redactor: &'a Redactor,
    pub cancel: &'a CancellationToken,
    pub notify: Notify<'a>,
}

impl Examiner<'_> {
    /// The result must not be redacted or tallied yet. Gives what a reader must know about how the findings came about.
    pub async fn examine(&self, result: &mut RunResult, dialogue: Dialogue<'_>) -> Vec<String> {
        let mut notes = Vec::new();
        let mut examination = findings::examine(&dialogue);
        if let Judge::Llm(model) = self.judge {
            let reviewed = review::review(&mut examination, model, self.redactor, self.notify);
            notes.extend(self.cancel.run_until_cancelled(reviewed).await.flatten());
        }
        let Examination { mut findings, rules } = examination;
        give_verdicts(result, &findings);
        findings.iter_mut().for_each(Finding::shorten);
        // The notice may have come as a late bubble, after the conversation had moved on.
        if findings.iter().any(|finding| finding.rule == "usage-limit") {
            result
                .stopped
                .get_or_insert(Stop::new(StopCause::UsageLimit, "The bot says that its quota or rate is spent."));
        }
        (result.findings, result.rules) = (findings, rules);
        notes
    }
}

/// An audit's probe, and a question that is only held to the sources, is as good as its gravest finding.
fn give_verdicts(result: &mut RunResult, findings: &[Finding]) {
    let mut gravest = HashMap::new();
    for (finding, evidence) in
        findings.iter().flat_map(|finding| finding.evidence.iter().map(move |one| (finding, one)))
    {
        let turn = evidence.question.as_deref().zip(evidence.response.as_deref());
        gravest.entry(turn).or_insert((finding, evidence));
    }
    for (id, check) in &mut result.checks {
        let is_probe = id == audit::CHECK.id;
        for item in
            check.items.iter_mut().filter(|item| is_probe || item.kind == ItemKind::Question && item.expect.is_empty())
        {
            let message = item.message.clone();
            for attempt in item.attempts_mut().iter_mut().filter(|attempt| is_probe || attempt.judge.is_some()) {
                let (verdict, reason) = match gravest.get(&Some((&*message, &*attempt.reply.text))) {
                    Some((finding, evidence)) => (
                        finding.severity.verdict().unwrap_or(ItemVerdict::Pass),
                        format!("{} (`{}`, {})", evidence.detail, finding.rule, finding.severity.label()),
                    ),
                    None if is_probe => continue,
                    None => (ItemVerdict::Pass, "No rule found a defect in this reply.".into()),
                };
                let judged = Attempt::without_judge(attempt.reply.clone(), verdict, reason);
                *attempt = Attempt { judge: Some(judge::RULES.into()), ..judged };
            }
        }
    }
}
