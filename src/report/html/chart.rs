//! The latency chart: a bar for each reply, in the report's order.

use super::Run;
use crate::report::entry::Gravity;
use crate::report::title;
use crate::result::{ItemKind, seconds};
use crate::verdict::ItemVerdict;
use serde_json::{Value, json};

/// The classes that colour a bar, each with what the legend says of it.
const LEGEND: [(&str, &str); 7] = [
    ("PASS", "Passed"),
    ("SLOW", "Over the time limit"),
    ("FAIL", "Failed"),
    ("PARTIAL", "Partial"),
    ("BLOCKED", "Blocked"),
    ("KNOWN", "Known failure"),
    ("NOT_RUN", "Not judged"),
];

/// Heights are in percent of the chart's.
pub fn bars(run: &Run) -> Option<Value> {
    let limit_ms = run.latency().map(|latency| latency.limit_ms);
    let own = run.entries.iter().enumerate().filter(|(_, entry)| entry.item.kind != ItemKind::SlowReply);
    let replies = own.flat_map(|(place, entry)| {
        entry.item.attempts().iter().map(move |attempt| {
            let class = match attempt.reply.duration_ms {
                time if limit_ms.is_some_and(|limit| time > limit) => "SLOW",
                _ if entry.gravity == Gravity::Known && attempt.verdict != ItemVerdict::Pass => "KNOWN",
                _ => attempt.verdict.label(),
            };
            (place, class, attempt.reply.duration_ms)
        })
    });
    let replies: Vec<_> = replies.filter(|(.., time)| *time > 0).collect();
    let slowest = replies.iter().map(|(.., time)| *time).max()?;
    let step = 10_u64.pow(slowest.ilog10().max(2));
    let top = slowest.div_ceil(step).saturating_mul(step);
    let height = |milliseconds: u64| (milliseconds as f64 / top as f64 * 1000.0).round() / 10.0;
    let bars = replies.iter().map(|&(place, class, time)| {
        let title = format!("{}: {}", seconds(time), title(&run.entries[place].item.message));
        json!({ "id": run.turn_anchor(place), "height": height(time).max(1.0), "class": class, "title": title })
    });
    let legend = LEGEND.iter().filter(|(wanted, _)| replies.iter().any(|(_, class, _)| class == wanted));
    Some(json!({
        "top": seconds(top),
        "middle": seconds(top / 2),
        "limit": limit_ms.map(seconds),
        "limit_height": limit_ms.filter(|limit| *limit <= top).map(height),
        "times": run.latency().map(|latency| [latency.median_ms, latency.p95_ms].map(seconds)),
        "legend": legend.collect::<Vec<_>>(),
        "bars": bars.collect::<Value>(),
    }))
}
