//! The local judge: the rules, and a small entailment model for what an `expected_answer` or a source says in other words.

mod claims;
mod files;
mod language;
mod math;
mod matrix;
mod network;
mod reading;
mod weights;

pub use files::{Hub, Source};

use super::{JudgeOutput, JudgedReply, Pair, Relation};
use crate::assertion::{Assessment, JudgeInput};
use crate::grounding::{Grounding, GroundingInput};
use crate::net::Notify;
use crate::verdict::{ItemVerdict, Judgement};
use network::{Network, Probabilities};
use reading::ModelNeed;
use std::sync::Arc;
use tokio::sync::OnceCell;

pub const NAME: &str = "local";
const ONLY_ENGLISH: &str =
    "The local model reads only English, so some verdicts rest on words alone. `--judge llm` reads any language.";

pub struct Local {
    source: Source,
    network: OnceCell<Result<Arc<Network>, String>>,
}

impl Local {
    pub fn new(source: Source) -> Self {
        Self { source, network: OnceCell::new() }
    }

    pub async fn judge(&self, inputs: &[JudgeInput<'_>], notify: Notify<'_>) -> JudgeOutput {
        let assessed = assess(inputs);
        let pairs: Vec<_> = assessed.iter().flat_map(|(_, need)| need.pairs()).collect();
        let probabilities = self.classify(pairs, notify).await;
        let note = probabilities.as_ref().err().map(|why| {
            format!(
                "The local model could not be loaded, so some replies were not judged. {why} \
                 `chatbot-tester judge` can judge the saved result again, and `--judge rules` needs no model."
            )
        });
        let mut output = conclude(assessed, probabilities.ok());
        output.notes.extend(note);
        output
    }

    /// Settles the doubts that words have left, and gives notes on those that it could not.
    pub async fn ground(
        &self,
        inputs: &[GroundingInput<'_>],
        groundings: &mut [Grounding],
        notify: Notify<'_>,
    ) -> Vec<String> {
        let each =
            inputs.iter().zip(&mut *groundings).map(|(input, grounding)| claims::settle_foreign(input, grounding));
        let mut notes =
            Vec::from_iter((each.filter(|has_foreign| *has_foreign).count() > 0).then(|| ONLY_ENGLISH.into()));
        match self.classify(groundings.iter().flat_map(claims::pairs).collect(), notify).await {
            Ok(probabilities) => {
                let mut probabilities = probabilities.into_iter();
                groundings.iter_mut().for_each(|grounding| claims::decide(grounding, &mut probabilities));
            }
            Err(why) => {
                groundings.iter_mut().for_each(Grounding::block_doubts);
                notes.push(format!(
                    "The local model could not be loaded, so some replies were not held to the sources. {why} \
                     `--judge rules` needs no model."
                ));
            }
        }
        notes
    }

    /// None for a pair that is not in English.
    pub async fn relate(&self, pairs: &[Pair], notify: Notify<'_>) -> Result<Vec<Option<Relation>>, String> {
        let is_read: Vec<_> =
            pairs.iter().map(|(text, claim)| language::is_english(&format!("{text} {claim}"))).collect();
        let read = pairs.iter().zip(&is_read).filter(|(_, is_read)| **is_read).map(|(pair, _)| pair.clone());
        let mut relations = self.classify(read.collect(), notify).await?.into_iter().map(claims::relation);
        Ok(is_read.into_iter().map(|is_read| if is_read { relations.next() } else { None }).collect())
    }

    /// The model is loaded only if there are pairs.
    async fn classify(&self, pairs: Vec<(String, String)>, notify: Notify<'_>) -> Result<Vec<Probabilities>, String> {
        if pairs.is_empty() {
            return Ok(Vec::new());
        }
        let load = async || {
            let folder = self.source.provide(notify).await?;
            off_thread(move || Network::load(&folder)).await.map(Arc::new)
        };
        let network = self.network.get_or_init(load).await.clone()?;
        off_thread(move || {
            let started = std::time::Instant::now();
            let probabilities = network.classify(&pairs)?;
            tracing::debug!(
                "weighed {}",
                serde_json::json!({ "seconds": started.elapsed().as_secs_f64(), "pairs": pairs, "odds": probabilities })
            );
            Ok(probabilities)
        })
        .await
    }
}

pub fn judge_without_model(inputs: &[JudgeInput<'_>]) -> JudgeOutput {
    conclude(assess(inputs), None)
}

fn assess(inputs: &[JudgeInput<'_>]) -> Vec<(Assessment, ModelNeed)> {
    let assessed = inputs.iter().map(|input| {
        let assessment = input.assess();
        let need = ModelNeed::of(input, &assessment);
        (assessment, need)
    });
    assessed.collect()
}

fn conclude(assessed: Vec<(Assessment, ModelNeed)>, probabilities: Option<Vec<Probabilities>>) -> JudgeOutput {
    let mut notes = Vec::new();
    if assessed.iter().any(|(_, need)| matches!(need, ModelNeed::Foreign)) {
        notes.push(ONLY_ENGLISH.into());
    }
    let mut probabilities = probabilities.map(Vec::into_iter);
    let judged = |(mut assessment, need): (Assessment, ModelNeed)| match (need, &mut probabilities) {
        (ModelNeed::Settled, _) => JudgedReply::by_rules(assessment),
        (ModelNeed::Foreign, _) => {
            assessment.judgement.reason += " This rests on words alone.";
            JudgedReply::by_rules(assessment)
        }
        (ModelNeed::Open(claims), Some(probabilities)) => {
            claims.decide(&mut assessment, probabilities);
            JudgedReply { assessment, judge: NAME }
        }
        (ModelNeed::Open(_), None) => {
            let reason = "Matching the words was not enough to decide, and the local model gave no verdict.";
            assessment.judgement = Judgement::new(ItemVerdict::Blocked, reason);
            JudgedReply { assessment, judge: NAME }
        }
    };
    JudgeOutput { replies: assessed.into_iter().map(judged).collect(), notes }
}

/// On a thread of its own, so that an interrupt is heard meanwhile.
async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> std::io::Result<T> + Send + 'static,
) -> Result<T, String> {
    let done = tokio::task::spawn_blocking(work).await.map_err(|error| error.to_string());
    done.and_then(|done| done.map_err(|error| error.to_string())).map_err(|error| format!("It failed to run: {error}."))
}
