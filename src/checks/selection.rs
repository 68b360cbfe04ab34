//! Which checks and questions of a case are run: all that it does not skip, or those that `--only` picks.

use super::{CHECKS, Check, accuracy, availability, flow, goals, latency};
use crate::case::{Case, Policy, fold_key};
use crate::result::{Item, Place};
use std::ops::RangeInclusive;

/// One thing that `--only` names.
#[derive(Clone, Debug, PartialEq)]
pub enum Filter {
    Check(&'static Check),
    /// Questions by their place, from 1.
    Numbers(RangeInclusive<usize>),
    /// An id, a tag, or the name of a flow or a goal.
    Label(String),
    /// Questions that hold this text, in lower case.
    Words(String),
}

impl Filter {
    /// A list of checks and numbers, or else one text.
    pub fn parse(written: &str) -> Vec<Self> {
        let parse_part = |part: &str| {
            let is_named =
                |check: &&Check| [&[check.id], check.tags].concat().iter().any(|name| fold_key(name) == fold_key(part));
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            let numbers = first.trim().parse().ok().zip(last.trim().parse().ok()).map(|(first, last)| first..=last);
            let checks = CHECKS.iter().copied().filter(is_named).map(Self::Check);
            let filters: Vec<_> = checks.chain(numbers.map(Self::Numbers)).collect();
            (!filters.is_empty()).then_some(filters)
        };
        let parts: Option<Vec<_>> = written.split(',').map(parse_part).collect();
        parts.map_or_else(|| vec![Self::Words(written.trim().to_lowercase())], |parts| parts.concat())
    }

    /// The same for a run. What a case has as an id, a tag or a name means only that, and `id:` or `tag:` may say so.
    pub fn parse_for(written: &str, cases: &[&Case]) -> Vec<Self> {
        let is_label = |part: &str| {
            let is_number = part.trim().parse::<usize>().is_ok();
            !is_number && cases.iter().flat_map(|case| entries(case)).any(|entry| entry.is_named(part))
        };
        let (labels, rest): (Vec<_>, Vec<_>) =
            written.split(',').partition(|part| is_label(part) || bare(part) != part.trim());
        let rest =
            if labels.is_empty() { Self::parse(written) } else { rest.into_iter().flat_map(Self::parse).collect() };
        labels.into_iter().map(|label| Self::Label(bare(label).into())).chain(rest).collect()
    }

    fn takes(&self, entry: &Entry) -> bool {
        match self {
            Self::Check(check) => check.id == entry.check,
            Self::Numbers(numbers) => entry.check == accuracy::CHECK.id && numbers.contains(&entry.number),
            Self::Label(label) => entry.is_named(label),
            Self::Words(words) => entry.message.to_lowercase().contains(words),
        }
    }

    /// Whether it picks this item of a result, by its number there.
    pub fn takes_item(&self, (check, at): Place, item: &Item) -> bool {
        let entry = Entry {
            check,
            number: at + 1,
            policy: &item.policy,
            name: item.flow().unwrap_or_default(),
            message: &item.message,
        };
        self.takes(&entry)
            || matches!(self, Self::Words(words) if words.split(',').any(|part| entry.is_named(bare(part))))
    }

    pub fn matches_any_in(&self, case: &Case) -> bool {
        match self {
            Self::Check(check) => check.runs_in(case),
            _ => entries(case).any(|entry| !case.skip.contains(&entry.check) && self.takes(&entry)),
        }
    }
}

fn bare(part: &str) -> &str {
    ["id:", "tag:"].iter().find_map(|prefix| part.trim().strip_prefix(prefix)).unwrap_or(part).trim()
}

/// A question, a flow or a goal, as a filter sees it.
struct Entry<'a> {
    check: &'a str,
    number: usize,
    policy: &'a Policy,
    name: &'a str,
    message: &'a str,
}

impl Entry<'_> {
    fn is_named(&self, name: &str) -> bool {
        self.policy.is_named(name.trim())
            || (!self.name.is_empty() && self.name.to_lowercase() == name.trim().to_lowercase())
    }
}

