//! One message and its replies, with the terms marked.

use super::Run;
use crate::assertion::{Mark, Syntax};
use crate::checks;
use crate::report::entry::{self, Entry, Gravity};
use crate::report::{dates, not_sent_now, starts_open, title};
use crate::result::{Attempt, ItemKind, seconds};
use crate::verdict::ItemVerdict;
use serde_json::{Value, json};

/// For the top of the report: only the reply that decides, and no picture.
pub fn in_brief(run: &Run, place: usize) -> Value {
    let entry = &run.entries[place];
    let shown = entry.overruled().filter(|_| entry.gravity == Gravity::Pass).unwrap_or(entry.item.worst());
    let is_new = run.newly_failing.contains(&(entry.check, &*entry.item.message));
    json!({
        "id": run.turn_anchor(place),
        "name": entry.name(),
        // It says why the tester sent a message that the case does not have.
        "category": (!entry.item.is_from_case()).then(|| checks::title(entry.check)),
        "verdict": entry.verdict_label(),
        "flags": entry.flags().into_iter().chain(is_new.then_some("newly failing")).collect::<Value>(),
        "repeat": entry.item.repeat().map(|repeat| repeat.to_string()),
        "facts": facts(entry),
        "attempt": attempt(shown, None),
    })
}

/// What was expected, and what the policy says.
fn facts(entry: &Entry) -> Vec<(&'static str, String)> {
    let item = entry.item;
    // The terms of these are shown with what became of each.
    let is_marked = |key| item.worst().assertions.iter().any(|one| one.assertion == key && !one.marks.is_empty());
    let expected = item.expect.iter().filter(|one| match one.kind.syntax {
        Syntax::Internal => false,
        Syntax::Terms => !is_marked(one.kind.key),
        _ => true,
    });
    let earlier = item.earlier().map(|earlier| ("Asked right after", earlier.question.clone()));
    earlier.into_iter().chain(expected.map(|one| (one.kind.title, one.to_string()))).chain(entry.facts()).collect()
}

pub fn whole(run: &Run, place: usize) -> Value {
    let (entry, result) = (&run.entries[place], run.result);
    let (item, worst) = (entry.item, entry.item.worst());
    let resumed = result.sent_earlier(item).map(|time| dates::for_people(&not_sent_now(time)));
    let mut flags = entry.flags();
    flags.extend(run.changed_places.contains(&place).then_some("changed"));
    flags.extend(resumed.as_ref().map(|_| "resumed"));
    let slowest = item.attempts().iter().map(|attempt| attempt.reply.duration_ms).max().unwrap_or_default();
    let is_slow = item.kind != ItemKind::SlowReply && run.latency().is_some_and(|latency| slowest > latency.limit_ms);
    let time = if is_slow { slowest } else { worst.reply.duration_ms };
    let with_picture = |one: &Attempt| attempt(one, run.images.data_url(one.reply.screenshot.as_deref()));
    let findings = result.findings.iter().filter(|finding| {
        finding.evidence.iter().any(|evidence| {
            evidence.question.as_ref() == Some(&item.message)
                && item.attempts().iter().any(|attempt| evidence.response.as_ref() == Some(&attempt.reply.text))
        })
    });
    json!({
        "id": run.turn_anchor(place),
        "findings": findings.map(|one| json!({ "rule": one.rule, "severity": one.severity })).collect::<Value>(),
        "title": entry.step_name(),
        "message": if item.message.trim().is_empty() { title(&item.message) } else { item.message.clone() },
        "resumed": resumed,
        "flags": flags,
        "verdict": entry.verdict_label(),
        "is_fine": run.is_fine(place),
        "is_open": starts_open(worst) && entry.gravity != Gravity::Known,
        "is_slow": is_slow,
        "time": (time > 0).then(|| seconds(time)),
        "repeat": item.repeat().map(|repeat| repeat.to_string()),
        "facts": facts(entry),
        "attempts": item.attempts().iter().map(with_picture).collect::<Value>(),
    })
}

fn attempt(attempt: &Attempt, picture: Option<String>) -> Value {
    let reply = &attempt.reply;
    let marks: Vec<_> = attempt.assertions.iter().flat_map(|assertion| &assertion.marks).collect();
    let terms = marks.iter().map(|Mark { term, status, .. }| {
        json!({ "term": term.alternatives().join(" or "), "label": status.label(), "is_good": status.is_good() })
    });
    json!({
        "verdict": attempt.verdict,
        "pieces": pieces(&reply.text, &marks),
        "terms": terms.collect::<Value>(),
        "reason": attempt.reason,
        "judge": attempt.judge,
        "fault": attempt.fault.filter(|_| attempt.verdict == ItemVerdict::Blocked),
        "buttons": reply.buttons().collect::<Vec<_>>(),
        "links": reply.links().map(|link| &link.url).collect::<Vec<_>>(),
        "failed_requests": reply.failed_requests,
        "console_errors": reply.console_errors,
        "closed_by": reply.closed_by,
        "times": (reply.first_text_ms > 0).then(|| [reply.first_text_ms, reply.duration_ms].map(seconds)),
        "facts": entry::attempt_facts(attempt),
        "picture": picture,
    })
}

/// The text in parts, each with the mark that it gets.
fn pieces(text: &str, marks: &[&Mark]) -> Vec<Value> {
    let spans = marks.iter().filter_map(|mark| Some((mark.span.clone()?, mark.status.is_good())));
    // A saved result may have been edited.
    let mut spans: Vec<_> = spans.filter(|(span, _)| text.get(span.clone()).is_some()).collect();
    spans.sort_by_key(|(span, is_good)| (span.start, *is_good));
    let (mut pieces, mut done) = (Vec::new(), 0);
    for (span, is_good) in spans {
        let (start, end) = (span.start.max(done), span.end.max(done));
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
