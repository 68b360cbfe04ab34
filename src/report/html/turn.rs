//! One message and its replies, with the terms marked.

use super::Screenshots;
use crate::assertion::{Mark, Syntax};
use crate::report::{not_sent_now, starts_open, title};
use crate::result::{Attempt, Item, ItemKind, RunResult, seconds};
use crate::verdict::ItemVerdict;
use serde_json::{Value, json};

pub fn template_data(id: &str, item: &Item, result: &RunResult, images: &Screenshots) -> Value {
    let worst = item.worst();
    let context = match &item.kind {
        ItemKind::Step { name, .. } => Some(format!("Step: {name}")),
        ItemKind::FollowUp(earlier) => Some(format!("Asked right after: {}", earlier.question)),
        _ => None,
    };
    // A list of terms is shown under the reply, with what became of each.
    let expected = item.expect.iter().filter(|assertion| matches!(assertion.kind.syntax, Syntax::Single(_)));
    let findings = result.findings.iter().filter(|finding| {
        finding.evidence.iter().any(|evidence| {
            evidence.question.as_ref() == Some(&item.message)
                && item.attempts().iter().any(|attempt| evidence.response.as_ref() == Some(&attempt.reply.text))
        })
    });
    json!({
        "id": id,
        "findings": findings.map(|one| json!({ "rule": one.rule, "severity": one.severity })).collect::<Value>(),
        "title": title(&item.message),
        "message": if item.message.trim().is_empty() { title(&item.message) } else { item.message.clone() },
        "resumed": result.sent_earlier(item).map(not_sent_now),
        "context": context,
        "verdict": worst.verdict,
        "is_fine": matches!(worst.verdict, ItemVerdict::Pass | ItemVerdict::NotRun),
        "is_open": starts_open(worst),
        "time": (worst.reply.duration_ms > 0).then(|| seconds(worst.reply.duration_ms)),
        "repeat": item.repeat().map(|repeat| repeat.to_string()),
        "expected": expected.map(|assertion| format!("{}: {assertion}", assertion.kind.title)).collect::<Value>(),
        "attempts": item.attempts().iter().map(|one| attempt(one, images)).collect::<Value>(),
    })
}

fn attempt(attempt: &Attempt, images: &Screenshots) -> Value {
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
        "picture": images.data_url(reply.screenshot.as_deref()),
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
