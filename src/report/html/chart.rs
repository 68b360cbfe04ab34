//! The latency chart: a bar for each reply, in the report's order.

use crate::report::title;
use crate::result::{Item, ItemKind, seconds};
use serde_json::{Value, json};

/// Heights are in percent of the chart's.
pub fn bars(items: &[(String, &Item)], limit_ms: Option<u64>) -> Option<Value> {
    let own = items.iter().filter(|(_, item)| item.kind != ItemKind::SlowReply);
    let replies = own.flat_map(|(id, item)| item.attempts().iter().map(move |attempt| (id, &item.message, attempt)));
    let replies: Vec<_> = replies.filter(|(.., attempt)| attempt.reply.duration_ms > 0).collect();
    let slowest = replies.iter().map(|(.., attempt)| attempt.reply.duration_ms).max()?;
    let step = 10_u64.pow(slowest.ilog10().max(2));
    let top = slowest.div_ceil(step).saturating_mul(step);
    let height = |milliseconds: u64| (milliseconds as f64 / top as f64 * 1000.0).round() / 10.0;
    let bars = replies.iter().map(|(id, message, attempt)| {
        let time = attempt.reply.duration_ms;
        json!({ "id": id, "height": height(time).max(1.0), "verdict": attempt.verdict, "title": format!("{}: {}", seconds(time), title(message)) })
    });
    Some(json!({
        "top": seconds(top),
        "middle": seconds(top / 2),
        "limit": limit_ms.filter(|limit| *limit <= top).map(height),
        "bars": bars.collect::<Value>(),
    }))
}
