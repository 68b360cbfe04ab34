//! Finds the item of an earlier run that stands for the same message.

use super::{Item, ItemKind, RunResult, stored};
use crate::secret::without_tokens;
use std::collections::{HashMap, HashSet};

/// An item's check, and its place among that check's items.
pub type Place<'a> = (&'a str, usize);

type Placed<'a> = (Place<'a>, &'a Item);

/// The check, the flow and the message, and how many items before it have all three the same.
type Key<'a> = (&'a str, &'a str, String, usize);

/// Leaves out the copies of slow replies, and the steps by which a simulated user got to its goal.
pub fn comparable(result: &RunResult) -> impl Iterator<Item = (Place<'_>, &Item)> {
    let items =
        result.checks.iter().flat_map(|(id, check)| (0..).zip(&check.items).map(move |(at, item)| ((&**id, at), item)));
    items
        .filter(|((id, _), item)| item.kind != ItemKind::SlowReply && (*id != stored::GOALS || !item.expect.is_empty()))
}

fn keyed(result: &RunResult) -> Vec<(Key<'_>, Place<'_>, &Item)> {
    let (mut counts, mut keyed) = (HashMap::new(), Vec::new());
    for (place @ (id, _), item) in comparable(result) {
        // A model words these anew for each run.
        let is_reworded = [stored::CONTINUITY, stored::GOALS].contains(&id);
        let (flow, name) = (
            item.flow().unwrap_or_default(),
            if is_reworded { String::new() } else { without_tokens(item.as_written()) },
        );
        let count = *counts.entry((id, flow, name.clone())).and_modify(|count| *count += 1).or_insert(0);
        keyed.push(((id, flow, name, count), place, item));
    }
    keyed
}

/// Each comparable item of `result` with its counterpart in `earlier`, if it has one. A reworded question is known by its id.
pub fn pairs<'a, 'b>(result: &'a RunResult, earlier: &'b RunResult) -> Vec<(Place<'a>, &'a Item, Option<Placed<'b>>)> {
    let id_of = |item: &Item| {
        item.policy.id.clone().filter(|_| item.kind == ItemKind::Question && item.paraphrase_of.is_none())
    };
    let (own, others) = (keyed(result), keyed(earlier));
    let keys: HashSet<_> = own.iter().map(|(key, ..)| key).collect();
    let by_key: HashMap<_, _> = others.iter().map(|(key, place, item)| (key, (*place, *item))).collect();
    let unpaired = others.iter().filter(|(key, ..)| !keys.contains(key));
    let mut by_id: HashMap<_, _> =
        unpaired.filter_map(|(_, place, item)| Some((id_of(item)?, (*place, *item)))).collect();
    own.iter()
        .map(|(key, place, item)| (*place, *item, by_key.get(key).copied().or_else(|| by_id.remove(&id_of(item)?))))
        .collect()
}
