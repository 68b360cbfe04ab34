//! Has a judge give each reply of a run its verdict, and then tallies. A saved result is judged again the same way.

use super::tally::tally_all;
use crate::assertion::{JudgeInput, KINDS};
use crate::judge::{Judge, JudgedReply};
use crate::net::Notify;
use crate::result::{Attempt, Item, RunResult, Stop, StopCause};
use crate::secret::Redactor;
use tokio_util::sync::CancellationToken;

const INTERRUPTED: &str = "The run was interrupted, so the replies that needed a model were not judged. `chatbot-tester judge` can judge the saved result again.";

/// The result must not be redacted yet, and must be afterwards.
pub async fn judge(
    result: &mut RunResult,
    judge: &Judge<'_>,
    redactor: &Redactor,
    cancel: &CancellationToken,
    notify: Notify<'_>,
) {
    // Each round of `--repeat` is judged by itself and afresh, so that the judge's own variation shows too.
    let rounds = result.items().map(|item| item.attempts().len()).max().unwrap_or_default();
    if rounds > 1 {
        judge.bypass_cache();
    }
    let greeting = result.greeting().map(|attempt| attempt.reply.text.clone()).unwrap_or_default();
    let (mut notes, mut is_interrupted) = (Vec::new(), false);
    for round in 0..rounds.max(1) {
        let mut items: Vec<_> = result.items_mut().filter(|item| needs_judge(item, round)).collect();
        let inputs: Vec<_> = items.iter().map(|item| input(item, round, &greeting)).collect();
        let output = cancel.run_until_cancelled(judge.judge(&inputs, redactor, notify)).await;
        is_interrupted |= output.is_none() && !matches!(judge, Judge::Rules);
        let output = output.unwrap_or_else(|| judge.judge_without_model(&inputs));
        for (item, judged) in items.iter_mut().zip(output.replies) {
            apply(&mut item.attempts_mut()[round], judged);
        }
        notes.extend(output.notes);
    }
    notes.dedup();
    if result.items().flat_map(Item::attempts).any(has_unknown_assertion) {
        notes.push(
            "Some replies keep their saved verdicts, because their assertions need a newer chatbot-tester.".into(),
        );
    }
    if is_interrupted {
        notes.push(INTERRUPTED.into());
        let detail = "The run was interrupted while its replies were being judged.";
        result.stopped.get_or_insert(Stop::new(StopCause::Interrupted, detail));
    }
    (result.judge, result.judge_notes) = (judge.kind().into(), notes);
    tally_all(result);
}

fn needs_judge(item: &Item, round: usize) -> bool {
    let is_open = |attempt: &Attempt| attempt.judge.is_some() && !has_unknown_assertion(attempt);
    !item.expect.is_empty() && item.attempts().get(round).is_some_and(is_open)
}

/// A later release may have failed a reply on an assertion that this one cannot evaluate.
fn has_unknown_assertion(attempt: &Attempt) -> bool {
    attempt.assertions.iter().any(|stored| KINDS.iter().all(|kind| kind.key != stored.assertion))
}

fn input<'a>(item: &'a Item, round: usize, greeting: &'a str) -> JudgeInput<'a> {
    let reply = &item.attempts()[round].reply;
    JudgeInput { message: &item.message, reply, expect: &item.expect, earlier: item.earlier(), greeting }
}

fn apply(attempt: &mut Attempt, JudgedReply { assessment, judge }: JudgedReply) {
    (attempt.verdict, attempt.reason) = (assessment.judgement.verdict, assessment.judgement.reason.clone());
    (attempt.fault, attempt.overruled) = (assessment.fault(), None);
    attempt.judge = Some(judge.into());
    attempt.assertions = assessment.into_results(&attempt.reply);
}
