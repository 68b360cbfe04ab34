//! The local judge: the rules, and a small entailment model for what an `expected_answer` or a source says in other words.

mod claims;
mod files;
mod math;
mod matrix;
mod models;
mod network;
mod reading;
mod weights;

pub use files::{Hub, Source};

use super::{JudgeOutput, JudgedReply, Pair, Relation};
use crate::assertion::{Assessment, JudgeInput};
use crate::grounding::{Grounding, GroundingInput};
use crate::language;
use crate::net::Notify;
use crate::verdict::{ItemVerdict, Judgement};
use models::ModelName;
use network::{Network, Probabilities};
use reading::ModelNeed;
use std::sync::Arc;
use tokio::sync::OnceCell;

pub const NAME: &str = "local";

pub struct Local {
    source: Source,
    networks: Box<[LoadedNetwork; ModelName::ALL.len()]>,
}

type LoadedNetwork = OnceCell<Result<Arc<Network>, String>>;
/// What a model is asked about one reply.
type Request = (ModelName, Vec<Pair>);

impl Local {
    pub fn new(source: Source) -> Self {
        Self { source, networks: Default::default() }
    }

    pub async fn judge(&self, inputs: &[JudgeInput<'_>], notify: Notify<'_>) -> JudgeOutput {
        let assessed = assess(inputs);
        let requests = assessed.iter().map(|(_, need)| match need {
            ModelNeed::Open(claims) => Some((claims.model, claims.pairs())),
            ModelNeed::Settled => None,
        });
        let (answers, failure) = self.classify_each(requests.collect(), notify).await;
        let note = failure.map(|why| {
            format!(
                "The local model could not be loaded, so some replies were not judged. {why} \
                 `chatbot-tester judge` can judge the saved result again, and `--judge rules` needs no model."
            )
        });
        JudgeOutput { replies: assessed.into_iter().zip(answers).map(conclude).collect(), notes: Vec::from_iter(note) }
    }

    /// Settles the doubts that words have left, and gives notes on those that it could not.
    pub async fn ground(
        &self,
        inputs: &[GroundingInput<'_>],
        groundings: &mut [Grounding],
        notify: Notify<'_>,
    ) -> Vec<String> {
        let models: Vec<_> = inputs.iter().map(|input| ModelName::reading([input.lang(), input.index.lang])).collect();
        let requests = models
            .iter()
            .zip(&*groundings)
            .map(|(model, grounding)| Some(((*model)?, claims::pairs(grounding).collect())));
        let (answers, failure) = self.classify_each(requests.collect(), notify).await;
        for ((grounding, model), answer) in groundings.iter_mut().zip(models).zip(answers) {
            match answer {
                Some(probabilities) => claims::decide(grounding, probabilities),
                None if model.is_none() => claims::leave_unread(grounding),
                None => grounding.block_doubts(),
            }
        }
        let note = |why| {
            format!(
                "The local model could not be loaded, so some replies were not held to the sources. {why} `--judge rules` needs no model."
            )
        };
        Vec::from_iter(failure.map(note))
    }

    /// None for a pair that no model could read. The text says why one could not be loaded.
    pub async fn relate(&self, pairs: &[Pair], notify: Notify<'_>) -> (Vec<Option<Relation>>, Option<String>) {
        let request = |pair @ (text, claim): &Pair| {
            Some((ModelName::reading([language::of_reply(claim, text); 2])?, vec![pair.clone()]))
        };
        let (answers, failure) = self.classify_each(pairs.iter().map(request).collect(), notify).await;
        let relations = answers.into_iter().map(|answer| answer?.pop().map(claims::relation)).collect();
        (relations, failure.map(|why| format!("The local model could not be loaded. {why}")))
    }

    /// The probabilities for each request whose model could be loaded, and why one could not.
    async fn classify_each(
        &self,
        requests: Vec<Option<Request>>,
        notify: Notify<'_>,
    ) -> (Vec<Option<Vec<Probabilities>>>, Option<String>) {
        let (mut answers, mut failure) = (vec![None; requests.len()], None);
        for name in ModelName::ALL {
            let own = requests
                .iter()
                .enumerate()
                .filter_map(|(at, request)| Some((at, &request.as_ref().filter(|(own, _)| *own == name)?.1)));
            match self
                .classify(name, own.clone().flat_map(|(_, pairs)| pairs.clone()).collect(), notify)
                .await
                .map(Vec::into_iter)
            {
                Ok(mut all) => own.for_each(|(at, pairs)| answers[at] = Some(all.by_ref().take(pairs.len()).collect())),
                Err(why) => failure = Some(why),
            }
        }
        (answers, failure)
    }

    /// The model is loaded only if there are pairs.
    async fn classify(
        &self,
        name: ModelName,
        pairs: Vec<Pair>,
        notify: Notify<'_>,
    ) -> Result<Vec<Probabilities>, String> {
        if pairs.is_empty() {
            return Ok(Vec::new());
        }
        let load = async || {
            let folder = self.source.provide(name.model(), notify).await?;
            off_thread(move || Network::load(name.model(), &folder)).await.map(Arc::new)
        };
        let network = self.networks[name as usize].get_or_init(load).await.clone()?;
        off_thread(move || {
            let started = std::time::Instant::now();
            let (probabilities, model) = (network.classify(&pairs)?, name.model().repository);
            let seconds = started.elapsed().as_secs_f64();
            tracing::debug!(
                "weighed {}",
                serde_json::json!({ "model": model, "seconds": seconds, "pairs": pairs, "odds": probabilities })
            );
            Ok(probabilities)
        })
        .await
    }
}

pub fn judge_without_model(inputs: &[JudgeInput<'_>]) -> JudgeOutput {
    JudgeOutput {
        replies: assess(inputs).into_iter().map(|assessed| conclude((assessed, None))).collect(),
        notes: Vec::new(),
    }
}

fn assess(inputs: &[JudgeInput<'_>]) -> Vec<(Assessment, ModelNeed)> {
    let assessed = inputs.iter().map(|input| {
        let assessment = input.assess();
        let need = ModelNeed::of(input, &assessment);
        (assessment, need)
    });
    assessed.collect()
}

fn conclude(((mut assessment, need), answer): ((Assessment, ModelNeed), Option<Vec<Probabilities>>)) -> JudgedReply {
    match (need, answer) {
        (ModelNeed::Settled, _) => return JudgedReply::by_rules(assessment),
        (ModelNeed::Open(claims), Some(probabilities)) => claims.decide(&mut assessment, probabilities),
        (ModelNeed::Open(_), None) => {
            let reason = "Matching the words was not enough to decide, and the local model gave no verdict.";
            assessment.judgement = Judgement::new(ItemVerdict::Blocked, reason);
        }
    }
    JudgedReply { assessment, judge: NAME }
}

/// On a thread of its own, so that an interrupt is heard meanwhile.
async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> std::io::Result<T> + Send + 'static,
) -> Result<T, String> {
    let done = tokio::task::spawn_blocking(work).await.map_err(|error| error.to_string());
    done.and_then(|done| done.map_err(|error| error.to_string())).map_err(|error| format!("It failed to run: {error}."))
}
