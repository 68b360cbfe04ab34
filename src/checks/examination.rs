//! Finds a run's defects, and gives a verdict to the replies of which nothing else was expected.

use super::transcript::NO_DEFECT;
use super::{Sources, Transcript, audit, dialogue, review};
use crate::case::Case;
use crate::findings::{self, Dialogue, Examination, Exchange};
use crate::grounding::{Grounding, GroundingInput};
use crate::judge::{self, Judge};
use crate::net::Notify;
use crate::result::{Attempt, Finding, Item, RunResult, Stop, StopCause};
use crate::secret::Redactor;
use crate::verdict::{Fault, ItemVerdict, Judgement};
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
    pub async fn examine(
        &self,
        result: &mut RunResult,
        case: &Case,
        transcript: &Transcript,
        sources: Option<&Sources>,
    ) -> Vec<String> {
        let is_in_sources = |text: &str| sources.is_some_and(|sources| sources.index.holds(text));
        let mut dialogue = Dialogue { is_in_sources: Some(&is_in_sources), ..dialogue::of(case, transcript, sources) };
        let (mut notes, mut undecided) = (Vec::new(), HashMap::new());
        if let Some(sources) = sources {
            let answers = findings::answers_to_ground(&dialogue);
            let groundings = self.ground(&answers, sources, &mut notes).await;
            let grounded: Vec<_> = answers.into_iter().zip(&groundings).collect();
            dialogue.observed.extend(findings::of_groundings(&grounded));
            let blocked =
                grounded.iter().filter(|(_, grounding)| grounding.judgement().verdict == ItemVerdict::Blocked);
            undecided.extend(
                blocked.map(|(exchange, grounding)| ((exchange.message, exchange.text()), grounding.judgement())),
            );
        }
        let mut examination = findings::examine(&dialogue);
        if let Judge::Llm(model) = self.judge {
            let reviewed = review::review(&mut examination, model, self.redactor, self.notify);
            notes.extend(self.cancel.run_until_cancelled(reviewed).await.flatten());
        }
        let Examination { mut findings, rules } = examination;
        give_verdicts(result, &findings, undecided);
        findings.iter_mut().for_each(Finding::shorten);
        // The notice may have come as a late bubble, after the conversation had moved on.
        if findings.iter().any(|finding| finding.rule == findings::USAGE_LIMIT.id) {
            result
                .stopped
                .get_or_insert(Stop::new(StopCause::UsageLimit, "The bot says that its quota or rate is spent."));
        }
        (result.findings, result.rules) = (findings, rules);
        notes
    }

    async fn ground(&self, answers: &[Exchange<'_>], sources: &Sources, notes: &mut Vec<String>) -> Vec<Grounding> {
        let inputs = answers.iter().map(|exchange| GroundingInput {
            question: exchange.original.unwrap_or(exchange.message),
            reply: exchange.text(),
            index: &sources.index,
        });
        let inputs: Vec<_> = inputs.collect();
        match self.cancel.run_until_cancelled(self.judge.ground(&inputs, self.redactor, self.notify)).await {
            Some((groundings, more)) => {
                notes.extend(more);
                groundings
            }
            None => self.judge.ground_without_model(&inputs),
        }
    }
}

/// An audit's probe, and a question that is only held to the sources, is as good as its gravest finding.
/// `judgements` has the replies, each with its message, that a model left undecided.
fn give_verdicts<'a>(
    result: &mut RunResult,
    findings: &'a [Finding],
    mut judgements: HashMap<(&'a str, &'a str), Judgement>,
) {
    for finding in findings.iter().rev() {
        for evidence in &finding.evidence {
            let Some(turn) = evidence.question.as_deref().zip(evidence.response.as_deref()) else { continue };
            let reason = format!("{} {}", evidence.detail, finding.citation());
            let judgement = Judgement::new(finding.severity.verdict().unwrap_or(ItemVerdict::Pass), reason);
            if judgements.get(&turn).is_none_or(|known| judgement.verdict <= known.verdict) {
                judgements.insert(turn, judgement);
            }
        }
    }
    for (id, check) in &mut result.checks {
        let is_probe = id == audit::CHECK.id;
        let is_open = |item: &&mut Item| is_probe || (item.is_from_case() && item.expect.is_empty());
        for item in check.items.iter_mut().filter(is_open) {
            let message = item.message.clone();
            for attempt in item.attempts_mut().iter_mut().filter(|attempt| is_probe || attempt.judge.is_some()) {
                let reply = attempt.reply.clone();
                let judged = match judgements.get(&(&*message, &*attempt.reply.text)).cloned() {
                    Some(Judgement { verdict: ItemVerdict::Blocked, reason }) => {
                        Attempt::blocked(reply, Fault::Judge, reason)
                    }
                    Some(Judgement { verdict, reason }) => Attempt::without_judge(reply, verdict, reason),
                    None if is_probe => continue,
                    // The rules have looked for a raw error, and know one from a quoted example.
                    None if reply.text.trim().is_empty() && reply.parts.is_empty() => {
                        Attempt::without_judge(reply, ItemVerdict::Fail, "The reply has no text.")
                    }
                    None => Attempt::without_judge(reply, ItemVerdict::Pass, NO_DEFECT),
                };
                *attempt = Attempt { judge: Some(judge::RULES.into()), ..judged };
            }
        }
    }
}
