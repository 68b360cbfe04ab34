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
    /// It was asked for by name, so the rules may not stand in for it.
    is_demanded: bool,
    network: OnceCell<Result<Arc<Network>, String>>,
}

impl Local {
    pub fn new(source: Source, is_demanded: bool) -> Self {
        Self { source, is_demanded, network: OnceCell::new() }
    }

    pub async fn rule(&self, matters: &[Matter<'_>], notify: Notify<'_>) -> Rulings {
        let findings: Vec<_> = matters.iter().map(rules::examine).collect();
        let inquiries: Vec<_> =
            matters.iter().zip(&findings).map(|(matter, finding)| Inquiry::of(matter, finding)).collect();
        let pairs: Vec<_> = inquiries.iter().flat_map(Inquiry::pairs).collect();
        let mut notes = Vec::new();
        let odds = if pairs.is_empty() { Ok(Vec::new()) } else { self.weigh(pairs, notify).await };
        let is_replaced = odds.is_err() && !self.is_demanded;
        if let Err(why) = &odds {
            let effect =
                if is_replaced { "so the verdicts rest on words alone" } else { "so some replies were not judged" };
            notes.push(format!("The local model could not be had, {effect}. {why}"));
        }
        if inquiries.iter().any(|inquiry| matches!(inquiry, Inquiry::Foreign)) {
            notes.push("The local model reads only English, so some verdicts rest on words alone. `--judge llm` reads any language.".into());
        }
        let mut odds = odds.ok().map(Vec::into_iter);
        let by_words = |Judgement { verdict, reason }| Ruling {
            judgement: Judgement::new(verdict, reason + " This rests on words alone."),
            judge: RULES,
        };
        let ruling = |(finding, inquiry): (Finding, Inquiry)| match (inquiry, &mut odds) {
            (Inquiry::Settled, _) => Ruling { judgement: finding.judgement, judge: RULES },
            (Inquiry::Open(readings), Some(odds)) => Ruling { judgement: readings.decide(finding, odds), judge: NAME },
            (Inquiry::Open(_), None) if self.is_demanded => Ruling {
                judgement: Judgement::new(
                    ItemVerdict::Blocked,
                    "Words cannot settle it, and the local model is missing.",
                ),
                judge: NAME,
            },
            _ => by_words(finding.judgement),
        };
        let rulings = findings.into_iter().zip(inquiries).map(ruling).collect();
        Rulings { judge: if is_replaced { RULES } else { NAME }, rulings, notes }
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

/// On a thread of its own, so that an interrupt is heard meanwhile.
async fn aside<T: Send + 'static>(work: impl FnOnce() -> std::io::Result<T> + Send + 'static) -> Result<T, String> {
    let done = tokio::task::spawn_blocking(work).await.map_err(|error| error.to_string());
    done.and_then(|done| done.map_err(|error| error.to_string())).map_err(|error| format!("It failed to run: {error}."))
}
