//! `--rerun`: sends again only what failed in an earlier run, and keeps the rest of that run.

use super::tally::tally_all;
use super::{CHECKS, Check, Restored, accuracy, availability, flow, goals, latency};
use crate::case::Case;
use crate::result::{self, Item, ItemKind, RuleStatus, RunResult, Severity, Turn};
use crate::secret::without_tokens;
use crate::verdict::{ItemVerdict, Verdict};
use std::collections::{BTreeMap, HashMap, HashSet};

pub struct Rerun<'a> {
    earlier: &'a RunResult,
    /// The messages whose replies were too slow, or showed a finding that counts.
    suspect: HashSet<&'a str>,
    /// A finding has evidence that belongs to no question, flow or goal, or more than the result lists.
    has_untraced_finding: bool,
}

impl<'a> Rerun<'a> {
    pub fn new(earlier: &'a RunResult) -> Self {
        let findings = earlier.findings.iter().filter(|finding| finding.severity != Severity::Review);
        let shown = findings.clone().flat_map(|finding| &finding.evidence).map(|one| one.question.as_deref());
        let slow = earlier.items().filter(|item| item.kind == ItemKind::SlowReply).map(|item| &*item.message);
        let suspect: HashSet<_> = shown.clone().flatten().chain(slow).collect();
        let own: HashSet<_> = earlier.items().filter(|item| item.is_from_case()).map(|item| &*item.message).collect();
        let has_untraced_finding = findings.clone().any(|finding| finding.count > finding.evidence.len())
            || shown.clone().any(|message| message.is_none())
            || !suspect.is_subset(&own);
        Self { earlier, suspect, has_untraced_finding }
    }

    fn stands(&self, item: &Item) -> bool {
        item.counted_verdict() == ItemVerdict::Pass && !self.suspect.contains(&*item.message)
    }

    /// The steps of this flow or goal, if it need not be played again.
    fn kept_steps(&self, check: &Check, name: &str) -> Option<Vec<&'a Item>> {
        let steps: Vec<_> =
            self.earlier.checks.get(check.id)?.items.iter().filter(|item| item.flow() == Some(name)).collect();
        let stands = |item: &&Item| {
            self.stands(item) || (item.verdict() == ItemVerdict::NotRun && item.policy.known_failure.is_some())
        };
        (!steps.is_empty() && !self.has_untraced_finding && steps.iter().all(stands)).then_some(steps)
    }

    fn kept_probes(&self) -> impl Iterator<Item = &'static Check> {
        let others = [&availability::CHECK, &accuracy::CHECK, &latency::CHECK, &flow::CHECK, &goals::CHECK];
        let has_passed =
            |check: &Check| self.earlier.checks.get(check.id).is_some_and(|found| found.verdict == Verdict::Passed);
        CHECKS
            .iter()
            .copied()
            .filter(move |check| !others.contains(check) && has_passed(check) && !self.has_untraced_finding)
    }

    /// Takes the flows, goals and probes that passed out of the case. An edited flow stays in.
    pub fn narrow(&self, case: &mut Case) {
        case.flows.retain(|flow| {
            let is_same = |steps: Vec<&Item>| {
                let written = flow.steps.iter().map(|step| step.template.as_deref().unwrap_or(step.action.text()));
                steps.iter().map(|item| item.as_written().to_owned()).eq(written.map(without_tokens))
            };
            !self.kept_steps(&flow::CHECK, &flow.name).is_some_and(is_same)
        });
        case.goals.retain(|goal| self.kept_steps(&goals::CHECK, &goal.name).is_none());
        case.skip.extend(self.kept_probes().map(|check| check.id));
    }

    /// The replies that are kept, by their slot. They are judged anew, so what is expected of them may have changed.
    pub fn replies(&self, case: &Case, rounds: usize) -> BTreeMap<usize, Restored> {
        let mut earlier = HashMap::<_, Vec<_>>::new();
        self.earlier.questions().for_each(|item| earlier.entry(&*item.message).or_default().insert(0, item));
        let mut kept = BTreeMap::new();
        for (index, question) in case.knowledge.iter().enumerate() {
            let item =
                earlier.get_mut(&*without_tokens(&question.text)).and_then(Vec::pop).filter(|item| self.stands(item));
            for (round, attempt) in item.iter().flat_map(|item| item.attempts()).enumerate().take(rounds) {
                let time = item.and_then(|item| item.resumed_from.clone()).unwrap_or(self.earlier.run_id.clone());
                let turn = Turn { reply: attempt.reply.clone(), ..Turn::default() };
                // A known failure may have had no reply to keep.
                kept.extend(
                    attempt.judge.as_ref().map(|_| (round * case.knowledge.len() + index, Restored { turn, time })),
                );
            }
        }
        kept
    }

    /// Adds what `narrow` took out of `case` to the judged result.
    pub fn join(&self, result: &mut RunResult, case: &Case) {
        let improved = result::pairs(result, self.earlier).into_iter().filter_map(|((id, at), now, before)| {
            let first = before.map(|(_, item)| item.first_verdict.unwrap_or(item.verdict()))?;
            (now.verdict() == ItemVerdict::Pass && first < ItemVerdict::Pass).then(|| (id.to_owned(), at, first))
        });
        for (id, at, first) in improved.collect::<Vec<_>>() {
            result.checks[&id].items[at].first_verdict = Some(first);
        }
        let kept = |item: &Item| {
            let mut item = item.clone();
            item.resumed_from.get_or_insert(self.earlier.run_id.clone());
            item
        };
        let flows = case.flows.iter().map(|flow| &flow.name).collect();
        for (check, names) in
            [(&flow::CHECK, flows), (&goals::CHECK, Vec::from_iter(case.goals.iter().map(|goal| &goal.name)))]
        {
            let Some(earlier) = self.earlier.checks.get(check.id).filter(|_| check.runs_in(case)) else { continue };
            let found = result.checks.entry(check.id.into()).or_insert(earlier.clone().with_items([]));
            let played = std::mem::take(&mut found.items);
            for name in names {
                let own: Vec<_> = played.iter().filter(|item| item.flow() == Some(name)).cloned().collect();
                let steps = self.kept_steps(check, name).filter(|_| own.is_empty());
                found.items.extend(steps.map_or(own, |steps| steps.into_iter().map(kept).collect()));
            }
        }
        for check in self.kept_probes().filter(|check| check.runs_in(case)) {
            let earlier = &self.earlier.checks[check.id];
            result.checks.insert(check.id.into(), earlier.clone().with_items(earlier.items.iter().map(kept)));
        }
        self.keep_rules(result);
        // A run that stopped early has no items for what it did not play, and must not pass on those that are kept.
        if result.stopped.is_none() {
            tally_all(result);
        }
    }

    /// A rule that cannot tell now, for want of the messages that were left out, stands as it did.
    fn keep_rules(&self, result: &mut RunResult) {
        for rule in result.rules.iter_mut().filter(|rule| rule.status == RuleStatus::Incomplete) {
            let finding = self.earlier.findings.iter().find(|finding| finding.rule == rule.rule);
            if let Some(earlier) = self.earlier.rules.iter().find(|earlier| earlier.rule == rule.rule) {
                *rule = earlier.clone();
                result.findings.extend(finding.cloned());
            }
        }
        result.findings.sort_by_key(|finding| finding.severity);
    }
}