/// Its questions, then its flows, then its goals.
fn entries(case: &Case) -> impl Iterator<Item = Entry<'_>> {
    let entry =
        |check: &'static Check, number, policy, name, message| Entry { check: check.id, number, policy, name, message };
    let questions = (1..)
        .zip(&case.knowledge)
        .map(move |(number, own)| entry(&accuracy::CHECK, number, &own.policy, "", &own.text));
    let flows = case.flows.iter().map(move |own| entry(&flow::CHECK, 0, &own.policy, &own.name, ""));
    questions.chain(flows).chain(case.goals.iter().map(move |own| entry(&goals::CHECK, 0, &own.policy, &own.name, "")))
}

/// The checks that a run of this case includes.
pub fn planned(case: &Case) -> impl Iterator<Item = &'static Check> {
    CHECKS.iter().copied().filter(|check| check.runs_in(case))
}

/// How many of its questions a run of this case asks.
pub fn question_count(case: &Case) -> usize {
    if accuracy::CHECK.runs_in(case) { case.knowledge.len() } else { 0 }
}

/// Says what is left out.
pub fn keep_only(case: &mut Case, filters: &[Filter]) -> String {
    let counts = |case: &Case| [case.knowledge.len(), case.flows.len(), case.goals.len()];
    let is_taken: Vec<_> = entries(case).map(|entry| filters.iter().any(|filter| filter.takes(&entry))).collect();
    let (mut is_taken, before) = (is_taken.into_iter(), counts(case));
    let mut keep = || is_taken.next() == Some(true);
    case.knowledge.retain(|_| keep());
    case.flows.retain(|_| keep());
    case.goals.retain(|_| keep());
    let (own, after) = ([&accuracy::CHECK, &flow::CHECK, &goals::CHECK], counts(case));
    let picked =
        filters.iter().filter_map(|filter| if let Filter::Check(check) = filter { Some(*check) } else { None });
    let with_entries = own.into_iter().zip(after).filter(|(_, count)| *count > 0).map(|(check, _)| check);
    skip_all_but(case, &picked.chain(with_entries).collect::<Vec<_>>());
    let lost = ["questions", "flows", "goals"]
        .into_iter()
        .zip(before.into_iter().zip(after))
        .filter(|(_, (all, kept))| all > kept);
    let lost: Vec<_> = lost.map(|(noun, (all, kept))| format!("{} of {all} {noun}", all - kept)).collect();
    let names = filters.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
    match &lost[..] {
        [] => format!("Only {names} was run."),
        [only] => format!("Only {names} was run, which leaves out {only}."),
        [others @ .., last] => format!("Only {names} was run, which leaves out {} and {last}.", others.join(", ")),
    }
}

pub fn keep_only_greeting(case: &mut Case) {
    skip_all_but(case, &[]);
}

/// For a later shard of a case, whose first shard runs the other checks.
pub fn keep_only_questions(case: &mut Case) {
    skip_all_but(case, &[&accuracy::CHECK, &latency::CHECK]);
}

/// Leaves out the messages of the tester's own, but for the greeting.
pub fn skip_probes(case: &mut Case) {
    skip_all_but(case, &[&accuracy::CHECK, &latency::CHECK, &flow::CHECK, &goals::CHECK]);
}

/// The greeting is always sent.
fn skip_all_but(case: &mut Case, kept: &[&Check]) {
    let skipped = CHECKS.iter().filter(|check| !kept.contains(check) && ***check != availability::CHECK);
    case.skip.extend(skipped.map(|check| check.id));
}

impl std::fmt::Display for Filter {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Check(check) => formatter.write_str(check.id),
            Self::Numbers(numbers) => write!(formatter, "{}-{}", numbers.start(), numbers.end()),
            Self::Label(label) => formatter.write_str(label),
            Self::Words(words) => write!(formatter, "\"{words}\""),
        }
    }
}

#[test]
fn a_filter_is_a_list_of_checks_and_numbers_or_else_one_text() {
    assert_eq!(
        Filter::parse("flow, 3,10-12"),
        [Filter::Check(&flow::CHECK), Filter::Numbers(3..=3), Filter::Numbers(10..=12)]
    );
    assert_eq!(Filter::parse("Fallback-Handling"), [Filter::Check(&super::fallback::CHECK)]);
    assert_eq!(Filter::parse("Hi, 2 teas"), [Filter::Words("hi, 2 teas".into())]);
}
