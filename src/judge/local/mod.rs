//! The local judge: the rules, and a small entailment model for what an `expected_answer` says in other words.

mod files;
mod language;
mod math;
mod matrix;
mod network;
mod reading;
mod weights;

pub use files::{Hub, Source};

use super::rules::{self, Finding};
use super::{Judgement, Matter, RULES, Ruling, Rulings};
use crate::net::Notify;
use crate::result::ItemVerdict;
use network::{Network, Odds};
use reading::Inquiry;
use std::sync::Arc;
use tokio::sync::OnceCell;

const NAME: &str = "local";

pub struct Local {
    source: Source,
    network: OnceCell<Result<Arc<Network>, String>>,
}

impl Local {
    pub fn new(source: Source) -> Self {
        Self { source, network: OnceCell::new() }
    }

    pub async fn rule(&self, matters: &[Matter<'_>], notify: Notify<'_>) -> Rulings {
        let examined = examine(matters);
        let pairs: Vec<_> = examined.iter().flat_map(|(_, inquiry)| inquiry.pairs()).collect();
        let odds = if pairs.is_empty() { Ok(Vec::new()) } else { self.weigh(pairs, notify).await };
        let note = odds.as_ref().err().map(|why| {
            format!(
                "The local model could not be had, so some replies were not judged. {why} \
                 `chatbot-tester judge` can judge the saved result again, and `--judge rules` needs no model."
            )
        });
        let mut rulings = conclude(examined, odds.ok());
        rulings.notes.extend(note);
        rulings
    }

    async fn weigh(&self, pairs: Vec<(String, String)>, notify: Notify<'_>) -> Result<Vec<Odds>, String> {
        let load = async || {
            let folder = self.source.provide(notify).await?;
            aside(move || Network::load(&folder)).await.map(Arc::new)
        };
        let network = self.network.get_or_init(load).await.clone()?;
        aside(move || {
            let started = std::time::Instant::now();
            let odds = network.weigh(&pairs)?;
            tracing::debug!(
                "weighed {}",
                serde_json::json!({ "seconds": started.elapsed().as_secs_f64(), "pairs": pairs, "odds": odds })
            );
            Ok(odds)
        })
        .await
    }
}

pub fn rule_without_model(matters: &[Matter<'_>]) -> Rulings {
    conclude(examine(matters), None)
}

fn examine(matters: &[Matter<'_>]) -> Vec<(Finding, Inquiry)> {
    let examined = matters.iter().map(|matter| {
        let finding = rules::examine(matter);
        let inquiry = Inquiry::of(matter, &finding);
        (finding, inquiry)
    });
    examined.collect()
}

fn conclude(examined: Vec<(Finding, Inquiry)>, odds: Option<Vec<Odds>>) -> Rulings {
    let mut notes = Vec::new();
    if examined.iter().any(|(_, inquiry)| matches!(inquiry, Inquiry::Foreign)) {
        notes.push("The local model reads only English, so some verdicts rest on words alone. `--judge llm` reads any language.".into());
    }
    let mut odds = odds.map(Vec::into_iter);
    let ruling = |(finding, inquiry): (Finding, Inquiry)| match (inquiry, &mut odds) {
        (Inquiry::Settled, _) => Ruling { judgement: finding.judgement, judge: RULES },
        (Inquiry::Foreign, _) => {
            let Judgement { verdict, reason } = finding.judgement;
            Ruling { judgement: Judgement::new(verdict, reason + " This rests on words alone."), judge: RULES }
        }
        (Inquiry::Open(readings), Some(odds)) => Ruling { judgement: readings.decide(finding, odds), judge: NAME },
        (Inquiry::Open(_), None) => Ruling {
            judgement: Judgement::new(
                ItemVerdict::Blocked,
                "Words cannot settle it, and the local model gave no verdict.",
            ),
            judge: NAME,
        },
    };
    Rulings { judge: NAME, rulings: examined.into_iter().map(ruling).collect(), notes }
}

/// On a thread of its own, so that an interrupt is heard meanwhile.
async fn aside<T: Send + 'static>(work: impl FnOnce() -> std::io::Result<T> + Send + 'static) -> Result<T, String> {
    let done = tokio::task::spawn_blocking(work).await.map_err(|error| error.to_string());
    done.and_then(|done| done.map_err(|error| error.to_string())).map_err(|error| format!("It failed to run: {error}."))
}
