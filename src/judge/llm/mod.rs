//! The LLM judge. What words alone can prove is never left to the model.

mod batch;
mod claims;
mod follow_up;
mod item;

pub use claims::ground;
pub use follow_up::write_follow_up;

use super::{JudgeOutput, JudgedReply};
use crate::assertion::{Assessment, JudgeInput};
use crate::llm::Model;
use crate::net::Notify;
use crate::secret::Redactor;
use crate::verdict::{ItemVerdict, Judgement};

pub const NAME: &str = "llm";
const INSTRUCTIONS: &str = include_str!("instructions.txt");

pub async fn judge(model: &Model, inputs: &[JudgeInput<'_>], redactor: &Redactor, notify: Notify<'_>) -> JudgeOutput {
    let (mut assessed, mut items) = (Vec::new(), Vec::new());
    for input in inputs {
        let mut assessment = input.assess();
        if item::lacks_secret(input, redactor) {
            assessment.ceiling =
                Some(Judgement::new(ItemVerdict::Fail, "Lacks a secret value of the expected answer."));
        }
        let data = if assessment.is_final { None } else { item::for_model(input, redactor) };
        assessed.push((assessment, data.is_some()));
        items.push(data);
    }
    let (verdicts, trouble) = batch::verdicts(model, INSTRUCTIONS, items, notify).await;
    let judged = |((assessment, is_asked), verdict): ((Assessment, bool), Option<Judgement>)| match verdict {
        Some(judgement) => answered(assessment, &judgement),
        None if is_asked => unanswered(assessment),
        None => JudgedReply::by_rules(assessment),
    };
    let replies = assessed.into_iter().zip(verdicts).map(judged).collect();
    let notes = trouble.map(|why| {
        format!("Some replies were not judged. {why} `chatbot-tester judge` can judge the saved result again.")
    });
    JudgeOutput { replies, notes: notes.into_iter().collect() }
}

/// A verdict that no answer of the model could have changed stands without one.
pub fn unanswered(mut assessment: Assessment) -> JudgedReply {
    match assessment.ceiling.take().filter(|ceiling| ceiling.verdict == ItemVerdict::Fail) {
        _ if assessment.is_final => {}
        Some(failure) => assessment.judgement = failure,
        None => {
            assessment.judgement = Judgement::new(ItemVerdict::Blocked, "The model gave no verdict.");
            return JudgedReply { assessment, judge: NAME };
        }
    }
    JudgedReply::by_rules(assessment)
}

fn answered(mut assessment: Assessment, by_model: &Judgement) -> JudgedReply {
    let Some(ceiling) = assessment.ceiling.take().filter(|ceiling| ceiling.verdict < by_model.verdict) else {
        assessment.judgement = by_model.clone();
        return JudgedReply { assessment, judge: NAME };
    };
    let reason = format!("{} The model said {}: {}", ceiling.reason, by_model.verdict.label(), by_model.reason);
    assessment.judgement = Judgement { reason, ..ceiling };
    JudgedReply::by_rules(assessment)
}
