//! Tells the replies that have changed in substance since a baseline from those that are only reworded.

mod references;
mod replies;
#[cfg(test)]
mod tests;

use crate::matching::Wording;
use crate::reply::Reply;
use crate::result::{self, ChangedReply, Difference, Item, RunResult};
use crate::verdict::ItemVerdict;
use replies::Side;
use std::collections::HashMap;

/// Of an item's attempts under `--repeat`, so many are compared.
const MOST_ATTEMPTS: usize = 10;

/// The case's own replies that pass in both runs, and differ.
pub fn since(baseline: &RunResult, result: &RunResult) -> Vec<ChangedReply> {
    each(baseline, result).into_iter().map(|(_, changed)| changed).collect()
}

/// The same, each with its place in `result`.
pub fn each<'a>(baseline: &RunResult, result: &'a RunResult) -> Vec<(result::Place<'a>, ChangedReply)> {
    let (sent_before, sent_now) = (sent_in_flows(baseline), sent_in_flows(result));
    let changed = |(place, now, before): (result::Place<'a>, &Item, Option<(_, &Item)>)| {
        let (_, before) = before.filter(|_| now.is_from_case())?;
        let (old, new) = (sides(before, baseline, &sent_before), sides(now, result, &sent_now));
        let (before, now_reply, differences) = least_change(&old, &new)?;
        let (before_response, now_response) = (before.text.clone(), now_reply.text.clone());
        let (category, question) = (place.0.into(), now.message.clone());
        Some((place, ChangedReply { category, question, before_response, now_response, differences }))
    };
    result::pairs(result, baseline).into_iter().filter_map(changed).collect()
}

/// All that was sent in each flow, since a reply may give any of it back.
fn sent_in_flows(run: &RunResult) -> HashMap<&str, String> {
    let mut sent = HashMap::<_, String>::new();
    for (flow, item) in run.items().filter_map(|item| Some((item.flow()?, item))) {
        let entered = item.entered.values().chain([&item.message]);
        sent.entry(flow).or_default().extend(entered.flat_map(|text| [text, "\n\n"]));
    }
    sent
}

fn sides<'a>(item: &'a Item, run: &'a RunResult, flows: &'a HashMap<&str, String>) -> Vec<Side<'a>> {
    let sent = item.flow().and_then(|flow| flows.get(flow)).unwrap_or(&item.message);
    let passing = item.attempts().iter().filter(|attempt| attempt.verdict == ItemVerdict::Pass).take(MOST_ATTEMPTS);
    passing.map(|attempt| Side { reply: &attempt.reply, sent, page: &run.chatbot_url }).collect()
}

/// None if any new reply says what any old one did, but for what varied among the old ones.
fn least_change<'a>(old: &[Side<'a>], new: &[Side<'a>]) -> Option<(&'a Reply, &'a Reply, Vec<Difference>)> {
    let (first, others) = old.split_first()?;
    let both_ways = |other| replies::differences(first, other).into_iter().chain(replies::differences(other, first));
    let noise = std::cell::LazyCell::new(|| others.iter().flat_map(both_ways).collect::<Vec<_>>());
    let mut least = None::<(_, _, Vec<_>)>;
    for (before, now) in new.iter().flat_map(|now| old.iter().map(move |before| (before, now))) {
        let mut differences = replies::differences(before, now);
        differences.retain(|difference| !noise.iter().any(|varied| is_like(difference, varied)));
        if differences.is_empty() {
            return None;
        }
        if least.as_ref().is_none_or(|(.., fewest)| differences.len() < fewest.len()) {
            least = Some((before.reply, now.reply, differences));
        }
    }
    least
}

/// Where tips or suggestions take turns, a new one is no change. The loss of one that was always there still is.
fn is_like(difference: &Difference, varied: &Difference) -> bool {
    let words = |text: &str| Wording::new(&text.replace(|sign: char| sign.is_ascii_digit(), ""));
    difference.kind == varied.kind
        && match (&difference.old, &varied.old) {
            (Some(own), Some(other)) => words(own).is_like(&words(other)),
            (own, other) => own.is_none() && other.is_none(),
        }
}
