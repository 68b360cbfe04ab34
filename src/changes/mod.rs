//! Tells the replies that have changed in substance since a baseline from those that are only reworded.

mod opinions;
mod prose;
mod references;
mod replies;
#[cfg(test)]
mod tests;

use crate::judge::Judge;
use crate::matching::Wording;
use crate::net::Notify;
use crate::reply::Reply;
use crate::result::{self, ChangedReply, Difference, Item, Place, RunResult};
use crate::secret::Redactor;
use crate::verdict::ItemVerdict;
use opinions::Opinions;
use replies::Side;
use std::collections::{BTreeMap, HashMap};

/// Of an item's attempts under `--repeat`, so many are compared.
const MOST_ATTEMPTS: usize = 10;

/// The model is asked about one pair of attempts at a time, and so often at most.
const MOST_ROUNDS: usize = 8;

/// Who settles the claims that words leave open.
#[derive(Clone, Copy)]
pub struct Comparer<'a> {
    pub judge: &'a Judge<'a>,
    pub redactor: &'a Redactor,
    pub notify: Notify<'a>,
}

impl Comparer<'_> {
    /// The case's own replies that pass in both runs and differ, each with its place in `result`, and a note if a model failed.
    pub async fn changes<'a>(
        &self,
        baseline: &RunResult,
        result: &'a RunResult,
    ) -> (Vec<(Place<'a>, ChangedReply)>, Option<String>) {
        let (sent_before, sent_now, pairs) =
            (sent_in_flows(baseline), sent_in_flows(result), result::pairs(result, baseline));
        let both = pairs
            .iter()
            .filter_map(|&(place, now, before)| Some((place, now, before.filter(|_| now.is_from_case())?.1)));
        let mut open: Vec<_> = both.enumerate().collect();
        let mut opinions = if matches!(self.judge, Judge::Rules) { Opinions::default() } else { Opinions::open() };
        let (mut changed, mut note) = (BTreeMap::new(), None);
        for round in 1.. {
            opinions.is_open &= round <= MOST_ROUNDS;
            for entry @ (at, (place, now, before)) in std::mem::take(&mut open) {
                let (old, new) = (sides(before, baseline, &sent_before), sides(now, result, &sent_now));
                match (least_change(&old, &new, &opinions), opinions.is_lacking()) {
                    (_, true) => open.push(entry),
                    (Some((was, is, differences)), _) => {
                        let (before_response, now_response) = (was.text.clone(), is.text.clone());
                        let (category, question) = (place.0.into(), now.message.clone());
                        changed.insert(
                            at,
                            (place, ChangedReply { category, question, before_response, now_response, differences }),
                        );
                    }
                    (None, _) => {}
                }
                // Words never wait, so this is where an interrupt is noticed.
                tokio::task::yield_now().await;
            }
            if open.is_empty() {
                break;
            }
            note = note.or(opinions.fetch(self.judge, self.redactor, self.notify).await);
        }
        (changed.into_values().collect(), note)
    }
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
fn least_change<'a>(
    old: &[Side<'a>],
    new: &[Side<'a>],
    opinions: &Opinions,
) -> Option<(&'a Reply, &'a Reply, Vec<Difference>)> {
    let (first, others) = old.split_first()?;
    let both_ways = |other| {
        replies::differences(first, other, opinions).into_iter().chain(replies::differences(other, first, opinions))
    };
    let noise = std::cell::LazyCell::new(|| others.iter().flat_map(both_ways).collect::<Vec<_>>());
    let mut least = None::<(_, _, Vec<_>)>;
    for (before, now) in new.iter().flat_map(|now| old.iter().map(move |before| (before, now))) {
        let mut differences = replies::differences(before, now, opinions);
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
