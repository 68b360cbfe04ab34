//! `/metrics`. The deliveries are this process's; the runs and workers are those of the whole queue.

use super::Shared;
use crate::server::Platform;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;
use std::time::Duration;

const STATS_TIMEOUT: Duration = Duration::from_secs(3);

pub struct Metrics {
    deliveries: Family<[(&'static str, &'static str); 2], Counter>,
    answer_seconds: Histogram,
}

impl Default for Metrics {
    fn default() -> Self {
        Self { deliveries: Family::default(), answer_seconds: Histogram::new([0.005, 0.025, 0.1, 0.5, 2.0, 10.0]) }
    }
}

impl Metrics {
    pub fn count(&self, platform: Platform, outcome: &'static str, time: Duration) {
        self.deliveries.get_or_create(&[("platform", platform.key()), ("outcome", outcome)]).inc();
        self.answer_seconds.observe(time.as_secs_f64());
    }
}

pub async fn show(State(server): Shared) -> impl IntoResponse {
    let stats = tokio::time::timeout(STATS_TIMEOUT, server.queue.stats()).await.ok().and_then(Result::ok);
    let mut registry = Registry::with_prefix("chatbot");
    registry.register("deliveries", "Webhook deliveries", server.metrics.deliveries.clone());
    registry.register("delivery_seconds", "Time to answer a delivery", server.metrics.answer_seconds.clone());
    registry.register("queue_up", "Whether the queue answers", ConstGauge::new(i64::from(stats.is_some())));
    if let Some(stats) = stats {
        let (runs, verdicts) = <(Family<[(&str, String); 1], Gauge>, Family<[(&str, String); 1], Gauge>)>::default();
        for state in ["waiting", "running", "finished", "refused", "failed"] {
            runs.get_or_create(&[("state", state.into())]).set(0);
        }
        for (state, verdict, count) in stats.runs {
            runs.get_or_create(&[("state", state)]).inc_by(count);
            if !verdict.is_empty() {
                verdicts.get_or_create(&[("verdict", verdict)]).inc_by(count);
            }
        }
        registry.register("runs", "The runs that are kept, by state", runs);
        registry.register("verdicts", "The runs that are kept, by verdict", verdicts);
        registry.register(
            "longest_wait_seconds",
            "The age of the oldest waiting run",
            ConstGauge::new(stats.longest_wait_seconds),
        );
        registry.register("workers", "Workers heard of in the last minute", ConstGauge::new(stats.workers));
    }
    let mut text = String::new();
    let _ = prometheus_client::encoding::text::encode(&mut text, &registry);
    ([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text)
}
