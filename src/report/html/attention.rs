//! What a reader must look at, from all cases: failures with the gravest first, changed replies, and known failures.

use super::{Run, finding, turn};
use crate::checks;
use crate::report::entry::{self, Gravity};
use crate::report::{changed_reply, dates, findings, title};
use crate::result::{CheckResult, Item, ItemKind, Severity};
use crate::verdict::{ItemVerdict, Verdict};
use serde_json::{Value, json};
use std::collections::HashMap;

pub fn template_data(runs: &[Run]) -> Value {
    // What stopped a run has no gravity, and so comes before all else.
    let mut failures: Vec<_> = runs.iter().flat_map(failures).collect();
    failures.sort_by_key(|(gravity, card)| (*gravity, card["finding"].is_null()));
    let (forgiven, failed): (Vec<_>, Vec<_>) =
        failures.into_iter().partition(|(gravity, _)| *gravity == Some(Gravity::Forgiven));
    let cards = |list: Vec<(_, Value)>| list.into_iter().map(|(_, card)| card).collect::<Value>();
    let of_all = |list: fn(&Run) -> Vec<Value>| runs.iter().flat_map(list).collect::<Value>();
    json!({
        "failed": cards(failed),
        "forgiven": cards(forgiven),
        "changed": of_all(changed),
        "baseline": of_all(since_baseline),
        "review": of_all(|run| finding_cards(run, Severity::Review).collect()),
        "known": of_all(|run| item_cards(run, |entry| entry.gravity == Gravity::Known)),
        "overruled": of_all(|run| item_cards(run, |entry| entry.overruled().is_some())),
    })
}

fn failures(run: &Run) -> Vec<(Option<Gravity>, Value)> {
    let stop = run.result.stopped.iter().map(|stop| {
        let picture = run.images.data_url(stop.screenshot.as_deref());
        let stop = json!({ "title": stop.cause.title(), "detail": stop.detail, "evidence": stop.evidence, "picture": picture });
        (None, json!({ "stop": stop, "case": run.case_label }))
    });
    let findings = [(Severity::Major, Gravity::Fail), (Severity::Minor, Gravity::Partial)]
        .into_iter()
        .flat_map(|(severity, gravity)| finding_cards(run, severity).map(move |card| (Some(gravity), card)));
    let items = entry::failures(run.result, &run.entries).into_iter();
    let items = items.map(|(place, entry)| (Some(entry.gravity), item_card(run, place)));
    stop.chain(findings).chain(items).chain(category_cards(run)).collect()
}

/// The categories that fell short with no message to show for it.
fn category_cards<'a>(run: &'a Run) -> impl Iterator<Item = (Option<Gravity>, Value)> + 'a {
    let tells = |item: &Item| item.kind != ItemKind::Greeting && item.counted_verdict() < ItemVerdict::Pass;
    let is_untold = move |found: &CheckResult| run.result.stopped.is_none() && !found.items.iter().any(tells);
    run.result.checks.iter().filter(move |(_, found)| is_untold(found)).filter_map(|(id, found)| {
        let gravity = match found.verdict {
            Verdict::Failed => Gravity::Fail,
            Verdict::Blocked => Gravity::Blocked,
            Verdict::Partial => Gravity::Partial,
            Verdict::Passed | Verdict::NotRun => return None,
        };
        let category = json!({ "title": checks::title(id), "verdict": found.verdict, "detail": found.detail });
        Some((Some(gravity), json!({ "category": category, "case": run.case_label })))
    })
}

fn finding_cards<'a>(run: &'a Run, severity: Severity) -> impl Iterator<Item = Value> + 'a {
    let own = run.result.findings.iter().filter(move |found| found.severity == severity);
    own.map(|found| json!({ "finding": finding::template_data(run, found), "case": run.case_label }))
}

fn item_cards(run: &Run, is_wanted: impl Fn(&entry::Entry) -> bool) -> Vec<Value> {
    (0..run.entries.len()).filter(|place| is_wanted(&run.entries[*place])).map(|place| item_card(run, place)).collect()
}

fn item_card(run: &Run, place: usize) -> Value {
    json!({ "turn": turn::in_brief(run, place), "case": run.case_label })
}

fn changed(run: &Run) -> Vec<Value> {
    let card = |change: &changed_reply::Change| {
        json!({
            "case": run.case_label,
            "name": change.name,
            "id": change.place.map(|place| run.turn_anchor(place)),
            "flags": change.place.map(|place| run.entries[place].flags()),
            "summary": change.reply.summary(),
            "fails": run.result.comparison.as_ref().is_some_and(|comparison| comparison.fails_on_change),
            "sides": changed_reply::sides(change.reply),
        })
    };
    run.changes.iter().map(card).collect()
}

/// The changed replies have a section of their own.
fn since_baseline(run: &Run) -> Vec<Value> {
    let Some(comparison) = &run.result.comparison else { return Vec::new() };
    let of_findings =
        findings::sorted(run.result).into_iter().map(|found| (&*found.rule, finding::anchor(run, &found.rule)));
    let of_turns = run.entries.iter().enumerate().map(|(place, entry)| (&*entry.item.message, place, entry.gravity));
    // Of several turns with one message, the gravest is the one that is meant.
    let mut of_turns: Vec<_> = of_turns.collect();
    of_turns.sort_by_key(|&(_, place, gravity)| std::cmp::Reverse((gravity, place)));
    let of_turns = of_turns.into_iter().map(|(message, place, _)| (message, run.turn_anchor(place)));
    let anchors: HashMap<_, _> = of_turns.chain(of_findings).collect();
    let lists = comparison.lists().into_iter().filter(|(list, rows)| *list != changed_reply::TITLE && !rows.is_empty());
    let lists = lists.map(|(list, rows)| {
        let row =
            |(name, what): &(&str, String)| json!({ "title": title(name), "what": what, "id": anchors.get(name) });
        json!({ "title": list, "rows": rows.iter().map(row).collect::<Value>() })
    });
    let sentence = dates::for_people(&comparison.to_string());
    vec![json!({ "case": run.case_label, "sentence": sentence, "lists": lists.collect::<Value>() })]
}
