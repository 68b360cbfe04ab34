//! One message and its replies, with the terms marked.

use super::Pictures;
use crate::judge::rules::{self, Presence, Sighting};
use crate::report::{not_sent_now, title};
use crate::result::{Item, ItemVerdict, Outcome, seconds};
use serde_json::{Value, json};

pub fn shown(id: &str, item: &Item, pictures: &Pictures) -> Value {
    let outcome = item.outcome;
    let is_fine = matches!(outcome.verdict, ItemVerdict::Pass | ItemVerdict::NotRun);
    json!({
        "id": id,
        "title": title(item.message),
        "message": if item.message.trim().is_empty() { title(item.message) } else { item.message.into() },
        "resumed": item.resumed_from.map(not_sent_now),
        "context": item.context,
        "verdict": outcome.verdict,
        "is_fine": is_fine,
        "is_open": !is_fine && !outcome.reply.closed_by.is_empty(),
        "time": (outcome.reply.duration_ms > 0).then(|| seconds(outcome.reply.duration_ms)),
        "repeat": item.repeat.map(ToString::to_string),
        "expected": item.expect.and_then(|expect| expect.expected_answer.as_ref()).map(ToString::to_string),
        "attempts": item.attempts().iter().map(|outcome| attempt(item, outcome, pictures)).collect::<Value>(),
    })
}

fn attempt(item: &Item, outcome: &Outcome, pictures: &Pictures) -> Value {
    let reply = &outcome.reply;
    let sightings = item
        .expect
        .filter(|_| outcome.judge.is_some())
        .map(|expect| rules::sight(item.message, expect, reply))
        .unwrap_or_default();
    let terms = sightings.iter().map(|sighting| {
        let (label, is_good) = standing(sighting);
        json!({ "term": sighting.term.alternatives().join(" or "), "label": label, "is_good": is_good })
    });
    json!({
        "verdict": outcome.verdict,
        "pieces": pieces(&reply.text, &sightings),
        "terms": terms.collect::<Value>(),
        "reason": outcome.judge_reasoning,
        "judge": outcome.judge,
        "fault": outcome.fault.filter(|_| outcome.verdict == ItemVerdict::Blocked),
        "buttons": reply.quick_replies,
        "links": reply.links.iter().map(|link| &link.url).collect::<Vec<_>>(),
        "failed_requests": reply.failed_requests,
        "console_errors": reply.console_errors,
        "closed_by": reply.closed_by,
        "times": (reply.first_text_ms > 0).then(|| [reply.first_text_ms, reply.duration_ms].map(seconds)),
        "picture": pictures.address(reply.screenshot.as_deref()),
    })
}

fn standing(sighting: &Sighting) -> (&'static str, bool) {
    match (sighting.is_forbidden, sighting.presence) {
        (true, Presence::Absent) => ("avoided", true),
        (true, _) => ("forbidden", false),
        (false, Presence::Stated) => ("matched", true),
        (false, Presence::Absent) => ("missing", false),
        (false, Presence::Denied) => ("denied", false),
        (false, Presence::Echoed) => ("only echoed", false),
    }
}

/// The text in parts, each with the mark that it gets.
fn pieces(text: &str, sightings: &[Sighting]) -> Vec<Value> {
    let mut marks: Vec<_> =
        sightings.iter().filter_map(|sighting| Some((sighting.place.clone()?, standing(sighting).1))).collect();
    marks.sort_by_key(|(place, is_good)| (place.start, *is_good));
    let (mut pieces, mut done) = (Vec::new(), 0);
    for (place, is_good) in marks {
        let (start, end) = (place.start.max(done), place.end.max(done));
        pieces.extend([(&text[done..start], ""), (&text[start..end], if is_good { "good" } else { "bad" })]);
        done = end;
    }
    pieces.push((&text[done..], ""));
    pieces
        .into_iter()
        .filter(|(text, _)| !text.is_empty())
        .map(|(text, mark)| json!({ "text": text, "mark": mark }))
        .collect()
}
